import { SilDispatchError } from "../base/errors.ts";
import { createResultContext, type Analysis, type ResultContext } from "../model/analysis.ts";
import { matchesFilter, type SiteFilter } from "../model/filter.ts";
import { countKinds } from "../model/kinds.ts";
import type { SiteListing } from "../model/results.ts";
import type { Build } from "../model/schemas/report.ts";
import { isCast, isOverhead } from "../model/site.ts";
import { getBuildMode, getOptimizationLevel } from "../project/flags.ts";
import { isProject } from "../project/input.ts";
import { AnalysisHost, type BuildRequest } from "../analysis/host.ts";
import type { BuildOptions, ProfileOptions } from "../project/options.ts";

export interface AnalyzeOptions extends BuildOptions, ProfileOptions, SiteFilter {
  /** List every call instruction, including compiler-generated ones, without merging copies. */
  all?: boolean | undefined;
  /** List only what this function can reach in the optimized build. It is a name, or `FILE:LINE`. */
  from?: string | undefined;
}

type ListOptions = AnalyzeOptions & { explains?: boolean };
type AnalyzedSites = Pick<ResultContext, "profile" | "explanations"> & { list: Analysis };

async function analyzeSites(host: AnalysisHost, options: ListOptions): Promise<AnalyzedSites> {
  const { all, flags = [], targets = [], signal } = options;
  const hasEntry = options.from !== undefined;
  if (hasEntry && all) throw new SilDispatchError("--from lists sites, so it cannot be used with --all.");
  const profiler = await host.openProfiler(options, options.signal);
  if (hasEntry && !profiler) {
    // `releaseBuild` adds -wmo to the user's optimization level, which clang rejects.
    const keepsFlags = host.language === "cxx" && getOptimizationLevel(flags) !== undefined;
    return {
      list: await host.analyze(
        { flags: keepsFlags ? flags : host.releaseBuild, selection: "with-imported" },
        signal,
      ),
    };
  }
  // Explanations need every module and merged copies, so `targets` and `all` disable them.
  if (options.explains && !all && targets.length === 0 && host.language === "swift") {
    const optimizedFlags = profiler
      ? host.releaseBuild
      : getBuildMode(flags).emit === "-emit-sil"
        ? flags
        : undefined;
    const [{ createAdviceProvider }, { mapSitesToExplanations }, snapshot] = await Promise.all([
      import("../rules/advice-provider.ts"),
      import("./site-explanations.ts"),
      host.getSnapshot({ optimizedFlags, profiler }, signal),
    ]);
    const provider = createAdviceProvider(snapshot);
    return {
      list: provider.optimized ?? provider.written,
      profile: provider.profile,
      explanations: mapSitesToExplanations(provider),
    };
  }
  const request: BuildRequest = all
    ? { level: "instructions", selection: "instructions" }
    : { level: hasEntry ? "full" : "light" };
  if (!profiler) return { list: await host.analyze(request, signal) };
  const list = await host.analyzeSwift({ ...request, flags: host.releaseBuild }, signal);
  const profile = await host.getProfile(profiler, list, signal);
  if (profile) await host.addGenericTypes(profile, signal);
  return { list, profile };
}

/** Whether a build is known to be unoptimized. Saved output records no flags, so only raw SIL counts there. */
function isUnoptimized({ stage, compiler, flags }: Build): boolean {
  return (
    stage === "raw" || (compiler !== null && /^-O(?:none|0)$/.test(getOptimizationLevel(flags) ?? "-O0"))
  );
}

export async function listSites(inputs: readonly string[], options: ListOptions): Promise<SiteListing> {
  await using host = await AnalysisHost.open(inputs, options);
  const { list, profile, explanations } = await analyzeSites(host, options);
  const callPaths =
    options.from === undefined
      ? undefined
      : (await import("../analysis/reachability-query.ts")).queryCallPaths(list, options.from);
  const candidates = callPaths?.sites.map(({ reachedAs }) => reachedAs) ?? list.sites;
  const sites = candidates.filter((site) => matchesFilter(site, options));
  const summary = {
    ...countKinds(sites.map(({ kind }) => kind)),
    casts: sites.filter(isCast).length,
    overheads: sites.filter(isOverhead).length,
    hidden: callPaths ? 0 : list.hidden,
    filtered: candidates.length - sites.length,
  };
  const optimizationFlags = list.isDebugOnly ? [] : isProject(host.input) ? ["-O"] : host.releaseFlags;
  return {
    ...createResultContext(list, profile),
    explanations,
    callPaths,
    listing: options.all ? "instructions" : "sites",
    summary,
    sites,
    isFilteredByKind: options.kinds !== undefined,
    optimizationFlags: list.builds.every(isUnoptimized) ? optimizationFlags : undefined,
  };
}
