// The fixes that change a declared type, so that a collection needs no conversion.
import { getTypeKey, type ConvertedParameter } from "../../analysis/converted-argument.ts";
import type { IndexedBuild } from "../../analysis/indexed-build.ts";
import {
  findBodySpan,
  findDeclaredType,
  findInitializedLocal,
  listParameterSpans,
  listReturnedSpans,
  removeTypeAnnotation,
} from "../../source/signature-spans.ts";
import type { DeclarationInFile } from "../../source/swift-source.ts";
import { getSpanText, replaceSpan, type TokenSpan } from "../../source/token-spans.ts";
import type { ConstructSite } from "./construct-groups.ts";
import { createUnsafeFix, type Fix } from "./fix.ts";
import { createSignatureEffect, findTokenAt } from "./signature-effect.ts";

type ConversionSite = ConstructSite<"conversion">;

/** Whether `syntax` has a cast. With a concrete element type, the compiler may warn that its result is constant. */
function hasCast({ source, declaration }: DeclarationInFile): boolean {
  return source.tokens
    .getTokensIn(declaration)
    .some(({ kind, text }) => kind === "word" && /^[ai]s$/.test(text));
}

/** Returns `[some P]` for `[any P]` or `[P]`, and the same for a dictionary's value. Other types have no such form. */
function makeElementOpaque(type: string): string | undefined {
  const [, prefix, element] = /^(\[(?:[^:]+: )?)(?:any )?([^[\]()?:]+)\]$/.exec(type) ?? [];
  return element && `${prefix}some ${element}]`;
}

/** Returns the fixes that give the parameter `target` the type that all of `sites` convert, or make it generic. */
export function listParameterTypeFixes(
  sites: ConversionSite[],
  { name, parameter, syntax, module }: ConvertedParameter,
): Fix[] {
  const span = syntax && listParameterSpans(syntax).find((other) => other.name === parameter.name)?.type;
  const [site] = sites;
  if (!syntax || !span || !site) return [];
  const declaredType = getSpanText(syntax.source.tokens, span);
  if (declaredType.endsWith("...")) return [];
  const createFix = (type: string, exposes: string): Fix => {
    const newType = type + (/[?!]$/.exec(declaredType)?.[0] ?? "");
    return createUnsafeFix(
      `Give the parameter ${parameter.name} of ${name.display} the type ${newType}`,
      exposes,
      [],
      [createSignatureEffect(syntax, module, [replaceSpan(syntax.source, span, newType)])],
    );
  };
  const { from, to } = site.construct;
  const fixes: Fix[] = [];
  if (sites.every(({ construct }) => construct.from === from) && !hasCast(syntax))
    fixes.push(
      createFix(
        from,
        `${name.display} no longer accepts every ${to}, and its body may select other overloads.`,
      ),
    );
  // An existential does not conform to its protocols, so it cannot be the argument of `some P`.
  const opaqueType = sites.some(({ construct }) => /\bany\b/.test(construct.from))
    ? undefined
    : makeElementOpaque(to);
  if (opaqueType)
    fixes.push(
      createFix(
        opaqueType,
        `${name.display} becomes generic, so the elements of each argument must have one type.`,
      ),
    );
  return fixes;
}

/** Returns the fix for a conversion that initializes a local constant, or is the only result of a function. */
export function listDeclaredTypeFixes(
  { location, sourceFunction, construct: { from, to } }: ConversionSite,
  silgen: IndexedBuild,
): Fix[] {
  const token = findTokenAt(location, silgen);
  if (!token) return [];
  const { source, index } = token;
  const list = source.tokens;
  const declaration = source.findEnclosingDeclaration(list.tokens[index]?.start ?? 0);
  if (!declaration || hasCast({ source, declaration })) return [];
  const findConvertedType = (syntax: DeclarationInFile): TokenSpan | undefined => {
    const span = findDeclaredType(syntax);
    const text = span ? getSpanText(list, span) : "";
    return !/[?!]$/.test(text) && getTypeKey(text) === getTypeKey(to) ? span : undefined;
  };
  const local = findInitializedLocal(source, index);
  if (local) {
    const [span, { name }] = [findConvertedType(local), local.declaration];
    const exposes = `${name} has the type ${from}, so its uses may select other overloads.`;
    return span
      ? [
          createUnsafeFix(`Remove the type annotation of ${name}`, exposes, [
            removeTypeAnnotation(source, span),
          ]),
        ]
      : [];
  }
  const syntax = { source, declaration };
  const [span, body] = [findConvertedType(syntax), findBodySpan(syntax)];
  const [result, ...others] = body ? listReturnedSpans(list, body) : [];
  if (!span || !result || others.length > 0 || index < result.first || index > result.last) return [];
  const { display } = sourceFunction.name;
  return [
    createUnsafeFix(
      `Make ${display} return ${from}`,
      `Callers of ${display} get ${from}, and may select other overloads.`,
      [],
      [createSignatureEffect(syntax, sourceFunction.module, [replaceSpan(source, span, from)])],
    ),
  ];
}
