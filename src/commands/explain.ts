import { CompileError, SilDispatchError } from "../base/errors.ts";
import { getDisplayPath, isRegularFile, getRealPath } from "../base/paths.ts";
import { createResultContext } from "../model/analysis.ts";
import type { ExplanationResult } from "../model/results.ts";
import { getSubject, type Site } from "../model/site.ts";
import { listEnclosingInputs } from "../project/find-module.ts";
import { getSilgenFlags, hasBuildModeFlag } from "../project/flags.ts";
import { findFetchingProject } from "../project/scope.ts";
import { AnalysisHost } from "../analysis/host.ts";
import { createAdviceProvider, type AdviceProvider } from "../rules/advice-provider.ts";
import { explainSites } from "./site-explanations.ts";
import type { BuildOptions, ProfileOptions } from "../project/options.ts";

export interface ExplainOptions extends BuildOptions, ProfileOptions {}

interface SourcePosition {
  file: string;
  line: number;
  column: number | undefined;
}

function parsePosition(text: string): SourcePosition {
  const [, file = "", line = "0", column] = /^(.+?):(\d+)(?::(\d+))?:?$/.exec(text) ?? [];
  if (Number(line) === 0)
    throw new SilDispatchError(`Name a line as FILE:LINE or FILE:LINE:COLUMN, not ${text}.`);
  // A fetched dependency is read from its checkout in the cache.
  if (!isRegularFile(file) && findFetchingProject(file) === undefined)
    throw new SilDispatchError(`Cannot read ${file}: no such file.`);
  return { file, line: Number(line), column: column === undefined ? undefined : Number(column) };
}

async function loadAdviceProvider(
  inputs: readonly string[],
  position: SourcePosition,
  options: ExplainOptions,
): Promise<AdviceProvider> {
  await using host = await AnalysisHost.open(inputs, options);
  const { flags = [], signal } = options;
  host.extendScope({ targets: options.targets, file: position.file });
  const profiler = await host.openProfiler(options, signal);
  if (position.file.endsWith(".swift") && host.language !== "cxx")
    return createAdviceProvider(
      await host.getSnapshot({ optimizedFlags: host.releaseBuild, profiler }, signal),
    );
  if (profiler) throw new SilDispatchError("--run, --test and --profile cover Swift only.");
  const [written, optimized] = host.isSaved
    ? [await host.analyze({}, signal)]
    : await host.analyzeBoth(
        { flags: getSilgenFlags(flags), saveSil: undefined },
        { flags: hasBuildModeFlag(flags) ? flags : [...host.releaseFlags, ...flags] },
        signal,
      );
  return {
    written,
    optimized,
    getAdvice: () => ({ declaration: null, blockers: [], advice: [], whyNoEdit: null }),
  };
}

/** Returns the inputs that can contain `file`, most likely first. */
async function listCandidateInputs(file: string, options: ExplainOptions): Promise<string[][]> {
  const project = findFetchingProject(file);
  if (project !== undefined) return [[getDisplayPath(project)]];
  const inputs = listEnclosingInputs(file);
  const isProfiled = (options.run ?? options.test ?? options.profile) !== undefined;
  if (!isProfiled || inputs[0]?.[0] === "." || !isRegularFile("Package.swift")) return inputs;
  // The profiled program is that of the current package, if `file` is in one of its path packages.
  await using host = await AnalysisHost.open(["."], options);
  return (await host.canAnalyzeFile(file, options.signal)) ? [["."]] : inputs;
}

/** Analyzes `inputs`. If there are none, uses the first enclosing module that compiles and contains the file of `position`. */
async function findAdviceProvider(
  inputs: readonly string[],
  position: SourcePosition,
  options: ExplainOptions,
): Promise<[AdviceProvider, string[]]> {
  const isGiven = inputs.length > 0 || options.commands !== undefined;
  const candidateInputs = isGiven ? [inputs] : await listCandidateInputs(position.file, options);
  const path = getRealPath(position.file);
  let isPartial = false;
  for (const candidate of candidateInputs) {
    const isLast = candidate === candidateInputs.at(-1);
    // Sibling files without a manifest may be separate programs, so their compile error selects the next candidate.
    const provider = await loadAdviceProvider(candidate, position, options).catch((error: unknown) => {
      if (isLast || !(error instanceof CompileError) || candidate.length === 1) throw error;
      isPartial = true;
    });
    const { builds = [], sites = [] } = provider?.written ?? {};
    const files = new Set([
      ...builds.flatMap(({ sources }) => sources),
      ...sites.flatMap(({ location }) => location?.file ?? []),
    ]);
    if (provider && [...files].some((file) => getRealPath(file) === path))
      return [
        provider,
        isPartial
          ? [
              `The Swift files beside ${position.file} do not compile as one module, so it was compiled alone.`,
            ]
          : [],
      ];
  }
  throw new SilDispatchError(
    `${position.file} is not among the files of the input. A test file needs --test, and a dependency's file needs the package that uses it as the input.`,
  );
}

/** Returns the site that is nearest to `line`. At equal distance, a dynamic site is preferred to a static one. */
function findNearestSite(line: number, sites: Site[]): ExplanationResult["nearest"] {
  const getDistance = ({ location, kind }: Site): number =>
    2 * Math.abs((location?.line ?? 0) - line) + Number(kind === "static");
  const [site] = sites.toSorted((a, b) => getDistance(a) - getDistance(b));
  return site ? { location: site.location, kind: site.kind, subject: getSubject(site) } : null;
}

/** Explains each site on one line. `positionText` is `FILE:LINE`, or `FILE:LINE:COLUMN` to select the sites at that column. */
export async function explainLine(
  positionText: string,
  inputs: readonly string[],
  options: ExplainOptions,
): Promise<ExplanationResult> {
  const position = parsePosition(positionText);
  const [provider, notes] = await findAdviceProvider(inputs, position, options);
  const { written, optimized = written } = provider;
  const allSites = [...written.sites, ...optimized.sites];
  const path = getRealPath(position.file);
  const file =
    [...new Set(allSites.flatMap(({ location }) => location?.file ?? []))].find(
      (siteFile) => getRealPath(siteFile) === path,
    ) ?? getDisplayPath(position.file);
  const lines = written.files.readLines(file);
  if (lines && position.line > lines.length)
    throw new SilDispatchError(`${position.file} has only ${lines.length} lines.`);
  const explanations = explainSites(
    provider,
    ({ location }) => location?.file === file && location.line === position.line,
    file,
  )
    .map(({ explanation }) => explanation)
    .sort((a, b) => (a.location?.column ?? 0) - (b.location?.column ?? 0));
  // A site's column is the start of the callee's name, and the requested column may be anywhere in that name.
  const columns = explanations.map(({ location }) => location?.column ?? 0);
  const column = columns.findLast((siteColumn) => siteColumn <= (position.column ?? 0)) ?? columns[0];
  const sites = explanations.filter(
    ({ location }) => position.column === undefined || location?.column === column,
  );
  const context = createResultContext(optimized, provider.profile);
  return {
    ...context,
    notes: [...context.notes, ...notes],
    writtenBuilds: written.builds,
    file,
    line: position.line,
    source: lines?.[position.line - 1] ?? null,
    sites,
    nearest:
      sites.length > 0
        ? null
        : findNearestSite(
            position.line,
            allSites.filter(({ location }) => location?.file === file),
          ),
  };
}
