// Finds the extent of a cast in Swift source, with its operand and its target type.
import {
  findEnclosingStatement,
  findOpenBracket,
  findToken,
  getTokenRange,
  type Statement,
} from "./blocks.ts";
import type { Position } from "./line-index.ts";
import { createWordSet, isInfixOperator, skipGenericClause } from "./statements.ts";
import type { SwiftSource } from "./swift-source.ts";
import type { SourceRange, TokenList } from "./token-list.ts";

/** A checked cast. The range is the whole expression without any `try` or `await`, or the whole pattern. */
export interface SourceCast extends SourceRange {
  /** A `pattern` is `is T` or `let x as T`, after `case` or `catch`. */
  form: "expression" | "pattern";
  /** Only a pattern has `as`. */
  operator: "is" | "as?" | "as!" | "as";
  operatorRange: SourceRange;
  /**
   * The value that is cast. For a pattern it is the subject of the `switch`, or the right side of `case … =`.
   * Undefined for a part of a larger pattern, in `for case` and `catch`, and after an operator of unknown precedence.
   */
  operand: SourceRange | undefined;
  target: SourceRange;
  statement: Statement;
}

/** Keywords that are not a part of the operand that follows them. */
const KEYWORDS = createWordSet(
  "as await case catch default defer do else for guard if in is let repeat return switch throw try var where while",
);
const TYPE_PREFIXES = createWordSet("any some each");
/** The standard operators that bind more tightly than a cast. */
const HIGHER_PRECEDENCE = createWordSet("<< >> &<< &>> * / % &* & + - &+ &- | ^ ..< ...");
const LOWER_PRECEDENCE = /^(?:\?\??|[<>]=?|[=!]==?|~=|&&|\|\||(?:[-+*/%&|^]|<<|>>)?=)$/;

export const getSourceText = ({ text }: SwiftSource, { start, end }: SourceRange): string =>
  text.slice(start, end);

/** Returns the index of the last token of the type that starts at `index`. */
function findTypeEnd(list: TokenList, index: number): number {
  let last = index;
  while (TYPE_PREFIXES.has(list.getText(last)) || list.getText(last).startsWith("@")) last++;
  for (last = list.skipBrackets(last); ;) {
    const next = list.getText(last + 1);
    const isAttached = list.isAttached(last + 1);
    if (next === "->" || next === "&" || (next === "." && isAttached)) return findTypeEnd(list, last + 2);
    if (isAttached && next.startsWith("<") && skipGenericClause(list, last + 1) > last + 1)
      last = skipGenericClause(list, last + 1);
    else if ((isAttached && /^[?!]+$/.test(next)) || next === "throws" || next === "async") last++;
    else return last;
  }
}

/** Returns the index of the last token of the operand at `index`: a primary expression with its prefix and suffixes. */
function findOperandEnd(list: TokenList, index: number): number {
  const hasPrefix = list.tokens[index]?.kind === "operator" || list.getText(index) === "\\";
  if (hasPrefix) return findOperandEnd(list, index + 1);
  for (let last = list.skipBrackets(index); ;) {
    const [token, next] = [list.tokens[last + 1], list.getText(last + 1)];
    const isAttached = list.isAttached(last + 1);
    const genericEnd = isAttached ? skipGenericClause(list, last + 1) : last + 1;
    if (next === ".") last += 2;
    else if (/^[([{]$/.test(next) && !list.startsLine(last + 1)) last = list.skipBrackets(last + 1);
    else if (isAttached && (token?.kind === "string" || /^(?:[?!]+|\\#*\()$/.test(next)))
      last = list.skipBrackets(last + 1);
    else if (genericEnd > last + 1 && /^[(.]$/.test(list.getText(genericEnd + 1))) last = genericEnd;
    else return last;
  }
}

/** Returns the index after the `is`, `as`, `as?` or `as!` at `index`. */
function skipCastOperator(list: TokenList, index: number): number {
  return index + (list.isAttached(index + 1) && /^[?!]$/.test(list.getText(index + 1)) ? 2 : 1);
}

/**
 * Returns the index at which the left operand of the cast at `operatorIndex` starts. The result is `operatorIndex`
 * if there is no operand, and undefined after an operator of unknown precedence.
 */
function findOperandStart(list: TokenList, operatorIndex: number, statement: Statement): number | undefined {
  let index = Math.max(statement.firstIndex, findOpenBracket(list, operatorIndex) + 1);
  let start: number | undefined = index;
  for (let followsOperand = false; index < operatorIndex;) {
    const text = list.getText(index);
    const isCast: boolean = text === "as" || text === "is";
    const isOperator: boolean =
      list.tokens[index]?.kind === "operator" &&
      (isInfixOperator(list, index) || (followsOperand && list.isAttached(index)));
    if (isCast) {
      index = findTypeEnd(list, skipCastOperator(list, index)) + 1;
    } else if (isOperator) {
      index++;
      if (LOWER_PRECEDENCE.test(text)) start = index;
      else if (!HIGHER_PRECEDENCE.has(text)) start = undefined;
    } else if (KEYWORDS.has(text) || /^[,:;]$/.test(text)) {
      start = index = text === "try" ? skipCastOperator(list, index) : index + 1;
    } else {
      if (followsOperand) start = index;
      index = findOperandEnd(list, index) + 1;
      followsOperand = true;
      continue;
    }
    followsOperand = isCast;
  }
  return start;
}

/** Returns the index of the `case` or `catch` whose patterns include the token at `index`. */
function findPatternKeyword(list: TokenList, index: number, statement: Statement): number | undefined {
  const openIndex = findOpenBracket(list, index);
  const firstIndex = Math.max(statement.firstIndex, openIndex + 1);
  let keywordIndex: number | undefined;
  for (let current = firstIndex; current < index; current = list.skipBrackets(current) + 1) {
    const text = list.getText(current);
    if (text === "case" || text === "catch") keywordIndex = current;
    else if ([":", "=", "in", "where", "{"].includes(text)) keywordIndex = undefined;
  }
  const isNested = openIndex >= statement.firstIndex && list.getText(openIndex) === "(";
  return isNested ? findPatternKeyword(list, openIndex, statement) : keywordIndex;
}

/** Returns the value that the whole pattern from `firstIndex` to `lastIndex` is matched against. */
function findSubject(
  list: TokenList,
  firstIndex: number,
  lastIndex: number,
  statement: Statement,
): SourceRange | undefined {
  if (list.getText(lastIndex + 1) === "=") {
    const endIndex = findToken(list, lastIndex + 2, [",", "{", "else"]);
    return endIndex === undefined ? undefined : getTokenRange(list, lastIndex + 2, endIndex - 1);
  }
  const bodyIndex = findOpenBracket(list, firstIndex);
  const switchIndex = findToken(list, statement.firstIndex, ["switch"]);
  return switchIndex !== undefined && findToken(list, switchIndex, ["{"]) === bodyIndex
    ? getTokenRange(list, switchIndex + 1, bodyIndex - 1)
    : undefined;
}

/** Returns the cast whose `is` or `as` is at `index`. A coercion with `as` is not a cast. */
function readCast(source: SwiftSource, index: number): SourceCast | undefined {
  const list = source.tokens;
  const keyword = list.getText(index);
  if (keyword !== "is" && keyword !== "as") return undefined;
  if (list.getText(index - 1) === "." || list.getText(index + 1) === ":") return undefined;
  const typeIndex = skipCastOperator(list, index);
  const operatorRange = getTokenRange(list, index, typeIndex - 1);
  const statement = findEnclosingStatement(source, operatorRange.start);
  if (!statement) return undefined;
  const operator = getSourceText(source, operatorRange) as SourceCast["operator"];
  const lastIndex = findTypeEnd(list, typeIndex);
  const parts = { operator, operatorRange, target: getTokenRange(list, typeIndex, lastIndex), statement };
  const startIndex = findOperandStart(list, index, statement);
  let firstIndex = startIndex ?? index;
  if (typeIndex === index + 1 && findPatternKeyword(list, index, statement) !== undefined) {
    if (["let", "var"].includes(list.getText(firstIndex - 1))) firstIndex--;
    const operand = findSubject(list, firstIndex, lastIndex, statement);
    return { ...getTokenRange(list, firstIndex, lastIndex), ...parts, form: "pattern", operand };
  }
  if (operator === "as") return undefined;
  const operand = firstIndex < index ? getTokenRange(list, firstIndex, index - 1) : undefined;
  return { ...getTokenRange(list, firstIndex, lastIndex), ...parts, form: "expression", operand };
}

/** Returns the sequence of `for case pattern in sequence`, if `cast` is the whole pattern. */
export function findIteratedSequence(
  { tokens: list }: SwiftSource,
  cast: SourceCast,
): SourceRange | undefined {
  const [firstIndex, inIndex] = [list.findIndex(cast.start), list.findIndex(cast.end)];
  const isWholePattern = list.getText(firstIndex - 2) === "for" && list.getText(inIndex) === "in";
  const endIndex = isWholePattern ? findToken(list, inIndex, ["where", "{"]) : undefined;
  // With a trailing closure in the sequence, the first brace would not start the body.
  const bodyEnd = list.skipBrackets(findToken(list, inIndex, ["{"]) ?? -1);
  return endIndex !== undefined && bodyEnd === cast.statement.lastIndex
    ? getTokenRange(list, inIndex + 1, endIndex - 1)
    : undefined;
}

/** Returns the casts whose operators are in `range`, in source order. */
export function listCasts(source: SwiftSource, range: SourceRange): SourceCast[] {
  const firstIndex = source.tokens.findIndex(range.start);
  return source.tokens.getTokensIn(range).flatMap((_, offset) => readCast(source, firstIndex + offset) ?? []);
}

/**
 * Returns the cast of a site at `position`. The compiler locates most casts at their operator, and a pattern or an
 * `is` on an optional elsewhere in the cast. For any other position, the statement must have only one cast.
 */
export function findCastAt(source: SwiftSource, position: Position): SourceCast | undefined {
  const offset = source.lines.getOffset(position);
  const statement = findEnclosingStatement(source, offset);
  if (!statement) return undefined;
  const casts = listCasts(source, statement).filter((cast) => cast.statement.start === statement.start);
  const list = source.tokens;
  const index = list.findIndex(offset);
  // The compiler locates the pattern of an `if case` at its `if`.
  const hasConditions = ["if", "guard", "while"].includes(list.getText(index));
  const conditionsEnd = hasConditions
    ? list.tokens[findToken(list, index, ["{"]) ?? index]?.start
    : undefined;
  const candidates =
    conditionsEnd === undefined
      ? casts
      : casts.filter(({ start }) => offset < start && start < conditionsEnd);
  const containing = casts.filter(({ start, end }) => start <= offset && offset < end);
  return (
    casts.find(({ operatorRange }) => operatorRange.start === offset) ??
    (containing.length === 1 ? containing[0] : undefined) ??
    (candidates.length === 1 ? candidates[0] : undefined)
  );
}
