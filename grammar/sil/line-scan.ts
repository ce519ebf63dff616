// Fast checks on the start of a SIL line, which decide whether the line needs to be parsed.

export const SPACE = 0x20;
const TAB = 0x09;
const ZERO = 0x30;
const EQUALS = 0x3d;
const OPEN_PAREN = 0x28;
const PERCENT = 0x25;
const UNDERSCORE = 0x5f;

function isDigit(code: number): boolean {
  return code >= ZERO && code <= ZERO + 9;
}

function isWordCharacter(code: number): boolean {
  return (
    (code >= 0x61 && code <= 0x7a) || code === UNDERSCORE || isDigit(code) || (code >= 0x41 && code <= 0x5a)
  );
}

export function skipWhitespace(line: string, start: number): number {
  let index = start;
  while (index < line.length) {
    const code = line.charCodeAt(index);
    if (code !== SPACE && code !== TAB) break;
    index++;
  }
  return index;
}

export function readWord(line: string, start: number): string {
  let end = start;
  while (end < line.length && isWordCharacter(line.charCodeAt(end))) end++;
  return line.slice(start, end);
}

/** Returns the first decimal number in `text`, such as 7 for `sil_scope 7 { … }`, or 0 if there is none. */
export function parseFirstNumber(text: string): number {
  let index = 0;
  while (index < text.length && !isDigit(text.charCodeAt(index))) index++;
  let number = 0;
  for (; index < text.length && isDigit(text.charCodeAt(index)); index++)
    number = number * 10 + text.charCodeAt(index) - ZERO;
  return number;
}

/** Returns the offset of the `=` in `%1 = …` or `(%1, %2) = …`, or -1 if there is none. */
export function findResultsEnd(line: string, start: number): number {
  const isTuple = line.charAt(start) === "(";
  for (let index = start + 1; index < line.length; index++) {
    const code = line.charCodeAt(index);
    if (code === EQUALS) return index;
    if (code === 0x3a || code === 0x22 || (!isTuple && (code === 0x2c || code === 0x29))) break;
  }
  return -1;
}

/** Returns the values that `line` defines: an instruction's results, or a block's arguments if `isLabel`. */
export function listDefinedValues(line: string, isLabel: boolean): string[] {
  if (isLabel) return line.replace(/\/\/.*/, "").match(/%[^\s:,)]+/g) ?? [];
  const first = line.charAt(0);
  if (first !== "%" && first !== "(") return [];
  const results = line.slice(0, findResultsEnd(line, 0));
  return first === "%" ? [results.trimEnd()] : (results.match(/%[^\s,)]+/g) ?? []);
}

const CALL_TEXT = /(?:^|[\s=])(?:try_|begin_)?apply\s*(?:\[\w+\]\s*)*(?:%|undef\b)/;

/**
 * Returns true if `line`, which was not recognized as an instruction, has an `apply` outside strings and
 * comments.
 */
export function containsCallText(line: string): boolean {
  return line.includes("apply") && CALL_TEXT.test(line.replace(/"[^"]*"|`[^`]*`|\/\/.*/g, ""));
}

export const INDENT = 2;

/**
 * Key opcodes: those that call, cast, box a value or reference a function. Only these are indexed in every
 * function.
 */
const KEY_OPCODES = [
  "(?:try_|begin_|partial_)?apply",
  "(?:prev_dynamic_|dynamic_)?function_ref",
  "(?:class|super|witness|objc|objc_super|dynamic)_method",
  "keypath",
  "upcast",
  "init_existential_addr",
  "alloc_existential_box",
  "(?:unconditional_)?checked_cast",
  "(?:value|existential)_metatype",
].join("|");
const KEY_OPCODE = new RegExp(`^(?:${KEY_OPCODES})`);

const RESULTS = String.raw`(?:%\d+|\([%\d, ]+\)) = `;
/**
 * Matches an instruction with a non-key opcode. It requires a result, an underscore or an operand, because a
 * word alone could be prose or the continuation of a wrapped line.
 */
const CANONICAL_NON_KEY_INSTRUCTION = new RegExp(
  String.raw`  (?:${RESULTS}(?!${KEY_OPCODES})[a-z]|(?!${KEY_OPCODES})[a-z]+(?:_[a-z_]+ | (?:%|bb)\d))`,
  "y",
);
const CANONICAL_KEY_INSTRUCTION = new RegExp(`  (?:${RESULTS}|(?=[a-z]+_))(?:${KEY_OPCODES})[a-z_]* `, "y");

function matchesAt(pattern: RegExp, chunk: string, start: number): boolean {
  pattern.lastIndex = start;
  return pattern.test(chunk);
}

/** Returns true if `opcode` calls, casts, boxes a value or references a function. */
export function isKeyOpcode(opcode: string): boolean {
  return KEY_OPCODE.test(opcode);
}

/**
 * Returns true if the line at `start` is in the compiler's canonical format and has a non-key opcode, as most
 * lines do.
 */
export function isCanonicalNonKeyInstruction(chunk: string, start: number): boolean {
  return matchesAt(CANONICAL_NON_KEY_INSTRUCTION, chunk, start);
}

/** Returns true if the line at `start` is in the compiler's canonical format and has a key opcode. */
export function isCanonicalKeyInstruction(chunk: string, start: number): boolean {
  return matchesAt(CANONICAL_KEY_INSTRUCTION, chunk, start);
}

/** Returns the offset of the opcode of the instruction at `start`, after any results. */
export function findOpcodeStart(text: string, start: number): number {
  const first = text.charCodeAt(start);
  return first === PERCENT || first === OPEN_PAREN
    ? skipWhitespace(text, text.indexOf("=", start) + 1)
    : start;
}

export function readOpcode(text: string, start: number): string {
  return readWord(text, findOpcodeStart(text, start));
}

const CANONICAL_LABEL = /bb\d+(?:\(.*?\))?:(?: +\/\/|$)/my;

export function isCanonicalLabel(chunk: string, start: number): boolean {
  return matchesAt(CANONICAL_LABEL, chunk, start);
}
