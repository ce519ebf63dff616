import type { OptimizedInstruction, ComparableSite, OptimizedCode } from "../../model/analysis.ts";
import { isDynamic } from "../../model/kinds.ts";
import { compareBySourceOrder, isTypeGuard, getStableKey } from "../../model/site.ts";
import {
  getCopyKey,
  getExactSubject,
  isIndirect,
  isInstruction,
  isResultOf,
  type Matches,
} from "./matching.ts";

/**
 * Returns the key that groups traces by function and member. It uses the function's name, because an edit to the
 * signature changes the symbol.
 */
function getGroupKey(trace: OptimizedInstruction): string {
  const memberKey =
    trace.category === "cast" || trace.kind === "closure" ? getStableKey(trace) : trace.callee.base;
  return `${trace.sourceFunction.name.display} ${trace.origin === "library"} ${memberKey}`;
}

/** Groups `traces`, which share a function and a member, into one list for each call in the source, in source order. */
function groupBySourceCall(traces: OptimizedInstruction[]): OptimizedInstruction[][] {
  const usableTraces = traces.filter(
    (trace) => trace.locationKey !== undefined || (isInstruction(trace) && !trace.location),
  );
  const sourceCalls = Map.groupBy(usableTraces, (trace) =>
    trace.locationKey === undefined ? getCopyKey(trace) : `${trace.locationKey} ${trace.ordinal}`,
  );
  return [...sourceCalls.values()].sort(([a], [b]) => (a && b ? compareBySourceOrder(a, b) : 0));
}

/**
 * Key functions, from the most to the least specific. Each pass pairs, in order, the unmatched sites and calls with
 * equal keys.
 */
const PASSES: ((trace: OptimizedInstruction, isDynamic: boolean) => string)[] = [
  (trace, isDynamic) => `${isDynamic} ${getExactSubject(trace)} ${trace.location?.column}`,
  (trace, isDynamic) => `${isDynamic} ${getExactSubject(trace)}`,
  (_, isDynamic) => `${isDynamic}`,
  () => "",
];

/** Matches `sites` to traces by function, member and order. Used for builds without locations, or of different source. */
export function matchByOrder(sites: ComparableSite[], { instructions }: OptimizedCode): Matches {
  const matches: Matches = new Map();
  // The module is part of the key only if there are several: two builds of a single module can name it differently.
  const hasModules = new Set(instructions.map(({ sourceFunction }) => sourceFunction.module)).size > 1;
  const getKey = (trace: OptimizedInstruction): string =>
    `${hasModules && trace.sourceFunction.module} ${getGroupKey(trace)}`;
  const groups = Map.groupBy(
    instructions.filter((trace) => !isTypeGuard(trace)),
    getKey,
  );
  for (const [key, group] of Map.groupBy(sites, getKey)) {
    const unmatchedSites = new Set(group);
    const sourceCalls = new Set(
      groupBySourceCall(
        (groups.get(key) ?? []).filter((trace) => group.some((site) => isResultOf(site, trace))),
      ),
    );
    // If the numbers of source calls and sites are equal, order alone determines the pairs.
    for (const pass of sourceCalls.size === unmatchedSites.size ? PASSES.slice(-1) : PASSES) {
      const unmatchedCalls = Map.groupBy(
        sourceCalls,
        (sourceCall) =>
          sourceCall[0] && pass(sourceCall.find(isInstruction) ?? sourceCall[0], sourceCall.some(isIndirect)),
      );
      for (const site of unmatchedSites) {
        const candidates = unmatchedCalls.get(pass(site, isIndirect(site))) ?? [];
        const index = candidates.findIndex((candidate) => candidate.some((trace) => isResultOf(site, trace)));
        const [sourceCall] = index === -1 ? [] : candidates.splice(index, 1);
        if (!sourceCall) continue;
        matches.set(
          site,
          sourceCall.filter((trace) => isResultOf(site, trace)),
        );
        sourceCalls.delete(sourceCall);
        unmatchedSites.delete(site);
      }
    }
  }
  return matches;
}

/** Whether the source was edited between two builds, so that equal locations no longer identify the same call. */
export function haveLinesMoved(
  before: ComparableSite[],
  after: ComparableSite[],
  [beforeTraces, afterTraces]: [OptimizedCode, OptimizedCode],
): boolean {
  for (const [symbol, place] of beforeTraces.declarations)
    if ((afterTraces.declarations.get(symbol) ?? place) !== place) return true;
  // A dynamic user call at a new location implies an edit: the optimizer relocates only the calls in autoclosures.
  const [beforeLocations, afterLocations] = [
    new Set(before.map(({ locationKey }) => locationKey)),
    new Set(after.map(({ locationKey }) => locationKey)),
  ];
  const missingGroups = new Set(
    before.filter(({ locationKey }) => !afterLocations.has(locationKey)).map(getGroupKey),
  );
  return after.some(
    (site) =>
      isDynamic(site.kind) &&
      site.origin !== "library" &&
      !beforeLocations.has(site.locationKey) &&
      missingGroups.has(getGroupKey(site)),
  );
}
