import type { ExplanationResult } from "../../model/results.ts";
import type { ExplanationNote, SiteExplanation } from "../../model/schemas/explanation.ts";
import type { DetailField } from "../views/report-view.ts";
import { createExplanationFields } from "../views/explanation.ts";
import { formatLocation, formatBuildSettings } from "../views/formatting.ts";
import type { RenderOptions } from "../options.ts";
import { formatNumber, escapeUnprintable, escapeUnprintableLines } from "../plain-text.ts";
import { getKindStyle } from "../style.ts";
import { wrapWithIndent, wrapText } from "./columns.ts";
import { renderWarnings } from "./common.ts";
import { renderProfileSummary } from "./profile.ts";

const LABEL_WIDTH = 15;
const TEXT_WIDTH = 100;
/** The number of entries that a truncated list field shows. The JSON output is not truncated. */
const MAX_LISTED_LINES = 4;

function renderField({ kind, lines }: DetailField, { style, width }: RenderOptions): string[] {
  const availableWidth = Math.min(TEXT_WIDTH, width - LABEL_WIDTH);
  if (kind === "patch")
    return lines.map(({ text }) =>
      (text.startsWith("+") ? style.green : text.startsWith("-") ? style.red : style.dim)(
        escapeUnprintableLines(text),
      ),
    );
  const renderLine = ({ text, location }: ExplanationNote): string[] => {
    const displayText = escapeUnprintable(
      kind === "code" && text.length > availableWidth ? `${text.slice(0, availableWidth - 1)}…` : text,
    );
    if (kind === "code" && !location) return [style.dim(displayText)];
    return wrapText(
      location ? `${displayText}  ${escapeUnprintable(formatLocation(location))}` : displayText,
      availableWidth,
    );
  };
  const omittedCount =
    kind === "list" && lines.length > MAX_LISTED_LINES + 1 ? lines.length - MAX_LISTED_LINES : 0;
  return [
    ...lines.slice(0, lines.length - omittedCount).flatMap(renderLine),
    ...(omittedCount > 0 ? [`and ${formatNumber(omittedCount)} more`] : []),
  ];
}

function* renderSiteExplanation(
  explanation: SiteExplanation,
  { profile }: ExplanationResult,
  options: RenderOptions,
): Generator<string> {
  const { style, width } = options;
  const { category, subject, caller, location, written, optimized } = explanation;
  const kind = written?.kind ?? optimized?.kind ?? "";
  const title = `${getKindStyle(style, kind).bold(kind + (category === "cast" ? " cast" : ""))} ${style.bold(escapeUnprintable(subject))}`;
  yield "";
  yield* wrapWithIndent(
    "",
    `${title} ${style.dim(escapeUnprintable(`at column ${location?.column}, in ${caller}`))}`,
    width,
  );
  for (const field of createExplanationFields(explanation, profile)) {
    const noteLines =
      field.note === undefined ? [] : wrapText(style.dim(escapeUnprintable(field.note)), width - LABEL_WIDTH);
    for (const [index, line] of [...renderField(field, options), ...noteLines].entries())
      yield style.dim((index === 0 ? `  ${field.label}` : "").padEnd(LABEL_WIDTH)) + line;
  }
}

export function* renderExplanationText(result: ExplanationResult, options: RenderOptions): Generator<string> {
  const { style } = options;
  const { file, line, source, sites, nearest, builds } = result;
  yield* renderProfileSummary(result.profile, options);
  yield `${style.bold(escapeUnprintable(`${file}:${line}`))} ${style.dim(escapeUnprintable(`· ${formatBuildSettings(builds)}`))}`;
  if (source !== null) yield* ["", `  ${escapeUnprintable(source.replaceAll("\t", " ").trim())}`];
  for (const explanation of sites) yield* renderSiteExplanation(explanation, result, options);
  if (sites.length === 0) {
    const hint = nearest?.location
      ? `The nearest is ${nearest.kind} ${nearest.subject}, at ${formatLocation(nearest.location)}.`
      : "The file has none.";
    yield* ["", escapeUnprintable(`This line has no call, cast or overhead. ${hint}`)];
  }
  yield* renderWarnings(result, options);
}
