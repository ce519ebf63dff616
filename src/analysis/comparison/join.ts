import { addToGroup, groupByKeys } from "../../base/grouping.ts";
import {
  createResultContext,
  type Analysis,
  type OptimizedInstruction,
  type ComparableSite,
} from "../../model/analysis.ts";
import { getCheckedKinds, matchesFunction, type SiteFilter } from "../../model/filter.ts";
import { countKinds, OUTCOMES, type CastOutcome, type Outcome } from "../../model/kinds.ts";
import { compareLocations, compareText } from "../../model/location.ts";
import type { ComparisonResult, ComparedSite } from "../../model/results.ts";
import {
  type Site,
  isCall,
  isCast,
  isOverhead,
  type CallSite,
  type InstructionCopy,
} from "../../model/site.ts";
import { haveLinesMoved, matchByOrder } from "./match-by-order.ts";
import { matchByLocation, listLocationKeys } from "./match-by-location.ts";
import { getExactSubject, isIndirect } from "./matching.ts";
import {
  createIntroducedSite,
  getBuiltinVerdict,
  createSharedAccessFinder,
  getVerdict,
  getUntracedVerdict,
  type Verdict,
} from "./outcome.ts";
import { joinOverheads } from "./overheads.ts";

export interface ComparisonFilter extends SiteFilter {
  /** Keep only the sites with these outcomes. */
  outcomes?: readonly (Outcome | CastOutcome)[] | undefined;
}

function summarizeComparison(
  comparedSites: ComparedSite[],
  hadOverheads: boolean,
): ComparisonResult["summary"] {
  const [calls, casts] = [
    comparedSites.filter(({ site }) => isCall(site)),
    comparedSites.filter(({ site }) => isCast(site)),
  ];
  const overheads = comparedSites.filter(({ site }) => isOverhead(site));
  const byOutcome = Map.groupBy(calls, ({ outcome }) => outcome);
  return {
    ...(Object.fromEntries(
      OUTCOMES.map((outcome) => [outcome, byOutcome.get(outcome)?.length ?? 0]),
    ) as Record<Outcome, number>),
    before: countKinds(
      calls.flatMap(({ before, outcome }) => (before && outcome !== "introduced" ? before : [])),
    ),
    after: countKinds(calls.flatMap(({ after }) => (after && after !== "static" ? after : []))),
    casts: {
      before: casts.filter(({ before }) => before).length,
      after: casts.filter(({ after }) => after).length,
    },
    overheads: {
      before: hadOverheads ? overheads.filter(({ before }) => before).length : null,
      after: overheads.filter(({ after }) => after).length,
    },
  };
}

/**
 * Returns the element of `candidates` that `call` replaced. In `a || b > c`, the call of `>` moves to the location of
 * `||`, so if the locations differ, only an equal callee name identifies the inlined call.
 */
function findReplacedCall(call: CallSite, candidates: ComparableSite[]): ComparableSite | undefined {
  if (candidates.every(({ locationKey }) => locationKey === call.locationKey)) return candidates[0];
  return candidates.find((site) => isCall(site) && site.callee.base === call.callee.base);
}

export const getInstructionKey = (
  { category }: OptimizedInstruction | Site,
  { buildIndex, irLine }: InstructionCopy,
): string => `${category} ${buildIndex} ${irLine}`;

/**
 * Assigns exactly one outcome to each dynamic call and each cast of `before` and `after`. `isSameSource` is true only
 * if this tool compiled both builds from the same source.
 */
export function joinBuilds(
  before: Analysis,
  after: Analysis,
  filter: ComparisonFilter & { /** Compare only the sites in this source file. */ file?: string | undefined },
  isSameSource: boolean,
): ComparisonResult {
  const [beforeTraces, afterTraces] = [
    before.getOptimizedCode(filter.file),
    after.getOptimizedCode(filter.file),
  ];
  const listMatchableSites = ({ sites }: Analysis): ComparableSite[] =>
    sites.filter(
      (site): site is ComparableSite =>
        site.category !== "overhead" && (filter.file === undefined || site.location?.file === filter.file),
    );
  const [beforeSites, afterSites] = [listMatchableSites(before), listMatchableSites(after)];
  const hasLocations = beforeTraces.hasLocations && afterTraces.hasLocations;
  const isByLocation =
    isSameSource || (hasLocations && !haveLinesMoved(beforeSites, afterSites, [beforeTraces, afterTraces]));
  const matches = (isByLocation ? matchByLocation : matchByOrder)(beforeSites, afterTraces);
  const kinds = getCheckedKinds(filter);
  const isCompared = ({ kind }: ComparableSite): boolean =>
    kind !== "static" && (kind !== "closure" || kinds.includes(kind));
  const findSharedAccess = createSharedAccessFinder(afterTraces);
  const explainAbsence = (site: ComparableSite): Verdict => {
    const isFunctionEmitted = afterTraces.isFunctionEmitted(site, isByLocation);
    return (
      (isByLocation && isFunctionEmitted ? getBuiltinVerdict(site, afterTraces) : undefined) ??
      getUntracedVerdict(site, isFunctionEmitted)
    );
  };

  const comparedSites = beforeSites.filter(isCompared).map((site): ComparedSite => {
    const verdict = getVerdict(site, matches.get(site) ?? []) ?? findSharedAccess(site);
    return { site, before: site.kind, ...(verdict ?? explainAbsence(site)) };
  });

  const sitesByInstruction = new Map<string, ComparableSite[]>();
  for (const [site, traces] of matches)
    for (const trace of traces.filter(isIndirect))
      addToGroup(sitesByInstruction, getInstructionKey(trace, trace.copies[0]), site);
  const instructions = new Map(
    afterTraces.instructions
      .filter(isIndirect)
      .map((trace) => [getInstructionKey(trace, trace.copies[0]), trace]),
  );
  const uncomparedByLocation = groupByKeys(
    isByLocation ? beforeSites.filter((site) => !isCompared(site)) : [],
    listLocationKeys,
  );
  const subjects = new Set(beforeSites.map(getExactSubject));
  for (const site of afterSites.filter(isCompared)) {
    const keys = site.copies.map((copy) => getInstructionKey(site, copy));
    const traces = keys.flatMap((key) => instructions.get(key) ?? []);
    const origins = traces.flatMap(
      (trace) => sitesByInstruction.get(getInstructionKey(trace, trace.copies[0])) ?? [],
    );
    // A call that LLVM merged from inlined copies has only the location of the function that it was inlined into.
    if (origins.some(isCompared) || (site.indirection === "merge" && subjects.has(getExactSubject(site))))
      continue;
    const replaced = isCall(site)
      ? (origins.at(-1) ?? findReplacedCall(site, uncomparedByLocation.get(site.locationKey ?? "") ?? []))
      : undefined;
    comparedSites.push(createIntroducedSite(site, replaced, traces, hasLocations));
  }

  const getCallerName = ({ site }: ComparedSite): string => site.sourceFunction.name.display;
  const selectedSites = [...comparedSites, ...joinOverheads(before, after)]
    .filter(
      (comparedSite) =>
        matchesFunction(getCallerName(comparedSite), filter) &&
        kinds.some((kind) => kind === comparedSite.before || kind === comparedSite.after),
    )
    .sort(
      (a, b) =>
        compareLocations(a.site.location, b.site.location) || compareText(getCallerName(a), getCallerName(b)),
    );
  return {
    before: before.builds,
    builds: after.builds,
    matching: isByLocation ? "location" : "order",
    notes: [
      ...new Set(
        [before, after].flatMap((build) => [...createResultContext(build).notes, ...build.incompleteReasons]),
      ),
    ],
    problems: [...before.problems, ...after.problems],
    files: after.files,
    summary: summarizeComparison(selectedSites, before.hasOverheads && after.hasOverheads),
    sites: selectedSites.filter(({ outcome }) => filter.outcomes?.includes(outcome) ?? true),
  };
}
