/**
 * Lines per buffer. Pending lines are substrings that retain their input chunk, so a small batch frees the
 * chunk early.
 */
const BATCH_SIZE = 128;

/** Stores lines that may never be read again as UTF-8 buffers, outside V8's heap. */
export class PackedLines {
  private readonly batches: Uint8Array[];
  private pendingLines: string[] = [];

  /** `batches` is from `getBatches` of another instance. */
  constructor(batches: Uint8Array[] = []) {
    this.batches = [...batches];
  }

  /** Returns the lines that have not been taken, as plain data. */
  getBatches(): Uint8Array[] {
    if (this.pendingLines.length > 0) this.pack();
    return [...this.batches];
  }

  add(line: string): void {
    if (this.pendingLines.push(line) === BATCH_SIZE) this.pack();
  }

  /** Removes and returns all stored lines, in order. The strings do not retain the input chunks. */
  take(): string[] {
    if (this.pendingLines.length > 0) this.pack();
    return this.batches.length === 0
      ? []
      : this.batches.splice(0).flatMap((batch) => new TextDecoder().decode(batch).split("\n"));
  }

  private pack(): void {
    this.batches.push(Buffer.from(this.pendingLines.join("\n")));
    this.pendingLines = [];
  }
}
