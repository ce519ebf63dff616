import { formatReason } from "../../model/causes.ts";
import { createName } from "../../model/name.ts";
import { isCast, isOverhead, type InstructionCopy, type OverheadSite, type Site } from "../../model/site.ts";
import type { ConstructRecord } from "../sites/records.ts";
import { describeConstruct } from "./describe-construct.ts";
import type { SwiftUnit } from "./program.ts";
import { createSiteLocation, getExemption } from "./sites.ts";

const getLineKey = (buildIndex: number, irLine: number): string => `${buildIndex} ${irLine}`;

/** Creates the sites of constructs, and lets each replace the calls, casts and overheads of its implementation. */
export class ConstructSites {
  /** The SIL line numbers of each construct, by the line key of its copy. */
  private readonly linesByCopy = new Map<string, number[]>();

  create(record: ConstructRecord, unit: SwiftUnit): OverheadSite | undefined {
    const siteLocation = createSiteLocation(record, unit);
    const description = describeConstruct(record.details, siteLocation.location, unit);
    if (!description) return undefined;
    const { kind, subject, cause, detail, construct } = description;
    const { indirection, instruction, irLine, irLines } = record;
    this.linesByCopy.set(getLineKey(unit.unitIndex, irLine), irLines);
    return Object.assign(siteLocation, {
      category: "overhead" as const,
      kind,
      subject: createName(subject),
      cause,
      origin: indirection === "library" ? indirection : ("source" as const),
      instruction,
      reason: formatReason(cause, detail, indirection),
      exemption: getExemption(record, unit),
      construct,
    });
  }

  /** Moves each of `sites` that consists of a construct's instructions into that construct's `replacedSites`. */
  removeReplacedSites(sites: Site[]): Site[] {
    if (this.linesByCopy.size === 0) return sites;
    const constructs = sites.filter(isOverhead).filter(({ construct }) => construct);
    const constructsByLine = new Map<string, OverheadSite>();
    for (const site of constructs)
      for (const { buildIndex, irLine } of site.copies)
        for (const line of this.linesByCopy.get(getLineKey(buildIndex, irLine)) ?? [])
          constructsByLine.set(getLineKey(buildIndex, line), site);
    const conversionsByLocation = new Map(
      constructs.filter(({ kind }) => kind === "conversion").map((site) => [site.locationKey, site]),
    );
    const findConstruct = ({ buildIndex, irLine }: InstructionCopy): OverheadSite | undefined =>
      constructsByLine.get(getLineKey(buildIndex, irLine));
    const findReplacement = (site: Site): OverheadSite | undefined => {
      if (site.kind === "static" || (isOverhead(site) && site.construct)) return undefined;
      if (site.copies.every(findConstruct)) return findConstruct(site.copies[0]);
      // The cast of each element of an inlined conversion is not a call, so it has only the location in common.
      return isCast(site) && site.kind === "collection" && site.locationKey !== undefined
        ? conversionsByLocation.get(site.locationKey)
        : undefined;
    };
    return sites.filter((site) => {
      const replacement = findReplacement(site);
      if (replacement) (replacement.replacedSites ??= []).push(site);
      return !replacement;
    });
  }
}
