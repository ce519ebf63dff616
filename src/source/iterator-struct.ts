// Writes the struct that replaces the closure of an `AnyIterator`. Its properties are what the closure captures.
import { findClosureIterator, type ClosureIterator } from "./erased-initializer.ts";
import { getIndentation, insertLinesAbove } from "./formatting.ts";
import { findDeclaredType, findInitialValue, listParameterSpans } from "./signature-spans.ts";
import { applyEdits, SourceChange, type TextEdit } from "./source-change.ts";
import type { DeclarationInFile, SwiftSource } from "./swift-source.ts";
import {
  getSpanRange,
  getSpanText,
  isDeclaringUse,
  listNameUses,
  replaceSpan,
  type TokenSpan,
} from "./token-spans.ts";

interface IteratorStructRequest {
  name: string;
  /** The access modifier with a space after it, or empty. */
  access: string;
  element: string;
  isSequence: boolean;
  /** The instance members of the type that contains the function, each with its type if it is a property. */
  members: ReadonlyMap<string, string | undefined>;
}

interface Property {
  keyword: "let" | "var";
  name: string;
  type: string | undefined;
  value: string;
}

/** The name of the property that stores the function's `self`. */
const BASE_NAME = "base";

/**
 * Returns the likely type of `expression`, from its first operand and the `types` of the names in scope. The struct's
 * initializer receives the expression, so the compiler rejects a wrong result.
 */
function inferType(expression: string, types: ReadonlyMap<string, string | undefined>): string | undefined {
  const [, operand = ""] = /^(?:self\.)?(\S+)(?: &?[-+*/%] .*)?$/s.exec(expression) ?? [];
  if (/^-?\d[\d_]*$|\.count$/.test(operand)) return /\d\.\d/.test(expression) ? undefined : "Int";
  if (/^-?\d+\.\d+$/.test(operand)) return "Double";
  if (/^(?:true|false)$/.test(operand)) return "Bool";
  const [name = "", member, ...others] = operand.split(".");
  const type = types.get(name);
  if (type === undefined || others.length > 0) return undefined;
  if (member === undefined) return type;
  if (member === "startIndex" || member === "endIndex")
    return /^\[[^:]*\]$/.test(type) ? "Int" : `${type}.Index`;
  return member === "makeIterator()" ? `${type}.Iterator` : undefined;
}

/** Returns the parameters and the local variables that `iterator` captures, or undefined if one stays mutable outside it. */
function listCaptures(
  syntax: DeclarationInFile,
  iterator: ClosureIterator,
  members: IteratorStructRequest["members"],
): Property[] | undefined {
  const { source, declaration } = syntax;
  const list = source.tokens;
  const types = new Map(members);
  const captures = new Map<string, Property>();
  const declare = (property: Property): void => {
    types.set(property.name, property.type);
    captures.set(property.name, property);
  };
  for (const name of iterator.captures)
    if (name !== "self") declare({ keyword: "let", name, type: members.get(name), value: name });
  for (const { name, type } of listParameterSpans(syntax))
    declare({
      keyword: "let",
      name,
      type: getSpanText(list, type).replace(/^@escaping\s+/, ""),
      value: name,
    });
  for (const local of source.declarations) {
    if (local.start <= declaration.start || local.end > getSpanRange(list, iterator.body).start) continue;
    const [annotation, value] = [findDeclaredType, findInitialValue].map((findSpan) => {
      const span = findSpan({ source, declaration: local });
      return span && getSpanText(list, span);
    });
    const { name } = local;
    const isState = iterator.variables.some((variable) => variable.name === name);
    if (!isState && local.keyword !== "let" && listNameUses(list, iterator.body, name).length > 0)
      return undefined;
    const type = annotation ?? inferType(value ?? "", types);
    declare({ keyword: isState ? "var" : "let", name, type, value: (isState && value) || name });
  }
  return [...captures.values()].filter(({ name }) => listNameUses(list, iterator.body, name).length > 0);
}

/** Returns the lines of `body` after `edits`, with its comments and without its own indentation. */
function listBodyLines(source: SwiftSource, { first, last }: TokenSpan, edits: TextEdit[]): string[] {
  const { tokens } = source.tokens;
  const range = { start: tokens[first - 1]?.end ?? 0, end: tokens[last + 1]?.start ?? 0 };
  const indentation = getIndentation(source, tokens[first]?.start ?? 0);
  return applyEdits(source.text, new SourceChange(edits).edits, range)
    .trim()
    .split(/\r?\n/)
    .map((line) => (line.startsWith(indentation) ? line.slice(indentation.length) : line));
}

/** Returns the offset of the comments directly above the declaration at `offset`, or `offset` if there are none. */
function findCommentStart(source: SwiftSource, offset: number): number {
  const comment = source.tokens.comments.findLast(({ end }) => end <= offset);
  const isAttached =
    comment &&
    /^\/(?:\/\/|\*\*)/.test(comment.text) &&
    /^\r?\n[ \t]*$/.test(source.text.slice(comment.end, offset));
  return isAttached ? findCommentStart(source, comment.start) : offset;
}

/** Returns the edits that make the function `syntax`, whose statements are `body`, return a new struct. */
export function extractIteratorStruct(
  syntax: DeclarationInFile,
  body: TokenSpan,
  { name, access, element, isSequence, members }: IteratorStructRequest,
): TextEdit[] | undefined {
  const { source, declaration } = syntax;
  const list = source.tokens;
  const iterator = findClosureIterator(source, body);
  const properties = iterator && listCaptures(syntax, iterator, members);
  // A type that is declared beside the function cannot use the function's generic parameters.
  if (!properties || declaration.isGeneric || declaration.owner === undefined) return undefined;
  const isCaptured = (identifier: string): boolean =>
    properties.some((property) => property.name === identifier);
  const selfUses = ["self", ...members.keys()]
    .filter((member) => !isCaptured(member))
    .flatMap((member) => listNameUses(list, iterator.body, member));
  if (isCaptured("next") || selfUses.some((index) => isDeclaringUse(list, index))) return undefined;
  if (selfUses.length > 0) {
    if (
      isCaptured(BASE_NAME) ||
      (source.listNames(getSpanRange(list, iterator.body)).has(BASE_NAME) && !members.has(BASE_NAME))
    )
      return undefined;
    properties.unshift({ keyword: "let", name: BASE_NAME, type: declaration.owner, value: "self" });
  }
  if (properties.some(({ type }) => type === undefined)) return undefined;
  const selfEdits = selfUses.map((index) => {
    const text = list.getText(index);
    return replaceSpan(
      source,
      { first: index, last: index },
      text === "self" ? BASE_NAME : `${BASE_NAME}.${text}`,
    );
  });
  const lines = [
    `${access}struct ${name}: ${isSequence ? "Sequence, " : ""}IteratorProtocol {`,
    ...properties.map((property) => `\t${property.keyword} ${property.name}: ${property.type}`),
    ...(properties.length > 0 ? [""] : []),
    `\t${access.endsWith("private ") ? "" : access}mutating func next() -> ${/^(?:any|some) |->|&/.test(element) ? `(${element})` : element}? {`,
    ...listBodyLines(source, iterator.body, selfEdits).map((line) => line && `\t\t${line}`),
    "\t}",
    "}",
    "",
  ];
  const initializer = `${name}(${properties.map((property) => `${property.name}: ${property.value}`).join(", ")})`;
  const keyword = iterator.first > body.first || list.getText(iterator.first) === "return" ? "return " : "";
  return [
    insertLinesAbove(source, findCommentStart(source, declaration.start), lines),
    replaceSpan(source, iterator, keyword + initializer),
  ];
}
