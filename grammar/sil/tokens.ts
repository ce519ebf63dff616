import { Lexer, type TokenType } from "chevrotain";
import { findGroupEnd, findTypeEnd } from "../brackets.ts";
import { defineScannedToken, defineToken } from "../token.ts";

/** Category of every token in an instruction. Rules consume it to accept syntax that later compilers add. */
export const AnyToken = defineToken("AnyToken", Lexer.NA);
const ANY_TOKEN_OPTIONS = { categories: AnyToken };

/** Category of the tokens that reference no value, member or type. */
export const Filler = defineToken("Filler", Lexer.NA, ANY_TOKEN_OPTIONS);
/** Category of identifiers and opcodes. Most keywords are also legal as a block label. */
export const Name = defineToken("Name", Lexer.NA, ANY_TOKEN_OPTIONS);

const defineWordToken = (name: string, pattern: RegExp): TokenType =>
  defineToken(name, pattern, { categories: Name });
const definePunctuationToken = (name: string, pattern: string): TokenType =>
  defineToken(name, pattern, { categories: Filler });

// Two string patterns, because Chevrotain matches a one-character token without a regular expression.
export const WHITESPACE_TOKENS = [
  defineToken("Space", " ", { group: Lexer.SKIPPED }),
  defineToken("Tab", "\t", { group: Lexer.SKIPPED }),
];
export const Comment = defineToken("Comment", /\/\/[^]*/, ANY_TOKEN_OPTIONS);

export const LOCATION = String.raw`loc (\* )?"([^"\\]*(?:\\.[^"\\]*)*)":(\d+):(\d+)`;
export const Location = defineToken("Location", new RegExp(LOCATION), ANY_TOKEN_OPTIONS);

/**
 * `(%1, %2)`, with no types. This common sequence is one token, because parse time is proportional to the
 * token count.
 */
export const UntypedValues = defineToken("UntypedValues", /\((?:%\d+(?:, %\d+)*)?\)/, ANY_TOKEN_OPTIONS);

export const Value = defineToken("Value", /%[\w$\u0080-\uffff]+(?:#\d+)?|undef\b/, ANY_TOKEN_OPTIONS);
export const Member = defineToken(
  "Member",
  /#(?:<[a-z][a-z -]+>|[^\s:,;"`()]|"[^"]*"|`[^`]*`)+/,
  ANY_TOKEN_OPTIONS,
);
export const StringLiteral = defineToken("StringLiteral", /"[^"\\]*(?:\\.[^"\\]*)*"/, { categories: Filler });

const TYPE_AFTER_SYMBOL = /:\s*\$[@(<]/g;

/** Returns the offset of the colon before the first function type after `start`, or -1 if there is none. */
export function findFunctionTypeColon(text: string, start: number): number {
  TYPE_AFTER_SYMBOL.lastIndex = start;
  return TYPE_AFTER_SYMBOL.test(text) ? text.lastIndexOf(":", TYPE_AFTER_SYMBOL.lastIndex - 1) : -1;
}

/**
 * `@symbol`. It extends to the function type, because a symbol from `swift-demangle` can contain spaces,
 * colons and brackets.
 */
export const FunctionSymbol = defineScannedToken(
  "FunctionSymbol",
  "@",
  (text, start) => {
    const end = findFunctionTypeColon(text, start);
    return end === -1 ? text.length : end;
  },
  ANY_TOKEN_OPTIONS,
);

/** An attribute such as `@owned`, outside a type. */
const TypeAttribute = defineToken(
  "TypeAttribute",
  /@(?:owned|guaranteed|unowned|none|thick|thin|opened)\b(?![ \t]*:)/,
  { categories: Filler },
);

/** `$Dog` */
export const Type = defineScannedToken(
  "Type",
  "$",
  (text, start) => findTypeEnd(text, start + 1),
  ANY_TOKEN_OPTIONS,
);
/** A colon with the type after it: `: $Dog`, `: @guaranteed $Dog`, `: (Dog) -> () -> ()` */
export const Annotation = defineScannedToken(
  "Annotation",
  ":",
  (text, start) => findTypeEnd(text, start + 1),
  ANY_TOKEN_OPTIONS,
);
/** `[ossa]` */
export const Attribute = defineScannedToken("Attribute", "[", findGroupEnd, { categories: Filler });
/** `<Int, String>` */
export const Generics = defineScannedToken("Generics", "<", findGroupEnd, { categories: Filler });

export const ApplyOpcode = defineWordToken("ApplyOpcode", /(?:try_|begin_|partial_)?apply\b/);
export const FunctionRefOpcode = defineWordToken(
  "FunctionRefOpcode",
  /(?:prev_dynamic_|dynamic_)?function_ref\b/,
);
export const LookupOpcode = defineWordToken(
  "LookupOpcode",
  /(?:class|super|witness|objc|objc_super|dynamic)_method(?:_br)?\b/,
);
export const BranchOpcode = defineWordToken("BranchOpcode", /(?:cond_)?br\b/);
export const SwitchOpcode = defineWordToken("SwitchOpcode", /switch_enum\b/);
export const Word = defineWordToken("Word", /[\w\u0080-\uffff]+/);

export const Comma = definePunctuationToken("Comma", ",");
export const OpenParen = definePunctuationToken("OpenParen", "(");
export const CloseParen = definePunctuationToken("CloseParen", ")");
export const OpenBrace = definePunctuationToken("OpenBrace", "{");
export const CloseBrace = definePunctuationToken("CloseBrace", "}");
const Punctuation = defineToken("Punctuation", /[!"#%&'*+\-./;<=>?[\\\]^`|~]/, { categories: Filler });

export const SIL_TOKENS: TokenType[] = [
  ...WHITESPACE_TOKENS,
  Comment,
  Location,
  UntypedValues,
  Value,
  Member,
  StringLiteral,
  TypeAttribute,
  FunctionSymbol,
  Type,
  Annotation,
  Attribute,
  Generics,
  ApplyOpcode,
  FunctionRefOpcode,
  LookupOpcode,
  BranchOpcode,
  SwitchOpcode,
  Word,
  Comma,
  OpenParen,
  CloseParen,
  OpenBrace,
  CloseBrace,
  Punctuation,
  Filler,
  Name,
  AnyToken,
];

/** `sil_scope 8`, `parent 6` or `inlined_at 7` */
export const ScopeReference = defineToken("ScopeReference", /[a-z_]+\s+\d+/);

export const SCOPE_TOKENS: TokenType[] = [
  ...WHITESPACE_TOKENS,
  Comment,
  Location,
  ScopeReference,
  Word,
  FunctionSymbol,
  Annotation,
  OpenBrace,
  CloseBrace,
];

/** The member's type in a table entry, which Swift 3 leaves out. */
export const EntryType = defineScannedToken("EntryType", ":", (text, start) => {
  const end = findTypeEnd(text, start + 1);
  return text.charAt(end) === ":" && /^:\s*(?:[(<]|@\w+[ (])/.test(text.slice(start, end)) ? end : -1;
});

const AFTER_ENTRY_SYMBOL = /\s(?:\/\/ |\[(?:inherited|override|nonoverridden)\]|#\S+:|\}\s*$)/g;

/**
 * `: @symbol` in a table entry. The `@` is absent before Swift 4.1, and a demangled symbol can contain any
 * character.
 */
export const EntrySymbol = defineScannedToken("EntrySymbol", ":", (text, start) => {
  AFTER_ENTRY_SYMBOL.lastIndex = start + 1;
  return AFTER_ENTRY_SYMBOL.exec(text)?.index ?? text.length;
});

export const ENTRY_TOKENS: TokenType[] = [
  ...WHITESPACE_TOKENS,
  Comment,
  Member,
  EntryType,
  EntrySymbol,
  Attribute,
  Word,
  CloseBrace,
];

export const TableKeyword = defineToken("TableKeyword", /sil_(?:vtable|witness_table)\b/);
export const Linkage = defineToken(
  "Linkage",
  /(?:public|package|hidden|shared|private|non_abi)(?:_non_abi|_external)?(?=\s)/,
);
export const ModuleName = defineToken("ModuleName", /module [^\s{]+/);
/** A type with no `$` or `:` prefix, as in a table header or a cast. */
export const UnprefixedType = defineToken(
  "UnprefixedType",
  (text: string, start: number): [string] | null => {
    const end = findTypeEnd(text, start);
    return end > start ? [text.slice(start, end)] : null;
  },
  {
    start_chars_hint: [
      ..."$_`([@*".split(""),
      ..."ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz".split(""),
      // Chevrotain groups the characters above 255 into ranges of 255.
      ...Array.from({ length: 128 }, (_, index) => 128 + index),
      ...Array.from({ length: 257 }, (_, index) => 255 + index * 255),
    ],
  },
);
export const TableBody = defineToken("TableBody", /\{[^]*/);

export const TABLE_HEADER_TOKENS: TokenType[] = [
  ...WHITESPACE_TOKENS,
  Comment,
  TableKeyword,
  Linkage,
  ModuleName,
  Attribute,
  Generics,
  Annotation,
  TableBody,
  UnprefixedType,
];
