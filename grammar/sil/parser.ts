import type { Lexer } from "chevrotain";
import { createLineLexer, memoizeParser } from "../line-parser.ts";
import { DECLARATION_MODES, DeclarationRules } from "../swift/declaration-rules.ts";
import type { Declaration } from "../swift/syntax.ts";
import { CAST_TOKENS } from "./cast-rules.ts";
import type {
  BlockLabel,
  FunctionHeader,
  Instruction,
  ScopeDeclaration,
  TableEntry,
  TableHeader,
} from "./syntax.ts";
import * as t from "./tokens.ts";

const MODES = {
  sil: t.SIL_TOKENS,
  cast: CAST_TOKENS,
  scope: t.SCOPE_TOKENS,
  entry: t.ENTRY_TOKENS,
  table: t.TABLE_HEADER_TOKENS,
  ...DECLARATION_MODES,
};

/**
 * Combines all SIL rules in one parser with one lexer, because V8 deoptimizes Chevrotain's code for each
 * additional instance.
 */
export class SilParser extends DeclarationRules {
  protected readonly lexer: Lexer;

  constructor(validatesGrammar = false) {
    super([...new Set(Object.values(MODES).flat())], validatesGrammar);
    this.lexer = createLineLexer({ defaultMode: "sil", modes: MODES }, validatesGrammar);
    this.performSelfAnalysis();
  }
}

let sharedParser: SilParser | undefined;

/**
 * Returns the shared parser. Construction takes milliseconds, so a caller may trigger it early, while waiting
 * for input.
 */
const getParser = (): SilParser => (sharedParser ??= new SilParser());

export const isCheckedCast = (opcode: string): boolean =>
  opcode.startsWith("checked_cast") || opcode.startsWith("unconditional_checked_cast");

/** Parses the text that `getOperationText` returns. Returns undefined on a syntax error. */
export const parseOperation = memoizeParser<Instruction | undefined>(4096, (text) =>
  isCheckedCast(text)
    ? getParser().parse("cast", text, getParser().cast)
    : getParser().parse("sil", text, getParser().instruction),
);

export const parseLabel = (line: string): BlockLabel | undefined =>
  getParser().parse("sil", line, getParser().label);
export const parseScope = (line: string): ScopeDeclaration | undefined =>
  getParser().parse("scope", line, getParser().scope);
export const parseDeclaration = (text: string): Declaration | undefined =>
  getParser().parse("modifiers", text, getParser().declaration);

const parsePrefix = memoizeParser(256, (text) => getParser().parse("sil", text, getParser().functionPrefix));

/**
 * Parses a `sil … @symbol : $…` line. The function type is left as text, because it is long and seldom
 * needed.
 */
export function parseFunctionHeader(line: string): FunctionHeader | undefined {
  // Try each `@` as the start of the symbol, because an attribute can also contain one.
  for (
    let symbolOffset = line.indexOf("@");
    symbolOffset !== -1;
    symbolOffset = line.indexOf("@", symbolOffset + 1)
  ) {
    const colonOffset = t.findFunctionTypeColon(line, symbolOffset);
    if (colonOffset === -1) break;
    const prefix = parsePrefix(line.slice(0, symbolOffset));
    if (prefix)
      return {
        linkage: prefix.linkage,
        attributes: prefix.attributes,
        symbol: line.slice(symbolOffset + 1, colonOffset).trim(),
        type: line.slice(colonOffset + 1),
      };
  }
  return undefined;
}

export function parseTableLine(line: string): { entries: TableEntry[]; isClosed: boolean } | undefined {
  return getParser().parse("entry", line, getParser().tableLine);
}

export function parseTableHeader(line: string): TableHeader | undefined {
  const parsed = getParser().parse("table", line, getParser().tableHeader);
  if (!parsed) return undefined;
  const { keyword, linkage, type, protocol, module, body } = parsed;
  const rest = body ? parseTableLine(body) : undefined;
  return {
    keyword,
    linkage,
    type,
    protocol,
    module,
    entries: rest?.entries ?? [],
    isOpen: body !== undefined && !rest?.isClosed,
  };
}
