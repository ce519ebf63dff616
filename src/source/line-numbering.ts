// Finds the line numbers that the compiler can report for more than one line of source.
import { basename } from "node:path";
import { tokenizeCxx } from "../../grammar/source/cxx-lexer.ts";
import { tokenizeSwift } from "../../grammar/source/swift-lexer.ts";
import type { Location } from "../model/location.ts";
import { LineIndex, normalizeLineBreaks } from "./line-index.ts";
import { TokenList } from "./token-list.ts";

/** A `#sourceLocation` or `#line` directive. */
interface LineDirective {
  offset: number;
  /** The base names of the files that the following code can be reported in. Undefined means any file. */
  fileNames: string[] | undefined;
  /** The number of the line after the directive, or NaN if that number is not a literal. */
  firstLine: number;
}

/** The line numbers, inclusive, that a directive assigns to the code after it. */
interface RemappedRange extends Omit<LineDirective, "offset"> {
  lastLine: number;
}

const SWIFT_ARGUMENTS = /^\(file:"([^"\\]+)",line:(\w+)\)$/;
/** Matches `#line 2` and the preprocessor's line marker, `# 2 "a.cpp"`. */
const CXX_DIRECTIVE = /#[\s\\]*(?:line\b|\d)/;
const CXX_ARGUMENTS = /^#\s*(?:line)?\s*(\d+)\s*(?:"([^"\\]+)"[\s\d]*)?$/;

function listSwiftDirectives(list: TokenList): LineDirective[] {
  return list.tokens.flatMap(({ start: offset }, index) => {
    if (list.getText(index) !== "#sourceLocation") return [];
    const argumentTokens = list.tokens.slice(index + 1, list.skipBrackets(index + 1) + 1);
    const argumentText = argumentTokens.map(({ text }) => text).join("");
    // `#sourceLocation()` restores the physical line numbers.
    if (argumentText === "()") return { offset, fileNames: [], firstLine: NaN };
    const [, path, line] = SWIFT_ARGUMENTS.exec(argumentText) ?? [];
    const fileNames = path === undefined ? undefined : [basename(path)];
    return { offset, fileNames, firstLine: Number(line?.replaceAll("_", "")) };
  });
}

function listCxxDirectives(file: string, { directives }: TokenList): LineDirective[] {
  // A directive without a file name keeps that of an earlier directive, which may be in an inactive branch.
  const earlierNames = new Set([basename(file)]);
  return directives
    .filter(({ text }) => text.search(CXX_DIRECTIVE) === 0)
    .map(({ text, start: offset }) => {
      const [, line, path] = CXX_ARGUMENTS.exec(text) ?? [];
      if (line === undefined) return { offset, fileNames: undefined, firstLine: NaN };
      if (path !== undefined) earlierNames.add(basename(path));
      const fileNames = path === undefined ? [...earlierNames] : [basename(path)];
      return { offset, fileNames, firstLine: Number(line) };
    });
}

function listRemappedRanges(file: string, text: string): RemappedRange[] {
  const isSwift = file.endsWith(".swift");
  if (isSwift ? !text.includes("#sourceLocation") : !CXX_DIRECTIVE.test(text)) return [];
  const list = new TokenList(text, isSwift ? tokenizeSwift(text) : tokenizeCxx(text));
  const { lines, branches } = list;
  const directives = isSwift ? listSwiftDirectives(list) : listCxxDirectives(file, list);
  // A directive in an `#if` branch may be inactive, so it does not end the preceding range.
  const endOffsets = directives
    .map(({ offset }) => offset)
    .filter((offset) => !branches.some(({ start, end }) => start <= offset && offset < end));
  return directives.map(({ offset, fileNames, firstLine }) => {
    const directiveLine = lines.getLineNumber(offset);
    if (Number.isNaN(firstLine) || hasInnerCarriageReturn(lines, directiveLine))
      return { fileNames, firstLine: 0, lastLine: Infinity };
    const endOffset = endOffsets.find((end) => end > offset) ?? text.length;
    const lineCount = lines.getLineNumber(endOffset - 1) - directiveLine;
    return { fileNames, firstLine, lastLine: firstLine + lineCount - 1 };
  });
}

/** Swift restarts the column at a lone carriage return but keeps the line number, so locations on `line` collide. */
function hasInnerCarriageReturn(lines: LineIndex, line: number): boolean {
  return lines.getLineText(line).trim().includes("\r");
}

/**
 * Returns a predicate that is true if the compiler can report the line of `location` for code on another line:
 * a directive in `textsByFile` remaps code onto that line, or the line contains a lone carriage return.
 */
export function createAmbiguousLineTest(
  textsByFile: ReadonlyMap<string, string>,
): (location: Location) => boolean {
  const getText = (file: string): string => normalizeLineBreaks(file, textsByFile.get(file) ?? "");
  const lineIndexes = new Map<string, LineIndex>();
  let ranges: RemappedRange[] | undefined;
  return ({ file, line }) => {
    const lines = lineIndexes.getOrInsertComputed(file, () => new LineIndex(getText(file)));
    if (hasInnerCarriageReturn(lines, line)) return true;
    ranges ??= [...textsByFile.keys()].flatMap((path) => listRemappedRanges(path, getText(path)));
    // A directive's path is relative to the compiler's working directory, so only base names are compared.
    return ranges.some(
      ({ fileNames, firstLine, lastLine }) =>
        firstLine <= line && line <= lastLine && (fileNames?.includes(basename(file)) ?? true),
    );
  };
}
