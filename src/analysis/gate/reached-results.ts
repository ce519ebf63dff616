import type { CallPaths } from "../../model/call-paths.ts";
import { listReplacedSites } from "../../model/replaced-sites.ts";
import type { GateResult } from "../../model/results.ts";
import type { Site } from "../../model/site.ts";

type Changes = Pick<GateResult, "regressions" | "loops" | "moved" | "improvements">;

/** Returns a test for the sites that `paths` reaches, those that a construct replaces included. Without `paths`, all pass. */
export function createReachedTest(paths: CallPaths | undefined): (keyedSite: { site: Site }) => boolean {
  const sites = paths && new Set(paths.sites.flatMap(({ site }) => [site, ...listReplacedSites(site)]));
  return ({ site }) => sites?.has(site) ?? true;
}

/** Returns the `changes` in the code that the entry of `paths` can reach. */
export function selectReachedChanges(changes: Changes, paths: CallPaths): Changes {
  const isSiteReached = createReachedTest(paths);
  const names = new Set(paths.functions.map(({ name }) => name.stable));
  const isReached = ({ sites }: Changes["moved" | "regressions"][number]): boolean =>
    sites.some((site) => isSiteReached({ site }));
  return {
    regressions: changes.regressions.filter(isReached),
    moved: changes.moved.filter(isReached),
    loops: changes.loops.filter((loop) => names.has(loop.function)),
    improvements: changes.improvements.filter((change) => names.has(change.function)),
  };
}
