// Rewrites a call of the initializer of `AnySequence`, `AnyIterator` or a sibling as an expression with a concrete type.
import { findToken } from "./blocks.ts";
import { getIndentation } from "./formatting.ts";
import { findDeclaredType, findInitialValue } from "./signature-spans.ts";
import { applyEdits, SourceChange } from "./source-change.ts";
import { skipGenericClause } from "./statements.ts";
import type { SwiftSource } from "./swift-source.ts";
import type { TokenList } from "./token-list.ts";
import {
  getSpanText,
  hasCommentIn,
  isDeclaringUse,
  listArgumentSpans,
  listNameUses,
  listStatementSpans,
  replaceSpan,
  type TokenSpan,
} from "./token-spans.ts";

const ERASED_TYPE_NAME = /^Any(?:Iterator|Sequence|(?:Bidirectional|RandomAccess)?Collection)$/;

export interface ErasedType {
  name: string;
  element: string;
  /** Such as `some Sequence<Int>`. */
  opaqueType: string;
}

interface ErasedInitializer extends TokenSpan {
  typeName: string;
  /** The wrapped value, or the closure with its braces. */
  argument: TokenSpan;
  isClosure: boolean;
}

/** The span is what `text` replaces. */
export interface UnwrappedValue extends TokenSpan {
  text: string;
  /** Whether `text` is the initializer's argument. If not, it is both a sequence and an iterator. */
  isArgument: boolean;
}

/** A variable that only the closure of an `AnyIterator` uses. */
interface StateVariable {
  name: string;
  value: string;
}

interface Closure {
  /** The statements. */
  body: TokenSpan;
  /** The names in the capture list. */
  captures: string[];
  /** The result clause of the signature, such as ` -> Int?`, or empty. */
  result: string;
}

/** An `AnyIterator { … }` that a function returns. The span has its statement and those of `variables`. */
export interface ClosureIterator extends TokenSpan, Closure {
  variables: StateVariable[];
}

/** Reads the initializer call that starts at `first`. `contextualType` is the type that `.init` stands for. */
function readInitializer(list: TokenList, first: number, contextualType = ""): ErasedInitializer | undefined {
  const isImplicit = list.getText(first) === "." && list.getText(first + 1) === "init";
  const typeName = isImplicit ? contextualType : list.getText(first);
  if (!ERASED_TYPE_NAME.test(typeName)) return undefined;
  const hasClause = isImplicit || list.getText(first + 1).startsWith("<");
  const openIndex = hasClause ? skipGenericClause(list, first + 1) + 1 : first + 1;
  const last = list.skipBrackets(openIndex);
  const [argument] =
    list.getText(openIndex) === "{" ? [{ first: openIndex, last }] : listArgumentSpans(list, openIndex);
  return argument && { first, last, typeName, argument, isClosure: list.getText(argument.first) === "{" };
}

/** Reads a closure with no parameters. Returns undefined if its capture list has anything but names. */
function readClosure(list: TokenList, { first, last }: TokenSpan): Closure | undefined {
  const hasCaptures =
    list.getText(first + 1) === "[" && /^(?:in|\()$/.test(list.getText(list.skipBrackets(first + 1) + 1));
  const captures = hasCaptures ? listArgumentSpans(list, first + 1) : [];
  if (captures.some((span) => span.first < span.last)) return undefined;
  const start = hasCaptures ? list.skipBrackets(first + 1) + 1 : first + 1;
  const hasParameterClause = list.getText(start) === "(" && list.getText(start + 1) === ")";
  const inIndex = hasCaptures || hasParameterClause ? (findToken(list, start, ["in"]) ?? first) : first;
  return {
    body: { first: inIndex + 1, last: last - 1 },
    captures: captures.map((span) => getSpanText(list, span)),
    result: inIndex > start + 2 ? ` ${getSpanText(list, { first: start + 2, last: inIndex - 1 })}` : "",
  };
}

/** Reads `statements` as `var name = value`. Returns undefined if one is anything else, or a value uses one of them. */
function readStateVariables(source: SwiftSource, statements: TokenSpan[]): StateVariable[] | undefined {
  const list = source.tokens;
  const variables: StateVariable[] = [];
  for (const statement of statements) {
    const declaration = source.declarations.find(
      ({ start }) => start === list.tokens[statement.first]?.start,
    );
    const value = declaration?.keyword === "var" && findInitialValue({ source, declaration });
    if (!value || variables.some(({ name }) => listNameUses(list, value, name).length > 0)) return undefined;
    for (let index = value.first; index <= value.last; index = list.skipBrackets(index) + 1)
      if (list.getText(index) === ",") return undefined;
    const [type, text] = [findDeclaredType({ source, declaration }), getSpanText(list, value)];
    const operand = /\s/.test(text) ? `(${text})` : text;
    variables.push({
      name: declaration.name,
      value: type ? `${operand} as ${getSpanText(list, type)}` : text,
    });
  }
  return variables;
}

/** Returns the `sequence(state:next:)` call for a closure iterator, indented as its first statement. */
function formatUnfoldSequence(
  source: SwiftSource,
  { first, body, captures, result, variables }: ClosureIterator,
): string | undefined {
  const list = source.tokens;
  const isTuple = variables.length > 1;
  const uses = isTuple ? variables.flatMap(({ name }) => listNameUses(list, body, name)) : [];
  if (
    uses.some((index) => isDeclaringUse(list, index)) ||
    (isTuple && listNameUses(list, body, "state").length > 0)
  )
    return undefined;
  const { edits } = new SourceChange(
    uses.map((index) => replaceSpan(source, { first: index, last: index }, `state.${list.getText(index)}`)),
  );
  const range = { start: list.tokens[body.first - 1]?.end ?? 0, end: list.tokens[body.last + 1]?.end ?? 0 };
  const [oldIndentation, newIndentation] = [body.first - 1, first].map((index) =>
    getIndentation(source, list.tokens[index]?.start ?? 0),
  );
  const text = applyEdits(source.text, edits, range).replaceAll(`\n${oldIndentation}`, `\n${newIndentation}`);
  const [state, parameter] = isTuple
    ? [`(${variables.map(({ name, value }) => `${name}: ${value}`).join(", ")})`, "state"]
    : [variables[0]?.value ?? "()", variables[0]?.name ?? "_"];
  const captureList = captures.length > 0 ? `[${captures.join(", ")}] ` : "";
  const isShadowed = source.declarations.some(({ name }) => name === "sequence");
  return `${isShadowed ? "Swift." : ""}sequence(state: ${state}) { ${captureList}${parameter}${result} in${text}`;
}

/** Returns the expression of `statement`, without any `return`. */
const skipReturn = (list: TokenList, { first, last }: TokenSpan): TokenSpan => ({
  first: first + Number(list.getText(first) === "return"),
  last,
});

/**
 * Returns the closure iterator that ends `statements`, with the variables directly before it. It can be inside an
 * `AnySequence { … }`, which then must have nothing else.
 */
export function findClosureIterator(source: SwiftSource, statements: TokenSpan): ClosureIterator | undefined {
  const list = source.tokens;
  const spans = listStatementSpans(list, statements);
  const result = spans.pop();
  const initializer = result && readInitializer(list, skipReturn(list, result).first, "AnyIterator");
  if (!result || !initializer?.isClosure || initializer.last !== result.last) return undefined;
  const closure = readClosure(list, initializer.argument);
  if (!closure) return undefined;
  const { body } = closure;
  if (initializer.typeName === "AnySequence") {
    const inner = findClosureIterator(source, body);
    const losesComment = hasCommentIn(list, { first: result.first, last: body.first });
    return inner?.first === body.first && !losesComment
      ? { ...inner, ...result, captures: [...closure.captures, ...inner.captures] }
      : undefined;
  }
  const declarations = spans.slice(spans.findLastIndex(({ first }) => list.getText(first) !== "var") + 1);
  const variables = readStateVariables(source, declarations);
  const first = declarations[0]?.first ?? result.first;
  if (!variables || hasCommentIn(list, { first, last: initializer.argument.first })) return undefined;
  return { ...closure, first, last: result.last, variables };
}

/** Returns the `sequence(state:next:)` call that replaces the closure iterator which ends `statements`. */
export function unwrapClosureIterator(
  source: SwiftSource,
  statements: TokenSpan,
): UnwrappedValue | undefined {
  const iterator = findClosureIterator(source, statements);
  const text = iterator && formatUnfoldSequence(source, iterator);
  if (!iterator || text === undefined) return undefined;
  const keyword = /^(?:var|return)$/.test(source.tokens.getText(iterator.first)) ? "return " : "";
  return { first: iterator.first, last: iterator.last, text: keyword + text, isArgument: false };
}

/** Returns the replacement for an `AnySequence` whose closure is one expression. Each iteration copies that iterator. */
function unwrapIteratorFactory(
  list: TokenList,
  { first, last, argument }: ErasedInitializer,
): UnwrappedValue | undefined {
  const body = readClosure(list, argument)?.body;
  const [statement, ...others] = body ? listStatementSpans(list, body) : [];
  if (!statement || others.length > 0 || hasCommentIn(list, { first, last })) return undefined;
  const expression = skipReturn(list, statement);
  const iterator = readInitializer(list, expression.first);
  if (iterator && (iterator.isClosure || iterator.last !== expression.last)) return undefined;
  return {
    first,
    last,
    text: `IteratorSequence(${getSpanText(list, iterator?.argument ?? expression)})`,
    isArgument: false,
  };
}

/** Returns the replacement for the initializer call that starts at `first`, or undefined if there is none. */
export function unwrapErasedValue(
  source: SwiftSource,
  first: number,
  contextualType?: string,
): UnwrappedValue | undefined {
  const list = source.tokens;
  const initializer = readInitializer(list, first, contextualType);
  if (!initializer) return undefined;
  const { last, argument, typeName, isClosure } = initializer;
  if (!isClosure) {
    const losesComment =
      hasCommentIn(list, { first, last: argument.first }) ||
      hasCommentIn(list, { first: argument.last, last });
    const [oldIndentation, newIndentation] = [argument.first, first].map((index) =>
      getIndentation(source, list.tokens[index]?.start ?? 0),
    );
    const text = getSpanText(list, argument).replaceAll(`\n${oldIndentation}`, `\n${newIndentation}`);
    return losesComment ? undefined : { first, last, text, isArgument: true };
  }
  const value = unwrapClosureIterator(source, { first, last });
  return value ?? (typeName === "AnySequence" ? unwrapIteratorFactory(list, initializer) : undefined);
}

/** Reads a type such as `AnySequence<Int>`, and returns its name and the opaque type with the same element. */
export function readErasedType({ tokens }: SwiftSource, span: TokenSpan): ErasedType | undefined {
  const [, name = "", element = ""] = /^(\w+)<(.*)>$/s.exec(getSpanText(tokens, span)) ?? [];
  const protocol = name === "AnyIterator" ? "IteratorProtocol" : name.slice("Any".length);
  return ERASED_TYPE_NAME.test(name)
    ? { name, element, opaqueType: `some ${protocol}<${element}>` }
    : undefined;
}
