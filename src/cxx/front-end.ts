import { getInputName, readText } from "../base/text.ts";
import type {
  Analysis,
  SiteSelection,
  SummaryLevel,
  ComparableSite,
  OptimizedCode,
} from "../model/analysis.ts";
import type { Problem } from "../model/schemas/report.ts";
import { compareBySourceOrder, isCall, isReported, mergeCopies, type Site } from "../model/site.ts";
import { createBuild, type BuildContext, type Unit } from "../project/jobs.ts";
import type { FileStore } from "../source/file-store.ts";
import { CxxAttributor } from "./attributor.ts";
import { createCxxCallGraph } from "./call-graph.ts";
import { CxxCodeGraph } from "./code-graph.ts";
import { scanDefinition, type IrDefinition } from "./definitions.ts";
import { IrRecordFinder, type IrRecord } from "./find-records.ts";
import { readLlvm, type IrVisitor } from "./llvm/reader.ts";
import { CxxNames, removeVariant } from "./names.ts";
import { SiteFinder } from "./sites.ts";
import { CxxVtables, listTableSymbols } from "./vtables.ts";
import type { CxxScan } from "./scan.ts";

/** Parses the LLVM IR file of `unit`, and returns its functions and instruction records. */
export async function scanLlvm(
  unit: Unit,
  level: SummaryLevel,
  signal: AbortSignal | undefined,
): Promise<CxxScan> {
  const build = createBuild(unit, { module: null, stage: null, title: "LLVM IR" });
  const [records, functions, problems]: [IrRecord[], string[], Problem[]] = [[], [], []];
  const onProblem = (silLine: number, message: string): void =>
    void problems.push({ sil: build.sil, silLine, message });
  const definitions: IrDefinition[] = [];
  const visitor: IrVisitor = {
    onProblem,
    onFunction(body, layout) {
      functions.push(body.name);
      if (level === "full") definitions.push(scanDefinition(body));
      for (const record of new IrRecordFinder(body, layout).find(onProblem)) records.push(record);
    },
  };
  const module = await readLlvm(
    readText(unit.path, signal),
    getInputName(build.sil),
    visitor,
    level === "full" && !unit.compiled,
  );
  const recordWithoutDebugInfo = records.find(
    ({ debugId }) => debugId !== undefined && !module.metadata.get(debugId),
  );
  if (recordWithoutDebugInfo)
    onProblem(
      recordWithoutDebugInfo.line,
      "the debug info that this line refers to is missing, so the input may be truncated",
    );
  return { build, module, records, functions, definitions, problems, isExcluded: unit.compiled?.isExcluded };
}

function listMangledSymbols({ module, records, functions, definitions }: CxxScan): string[] {
  const recordSymbols = records.flatMap((record) => {
    if (record.kind === "dynamic-cast") return [record.from, record.to];
    if (record.kind === "indirect") return [record.read?.typeId?.slice(2, -1)];
    return [
      record.kind === "direct"
        ? record.symbol
        : record.kind === "vtable-comparison"
          ? record.vtable
          : undefined,
    ];
  });
  const inlined = [...module.metadata.listInlinedLocations()].map(
    ({ id }) => module.metadata.getFrame(id)?.function,
  );
  // A function in the middle of an inlining chain may have no instruction of its own.
  const callers = [
    ...records.map(({ debugId }) => debugId),
    ...definitions.flatMap(({ debugIds }) => debugIds),
  ].flatMap((debugId) => module.metadata.getInliningStack(debugId).map((frame) => frame.function));
  return [...functions, ...recordSymbols, ...inlined, ...callers, ...listTableSymbols(module)]
    .filter((symbol) => symbol !== undefined)
    .filter((symbol) => /^_Z\S+$/.test(symbol));
}

function createOptimizedCode(
  scans: CxxScan[],
  instructions: ComparableSite[],
  finder: SiteFinder,
): OptimizedCode {
  const { remnants, inlined } = finder.findInlinedCalls();
  const emittedFunctions = new Set(
    [...scans.flatMap(({ functions }) => functions), ...inlined].map(removeVariant),
  );
  // Reports omit direct destructor calls, but a comparison needs them because they may be devirtualized calls.
  const isDestructor = (site: Site): boolean =>
    isCall(site) && site.origin === "implicit" && site.callee.base === "~";
  // Saved IR may identify inlined functions only by unmangled names, so a missing symbol proves removal only in IR
  // that this tool compiled.
  const provesAbsence = scans.every(({ build }) => build.compiler);
  return {
    instructions: [...instructions.filter((site) => isReported(site) || isDestructor(site)), ...remnants],
    hasLocations: instructions.length === 0 || instructions.some(({ location }) => location),
    declarations: new Map(),
    isFunctionEmitted: ({ sourceFunction }) =>
      emittedFunctions.has(removeVariant(sourceFunction.symbol)) || (provesAbsence ? false : undefined),
    isCopyOf: (symbol, original) => symbol === original,
  };
}

/** Combines `scans`, the translation units of one build, into an analysis. */
export async function linkCxx(
  scans: CxxScan[],
  { run, selection, files }: { run: BuildContext; selection: SiteSelection; files: FileStore },
): Promise<Analysis> {
  const demangled = await run.tools.demangleCxx([...new Set(scans.flatMap(listMangledSymbols))]);
  const names = new CxxNames(demangled ?? new Map());
  const vtables = new CxxVtables(
    scans.map(({ module }) => module),
    names,
  );
  const attributor = new CxxAttributor(names, files, scans, selection === "with-imported");
  const finder = new SiteFinder(scans, names, vtables, attributor);
  const instructions = finder.findSites();
  let codeGraph: CxxCodeGraph | undefined;
  const relativeVtablesNote =
    "Relative vtables are not read, so their entries and the targets of virtual calls are not listed.";
  const missingDemanglerNote =
    "Neither c++filt nor llvm-cxxfilt was found, so names stay mangled and casts by a kind tag are not recognized.";
  return {
    builds: scans.map(({ build }) => build),
    notes: [
      ...(demangled ? [] : [missingDemanglerNote]),
      ...(vtables.hasRelativeVtables ? [relativeVtablesNote] : []),
    ],
    problems: scans.flatMap(({ problems }) => problems),
    files,
    sites: (selection === "instructions"
      ? instructions
      : mergeCopies(instructions.filter(isReported))
    ).toSorted(compareBySourceOrder),
    hidden:
      selection === "instructions"
        ? 0
        : instructions.filter((site) => isCall(site) && !isReported(site)).length,
    hasBodies: scans.some(({ functions, build }) => functions.length > 0 || build.compiler !== null),
    incompleteReasons: scans.flatMap(({ build, module: { undeclared } }) =>
      undeclared === undefined
        ? []
        : `${getInputName(build.sil)} is incomplete: it uses ${undeclared}, and never declares it.`,
    ),
    hasOverheads: false,
    listFunctions: () =>
      scans.flatMap(({ functions }) => functions.map((symbol) => names.getFunction(symbol).name)),
    listTables: () => vtables.listTables(),
    getCallGraph: () => createCxxCallGraph(scans, instructions, attributor, names),
    getCodeGraph: (firstBuildIndex = 0) =>
      (codeGraph ??= new CxxCodeGraph({ scans, instructions, names, vtables, attributor }, firstBuildIndex)),
    getOptimizedCode: () => createOptimizedCode(scans, instructions, finder),
  };
}
