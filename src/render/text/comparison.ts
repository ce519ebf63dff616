import { CALL_KINDS } from "../../model/kinds.ts";
import type { ComparisonResult } from "../../model/results.ts";
import { createComparisonView } from "../views/comparison.ts";
import { listItems, type Section } from "../views/report-view.ts";
import type { RenderOptions } from "../options.ts";
import { formatNumber, escapeUnprintable } from "../plain-text.ts";
import { getKindStyle, type Style } from "../style.ts";
import { wrapWithIndent } from "./columns.ts";
import {
  createAdviceStep,
  renderBar,
  BAR_WIDTH,
  renderFooter,
  renderWarnings,
  renderSections,
} from "./common.ts";

function* renderKindTable({ summary: { before, after } }: ComparisonResult, style: Style): Generator<string> {
  const kinds = CALL_KINDS.filter((kind) => before[kind] + after[kind] > 0);
  const maxCount = Math.max(...kinds.flatMap((kind) => [before[kind], after[kind]]));
  if (kinds.length === 0) return;
  yield "";
  yield style.dim(
    `  ${"sites".padEnd(8)}${"before".padStart(7)}${" ".repeat(BAR_WIDTH + 1)}${"after".padStart(7)}`,
  );
  for (const kind of kinds) {
    const colorize = getKindStyle(style, kind);
    const formatCell = (count: number, width: number): string =>
      `${formatNumber(count).padStart(7)} ${colorize(renderBar(count, maxCount).padEnd(width))}`;
    yield `  ${colorize(kind.padEnd(8))}${formatCell(before[kind], BAR_WIDTH)}${formatCell(after[kind], 0)}`.trimEnd();
  }
}

/** With at least this many items, the sites that the optimizer resolved are counted instead of listed. */
const LARGE_COMPARISON_ITEM_COUNT = 100;

export function* renderComparisonText(
  comparison: ComparisonResult,
  options: RenderOptions,
): Generator<string> {
  const { style, width, full, summary } = options;
  const view = createComparisonView(comparison);
  const items = listItems(view);
  const isDense = items.length >= LARGE_COMPARISON_ITEM_COUNT;
  const hasFlagged = items.some(({ level }) => level);
  const isCollapsed = ({ items: [first] }: Section): boolean =>
    isDense && !full && hasFlagged && !first?.level;
  for (const line of view.context) yield* wrapWithIndent("", style.dim(escapeUnprintable(line)), width);
  if (!summary) yield* renderSections(view.sections, options, { isDense, isCollapsed });
  yield* renderKindTable(comparison, style);
  yield* renderWarnings(view, options);
  yield* renderFooter(
    [style.bold(view.result)],
    hasFlagged && !summary ? createAdviceStep(comparison.builds, options) : undefined,
    options,
  );
}
