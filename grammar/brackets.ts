import { MAX_NESTING, NestingLimitError } from "./limits.ts";

const CharacterClass = {
  Other: 0,
  OpenBracket: 1,
  CloseBracket: 2,
  Quote: 3,
  Separator: 4,
  Whitespace: 5,
} as const;

const CHARACTER_CLASSES = new Uint8Array(128);
for (const [characters, characterClass] of [
  ["([{<", CharacterClass.OpenBracket],
  [")]}>", CharacterClass.CloseBracket],
  ['"`', CharacterClass.Quote],
  [",:;", CharacterClass.Separator],
  [" \t", CharacterClass.Whitespace],
] as const) {
  for (const character of characters) CHARACTER_CLASSES[character.charCodeAt(0)] = characterClass;
}

const HYPHEN = 0x2d;
const BACKSLASH = 0x5c;
const GREATER_THAN = 0x3e;

/**
 * Matches the text after whitespace that ends a type. The `{` of a box type, `{ var Int }`, does not end it.
 */
const AFTER_TYPE = /(?:to|in|inlined_at|module|where)\s|\/\/|=\s|\{(?!\s*(?:var|let)\s)/y;

function findQuotedEnd(text: string, start: number): number {
  const quote = text.charCodeAt(start);
  for (let index = start + 1; index < text.length; index++) {
    const code = text.charCodeAt(index);
    if (code === quote) return index + 1;
    if (code === BACKSLASH) index++;
  }
  return text.length;
}

function scanBrackets(text: string, start: number, stopsAfterGroup: boolean): number {
  let depth = 0;
  for (let index = start; index < text.length; index++) {
    const code = text.charCodeAt(index);
    switch (code < 128 ? CHARACTER_CLASSES[code] : CharacterClass.Other) {
      case CharacterClass.OpenBracket:
        if (++depth > MAX_NESTING) throw new NestingLimitError();
        break;
      case CharacterClass.CloseBracket:
        if (code === GREATER_THAN && text.charCodeAt(index - 1) === HYPHEN) break;
        if (depth === 0) return index;
        if (--depth === 0 && stopsAfterGroup) return index + 1;
        break;
      case CharacterClass.Quote:
        index = findQuotedEnd(text, index) - 1;
        break;
      case CharacterClass.Separator:
        if (depth === 0) return index;
        break;
      case CharacterClass.Whitespace:
        // Fast path: most whitespace in a type precedes `->`, so `AFTER_TYPE` need not be tested.
        if (depth > 0 || text.charCodeAt(index + 1) === HYPHEN) break;
        AFTER_TYPE.lastIndex = index + 1;
        if (AFTER_TYPE.test(text)) return index;
        break;
      default:
    }
  }
  return stopsAfterGroup ? -1 : text.length;
}

/**
 * Returns the end offset of the type that starts at `start`. A type is lexed as one token: type syntax
 * changes with every Swift release, and bracket matching is enough to find the next token.
 */
export function findTypeEnd(text: string, start: number): number {
  return scanBrackets(text, start, false);
}

/** Returns the offset after the bracket that closes the bracket at `start`, or -1 if it is not closed. */
export function findGroupEnd(text: string, start: number): number {
  return scanBrackets(text, start, true);
}

/** Returns the top-level, comma-separated items of the list whose opening bracket is at `openOffset`. */
export function splitList(text: string, openOffset: number): string[] {
  const closeOffset = findGroupEnd(text, openOffset) - 1;
  const items: string[] = [];
  for (let start = openOffset + 1; start < closeOffset;) {
    let end = findTypeEnd(text, start);
    while (end < closeOffset && text.charAt(end) !== ",") end = findTypeEnd(text, end + 1);
    items.push(text.slice(start, end).trim());
    start = end + 1;
  }
  return items;
}
