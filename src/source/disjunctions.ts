// Finds the `is` tests that `||` joins.
import { listCasts, type SourceCast } from "./expressions.ts";
import { createWordSet } from "./statements.ts";
import type { SwiftSource } from "./swift-source.ts";

/** The tokens that bind no more tightly than `||`, on its left and on its right. */
const LEFT_DELIMITERS = createWordSet("|| ( [ { , : ; = ? if guard while where in return");
const RIGHT_DELIMITERS = createWordSet("|| ) ] } { , : ; ? else");

/** Returns each maximal series of `a is X || b is Y` in the statement of `cast`, with no other term between its tests. */
export function listDisjunctions(source: SwiftSource, { statement }: SourceCast): SourceCast[][] {
  const list = source.tokens;
  const isWholeTerm = ({ form, operator, operand, start, end, statement: parent }: SourceCast): boolean =>
    form === "expression" &&
    operator === "is" &&
    operand !== undefined &&
    (start === parent.start || LEFT_DELIMITERS.has(list.getText(list.findIndex(start) - 1))) &&
    (end === parent.end || RIGHT_DELIMITERS.has(list.getText(list.findIndex(end))));
  const disjunctions: SourceCast[][] = [];
  for (const cast of listCasts(source, statement).filter(isWholeTerm)) {
    const current = disjunctions.at(-1);
    const between = list.getTokensIn({ start: current?.at(-1)?.end ?? cast.start, end: cast.start });
    if (between.length === 1 && between[0]?.text === "||") current?.push(cast);
    else disjunctions.push([cast]);
  }
  return disjunctions.filter(({ length }) => length > 1);
}
