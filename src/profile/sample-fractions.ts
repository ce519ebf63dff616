// Converts the sample weight of each attribution to the fractions of CPU time that a report shows.
import { groupByKeys } from "../base/grouping.ts";
import { type Hotspot, type Profile, type SiteSampleFractions } from "../model/profile.ts";
import { getCrossBuildKey, type Site } from "../model/site.ts";
import type { Attribution } from "./attribution.ts";
import { findCallChain } from "./call-chains.ts";
import { mergeHotspots } from "./hotspots.ts";
import { attributeErrorReleases, identifyStrippedReleases } from "./releases.ts";
import { computeCategories } from "./time-categories.ts";
import { findLargestCastWork } from "./cast-work.ts";
import { listGenericFunctions } from "./generic-functions.ts";
import { sumFractions } from "./weights.ts";
import { getLineKey } from "../model/location.ts";

type WeightedAttribution = Attribution & { share: number };

/** Samples in a generic function's body count as dispatch up to this multiple of its measured dispatch time. */
const MAX_BODY_RATIO = 3;
/** `lineShare` is reported if more than this fraction of a site's samples was divided among the sites on its line. */
const MAX_DIVIDED_FRACTION = 0.25;

const getGenericFunctionName = ({ caller }: WeightedAttribution): string | undefined =>
  caller?.category === "generic" ? caller.name?.display : undefined;

/**
 * Reclassifies the body samples in `parts` above `MAX_BODY_RATIO` as ordinary work, which specialization would not
 * remove.
 */
function reclassifyExcessBodyTime(parts: WeightedAttribution[]): WeightedAttribution[] {
  const dispatch = sumFractions(
    parts.filter(({ isDispatch, isInGenericBody }) => isDispatch && !isInGenericBody),
  );
  const dispatchRatio = Math.min(
    1,
    (MAX_BODY_RATIO * dispatch) / sumFractions(parts.filter(({ isInGenericBody }) => isInGenericBody)) || 0,
  );
  return parts.flatMap((part) => {
    const ordinaryWork: WeightedAttribution = {
      ...part,
      share: part.share * (1 - dispatchRatio),
      sites: [],
      entrySites: [],
      isDispatch: false,
      isTruncated: false,
    };
    return part.isInGenericBody ? [{ ...part, share: part.share * dispatchRatio }, ordinaryWork] : part;
  });
}

/**
 * Distributes the truncated stacks in `parts` among the generic function's callers, in proportion to the complete
 * stacks.
 */
function distributeTruncatedStacks(parts: WeightedAttribution[]): WeightedAttribution[] {
  const completeStacks = parts.filter(({ isTruncated, isDispatch }) => isDispatch && !isTruncated);
  const callers = [
    ...Map.groupBy(
      completeStacks,
      ({ entrySites, genericEntry }) =>
        entrySites[0] ?? genericEntry?.sites[0] ?? genericEntry?.genericFunction,
    ).values(),
  ].map((group) => ({
    entrySites: group[0]?.entrySites ?? [],
    genericEntry: group[0]?.genericEntry,
    fraction: sumFractions(group) / sumFractions(completeStacks),
  }));
  return parts.flatMap((part) =>
    part.isTruncated && sumFractions(completeStacks) > 0
      ? callers.map(({ entrySites, genericEntry, fraction }) => ({
          ...part,
          genericEntry,
          entrySites,
          sites: part.sites.length > 0 ? part.sites : entrySites,
          share: part.share * fraction,
        }))
      : part,
  );
}

function listHotspots(
  parts: WeightedAttribution[],
  getHotspot: (part: WeightedAttribution) => Omit<Hotspot, "share">,
): Hotspot[] {
  return mergeHotspots(
    parts.map((part) => ({ ...getHotspot(part), share: part.share })),
    ({ caller, callee, location }) => [caller, callee, callee && location?.line].join("\0"),
  );
}

function computeSiteFractions(
  attributed: WeightedAttribution[],
  sampleCount: number,
): Map<Site, SiteSampleFractions> {
  const byLine = Map.groupBy(attributed, ({ sites }) => getLineKey(sites[0]?.location));
  const shares = [
    ...groupByKeys(attributed, ({ sites, entrySites }) => new Set([...sites, ...entrySites])),
  ].map(([site, parts]): [Site, SiteSampleFractions] => {
    const sumSiteFraction = (sites: (part: WeightedAttribution) => Site[]): number =>
      sumFractions(
        parts.map((part) => ({ share: sites(part).includes(site) ? part.share / sites(part).length : 0 })),
      );
    const share = sumSiteFraction(({ sites }) => sites);
    const ownParts = parts.filter(({ sites }) => sites.includes(site));
    const isDivided =
      sumSiteFraction(({ sites }) => (sites.length > 1 ? sites : [])) > MAX_DIVIDED_FRACTION * share;
    const lineKey = getLineKey(site.location);
    const crossLineShare = sumFractions(
      ownParts.filter(({ sites }) => sites.some(({ location }) => getLineKey(location) !== lineKey)),
    );
    return [
      site,
      {
        share,
        callChain: findCallChain(ownParts),
        work: findLargestCastWork(ownParts, sampleCount),
        shareWithin:
          site.kind === "unspecialized" ? sumSiteFraction(({ entrySites }) => entrySites) : undefined,
        genericShare: sumSiteFraction(({ sites, isInCallee }) => (isInCallee ? sites : [])) || undefined,
        lineShare: isDivided && crossLineShare === 0 ? sumFractions(byLine.get(lineKey) ?? []) : undefined,
        dividedShare: isDivided && crossLineShare > 0 ? crossLineShare : undefined,
      },
    ];
  });
  return new Map(shares);
}

export function computeSampleFractions(
  weights: ReadonlyMap<Attribution, number>,
  sampleCount: number,
  otherProcessesShare: number,
): Omit<Profile, "samples" | "otherProcessesShare" | "wallClock" | "wasSampled" | "notes"> {
  const total = [...weights.values()].reduce((a, b) => a + b, 0);
  const weighted = [...weights].map(([attribution, weight]): WeightedAttribution => ({
    ...attribution,
    share: weight / total,
  }));
  const parts = [
    ...Map.groupBy(attributeErrorReleases(identifyStrippedReleases(weighted)), getGenericFunctionName),
  ]
    .flatMap(([functionName, group]) =>
      functionName === undefined ? group : distributeTruncatedStacks(reclassifyExcessBodyTime(group)),
    )
    .filter(({ share }) => share > 0);
  const attributed = parts.filter(({ sites }) => sites.length > 0);
  const elsewhere = parts.filter(({ sites, isDispatch }) => isDispatch && sites.length === 0);
  const filterUnclassified = (executor: WeightedAttribution["executor"]): WeightedAttribution[] =>
    parts.filter((part) => !part.isDispatch && part.sites.length === 0 && part.executor === executor);
  const runtime = filterUnclassified("runtime");
  const getCallerHotspot = ({ caller }: WeightedAttribution): Omit<Hotspot, "share"> => ({
    caller: caller?.name?.display ?? null,
    location: caller?.location ?? null,
    callee: null,
  });
  const byKey = groupByKeys(attributed, ({ sites, entrySites }) =>
    [...sites, ...entrySites].map(getCrossBuildKey),
  );
  return {
    share: sumFractions(attributed),
    elsewhere: {
      share: sumFractions(elsewhere),
      places: listHotspots(elsewhere, (part) => ({
        ...getCallerHotspot(part),
        callee: part.callee?.name?.display ?? null,
      })),
    },
    runtime: {
      share: sumFractions(runtime),
      places: listHotspots(runtime, (part) => ({
        ...getCallerHotspot(part),
        callee: part.runtimeEntry ?? null,
      })),
    },
    unknownShare: sumFractions(filterUnclassified("unknown")),
    rest: listHotspots(filterUnclassified("program"), getCallerHotspot),
    sites: computeSiteFractions(attributed, sampleCount),
    ...computeCategories(parts, otherProcessesShare),
    unclassifiedShare: sumFractions(runtime.filter(({ workCategory }) => workCategory === "libraries")),
    genericFunctions: listGenericFunctions(parts),
    getCastWork(site) {
      const work = findLargestCastWork(byKey.get(getCrossBuildKey(site)) ?? [], sampleCount);
      return work && work.fraction > 0.5 ? work.kind : undefined;
    },
    getSampledReachability(site) {
      const siteParts = byKey.get(getCrossBuildKey(site));
      if (!siteParts || site.reachability?.callers.length !== 0 || site.reachability.isInTable)
        return undefined;
      const callers = [
        ...new Set(siteParts.flatMap(({ genericEntry }) => genericEntry?.caller?.stable ?? [])),
      ].sort();
      return {
        callers: callers.length > 0 ? callers : ["a caller that the stacks do not show"],
        isInTable: false,
      };
    },
    getSampleFraction(sites) {
      const keys = new Set(sites.map(getCrossBuildKey));
      const getSelectedFraction = (candidates: Site[]): number =>
        candidates.filter((site) => keys.has(getCrossBuildKey(site))).length / (candidates.length || 1);
      const affected = new Set([...keys].flatMap((key) => byKey.get(key) ?? []));
      return sumFractions(
        [...affected].map(({ share, sites: attributedSites, entrySites }) => ({
          share: share * Math.max(getSelectedFraction(attributedSites), getSelectedFraction(entrySites)),
        })),
      );
    },
  };
}
