import { sortGroupsBySize } from "../base/grouping.ts";
import { isDynamic } from "../model/kinds.ts";
import type { AdviceResult } from "../model/results.ts";
import {
  getCrossBuildKey,
  isCall,
  isConstruct,
  isOverhead,
  type CallSite,
  type Site,
} from "../model/site.ts";
import type { IndexedBuild } from "../analysis/indexed-build.ts";
import { getClassHierarchy } from "../analysis/class-hierarchy.ts";
import type { AnalysisSnapshot } from "../analysis/snapshot.ts";
import { compareBySampleFraction } from "../model/profile.ts";
import type { RuleResults } from "./run-rules.ts";
import { createAdvisedSite, type Verdicts } from "./suggestions.ts";

function getVtableReason(call: CallSite, snapshot: AnalysisSnapshot, build: IndexedBuild): string {
  const { callee, sourceFunction } = call;
  const hierarchy = getClassHierarchy(snapshot);
  const owner = snapshot.written.findUserType(callee.owner, sourceFunction.module);
  if (!owner || build.listCalleeDeclarations(call).length === 0)
    return hierarchy.isLocalClass(callee.owner)
      ? "on a class declared inside a function"
      : "on a class declared outside this code";
  if (build.program.isPartial) return "on a class that the other files of the module may subclass";
  if (callee.base === "init") return "an initializer that subclasses inherit or override";
  return hierarchy.isOverridden(owner, callee.base)
    ? "overridden, in this code or its tests"
    : "on a member that cannot be told from its overloads, or cannot be final";
}

function getWitnessReason(call: CallSite, { profile }: AnalysisSnapshot): string {
  const [cause, reachability] = [call.cause, profile?.getSampledReachability(call) ?? call.reachability];
  if (cause === "existential") return "on an existential whose type is known only at run time";
  if (cause === "opaque") return "on an opaque type of another module";
  if (cause !== "generic") return "on a conformance whose code is in another module";
  if (reachability?.callers.length) return "in a generic body that a caller reaches unspecialized";
  return reachability?.isInTable
    ? "in a generic body that a table may reach"
    : "in a generic body that nothing here runs unspecialized";
}

/** Returns why no rule has advice for `site`: a dynamic call, a cast or an overhead of the optimized `build`. */
export function getNoAdviceReason(site: Site, snapshot: AnalysisSnapshot, build: IndexedBuild): string {
  if (site.isTestOnly) return "in the test build only, and not in the release build";
  if (site.origin === "library") return "in library code that was inlined";
  if (site.category === "cast")
    return snapshot.profile
      ? "a cast, which a method or an enum case could replace"
      : "a cast that is in no loop and no chain, or costs little";
  if (isConstruct(site))
    return `${site.kind === "erasure" ? "an" : "a"} ${site.kind.replace("-", " ")} that is in no loop`;
  if (site.cause === "any-hashable") return "an AnyHashable, which only another type of key avoids";
  if (site.cause === "too-large") return "a box that is in no loop";
  if (site.cause === "through-table") return "a generic method that is called through a table";
  if (site.cause === "not-inlinable") return "a generic function declared outside this code";
  if (site.category === "overhead") return "a generic function that the optimizer did not specialize";
  if (site.kind === "message") return "a message to a method that this code does not make dynamic";
  if (site.kind === "closure") return "a function value that is known only at run time";
  return site.kind === "witness" ? getWitnessReason(site, snapshot) : getVtableReason(site, snapshot, build);
}

/**
 * Groups the `sites` that no diagnostic of `results` covers by the reason. Without a profile it considers dynamic
 * calls and overheads, and with a profile the sampled sites of any kind.
 */
export function groupUnadvisedSites(
  sites: Site[],
  snapshot: AnalysisSnapshot,
  results: RuleResults,
  verdicts: Verdicts | undefined,
): AdviceResult["unadvised"] {
  const { optimized, profile } = snapshot;
  if (!optimized) return [];
  const coveredSites = new Set(
    results.keys().flatMap((diagnostic) => (verdicts?.rejected.has(diagnostic) ? [] : diagnostic.sites)),
  );
  // A correctness rule has the sites of the unoptimized build.
  const coveredKeys = new Set(
    [...coveredSites].filter(({ locationKey }) => locationKey).map(getCrossBuildKey),
  );
  const rejectedSites = new Set(verdicts?.rejected.keys().flatMap((diagnostic) => diagnostic.sites));
  // Advice for the unspecialized calls of a generic function also covers the calls in its body.
  const unspecializedCalls = [...coveredSites].filter(({ kind }) => kind === "unspecialized");
  const coveredCallers = new Set(unspecializedCalls.map(({ sourceFunction }) => sourceFunction.name.stable));
  const isCovered = (site: Site): boolean => {
    const callers = (isCall(site) && site.reachability?.callers) || [];
    return (
      coveredSites.has(site) ||
      coveredKeys.has(getCrossBuildKey(site)) ||
      (callers.length > 0 && callers.every((caller) => coveredCallers.has(caller)))
    );
  };
  // That advice also covers a site if every sample of the site has one of those calls on its stack.
  const sampledCalls = unspecializedCalls.filter((site) => profile?.sites.has(site));
  const coveredFraction = profile?.getSampleFraction(sampledCalls) ?? 0;
  const isRelevant = (site: Site): boolean =>
    profile
      ? profile.sites.has(site) && profile.getSampleFraction([...sampledCalls, site]) - coveredFraction > 1e-9
      : isDynamic(site.kind) || isOverhead(site);
  const unadvisedSites = sites.filter((site) => isRelevant(site) && !isCovered(site));
  const getReason = (site: Site): string =>
    rejectedSites.has(site)
      ? "the fix was tried, and was dropped"
      : getNoAdviceReason(site, snapshot, optimized);
  return sortGroupsBySize(Map.groupBy(unadvisedSites, getReason))
    .map(([reason, group]) => ({
      reason,
      ...(profile && { share: profile.getSampleFraction(group) }),
      sites: group.map((site) => createAdvisedSite(site, snapshot)).sort(compareBySampleFraction),
    }))
    .sort(compareBySampleFraction);
}
