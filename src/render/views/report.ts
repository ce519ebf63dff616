import { sortGroupsBySize } from "../../base/grouping.ts";
import { CALL_KINDS, CAST_KINDS, DYNAMIC_KINDS, OVERHEAD_KINDS } from "../../model/kinds.ts";
import { compareText } from "../../model/location.ts";
import type { SiteListing } from "../../model/results.ts";
import { isCall } from "../../model/site.ts";
import { escapeUnprintable, formatCount, formatNumber } from "../plain-text.ts";
import {
  compareBySampleFraction,
  countByKind,
  type ReportView,
  type ViewItem,
  type Histogram,
} from "./report-view.ts";
import { formatProfileSummary, getProfileCaveats, formatSamplingError } from "./profile.ts";
import { createOpaqueSection, describeOpaqueCalls, WHOLE_RUN_NOTE } from "./call-paths.ts";
import { createTimeTables } from "./time-tables.ts";
import { createSiteItems } from "./sites.ts";
import { RANKED_BY_COST, RANKED_BY_TIME, formatBuilds, formatInputs } from "./formatting.ts";

/** A report with at least this many calls gets an overview and a dense layout. */
const LARGE_REPORT_CALL_COUNT = 100;
const MAX_RANKED_ROWS = 8;

export const NOT_OPTIMIZED = "The optimizer has not run yet, and may remove any of these.";

export const isLargeReport = ({ sites }: SiteListing): boolean =>
  sites.filter(isCall).length >= LARGE_REPORT_CALL_COUNT;

/**
 * Returns true if static calls are only counted: `report` is large, and neither --kind nor --all requested
 * them.
 */
export function shouldHideStaticCalls(report: SiteListing): boolean {
  return (
    isLargeReport(report) &&
    report.listing === "sites" &&
    report.summary.static > 0 &&
    !report.isFilteredByKind
  );
}

export function createReportItems(report: SiteListing): ViewItem[] {
  const { sites, summary } = report;
  // Static calls get annotations only if a filter selected nothing else, because they would outnumber the
  // dynamic calls.
  return createSiteItems(sites, report, summary.filtered > 0 && sites.every(({ kind }) => kind === "static"));
}

export function createModuleHistogram(items: ViewItem[], title: string): Histogram {
  const modules = [...Map.groupBy(items, ({ module }) => module)].sort(([a], [b]) => compareText(a, b));
  return {
    title,
    rows: modules.map(([label, group]) => ({ label, counts: countByKind(group, CALL_KINDS), items: group })),
  };
}

function createTopHistogram(
  title: string,
  items: ViewItem[],
  getLabel: (item: ViewItem) => string,
): Histogram[] {
  const rows = sortGroupsBySize(Map.groupBy(items, getLabel))
    .slice(0, MAX_RANKED_ROWS)
    .map(([label, group]) => ({ label, counts: countByKind(group, DYNAMIC_KINDS), items: group }));
  return rows.length === 0 ? [] : [{ title, rows }];
}

/**
 * Returns the overview histograms. A small report gets only the per-module histogram, and only with several
 * modules.
 */
export function createOverview(report: SiteListing, items: ViewItem[]): Histogram[] {
  const { builds, optimizationFlags } = report;
  const stage = optimizationFlags ? ", before the optimizer" : "";
  const hasModules = new Set(builds.map(({ module }) => module)).size > 1;
  if (!isLargeReport(report))
    return hasModules && items.length > 0 ? [createModuleHistogram(items, "Sites by module")] : [];
  const dynamic = items.filter(({ kind }) => DYNAMIC_KINDS.some((dynamicKind) => dynamicKind === kind));
  return [
    createModuleHistogram(items, "Sites by module"),
    ...createTopHistogram(`Callees with the most dynamic sites${stage}`, dynamic, ({ subject }) => subject),
    ...createTopHistogram(`Functions with the most dynamic sites${stage}`, dynamic, ({ caller }) => caller),
  ];
}

/** Formats the call, cast and overhead totals. `colorize` styles each call count by its kind. */
export function formatCallTotals(
  { summary, callPaths }: SiteListing,
  colorize: (kind: string, text: string) => string = (_, text) => text,
): string {
  const kinds = CALL_KINDS.filter((kind) => summary[kind] > 0);
  const total = kinds.reduce((sum, kind) => sum + summary[kind], 0);
  const calls = `${formatCount(total, "call")}: ${kinds.map((kind) => colorize(kind, `${formatNumber(summary[kind])} ${kind}`)).join(", ")}`;
  const { casts, overheads = 0 } = summary;
  const parts = [
    total > 0 && calls,
    casts > 0 && formatCount(casts, "cast"),
    overheads > 0 && formatCount(overheads, "overhead"),
  ];
  const totals = parts.filter(Boolean).join(" · ");
  if (!callPaths) return totals || (summary.filtered > 0 ? "Nothing matches" : "No calls in your code");
  const { entry, opaqueCalls } = callPaths;
  const isStatic = summary.filtered === 0 && total === summary.static && casts + overheads === 0;
  const none = isStatic ? "no dynamic call, closure call, cast or overhead" : "nothing that matches";
  const scope = opaqueCalls.length > 0 ? " in the code that was followed" : "";
  return `${escapeUnprintable(entry.name)} reaches ${totals === "" || isStatic ? none + scope : totals}`;
}

export function describeOmissions({ summary, callPaths }: SiteListing): string[] {
  return [
    ...(callPaths?.opaqueCalls.length
      ? [`${formatCount(callPaths.opaqueCalls.length, "call")} not followed`]
      : []),
    ...(summary.filtered > 0 ? [`${formatNumber(summary.filtered)} filtered out`] : []),
    ...(summary.hidden > 0 ? [`${formatCount(summary.hidden, "compiler-written call")} hidden (--all)`] : []),
  ];
}

export function createListingView(report: SiteListing): ReportView {
  const items = createReportItems(report);
  const overview = createOverview(report, items);
  const filterByKinds = (kinds: readonly string[]): ViewItem[] =>
    items.filter(({ kind, sampleFraction }) => !sampleFraction && kinds.includes(kind));
  const { profile, callPaths } = report;
  return {
    title: `Dispatch ${callPaths ? `from ${callPaths.entry.name} ` : ""}in ${formatInputs(report.builds)}`,
    result: profile ? formatProfileSummary(profile) : formatCallTotals(report),
    caveats: [...getProfileCaveats(profile), ...(callPaths ? describeOpaqueCalls(callPaths) : [])],
    context: [
      ...(profile ? [formatSamplingError(profile), formatCallTotals(report)] : []),
      ...(profile && callPaths ? [WHOLE_RUN_NOTE] : []),
      formatBuilds(report.builds),
      ...describeOmissions(report),
    ],
    rankingDescription: profile
      ? RANKED_BY_TIME
      : `${report.optimizationFlags ? `${NOT_OPTIMIZED} ` : ""}${RANKED_BY_COST}`,
    hidesStatic: shouldHideStaticCalls(report),
    notes: report.notes,
    problems: report.problems,
    timeTables: createTimeTables(profile),
    histograms: profile
      ? []
      : overview.length > 0
        ? overview
        : [createModuleHistogram(items, "Sites by module")],
    sections: [
      {
        title: "Sites that took time",
        items: items.filter(({ sampleFraction }) => sampleFraction).sort(compareBySampleFraction),
      },
      { title: "Overheads", items: filterByKinds(OVERHEAD_KINDS) },
      { title: "Indirect calls", items: filterByKinds(CALL_KINDS.filter((kind) => kind !== "static")) },
      { title: "Casts", items: filterByKinds(CAST_KINDS) },
      ...(callPaths ? [createOpaqueSection(callPaths)] : []),
      { title: "Static calls", items: filterByKinds(["static"]) },
    ],
  };
}
