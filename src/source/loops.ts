// Finds the loop statement out of which an expression can move.
import { listEnclosingBraces } from "./bindings.ts";
import { listStatements, type Statement } from "./blocks.ts";
import type { TokenList } from "./token-list.ts";

const LOOP_KEYWORD = /^(?:for|while|repeat)$/;
const BLOCK_KEYWORD = /^(?:if|guard|switch|do)$/;

/**
 * Returns the innermost loop around the token at `index`, or a loop around that one if it does not spell `name` before
 * the inner loop starts. The search stops at a closure or a function.
 */
export function findOutermostLoop(list: TokenList, index: number, name: string): Statement | undefined {
  let loop: Statement | undefined;
  for (const [depth, braceIndex] of listEnclosingBraces(list, index).entries()) {
    const statement = listStatements(list, braceIndex).find(({ lastIndex }) => lastIndex >= index);
    if (!statement) break;
    const { firstIndex } = statement;
    const keyword = list.getText(firstIndex + (list.getText(firstIndex + 1) === ":" ? 2 : 0));
    const isLoop = LOOP_KEYWORD.test(keyword);
    if (depth > 0 && !isLoop && !BLOCK_KEYWORD.test(keyword)) break;
    if (loop && list.tokens.slice(firstIndex, loop.firstIndex).some(({ text }) => text === name)) break;
    // In the innermost statement, the token is a part of the header, which a `for` evaluates only once.
    if (isLoop && (depth > 0 || keyword !== "for")) loop = statement;
  }
  return loop;
}
