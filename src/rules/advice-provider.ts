import { findDeclarationLocation, listBlockers } from "../analysis/blockers.ts";
import type { AnalysisSnapshot } from "../analysis/snapshot.ts";
import { groupByKeys } from "../base/grouping.ts";
import type { Analysis } from "../model/analysis.ts";
import { getLineKey } from "../model/location.ts";
import type { Profile } from "../model/profile.ts";
import type { SiteExplanation } from "../model/schemas/explanation.ts";
import { getStableKey, type Site } from "../model/site.ts";
import { inlinableGeneric } from "./inlinable-generic.ts";
import type { Diagnostic } from "./rule.ts";
import { runRules } from "./run-rules.ts";
import { getUntimedFix } from "./support/fix.ts";
import { getNoAdviceReason } from "./unadvised-sites.ts";

type SiteAdvice = Pick<SiteExplanation, "declaration" | "blockers" | "advice" | "whyNoEdit">;

/** The unoptimized and optimized builds of a program, with the advice for each of their sites. */
export interface AdviceProvider {
  written: Analysis;
  optimized: Analysis | undefined;
  profile?: Profile | undefined;
  /** Returns the advice for one site, given before and after optimization. Either argument may be undefined. */
  getAdvice(silgenSite: Site | undefined, optimizedSite: Site | undefined): SiteAdvice;
}

const getSiteKey = (site: Site): string =>
  `${site.locationKey ?? site.copies[0].irLine} ${getStableKey(site)}`;

export function createAdviceProvider(
  snapshot: AnalysisSnapshot,
  results = runRules(snapshot),
): AdviceProvider {
  const { written, optimized } = snapshot;
  const resultsByKey = groupByKeys(results, ([{ sites, location }, rule]) => [
    ...sites.map(getSiteKey),
    ...(rule === inlinableGeneric ? [getLineKey(location)] : []),
  ]);
  const adviceByDiagnostic = new Map<Diagnostic, SiteAdvice["advice"][number]>();
  return {
    written: written.analysis,
    optimized: optimized?.analysis,
    profile: snapshot.profile,
    getAdvice(silgenSite, optimizedSite) {
      const keys = [silgenSite, optimizedSite].flatMap((site) => (site ? getSiteKey(site) : []));
      // A witness call in a generic function gets the advice to make that function inlinable.
      if (silgenSite?.cause === "generic" && optimizedSite)
        keys.push(getLineKey(silgenSite.sourceFunction.declaredAt));
      const advice = [...new Set(keys.flatMap((key) => resultsByKey.get(key) ?? []))].map(
        ([diagnostic, rule]) =>
          adviceByDiagnostic.getOrInsertComputed(diagnostic, () => {
            const fix = getUntimedFix(diagnostic);
            return {
              rule: rule.name,
              message: diagnostic.message,
              patch: fix ? snapshot.packages.createPatch(fix.change) : null,
            };
          }),
      );
      const [site, build] = silgenSite ? [silgenSite, written] : [optimizedSite, optimized];
      const location = site && build && findDeclarationLocation(site, build, snapshot);
      const text =
        location && written.program.sources.get(location.file)?.lines.getLineText(location.line).trim();
      return {
        declaration: location && text ? { text, location } : null,
        blockers: silgenSite && optimizedSite ? listBlockers(silgenSite, optimizedSite, snapshot) : [],
        advice,
        whyNoEdit:
          optimizedSite && optimized && advice.length === 0
            ? getNoAdviceReason(optimizedSite, snapshot, optimized)
            : null,
      };
    },
  };
}
