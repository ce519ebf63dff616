// Hashes the body of a Swift or C++ function, so that the hash is unchanged by renaming and reformatting.
import { createHash } from "node:crypto";
import { tokenizeCxx } from "../../grammar/source/cxx-lexer.ts";
import type { SourceToken } from "../../grammar/source/tokens.ts";
import { normalizeLineBreaks, type Position } from "./line-index.ts";
import { SwiftSource } from "./swift-source.ts";
import { TokenList } from "./token-list.ts";

const HASH_LENGTH = 8;

/** The keywords, which `hashTokens` does not normalize as identifiers. */
const KEYWORDS = new Set(
  (
    "as async await break case catch continue default defer do else false for func goto guard if in is let nil " +
    "nullptr repeat return switch throw true try var where while"
  ).split(" "),
);

export interface BodyHashes {
  body: string;
  shape: string;
}

export const hashWords = (words: string[]): string =>
  createHash("sha256").update(words.join(" ")).digest("hex").slice(0, HASH_LENGTH);

/**
 * Hashes `tokens`, with each identifier replaced by the index of its first occurrence. The text of string literals
 * is omitted, since it can contain identifiers.
 */
function hashTokens(tokens: SourceToken[]): string {
  const nameIndexes = new Map<string, number>();
  const normalize = ({ kind, text }: SourceToken): string => {
    if (kind === "string") return '"';
    if (kind !== "word" || KEYWORDS.has(text)) return text;
    if (!nameIndexes.has(text)) nameIndexes.set(text, nameIndexes.size);
    return `$${nameIndexes.get(text)}`;
  };
  const normalized = tokens.filter(({ text }) => text !== ";").map(normalize);
  return hashWords(normalized);
}

/**
 * Hashes the keywords, operators, numbers, braces and square brackets of `tokens`. They stay the same when a parameter
 * becomes `self`, or a method becomes a property.
 */
function hashShape(tokens: SourceToken[]): string {
  const isKept = ({ kind, text }: SourceToken): boolean =>
    kind === "word" ? KEYWORDS.has(text) && text !== "return" : kind !== "string" && !/^[().,:;]$/.test(text);
  return hashWords(tokens.filter(isKept).map(({ text }) => text));
}

/** Returns the tokens of the member or top-level declaration that contains `offset`, from its opening brace if it has one. */
function findSwiftBody(source: SwiftSource, offset: number): SourceToken[] | undefined {
  const declaration = source.findEnclosingDeclaration(offset);
  if (!declaration) return undefined;
  const list = source.tokens;
  const [firstIndex, endIndex] = [list.findIndex(declaration.keywordOffset), list.findIndex(declaration.end)];
  let braceIndex = firstIndex;
  while (braceIndex < endIndex && list.getText(braceIndex) !== "{")
    braceIndex = list.skipBrackets(braceIndex) + 1;
  return list.tokens.slice(braceIndex < endIndex ? braceIndex : firstIndex, endIndex);
}

/** Returns the outermost block that follows a parameter list and ends after `offset`. */
function findCxxBody(list: TokenList, offset: number): SourceToken[] | undefined {
  let hasParameters = false;
  for (let index = 0; index < list.tokens.length; index++) {
    const text = list.getText(index);
    const closingIndex = list.skipBrackets(index);
    if (text === "{" && hasParameters && (list.tokens[closingIndex]?.end ?? 0) > offset)
      return list.tokens.slice(index, closingIndex + 1);
    if (text === "(" || (text === "{" && hasParameters)) index = closingIndex;
    if (text === "(") hasParameters = true;
    else if (text === ";" || text === "{") hasParameters = false;
  }
  return undefined;
}

/** Returns a function that hashes the body around a position in `sourceText`. It returns undefined outside any declaration. */
export function createBodyHasher(
  file: string,
  sourceText: string,
): (position: Position) => BodyHashes | undefined {
  const text = normalizeLineBreaks(file, sourceText);
  const source = file.endsWith(".swift") ? new SwiftSource(file, text) : undefined;
  const list = source?.tokens ?? new TokenList(text, tokenizeCxx(text));
  return (position) => {
    const offset = list.lines.getOffset(position);
    const body = source ? findSwiftBody(source, offset) : findCxxBody(list, offset);
    return body && { body: hashTokens(body), shape: hashShape(body) };
  };
}
