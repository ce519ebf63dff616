// When the optimizer reuses one opened existential for several calls, it gives every call the location of the first.
// Those calls would count as copies of one site, and share its allow comment.
import { getLocationKey, type Location } from "../../model/location.ts";
import { isCall, type CallSite, type Site } from "../../model/site.ts";
import { listUsesOnSameReceiver } from "../../source/member-uses.ts";
import type { SwiftSourceCache } from "../../source/swift-source.ts";

const isExistentialCall = (site: Site): site is CallSite =>
  isCall(site) && site.cause === "existential" && site.origin === "source" && site.indirection === undefined;

/** Assigns `locations` to `calls` in order, cyclically, because an unrolled loop repeats its calls. */
function assignLocations(calls: CallSite[], locations: Location[]): void {
  for (const [index, call] of calls.entries()) {
    const location = locations[index % locations.length];
    if (!location || getLocationKey(location) === call.locationKey) continue;
    call.location = location;
    call.locationKey = getLocationKey(location);
    call.ordinal = 0;
    call.isRelocated = true;
  }
}

/**
 * Moves each call on an existential that shares its location with another to a later use of its member on the same
 * receiver, among the uses that have no instruction. `instructions` are the unmerged sites of an optimized module, in
 * SIL order, and are modified.
 */
export function restoreExistentialLocations(instructions: Site[], sources: SwiftSourceCache): void {
  const occupiedKeys = new Set(instructions.map(({ locationKey }) => locationKey));
  const groups = Map.groupBy(
    instructions.filter(isExistentialCall),
    ({ locationKey, copies: [{ buildIndex, emittedFunction, inlinedCall }] }) =>
      `${buildIndex} ${emittedFunction.symbol} ${inlinedCall} ${locationKey}`,
  );
  for (const calls of groups.values()) {
    const location = calls.length > 1 && calls[0]?.location;
    const source = location && sources.get(location.file);
    if (!source) continue;
    const uses = listUsesOnSameReceiver(source, location).filter(
      (use, index) => index === 0 || !occupiedKeys.has(getLocationKey(use.location)),
    );
    for (const [name, sameName] of Map.groupBy(calls, ({ callee }) => callee.base)) {
      const locations = uses.filter((use) => use.name === name).map((use) => use.location);
      // If the counts differ, one use may call both a getter and a setter.
      const sequences =
        sameName.length === locations.length
          ? [sameName]
          : Map.groupBy(sameName, ({ callee }) => callee.accessor).values();
      for (const sequence of sequences) assignLocations(sequence, locations);
    }
  }
}
