import { MAX_NESTING, NestingLimitError } from "../limits.ts";

export interface ExpressionExtent {
  end: number;
  /** The delimiter that closes the innermost bracket or string still open at the end of the text, if any. */
  expectedCloser: string | undefined;
}

const CLOSERS: Record<string, string> = { "(": ")", "[": "]", "{": "}" };
const STRING_START = /(#*)("""|")/y;

/**
 * Scans Swift source from `start` to the first of `stopCharacters` outside brackets and strings. SIL copies
 * default arguments verbatim, so they can contain any expression and span several lines.
 */
export function scanExpression(text: string, start: number, stopCharacters: string): ExpressionExtent {
  const expectedClosers: string[] = [];
  for (let index = start; index < text.length; index++) {
    const character = text.charAt(index);
    const closer = expectedClosers.at(-1);
    if (closer !== undefined && text.startsWith(closer, index)) {
      index += closer.length - 1;
      expectedClosers.pop();
    } else if (closer?.startsWith('"')) {
      const escape = `\\${closer.replaceAll('"', "")}`;
      if (!text.startsWith(escape, index)) continue;
      index += escape.length;
      if (text.charAt(index) === "(") expectedClosers.push(")");
    } else if (character === '"' || (character === "#" && text.charAt(index - 1) !== "#")) {
      STRING_START.lastIndex = index;
      const [opening, hashes = "", quotes = ""] = STRING_START.exec(text) ?? [];
      if (opening === undefined) continue;
      expectedClosers.push(quotes + hashes);
      index += opening.length - 1;
    } else if (character === "`") {
      index = Math.max(index, text.indexOf("`", index + 1));
    } else if (expectedClosers.length === 0 && stopCharacters.includes(character)) {
      return { end: index, expectedCloser: undefined };
    } else if (CLOSERS[character]) {
      expectedClosers.push(CLOSERS[character]);
    }
    if (expectedClosers.length > MAX_NESTING) throw new NestingLimitError();
  }
  return { end: text.length, expectedCloser: expectedClosers.at(-1) };
}
