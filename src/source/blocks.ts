// Finds the statements of a Swift block, and the statement around an offset.
import { findStatementEnd } from "./statements.ts";
import type { SwiftSource } from "./swift-source.ts";
import type { SourceRange, TokenList } from "./token-list.ts";

/** A statement, a declaration, or the label of a `case` or a `default` with its colon. */
export interface Statement extends SourceRange {
  /** The text of the first token, such as `if`, `return` or `case`. An `else if` belongs to its first `if`. */
  keyword: string;
  firstIndex: number;
  lastIndex: number;
  /** The index of the brace that opens the enclosing block, or -1 at the top level. */
  blockIndex: number;
}

/** Returns the range from the token at `firstIndex` to the token at `lastIndex`, inclusive. */
export function getTokenRange({ tokens }: TokenList, firstIndex: number, lastIndex: number): SourceRange {
  return { start: tokens[firstIndex]?.start ?? 0, end: tokens[lastIndex]?.end ?? 0 };
}

/** Returns the index of the innermost bracket that is open at `index`, or -1. */
export function findOpenBracket(list: TokenList, index: number): number {
  let openIndex = index - 1;
  while (openIndex >= 0 && list.skipBrackets(openIndex) < index) openIndex--;
  return openIndex;
}

/** Returns the index of the first of `texts` from `index` on, outside nested brackets and inside the enclosing ones. */
export function findToken(list: TokenList, index: number, texts: string[]): number | undefined {
  for (let current = index; current < list.tokens.length; current = list.skipBrackets(current) + 1) {
    const text = list.getText(current);
    if (texts.includes(text)) return current;
    if (/^[)\]}]$/.test(text)) break;
  }
  return undefined;
}

/** Whether the brace at `blockIndex` opens the body of a `switch`. */
function isSwitchBody(list: TokenList, blockIndex: number): boolean {
  if (!["case", "default"].includes(list.getText(blockIndex + 1))) return false;
  for (let index = blockIndex - 1; index >= 0; index--)
    if (list.getText(index) === "switch" && findToken(list, index, ["{"]) === blockIndex) return true;
  return false;
}

/** Returns the statements of the block that opens at `blockIndex`, without a closure's signature. -1 is the file. */
export function listStatements(list: TokenList, blockIndex: number): Statement[] {
  const endIndex = blockIndex < 0 ? list.tokens.length : list.skipBrackets(blockIndex);
  const hasLabels = isSwitchBody(list, blockIndex);
  const signatureEnd = blockIndex < 0 ? undefined : findToken(list, blockIndex + 1, ["in", "for"]);
  const hasSignature = signatureEnd !== undefined && list.getText(signatureEnd) === "in";
  const statements: Statement[] = [];
  for (let firstIndex = (hasSignature ? signatureEnd : blockIndex) + 1; firstIndex < endIndex;) {
    const keyword = list.getText(firstIndex);
    const isLabel = hasLabels && ["case", "default", "@unknown"].includes(keyword);
    const lastIndex =
      (isLabel ? findToken(list, firstIndex, [":"]) : undefined) ?? findStatementEnd(list, firstIndex);
    statements.push({
      ...getTokenRange(list, firstIndex, lastIndex),
      keyword,
      firstIndex,
      lastIndex,
      blockIndex,
    });
    firstIndex = lastIndex + 1;
  }
  return statements;
}

/** Returns the innermost statement that contains `offset`. For an offset in a `case` label, that is the `switch`. */
export function findEnclosingStatement({ tokens: list }: SwiftSource, offset: number): Statement | undefined {
  const index = list.findIndex(offset);
  let blockIndex = index;
  do {
    blockIndex = findOpenBracket(list, blockIndex);
    if (blockIndex >= 0 && list.getText(blockIndex) !== "{") continue;
    const statement = listStatements(list, blockIndex).find(
      ({ firstIndex, lastIndex }) => firstIndex <= index && index <= lastIndex,
    );
    if (statement && statement.keyword !== "case") return statement;
  } while (blockIndex >= 0);
  return undefined;
}
