// Finds the parameters, the declared type and the returned expressions of a Swift declaration.
import { stripBackticks } from "../../grammar/swift/types.ts";
import type { TextEdit } from "./source-change.ts";
import { findStatementEnd, skipGenericClause } from "./statements.ts";
import type { DeclarationInFile, SwiftSource } from "./swift-source.ts";
import type { TokenList } from "./token-list.ts";
import { getBracketContents, listStatementSpans, replaceSpan, type TokenSpan } from "./token-spans.ts";

interface ParameterSpan {
  /** `_` if the parameter has no argument label. */
  label: string;
  name: string;
  type: TokenSpan;
}

const CONTROL_KEYWORDS = new Set([
  "if",
  "guard",
  "switch",
  "for",
  "while",
  "do",
  "repeat",
  "case",
  "default",
]);

const isVariable = ({ declaration: { keyword } }: DeclarationInFile): boolean =>
  keyword === "let" || keyword === "var";

/** Returns the span of the type that starts at `first`, and ends before the token at `endIndex` at the latest. */
function readType(list: TokenList, first: number, endIndex: number): TokenSpan {
  let next = first;
  while (next < endIndex && !/^(?:[,={;]|where)$/.test(list.getText(next)))
    next = list.skipBrackets(skipGenericClause(list, next)) + 1;
  return { first, last: next - 1 };
}

/** Returns the index of the parenthesis that opens the parameters of a function, an initializer or a subscript. */
function findParameterClause({ source: { tokens: list }, declaration }: DeclarationInFile): number {
  let index = list.findIndex(declaration.keywordOffset);
  while (index < list.tokens.length && list.getText(index) !== "(")
    index = skipGenericClause(list, index) + 1;
  return index;
}

export function listParameterSpans(syntax: DeclarationInFile): ParameterSpan[] {
  if (isVariable(syntax)) return [];
  const list = syntax.source.tokens;
  const { first, last } = getBracketContents(list, findParameterClause(syntax));
  const parameters: ParameterSpan[] = [];
  for (let index = first; index <= last; index = list.skipBrackets(index) + 1) {
    if (list.getText(index) !== ":") continue;
    const name = stripBackticks(list.getText(index - 1));
    const label = list.tokens[index - 2]?.kind === "word" ? list.getText(index - 2) : name;
    const type = readType(list, index + 1, last + 1);
    parameters.push({ label, name, type });
    index = type.last;
  }
  return parameters;
}

/** Returns the result type of a function, or the type annotation of a variable. */
export function findDeclaredType(syntax: DeclarationInFile): TokenSpan | undefined {
  const list = syntax.source.tokens;
  const endIndex = list.findIndex(syntax.declaration.end);
  if (isVariable(syntax)) {
    const colonIndex = list.findIndex(syntax.declaration.keywordOffset) + 2;
    return list.getText(colonIndex) === ":" ? readType(list, colonIndex + 1, endIndex) : undefined;
  }
  for (let index = findParameterClause(syntax); index < endIndex; index = list.skipBrackets(index) + 1)
    if (list.getText(index) === "->") return readType(list, index + 1, endIndex);
  return undefined;
}

/** Returns the expression that initializes a variable. */
export function findInitialValue(syntax: DeclarationInFile): TokenSpan | undefined {
  const { source, declaration } = syntax;
  const list = source.tokens;
  const equalsIndex = (findDeclaredType(syntax)?.last ?? list.findIndex(declaration.keywordOffset) + 1) + 1;
  if (!isVariable(syntax) || list.getText(equalsIndex) !== "=") return undefined;
  const last = list.findIndex(declaration.end) - 1;
  return { first: equalsIndex + 1, last: list.getText(last) === ";" ? last - 1 : last };
}

/** Returns the local variable whose initial value directly contains the token at `index`, outside any brackets. */
export function findInitializedLocal(source: SwiftSource, index: number): DeclarationInFile | undefined {
  const list = source.tokens;
  const offset = list.tokens[index]?.start ?? 0;
  const declaration = source.declarations.findLast(({ start, end }) => start <= offset && offset < end);
  const value = declaration && !declaration.owner && findInitialValue({ source, declaration });
  if (!value) return undefined;
  let current = value.first;
  while (current < index) current = list.skipBrackets(current) + 1;
  return current === index ? { source, declaration } : undefined;
}

export function removeTypeAnnotation(source: SwiftSource, { first, last }: TokenSpan): TextEdit {
  return replaceSpan(source, { first: first - 1, last }, "");
}

/** Returns the statements of a function, or of a computed property that has only a getter. */
export function findBodySpan({ source, declaration }: DeclarationInFile): TokenSpan | undefined {
  const list = source.tokens;
  const offset = source.findSignatureEnd(declaration);
  if (offset === declaration.end) return undefined;
  const body = getBracketContents(list, list.findIndex(offset));
  if (list.getText(body.first) !== "get" || list.getText(body.first + 1) !== "{") return body;
  return list.skipBrackets(body.first + 1) === body.last
    ? getBracketContents(list, body.first + 1)
    : undefined;
}

function listReturnOperands(list: TokenList, block: TokenSpan): TokenSpan[] {
  return listStatementSpans(list, block).flatMap(({ first, last }) => {
    const isControl = CONTROL_KEYWORDS.has(list.getText(first));
    const operands: TokenSpan[] = [];
    for (let index = first; index <= last; index = list.skipBrackets(index) + 1) {
      if (list.getText(index) === "return") {
        const end = findStatementEnd(list, index + 1);
        return [...operands, { first: index + 1, last: list.getText(end) === ";" ? end - 1 : end }];
      }
      if (isControl && list.getText(index) === "{")
        operands.push(...listReturnOperands(list, getBracketContents(list, index)));
    }
    return operands;
  });
}

/** Returns the expressions that `body` returns, explicitly or as its only statement. Those of its closures are omitted. */
export function listReturnedSpans(list: TokenList, body: TokenSpan): TokenSpan[] {
  const operands = listReturnOperands(list, body);
  const statements = listStatementSpans(list, body);
  return operands.length === 0 && statements.length === 1 ? statements : operands;
}
