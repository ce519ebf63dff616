// The tokens that the lexers for Swift and C++ source have in common.
import { Lexer, type IToken, type TokenType } from "chevrotain";
import { defineToken } from "../token.ts";

export type SourceTokenKind =
  /** An identifier or a keyword. In Swift it may be in backticks, or start with `@` or `#`. */
  | "word"
  | "number"
  | "operator"
  /** A bracket, a comma, a colon, a semicolon, or a character that belongs to no other kind. */
  | "punctuation"
  /** A delimiter of a string literal, or its text up to the next interpolation. */
  | "string"
  | "regex"
  | "comment"
  /** `#if`, `#else` and the like. The tokens of a Swift condition follow; a C++ directive is one token. */
  | "directive";

export interface SourceToken {
  kind: SourceTokenKind;
  text: string;
  /** Offsets in UTF-16 code units. `end` is exclusive. */
  start: number;
  end: number;
}

const kinds = new Map<TokenType, SourceTokenKind>();

/** Registers `type` as a token of `kind`, and returns it. */
export function assignKind(kind: SourceTokenKind, type: TokenType): TokenType {
  kinds.set(type, kind);
  return type;
}

export const Whitespace = defineToken("Whitespace", /[ \t\r\n\v\f\0\u00a0\ufeff]+/, { group: Lexer.SKIPPED });
export const LineComment = assignKind("comment", defineToken("LineComment", /\/\/[^\r\n]*/));
/** Matches any code unit, so that no input is a lexical error. It must be last in its mode. */
export const Punctuation = assignKind(
  "punctuation",
  // oxlint-disable-next-line no-control-regex
  defineToken("Punctuation", /[\u0000-\uffff]/),
);

/** Line and column tracking is off: `LineIndex` computes those only for the offsets that need them. */
export const LEXER_OPTIONS = { positionTracking: "onlyOffset", skipValidations: true } as const;

export function createSourceToken({ tokenType, image, startOffset }: IToken): SourceToken {
  const kind = kinds.get(tokenType) ?? "punctuation";
  return { kind, text: image, start: startOffset, end: startOffset + image.length };
}
