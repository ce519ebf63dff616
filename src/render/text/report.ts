import { sortGroupsBySize } from "../../base/grouping.ts";
import type { SiteListing } from "../../model/results.ts";
import type { ViewItem } from "../views/report-view.ts";
import { MINOR_SAMPLE_FRACTION } from "../views/profile.ts";
import {
  formatCallTotals,
  shouldHideStaticCalls,
  isLargeReport,
  NOT_OPTIMIZED,
  describeOmissions,
  createOverview,
  createReportItems,
} from "../views/report.ts";
import type { Grouping, RenderOptions } from "../options.ts";
import { formatCount, formatNumber, escapeUnprintable } from "../plain-text.ts";
import { getKindStyle } from "../style.ts";
import { renderCallTree, renderOpaqueCalls } from "./call-tree.ts";
import { truncateMiddle, getDisplayWidth } from "./columns.ts";
import {
  createAdviceStep,
  renderFooter,
  renderHeadline,
  renderWarnings,
  renderHistogram,
  type NextStep,
} from "./common.ts";
import { renderProfileSummary, renderRankedSites, renderHotspots } from "./profile.ts";
import { createRowRenderer } from "./rows.ts";
import { renderAnnotatedSource } from "./source.ts";

const GROUP_KEYS: Record<Exclude<Grouping, "file">, (item: ViewItem) => string> = {
  function: ({ caller }) => caller,
  callee: ({ subject }) => subject,
  type: ({ owner }) => owner || "(no type)",
};

function formatHeading(text: string, reservedWidth: number, { style, width, full }: RenderOptions): string {
  return style.bold(
    full ? escapeUnprintable(text) : truncateMiddle(escapeUnprintable(text), width - reservedWidth),
  );
}

/** Renders `items` grouped by `grouping`, with the largest group first. */
function* renderGroupedByKey(
  items: ViewItem[],
  grouping: Exclude<Grouping, "file">,
  isDense: boolean,
  options: RenderOptions,
): Generator<string> {
  const getName = (item: ViewItem): string => (grouping === "callee" ? item.caller : item.subject);
  for (const [key, group] of sortGroupsBySize(Map.groupBy(items, GROUP_KEYS[grouping]))) {
    const count = ` (${formatNumber(group.length)})`;
    yield* ["", formatHeading(key, count.length, options) + options.style.dim(count)];
    yield* createRowRenderer(group, options, { indent: "  ", isDense, getName })(group);
  }
}

function* renderGroupedByFile(
  items: ViewItem[],
  isDense: boolean,
  options: RenderOptions,
): Generator<string> {
  const { style, source, readSource } = options;
  const files = Map.groupBy(items, ({ location, silLocation }) => (location ?? silLocation)?.file ?? "");
  const indent = files.size > 1 ? "  " : "";
  for (const [file, group] of files) {
    const lines = source && group[0]?.location ? readSource(file) : undefined;
    const isSourceCurrent =
      lines !== undefined && group.every(({ location }) => location && location.line <= lines.length);
    yield "";
    if (files.size > 1 || source) yield style.underline(escapeUnprintable(file));
    if (isSourceCurrent) {
      yield* renderAnnotatedSource(lines, group, style);
      continue;
    }
    if (source)
      yield style.dim(
        lines ? "(The file has changed since it was compiled.)" : "(The source is not available.)",
      );
    const renderRows = createRowRenderer(group, options, { indent: `${indent}  `, isDense });
    for (const [caller, calls] of Map.groupBy(group, (item) => item.caller)) {
      yield indent + formatHeading(caller, indent.length, options);
      yield* renderRows(calls);
    }
  }
}

function getNextStep(
  { sites, builds, profile, optimizationFlags }: SiteListing,
  options: RenderOptions,
): NextStep | undefined {
  if (sites.every(({ kind }) => kind === "static")) return undefined;
  if (profile)
    return profile.share < MINOR_SAMPLE_FRACTION ? undefined : createAdviceStep(builds, options, "--verify");
  if (!optimizationFlags) return createAdviceStep(builds, options);
  return optimizationFlags.length === 0
    ? { description: NOT_OPTIMIZED }
    : {
        description: `${NOT_OPTIMIZED} For what a release build keeps:`,
        command: options.formatCommandLine("", ...optimizationFlags),
      };
}

export function* renderReportText(report: SiteListing, options: RenderOptions): Generator<string> {
  const { style, width, full, summary, source, targets, groupBy: grouping = "file" } = options;
  const { profile, callPaths } = report;
  const items = createReportItems(report);
  const isTree = callPaths && !source && !options.groupBy;
  const isRanked = profile && !isTree && !full && !source && !targets && !options.groupBy;
  const hidesStatic = shouldHideStaticCalls(report) && !full && !source && !summary && !isRanked && !isTree;
  const listed = hidesStatic ? items.filter(({ kind }) => kind !== "static") : items;
  yield* renderProfileSummary(profile, options);
  yield* renderHeadline(report.builds, options);
  if (isTree && !summary) yield* renderCallTree(report, callPaths, options);
  else if (isRanked && !summary) yield* renderRankedSites(items, profile, options);
  else if (!summary)
    yield* grouping === "file"
      ? renderGroupedByFile(listed, isLargeReport(report), options)
      : renderGroupedByKey(listed, grouping, isLargeReport(report), options);
  if (callPaths && !summary) yield* renderOpaqueCalls(callPaths, options);
  for (const histogram of profile || (callPaths && !summary) ? [] : createOverview(report, items))
    yield* renderHistogram(histogram, options);
  // The hotspots are those of the whole run.
  if (!callPaths) yield* renderHotspots(profile, options);
  yield* renderWarnings(report, options);

  const totals = style.bold(formatCallTotals(report, (kind, text) => getKindStyle(style, kind)(text)));
  const unlisted = hidesStatic
    ? [`${formatCount(items.length - listed.length, "static call")} not listed (--full)`]
    : [];
  const omitted = style.dim([...unlisted, ...describeOmissions(report)].join(" · "));
  const oneLine = omitted === "" ? totals : `${totals}${style.dim(" · ")}${omitted}`;
  yield* renderFooter(
    getDisplayWidth(oneLine) <= width ? [oneLine] : [omitted, totals].filter(Boolean),
    summary ? undefined : getNextStep(report, options),
    options,
  );
}
