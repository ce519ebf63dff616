import { createToken, type ITokenConfig, type TokenType } from "chevrotain";

type TokenOptions = Pick<ITokenConfig, "categories" | "group" | "push_mode" | "start_chars_hint">;

/**
 * Creates a token type. All token types get the same fields, so that V8 can optimize Chevrotain's access to
 * them.
 */
export function defineToken(
  name: string,
  pattern: NonNullable<ITokenConfig["pattern"]>,
  options: TokenOptions = {},
): TokenType {
  const { categories = [], group, push_mode, start_chars_hint } = options;
  const config = { name, pattern, categories, push_mode, start_chars_hint, line_breaks: false };
  return createToken(group ? { ...config, group } : config);
}

/** Returns the end offset of the token that starts at `start`, or -1 if no token starts there. */
type Scanner = (text: string, start: number) => number;

/**
 * Creates a token type that `scan` matches, for syntax beyond a regular expression, such as balanced
 * brackets.
 */
export function defineScannedToken(
  name: string,
  firstCharacters: string,
  scan: Scanner,
  options: TokenOptions = {},
): TokenType {
  const matchToken = (text: string, start: number): [string] | null => {
    const end = firstCharacters.includes(text.charAt(start)) ? scan(text, start) : -1;
    return end > start ? [text.slice(start, end)] : null;
  };
  return defineToken(name, matchToken, { start_chars_hint: firstCharacters.split(""), ...options });
}
