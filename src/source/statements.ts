// Finds the extent of a declaration or a statement in Swift or C++ source.
import { isClosingBracket, type TokenList } from "./token-list.ts";

export const createWordSet = (words: string): Set<string> => new Set(words.split(" "));

export const TYPE_KEYWORDS = createWordSet("class actor struct enum protocol extension");
export const MEMBER_KEYWORDS = createWordSet(
  "func var let subscript init deinit typealias associatedtype case import",
);
const MODIFIERS = createWordSet(
  "public package internal fileprivate private open static class final lazy weak unowned indirect mutating " +
    "nonmutating convenience required override dynamic consuming borrowing __consuming prefix postfix infix " +
    "nonisolated isolated distributed optional",
);
/** Tokens that cannot start a statement, and so continue the statement on the previous line. */
const CONTINUATIONS = createWordSet("{ . : , where throws rethrows else catch as is const noexcept");
/** Keywords that start a statement in which a trailing comma or colon continues onto the next line. */
const LIST_KEYWORDS = new Set([
  ...TYPE_KEYWORDS,
  ...createWordSet("func init subscript var let if guard while"),
]);

/** Returns the index of the `>` that closes the `<` at `index`, or `index` if that opens no generic clause. */
export function skipGenericClause(list: TokenList, index: number): number {
  if (!list.getText(index).startsWith("<")) return index;
  let depth = 0;
  for (let current = index; current < list.tokens.length; current = list.skipBrackets(current) + 1) {
    const text = list.getText(current).replace("->", "");
    if (text === "{" || text === "}" || text === ";") break;
    for (const character of text) depth += Number(character === "<") - Number(character === ">");
    if (depth <= 0) return current;
  }
  return index;
}

/** Returns the index after the attribute at `index`, which may be qualified and have arguments. */
function skipAttribute(list: TokenList, index: number): number {
  let last = index;
  while (list.isAttached(last + 1)) {
    const text = list.getText(last + 1);
    if (text === "(") return list.skipBrackets(last + 1) + 1;
    if (text === ".") last += 2;
    else if (text.startsWith("<")) last = skipGenericClause(list, last + 1);
    else break;
  }
  const hasArguments = list.getText(last + 1) === "(" && !list.startsLine(last + 1);
  return (hasArguments ? list.skipBrackets(last + 1) : last) + 1;
}

/** Returns the index after the modifier at `index`, or `index` if the token there is not one. */
function skipModifier(list: TokenList, index: number): number {
  const text = list.getText(index);
  if (!MODIFIERS.has(text)) return index;
  const hasArgument = list.getText(index + 1) === "(" && list.skipBrackets(index + 1) === index + 3;
  const next = hasArgument ? index + 4 : index + 1;
  const following = list.getText(next);
  // `class func` declares a method. Most modifiers are also valid identifiers.
  const isType = text !== "class" && TYPE_KEYWORDS.has(following);
  const isAttribute = following.startsWith("@") && !list.startsLine(next);
  return isType || isAttribute || MEMBER_KEYWORDS.has(following) || MODIFIERS.has(following) ? next : index;
}

/** The indexes of the tokens of one attribute or modifier. `end` is exclusive. */
export interface Prefix {
  start: number;
  end: number;
}

/** Returns the attributes and modifiers that start at `index`. */
export function listPrefixes(list: TokenList, index: number): Prefix[] {
  const prefixes: Prefix[] = [];
  for (let start = index; ;) {
    const end = list.getText(start).startsWith("@") ? skipAttribute(list, start) : skipModifier(list, start);
    if (end === start) return prefixes;
    prefixes.push({ start, end });
    start = end;
  }
}

/** Whether the token at `index` is an operator with whitespace on both sides. */
export function isInfixOperator(list: TokenList, index: number): boolean {
  return list.tokens[index]?.kind === "operator" && !list.isAttached(index) && !list.isAttached(index + 1);
}

function isContinuedAfter(list: TokenList, index: number, keyword: string): boolean {
  const [text, next] = [list.getText(index), list.tokens[index + 1]];
  if (text === ";" || !next || isClosingBracket(next)) return false;
  if (!list.startsLine(index + 1)) return true;
  return (
    CONTINUATIONS.has(list.getText(index + 1)) ||
    (list.getText(index + 1) === "async" && list.getText(index + 2) !== "let") ||
    isInfixOperator(list, index + 1) ||
    (isInfixOperator(list, index) && !text.startsWith(">")) ||
    text === "where" ||
    ((text === "," || text === ":") && LIST_KEYWORDS.has(keyword))
  );
}

/** Returns the index of the last token of the declaration or statement that starts at `index`. */
export function findStatementEnd(list: TokenList, index: number): number {
  let first = listPrefixes(list, index).at(-1)?.end ?? index;
  // C++ puts a template's parameters and attributes before the declaration, often on their own line.
  while (list.getText(first) === "template" && list.getText(first + 1).startsWith("<"))
    first = skipGenericClause(list, first + 1) + 1;
  const keyword = list.getText(first);
  let last = list.skipBrackets(first);
  while (isContinuedAfter(list, last, keyword)) {
    last = list.skipBrackets(last + 1);
    // An infix `<` at the end of a line has whitespace before it.
    if (list.isAttached(last) && list.startsLine(last + 1)) last = skipGenericClause(list, last);
  }
  return Math.min(last, list.tokens.length - 1);
}
