// Finds `// sil-dispatch: …` comments, and the lines that each applies to.
import { tokenizeCxx } from "../../grammar/source/cxx-lexer.ts";
import { tokenizeSwift } from "../../grammar/source/swift-lexer.ts";
import type { SourceToken } from "../../grammar/source/tokens.ts";
import { normalizeLineBreaks, type Position } from "./line-index.ts";
import { findStatementEnd } from "./statements.ts";
import { isClosingBracket, TokenList } from "./token-list.ts";

export interface CommentDirective extends Position {
  /** The comment's text after `sil-dispatch:`. */
  text: string;
  /** The last line that the comment applies to. The first is `line`. */
  lastLine: number;
}

const MARKER = "sil-dispatch:";
const DIRECTIVE = /^\/\/+\s*sil-dispatch:\s*(.*)/;

/**
 * Returns the last line that `comment` applies to: its own line if it follows code, or else the last line of the
 * next statement.
 */
function findLastLine(list: TokenList, comment: SourceToken): number {
  const { lines, tokens } = list;
  const line = lines.getLineNumber(comment.start);
  const index = list.findIndex(comment.end);
  const [previous, next] = [tokens[index - 1], tokens[index]];
  const lineStart = lines.getLineStart(line);
  if (!next || isClosingBracket(next) || (previous && previous.end > lineStart)) return line;
  if (list.hasDirectiveIn({ start: lineStart, end: next.start })) return line;
  return lines.getLineNumber((tokens[findStatementEnd(list, index)] ?? next).end - 1);
}

/** The extension of `file` selects Swift or C++. */
export function tokenizeFile(file: string, sourceText: string): TokenList {
  const text = normalizeLineBreaks(file, sourceText);
  return new TokenList(text, file.endsWith(".swift") ? tokenizeSwift(text) : tokenizeCxx(text));
}

/** Returns the `sil-dispatch:` comments in `sourceText`. The extension of `file` selects Swift or C++. */
export function findCommentDirectives(file: string, sourceText: string): CommentDirective[] {
  if (!sourceText.includes(MARKER)) return [];
  const list = tokenizeFile(file, sourceText);
  return list.comments.flatMap((comment) => {
    const directive = DIRECTIVE.exec(comment.text)?.[1];
    return directive === undefined
      ? []
      : { ...list.lines.getPosition(comment.start), text: directive, lastLine: findLastLine(list, comment) };
  });
}
