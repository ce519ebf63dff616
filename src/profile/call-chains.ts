// Finds the call chain that most of a site's samples came through.
import { getLineKey } from "../model/location.ts";
import { compareBySampleFraction, type CallChain } from "../model/profile.ts";
import type { ResolvedFrame } from "./frame-resolver.ts";
import { omitColumn } from "./hotspots.ts";
import { sumFractions } from "./weights.ts";

/** Limits the distinct chains to the short paths of the call graph, however deep a recursion is. */
const MAX_CHAIN_LENGTH = 5;

/** Returns a key that is equal for the calls on one line of one function. */
export const getCallerKey = ({ name, nearestLocation }: ResolvedFrame): string =>
  `${getLineKey(nearestLocation)} ${name?.display}`;

/** Returns the first user functions in `frames`, omitting thunks, merged functions and the repetitions of a recursive call. */
export function listCallers(frames: readonly ResolvedFrame[]): ResolvedFrame[] {
  const callers: ResolvedFrame[] = [];
  for (const frame of frames) {
    if (callers.length === MAX_CHAIN_LENGTH) break;
    const { isUserCode, name, category, isMerged } = frame;
    const previous = callers.at(-1);
    if (!isUserCode || !name || name.isThunk || isMerged || category === "thunk") continue;
    if (!previous || getCallerKey(previous) !== getCallerKey(frame)) callers.push(frame);
  }
  return callers;
}

/** Returns the most frequent caller in `parts`, and its callers for as long as they have half of its samples. */
export function findCallChain(parts: { callers: ResolvedFrame[]; share: number }[]): CallChain | undefined {
  let remaining = parts.filter(({ callers }) => callers.length > 0);
  const total = sumFractions(remaining);
  const chain: CallChain = { callers: [], fraction: 0 };
  let minShare = 0;
  for (let depth = 0; ; depth++) {
    const [largest] = [
      ...Map.groupBy(remaining, ({ callers }) => callers.slice(depth, depth + 1).map(getCallerKey)[0]),
    ]
      .flatMap(([key, group]) => (key === undefined ? [] : { group, share: sumFractions(group) }))
      .sort(compareBySampleFraction);
    const frame = largest?.group[0]?.callers[depth];
    if (!frame || largest.share <= minShare) return depth === 0 ? undefined : chain;
    const { name, nearestLocation } = frame;
    chain.callers.push({
      name: name?.display ?? "",
      location: omitColumn(nearestLocation),
    });
    chain.fraction = Math.min(1, largest.share / total);
    minShare ||= largest.share / 2;
    remaining = largest.group;
  }
}
