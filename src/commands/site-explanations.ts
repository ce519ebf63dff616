// Combines the unoptimized build, the optimized build and the rules' advice into one explanation for each site.
import type { Analysis } from "../model/analysis.ts";
import { formatReachability } from "../model/causes.ts";
import type { ComparedSite } from "../model/results.ts";
import type { SiteExplanation } from "../model/schemas/explanation.ts";
import { isCall, isOverhead, getSubject, type InstructionCopy, type Site } from "../model/site.ts";
import { limitTargets } from "../model/targets.ts";
import type { AdviceProvider } from "../rules/advice-provider.ts";
import { getInstructionKey, joinBuilds } from "../analysis/comparison/join.ts";

interface ExplainedSite {
  explanation: SiteExplanation;
  /** The site in the unoptimized build and in the optimized build, where each exists. */
  sites: Site[];
}

function listExcerpts(
  copies: InstructionCopy[],
  analysis: Analysis | undefined,
): NonNullable<SiteExplanation["written"]>["sil"] {
  return copies.map((copy) => ({
    build: copy.buildIndex,
    silLine: copy.irLine,
    text: analysis?.getExcerpt?.(copy) ?? [],
  }));
}

function explainSite(
  written: Site | undefined,
  optimizedSite: Site | undefined,
  compared: ComparedSite | undefined,
  provider: AdviceProvider,
): ExplainedSite[] {
  const site = written ?? optimizedSite;
  if (!site) return [];
  const { names = null, incompleteReason = null } =
    (isCall(site) && site.implementations && limitTargets(site.implementations)) || {};
  const copies = compared?.traces.flatMap((trace) => trace.copies) ?? [];
  const optimized = compared
    ? {
        outcome: compared.outcome,
        kind: compared.after,
        evidence: compared.evidence,
        sil: listExcerpts(copies.length > 0 ? copies : (optimizedSite?.copies ?? []), provider.optimized),
      }
    : {
        outcome: null,
        kind: null,
        evidence: "it is static as written, so there is nothing to resolve",
        sil: [],
      };
  if (optimizedSite && isCall(optimizedSite) && optimizedSite.reachability)
    optimized.evidence += `; ${formatReachability(provider.profile?.getSampledReachability(optimizedSite) ?? optimizedSite.reachability)}`;
  const { declaration, blockers, advice, whyNoEdit } = provider.getAdvice(written, optimizedSite);
  const explanation: SiteExplanation = {
    category: site.category,
    subject: getSubject(site),
    caller: site.sourceFunction.name.display,
    location: site.location,
    written: written
      ? { kind: written.kind, reason: written.reason, sil: listExcerpts(written.copies, provider.written) }
      : null,
    declaration,
    optimized: provider.optimized ? optimized : null,
    blockers,
    targets: names,
    targetsNote: incompleteReason,
    advice,
    whyNoEdit,
    ...(optimizedSite?.isTestOnly && { testOnly: true }),
    ...(provider.profile && { share: 0, ...(optimizedSite && provider.profile.sites.get(optimizedSite)) }),
  };
  return [{ explanation, sites: [written, optimizedSite].filter((item) => item !== undefined) }];
}

export function explainSites(
  provider: AdviceProvider,
  isSelected: (site: Site) => boolean,
  file?: string,
): ExplainedSite[] {
  const { written, optimized } = provider;
  const compared =
    optimized && optimized !== written
      ? joinBuilds(written, optimized, { kinds: ["closure"], file }, true).sites
      : [];
  const remaining = new Map(
    optimized?.sites
      .filter(({ kind }) => kind !== "static")
      .flatMap((site) => site.copies.map((copy) => [getInstructionKey(site, copy), site])),
  );
  const findOptimizedSite = ({ traces }: ComparedSite): Site | undefined =>
    traces
      .filter(({ kind }) => kind !== "static")
      .map((trace) => remaining.get(getInstructionKey(trace, trace.copies[0])))
      .find(Boolean);
  const outcomesBySite = new Map(
    compared.filter(({ site }) => isSelected(site)).map((item) => [item.site, item]),
  );
  const sourceSites = written.sites.filter(isSelected).flatMap((site) => {
    const outcome = outcomesBySite.get(site);
    const optimizedSite =
      optimized === written && site.kind !== "static" ? site : outcome && findOptimizedSite(outcome);
    return explainSite(site, optimizedSite, outcome, {
      ...provider,
      optimized: optimized === written ? undefined : optimized,
    });
  });
  const added = [...outcomesBySite.values()].filter(
    ({ site, outcome }) => outcome === "introduced" || isOverhead(site),
  );
  return [
    ...sourceSites,
    ...added.flatMap((item) => explainSite(undefined, findOptimizedSite(item) ?? item.site, item, provider)),
  ];
}

/** Returns the explanation of every non-static site of both builds. */
export function mapSitesToExplanations(provider: AdviceProvider): Map<Site, SiteExplanation> {
  const explainedSites = explainSites(provider, ({ kind }) => kind !== "static");
  return new Map(
    explainedSites.flatMap(({ explanation, sites }) => sites.map((site) => [site, explanation])),
  );
}
