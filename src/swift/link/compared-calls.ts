// Most calls are direct in both builds of a comparison. Naming them takes most of the time of linking.
import { getLocationKey } from "../../model/location.ts";
import { isMacroBuffer } from "../sites/locations.ts";
import type { CallRecord, CastRecord } from "../sites/records.ts";
import type { ResolvedCallRecord } from "../sites/resolved-calls.ts";
import { getSection, type ModuleSummary } from "../summary.ts";

type ComparedRecord = CallRecord | CastRecord | ResolvedCallRecord;

const isDirectCall = (record: ComparedRecord): boolean =>
  record.recordKind === "call" && record.kind === "static";

/**
 * Returns a predicate that is false for each direct call that cannot be matched with a dynamic call or a cast.
 * `summaries` are the full summaries of both builds, which must be of the same source files.
 */
export function createComparisonFilter(summaries: ModuleSummary[]): (record: ComparedRecord) => boolean {
  const locationKeys = new Set<string>();
  const autoclosures = new Set<string>();
  for (const summary of summaries) {
    for (const record of getSection(summary, "sites").instructions)
      if (record.location && !isDirectCall(record)) locationKeys.add(getLocationKey(record.location));
    // The optimizer can give a call in an autoclosure the location of its operator.
    for (const [symbol, { location }] of getSection(summary, "autoclosureUses")) {
      autoclosures.add(symbol);
      locationKeys.add(getLocationKey(location));
    }
  }
  return (record) => {
    const { location, containingFunction, sourceFunction } = record;
    if (!isDirectCall(record) || !location || containingFunction !== undefined) return true;
    return (
      locationKeys.has(getLocationKey(location)) ||
      autoclosures.has(sourceFunction) ||
      isMacroBuffer(location.file)
    );
  };
}
