import type { SiteList } from "../model/analysis.ts";
import { getLocationKey } from "../model/location.ts";
import { getStableKey, type Site } from "../model/site.ts";

/** Uses `location` and not `locationKey`, because each build has its own checkout of a fetched dependency. */
const getKey = (site: Site): string =>
  `${site.location ? getLocationKey(site.location) : site.sourceFunction.name.stable} ${getStableKey(site)}`;

/**
 * Sets `isTestOnly` on each site of `testBuild` that `releaseBuild` makes static or removes. The sites of a test
 * module are not marked, because they stand for those of any client.
 */
export function markTestOnlySites(testBuild: SiteList, releaseBuild: SiteList): void {
  const isCostly = ({ kind }: Site): boolean => kind !== "static";
  const releaseModules = new Set(releaseBuild.builds.map(({ module }) => module));
  const releaseFiles = new Set(releaseBuild.builds.flatMap(({ sources }) => sources));
  const releaseKeys = new Set(releaseBuild.sites.filter(isCostly).map(getKey));
  for (const site of testBuild.sites.filter(isCostly)) {
    const isInRelease = site.location
      ? releaseFiles.has(site.location.file)
      : releaseModules.has(site.sourceFunction.module);
    if (isInRelease && !releaseKeys.has(getKey(site))) site.isTestOnly = true;
  }
}
