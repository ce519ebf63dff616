// Splits the tokens of Swift code into arguments and statements, and replaces them.
import { findEnclosingStatement, findOpenBracket, getTokenRange } from "./blocks.ts";
import type { TextEdit } from "./source-change.ts";
import { findStatementEnd } from "./statements.ts";
import type { SwiftSource } from "./swift-source.ts";
import type { SourceRange, TokenList } from "./token-list.ts";

/** The indexes of consecutive tokens. `last` is inclusive. */
export interface TokenSpan {
  first: number;
  last: number;
}

/** The span is the argument's value, without its label. */
interface ArgumentSpan extends TokenSpan {
  /** `_` if the argument has no label. */
  label: string;
}

const CONDITION_KEYWORDS = new Set(["if", "guard", "while", "for", "switch", "repeat"]);

export function getSpanRange(list: TokenList, { first, last }: TokenSpan): SourceRange {
  return getTokenRange(list, first, last);
}

export function getSpanText(list: TokenList, span: TokenSpan): string {
  const { start, end } = getSpanRange(list, span);
  return list.text.slice(start, end);
}

export function replaceSpan(source: SwiftSource, span: TokenSpan, newText: string): TextEdit {
  return { source, range: getSpanRange(source.tokens, span), newText };
}

export function hasCommentIn(list: TokenList, span: TokenSpan): boolean {
  const range = getSpanRange(list, span);
  return list.comments.some(({ start }) => range.start <= start && start < range.end);
}

/** Returns the indexes of the tokens of `span` whose text is `name`, other than members and argument labels. */
export function listNameUses(list: TokenList, { first, last }: TokenSpan, name: string): number[] {
  const isLabel = (index: number): boolean =>
    list.getText(index + 1) === ":" && /^[(,[]$/.test(list.getText(index - 1));
  return Array.from({ length: last - first + 1 }, (_, offset) => first + offset).filter(
    (index) => list.getText(index) === name && !/^[?!]?\.$/.test(list.getText(index - 1)) && !isLabel(index),
  );
}

/** Returns the comma-separated elements in the brackets that open at `openIndex`. */
export function listArgumentSpans(list: TokenList, openIndex: number): ArgumentSpan[] {
  const closeIndex = list.skipBrackets(openIndex);
  const spans: ArgumentSpan[] = [];
  for (let first = openIndex + 1; first < closeIndex;) {
    let end = first;
    while (end < closeIndex && list.getText(end) !== ",") end = list.skipBrackets(end) + 1;
    const hasLabel = list.getText(first + 1) === ":";
    spans.push({
      label: hasLabel ? list.getText(first) : "_",
      first: first + (hasLabel ? 2 : 0),
      last: end - 1,
    });
    first = end + 1;
  }
  return spans;
}

/** Returns the statements of `span`, without their semicolons. */
export function listStatementSpans(list: TokenList, span: TokenSpan): TokenSpan[] {
  const statements: TokenSpan[] = [];
  for (let first = span.first; first <= span.last;) {
    const last = Math.min(findStatementEnd(list, first), span.last);
    statements.push({ first, last: list.getText(last) === ";" ? last - 1 : last });
    first = last + 1;
  }
  return statements;
}

export function getBracketContents(list: TokenList, openIndex: number): TokenSpan {
  return { first: openIndex + 1, last: list.skipBrackets(openIndex) - 1 };
}

/** Returns the index of the first token of the postfix expression, such as `a.b[0]`, that ends at `last`. */
export function findPostfixStart(list: TokenList, last: number): number {
  const text = list.getText(last);
  const isSuffix = /^[)\]!?]$/.test(text);
  const first = /^[)\]]$/.test(text) ? findOpenBracket(list, last) : last;
  if (isSuffix) {
    const hasOperand = list.tokens[first - 1]?.kind === "word" || /^[)\]!?]$/.test(list.getText(first - 1));
    return list.isAttached(first) && hasOperand ? findPostfixStart(list, first - 1) : first;
  }
  return list.getText(first - 1) === "." ? findPostfixStart(list, first - 2) : first;
}

/** Whether the token at `index` may be in the condition of a statement, where a trailing closure gives a warning. */
export function mayBeInCondition(source: SwiftSource, index: number): boolean {
  const list = source.tokens;
  const statement = findEnclosingStatement(source, list.tokens[index]?.start ?? 0);
  return statement?.blockIndex === findOpenBracket(list, index) && CONDITION_KEYWORDS.has(statement.keyword);
}

/**
 * Replaces the argument `span` with `closure`. A call's only argument becomes a trailing closure where that is
 * allowed, unless it has a label.
 */
export function replaceWithClosure(source: SwiftSource, span: TokenSpan, closure: string): TextEdit {
  const list = source.tokens;
  const parentheses = { first: span.first - 1, last: span.last + 1 };
  const isTrailing =
    list.getText(parentheses.first) === "(" &&
    list.getText(parentheses.last) === ")" &&
    list.isAttached(parentheses.first) &&
    list.tokens[parentheses.first - 1]?.kind === "word" &&
    !/^[{([]$/.test(list.getText(parentheses.last + 1)) &&
    !hasCommentIn(list, parentheses) &&
    !mayBeInCondition(source, parentheses.first);
  return isTrailing ? replaceSpan(source, parentheses, ` ${closure}`) : replaceSpan(source, span, closure);
}

/** Whether the name at `index` declares a variable or a closure's parameter. */
export function isDeclaringUse(list: TokenList, index: number): boolean {
  return /^(?:let|var|for)$/.test(list.getText(index - 1)) || list.getText(index + 1) === "in";
}
