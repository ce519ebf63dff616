// Counts sites by kind and by the number of loops around them.

/** For each kind, element `depth` is the number of call chains that lead to a site through `depth` loops. */
export type SiteCounts = Map<string, number[]>;

/** Deeper chains count at this depth. */
const MAX_DEPTH = 8;
/** Counts saturate here, so that they stay exact integers. */
const MAX_COUNT = 2 ** 40;

function combine(
  target: SiteCounts,
  source: SiteCounts,
  extraDepth: number,
  operation: (a: number, b: number) => number,
): SiteCounts {
  for (const [kind, counts] of source) {
    const targetCounts = target.getOrInsertComputed(kind, () => []);
    for (const [depth, count] of counts.entries()) {
      const index = Math.min(MAX_DEPTH, depth + extraDepth);
      while (targetCounts.length <= index) targetCounts.push(0);
      targetCounts[index] = Math.min(MAX_COUNT, operation(targetCounts[index] ?? 0, count));
    }
  }
  return target;
}

/** Adds `source`, inside `extraDepth` more loops, to `target`. Returns `target`. */
export const addCounts = (target: SiteCounts, source: SiteCounts, extraDepth = 0): SiteCounts =>
  combine(target, source, extraDepth, (a, b) => a + b);

/** Raises each count of `target` to that of `source`. Returns `target`. */
export const maximizeCounts = (target: SiteCounts, source: SiteCounts): SiteCounts =>
  combine(target, source, 0, Math.max);

/** Subtracts from both arguments each gain that has a loss of its kind at the same or a greater depth. */
export function cancelCounts(gains: SiteCounts, losses: SiteCounts): void {
  for (const [kind, gained] of gains) {
    const lost = losses.get(kind) ?? [];
    for (let depth = gained.length - 1; depth >= 0; depth--)
      for (let lostDepth = depth; lostDepth < lost.length; lostDepth++) {
        const count = Math.min(gained[depth] ?? 0, lost[lostDepth] ?? 0);
        gained[depth] = (gained[depth] ?? 0) - count;
        lost[lostDepth] = (lost[lostDepth] ?? 0) - count;
      }
    if (gained.every((count) => count === 0)) gains.delete(kind);
  }
}
