import { Lexer, type TokenType } from "chevrotain";
import { findGroupEnd } from "../brackets.ts";
import { defineScannedToken, defineToken } from "../token.ts";

/** Category of every token but `Attachment`. Rules consume it to skip the unused part of a line. */
export const Any = defineToken("Any", Lexer.NA);
/**
 * Category for linkages, calling conventions, flags and attributes. They are not listed, as each LLVM release
 * adds more.
 */
export const Modifier = defineToken("Modifier", Lexer.NA, { categories: Any });

const defineCodeToken = (name: string, pattern: RegExp | string): TokenType =>
  defineToken(name, pattern, { categories: Any });

const Whitespace = defineToken("Whitespace", /[ \t]+|;[^]*/, { group: Lexer.SKIPPED });
export const Attachment = defineToken("Attachment", /,? ?![a-z][\w.]* !\d+/);

export const Local = defineCodeToken("Local", /%(?:[-\w$.]+|"[^"]*")/);
export const Global = defineCodeToken("Global", /@(?:[-\w$.]+|"[^"]*")/);
export const Metadata = defineScannedToken(
  "Metadata",
  "!",
  (text, start) => {
    const head = /!(?:"[^"]*"|\w*)/y;
    head.lastIndex = start;
    head.test(text);
    return "({".includes(text.charAt(head.lastIndex) || " ")
      ? findGroupEnd(text, head.lastIndex)
      : head.lastIndex;
  },
  { categories: Any },
);

export const SimpleType = defineCodeToken(
  "SimpleType",
  /(?:void|label|metadata|token|opaque|x86_mmx|x86_amx)\b/,
);
export const IntegerType = defineCodeToken("IntegerType", /i\d+\b/);
export const FloatType = defineCodeToken(
  "FloatType",
  /(?:half|bfloat|float|double|fp128|x86_fp80|ppc_fp128)\b/,
);
export const PointerType = defineCodeToken("PointerType", /ptr\b(?: addrspace\(\d+\))?/);
export const TargetType = defineCodeToken("TargetType", /target\("[^"]*"/);
export const Length = defineCodeToken("Length", /(?:vscale x )?\d+ x /);
export const Ellipsis = defineCodeToken("Ellipsis", "...");

export const Call = defineCodeToken("Call", /(?:call|invoke|callbr)\b/);
export const Expression = defineCodeToken(
  "Expression",
  /(?:getelementptr|inttoptr|ptrtoint|bitcast|addrspacecast|trunc|add|sub|mul|xor|shl)\b/,
);
export const To = defineCodeToken("To", /to\b/);
export const Equals = defineCodeToken("Equals", "=");
export const Literal = defineCodeToken(
  "Literal",
  /(?:null|undef|poison|true|false|none|zeroinitializer)\b|c"[^"]*"|asm [\w ]*"[^"]*", "[^"]*"|0x\w+|-?\d+\.\d*(?:e[-+]?\d+)?|(?:blockaddress|splat ?)\([^)]*\)/,
);
export const Integer = defineCodeToken("Integer", /-?\d+/);

const WORD = /(?:align|cc) \d+|[a-z_][\w.]*|#\d+|"[^"]*"(?:="[^"]*")?/iy;
const Word = defineScannedToken(
  "Word",
  '"#_abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ',
  (text, start) => {
    WORD.lastIndex = start;
    if (!WORD.test(text)) return -1;
    return text.charAt(WORD.lastIndex) === "(" && text.charAt(start) !== '"'
      ? findGroupEnd(text, WORD.lastIndex)
      : WORD.lastIndex;
  },
  { categories: Modifier },
);

export const OpenPacked = defineCodeToken("OpenPacked", /<\{/);
export const Comma = defineCodeToken("Comma", ",");
export const OpenParen = defineCodeToken("OpenParen", "(");
export const CloseParen = defineCodeToken("CloseParen", ")");
export const OpenBracket = defineCodeToken("OpenBracket", "[");
export const CloseBracket = defineCodeToken("CloseBracket", "]");
export const OpenBrace = defineCodeToken("OpenBrace", "{");
export const CloseBrace = defineCodeToken("CloseBrace", "}");
export const OpenAngle = defineCodeToken("OpenAngle", "<");
export const CloseAngle = defineCodeToken("CloseAngle", ">");
const Punctuation = defineCodeToken("Punctuation", /[*:|$]/);

export const LLVM_TOKENS: TokenType[] = [
  Attachment,
  Whitespace,
  Local,
  Global,
  Metadata,
  SimpleType,
  IntegerType,
  FloatType,
  PointerType,
  TargetType,
  Length,
  Ellipsis,
  Call,
  Expression,
  To,
  Literal,
  Integer,
  Word,
  Equals,
  OpenPacked,
  Comma,
  OpenParen,
  CloseParen,
  OpenBracket,
  CloseBracket,
  OpenBrace,
  CloseBrace,
  OpenAngle,
  CloseAngle,
  Punctuation,
  Modifier,
  Any,
];

export const NodeStart = defineToken("NodeStart", /!\d+ = (?:distinct )?!(?:\w+\(|\{)/);
export const FieldName = defineToken("FieldName", /[a-z]\w*: /);
export const FieldValue = defineToken(
  "FieldValue",
  /(?:"[^"]*"|![A-Z]\w*\([^)]*\)|!\{[^}]*\}|[!#-(*+\--|~-\uffff]| )+/,
);
const FieldComma = defineToken("FieldComma", /, ?|[)}]/, { group: Lexer.SKIPPED });

export const METADATA_TOKENS: TokenType[] = [NodeStart, FieldComma, FieldName, FieldValue];
