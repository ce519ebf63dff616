import fastStringWidth from "fast-string-width";
import { wrapAnsi } from "fast-wrap-ansi";

const MIN_WIDTH = 20;

/** Returns the width of `text` in terminal cells. A CJK character occupies two cells. */
export function getDisplayWidth(text: string): number {
  return /^[ -~]*$/.test(text) ? text.length : fastStringWidth(text);
}

export function getPadding(text: string, width: number): string {
  return " ".repeat(Math.max(0, width - getDisplayWidth(text)));
}

/**
 * Returns the width of the widest cell, ignoring cells wider than `limit` so that an outlier does not widen
 * every row.
 */
export function getColumnWidth(cells: Iterable<string>, limit = Infinity): number {
  let maxWidth = 0;
  for (const cell of cells) {
    const width = getDisplayWidth(cell);
    if (width <= limit) maxWidth = Math.max(maxWidth, width);
  }
  return maxWidth;
}

/** Wraps `text` at `width`. A word longer than `width`, such as a path, is not split. */
export function wrapText(text: string, width: number): string[] {
  return getDisplayWidth(text) <= width ? [text] : wrapAnsi(text, width).split("\n");
}

/**
 * Wraps `text` after `prefix`, and indents continuation lines by `indent`. `text` may contain ANSI colors.
 */
export function wrapWithIndent(
  prefix: string,
  text: string,
  width: number,
  indent = getDisplayWidth(prefix),
): string[] {
  const [first = "", ...rest] = wrapText(
    text,
    Math.max(MIN_WIDTH, width - Math.max(indent, getDisplayWidth(prefix))),
  );
  return [prefix + first, ...rest.map((line) => " ".repeat(indent) + line)];
}

/**
 * Truncates `text` to `width` by removing the middle, which preserves a name's type and its argument labels.
 */
export function truncateMiddle(text: string, width: number): string {
  if (getDisplayWidth(text) <= width) return text;
  const characters = Array.from(text);
  const half = Math.floor(
    (Math.max(MIN_WIDTH, width) - 1) / (getDisplayWidth(text) > characters.length ? 4 : 2),
  );
  return `${characters.slice(0, half).join("")}…${characters.slice(-half).join("")}`;
}
