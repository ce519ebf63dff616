// Rewrites a loop that inserts at the front of a local array, so that it appends to the reversed array.
import { findEnclosingStatement, findOpenBracket, getTokenRange, type Statement } from "./blocks.ts";
import { getIndentation, getLineBreak, insertLinesAbove, insertText } from "./formatting.ts";
import type { TextEdit } from "./source-change.ts";
import type { SwiftSource } from "./swift-source.ts";
import type { TokenList } from "./token-list.ts";
import { listNameUses } from "./token-spans.ts";

const LOOP_KEYWORDS = new Set(["for", "while", "repeat"]);

/** Whether the tokens from `index` are `NAME.insert(VALUE, at: 0)`. */
function isFrontInsertion(list: TokenList, index: number): boolean {
  const joinTokens = (first: number, count: number): string =>
    Array.from({ length: count }, (_, offset) => list.getText(first + offset)).join("");
  return (
    joinTokens(index + 1, 3) === ".insert(" &&
    list.getText(index + 4) !== "contentsOf" &&
    joinTokens(list.skipBrackets(index + 3) - 4, 4) === ",at:0"
  );
}

/** Returns the token index of the array in a front insertion on `line`, or undefined. */
export function findFrontInsertion({ tokens: list, lines }: SwiftSource, line: number): number | undefined {
  const endIndex = list.findIndex(lines.getLineStart(line + 1));
  for (let index = list.findIndex(lines.getLineStart(line)); index < endIndex; index++)
    if (isFrontInsertion(list, index)) return index;
  return undefined;
}

/** Returns the statements around the token at `index`, innermost first, as far as they start after `minOffset`. */
function listEnclosingStatements(source: SwiftSource, index: number, minOffset: number): Statement[] {
  const statement = findEnclosingStatement(source, source.tokens.tokens[index]?.start ?? 0);
  if (!statement || statement.start <= minOffset) return [];
  const braceIndex = findOpenBracket(source.tokens, statement.firstIndex);
  return [statement, ...(braceIndex < 0 ? [] : listEnclosingStatements(source, braceIndex, minOffset))];
}

/**
 * Returns the edits for the front insertion at the token `index`, or undefined unless its array is a local variable
 * that a loop around it uses in no other way.
 */
export function reverseFrontInsertions(source: SwiftSource, index: number): TextEdit[] | undefined {
  const list = source.tokens;
  const [name, offset] = [list.getText(index), list.tokens[index]?.start ?? 0];
  const body = source.findEnclosingDeclaration(offset);
  const variable = source.declarations.findLast((other) => other.name === name && other.end < offset);
  if (!body || !variable || variable.start < body.start || list.getText(index - 1) === ".") return undefined;
  const listUses = ({ firstIndex, lastIndex }: Statement): number[] =>
    listNameUses(list, { first: firstIndex, last: lastIndex }, name);
  // A labeled jump or a thrown error could skip the reversal after the loop.
  const canSkipEnd = (loop: Statement): boolean =>
    list
      .getTokensIn(loop)
      .some(
        ({ text }, position) =>
          /^(?:try|throw)$/.test(text) ||
          (/^(?:break|continue)$/.test(text) &&
            /^\w/.test(list.getText(loop.firstIndex + position + 1)) &&
            !list.startsLine(loop.firstIndex + position + 1)),
      );
  const loop = listEnclosingStatements(source, index, variable.start).findLast(
    (statement) =>
      LOOP_KEYWORDS.has(statement.keyword) &&
      listUses(statement).every((use) => isFrontInsertion(list, use)) &&
      !canSkipEnd(statement) &&
      !list.hasDirectiveIn(statement),
  );
  if (!loop) return undefined;
  const reversal = `${name}.reverse()`;
  const startsEmpty =
    /(?:\[\]|[\]>]\(\))$/.test(source.text.slice(variable.start, variable.end)) &&
    listNameUses(list, { first: list.findIndex(variable.end), last: loop.firstIndex }, name).length === 0 &&
    findOpenBracket(list, loop.firstIndex) === findOpenBracket(list, list.findIndex(variable.start));
  return [
    ...(startsEmpty ? [] : [insertLinesAbove(source, loop.start, [reversal])]),
    ...listUses(loop).flatMap((use) => {
      const closeIndex = list.skipBrackets(use + 3);
      return [
        { source, range: getTokenRange(list, use + 2, use + 2), newText: "append" },
        { source, range: getTokenRange(list, closeIndex - 4, closeIndex - 1), newText: "" },
      ];
    }),
    insertText(source, loop.end, getLineBreak(source) + getIndentation(source, loop.start) + reversal),
  ];
}
