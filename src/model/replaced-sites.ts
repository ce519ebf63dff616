// Views of an analysis that include the sites that its constructs replace.
import type { Analysis } from "./analysis.ts";
import { compareBySourceOrder, isCall, isConstruct, isOverhead, type Site } from "./site.ts";

export const listReplacedSites = (site: Site): Site[] => (isOverhead(site) && site.replacedSites) || [];

/** Returns a view of `analysis` with other `sites`. It inherits every other member, methods included. */
function replaceSites(analysis: Analysis, sites: Site[]): Analysis {
  return Object.create(analysis, { sites: { value: sites.sort(compareBySourceOrder) } }) as Analysis;
}

/** Returns `analysis` with the sites that a baseline or a JSON report without `coversConstructs` has for it. */
export function removeConstructs(analysis: Analysis): Analysis {
  return replaceSites(
    analysis,
    analysis.sites.flatMap((site) => (isConstruct(site) ? listReplacedSites(site) : site)),
  );
}

/** Returns `analysis` with the dynamic calls inside its constructs, in addition to the constructs. */
export function addReplacedCalls(analysis: Analysis): Analysis {
  return replaceSites(analysis, [
    ...analysis.sites,
    ...analysis.sites.flatMap(listReplacedSites).filter(isCall),
  ]);
}
