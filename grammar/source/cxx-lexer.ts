// A lexer for C++ source, precise enough to find comments and to match brackets.
import { Lexer } from "chevrotain";
import { defineScannedToken, defineToken } from "../token.ts";
import {
  assignKind,
  LEXER_OPTIONS,
  LineComment,
  Punctuation,
  createSourceToken,
  Whitespace,
  type SourceToken,
} from "./tokens.ts";

const RAW_STRING_START = /(?:u8|[uUL])?R"([^\s()\\]{0,16})\(/y;

function scanRawString(text: string, start: number): number {
  RAW_STRING_START.lastIndex = start;
  const [opening, delimiter] = RAW_STRING_START.exec(text) ?? [];
  if (opening === undefined) return -1;
  const terminator = `)${delimiter}"`;
  const offset = text.indexOf(terminator, start + opening.length);
  return offset === -1 ? text.length : offset + terminator.length;
}

const TOKENS = [
  Whitespace,
  LineComment,
  assignKind("comment", defineToken("BlockComment", /\/\*[\s\S]*?(?:\*\/|(?![\s\S]))/)),
  assignKind("string", defineScannedToken("RawString", "uULR", scanRawString)),
  assignKind("string", defineToken("Quoted", /"(?:\\[\s\S]|[^"\\\n])*"|'(?:\\[\s\S]|[^'\\\n])*'/)),
  // A directive ends before a comment, which may be an allow comment.
  assignKind("directive", defineToken("Directive", /#(?:\\\r?\n|"[^"\n]*"|\/(?![/*])|[^\r\n/])*/)),
  assignKind("number", defineToken("Number", /\d(?:'?[\w.])*/)),
  assignKind("word", defineToken("Word", /[\w$\u00a1-\ufefe]+/)),
  assignKind("operator", defineToken("Operator", /::|(?:[-=+!*%<>&|^~?.]|\/(?![/*]))+/)),
  Punctuation,
];

let lexer: Lexer | undefined;

/** Returns every token of `text`, comments included. Any text is accepted, and only whitespace is omitted. */
export function tokenizeCxx(text: string): SourceToken[] {
  lexer ??= new Lexer(TOKENS, { ...LEXER_OPTIONS, safeMode: true });
  return lexer.tokenize(text).tokens.map(createSourceToken);
}
