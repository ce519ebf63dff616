// The measured verdict of `check` and `compare`: builds two versions of a program, and runs them in turns.
import type { AnalysisHost, Profiler } from "../analysis/host.ts";
import { SilDispatchError } from "../base/errors.ts";
import type { Profile } from "../model/profile.ts";
import type { SiteGrowth, VersionTiming } from "../model/results.ts";
import { getStableKey, type Site } from "../model/site.ts";
import { describeTermination } from "../profile/cpu-time.ts";
import { timeInTurns, type TimedResult, type TimedRunner } from "../profile/timed-runner.ts";
import type { BuildOptions, ProfileOptions } from "../project/options.ts";
import { TemporaryDirectory } from "../project/temporary-directory.ts";

export type WorkloadOptions = Pick<ProfileOptions, "run" | "test">;

/** A shorter run is mostly the start-up of the process. */
const MIN_SECONDS = 0.02;
/** A site is listed if it accounts for this much of the slower program's time. */
const MIN_GROWTH_FRACTION = 0.02;
/** A growth must exceed this many standard errors of the two sample counts. */
const MIN_STANDARD_ERROR_COUNT = 3;

export const hasWorkload = ({ run, test }: WorkloadOptions): boolean => (run ?? test) !== undefined;

/** One version of the program, with the results of its runs so far. */
class Version {
  readonly results: TimedResult[] = [];
  readonly profiler: Profiler;
  private readonly label: string;
  private readonly host: AnalysisHost;
  private readonly runner: TimedRunner;

  constructor(label: string, host: AnalysisHost, profiler: Profiler, runner: TimedRunner) {
    this.label = label;
    this.host = host;
    this.profiler = profiler;
    this.runner = runner;
  }

  async run(): Promise<TimedResult> {
    const result = await this.runner.run(await this.runner.getOriginalProgram());
    if (!result.succeeded)
      throw new SilDispatchError(
        `${this.label}, ${this.profiler.workload?.name} ended with ${describeTermination(result)}, so the versions were not compared.\n\n${result.stderr || result.stdout}`.trim(),
      );
    this.results.push(result);
    return result;
  }

  async getProfile(signal: AbortSignal | undefined): Promise<Profile | undefined> {
    const { host, profiler, runner } = this;
    const analysis = await host.analyzeSwift(
      { flags: host.releaseBuild, targets: [], level: "light", saveSil: undefined },
      signal,
    );
    return profiler.getProfile(analysis, () => runner.getOriginalProgram());
  }
}

/** Returns null if the standard output of a version differs between its own runs. */
function isSameOutput(before: Version, after: Version): boolean | null {
  const [oldOutputs, newOutputs] = [before, after].map(
    ({ results }) => new Set(results.map(({ stdout }) => stdout)),
  );
  return oldOutputs?.size === 1 && newOutputs?.size === 1 ? oldOutputs.isSubsetOf(newOutputs) : null;
}

/** Groups the sampled sites by function and subject, because an edit moves their lines. */
function groupSites({ sites }: Profile): Map<string, Site[]> {
  return Map.groupBy(
    sites.keys(),
    (site) => `${site.sourceFunction.name.stable} ${site.kind} ${getStableKey(site)}`,
  );
}

/** Returns the sites of `after` that take more time than their counterparts in `before`, largest growth first. */
function listGrownSites(
  before: Profile | undefined,
  after: Profile,
  { secondsBefore, secondsAfter }: VersionTiming,
): SiteGrowth[] {
  const oldGroups = before && groupSites(before);
  const getShare = (profile: Profile | undefined, sites: Site[] = []): number =>
    sites.reduce((sum, site) => sum + (profile?.sites.get(site)?.share ?? 0), 0);
  return [...groupSites(after)]
    .flatMap(([key, sites]) => {
      const [oldShare, newShare] = [getShare(before, oldGroups?.get(key)), getShare(after, sites)];
      const [site] = sites.toSorted((a, b) => getShare(after, [b]) - getShare(after, [a]));
      const growth = newShare * secondsAfter - oldShare * secondsBefore;
      const variance =
        (oldShare * secondsBefore ** 2) / (before?.samples ?? 1) +
        (newShare * secondsAfter ** 2) / after.samples;
      const isGrown =
        growth > Math.max(MIN_GROWTH_FRACTION * secondsAfter, MIN_STANDARD_ERROR_COUNT * Math.sqrt(variance));
      return site && isGrown
        ? { site, secondsBefore: oldShare * secondsBefore, secondsAfter: newShare * secondsAfter }
        : [];
    })
    .sort((a, b) => b.secondsAfter - b.secondsBefore - (a.secondsAfter - a.secondsBefore));
}

/** Adds the sites whose time grew to `timing`, or a note on why they are unknown. */
async function addGrownSites(
  timing: VersionTiming,
  before: Version,
  after: Version,
  signal: AbortSignal | undefined,
): Promise<void> {
  const getProfile = (version: Version): Promise<Profile | string | undefined> =>
    version.getProfile(signal).catch((error: unknown) => {
      if (!(error instanceof SilDispatchError)) throw error;
      return error.message;
    });
  const newProfile = after.profiler.samplingError ?? (await getProfile(after));
  if (typeof newProfile !== "object") {
    timing.notes.push(`The sites whose time grew are unknown: ${newProfile}`);
    return;
  }
  // A version that is too fast to be sampled spends next to nothing at any site.
  const oldProfile = await getProfile(before);
  timing.grownSites = listGrownSites(
    typeof oldProfile === "object" ? oldProfile : undefined,
    newProfile,
    timing,
  );
}

/** Times the workload of `options` in `hosts`, which are of the version before and the version after. `labels` name them in errors. */
export async function timeVersions(
  hosts: [AnalysisHost, AnalysisHost],
  labels: [string, string],
  { run, test, signal }: WorkloadOptions & Pick<BuildOptions, "signal">,
): Promise<VersionTiming> {
  await using directories = new AsyncDisposableStack();
  const openVersion = async (index: 0 | 1): Promise<Version> => {
    const profiler = await hosts[index].openProfiler({ run, test, isProfileOptional: true }, signal);
    const runner = profiler?.createTimedRunner(await directories.use(new TemporaryDirectory()).getPath());
    if (!profiler || !runner) throw new Error("timeVersions needs `run` or `test`.");
    await runner.getOriginalProgram();
    return new Version(labels[index], hosts[index], profiler, runner);
  };
  const after = await openVersion(1);
  const before = await openVersion(0).catch((error: unknown) => {
    throw error instanceof SilDispatchError ? new SilDispatchError(`${labels[0]}: ${error.message}`) : error;
  });
  const times = await timeInTurns(
    () => before.run(),
    () => after.run(),
  );
  if (!times || Math.max(times.secondsBefore, times.secondsAfter) < MIN_SECONDS)
    throw new SilDispatchError(
      `${after.profiler.workload?.name} ran too briefly to time. Give it more work, for a second or so. Standard input is given to it only from a file.`,
    );
  const timing: VersionTiming = {
    ...times,
    sameOutput: isSameOutput(before, after),
    grownSites: [],
    notes: [],
  };
  if (timing.verdict === "slower") await addGrownSites(timing, before, after, signal);
  return timing;
}

/** Times the workload of `options` at the commit `ref` and in the work tree. `commitSettings` has the options of the former. */
export async function timeAgainst(
  host: AnalysisHost,
  ref: string,
  options: WorkloadOptions & Pick<BuildOptions, "signal">,
  commitSettings = host,
): Promise<VersionTiming> {
  const { host: commitHost, requireUnchanged } = await commitSettings.openCommit(ref, options.signal);
  await using _commitHost = commitHost;
  const timing = await timeVersions([commitHost, host], [`At ${ref}`, "In the work tree"], options);
  requireUnchanged();
  return timing;
}
