// A lexer for Swift source, with one mode for code, one for string literals and one for interpolations.
import { createToken, Lexer, type IToken, type ITokenConfig, type TokenType } from "chevrotain";
import { defineScannedToken, defineToken } from "../token.ts";
import {
  assignKind,
  LEXER_OPTIONS,
  LineComment,
  Punctuation,
  createSourceToken,
  Whitespace,
  type SourceToken,
  type SourceTokenKind,
} from "./tokens.ts";

/** The string literals that are open at the current offset, innermost last. */
const openStrings: { terminator: string; escape: string; isMultiline: boolean }[] = [];

const isLineBreak = (character: string): boolean => character === "\n" || character === "\r";

function matchAt(pattern: RegExp, text: string, offset: number): RegExpExecArray | null {
  pattern.lastIndex = offset;
  return pattern.exec(text);
}

/**
 * Returns the end offset of the block comment at `start`, or -1. Comments nest, and an unclosed comment
 * extends to the end of `text`.
 */
function scanBlockComment(text: string, start: number): number {
  if (!text.startsWith("/*", start)) return -1;
  let depth = 0;
  for (let offset = start; offset < text.length; offset++) {
    const change = text.startsWith("/*", offset) ? 1 : text.startsWith("*/", offset) ? -1 : 0;
    if (change === 0) continue;
    offset++;
    if ((depth += change) === 0) return offset + 1;
  }
  return text.length;
}

const EXTENDED_REGEX_START = /(#+)\/([ \t]*[\r\n])?/y;

/**
 * Returns the end offset of the `#/…/#` literal at `start`, or -1. It is multiline only if a line break
 * follows the opening delimiter.
 */
function scanExtendedRegex(text: string, start: number): number {
  const [opening, hashes, lineBreak] = matchAt(EXTENDED_REGEX_START, text, start) ?? [];
  if (opening === undefined) return -1;
  for (let offset = start + opening.length; offset < text.length; offset++) {
    if (text.startsWith(`/${hashes}`, offset)) return offset + `/${hashes}`.length;
    if (lineBreak === undefined && isLineBreak(text.charAt(offset))) return offset;
    if (text.charAt(offset) === "\\") offset++;
  }
  return text.length;
}

/**
 * Returns the end offset of the `/…/` literal at `start`, where an expression must be able to start. As in
 * the compiler, the slash is an operator, and the result is -1, if the literal would start or end with a
 * space, is not closed on its line, or has an unbalanced `)`.
 */
function scanBareRegex(text: string, start: number): number {
  if (" \t/*".includes(text.charAt(start + 1))) return -1;
  let [groupDepth, classDepth, endsWithSpace] = [0, 0, false];
  for (let offset = start + 1; offset < text.length; offset++) {
    const character = text.charAt(offset);
    if (isLineBreak(character)) return -1;
    // A second slash, or an asterisk, makes this slash the start of a comment.
    if (character === "/") return endsWithSpace || matchAt(/[/*]/y, text, offset + 1) ? -1 : offset + 1;
    endsWithSpace = character === " " || character === "\t";
    if (character === "\\") offset++;
    else if (character === "[") classDepth++;
    else if (character === "]") classDepth = Math.max(0, classDepth - 1);
    else if (classDepth === 0 && character === "(") groupDepth++;
    else if (classDepth === 0 && character === ")" && --groupDepth < 0) return -1;
  }
  return -1;
}

/** Whether an operator at `offset` has no operand to its left, and is not the name in a declaration. */
function isPrefixPosition(text: string, offset: number, tokens: IToken[]): boolean {
  const previous = tokens.at(-1);
  if (!previous) return true;
  if (previous.image === "func" || previous.image === "operator") return false;
  const isAdjacent = previous.startOffset + previous.image.length === offset;
  if (!isAdjacent || previous.tokenType === BlockComment) return true;
  // `scanOperator` ends a prefix operator before a regex literal, as in `!/a/`.
  return "([{,;:".includes(text.charAt(offset - 1)) || previous.tokenType === Operator;
}

function createCustomToken(
  kind: SourceTokenKind,
  name: string,
  scan: (text: string, start: number, tokens: IToken[]) => number,
  options: Partial<ITokenConfig> = {},
): TokenType {
  const matchToken = (text: string, start: number, tokens: IToken[]): [string] | null => {
    const end = scan(text, start, tokens);
    return end > start ? [text.slice(start, end)] : null;
  };
  return assignKind(kind, createToken({ name, pattern: matchToken, line_breaks: false, ...options }));
}

const SYMBOL = String.raw`(?:(?![/][/*])[-/=+!*%<>&|^~?]|(?![\0-\x7f])\p{Sm})`;
/** Matches an operator. Only an operator that starts with a dot can contain further dots. */
const OPERATOR = new RegExp(String.raw`\.(?:\.|${SYMBOL})*|${SYMBOL}+`, "uy");

function scanOperator(text: string, start: number, tokens: IToken[]): number {
  const operator = matchAt(OPERATOR, text, start)?.[0] ?? "";
  const slash = operator.indexOf("/", 1);
  const precedesRegex =
    slash !== -1 && isPrefixPosition(text, start, tokens) && scanBareRegex(text, start + slash) !== -1;
  return start + (precedesRegex ? slash : operator.length);
}

const WORD = /[@#]?(?:`[^`\r\n]+`|(?:[\w$]|(?![\s\p{Sm}])[^\0-\x7f])+)/uy;

function scanWord(text: string, start: number): number {
  return start + (matchAt(WORD, text, start)?.[0].length ?? 0);
}

const STRING_START = /(#*)("""(?=[ \t]*[\r\n])|")/y;

function scanStringStart(text: string, start: number): number {
  const [opening, hashes = "", quotes = ""] = matchAt(STRING_START, text, start) ?? [];
  if (opening === undefined) return -1;
  openStrings.push({ terminator: quotes + hashes, escape: `\\${hashes}`, isMultiline: quotes.length > 1 });
  return start + opening.length;
}

/** A line break ends a single-line literal that is not closed, so that the error does not affect other lines. */
function scanStringEnd(text: string, start: number): number {
  const { terminator = "", isMultiline = false } = openStrings.at(-1) ?? {};
  const isClosed = text.startsWith(terminator, start);
  if (!isClosed && (isMultiline || !isLineBreak(text.charAt(start)))) return -1;
  openStrings.pop();
  return start + (isClosed ? terminator.length : 1);
}

function scanInterpolationStart(text: string, start: number): number {
  const opening = `${openStrings.at(-1)?.escape}(`;
  return text.startsWith(opening, start) ? start + opening.length : -1;
}

function scanStringText(text: string, start: number): number {
  const { terminator = "", escape = "", isMultiline = false } = openStrings.at(-1) ?? {};
  let offset = start;
  for (; offset < text.length && !text.startsWith(terminator, offset); offset++) {
    if (!isMultiline && isLineBreak(text.charAt(offset))) break;
    if (!text.startsWith(escape, offset)) continue;
    const escaped = text.charAt(offset + escape.length);
    if (escaped === "(") break;
    offset += escape.length - Number(isLineBreak(escaped));
  }
  return Math.min(offset, text.length);
}

const BlockComment = assignKind("comment", defineScannedToken("BlockComment", "/", scanBlockComment));
const Operator = createCustomToken("operator", "Operator", scanOperator);

const CODE_TOKENS = [
  Whitespace,
  LineComment,
  BlockComment,
  assignKind("punctuation", defineToken("Separator", /[(){}[\],:;]/)),
  createCustomToken("string", "StringStart", scanStringStart, { push_mode: "string" }),
  assignKind("directive", defineToken("Directive", /#(?:if|elseif|else|endif)(?!\w)/)),
  assignKind("number", defineToken("Number", /\d\w*(?:\.\d\w*)?(?:[eEpP][-+]\d+)?/)),
  createCustomToken("word", "Word", scanWord),
  assignKind("regex", defineScannedToken("ExtendedRegex", "#", scanExtendedRegex)),
  createCustomToken("regex", "BareRegex", (text, start, tokens) =>
    text.charAt(start) === "/" && isPrefixPosition(text, start, tokens) ? scanBareRegex(text, start) : -1,
  ),
  Operator,
  Punctuation,
];

const MODES = {
  code: CODE_TOKENS,
  string: [
    createCustomToken("string", "StringEnd", scanStringEnd, { pop_mode: true }),
    createCustomToken("punctuation", "InterpolationStart", scanInterpolationStart, {
      push_mode: "interpolation",
    }),
    createCustomToken("string", "StringText", scanStringText),
  ],
  // Each open parenthesis is one level of the mode stack, so the last `)` returns to the string.
  interpolation: [
    createToken({ name: "NestedOpen", pattern: /\(/, push_mode: "interpolation" }),
    createToken({ name: "NestedClose", pattern: /\)/, pop_mode: true }),
    ...CODE_TOKENS,
  ],
};

let lexer: Lexer | undefined;

/** Returns every token of `text`, comments included. Any text is accepted, and only whitespace is omitted. */
export function tokenizeSwift(text: string): SourceToken[] {
  lexer ??= new Lexer({ modes: MODES, defaultMode: "code" }, { ...LEXER_OPTIONS, safeMode: true });
  openStrings.length = 0;
  return lexer.tokenize(text).tokens.map(createSourceToken);
}
