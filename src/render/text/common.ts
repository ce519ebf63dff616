import type { Build, Problem } from "../../model/schemas/report.ts";
import { sumCounts, type Section, type Histogram } from "../views/report-view.ts";
import { formatInputs, formatProblem, formatBuildSettings } from "../views/formatting.ts";
import type { RenderOptions } from "../options.ts";
import { formatNumber, escapeUnprintable } from "../plain-text.ts";
import { getKindStyle } from "../style.ts";
import { getColumnWidth, wrapWithIndent, getPadding, truncateMiddle, getDisplayWidth } from "./columns.ts";
import { createRowRenderer } from "./rows.ts";

/** Maximum line width for paragraphs, for readability. */
export const PROSE_WIDTH = 106;
const LABEL_WIDTH_LIMIT = 56;
export const BAR_WIDTH = 20;

export type Terminal = Pick<RenderOptions, "style" | "width">;

export function renderHeadline(builds: Build[], { style, width }: Terminal): string[] {
  return wrapWithIndent(
    "",
    `${style.bold(escapeUnprintable(formatInputs(builds)))} ${style.dim(escapeUnprintable(`· ${formatBuildSettings(builds)}`))}`,
    width,
  );
}

export function* renderWarnings(
  document: { notes: string[]; problems: Problem[] },
  { style, width }: Terminal,
): Generator<string> {
  for (const note of document.notes)
    yield* [
      "",
      ...wrapWithIndent(`${style.bold("Note:")} `, escapeUnprintable(note), Math.min(width, PROSE_WIDTH)),
    ];
  if (document.problems.length === 0) return;
  yield "";
  yield style.red.bold("Part of the input could not be read, so calls may be missing:");
  for (const problem of document.problems)
    yield* wrapWithIndent("  ", escapeUnprintable(formatProblem(problem)), width);
}

/**
 * A suggested follow-up. `command` is undefined if the input is saved compiler output, which cannot be
 * rebuilt.
 */
export interface NextStep {
  description: string;
  command?: string | undefined;
}

/** Returns a step that suggests `advise`, or undefined if `builds` has no Swift sources to compile. */
export function createAdviceStep(
  builds: Build[],
  { formatCommandLine, isSavedInput }: RenderOptions,
  ...extraOptions: string[]
): NextStep | undefined {
  const isSwiftSource = builds.some(({ sources }) => sources.some((file) => file.endsWith(".swift")));
  return isSwiftSource && !isSavedInput
    ? {
        description: "For why they stay, and what to change:",
        command: formatCommandLine("advise", ...extraOptions),
      }
    : undefined;
}

export function* renderNextStep(
  { description, command }: NextStep,
  { style, width }: Terminal,
): Generator<string> {
  yield* ["", ...wrapWithIndent("", escapeUnprintable(description), width)];
  // The command is never wrapped, so that it can be copied.
  if (command !== undefined) yield `  ${style.cyan(escapeUnprintable(command))}`;
}

/** Renders the next step and then `result`, which is last so that it remains visible in the terminal. */
export function* renderFooter(
  result: string[],
  next: NextStep | undefined,
  { style, width }: Terminal,
): Generator<string> {
  if (next) yield* renderNextStep(next, { style, width });
  yield "";
  for (const line of result) {
    // A line that exceeds `width` is split at its " · " separators.
    const parts = getDisplayWidth(line) <= width ? [line] : line.split(" · ");
    for (const part of parts) yield* wrapWithIndent("", part, width);
  }
}

/**
 * Renders a bar that is `BAR_WIDTH` cells wide at `maxValue`. Any positive `value` gets at least one cell.
 */
export function renderBar(value: number, maxValue: number): string {
  return "█".repeat(Math.ceil((value / maxValue) * BAR_WIDTH));
}

export function* renderHistogram({ title, rows }: Histogram, { style, width }: Terminal): Generator<string> {
  const labelWidth = getColumnWidth(
    rows.map(({ label }) => escapeUnprintable(label)),
    Math.min(LABEL_WIDTH_LIMIT, width / 2),
  );
  const totalWidth = getColumnWidth(rows.map(({ counts }) => formatNumber(sumCounts(counts))));
  yield "";
  yield style.bold(title);
  for (const { label, counts } of rows) {
    const kinds = Object.entries(counts).map(([kind, count], _, entries) =>
      getKindStyle(style, kind)(entries.length > 1 ? `${formatNumber(count)} ${kind}` : kind),
    );
    const name = truncateMiddle(escapeUnprintable(label), width - totalWidth - 28);
    const prefix = `  ${formatNumber(sumCounts(counts)).padStart(totalWidth)}  ${name}${getPadding(name, labelWidth)}  `;
    yield* wrapWithIndent(prefix, kinds.join(", "), width);
  }
}

/**
 * Renders the non-empty `sections`. A section for which `isCollapsed` is true shows only its title and item
 * count.
 */
export function* renderSections(
  sections: Section[],
  options: RenderOptions,
  {
    isDense = false,
    isCollapsed = () => false,
  }: { isDense?: boolean; isCollapsed?: (section: Section) => boolean } = {},
): Generator<string> {
  const { style } = options;
  for (const section of sections.filter(({ items }) => items.length > 0)) {
    const { title, items } = section;
    const level = items[0]?.level;
    const heading = (level === "note" ? style.yellow : level ? style.red : style).bold(
      `${escapeUnprintable(title)} (${formatNumber(items.length)})`,
    );
    yield "";
    if (isCollapsed(section)) yield `${heading} ${style.dim("not listed (--full)")}`;
    else yield* [heading, ...createRowRenderer(items, options, { indent: "  ", isDense })(items)];
  }
}
