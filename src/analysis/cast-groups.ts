// Relates the casts of the optimized build to the values that they read in the source.
import { groupByKeys } from "../base/grouping.ts";
import type { Name } from "../model/name.ts";
import type { CastSite } from "../model/site.ts";
import { listLocationKeys } from "./comparison/match-by-location.ts";
import type { AnalysisSnapshot } from "./snapshot.ts";

/** A value that is cast to only two types is an ordinary two-way branch. */
const MIN_CHAIN_TYPE_COUNT = 3;

/** The casts of one value to several types. */
export interface CastChain {
  /** The function that has the casts, directly or in its autoclosures. */
  functionName: Name;
  /** The casts before optimization, in source order. */
  written: [CastSite, ...CastSite[]];
  optimized: CastSite[];
  typeCount: number;
}

const skipAutoclosures = (name: Name): Name =>
  name.kind === "autoclosure" && name.enclosing ? skipAutoclosures(name.enclosing) : name;

export class CastGroups {
  readonly chains: CastChain[];
  /** Maps a cast of the optimized build to the same cast before optimization. */
  private readonly originals = new Map<CastSite, CastSite>();
  private readonly chainedCasts: Set<CastSite>;
  private readonly snapshot: AnalysisSnapshot;

  constructor(snapshot: AnalysisSnapshot) {
    const { written, optimized } = snapshot;
    this.snapshot = snapshot;
    const writtenByLocation = groupByKeys(written.casts, listLocationKeys);
    for (const cast of optimized?.casts ?? []) {
      const candidates = (writtenByLocation.get(cast.locationKey ?? "") ?? []).filter(
        ({ kind }) => (kind === "type-of") === (cast.kind === "type-of"),
      );
      const original = candidates.find(({ to }) => to === cast.to) ?? candidates[0];
      if (original) this.originals.set(cast, original);
    }
    this.chains = this.findChains();
    this.chainedCasts = new Set(this.chains.flatMap((chain) => chain.optimized));
  }

  /** Returns the optimized `cast` as it is before optimization. */
  findOriginal(cast: CastSite): CastSite | undefined {
    return this.originals.get(cast);
  }

  isInChain(cast: CastSite): boolean {
    return this.chainedCasts.has(cast);
  }

  /** Whether the optimized `cast` is in a loop of its own function, and reads the same value on each iteration. */
  isLoopInvariant(cast: CastSite): boolean {
    const { written } = this.snapshot;
    const original = this.originals.get(cast);
    const operand = original && written.getOperand(original);
    return (
      operand?.isLoopInvariant === true &&
      operand.classFields.every(
        ({ owner, name }) => written.findUserType(owner)?.type.listMembers(name)[0]?.keyword === "let",
      )
    );
  }

  private findChains(): CastChain[] {
    const { written } = this.snapshot;
    const copiesByOriginal = Map.groupBy(this.originals.keys(), (cast) => this.originals.get(cast));
    // Error types can be distinguished only by casts.
    const casts = written.casts.filter(
      (cast) =>
        copiesByOriginal.has(cast) &&
        cast.kind !== "type-of" &&
        !/^(?:any )?Error$/.test(cast.from) &&
        written.getOperand(cast),
    );
    const getKey = (cast: CastSite): string =>
      `${cast.copies[0].buildIndex} ${skipAutoclosures(cast.sourceFunction.name).display} ${written.getOperand(cast)?.key}`;
    return [...Map.groupBy(casts, getKey).values()].flatMap(([first, ...others]) => {
      if (!first) return [];
      const group: CastChain["written"] = [first, ...others];
      const typeCount = new Set(group.map(({ to }) => to)).size;
      if (typeCount < MIN_CHAIN_TYPE_COUNT) return [];
      return {
        functionName: skipAutoclosures(first.sourceFunction.name),
        written: group,
        optimized: group.flatMap((cast) => copiesByOriginal.get(cast) ?? []),
        typeCount,
      };
    });
  }
}

const groupsBySnapshot = new WeakMap<AnalysisSnapshot, CastGroups>();

/** Returns the cast groups of `snapshot`. All callers share one instance. */
export function getCastGroups(snapshot: AnalysisSnapshot): CastGroups {
  return groupsBySnapshot.getOrInsertComputed(snapshot, () => new CastGroups(snapshot));
}
