import type { FileStore } from "../../source/file-store.ts";
import { getInputName } from "../../base/text.ts";
import type { Analysis, DispatchTable, OptimizedCode } from "../../model/analysis.ts";
import type { CallGraph } from "../../model/call-graph.ts";
import type { CodeGraph } from "../../model/code-graph.ts";
import type { Name } from "../../model/name.ts";
import type { Frame, FrameClassification } from "../../model/profile.ts";
import type { Build, Problem } from "../../model/schemas/report.ts";
import {
  compareBySourceOrder,
  isCall,
  isReported,
  mergeCopies,
  type InstructionCopy,
  type Site,
} from "../../model/site.ts";
import { parseName } from "../names/names.ts";
import { createDeclaredName } from "../names/signatures.ts";
import type { CallRecord, CastRecord, OverheadRecord } from "../sites/records.ts";
import { hasUserLocation } from "../sites/overheads.ts";
import { listDispatchTables } from "../tables/list-tables.ts";
import { SwiftCodeGraph } from "./code-graph.ts";
import { ConstructSites } from "./construct-sites.ts";
import { restoreExistentialLocations } from "./existential-locations.ts";
import { ImportedSites } from "./imported-sites.ts";
import { clearUnmatchedExemptions, createOverheadSite } from "./overheads.ts";
import type { SwiftProgram, SwiftUnit } from "./program.ts";
import { GenericReachabilityFinder } from "./generic-reachability.ts";
import { createFrameClassifier } from "./frame-classifier.ts";
import { createSite } from "./sites.ts";
import { createOptimizedCode } from "./optimized-code.ts";
import type { SwiftModule } from "./unit.ts";

function listInputNotes({ units, modules, selection }: SwiftProgram): string[] {
  const countingNote =
    selection === "instructions" ? "Every copy's instructions are listed" : "Its calls are counted once";
  const duplicateNotes = units
    .filter(({ isDuplicate }) => isDuplicate)
    .map(
      ({ module: { name } }) =>
        `The input holds ${name ? `the module ${name}` : "one module"} more than once. ${countingNote}.`,
    );
  const stageNotes = [...Map.groupBy(modules, ({ name }) => name)]
    .filter(([, { length }]) => length > 1)
    .map(
      ([name]) =>
        `The input holds ${name ?? "one module"} at two stages, and both are counted. Use compare to join them.`,
    );
  return [...new Set(duplicateNotes), ...stageNotes];
}

export class SwiftAnalysis implements Analysis {
  readonly builds: Build[];
  readonly notes: string[];
  readonly problems: Problem[];
  readonly files: FileStore;
  readonly sites: Site[];
  readonly hidden: number;
  readonly hasBodies: boolean;
  readonly incompleteReasons: string[];
  readonly hasOverheads: boolean;
  private readonly recordsByCopy = new Map<InstructionCopy, CallRecord | CastRecord>();
  private readonly importedSites = new ImportedSites();
  private readonly constructSites = new ConstructSites();
  /** The sites before their copies are merged. */
  private readonly instructionSites: Site[] = [];
  private codeGraph: CodeGraph | undefined;
  readonly program: SwiftProgram;

  constructor(program: SwiftProgram) {
    this.program = program;
    const { units, modules, selection } = program;
    this.builds = units.map(({ build }) => build);
    this.notes = listInputNotes(program);
    this.problems = program.problems;
    this.files = program.files;
    this.hidden = units.reduce(
      (sum, { summary, isDuplicate }) => sum + (isDuplicate ? 0 : summary.hiddenCount),
      0,
    );
    this.hasBodies = units.some(({ summary, build }) => summary.functionCount > 0 || build.compiler !== null);
    this.incompleteReasons = units.flatMap(({ summary: { incompleteReason }, build }) =>
      incompleteReason === undefined ? [] : `${getInputName(build.sil)} is incomplete: ${incompleteReason}.`,
    );
    this.hasOverheads = units.some(({ isOptimized }) => isOptimized);
    const reachabilityFinder = new GenericReachabilityFinder(program);
    const sites = modules
      .flatMap((module) => {
        const instructions = this.listInstructionSites(module);
        return selection === "instructions"
          ? instructions
          : mergeCopies(instructions, (unit) => units[unit]?.isDuplicate ?? false);
      })
      .map((site) =>
        isCall(site) && site.cause === "generic" ? reachabilityFinder.addReachability(site) : site,
      )
      .sort(compareBySourceOrder);
    clearUnmatchedExemptions(sites);
    if (selection === "with-imported") this.importedSites.link(sites);
    this.sites = selection === "instructions" ? sites : this.constructSites.removeReplacedSites(sites);
  }

  /**
   * Returns the functions of `module`, or of all modules. Includes functions that are declared but whose body the
   * optimizer removed.
   */
  listFunctions(module?: string | null): Name[] {
    const modules = this.program.modules.filter(({ name }) => name === (module ?? name));
    const declaredNames = modules.flatMap(({ index }) =>
      [...index.listTypes()].flatMap((type) =>
        type.listMembers().map((member) => createDeclaredName(type.name, member)),
      ),
    );
    const definedNames = modules
      .flatMap(({ units }) => units)
      .flatMap(({ functionNames, summary }) => [
        ...[...functionNames.listEntries()].map(([, name]) => name),
        ...summary.ownSymbols.filter((symbol) => /^\w+$/.test(symbol)),
      ]);
    return [...declaredNames, ...definedNames.map(parseName)];
  }

  listTypes(): string[] {
    const types = this.program.modules.flatMap(({ index }) => [...index.listTypes()]);
    return types.filter(({ declarations }) => declarations.length > 0).map(({ name }) => name);
  }

  listTables(): DispatchTable[] {
    return listDispatchTables(this.program.tables);
  }

  getCallGraph(): CallGraph {
    return this.program.callGraph;
  }

  getCodeGraph(): CodeGraph {
    return (this.codeGraph ??= new SwiftCodeGraph(this.program, this.instructionSites));
  }

  getOptimizedCode(file?: string): OptimizedCode {
    return createOptimizedCode(
      this.program,
      this.problems.length + this.incompleteReasons.length === 0,
      file,
    );
  }

  getExcerpt({ buildIndex, irLine }: InstructionCopy): string[] {
    return this.program.units[buildIndex]?.getSection("excerpts").get(irLine) ?? [];
  }

  createFrameClassifier(): (frame: Frame) => FrameClassification {
    return createFrameClassifier(this.program);
  }

  /** Returns the SIL record of a site's first copy, which has details that `Site` omits. Requires full summaries. */
  getRecord({ copies }: Site): CallRecord | CastRecord | undefined {
    return this.recordsByCopy.get(copies[0]);
  }

  /** Returns the type arguments of each copy of the unspecialized call `site`. */
  listTypeArguments({ copies }: Site): string[][] {
    return copies.flatMap(({ buildIndex, irLine }) => {
      const overheads = this.program.units[buildIndex]?.getSection("sites").overheads ?? [];
      const record = overheads.find((overhead) => overhead.irLine === irLine);
      return record?.recordKind === "generic-call" ? [record.types] : [];
    });
  }

  private listInstructionSites(module: SwiftModule): Site[] {
    const { selection, units, isCompared } = this.program;
    const includesImported = selection === "with-imported";
    const includesUnreported = includesImported || selection === "instructions";
    const sites: Site[] = [];
    const addSite = (
      site: Site | undefined,
      record: CallRecord | CastRecord | OverheadRecord,
      unit: SwiftUnit,
    ): void => {
      if (!site) return;
      sites.push(site);
      if (unit.isOptimized && unit.summary.level === "full") this.instructionSites.push(site);
      if (includesImported) this.importedSites.add(site, record, unit);
      if (record.recordKind === "construct") return;
      const instruction = "call" in record ? record.call : record;
      if (instruction && unit.summary.level === "full") this.recordsByCopy.set(site.copies[0], instruction);
    };
    for (const unit of units.filter((candidate) => candidate.module === module)) {
      const { instructions, overheads } = unit.getSection("sites");
      for (const record of instructions)
        if (includesUnreported || (isReported(record) && isCompared(record)))
          addSite(createSite(record, unit), record, unit);
      for (const record of unit.isOptimized ? overheads : [])
        if (includesImported || hasUserLocation(record))
          addSite(
            record.recordKind === "construct"
              ? this.constructSites.create(record, unit)
              : createOverheadSite(record, unit),
            record,
            unit,
          );
    }
    // Reports keep the compiler's locations, because a profile's samples have those too.
    if (includesImported && module.units.some(({ isOptimized }) => isOptimized))
      restoreExistentialLocations(sites, this.program.sources);
    return sites;
  }
}
