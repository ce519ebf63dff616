import type { Analysis } from "./analysis.ts";
import { CAST_KINDS, DYNAMIC_KINDS, OVERHEAD_KINDS, type Kind } from "./kinds.ts";
import type { Site } from "./site.ts";

export interface SiteFilter {
  /** Selects only the sites of these kinds. */
  kinds?: readonly Kind[] | undefined;
  /** Selects only the sites in functions whose name contains one of these strings. */
  functions?: readonly string[] | undefined;
}

export function matchesFunction(name: string, { functions = [] }: Pick<SiteFilter, "functions">): boolean {
  return functions.length === 0 || functions.some((pattern) => name.includes(pattern));
}

export function matchesFilter({ kind, sourceFunction }: Site, filter: SiteFilter): boolean {
  return (filter.kinds?.includes(kind) ?? true) && matchesFunction(sourceFunction.name.display, filter);
}

/**
 * Returns an error message if a pattern in `functions` matches no function. A misspelled filter would otherwise
 * pass any limit.
 */
export function getUnmatchedFilterReason(
  functions: readonly string[],
  analysis: Analysis,
): string | undefined {
  if (functions.length === 0) return undefined;
  const containers = analysis.sites.flatMap(({ sourceFunction, copies }) => [
    sourceFunction,
    ...copies.flatMap((copy) => copy.containers ?? []),
  ]);
  const functionNames = [...containers.map(({ name }) => name), ...analysis.listFunctions()];
  const unmatchedPattern = functions.find(
    (pattern) => !functionNames.some(({ display }) => display.includes(pattern)),
  );
  return unmatchedPattern === undefined ? undefined : `--function ${unmatchedPattern} matches no function.`;
}

/**
 * Returns the kinds that `check` covers: by default the dynamic calls, casts and overheads. `closure` alone in
 * `kinds` adds to the default, and any other kind replaces it.
 */
export function getCheckedKinds({ kinds = [] }: SiteFilter): readonly Kind[] {
  return kinds.every((kind) => kind === "closure")
    ? [...DYNAMIC_KINDS, ...CAST_KINDS, ...OVERHEAD_KINDS, ...kinds]
    : kinds;
}
