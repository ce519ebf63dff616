import { matchesFunction } from "../../model/filter.ts";
import { CAST_KINDS, DYNAMIC_KINDS, isConstructKind, OVERHEAD_KINDS } from "../../model/kinds.ts";
import { type Baseline, type BaselineKey } from "../../model/schemas/check.ts";
import type { InstructionCopy, Site } from "../../model/site.ts";
import { getTargetModuleName } from "../../project/module-name.ts";

/** The kinds, functions and targets that a baseline or a run covers. An empty `functions` or `targets` selects all. */
export type Scope = Baseline["scope"];

const OVERHEADS: readonly string[] = OVERHEAD_KINDS;
const NON_OVERHEAD_KINDS: readonly string[] = [...DYNAMIC_KINDS, ...CAST_KINDS];

/** Whether a scope has every default kind except the overheads, as an unfiltered baseline of version 0.1.0 does. */
export function lacksOverheads({ kinds }: Scope): boolean {
  return (
    NON_OVERHEAD_KINDS.every((kind) => kinds.includes(kind)) &&
    !kinds.some((kind) => OVERHEADS.includes(kind))
  );
}

const mergeSorted = (a: string[], b: string[]): string[] => [...new Set([...a, ...b])].sort();

/** Returns the narrowest scope that includes both `recorded` and `requested`. */
export function widenScope(recorded: Scope, requested: Scope): Scope {
  const mergeFilters = (a: string[], b: string[]): string[] =>
    a.length === 0 || b.length === 0 ? [] : mergeSorted(a, b);
  const isRecorded = (name: string): boolean =>
    recorded.functions.some((substring) => name.includes(substring));
  return {
    kinds: mergeSorted(recorded.kinds, requested.kinds),
    functions: mergeFilters(recorded.functions, requested.functions).filter(
      (name) => recorded.functions.includes(name) || !isRecorded(name),
    ),
    targets: mergeFilters(recorded.targets, requested.targets),
  };
}

export function includesScope(recorded: Scope, requested: Scope): boolean {
  return JSON.stringify(widenScope(recorded, requested)) === JSON.stringify(widenScope(recorded, recorded));
}

export function formatScope({ kinds, functions, targets }: Scope): string {
  const nonOverheadKinds = kinds.filter((kind) => !OVERHEADS.includes(kind));
  const overheadCount = kinds.length - nonOverheadKinds.length;
  // Older baselines have no overheads by default, or every overhead but the constructs.
  const hasDefaultOverheads =
    overheadCount === OVERHEADS.length || (overheadCount !== 1 && !kinds.some(isConstructKind));
  const isDefault =
    nonOverheadKinds.length === NON_OVERHEAD_KINDS.length &&
    nonOverheadKinds.every((kind) => NON_OVERHEAD_KINDS.includes(kind)) &&
    hasDefaultOverheads;
  const filters = [
    ...(isDefault ? [] : [`--kind ${kinds.join(",")}`]),
    ...functions.map((name) => `--function ${name}`),
    ...targets.map((name) => `--target ${name}`),
  ];
  return filters.join(" ");
}

export function isInModules({ module }: Pick<Key, "module">, { targets }: Scope): boolean {
  return targets.length === 0 || targets.some((target) => getTargetModuleName(target) === module);
}

export function isWrittenInScope({ sourceFunction }: Site, scope: Scope): boolean {
  return matchesFunction(sourceFunction.name.display, scope);
}

/** Returns the dynamic copies of `site` that are in the optimized body of one of `scope.functions`. */
export function selectCopies(site: Site, scope: Scope): InstructionCopy[] {
  const isWritten = isWrittenInScope(site, scope);
  return site.copies.filter(
    ({ isStatic, containers = [] }) =>
      !isStatic && (isWritten || containers.some(({ name }) => matchesFunction(name.display, scope))),
  );
}

/** Whether `keyedSite` matches `scope.functions` and `scope.targets`. `scope.kinds` is ignored. */
export function matchesFunctionAndTarget(keyedSite: KeyedSite, scope: Scope): boolean {
  return isInModules(keyedSite, scope) && selectCopies(keyedSite.site, scope).length > 0;
}

export function isInScope(keyedSite: KeyedSite, scope: Scope): boolean {
  return scope.kinds.includes(keyedSite.kind) && matchesFunctionAndTarget(keyedSite, scope);
}

export function createFilterNotes(scope: Scope, recorded: Scope | undefined): string[] {
  const filter = formatScope(scope);
  const source = recorded && formatScope(recorded) === filter ? ", as the baseline records" : "";
  return filter === "" ? [] : [`Only ${filter} was judged${source}.`];
}

export type Key = BaselineKey;

/** A site, with the key that a baseline counts it under. */
export interface KeyedSite extends Key {
  site: Site;
}
