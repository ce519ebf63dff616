// Finds the outermost user function that runs unspecialized on a stack, and totals the time of each such function.
import { groupByKeys } from "../base/grouping.ts";
import type { Location } from "../model/location.ts";
import type { FunctionInfo, Name } from "../model/name.ts";
import { compareBySampleFraction, type SampledGenericFunction } from "../model/profile.ts";
import { isCall, type Site } from "../model/site.ts";
import type { ResolvedFrame } from "./frame-resolver.ts";
import { sumFractions } from "./weights.ts";

export interface GenericEntry {
  genericFunction: FunctionInfo;
  declaration: Location | undefined;
  /** The calls that entered `genericFunction`. Empty if the stack does not show them. */
  sites: Site[];
  /** The function that has those calls. */
  caller?: Name | undefined;
}

/** Returns the entry of the generic code that contains the innermost user frame of `stack`, if that is generic. */
export function findGenericEntry(stack: readonly ResolvedFrame[]): GenericEntry | undefined {
  let entry: GenericEntry | undefined;
  let callee: ResolvedFrame | undefined;
  for (const frame of stack) {
    const { genericFunction, declaration, isUserCode, category, location } = frame;
    const sites = frame.emittedSites.length > 0 ? frame.emittedSites : frame.sites;
    const unspecializedSites = sites.filter(({ kind }) => kind === "unspecialized");
    if (entry && !callee?.frame.inlinedInto && unspecializedSites.length > 0)
      return { ...entry, caller: frame.name, sites: unspecializedSites };
    if (isUserCode && category === "own" && (location || !frame.frame.inlinedInto))
      return entry && { ...entry, caller: frame.name, sites: sites.filter(isCall) };
    if (genericFunction) entry = { genericFunction, declaration, sites: [] };
    if (location) callee = frame;
  }
  return entry;
}

export function listGenericFunctions(
  parts: { genericEntry: GenericEntry | undefined; isDispatch: boolean; share: number }[],
): SampledGenericFunction[] {
  const entries = parts.flatMap(({ genericEntry, isDispatch, share }) =>
    genericEntry && isDispatch ? { ...genericEntry, share } : [],
  );
  return [...Map.groupBy(entries, ({ genericFunction }) => genericFunction)]
    .map(([{ symbol, name }, group]) => ({
      symbol,
      name,
      location: group.find(({ declaration }) => declaration)?.declaration ?? null,
      share: sumFractions(group),
      entrySites: [...groupByKeys(group, ({ sites }) => sites)]
        .map(([site, siteEntries]) => ({ site, share: sumFractions(siteEntries) }))
        .sort(compareBySampleFraction)
        .map(({ site }) => site),
    }))
    .sort(compareBySampleFraction);
}
