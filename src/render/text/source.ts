import type { ViewItem } from "../views/report-view.ts";
import { escapeUnprintable } from "../plain-text.ts";
import { getKindStyle, type Style } from "../style.ts";
import { getDisplayWidth } from "./columns.ts";

const formatSourceText = (text: string): string => escapeUnprintable(text.replaceAll("\t", "    "));

/** Renders the source `lines` with a marker line below each of `items`. */
export function* renderAnnotatedSource(lines: string[], items: ViewItem[], style: Style): Generator<string> {
  const itemsByLine = Map.groupBy(items, ({ location }) => location?.line);
  const gutterWidth = String(lines.length).length;
  for (const [index, text] of lines.entries()) {
    yield `${style.dim(`${String(index + 1).padStart(gutterWidth)} │`)} ${formatSourceText(text)}`.trimEnd();
    const marks = itemsByLine.get(index + 1) ?? [];
    const characters = marks.length > 0 ? Array.from(text) : [];
    // `marks` is sorted by column, so the display width is accumulated from the previous mark.
    let [measuredColumn, width] = [0, 0];
    for (const { location, kind, subject, detail, sampleFraction } of marks) {
      const column = Math.max(measuredColumn, (location?.column ?? 1) - 1);
      width += getDisplayWidth(formatSourceText(characters.slice(measuredColumn, column).join("")));
      measuredColumn = column;
      const indent = " ".repeat(width);
      yield `${style.dim(`${" ".repeat(gutterWidth)} │`)} ${indent}${getKindStyle(style, kind)(`^ ${kind}`)}${sampleFraction ? ` ${style.bold(sampleFraction.text)}` : ""}  ${escapeUnprintable(subject)}  ${style.dim(escapeUnprintable(detail))}`;
    }
  }
}
