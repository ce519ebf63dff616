// Rewrites a function or a computed property that returns an erased sequence or iterator.
import { getAccessLevel, isApi, isPrivate, isPublic } from "../../analysis/access.ts";
import type { IndexedBuild } from "../../analysis/indexed-build.ts";
import { addModifier } from "../../source/declaration-edits.ts";
import {
  readErasedType,
  unwrapClosureIterator,
  unwrapErasedValue,
  type ErasedType,
  type UnwrappedValue,
} from "../../source/erased-initializer.ts";
import { isFirstOnLine } from "../../source/formatting.ts";
import { extractIteratorStruct } from "../../source/iterator-struct.ts";
import { findBodySpan, findDeclaredType, listReturnedSpans } from "../../source/signature-spans.ts";
import type { TextEdit } from "../../source/source-change.ts";
import type { DeclarationInFile, SwiftSource } from "../../source/swift-source.ts";
import { replaceSpan, type TokenSpan } from "../../source/token-spans.ts";
import { getAccessModifiers } from "./signature-effect.ts";

/**
 * The type that a function returns after the fix. `public` is the concrete type, made public. `struct` is a new type
 * with the code of an iterator's closure. `iterator-sequence` is for an `AnyIterator` that callers also use as a sequence.
 */
export type ResultStyle = "concrete" | "public" | "struct" | "opaque" | "iterator-sequence";

const WITNESS_NAMES = ["next", "makeIterator", "Element", "Iterator"];

const isConcrete = (style: ResultStyle): boolean => style === "concrete" || style === "public";

/** A result type, and the edits of the body that make the function return it. */
interface NewResult {
  type: string;
  edits: TextEdit[];
}

/** Makes a type public, with the members that witness `IteratorProtocol` or `Sequence` in its file. */
function makeTypePublic(syntax: DeclarationInFile, qualifiedName: string): TextEdit[] {
  const witnesses = WITNESS_NAMES.flatMap((name) => syntax.source.findMembers(qualifiedName, name));
  return [syntax, ...witnesses].flatMap((member) => {
    const { source, declaration } = member;
    if (isApi(getAccessModifiers(member))) return [];
    const modifier = declaration.modifiers.find(
      ({ name, argument }) => !argument && /^(?:internal|(?:file)?private|package)$/.test(name),
    );
    return modifier
      ? { source, range: { start: modifier.start, end: modifier.end }, newText: "public" }
      : addModifier(member, "public");
  });
}

/**
 * Returns the user's type that all of `values` initialize. It must be as visible as the function `syntax`, or with
 * `makesPublic` be less visible than that public function.
 */
function findConcreteType(
  values: UnwrappedValue[],
  syntax: DeclarationInFile,
  element: string,
  makesPublic: boolean,
  silgen: IndexedBuild,
): NewResult | undefined {
  const spellings = new Set(
    values.map(({ text }) => /^([\p{L}\d_.]+(?:<.*>)?)\((?:[^()]|\([^()]*\))*\)$/u.exec(text)?.[1]),
  );
  const [spelling] = spellings;
  if (spellings.size > 1 || spelling === undefined) return undefined;
  const userType =
    silgen.findUserType(`${syntax.declaration.owner}.${spelling}`) ?? silgen.findUserType(spelling);
  const typeSyntax = userType && silgen.findTypeSyntax(userType);
  if (!typeSyntax) return undefined;
  const getVisibility = (declaration: DeclarationInFile): number =>
    Number(isPublic(getAccessModifiers(declaration))) - Number(isPrivate(getAccessModifiers(declaration)));
  const isHidden = getVisibility(typeSyntax) < getVisibility(syntax);
  if (isHidden !== makesPublic || (makesPublic && !isApi(getAccessModifiers(syntax)))) return undefined;
  // An inferred generic argument is usually the element. The compiler rejects the type if it is not.
  const type =
    typeSyntax.declaration.isGeneric && !spelling.endsWith(">") ? `${spelling}<${element}>` : spelling;
  return { type, edits: makesPublic ? makeTypePublic(typeSyntax, userType.type.name) : [] };
}

/** Makes `typealias Iterator` name `concreteType`. Without one, removes the alias, which the compiler then infers. */
function updateIteratorAlias(
  { source, declaration }: DeclarationInFile,
  concreteType: string | undefined,
): TextEdit[] {
  if (declaration.name !== "makeIterator") return [];
  const { tokens: list, lines } = source;
  return source.findMembers(declaration.owner ?? "", "Iterator").flatMap(({ declaration: alias }) => {
    const type = { first: list.findIndex(alias.keywordOffset) + 3, last: list.findIndex(alias.end) - 1 };
    if (alias.keyword !== "typealias" || !readErasedType(source, type)) return [];
    if (concreteType) return replaceSpan(source, type, concreteType);
    const lineEnd = /^[ \t]*\r?\n/.exec(source.text.slice(alias.end))?.[0];
    const range =
      lineEnd && isFirstOnLine(source, alias.start)
        ? { start: lines.getLineStart(lines.getLineNumber(alias.start)), end: alias.end + lineEnd.length }
        : { start: alias.start, end: alias.end };
    return { source, range, newText: "" };
  });
}

/** Returns the replacements for all the results of `body`, or undefined if one is not an initializer call of `typeName`. */
function unwrapResults(source: SwiftSource, body: TokenSpan, typeName: string): UnwrappedValue[] | undefined {
  const results = listReturnedSpans(source.tokens, body);
  const stateful = results.length === 1 && unwrapClosureIterator(source, body);
  if (stateful) return [stateful];
  const values = results.flatMap(({ first, last }) => {
    const value = unwrapErasedValue(source, first, typeName);
    return value?.last === last ? value : [];
  });
  return values.length > 0 && values.length === results.length ? values : undefined;
}

function unwrapBody(
  syntax: DeclarationInFile,
  body: TokenSpan,
  erased: ErasedType,
  style: ResultStyle,
  silgen: IndexedBuild,
): NewResult | undefined {
  const { source, declaration } = syntax;
  const values = unwrapResults(source, body, erased.name);
  const isSequence = style === "iterator-sequence";
  if (!values || (isSequence && (erased.name !== "AnyIterator" || declaration.name === "makeIterator")))
    return undefined;
  const opaqueType = isSequence ? `some Sequence<${erased.element}> & IteratorProtocol` : erased.opaqueType;
  const result = isConcrete(style)
    ? findConcreteType(values, syntax, erased.element, style === "public", silgen)
    : { type: opaqueType, edits: [] };
  const edits = values.map((value) =>
    replaceSpan(
      source,
      value,
      isSequence && value.isArgument ? `IteratorSequence(${value.text})` : value.text,
    ),
  );
  return result && { type: result.type, edits: [...result.edits, ...edits] };
}

function extractStruct(
  syntax: DeclarationInFile,
  body: TokenSpan,
  { element }: ErasedType,
  silgen: IndexedBuild,
): NewResult | undefined {
  const { source, declaration } = syntax;
  const owner = silgen.findUserType(declaration.owner ?? "");
  const isInvalidOwner =
    declaration.owner !== "" && (!owner || owner.type.declaration?.keyword === "protocol");
  if (isInvalidOwner || listReturnedSpans(source.tokens, body).length !== 1) return undefined;
  const members = [...source.listNames(declaration)].flatMap((name): [string, string | undefined][] => {
    const member = owner?.type.listMembers(name).find(({ keyword }) => /^(?:let|var|func)$/.test(keyword));
    return member && !member.modifiers.includes("static") ? [[name, member.types[0]]] : [];
  });
  const isSequence = declaration.name !== "makeIterator";
  const prefix = isSequence ? declaration.name.replace(/^(?:make|get|list)(?=\p{Lu})|Iterator$/gu, "") : "";
  const name = `${prefix.charAt(0).toUpperCase()}${prefix.slice(1)}Iterator`;
  const level = getAccessLevel(getAccessModifiers(syntax));
  const access = level === "internal" ? "" : `${level === "open" ? "public" : level} `;
  const edits = extractIteratorStruct(syntax, body, {
    name,
    access,
    element,
    isSequence,
    members: new Map(members),
  });
  return edits && { type: name, edits };
}

/** Returns the edits that make `syntax` return a type of the kind `style`, or undefined if it has no such form. */
export function rewriteErasedResult(
  syntax: DeclarationInFile,
  style: ResultStyle,
  silgen: IndexedBuild,
): TextEdit[] | undefined {
  const [span, body] = [findDeclaredType(syntax), findBodySpan(syntax)];
  const erased = span && readErasedType(syntax.source, span);
  if (!erased || !body) return undefined;
  const result =
    style === "struct"
      ? extractStruct(syntax, body, erased, silgen)
      : unwrapBody(syntax, body, erased, style, silgen);
  return (
    result && [
      replaceSpan(syntax.source, span, result.type),
      ...result.edits,
      ...updateIteratorAlias(syntax, isConcrete(style) ? result.type : undefined),
    ]
  );
}
