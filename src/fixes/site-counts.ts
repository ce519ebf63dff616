// Describes the effect of fixes by the sites of two optimized builds.
import type { IndexedBuild } from "../analysis/indexed-build.ts";
import { DYNAMIC_KINDS, OVERHEAD_KINDS, type Kind } from "../model/kinds.ts";
import type { Diagnostic } from "../rules/rule.ts";

/** Describes the first measure of a diagnostic that is lower in `after` than in `before`. */
export function describeImprovement(
  { measures = [] }: Diagnostic,
  before: IndexedBuild,
  after: IndexedBuild,
): string | undefined {
  for (const measure of measures) {
    const [countBefore, countAfter] = [measure.countSites(before), measure.countSites(after)];
    if (countAfter < countBefore) return `${measure.label} ${countBefore} → ${countAfter}`;
  }
  return undefined;
}

export function describeTotals(before: IndexedBuild, after: IndexedBuild): string {
  const countSites = ({ analysis }: IndexedBuild, kind: Kind): number =>
    analysis.sites.filter((site) => site.kind === kind && site.exemption !== "unused-copy").length;
  return [...DYNAMIC_KINDS, ...OVERHEAD_KINDS]
    .filter((kind) => countSites(before, kind) + countSites(after, kind) > 0)
    .map((kind) => `${kind} sites ${countSites(before, kind)} → ${countSites(after, kind)}`)
    .join(", ");
}
