import { countAtMost } from "../base/grouping.ts";

/** A line and a column, both counted from 1. A column counts characters. */
export interface Position {
  line: number;
  column: number;
}

/**
 * Returns `text` with a line feed wherever the compiler of `file` starts a new line number. Offsets are unchanged.
 * Clang counts a lone carriage return as a line break, and Swift does not.
 */
export function normalizeLineBreaks(file: string, text: string): string {
  return file.endsWith(".swift") ? text : text.replace(/\r(?!\n)/g, "\n");
}

/** Converts between offsets in a text and positions. A byte order mark occupies no column. */
export class LineIndex {
  private readonly lineStarts: number[];
  private readonly text: string;

  constructor(text: string) {
    this.text = text;
    this.lineStarts = [text.startsWith("\ufeff") ? 1 : 0];
    for (let offset = text.indexOf("\n"); offset !== -1; offset = text.indexOf("\n", offset + 1))
      this.lineStarts.push(offset + 1);
  }

  /** Returns the offset at which `line` starts, or the length of the text if `line` is past the end. */
  getLineStart(line: number): number {
    return this.lineStarts[line - 1] ?? this.text.length;
  }

  getLineNumber(offset: number): number {
    return Math.max(1, countAtMost(this.lineStarts, offset));
  }

  /** Returns the text of `line`, with its line break. */
  getLineText(line: number): string {
    return this.text.slice(this.getLineStart(line), this.getLineStart(line + 1));
  }

  getPosition(offset: number): Position {
    const line = this.getLineNumber(offset);
    return { line, column: Array.from(this.text.slice(this.getLineStart(line), offset)).length + 1 };
  }

  getOffset({ line, column }: Position): number {
    const start = this.getLineStart(line);
    // A character is at most two code units.
    const characters = Array.from(this.text.slice(start, start + 2 * column)).slice(0, column - 1);
    return start + characters.join("").length;
  }
}
