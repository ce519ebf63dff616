import {
  INDENT,
  isKeyOpcode,
  isCanonicalLabel,
  isCanonicalKeyInstruction,
  isCanonicalNonKeyInstruction,
  containsCallText,
  readOpcode,
  findResultsEnd,
  skipWhitespace,
  SPACE,
  readWord,
} from "../../../grammar/sil/line-scan.ts";
import { isCheckedCast } from "../../../grammar/sil/parser.ts";
import { BodyLine, LABEL } from "./body-line.ts";

const CALLEE_COMMENT = /^\/\/ (?:prev_dynamic_|dynamic_)?function_ref /;
const CONTINUATION_START_CHARACTERS = ":,-#$@<%(=";
const INCOMPLETE_LINE_END_CHARACTERS = ",=(:";
const CANONICAL_CALLEE_COMMENT = "  // function_ref ";
const LABEL_THEN_INSTRUCTION = /^(\w+(?:\(.*?\))?:)\s+((?:%\w+\s*=|try_apply|apply|br|cond_br|return).*)/;

/** Classifies the lines of one function body as labels or instructions, without parsing them. */
export class BodyReader {
  readonly lines: BodyLine[] = [];
  /** The lines whose opcode satisfies `isKeyOpcode`. */
  readonly keyLines: BodyLine[] = [];
  private pendingCalleeName: string | undefined;
  private block = 0;
  private lastLine: BodyLine | undefined;
  /** True if the previous line ended with `=`, so that its opcode is on the next line. */
  private expectsOpcode = false;

  /**
   * Fast path that reads the line from `start` to `end` in `chunk`. Returns false, and reads nothing, if the line is
   * not formatted as the compiler prints it.
   */
  readCanonicalLine(chunk: string, start: number, end: number, lineNumber: number): boolean {
    if (start === end) return true;
    if (this.expectsOpcode) return false;
    if (chunk.charCodeAt(start) !== SPACE) {
      if (!chunk.startsWith("bb", start) || !isCanonicalLabel(chunk, start))
        return chunk.startsWith("// %", start);
      this.block++;
      this.pushLine(chunk, start, end, lineNumber, LABEL);
    } else if (chunk.startsWith(CANONICAL_CALLEE_COMMENT, start)) {
      this.pendingCalleeName = chunk.slice(start + CANONICAL_CALLEE_COMMENT.length, end).trimEnd();
    } else if (isCanonicalNonKeyInstruction(chunk, start)) {
      this.pushLine(chunk, start + INDENT, end, lineNumber, undefined);
    } else if (isCanonicalKeyInstruction(chunk, start)) {
      this.addKeyLine(
        this.pushLine(chunk, start + INDENT, end, lineNumber, readOpcode(chunk, start + INDENT)),
      );
    } else {
      return false;
    }
    return true;
  }

  /** Reads a line in any format. `text` must have no leading or trailing whitespace. */
  readLine(text: string, lineNumber: number): void {
    if (text === "") return;
    const firstCharacter = text.charAt(0);
    if (firstCharacter === "/" && text.charAt(1) === "/") {
      if (CALLEE_COMMENT.test(text)) this.pendingCalleeName = text.slice(text.indexOf(" ", 3) + 1).trimEnd();
      return;
    }
    const equalsOffset = firstCharacter === "%" || firstCharacter === "(" ? findResultsEnd(text, 0) : -1;
    if (equalsOffset !== -1) {
      this.addLine(text, lineNumber, readWord(text, skipWhitespace(text, equalsOffset + 1)));
      return;
    }
    const word = readWord(text, 0);
    const nextCharacter = text.charAt(skipWhitespace(text, word.length));
    if (
      word &&
      (nextCharacter === ":" || (nextCharacter === "(" && word !== "yield" && !isCheckedCast(word)))
    )
      this.addLabel(text, lineNumber);
    else if (this.lastLine && this.isContinuation(this.lastLine, firstCharacter, word))
      this.appendContinuation(this.lastLine, text, word);
    else if (word.endsWith("apply") && !containsCallText(text) && nextCharacter !== "")
      this.lastLine = undefined;
    else this.addLine(text, lineNumber, word.endsWith("apply") || !containsCallText(text) ? word : "apply");
  }

  /**
   * Discards the lines of the open `transform` block, which only describes a variable to the debugger and defines its
   * own values. Returns false if no such block is open. The block starts with:
   *
   *     debug_value %9, let, name "x", transform {
   */
  closeNestedBlock(): boolean {
    const openingLine = this.lines.findLast(({ text }) => text.endsWith(" transform {"));
    if (!openingLine) return false;
    this.lines.length = openingLine.index;
    this.keyLines.length = this.keyLines.findLastIndex(({ index }) => index < openingLine.index) + 1;
    [this.block, this.lastLine] = [openingLine.block, undefined];
    return true;
  }

  private addLine(text: string, lineNumber: number, opcode: string): void {
    const line = this.pushLine(text, 0, text.length, lineNumber, opcode);
    this.expectsOpcode = opcode === "" && text.endsWith("=");
    if (isKeyOpcode(opcode)) this.addKeyLine(line);
  }

  private pushLine(
    source: string,
    start: number,
    end: number,
    lineNumber: number,
    opcode: string | undefined,
  ): BodyLine {
    this.lastLine = new BodyLine(source, start, end, lineNumber, opcode, this.block, this.lines.length);
    this.lines.push(this.lastLine);
    return this.lastLine;
  }

  private addKeyLine(line: BodyLine): void {
    this.keyLines.push(line);
    if (!line.opcode.endsWith("function_ref")) return;
    line.calleeName = this.pendingCalleeName;
    this.pendingCalleeName = undefined;
  }

  private addLabel(text: string, lineNumber: number): void {
    const [, label, instruction] =
      (isCanonicalLabel(text, 0) ? undefined : LABEL_THEN_INSTRUCTION.exec(text)) ?? [];
    // A diagnostic such as `warning: …` also has the syntax of a label. If the line contains a call, record the call.
    if (label === undefined && containsCallText(text)) return this.addLine(text, lineNumber, "apply");
    this.block++;
    this.addLine(label ?? text, lineNumber, LABEL);
    if (instruction !== undefined) this.readLine(instruction, lineNumber);
  }

  /**
   * Returns true if the line that starts with `firstCharacter` and `word` continues `lastLine`. Only hand-edited SIL
   * has wrapped instructions.
   */
  private isContinuation(lastLine: BodyLine, firstCharacter: string, word: string): boolean {
    if (this.expectsOpcode) return true;
    if (word.endsWith("apply")) return false;
    if (CONTINUATION_START_CHARACTERS.includes(firstCharacter)) return true;
    return (
      lastLine.opcode !== LABEL &&
      INCOMPLETE_LINE_END_CHARACTERS.includes(lastLine.text.charAt(lastLine.text.length - 1))
    );
  }

  private appendContinuation(lastLine: BodyLine, text: string, word: string): void {
    if (containsCallText(text) && lastLine.opcode !== "")
      return this.addLine(text, lastLine.lineNumber + 1, "apply");
    const lackedOpcode = lastLine.opcode === "";
    lastLine.appendContinuation(text, word);
    this.expectsOpcode = lastLine.opcode === "" && text.endsWith("=");
    if (lackedOpcode && isKeyOpcode(word)) this.addKeyLine(lastLine);
  }
}
