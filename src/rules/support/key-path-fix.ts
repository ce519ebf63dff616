// The fixes that replace key paths with closures.
import type { IndexedBuild } from "../../analysis/indexed-build.ts";
import { getOutermostName } from "../../model/name.ts";
import { findOpenBracket } from "../../source/blocks.ts";
import {
  formatClosureType,
  formatKeyPathClosure,
  readKeyPathLiteral,
} from "../../source/key-path-literal.ts";
import { findBodySpan, findDeclaredType, listParameterSpans } from "../../source/signature-spans.ts";
import type { TextEdit } from "../../source/source-change.ts";
import type { SwiftSource } from "../../source/swift-source.ts";
import type { TokenList } from "../../source/token-list.ts";
import {
  findPostfixStart,
  getSpanText,
  hasCommentIn,
  listArgumentSpans,
  listNameUses,
  mayBeInCondition,
  replaceSpan,
  replaceWithClosure,
  type TokenSpan,
} from "../../source/token-spans.ts";
import type { ConstructSite } from "./construct-groups.ts";
import { createUnsafeFix, type Fix } from "./fix.ts";
import { createSignatureEffect, findTokenAt, type TokenInFile } from "./signature-effect.ts";

type KeyPathSite = ConstructSite<"key-path">;

/** The standard library has `<` for tuples of up to this many elements. */
const MAX_TUPLE_LENGTH = 6;

const isDefined = <Value>(value: Value | undefined): value is Value => value !== undefined;

function replaceLiteral({ source, index }: TokenInFile, keepsRoot = false): TextEdit | undefined {
  const literal = readKeyPathLiteral(source.tokens, index);
  const closure = literal && formatKeyPathClosure(literal, keepsRoot);
  return closure === undefined || !literal ? undefined : replaceWithClosure(source, literal, closure);
}

/** Returns the fixes for literals that are used as functions. The second keeps root types, which inference may need. */
export function listClosureFixes(sites: KeyPathSite[], silgen: IndexedBuild): Fix[] {
  const tokens = sites.flatMap(({ construct }) => findTokenAt(construct.literal, silgen) ?? []);
  const hasRoot = tokens.some(({ source, index }) => readKeyPathLiteral(source.tokens, index)?.root);
  return (hasRoot ? [false, true] : [false]).flatMap((keepsRoot) => {
    const edits = tokens.flatMap((token) => replaceLiteral(token, keepsRoot) ?? []);
    if (edits.length === 0) return [];
    return createUnsafeFix(
      `Write a closure${keepsRoot ? " with a typed parameter" : ""} in place of ${edits.length > 1 ? "each" : "the"} key path`,
      "A closure may select another overload, and it reads the arguments of any subscript on each call instead of once.",
      edits,
    );
  });
}

/** Replaces `value[keyPath: name]`, whose `name` is the token at `index`, with `name(value)`. */
function replaceApplication(source: SwiftSource, index: number): TextEdit | undefined {
  const list = source.tokens;
  const openIndex = index - 3;
  const isApplication =
    list.getText(openIndex) === "[" &&
    list.getText(index - 2) === "keyPath" &&
    list.getText(index + 1) === "]";
  if (!isApplication) return undefined;
  const first = findPostfixStart(list, openIndex - 1);
  const value = getSpanText(list, { first, last: openIndex - 1 });
  // An optional chain would skip the application, and an application inside `value` needs its own edit.
  if (/[?]|keyPath:/.test(value) || !/^[\p{L}_$([]/u.test(value)) return undefined;
  return replaceSpan(source, { first, last: index + 1 }, `${list.getText(index)}(${value})`);
}

/** Returns the fixes for a function that only applies its `KeyPath` parameters, to which every caller passes literals. */
export function listParameterFixes({ location, sourceFunction }: KeyPathSite, silgen: IndexedBuild): Fix[] {
  const source = findTokenAt(location, silgen)?.source;
  const declaration = location && source?.findEnclosingDeclaration(source.lines.getOffset(location));
  if (!source || declaration?.keyword !== "func") return [];
  const [syntax, list, name] = [
    { source, declaration },
    source.tokens,
    getOutermostName(sourceFunction.name),
  ];
  const body = findBodySpan(syntax);
  const directCalls = new Set(silgen.listDirectCalls(sourceFunction.symbol));
  const calls = silgen
    .listCallsByName(name)
    .filter(({ callee, origin }) => callee.labels === name.labels && origin === "source")
    // An overload, such as the standard library's `sorted(by:)`, can have the same name and labels.
    .filter((call) => call.calleeSymbol === undefined || directCalls.has(call));
  const parameters = listParameterSpans(syntax);
  const replacements = parameters.flatMap((parameter) => {
    const type = formatClosureType(getSpanText(list, parameter.type));
    if (!body || type === undefined) return [];
    const hasLabel = ({ label }: { label: string }): boolean => label === parameter.label;
    const uses = listNameUses(list, body, parameter.name).map((index) => replaceApplication(source, index));
    const literals = calls.map((call) => {
      const callee = findTokenAt(call.location, silgen);
      const ordinal = parameters.filter(hasLabel).indexOf(parameter);
      const argument =
        callee && listArgumentSpans(callee.source.tokens, callee.index + 1).filter(hasLabel)[ordinal];
      return argument && replaceLiteral({ source: callee.source, index: argument.first });
    });
    const edits = [...uses, ...literals];
    return uses.length > 0 && literals.length > 0 && edits.every(isDefined)
      ? { span: parameter.type, type, edits }
      : [];
  });
  if (replacements.length === 0) return [];
  // A use in a closure that outlives the call needs `@escaping`: that of a lazy sequence, or one that is returned.
  const resultType = findDeclaredType(syntax);
  const mayEscape =
    source.listNames(declaration).has("lazy") || (resultType && getSpanText(list, resultType).includes("->"));
  return (mayEscape ? ["", "@escaping "] : [""]).map((attribute) =>
    createUnsafeFix(
      `Make ${name.display} take ${attribute ? "an escaping" : "a"} closure in place of a key path`,
      `Callers of ${name.display} can still pass a key path literal, but no longer a key path value.`,
      replacements.flatMap(({ edits }) => edits),
      [
        createSignatureEffect(
          syntax,
          sourceFunction.module,
          replacements.map(({ span, type }) => replaceSpan(source, span, attribute + type)),
        ),
      ],
    ),
  );
}

/** Reads `KeyPathComparator(\.a)`, which may have a literal `order`. Returns undefined for any other expression. */
function readComparator(
  list: TokenList,
  { first, last }: TokenSpan,
): { components: string; isReversed: boolean } | undefined {
  if (list.getText(first) !== "KeyPathComparator" || list.skipBrackets(first + 1) !== last) return undefined;
  const [keyPath, order, ...others] = listArgumentSpans(list, first + 1);
  const components = keyPath && readKeyPathLiteral(list, keyPath.first)?.components;
  const direction = order ? getSpanText(list, order) : ".forward";
  return components !== undefined && others.length === 0 && /^\.(?:forward|reverse)$/.test(direction)
    ? { components, isReversed: direction === ".reverse" }
    : undefined;
}

/** Replaces the `using:` argument of the `sort` or `sorted` call around the comparator at `index` with a closure. */
function replaceComparators({ source, index }: TokenInFile): TextEdit | undefined {
  const list = source.tokens;
  const bracketIndex = findOpenBracket(list, index);
  const isArray = list.getText(bracketIndex) === "[";
  const openIndex = isArray ? findOpenBracket(list, bracketIndex) : bracketIndex;
  const parentheses = { first: openIndex, last: list.skipBrackets(openIndex) };
  const [argument, ...others] = listArgumentSpans(list, openIndex);
  if (!/^sort(?:ed)?$/.test(list.getText(openIndex - 1)) || argument?.label !== "using") return undefined;
  if (others.length > 0 || hasCommentIn(list, parentheses)) return undefined;
  if (isArray && (argument.first !== bracketIndex || argument.last !== list.skipBrackets(bracketIndex)))
    return undefined;
  const keys = (isArray ? listArgumentSpans(list, bracketIndex) : [argument]).map((span) =>
    readComparator(list, span),
  );
  if (!keys.every(isDefined) || keys.length > MAX_TUPLE_LENGTH) return undefined;
  const isDescending = keys.every(({ isReversed }) => isReversed);
  const [left, right] = [false, true].map((isRight) => {
    const values = keys.map(
      ({ components, isReversed }) => `$${Number(isRight !== (isReversed && !isDescending))}${components}`,
    );
    return values.length > 1 ? `(${values.join(", ")})` : values.join("");
  });
  const closure = `{ ${left} ${isDescending ? ">" : "<"} ${right} }`;
  return replaceSpan(
    source,
    parentheses,
    mayBeInCondition(source, openIndex) ? `(by: ${closure})` : ` ${closure}`,
  );
}

export function listComparatorFixes(sites: KeyPathSite[], silgen: IndexedBuild): Fix[] {
  const edits = sites.flatMap(({ location }) => {
    const token = findTokenAt(location, silgen);
    return (token && replaceComparators(token)) ?? [];
  });
  const exposes = "The closure uses the keys' own comparison operators, which may order NaN differently.";
  return edits.length > 0
    ? [createUnsafeFix("Sort with a closure in place of KeyPathComparator", exposes, edits)]
    : [];
}
