import type { Analysis } from "../../model/analysis.ts";
import type { Exemption } from "../../model/causes.ts";
import { getBaselineKey } from "../../render/json/check.ts";
import type { AllowComment } from "../../model/results.ts";
import { isCall, type Site } from "../../model/site.ts";
import { selectLongestPath } from "../../source/execution-contexts.ts";
import { listAllowComments } from "./allow.ts";
import { formatKey } from "./baseline.ts";
import type { SourceIndex } from "./source-index.ts";
import { matchesFunctionAndTarget, type Scope, type KeyedSite } from "./scope.ts";

export interface ClassifiedSites {
  checked: KeyedSite[];
  /** The sites that a comment allows, or that are exempt. */
  accepted: KeyedSite[];
  /**
   * The sites that `--max` counts. Unlike `checked`, they include inlined library code, because a limit is an absolute
   * count.
   */
  limited: KeyedSite[];
  allowed: AllowComment[];
  getExemption: (site: Site) => Exemption | undefined;
}

/** Returns the exemption of `site`, ignoring any original that it has in another module. */
function getLocalExemption(site: Site): Exemption | undefined {
  const isToolchainCode = site.imported?.isToolchainCode ?? site.indirection === "library";
  return site.exemption ?? (isCall(site) && isToolchainCode ? "library" : undefined);
}

/** Returns the exemptions that `sites` have because of the branches that they are in. */
function findBranchExemptions(sites: KeyedSite[], index: SourceIndex): Map<Site, Exemption> {
  const exemptions = new Map<Site, Exemption>();
  const positioned = sites.flatMap((keyedSite) => {
    const { site } = keyedSite;
    const position =
      site.kind === "static" ? undefined : index.getPosition(site.location, site.sourceFunction);
    if (position) exemptions.set(site, position.context.isErrorPath ? "error-path" : "other-branch");
    return position && !position.context.isErrorPath
      ? { site, position, key: `${position.routine.id} ${formatKey(keyedSite)}` }
      : [];
  });
  for (const group of Map.groupBy(positioned, ({ key }) => key).values())
    for (const { site } of selectLongestPath(group, ({ position }) => position.context))
      exemptions.delete(site);
  return exemptions;
}

/**
 * Divides the sites of `analysis` into checked and accepted. An imported site is exempt only if `scope` selects its
 * original. With `index`, the sites on error paths and the repetitions in exclusive branches are exempt too.
 */
export function classifySites(
  analysis: Analysis,
  scope: Scope,
  isByModule: boolean,
  index?: SourceIndex,
): ClassifiedSites {
  const allowed = listAllowComments(analysis);
  const allowedSites = new Set(allowed.flatMap(({ sites }) => sites));
  const addKey = (site: Site): KeyedSite => ({ ...getBaselineKey(site, isByModule), site });

  function getExemption(site: Site): Exemption | undefined {
    const originals = site.imported?.originals ?? [];
    if (site.exemption || originals.length === 0) return getLocalExemption(site);
    const isCovered = (original: Site): boolean =>
      allowedSites.has(original) || matchesFunctionAndTarget(addKey(original), scope);
    if (originals.every(isCovered)) return "counted-elsewhere";
    // A serialized body does not show which of its instructions were inlined from the toolchain.
    const inheritedExemptions = originals.map(getLocalExemption);
    return (
      getLocalExemption(site) ??
      (inheritedExemptions.includes(undefined) ? undefined : inheritedExemptions[0])
    );
  }

  const keyedSites = analysis.sites.map(addKey);
  const isUnexempt = ({ site }: KeyedSite): boolean => !getExemption(site) && !allowedSites.has(site);
  const branchExemptions = index && findBranchExemptions(keyedSites.filter(isUnexempt), index);
  const groups = Map.groupBy(keyedSites, (site) => isUnexempt(site) && !branchExemptions?.has(site.site));
  return {
    checked: groups.get(true) ?? [],
    accepted: groups.get(false) ?? [],
    limited: keyedSites.filter(
      ({ site }) => (getExemption(site) ?? "library") === "library" && !allowedSites.has(site),
    ),
    allowed,
    getExemption: (site) => branchExemptions?.get(site) ?? getExemption(site),
  };
}
