// Splits an instruction line into its operation (opcode and operands), function type and debug info. Only the
// operation is passed to the grammar: operations repeat and can be memoized, whereas types are long and debug
// info is unique to each line.
import { findTypeEnd } from "../brackets.ts";
import { MAX_NESTING } from "../limits.ts";
import { findOpcodeStart } from "./line-scan.ts";
import type { DebugInfo } from "./syntax.ts";
import { parseLocation } from "./token-values.ts";
import { LOCATION } from "./tokens.ts";

/**
 * Matches an instruction's `loc` and `scope`, but not those of a debug variable, which come first, in
 * parentheses.
 */
const DEBUG_INFO = new RegExp(
  String.raw`, ?(?:${LOCATION}(?:, ?scope (\d+))?|scope (\d+))(?![\d)]|, ?scope)`,
);
const USERS_COMMENT = /\/\/ (?:users?|id): [%\d, ]+$/;

/**
 * Returns the location and scope at the end of `line`. `end` is the offset at which the text before them
 * ends.
 */
export function parseDebugInfo(line: string): DebugInfo & { end: number } {
  const match = DEBUG_INFO.exec(line);
  const scope = match?.[5] ?? match?.[6];
  return {
    location: parseLocation(match),
    scope: scope === undefined ? undefined : Number(scope),
    end: (match ?? USERS_COMMENT.exec(line))?.index ?? line.length,
  };
}

const FUNCTION_TYPE = /[:,](?=\s*\$(?:[(<]|(?:@\w+(?:\([^()]*\))? )*@(?:convention|callee_)))/g;

/** Returns the offset of the colon or comma before the function type in `line`, or -1 if there is none. */
function findFunctionTypeSeparator(line: string): number {
  FUNCTION_TYPE.lastIndex = 0;
  return FUNCTION_TYPE.test(line) ? FUNCTION_TYPE.lastIndex - 1 : -1;
}

/** Returns the lowered type of the function that `line` calls or references, or "" if there is none. */
export function getFunctionType(line: string): string {
  const separatorOffset = findFunctionTypeSeparator(line);
  const start = line.indexOf("$", separatorOffset) + 1;
  return separatorOffset === -1 ? "" : line.slice(start, findTypeEnd(line, start)).trimEnd();
}

/**
 * Returns an instruction's opcode and operands, without results, function type or debug info. The debug info
 * in `parts` is accessed only when needed, because its getter scans the whole line.
 */
export function getOperationText(parts: {
  text: string;
  opcode: string;
  debugInfo: { end: number };
}): string {
  const { text, opcode } = parts;
  const start = findOpcodeStart(text, 0);
  const hasFunctionType =
    opcode.endsWith("apply") || opcode.endsWith("function_ref") || opcode.endsWith("_method");
  const separatorOffset = hasFunctionType ? findFunctionTypeSeparator(text) : -1;
  if (separatorOffset === -1) return text.slice(start, parts.debugInfo.end).trimEnd();
  const head = text.slice(start, separatorOffset);
  // The successors of a `try_apply` follow the function type.
  if (opcode === "try_apply")
    return head + text.slice(findTypeEnd(text, separatorOffset + 1), parts.debugInfo.end);
  // Called only to throw `NestingLimitError`. A line of at most `MAX_NESTING` characters cannot exceed the
  // limit.
  if (text.length > MAX_NESTING) findTypeEnd(text, separatorOffset + 1);
  return head;
}
