// The fixes that give an erased sequence or iterator a concrete or an opaque type, from where it is made to where it is used.
import type { IndexedBuild } from "../../analysis/indexed-build.ts";
import type { ErasedValueSource } from "../../model/construct.ts";
import { findOpenBracket } from "../../source/blocks.ts";
import { readErasedType, unwrapErasedValue } from "../../source/erased-initializer.ts";
import {
  findDeclaredType,
  findInitializedLocal,
  listParameterSpans,
  removeTypeAnnotation,
} from "../../source/signature-spans.ts";
import { OverlappingEditsError, type TextEdit } from "../../source/source-change.ts";
import type { DeclarationInFile, SwiftSource } from "../../source/swift-source.ts";
import { listNameUses, replaceSpan, type TokenSpan } from "../../source/token-spans.ts";
import type { ConstructSite } from "./construct-groups.ts";
import { rewriteErasedResult, type ResultStyle } from "./erased-result.ts";
import { createUnsafeFix, type Effect, type Fix } from "./fix.ts";
import { createSignatureEffect, findTokenAt, type TokenInFile } from "./signature-effect.ts";

/** The edits for one source of an erased value. */
interface Rewrite {
  edits: TextEdit[];
  effects: Effect[];
}

const TITLES: Record<ResultStyle, string> = {
  concrete: "the concrete type",
  public: "the concrete type, made public,",
  struct: "an iterator struct",
  opaque: "an opaque type",
  "iterator-sequence": "an opaque sequence",
};

/** Returns the indexes of the uses of the variable `name` in `span` that call `next()`. */
function listNextCalls({ tokens: list }: SwiftSource, span: TokenSpan, name: string): number[] {
  return listNameUses(list, span, name).filter(
    (index) => list.getText(index + 1) === "." && list.getText(index + 2) === "next",
  );
}

/**
 * Adapts the local variable that the expression at `index` initializes. It loses an erased type annotation, and it
 * becomes a `var` if it is advanced, because only the `next()` of `AnyIterator` is nonmutating.
 */
function adaptLocal({ source, index }: TokenInFile): TextEdit[] {
  const local = findInitializedLocal(source, index);
  if (!local) return [];
  const list = source.tokens;
  const { keyword, keywordOffset, name } = local.declaration;
  const [keywordIndex, type] = [list.findIndex(keywordOffset), findDeclaredType(local)];
  const blockIndex = findOpenBracket(list, keywordIndex);
  const scope = { first: index, last: blockIndex < 0 ? list.tokens.length : list.skipBrackets(blockIndex) };
  const isAdvanced = keyword === "let" && listNextCalls(source, scope, name).length > 0;
  return [
    ...(type && readErasedType(source, type) ? [removeTypeAnnotation(source, type)] : []),
    ...(isAdvanced ? [replaceSpan(source, { first: keywordIndex, last: keywordIndex }, "var")] : []),
  ];
}

/** Returns the declaration of the function or computed property that `origin` names. */
function findDeclaration(
  { name, function: fn }: ErasedValueSource,
  silgen: IndexedBuild,
): DeclarationInFile | undefined {
  const location = fn?.declaredAt;
  if (location)
    return name.kind
      ? undefined
      : silgen.program.sources.get(location.file)?.findDeclaration("member", name.base, location);
  const owner = silgen.findUserType(name.owner);
  const [member, ...overloads] = owner?.type.listMembers(name.base) ?? [];
  return owner && member && overloads.length === 0 ? silgen.findMemberSyntax(owner, member) : undefined;
}

function rewriteResult(
  origin: ErasedValueSource,
  style: ResultStyle,
  silgen: IndexedBuild,
): Rewrite | undefined {
  const syntax = findDeclaration(origin, silgen);
  const edits = syntax && rewriteErasedResult(syntax, style, silgen);
  if (!edits) return undefined;
  const calls = silgen
    .listCallsByName(origin.name)
    .filter(({ callee }) => callee.labels === origin.name.labels);
  const module = origin.function?.module ?? silgen.findUserType(origin.name.owner)?.module.name ?? null;
  return {
    edits: calls.flatMap(({ location }) => findTokenAt(location, silgen) ?? []).flatMap(adaptLocal),
    effects: [createSignatureEffect(syntax, module, edits)],
  };
}

function rewriteParameter(origin: ErasedValueSource, silgen: IndexedBuild): Rewrite | undefined {
  const syntax = findDeclaration(origin, silgen);
  const parameter = syntax && listParameterSpans(syntax).find(({ name }) => name === origin.parameter);
  const erased = parameter && readErasedType(syntax.source, parameter.type);
  // The caller of a function that takes an `AnyIterator` sees it advance, which a copy would not do.
  if (!erased || erased.name === "AnyIterator") return undefined;
  const edit = replaceSpan(syntax.source, parameter.type, erased.opaqueType);
  return { edits: [], effects: [createSignatureEffect(syntax, origin.function?.module ?? null, [edit])] };
}

function rewriteInitializer({ location }: ErasedValueSource, silgen: IndexedBuild): Rewrite | undefined {
  const token = findTokenAt(location, silgen);
  const value = token && unwrapErasedValue(token.source, token.index);
  if (!value) return undefined;
  const { source } = token;
  const needsParentheses =
    value.isArgument && source.tokens.getText(value.last + 1) === "." && /\.\.[.<]| [-+?]+ /.test(value.text);
  return {
    edits: [
      replaceSpan(source, value, needsParentheses ? `(${value.text})` : value.text),
      ...adaptLocal(token),
    ],
    effects: [],
  };
}

/** Returns the fixes for the erased type `typeName` that `sites` consume, in order of preference. */
export function listErasureFixes(
  sites: ConstructSite<"erasure">[],
  typeName: string,
  silgen: IndexedBuild,
): Fix[] {
  const origins = [...new Set(sites.flatMap(({ construct }) => construct.sources))];
  const hasResult = origins.some(({ kind }) => kind === "result");
  const styles: ResultStyle[] = hasResult
    ? ["concrete", "public", "struct", "opaque", "iterator-sequence"]
    : ["opaque"];
  return styles.flatMap((style) => {
    const rewrite = (origin: ErasedValueSource): Rewrite | undefined => {
      if (origin.kind === "parameter") return rewriteParameter(origin, silgen);
      return origin.kind === "initializer"
        ? rewriteInitializer(origin, silgen)
        : rewriteResult(origin, style, silgen);
    };
    const rewrites = origins.flatMap((origin) => {
      const result = rewrite(origin);
      return result ? { ...result, kind: origin.kind } : [];
    });
    if (style !== "opaque" && !rewrites.some(({ kind }) => kind === "result")) return [];
    // A generic parameter gains nothing while every caller still passes an erased value.
    if (rewrites.every(({ kind }) => kind === "parameter")) return [];
    const effects = rewrites.flatMap((result) => result.effects);
    const valueNote = "a copy of an iterator may no longer share its position with the original";
    const addsApi =
      style === "public" || (style === "struct" && effects.some(({ isExported }) => isExported));
    const exposes = effects[0]
      ? `The type of ${effects[0].declaration.name} changes${addsApi ? " to one that becomes public API" : ""}, so clients that rely on ${typeName} may no longer compile, and ${valueNote}.`
      : `The value's uses may select other overloads, and ${valueNote}.`;
    const title = `Use ${TITLES[effects.length > 0 ? style : "concrete"]} in place of ${typeName}`;
    try {
      return createUnsafeFix(
        title,
        exposes,
        rewrites.flatMap(({ edits }) => edits),
        effects,
      );
    } catch (error) {
      // One erased value can be inside another's initializer.
      if (error instanceof OverlappingEditsError) return [];
      throw error;
    }
  });
}
