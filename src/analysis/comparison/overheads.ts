import type { Analysis } from "../../model/analysis.ts";
import type { OverheadOutcome } from "../../model/kinds.ts";
import type { ComparedSite } from "../../model/results.ts";
import { isOverhead, type OverheadSite } from "../../model/site.ts";

/** Only the subject of an `unspecialized` call is a function, whose owner and labels can differ between builds. */
const getOverheadKey = ({ sourceFunction, kind, subject }: OverheadSite): string =>
  `${sourceFunction.name.stable} ${kind} ${kind === "unspecialized" ? subject.base : subject.display}`;

/**
 * Pairs the overheads of each function in `before` and `after`: first those with equal locations, then the rest in
 * order.
 */
export function joinOverheads(before: Analysis, after: Analysis): ComparedSite[] {
  const createComparedSite = (site: OverheadSite, outcome: OverheadOutcome): ComparedSite => ({
    site,
    outcome,
    before: outcome === "introduced" || !before.hasOverheads ? null : site.kind,
    after: outcome === "removed" ? null : site.kind,
    evidence: site.reason,
    traces: [],
  });
  // An unoptimized build has every overhead but reports none, so it cannot be compared.
  if (!after.hasOverheads) return [];
  const afterSites = after.sites.filter(isOverhead);
  if (!before.hasOverheads) return afterSites.map((site) => createComparedSite(site, "kept"));
  const [unpairedBefore, unpairedAfter] = [new Set(before.sites.filter(isOverhead)), new Set(afterSites)];
  for (const getKey of [
    (site: OverheadSite) => `${getOverheadKey(site)} ${site.locationKey}`,
    getOverheadKey,
  ]) {
    const candidatesByKey = Map.groupBy(unpairedBefore, getKey);
    for (const site of unpairedAfter) {
      const match = candidatesByKey.get(getKey(site))?.shift();
      if (match && unpairedBefore.delete(match)) unpairedAfter.delete(site);
    }
  }
  return [
    ...afterSites.map((site) => createComparedSite(site, unpairedAfter.has(site) ? "introduced" : "kept")),
    ...[...unpairedBefore].map((site) => createComparedSite(site, "removed")),
  ];
}
