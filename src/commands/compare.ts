import { join } from "node:path";
import { SilDispatchError } from "../base/errors.ts";
import { getInputName, STANDARD_INPUT } from "../base/text.ts";
import type { Analysis } from "../model/analysis.ts";
import { CONSTRUCT_NAMES } from "../model/construct.ts";
import { removeConstructs } from "../model/replaced-sites.ts";
import { isConstruct } from "../model/site.ts";
import type { ComparisonResult, VersionTiming } from "../model/results.ts";
import { splitOptimizationFlags } from "../project/flags.ts";
import { AnalysisHost, type BuildRequest } from "../analysis/host.ts";
import { getInstructionKey, joinBuilds, type ComparisonFilter } from "../analysis/comparison/join.ts";
import type { BuildOptions } from "../project/options.ts";
import { hasWorkload, timeAgainst, timeVersions, type WorkloadOptions } from "./time-versions.ts";

type SideOptions = Pick<BuildOptions, "flags" | "swiftc">;

export interface CompareOptions extends BuildOptions, ComparisonFilter, WorkloadOptions {
  /** Options for the first build, added to the common ones. Without flags, that build is SILGen output. */
  before?: SideOptions | undefined;
  /** Options for the second build. Without flags, that build is a release build. */
  after?: SideOptions | undefined;
  /** A git commit to take the first build's sources from. Both builds then default to release builds. */
  against?: string | undefined;
}

function resolveSideFlags(
  { flags = [], before, after, against }: CompareOptions,
  release: string[],
): [string[], string[]] {
  // `compare Dog.swift -Osize` asks what -Osize does, so a lone optimization flag applies to the second build.
  const { optimization, others } = splitOptimizationFlags(flags);
  const isAfterImplied = !before?.flags && !after?.flags && optimization.length > 0;
  const second = isAfterImplied ? optimization : (after?.flags ?? release);
  // When two compilers or two commits are compared, both builds default to the same flags.
  const first = before?.flags ?? ((before?.swiftc ?? after?.swiftc ?? against) ? second : []);
  const common = isAfterImplied ? others : flags;
  return [
    [...first, ...common],
    [...second, ...common],
  ];
}

/** Times the workload of `options` in the two builds that `options` selects. */
async function timeBuilds(inputs: readonly string[], options: CompareOptions): Promise<VersionTiming> {
  const { against, before, after } = options;
  const [beforeFlags, afterFlags] = resolveSideFlags(options, []);
  const openHost = (side: SideOptions | undefined, flags: string[]): Promise<AnalysisHost> =>
    AnalysisHost.open(inputs, { ...options, flags, swiftc: side?.swiftc ?? options.swiftc });
  await using first = await openHost(before, beforeFlags);
  await using second = await openHost(after, afterFlags);
  if (against !== undefined) return await timeAgainst(second, against, options, first);
  const isSameBuild =
    first.releaseBuild.join() === second.releaseBuild.join() && before?.swiftc === after?.swiftc;
  if (isSameBuild || (before?.flags ?? before?.swiftc ?? after?.swiftc) === undefined)
    throw new SilDispatchError(
      "--run and --test time two whole-module builds, so compare needs --against REF, another compiler, or --before flags that make the builds differ.",
    );
  return await timeVersions([first, second], ["In the first build", "In the second build"], options);
}

/** Returns the outcome of each dynamic call between two builds of `inputs`, or between two SIL files or JSON reports. */
export async function compareBuilds(
  inputs: readonly string[],
  options: CompareOptions,
): Promise<ComparisonResult> {
  const timing = hasWorkload(options) ? await timeBuilds(inputs, options) : undefined;
  const result = await compareSites(inputs, options);
  return { ...result, timing, notes: [...result.notes, ...(timing?.notes ?? [])] };
}

async function compareSites(inputs: readonly string[], options: CompareOptions): Promise<ComparisonResult> {
  await using host = await AnalysisHost.open(inputs, options);
  const { against } = options;
  const isSaved = host.isSaved && against === undefined;
  if (isSaved && (inputs.length !== 2 || inputs.every((path) => path === STANDARD_INPUT))) {
    const countText =
      inputs.length === 1 ? `only ${getInputName(inputs[0] ?? "")} was given` : `${inputs.length} were given`;
    throw new SilDispatchError(
      `compare takes sources, or exactly two SIL files or JSON reports, but ${countText}.`,
    );
  }
  const flags = resolveSideFlags(options, host.releaseFlags);
  const createRequest = (side: "before" | "after", index: 0 | 1): BuildRequest => ({
    selection: isSaved || against !== undefined ? "listed" : "compared",
    only: isSaved ? inputs[index] : undefined,
    flags: flags[index],
    swiftc: options[side]?.swiftc ?? options.swiftc,
    saveSil: options.saveSil === undefined ? undefined : join(options.saveSil, side),
    onProgress: (step) => options.onProgress?.(`${step} (${side})`),
  });
  const requests = [createRequest("before", 0), createRequest("after", 1)] as const;
  if (against === undefined) {
    const [before, after] = await host.analyzeBoth(...requests, options.signal);
    return before.lacksConstructs || after.lacksConstructs
      ? joinWithoutConstructs(before, after, options)
      : joinBuilds(before, after, options, !isSaved);
  }
  const { builds } = await host.analyzeAgainst(against, ...requests, options.signal);
  for (const build of builds[0].builds) build.title += `, at ${against}`;
  return relocateToWorkTree(joinBuilds(...builds, options, false), builds[1]);
}

/** Compares two saved inputs, of which one is a JSON report without `coversConstructs`. */
function joinWithoutConstructs(
  before: Analysis,
  after: Analysis,
  filter: ComparisonFilter,
): ComparisonResult {
  const compared = joinBuilds(removeConstructs(before), removeConstructs(after), filter, false);
  if (![before, after].some(({ sites }) => sites.some(isConstruct))) return compared;
  const note = `One report is from before ${CONSTRUCT_NAMES} were listed, so those are not compared.`;
  return { ...compared, notes: [...compared.notes, note] };
}

/** Gives each site that still exists its location and reason in the work tree, which is what the user has open. */
function relocateToWorkTree(compared: ComparisonResult, workTreeAnalysis: Analysis): ComparisonResult {
  const sitesByInstruction = new Map(
    workTreeAnalysis.sites.flatMap((site) =>
      site.copies.map((copy) => [getInstructionKey(site, copy), site]),
    ),
  );
  const sites = compared.sites.map(({ site, ...rest }) => {
    const [trace] = rest.traces;
    const current = trace && sitesByInstruction.get(getInstructionKey(trace, trace.copies[0]));
    const reason = current?.kind === site.kind ? current.reason : site.reason;
    return { ...rest, site: { ...site, reason, location: trace?.location ?? site.location } };
  });
  return { ...compared, sites };
}
