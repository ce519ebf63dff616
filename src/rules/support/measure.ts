import type { IndexedBuild } from "../../analysis/indexed-build.ts";
import type { Measure } from "../rule.ts";

/**
 * Returns a function that creates a measure of the sites with any of `keys`. `listKeys` returns one key for each
 * site of a build, and runs once per build for all measures. A key must be equal with and without the fix, so it
 * cannot be an object, or a symbol that the fix changes.
 */
export function defineMeasure(
  label: string,
  listKeys: (build: IndexedBuild) => (string | undefined)[],
): (keys: string[]) => Measure {
  const groupsByBuild = new WeakMap<IndexedBuild, Map<string | undefined, unknown[]>>();
  return (keys) => ({
    label,
    countSites(build) {
      const groups = groupsByBuild.getOrInsertComputed(build, () =>
        Map.groupBy(listKeys(build), (key) => key),
      );
      return [...new Set(keys)].reduce((count, key) => count + (groups.get(key)?.length ?? 0), 0);
    },
  });
}
