import { findOpenBracket } from "./blocks.ts";
import type { Position } from "./line-index.ts";
import type { SwiftSource } from "./swift-source.ts";

interface CallArgument {
  /** The offset of the token before the call's opening parenthesis. */
  calleeOffset: number;
  /** The argument label, or `_` if there is none. */
  label: string;
  /** The number of earlier arguments with the same label. */
  ordinal: number;
}

/** Returns the argument that contains `position`, if the innermost brackets around it are a call's parentheses. */
export function findEnclosingArgument(
  { tokens: list, lines }: SwiftSource,
  position: Position,
): CallArgument | undefined {
  const index = list.findIndex(lines.getOffset(position));
  const openIndex = findOpenBracket(list, index);
  const callee = list.tokens[openIndex - 1];
  if (list.getText(openIndex) !== "(" || callee?.kind !== "word") return undefined;
  const labels: string[] = [];
  for (let next = openIndex; next < index; next = next === openIndex ? next + 1 : list.skipBrackets(next) + 1)
    if (next === openIndex || list.getText(next) === ",")
      labels.push(list.getText(next + 2) === ":" ? list.getText(next + 1) : "_");
  const label = labels.pop() ?? "_";
  return { calleeOffset: callee.start, label, ordinal: labels.filter((other) => other === label).length };
}
