// Reads the layout of a Swift file, so that inserted code follows it.
import type { TextEdit } from "./source-change.ts";
import type { SwiftSource } from "./swift-source.ts";

const DEFAULT_INDENT_UNIT = "    ";

export const getLineBreak = ({ text }: SwiftSource): string => /\r?\n/.exec(text)?.[0] ?? "\n";

const getLineStart = ({ lines }: SwiftSource, offset: number): number =>
  lines.getLineStart(lines.getLineNumber(offset));

/** Returns the whitespace at the start of the line that contains `offset`. */
export function getIndentation(source: SwiftSource, offset: number): string {
  return /^[ \t]*/.exec(source.text.slice(getLineStart(source, offset), offset + 1))?.[0] ?? "";
}

/** Whether only whitespace precedes `offset` on its line. */
export function isFirstOnLine(source: SwiftSource, offset: number): boolean {
  return source.text.slice(getLineStart(source, offset), offset).trim() === "";
}

/** Returns the whitespace that the file most often adds after an opening brace. */
function getIndentUnit(source: SwiftSource): string {
  const list = source.tokens;
  const units = list.tokens.flatMap((token, index) => {
    const next = list.tokens[index + 1];
    if (token.text !== "{" || !next || !list.startsLine(index + 1)) return [];
    return getIndentation(source, next.start).slice(getIndentation(source, token.start).length) || [];
  });
  const groups = [...Map.groupBy(units, (unit) => unit)].sort(([, a], [, b]) => b.length - a.length);
  return groups[0]?.[0] ?? DEFAULT_INDENT_UNIT;
}

/** Joins `lines` with the file's line break. Each line gets `indentation`, and each leading tab becomes one indent unit. */
export function formatLines(source: SwiftSource, lines: string[], indentation: string): string {
  const unit = getIndentUnit(source);
  return lines
    .map((line) => line && indentation + line.replace(/^\t+/, (tabs) => unit.repeat(tabs.length)))
    .join(getLineBreak(source));
}

export function insertText(source: SwiftSource, offset: number, newText: string): TextEdit {
  return { source, range: { start: offset, end: offset }, newText };
}

/** Inserts `lines`, as `formatLines` takes them, above the statement or declaration that starts at `offset`. */
export function insertLinesAbove(source: SwiftSource, offset: number, lines: string[]): TextEdit {
  const indentation = getIndentation(source, offset);
  const text = formatLines(source, lines, indentation) + getLineBreak(source);
  return isFirstOnLine(source, offset)
    ? insertText(source, getLineStart(source, offset), text)
    : insertText(source, offset, text.trimStart() + indentation);
}

/**
 * Inserts `lines`, as `formatLines` takes them, as the last member of the type whose body ends at `endOffset`. A
 * body on one line stays on one line.
 */
export function appendMember(source: SwiftSource, endOffset: number, lines: string[]): TextEdit {
  const braceOffset = endOffset - 1;
  if (isFirstOnLine(source, braceOffset)) {
    const indentation = getIndentation(source, braceOffset) + getIndentUnit(source);
    const text = formatLines(source, ["", ...lines], indentation) + getLineBreak(source);
    return insertText(source, getLineStart(source, braceOffset), text);
  }
  const list = source.tokens;
  const last = list.tokens[list.findIndex(braceOffset) - 1];
  const separator = last?.text === "{" || last?.text === ";" ? " " : "; ";
  return insertText(
    source,
    last?.end ?? braceOffset,
    separator + joinLines(lines.join("\n")).replace(/\s+/g, " "),
  );
}

/** Inserts `lines`, as `formatLines` takes them, at the end of the file, after an empty line. */
export function appendToFile(source: SwiftSource, lines: string[]): TextEdit {
  const separator = source.text.endsWith("\n") ? [""] : ["", ""];
  return insertText(source, source.text.length, formatLines(source, [...separator, ...lines, ""], ""));
}

/** A line that ends in one of these, or is only an attribute, continues on the next line. */
const CONTINUED_LINE = /(?:[{([,:;]|\bin|&&|\|\|)$|^@[\w.]+(?:\(.*\))?$|^$/;
const CONTINUING_LINE = /^(?:[})\].]|else\b|&&|\|\|)/;

/** Returns `code`, which has no comments, on one line, with a semicolon where a line break ends a statement. */
export function joinLines(code: string): string {
  return code.split(/\r?\n/).reduce((result, line, index, lines) => {
    const isContinued =
      CONTINUED_LINE.test(lines[index - 1]?.trim() ?? "") || CONTINUING_LINE.test(line.trim());
    return result === "" ? line : `${result}${isContinued ? " " : "; "}${line.trimStart()}`;
  });
}
