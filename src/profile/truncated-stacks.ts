// Attributes the samples whose stacks end inside a library, as the complete stacks through the same code are. perf
// copies only the top of each stack, and a cast or a metadata lookup can use all of that.
import type { Attribution } from "./attribution.ts";
import type { ResolvedFrame } from "./frame-resolver.ts";

type StackAnchor = Attribution["stackEnds"][number];

/** Returns the code at which `stack`, which has no user frame, ends. The most specific anchor is first. */
export function listStackEnds(stack: readonly ResolvedFrame[]): StackAnchor[] {
  const named = stack.findLast(({ name }) => name);
  return [stack.at(-1)?.id, named?.id, named?.name?.display].filter((anchor) => anchor !== undefined);
}

export class TruncatedStackEstimator {
  /** For each anchor, the number of complete stacks through it, by attribution. */
  private readonly stackCounts = new Map<StackAnchor, Map<Attribution, number>>();

  /** Records a stack that has a user frame. */
  addCompleteStack(stack: readonly ResolvedFrame[], attribution: Attribution): void {
    const anchors = new Set<StackAnchor>();
    for (const { isUserCode, id, name } of stack) {
      if (isUserCode) break;
      anchors.add(id).add(name?.display ?? id);
    }
    for (const anchor of anchors) {
      const counts = this.stackCounts.getOrInsertComputed(anchor, () => new Map());
      counts.set(attribution, (counts.get(attribution) ?? 0) + 1);
    }
  }

  /**
   * Returns `weights` with the weight of truncated stacks moved to the dispatch that probably caused them. A site's
   * weight at most doubles, because a caller whose stacks are all truncated is missing from the complete ones.
   */
  redistribute(weights: ReadonlyMap<Attribution, number>): Map<Attribution, number> {
    const getOwner = ({ sites, caller }: Attribution): unknown => sites[0] ?? caller;
    const transfers = [...weights].flatMap(([source, weight]) =>
      this.listTargets(source).map(({ target, fraction }) => ({ source, target, weight: weight * fraction })),
    );
    const sumByOwner = (entries: Iterable<readonly [Attribution, number]>): Map<unknown, number> => {
      const sums = new Map<unknown, number>();
      for (const [attribution, weight] of entries)
        sums.set(getOwner(attribution), (sums.get(getOwner(attribution)) ?? 0) + weight);
      return sums;
    };
    const measured = sumByOwner(weights);
    const estimated = sumByOwner(transfers.map(({ target, weight }) => [target, weight] as const));
    const result = new Map(weights);
    for (const { source, target, weight } of transfers) {
      const owner = getOwner(target);
      const moved = weight * Math.min(1, (measured.get(owner) ?? 0) / (estimated.get(owner) ?? 1));
      result.set(source, (result.get(source) ?? 0) - moved);
      result.set(target, (result.get(target) ?? 0) + moved);
    }
    return result;
  }

  private listTargets({ stackEnds, isDispatch }: Attribution): { target: Attribution; fraction: number }[] {
    for (const anchor of stackEnds) {
      const counts = [...(this.stackCounts.get(anchor) ?? [])].filter(
        ([target]) => target.isDispatch || !isDispatch,
      );
      const total = counts.reduce((sum, [, count]) => sum + count, 0);
      if (total > 0)
        return counts.flatMap(([target, count]) =>
          target.isDispatch ? { target, fraction: count / total } : [],
        );
    }
    return [];
  }
}
