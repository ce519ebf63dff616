import {
  sumCounts,
  type ReportView,
  type Section,
  type Histogram,
  type TimeTable,
} from "./views/report-view.ts";
import { formatItemLocation, listWarnings } from "./views/formatting.ts";
import type { RenderOptions } from "./options.ts";
import { formatNumber, escapeUnprintable } from "./plain-text.ts";

/** Total size limit for the section tables. GitHub rejects a comment of more than 65,536 characters. */
const MAX_TABLE_CHARACTERS = 50_000;
/** A section with more rows than this is initially collapsed. */
const MAX_EXPANDED_ROWS = 20;

/**
 * Escapes `text` with character references, and inserts word joiners to prevent mentions (`@objc`) and
 * autolinks.
 */
function escapeMarkdown(text: string): string {
  return escapeUnprintable(text)
    .replace(/[\\`*_[\]<>|~&$!#]/g, (character) => `&#${character.charCodeAt(0)};`)
    .replace(/@|:(?=\w|\/\/)|(?<=www)\.|(?<=&#35;)(?=\d)/g, "$&&#8288;");
}

function formatCodeSpan(text: string): string {
  const sanitized = escapeUnprintable(text);
  // In a table, `|` ends the cell even inside a code span, and a preceding backslash would cancel its escape.
  if (sanitized.includes("\\|")) return `<code>${escapeMarkdown(text)}</code>`;
  const fence = "`".repeat(1 + Math.max(0, ...(sanitized.match(/`+/g) ?? []).map((run) => run.length)));
  const pad = fence.length > 1 ? " " : "";
  return sanitized === "" ? "" : `${fence}${pad}${sanitized.replaceAll("|", "\\|")}${pad}${fence}`;
}

const formatRow = (cells: string[]): string => `| ${cells.join(" | ")} |`;

function* renderHistogramTable({ title, rows }: Histogram): Generator<string> {
  const kinds = [
    ...new Set(rows.flatMap(({ counts }) => Object.keys(counts).filter((kind) => counts[kind]))),
  ];
  if (kinds.length === 0) return;
  yield "";
  yield formatRow([escapeMarkdown(title), ...kinds, "total"]);
  yield formatRow(["---", ...kinds.map(() => "--:"), "--:"]);
  for (const { label, counts } of rows)
    yield formatRow([
      formatCodeSpan(label),
      ...[...kinds.map((kind) => counts[kind] ?? 0), sumCounts(counts)].map(formatNumber),
    ]);
}

function* renderTimeTable({ title, groups }: TimeTable): Generator<string> {
  yield* ["", formatRow(["Share", escapeMarkdown(title), "Detail"]), formatRow(["--:", "---", "---"])];
  for (const { label, percentText, rows } of groups)
    yield formatRow([
      escapeMarkdown(percentText),
      escapeMarkdown(label),
      rows.map((row) => `${escapeMarkdown(row.percentText)} ${formatCodeSpan(row.text)}`.trim()).join("<br>"),
    ]);
}

function renderSectionTable({ title, items }: Section, remainingCharacters: number): string[] {
  const rows: string[] = [];
  const hasSampleFractions = items.some(({ sampleFraction }) => sampleFraction);
  const columns = [...(hasSampleFractions ? ["Share"] : []), "Place", "Kind", "What", "In", "Detail"];
  let length = 0;
  for (const item of items) {
    const line = formatRow([
      ...(hasSampleFractions ? [escapeMarkdown(item.sampleFraction?.text ?? "")] : []),
      formatCodeSpan(formatItemLocation(item)),
      item.kind,
      formatCodeSpan(item.subject),
      formatCodeSpan(item.caller),
      escapeMarkdown(item.detail),
    ]);
    if ((length += line.length) > remainingCharacters) break;
    rows.push(line);
  }
  const header = rows.length > 0 ? [formatRow(columns), formatRow(columns.map(() => "---"))] : [];
  const overflowLines =
    rows.length < items.length
      ? ["", `${formatNumber(items.length - rows.length)} more are in the HTML and JSON reports.`]
      : [];
  const summary = `<summary>${escapeMarkdown(title)} (${formatNumber(items.length)})</summary>`;
  return [
    "",
    `<details${items.length <= MAX_EXPANDED_ROWS ? " open" : ""}>${summary}`,
    "",
    ...header,
    ...rows,
    ...overflowLines,
    "",
    "</details>",
  ];
}

/** Renders `view` as Markdown for a pull request comment or a job summary. */
export function* renderMarkdown(view: ReportView, { summary }: RenderOptions): Generator<string> {
  yield `### ${escapeMarkdown(view.title)}`;
  yield "";
  yield `**${escapeMarkdown(view.result)}**`;
  yield "";
  yield view.context.map(escapeMarkdown).join("<br>");
  for (const warning of listWarnings(view)) yield `\n> ${escapeMarkdown(warning)}`;
  // Next steps contain no user input, so their code spans are left unescaped.
  const formatStep = (step: string): string =>
    step.replace(/`[^`]*`|[^`]+/g, (part) => (part.startsWith("`") ? part : escapeMarkdown(part)));
  if (view.nextSteps?.length)
    yield* ["", "What to do:", "", ...view.nextSteps.map((step) => `- ${formatStep(step)}`)];
  for (const table of view.timeTables ?? []) yield* renderTimeTable(table);
  for (const histogram of view.histograms) yield* renderHistogramTable(histogram);
  let remainingCharacters = MAX_TABLE_CHARACTERS;
  for (const section of summary ? [] : view.sections.filter(({ items }) => items.length > 0)) {
    const lines = renderSectionTable(section, remainingCharacters);
    remainingCharacters -= lines.join("\n").length;
    yield* lines;
  }
}
