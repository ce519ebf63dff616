// Rewrites edits so that they move no code to another line. Line numbers appear in SIL as the values of `#line`, as in
// `precondition`, and identify sites between builds.
import { tokenizeSwift } from "../../grammar/source/swift-lexer.ts";
import { joinLines } from "./formatting.ts";
import type { TextEdit } from "./source-change.ts";

const countLineBreaks = (text: string): number => text.split("\n").length - 1;

const removeComments = (text: string): string =>
  tokenizeSwift(text)
    .filter(({ kind }) => kind === "comment")
    .reduceRight((result, { start, end }) => result.slice(0, start) + result.slice(end), text);

/** Whether `edit` adds or removes lines. */
export const changesLineCount = ({ source, range, newText }: TextEdit): boolean =>
  countLineBreaks(newText) !== countLineBreaks(source.text.slice(range.start, range.end));

/** Returns an edit that gives the same code as `edit`, and leaves the code after it on its original lines. */
export function preserveLineCount(edit: TextEdit): TextEdit {
  if (!changesLineCount(edit)) return edit;
  const { source, range, newText } = edit;
  const linePrefix = source.text.slice(
    source.lines.getLineStart(source.lines.getLineNumber(range.start)),
    range.start,
  );
  // Code that is joined to a line comment would not be compiled.
  if (!removeComments(`${linePrefix} end`).endsWith(" end")) return edit;
  const joined = joinLines(linePrefix + removeComments(newText)).slice(linePrefix.length);
  const lineBreaks = "\n".repeat(countLineBreaks(source.text.slice(range.start, range.end)));
  // An insertion at the start of a line is followed by that line's own indentation.
  const isLineInsertion = linePrefix === "" && newText.endsWith("\n") && lineBreaks === "";
  if (!isLineInsertion) return { source, range, newText: joined + lineBreaks };
  const indentationEnd = range.start + (/^[ \t]*/.exec(source.text.slice(range.start))?.[0].length ?? 0);
  return { source, range: { start: indentationEnd, end: indentationEnd }, newText: joined.trimStart() };
}
