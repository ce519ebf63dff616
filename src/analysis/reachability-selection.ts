// Selects the sites of a snapshot that the function named by `--from` can reach.
import type { CallPaths } from "../model/call-paths.ts";
import { getLineKey } from "../model/location.ts";
import { getCrossBuildKey, isOverhead, type Site } from "../model/site.ts";
import { createEntry } from "./reachability-entries.ts";
import { queryCallPaths } from "./reachability-query.ts";
import { findCallPaths, getCodeGraph } from "./reachability.ts";
import type { AnalysisSnapshot } from "./snapshot.ts";

function createSitePredicate(
  { sites, functions }: CallPaths,
  { optimized }: AnalysisSnapshot,
): (site: Site) => boolean {
  const reached = new Set(
    sites.flatMap(({ site }) => [site, ...((isOverhead(site) && site.replacedSites) || [])]),
  );
  const keys = new Set(
    [...reached].filter(({ locationKey }) => locationKey !== undefined).map(getCrossBuildKey),
  );
  const optimizedSites = new Set(optimized?.analysis.sites);
  const declarations = new Set(
    functions.flatMap(({ declaredAt }) => (declaredAt ? getLineKey(declaredAt) : [])),
  );
  return (site) =>
    optimizedSites.has(site)
      ? reached.has(site)
      : keys.has(getCrossBuildKey(site)) ||
        // A direct call of the unoptimized build may have been inlined, and is reached if its function is.
        (site.kind === "static" && declarations.has(getLineKey(site.sourceFunction.declaredAt)));
}

/** The reachable sites of one snapshot, and of the snapshots that fixes derive from it. */
export class ReachableSites {
  readonly callPaths: CallPaths;
  private readonly original: AnalysisSnapshot;

  constructor(snapshot: AnalysisSnapshot, from: string) {
    this.original = snapshot;
    this.callPaths = queryCallPaths((snapshot.optimized ?? snapshot.written).analysis, from);
  }

  /** Returns a function that tests a site of either build of `snapshot`. */
  createPredicate(snapshot: AnalysisSnapshot): (site: Site) => boolean {
    if (snapshot === this.original) return createSitePredicate(this.callPaths, snapshot);
    // A fix can change the entry's symbol and line, but not its name or its file.
    const { analysis } = snapshot.optimized ?? snapshot.written;
    const { functions: originals } = this.callPaths.entry;
    const functions = getCodeGraph(analysis)
      .listFunctions(originals[0]?.name.base)
      .filter(({ function: { name, declaredAt } }) =>
        originals.some(
          (other) =>
            other.name.display === name.display &&
            (!declaredAt || other.declaredAt?.file === declaredAt.file),
        ),
      );
    return functions.length > 0
      ? createSitePredicate(findCallPaths(analysis, createEntry(functions)), snapshot)
      : (): boolean => false;
  }
}
