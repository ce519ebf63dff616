import { createHash } from "node:crypto";
import { isAbsolute } from "node:path";
import type { Location as SarifLocation, Log, Result } from "sarif";
import manifest from "../../package.json" with { type: "json" };
import { serializeJson } from "../base/json.ts";
import { compareLocations, type Location } from "../model/location.ts";
import { listItems, rankItems, type ReportView } from "./views/report-view.ts";
import { listWarnings } from "./views/formatting.ts";
import { formatCount, formatNumber } from "./plain-text.ts";

/**
 * Escapes brackets and braces, because SARIF parses `[a](b)` in a message as a link and `{0}` as a
 * placeholder.
 */
const escapeMessage = (text: string): string => text.replace(/[\\[\]]/g, "\\$&").replace(/[{}]/g, "$&$&");

/** GitHub rejects a SARIF run with more results than this. */
const MAX_RESULTS = 25_000;

function createSarifLocation(location: Location, caller: string): SarifLocation {
  const logicalLocations = [{ fullyQualifiedName: caller, kind: "function" }];
  const path = location.file.toWellFormed().split("/").map(encodeURIComponent).join("/");
  const artifactLocation = isAbsolute(location.file)
    ? { uri: `file://${path}` }
    : { uri: path, uriBaseId: "%SRCROOT%" };
  const region = { startLine: Math.max(1, location.line), startColumn: Math.max(1, location.column) };
  return { physicalLocation: { artifactLocation, region }, ...(caller === "" ? {} : { logicalLocations }) };
}

/**
 * Renders `view` as SARIF 2.1.0. Fingerprints omit paths and line numbers, so that an alert persists when
 * code moves.
 */
export function renderSarif(view: ReportView): string[] {
  const occurrences = new Map<string, number>();
  // Occurrences are numbered in source order, so that fingerprints do not depend on ranking or on
  // `MAX_RESULTS`.
  const items = listItems(view).sort((a, b) => compareLocations(a.location, b.location));
  const fingerprints = new Map(
    items
      .filter(({ level }) => level)
      .map((item) => {
        const key = [item.rule.name, item.kind, item.stableCaller, item.subject].join("\0");
        const occurrence = (occurrences.get(key) ?? 0) + 1;
        occurrences.set(key, occurrence);
        return [item, `${createHash("sha256").update(key).digest("hex").slice(0, 32)}:${occurrence}`];
      }),
  );
  // GitHub rejects the entire file if any result has no physical location.
  const locatedItems = rankItems(view).flatMap((item) => {
    const location = item.location ?? item.silLocation;
    return location ? { item, location } : [];
  });
  const includedItems = locatedItems.slice(0, MAX_RESULTS);
  const descriptions = new Map(includedItems.map(({ item: { rule } }) => [rule.name, rule.description]));
  const rules = [...descriptions.keys()].sort();
  const results = includedItems.map(({ item, location }): Result => {
    const fingerprint = fingerprints.get(item) ?? "";
    return {
      ruleId: item.rule.name,
      ruleIndex: rules.indexOf(item.rule.name),
      level: item.level ?? "note",
      message: { text: escapeMessage(item.message) },
      locations: [createSarifLocation(location, item.caller)],
      // GitHub matches results only by `primaryLocationLineHash`.
      partialFingerprints: { "silDispatch/v1": fingerprint, primaryLocationLineHash: fingerprint },
      ...(item.sampleFraction && { properties: { share: item.sampleFraction.value } }),
    };
  });
  const describeOmitted = (count: number, reason: string): string[] =>
    count > 0 ? [`Left out: ${formatCount(count, "result")} ${reason}. The JSON report has all.`] : [];
  const warnings = [
    ...(view.caveats ?? []),
    ...listWarnings(view),
    ...describeOmitted(fingerprints.size - locatedItems.length, "with no place in a file"),
    ...describeOmitted(
      locatedItems.length - includedItems.length,
      `past the ${formatNumber(MAX_RESULTS)} most important`,
    ),
  ];
  const log: Log = {
    $schema: "https://json.schemastore.org/sarif-2.1.0.json",
    version: "2.1.0",
    runs: [
      {
        tool: {
          driver: {
            name: manifest.name,
            semanticVersion: manifest.version,
            rules: rules.map((id) => ({ id, shortDescription: { text: descriptions.get(id) ?? id } })),
          },
        },
        invocations: [
          {
            executionSuccessful: view.problems.length === 0,
            toolExecutionNotifications: warnings.map((text) => ({
              level: "warning",
              message: { text: escapeMessage(text) },
            })),
          },
        ],
        columnKind: "unicodeCodePoints",
        results,
      },
    ],
  };
  return [serializeJson(log, 2)];
}
