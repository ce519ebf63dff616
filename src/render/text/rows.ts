import type { ViewItem } from "../views/report-view.ts";
import { formatItemLocation } from "../views/formatting.ts";
import type { RenderOptions } from "../options.ts";
import { formatNumber, escapeUnprintable } from "../plain-text.ts";
import { getKindStyle } from "../style.ts";
import { getColumnWidth, wrapWithIndent, getPadding, truncateMiddle, getDisplayWidth } from "./columns.ts";

/** Maximum width of the name column. Longer names overflow, so that the other rows stay compact. */
export const NAME_WIDTH_LIMIT = 48;
/** A cell may exceed the 75th-percentile width by this many columns and still set the column's width. */
const WIDTH_TOLERANCE = 16;
const CONTINUATION_INDENT = "    ";

export interface Layout {
  indent: string;
  /**
   * Selects the layout for long lists: duplicate rows are merged, and the location goes last so that names
   * are easy to scan.
   */
  isDense?: boolean;
  /** Returns the text of the name column. The default is `item.subject`. */
  getName?: (item: ViewItem) => string;
}

/** Returns a column width, at most `limit`, that fits all of `cells` but the outliers, which overflow. */
function getTypicalWidth(cells: string[], limit: number): number {
  const widths = cells.map(getDisplayWidth).sort((a, b) => a - b);
  return getColumnWidth(
    cells,
    Math.min(limit, (widths[Math.floor((widths.length - 1) * 0.75)] ?? 0) + WIDTH_TOLERANCE),
  );
}

/** Returns a function that renders any subset of `items` in aligned columns, within `width`. */
export function createRowRenderer(
  items: ViewItem[],
  { style, width, full, targets }: RenderOptions,
  { indent, isDense = false, getName = ({ subject }) => subject }: Layout,
): (subset: ViewItem[]) => Generator<string> {
  const locationWidth = getColumnWidth(items.map((item) => escapeUnprintable(formatItemLocation(item))));
  const kindWidth = getColumnWidth(items.map(({ kind }) => kind));
  const percentWidth = getColumnWidth(items.map(({ sampleFraction }) => sampleFraction?.text ?? ""));
  const availableWidth = width - indent.length - locationWidth - kindWidth - percentWidth - 6;
  const nameWidth = getTypicalWidth(
    items.map((item) => escapeUnprintable(getName(item))),
    Math.min(NAME_WIDTH_LIMIT, (availableWidth * 2) / 3),
  );
  // In the dense layout, the location column starts after the longest row that fits in `availableWidth`.
  const locationColumn = getColumnWidth(
    (isDense ? items : []).map(
      (item) => `${escapeUnprintable(getName(item)).padEnd(nameWidth)}  ${escapeUnprintable(item.detail)}`,
    ),
    availableWidth,
  );

  function* renderRow(item: ViewItem, count: number): Generator<string> {
    const [location, detail] = [escapeUnprintable(formatItemLocation(item)), escapeUnprintable(item.detail)];
    const name = escapeUnprintable(getName(item)) + (count > 1 ? ` ×${formatNumber(count)}` : "");
    const percentCell =
      percentWidth > 0 ? `${style.bold((item.sampleFraction?.text ?? "").padStart(percentWidth))}  ` : "";
    const kind = getKindStyle(style, item.kind)(item.kind) + getPadding(item.kind, kindWidth);
    const prefix = `${indent}${percentCell}${isDense ? "" : `${style.dim(location)}${getPadding(location, locationWidth)}  `}${kind}  `;
    const suffix = isDense ? `  ${style.dim(location)}` : "";
    const remainingWidth = width - getDisplayWidth(prefix) - getDisplayWidth(suffix);
    const aligned = `${name}${getPadding(name, nameWidth)}  `;
    const cells = [aligned, `${name}  `].find((cell) => getDisplayWidth(cell + detail) <= remainingWidth);
    const getTrailingPadding = (text: string): string =>
      isDense ? getPadding(text, Math.min(remainingWidth, locationColumn)) : "";
    if (cells !== undefined) {
      yield `${prefix}${cells}${style.dim(detail)}${getTrailingPadding(cells + detail)}${suffix}`.trimEnd();
      return;
    }
    const continuationIndent = indent + CONTINUATION_INDENT;
    const fits = getDisplayWidth(name) <= remainingWidth;
    if (fits) yield `${prefix}${name}${getTrailingPadding(name)}${suffix}`;
    else
      yield* [
        `${prefix.trimEnd()}${suffix}`,
        continuationIndent + (full ? name : truncateMiddle(name, width - continuationIndent.length)),
      ];
    if (detail !== "") yield* wrapWithIndent(continuationIndent, style.dim(detail), width);
  }

  return function* (subset) {
    const mergesDuplicates = isDense && !full && !targets;
    const getMergeKey = (item: ViewItem): unknown =>
      mergesDuplicates && !item.sampleFraction
        ? [item.location?.file, item.kind, getName(item), item.detail].join("\0")
        : item;
    for (const duplicates of Map.groupBy(subset, getMergeKey).values())
      for (const item of duplicates.slice(0, 1)) {
        yield* renderRow(item, duplicates.length);
        for (const line of (targets && item.targetLines) || [])
          yield* wrapWithIndent(indent + CONTINUATION_INDENT, style.dim(escapeUnprintable(line)), width);
      }
  };
}
