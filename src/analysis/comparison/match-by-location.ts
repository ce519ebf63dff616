import { groupByKeys } from "../../base/grouping.ts";
import type { OptimizedInstruction, ComparableSite, OptimizedCode } from "../../model/analysis.ts";
import type { FunctionInfo } from "../../model/name.ts";
import { isCall } from "../../model/site.ts";
import {
  getExactSubject,
  isIndirect,
  isInstruction,
  isResultOf,
  isSameFunction,
  type Matches,
} from "./matching.ts";

export const listLocationKeys = ({ locationKey, alternateLocationKeys = [] }: ComparableSite): string[] =>
  locationKey === undefined ? alternateLocationKeys : [locationKey, ...alternateLocationKeys];

/** Matches `sites` to `afterTraces` by file, line, column and member. Used for two builds of the same source. */
export function matchByLocation(sites: ComparableSite[], afterTraces: OptimizedCode): Matches {
  const { instructions, isCopyOf } = afterTraces;
  const matches: Matches = new Map(sites.map((site) => [site, []]));
  const sitesByLocation = groupByKeys(sites, listLocationKeys);
  // A call made through a key path or a property wrapper has no location, so it is matched by its containing function.
  const getContainingFunction = ({
    containingFunction,
    sourceFunction,
  }: ComparableSite): FunctionInfo | undefined =>
    containingFunction ?? (sourceFunction.name.kind === "autoclosure" ? sourceFunction : undefined);
  const containedCalls = Map.groupBy(
    sites.filter(isCall).filter(getContainingFunction),
    ({ callee }) => callee.base,
  );
  const unmatchedTraces: OptimizedInstruction[] = [];
  for (const trace of instructions) {
    const containedCandidates =
      trace.containingFunction && trace.category !== "cast"
        ? (containedCalls.get(trace.callee.base) ?? [])
        : [];
    const matchingSites = [
      ...new Set([
        ...(sitesByLocation.get(trace.locationKey ?? "") ?? []),
        ...containedCandidates.filter((site) =>
          isCopyOf(trace.containingFunction?.symbol ?? "", getContainingFunction(site)?.symbol ?? ""),
        ),
      ]),
    ].filter((site) => isResultOf(site, trace));
    // `a[i][j]` makes two calls named `subscript` at one location. A trace is assigned to the site with exactly its
    // callee.
    const exactMatches = matchingSites.filter((site) => getExactSubject(site) === getExactSubject(trace));
    const hasExactMatch = exactMatches.some(({ locationKey }) => locationKey === trace.locationKey);
    for (const site of hasExactMatch ? exactMatches : matchingSites) matches.get(site)?.push(trace);
    if (matchingSites.length === 0 && isInstruction(trace) && trace.origin !== "library")
      unmatchedTraces.push(trace);
  }
  // A JSON report does not mark the calls in autoclosures, and LLVM drops the location of two calls that it merges. So
  // a site without a match falls back to an unmatched trace with the same function, kind and callee.
  const getKey = (trace: OptimizedInstruction): string =>
    `${trace.sourceFunction.name.stable} ${trace.kind} ${getExactSubject(trace)}`;
  const unmatchedByKey = Map.groupBy(
    unmatchedTraces.filter(
      ({ locationKey }) => locationKey === undefined || sitesByLocation.has(locationKey),
    ),
    getKey,
  );
  for (const [site, siteTraces] of matches) {
    const candidates = siteTraces.length === 0 ? (unmatchedByKey.get(getKey(site)) ?? []) : [];
    siteTraces.push(
      ...candidates.filter(({ sourceFunction }) =>
        isSameFunction(sourceFunction, site.sourceFunction, afterTraces),
      ),
    );
  }
  distributeSharedTraces(matches);
  return matches;
}

/**
 * Identical calls at one location all match the same traces. If each call has its own traces, this assigns them in
 * order, dynamic calls first. Any remaining traces belong to new calls.
 */
function distributeSharedTraces(matches: Matches): void {
  const getDirectRank = (trace: OptimizedInstruction): number => Number(!isIndirect(trace));
  for (const candidates of Map.groupBy(matches, ([, traces]) => traces[0]).values()) {
    const traces = candidates[0]?.[1] ?? [];
    const isDuplicate = (
      trace: OptimizedInstruction,
      _: number,
      [first = trace]: OptimizedInstruction[],
    ): boolean =>
      isInstruction(trace) &&
      trace.locationKey !== undefined &&
      trace.locationKey === first.locationKey &&
      getExactSubject(trace) === getExactSubject(first);
    if (
      candidates.some(([, siteTraces]) => siteTraces.length !== traces.length) ||
      !traces.every(isDuplicate)
    )
      continue;
    const calls = [...Map.groupBy(traces, ({ ordinal }) => ordinal).values()].sort(
      (a, b) => Number(!a.some(isIndirect)) - Number(!b.some(isIndirect)),
    );
    // Each candidate can have an instruction, although some instructions share an ordinal, so the matches stay shared.
    if (calls.length < candidates.length && traces.length >= candidates.length) continue;
    candidates
      .sort(([a], [b]) => getDirectRank(a) - getDirectRank(b) || a.copies[0].irLine - b.copies[0].irLine)
      .forEach(([site], index) => matches.set(site, calls[index] ?? []));
  }
}
