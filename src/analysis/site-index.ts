import type { Site } from "../model/site.ts";

/** Looks up sites by a key. The index is built on the first lookup. */
export class SiteIndex<Item extends Site> {
  private readonly sites: readonly Item[];
  private readonly getKey: (site: Item) => string | undefined;
  private entriesByKey: Map<string | undefined, [number, Item][]> | undefined;

  constructor(sites: readonly Item[], getKey: (site: Item) => string | undefined) {
    this.sites = sites;
    this.getKey = getKey;
  }

  /** Returns the sites that have one of `keys`, in their original order. */
  list(keys: readonly string[]): Item[] {
    const entriesByKey = (this.entriesByKey ??= Map.groupBy(this.sites.entries(), ([, site]) =>
      this.getKey(site),
    ));
    return [...new Set(keys)]
      .flatMap((key) => entriesByKey.get(key) ?? [])
      .sort(([a], [b]) => a - b)
      .map(([, site]) => site);
  }
}
