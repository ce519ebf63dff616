// Reads and edits a type annotation that is an existential, or an array of existentials.
import { getSourceText, listCasts } from "./expressions.ts";
import { getSpanRange, getSpanText, replaceSpan, type TokenSpan } from "./token-spans.ts";
import type { Binding } from "./bindings.ts";
import type { TextEdit } from "./source-change.ts";
import type { SwiftSource } from "./swift-source.ts";

export interface ExistentialAnnotation {
  isInout: boolean;
  isArray: boolean;
  /** The tokens of `any P`, or of `P`. */
  existential: TokenSpan;
}

/** Reads the type of `binding` if it is `any protocol`, `[any protocol]` or `Array<any protocol>`, with or without `any`. */
export function readExistentialAnnotation(
  { source: { tokens: list }, type }: Binding,
  protocol: string,
): ExistentialAnnotation | undefined {
  if (!type) return undefined;
  const isInout = list.getText(type.first) === "inout";
  const firstIndex = type.first + Number(isInout);
  const openingCount = list.getText(firstIndex) === "[" ? 1 : list.getText(firstIndex) === "Array" ? 2 : 0;
  const isArray = openingCount > 0;
  const existential = { first: firstIndex + openingCount, last: type.last - Number(isArray) };
  const isMatch =
    getSpanText(list, existential).replace(/^any\s+/, "") === protocol &&
    (!isArray || /^[\]>]$/.test(list.getText(type.last)));
  return isMatch ? { isInout, isArray, existential } : undefined;
}

/** Returns the edit that replaces the expression `span` with a name, and removes parentheses that only group it. */
export function replaceWithName(source: SwiftSource, { first, last }: TokenSpan, name: string): TextEdit {
  const list = source.tokens;
  const isCall = list.isAttached(first - 1) && /[\w)\]>?]$/.test(list.getText(first - 2));
  const margin = Number(list.getText(first - 1) === "(" && list.getText(last + 1) === ")" && !isCall);
  return replaceSpan(source, { first: first - margin, last: last + margin }, name);
}

/** Removes `as! type` from each `name as! type` at the token indexes `uses`. */
export function removeForcedCasts(source: SwiftSource, uses: number[], type: string): TextEdit[] {
  const list = source.tokens;
  return uses.flatMap((index) => {
    const [cast] = listCasts(source, getSpanRange(list, { first: index + 1, last: index + 1 }));
    if (
      cast?.operator !== "as!" ||
      cast.start !== list.tokens[index]?.start ||
      getSourceText(source, cast.target) !== type
    )
      return [];
    return replaceWithName(source, { first: index, last: list.findIndex(cast.end) - 1 }, list.getText(index));
  });
}
