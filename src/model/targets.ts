import type { Implementations } from "./site.ts";

/** A call on `Equatable` can reach every type in a module, and each such call would repeat the list. */
const MAX_LISTED_TARGETS = 50;

/** Returns the part of a call's `implementations` that a report lists. */
export function limitTargets(implementations: Implementations): Implementations {
  const { names, incompleteReason } = implementations;
  if (names.length <= MAX_LISTED_TARGETS) return implementations;
  return {
    names: names.slice(0, MAX_LISTED_TARGETS),
    incompleteReason:
      incompleteReason ?? `only the first ${MAX_LISTED_TARGETS} of ${names.length} are listed`,
  };
}
