// Creates the `loops` of a baseline.
import type { Analysis } from "../../model/analysis.ts";
import { matchesFunction } from "../../model/filter.ts";
import { DYNAMIC_KINDS } from "../../model/kinds.ts";
import { compareText } from "../../model/location.ts";
import type { BaselineEntry, LoopEntry } from "../../model/schemas/check.ts";
import { getSubject, isCall, type Site } from "../../model/site.ts";
import type { ClassifiedSites } from "./classify-sites.ts";
import { LoopReach, type WeightedStep } from "./loop-reach.ts";
import { isRoutine, RoutineGraph } from "./routine-graph.ts";
import { isInModules, type Scope } from "./scope.ts";
import { addCounts } from "./site-counts.ts";
import type { Routine, SourceIndex } from "./source-index.ts";

type LoopKey = Pick<LoopEntry, "module" | "function">;

export const formatLoopKey = (key: LoopKey): string => `${key.module ?? ""}\0${key.function}`;

export const getLoopKey = ({ module, name }: Routine, isByModule: boolean): LoopKey => ({
  module: isByModule ? module : null,
  function: name,
});

export const getStepName = ({ target }: WeightedStep): string =>
  isRoutine(target) ? target.name : getSubject(target);

/** A closure call in a loop is judged with the dynamic calls, because it can replace any of them. */
const includesKind = ({ kinds }: Scope, kind: string): boolean =>
  kinds.includes(kind) || (kind === "closure" && DYNAMIC_KINDS.every((dynamic) => kinds.includes(dynamic)));

const includesLoop = (scope: Scope, key: LoopKey): boolean =>
  isInModules(key, scope) && matchesFunction(key.function, scope);

function createLoopReach(analysis: Analysis, index: SourceIndex, classified: ClassifiedSites): LoopReach {
  const unallowed = new Set(classified.limited.map(({ site }) => site));
  const usedSymbols = new Set(
    analysis.getCallGraph?.().edges.flatMap(({ edge }) => (edge.kind === "inlined" ? [] : [edge.callee])),
  );
  function isCounted(site: Site): boolean {
    if (!unallowed.has(site) || classified.getExemption(site) === "library") return false;
    if (!isCall(site) || site.kind !== "closure") return true;
    // A function that nothing calls may only ever run as a copy that is specialized for its closure argument.
    return site.cause === "parameter"
      ? site.copies.some(
          ({ isStatic, emittedFunction }) => !isStatic && usedSymbols.has(emittedFunction.symbol),
        )
      : site.cause !== "literal";
  }
  return new LoopReach(new RoutineGraph(analysis, index, isCounted), index.routines, classified.allowed);
}

/** Returns the names of the routines that call one of `routines`. */
function listCallerNames(reach: LoopReach, routines: Routine[]): string[] {
  const calls = routines.flatMap((routine) => reach.callers.get(routine) ?? []);
  return [...new Set(calls.map(({ caller }) => caller.name))].sort(compareText);
}

/** Returns one entry for each function whose loops reach a site. Overloads share an entry. */
function createLoopEntries(reach: LoopReach, isByModule: boolean): LoopEntry[] {
  const groups = Map.groupBy(reach.routines, (routine) => formatLoopKey(getLoopKey(routine, isByModule)));
  return [...groups.values()].flatMap((routines) => {
    const steps = routines.flatMap((routine) => reach.listLoopSteps(routine));
    const reaches = [...Map.groupBy(steps, getStepName)].flatMap(([via, group]) =>
      [
        ...group.reduce(
          (total, { counts, depth }) => addCounts(total, counts, depth),
          new Map<string, number[]>(),
        ),
      ].map(([kind, counts]) => ({ kind, via, counts: counts.slice(1) })),
    );
    if (!routines[0] || reaches.length === 0) return [];
    return { ...getLoopKey(routines[0], isByModule), reaches, callers: listCallerNames(reach, routines) };
  });
}

/** The loops and calls of one version of the code. */
export interface LoopModel {
  index: SourceIndex;
  reach: LoopReach;
  entries: LoopEntry[];
  /** Returns the `callers` field of the baseline entry for `sites`. */
  describeCallers: (sites: Site[]) => Pick<BaselineEntry, "callers">;
}

export function createLoopModel(
  analysis: Analysis,
  index: SourceIndex,
  classified: ClassifiedSites,
  isByModule: boolean,
): LoopModel {
  const reach = createLoopReach(analysis, index, classified);
  function describeCallers(sites: Site[]): Pick<BaselineEntry, "callers"> {
    const routines = sites.flatMap(
      (site) => index.getPosition(site.location, site.sourceFunction)?.routine ?? [],
    );
    const callers = listCallerNames(reach, [...new Set(routines)]);
    return callers.length > 0 ? { callers } : {};
  }
  return { index, reach, entries: createLoopEntries(reach, isByModule), describeCallers };
}

/** Returns the parts of `entries` that `scope` selects, or with `isInverted` the other parts. */
export function selectLoopEntries(entries: LoopEntry[], scope: Scope, isInverted = false): LoopEntry[] {
  return entries
    .map((entry) => ({
      ...entry,
      reaches: entry.reaches.filter(
        ({ kind }) => (includesLoop(scope, entry) && includesKind(scope, kind)) !== isInverted,
      ),
    }))
    .filter(({ reaches }) => reaches.length > 0);
}

/** Replaces the parts of `recorded` that `scope` selects, and adds the parts of `current` that `stored` newly covers. */
export function updateLoopEntries(
  recorded: { loops: LoopEntry[]; scope: Scope },
  current: LoopEntry[],
  scope: Scope,
  stored: Scope,
): LoopEntry[] {
  const uncovered = selectLoopEntries(selectLoopEntries(current, scope, true), recorded.scope, true);
  const parts = [
    ...selectLoopEntries(current, scope),
    ...selectLoopEntries(uncovered, stored),
    ...selectLoopEntries(recorded.loops, scope, true),
  ];
  return [...Map.groupBy(parts, formatLoopKey)]
    .sort(([a], [b]) => compareText(a, b))
    .flatMap(([, group]) =>
      group.slice(0, 1).map((first) => ({
        ...first,
        reaches: group
          .flatMap(({ reaches }) => reaches)
          .sort((a, b) => compareText(a.kind, b.kind) || compareText(a.via, b.via)),
      })),
    );
}
