// Finds the site of a construct whose runtime function is on a stack. The compiler often gives such a call the
// position of its statement, or no position, so the site is searched by its kind near the call.
import type { Location } from "../model/location.ts";
import type { FrameConstruct } from "../model/profile.ts";
import { isCast, type Site } from "../model/site.ts";
import type { ResolvedFrame } from "./frame-resolver.ts";

/** The maximum number of lines by which a site can follow the start of its statement. */
const MAX_LINE_DISTANCE = 3;

/** Whether a site can cause the work of each construct. */
const SITE_PREDICATES: Record<FrameConstruct, (site: Site) => boolean> = {
  cast: (site) =>
    isCast(site) ? site.kind !== "type-of" && site.kind !== "exact" : site.kind === "conversion",
  conversion: ({ kind }) => kind === "conversion" || kind === "collection",
  "collection-release": ({ kind }) => kind === "conversion",
  "existential-opening": ({ cause }) => cause === "existential",
  "key-path": ({ kind }) => kind === "key-path",
  // The children of a Mirror are an AnyCollection.
  erasure: ({ kind, cause }) => kind === "erasure" || cause === "mirror-children",
  reflection: ({ kind }) => kind === "reflection",
  "any-hashable": ({ cause }) => cause === "any-hashable",
  "error-box": ({ cause }) => cause === "error-box",
  operand: ({ category }) => category !== "call",
};

/** One frame of a stack, with what is known about its call. */
export interface SampledCall {
  frame: ResolvedFrame;
  /** The library frames that `frame` called, leaf first. */
  callees: readonly ResolvedFrame[];
  /** The frames that called `frame`, innermost first. */
  callers: readonly ResolvedFrame[];
  /** Whether the sample is in the ordinary work of a callee. */
  isCalleeWork: boolean;
}

/**
 * Returns the `candidates` on the nearest line from that of `location` to `maxDistance` lines after it. Of those on
 * one line, the first at or after `location` is selected, or else the last.
 */
function selectNearest(candidates: Site[], location: Location, maxDistance: number): Site[] {
  const getDistance = (site: Site): number =>
    site.location?.file === location.file ? site.location.line - location.line : -1;
  const nearby = candidates.filter((site) => getDistance(site) >= 0 && getDistance(site) <= maxDistance);
  const minDistance = Math.min(...nearby.map(getDistance));
  const sitesOnLine = nearby.filter((site) => getDistance(site) === minDistance);
  if (location.column === 0) return sitesOnLine;
  const columns = sitesOnLine.map((site) => site.location?.column ?? 0);
  const following = columns.filter((column) => minDistance > 0 || column >= location.column);
  const column = following.length > 0 ? Math.min(...following) : Math.max(...columns);
  return sitesOnLine.filter((site) => site.location?.column === column);
}

/** Returns the `candidates` of the innermost of `frames` that has any in its source code. */
function selectInFunction(candidates: Site[], frames: readonly ResolvedFrame[]): Site[] {
  for (const { name, symbol } of frames) {
    const sites = candidates.filter(
      ({ sourceFunction, copies }) =>
        sourceFunction.name.display === name?.display ||
        copies.some(({ emittedFunction }) => emittedFunction.symbol === symbol),
    );
    if (sites.length > 0) return sites;
  }
  return [];
}

/** Whether a callee passes control on without being the subject of a call in the source. */
const isTransparent = ({ category, frame }: ResolvedFrame): boolean =>
  frame.inlinedInto !== undefined || category === "unnamed" || category === "memory" || category === "copy";

/**
 * Returns the sites of the outermost construct that `call` runs, or else `exactSites`, which are the sites that the
 * position of the call selects by itself.
 */
export function selectNearbySites(
  { frame, callees, callers, isCalleeWork }: SampledCall,
  exactSites: Site[],
): Site[] {
  const index = callees.findLastIndex(
    ({ construct }, position) => construct && (construct !== "operand" || position === callees.length - 1),
  );
  const construct = callees[index]?.construct;
  if (!construct || (construct === "operand" && (exactSites.length > 0 || frame.category === "generic")))
    return exactSites;
  const intermediates = callees.slice(index + 1);
  const isDirect = intermediates.every(isTransparent);
  // A library function casts and opens its own values, which says nothing about the user's sites.
  const isLibraryWork =
    (construct === "cast" || construct === "existential-opening") && intermediates.length > 0;
  const predicate = SITE_PREDICATES[construct];
  if (
    isLibraryWork ||
    (exactSites.length > 0 && ((!isDirect && construct !== "key-path") || exactSites.every(predicate)))
  )
    return exactSites;
  const { location, nearestLocation, functionSites, mergedSites, sites, symbol } = frame;
  // An erased iterator's own work remains without the erasure, and so does that of a `description`.
  const isCandidate = (site: Site): boolean =>
    predicate(site) && !(isCalleeWork && (site.kind === "erasure" || site.kind === "reflection"));
  if (mergedSites) {
    const merged = mergedSites.filter(isCandidate);
    const sitesOnStack = selectInFunction(merged, callers);
    return sitesOnStack.length > 0 ? sitesOnStack : merged;
  }
  const candidates = (symbol === undefined ? sites : functionSites).filter(isCandidate);
  // Other code also releases collections and prepares operands, so only the line ties that work to a site.
  const isCertain = isDirect && construct !== "collection-release" && construct !== "operand";
  const nearest = nearestLocation
    ? selectNearest(candidates, nearestLocation, isCertain ? MAX_LINE_DISTANCE : 0)
    : [];
  if (nearest.length > 0) return nearest;
  const ownSites = isCertain && !location ? selectInFunction(candidates, [frame]) : [];
  return new Set(ownSites.map(({ locationKey }) => locationKey)).size === 1 ? ownSites : exactSites;
}
