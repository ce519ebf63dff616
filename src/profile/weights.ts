/** Returns the sum of `share` over `parts`, clamped to 1 because rounding errors can exceed it. */
export function sumFractions(parts: { share: number }[]): number {
  return Math.min(
    1,
    parts.reduce((total, { share }) => total + share, 0),
  );
}
