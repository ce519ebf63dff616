import type { Location } from "../model/location.ts";
import { compareBySampleFraction, type Hotspot } from "../model/profile.ts";
import { sumFractions } from "./weights.ts";

const MAX_HOTSPOTS = 10;

/** Returns the location of the whole line of `location`. */
export function omitColumn(location: Location | undefined): Location | null {
  return location ? { ...location, column: 0 } : null;
}

/**
 * Merges the `hotspots` that have the same key, and returns the largest results. A result has the location of its
 * largest member, and the callee that has most of its time, if any.
 */
export function mergeHotspots(hotspots: Hotspot[], getKey: (hotspot: Hotspot) => string): Hotspot[] {
  return [...Map.groupBy(hotspots.toSorted(compareBySampleFraction), getKey).values()]
    .flatMap((group) => {
      const share = sumFractions(group);
      const callees = [...Map.groupBy(group, ({ callee }) => callee)];
      const callee = callees.find(([, calls]) => sumFractions(calls) > share / 2)?.[0] ?? null;
      return group[0] ? { ...group[0], callee, share } : [];
    })
    .sort(compareBySampleFraction)
    .slice(0, MAX_HOTSPOTS);
}
