import { parseDebugInfo } from "../../../grammar/sil/line-parts.ts";
import type { SilLocation } from "../../../grammar/sil/syntax.ts";
import { PackedLines } from "../../base/packed-lines.ts";
import { parseNameComment } from "../sil/function.ts";

/** The contents of a `FunctionNames`, as plain data. */
export interface FunctionComments {
  /** Packed lines that alternate between a function's symbol and its comment. */
  batches: Uint8Array[];
  /** The names of the functions that have sites, by symbol. */
  callers: Map<string, string>;
}

/** The comments above a module's functions, such as `Dog.bark(), loc "Dog.swift":2:8, scope 5`. */
export class FunctionNames {
  /**
   * Packed lines that alternate between a symbol and its comment. Most are never read, so they are moved to
   * `indexed` on demand.
   */
  private readonly unindexed: PackedLines;
  private readonly indexed = new Map<string, string>();
  private readonly callers: Map<string, string>;

  constructor(data?: FunctionComments) {
    this.unindexed = new PackedLines(data?.batches);
    this.callers = data?.callers ?? new Map();
  }

  toData(): FunctionComments {
    const batches = this.unindexed.getBatches();
    if (this.indexed.size > 0) batches.unshift(Buffer.from([...this.indexed].flat().join("\n")));
    return { batches, callers: this.callers };
  }

  record(symbol: string, comment: string): void {
    this.unindexed.add(symbol);
    this.unindexed.add(comment);
  }

  /**
   * Stores the `name` of a function that has sites, so that a report can look up `symbol` without unpacking all
   * the comments.
   */
  recordCaller(symbol: string, name: string): void {
    this.callers.set(symbol, name);
  }

  has(symbol: string): boolean {
    return this.callers.has(symbol) || this.comments.has(symbol);
  }

  get(symbol: string): string | undefined {
    return this.callers.get(symbol) ?? parseNameComment(this.comments.get(symbol));
  }

  private get comments(): Map<string, string> {
    const lines = this.unindexed.take();
    for (let index = 0; index < lines.length; index += 2)
      this.indexed.set(lines[index] ?? "", lines[index + 1] ?? "");
    return this.indexed;
  }

  /** Yields the symbol and the name of each function that has a comment. */
  *listEntries(): Generator<[string, string]> {
    for (const [symbol, comment] of this.comments) yield [symbol, parseNameComment(comment) ?? ""];
  }

  /**
   * Yields each function whose comment includes its declaration's location. Every Swift version that supports
   * macros prints that location.
   */
  *listDeclarations(): Generator<{ symbol: string; name: string; location: SilLocation }> {
    for (const [symbol, comment] of this.comments) {
      const location = parseDebugInfo(comment).location;
      if (location) yield { symbol, name: parseNameComment(comment) ?? "", location };
    }
  }
}
