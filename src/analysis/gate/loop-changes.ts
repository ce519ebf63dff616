// Finds the loops that reach more sites than they did. Sites are compared by kind and depth, and not by name.
import { addToGroup } from "../../base/grouping.ts";
import type { LoopRegression } from "../../model/results.ts";
import type { LoopEntry } from "../../model/schemas/check.ts";
import type { Site } from "../../model/site.ts";
import { formatLoopKey, getLoopKey, getStepName } from "./loop-entries.ts";
import type { LoopReach } from "./loop-reach.ts";
import { addCounts, cancelCounts, type SiteCounts } from "./site-counts.ts";
import type { Routine } from "./source-index.ts";

/** The most sites that a regression lists. */
const MAX_LISTED_SITES = 5;

interface LoopComparison {
  before: LoopEntry[];
  after: LoopEntry[];
  reach: LoopReach;
  isByModule: boolean;
  /** The names of functions that the accepted version is known to have. */
  knownNames: Set<string>;
  /** The sites that the accepted version does not have. */
  newSites: Set<Site>;
}

function sumReaches(reaches: LoopEntry["reaches"] = []): SiteCounts {
  return reaches.reduce(
    (total, { kind, counts }) => addCounts(total, new Map([[kind, counts]]), 1),
    new Map<string, number[]>(),
  );
}

/** Returns the gains of each function, by key, that no rename, extraction or inlining explains. */
function findGains(
  { before, after, reach, isByModule, knownNames }: LoopComparison,
  routinesByKey: Map<string, Routine[]>,
): Map<string, SiteCounts> {
  const getKey = (routine: Routine): string => formatLoopKey(getLoopKey(routine, isByModule));
  const losses = new Map(before.map((entry) => [formatLoopKey(entry), sumReaches(entry.reaches)]));
  const gains = new Map(after.map((entry) => [formatLoopKey(entry), sumReaches(entry.reaches)]));
  const getCounts = (counts: Map<string, SiteCounts>, key: string): SiteCounts =>
    counts.getOrInsertComputed(key, () => new Map());
  for (const [key, gain] of gains) cancelCounts(gain, getCounts(losses, key));

  const deletedLoss: SiteCounts = new Map();
  const calleeLosses = new Map<string, SiteCounts>();
  const currentNames = new Set(reach.routines.map(({ name }) => name));
  const movedNames = new Set<string>();
  for (const entry of before) {
    const loss = getCounts(losses, formatLoopKey(entry));
    for (const caller of entry.callers) addCounts(getCounts(calleeLosses, caller), loss);
    if (routinesByKey.has(formatLoopKey(entry))) continue;
    addCounts(deletedLoss, loss);
    // The function is now in another module.
    if (currentNames.has(entry.function)) movedNames.add(entry.function);
  }
  const isNew = (name: string): boolean => !knownNames.has(name) || movedNames.has(name);
  for (const entry of after) {
    const gain = getCounts(gains, formatLoopKey(entry));
    if (isNew(entry.function)) cancelCounts(gain, deletedLoss);
    // The loop came from a function that this one called.
    cancelCounts(gain, getCounts(calleeLosses, entry.function));
  }

  // The loop came from a caller. If a loop calls a new function, that loop's own counts include the function's.
  for (const entry of after) {
    const gain = getCounts(gains, formatLoopKey(entry));
    const routines = new Set(gain.size > 0 ? routinesByKey.get(formatLoopKey(entry)) : []);
    for (const routine of routines)
      for (const { caller, isInLoop } of reach.callers.get(routine) ?? []) {
        if (routines.has(caller)) continue;
        if (isNew(caller.name)) routines.add(caller);
        if (!isInLoop) cancelCounts(gain, getCounts(losses, getKey(caller)));
        else if (isNew(entry.function))
          for (const kind of gain.keys()) if (!gains.get(getKey(caller))?.has(kind)) gain.delete(kind);
      }
  }
  return gains;
}

export function findLoopRegressions(comparison: LoopComparison): LoopRegression[] {
  const { before, after, reach, isByModule, newSites } = comparison;
  const getKey = (routine: Routine): string => formatLoopKey(getLoopKey(routine, isByModule));
  const routinesByKey = new Map<string, Routine[]>();
  for (const routine of reach.routines) addToGroup(routinesByKey, getKey(routine), routine);
  const gains = findGains(comparison, routinesByKey);
  const entriesByKey = new Map(before.map((entry) => [formatLoopKey(entry), entry]));
  return after.flatMap((entry) => {
    const key = formatLoopKey(entry);
    return [...(gains.get(key)?.keys() ?? [])].flatMap((kind): LoopRegression[] => {
      const [previous = [], current = []] = [entriesByKey.get(key), entry].map((version) =>
        version?.reaches.filter((candidate) => candidate.kind === kind),
      );
      const previousByName = Map.groupBy(previous, ({ via }) => via);
      const grownNames = new Set(
        current.flatMap((part) => {
          const gain = sumReaches([part]);
          cancelCounts(gain, sumReaches(previousByName.get(part.via)));
          return gain.size > 0 ? part.via : [];
        }),
      );
      const steps = (routinesByKey.get(key) ?? [])
        .flatMap((routine) => reach.listLoopSteps(routine))
        .filter((step) => grownNames.has(getStepName(step)));
      const reached = reach.listSites(steps, kind);
      // A gain in an inner loop is also a gain in each loop that calls it.
      const isInner = (routine: Routine): boolean =>
        getKey(routine) !== key && gains.get(getKey(routine))?.has(kind) === true;
      const stepsWithInnerGain = new Set(
        reached.filter(({ chain }) => chain.some(isInner)).map(({ start }) => start),
      );
      const candidates = reached.filter(({ start }) => !stepsWithInnerGain.has(start));
      const newCandidates = candidates.filter(({ site }) => newSites.has(site));
      const listed = (newCandidates.length > 0 ? newCandidates : candidates).slice(0, MAX_LISTED_SITES);
      if (listed.length === 0 && reached.length > 0) return [];
      const [countsBefore = [], countsAfter = []] = [previous, current].map((parts) =>
        sumReaches(parts).get(kind)?.slice(1),
      );
      const sites = listed.map(({ site, start: { position }, chain }) => ({
        site,
        loop: position?.loops.at(-1) ?? null,
        call: position?.location ?? null,
        path: [entry.function, ...chain.map(({ name }) => name)],
      }));
      return [
        {
          module: entry.module,
          function: entry.function,
          kind,
          before: countsBefore,
          after: countsAfter,
          sites,
        },
      ];
    });
  });
}
