// The functions that call a closure argument once for each element.
import { findToken } from "./blocks.ts";
import { ExecutionContexts, type RepeatedParameter } from "./execution-contexts.ts";
import { createWordSet } from "./statements.ts";
import type { SwiftSource } from "./swift-source.ts";

export const LIBRARY_ITERATIONS = createWordSet(
  "map flatMap compactMap filter forEach reduce allSatisfy mapValues compactMapValues sort sorted min max " +
    "contains first last firstIndex lastIndex count drop prefix split partition removeAll elementsEqual starts " +
    "lexicographicallyPrecedes merge merging Dictionary sequence concurrentPerform",
);

/** Returns the functions of `source` that use their last parameter, a closure, in a loop. */
export function findIteratingFunctions(source: SwiftSource): [name: string, parameter: RepeatedParameter][] {
  const { tokens } = source;
  let contexts: ExecutionContexts | undefined;
  return source.declarations.flatMap(
    ({ keyword, keywordOffset, end, name }): [string, RepeatedParameter][] => {
      const openIndex =
        keyword === "func" ? findToken(tokens, tokens.findIndex(keywordOffset), ["("]) : undefined;
      if (openIndex === undefined) return [];
      const closingIndex = tokens.skipBrackets(openIndex);
      let colon = openIndex;
      for (let index = openIndex + 1; index < closingIndex; index = tokens.skipBrackets(index) + 1)
        if (tokens.getText(index) === ":") colon = index;
      if (findToken(tokens, colon + 1, ["->"]) === undefined) return [];
      contexts ??= new ExecutionContexts(tokens, (index) =>
        LIBRARY_ITERATIONS.has(tokens.getText(index)) ? "closure" : undefined,
      );
      const isAutoclosure = tokens.tokens
        .slice(colon, closingIndex)
        .some(({ text }) => /^@?autoclosure$/.test(text));
      for (let index = closingIndex; index < tokens.findIndex(end); index++)
        if (
          tokens.getText(index) === tokens.getText(colon - 1) &&
          contexts.getContext(index).loops.length > 0
        )
          return [[name, isAutoclosure ? "autoclosure" : "closure"]];
      return [];
    },
  );
}
