import { SilDispatchError } from "../base/errors.ts";
import { compareText } from "../model/location.ts";
import type { Edit } from "../model/schemas/advice.ts";
import type { SwiftSource } from "./swift-source.ts";
import type { SourceRange } from "./token-list.ts";

/** Replaces `range` of `source` with `newText`. Both may span lines. An empty range is an insertion. */
export interface TextEdit {
  source: SwiftSource;
  range: SourceRange;
  newText: string;
}

export class OverlappingEditsError extends SilDispatchError {}

/** Orders edits by range. Insertions at one offset are ordered by text, which puts an attribute before a modifier. */
function compareEdits(a: TextEdit, b: TextEdit): number {
  return a.range.start - b.range.start || a.range.end - b.range.end || compareText(a.newText, b.newText);
}

/** Sorts the edits of one file and removes duplicates. Throws if a range is invalid, or two overlap. */
function normalizeEdits(source: SwiftSource, edits: TextEdit[]): TextEdit[] {
  const result: TextEdit[] = [];
  for (const edit of edits.toSorted(compareEdits)) {
    const [previous, { start, end }] = [result.at(-1), edit.range];
    if (start < 0 || end < start || end > source.text.length)
      throw new RangeError(`The range ${start} to ${end} is not within ${source.file}.`);
    if (previous && compareEdits(previous, edit) === 0) continue;
    if (previous && start < previous.range.end)
      throw new OverlappingEditsError(
        `Two edits overlap at ${source.file}:${source.getLocation(start).line}.`,
      );
    result.push(edit);
  }
  return result;
}

/** Applies `edits`, which must be sorted and lie within `range`, and returns the new text of that range. */
export function applyEdits(text: string, edits: TextEdit[], range: SourceRange): string {
  let [result, offset] = ["", range.start];
  for (const edit of edits) {
    result += text.slice(offset, edit.range.start) + edit.newText;
    offset = edit.range.end;
  }
  return result + text.slice(offset, range.end);
}

/** An immutable set of edits to any number of files, of which no two overlap. */
export class SourceChange {
  /** Files in order of path, and each file's edits in order of offset. */
  readonly editsBySource: ReadonlyMap<SwiftSource, TextEdit[]>;

  /** Removes duplicates from `edits`. Throws `OverlappingEditsError` if two distinct edits overlap. */
  constructor(edits: Iterable<TextEdit>) {
    const groups = [...Map.groupBy(edits, ({ source }) => source)].sort(([a], [b]) =>
      compareText(a.file, b.file),
    );
    this.editsBySource = new Map(groups.map(([source, group]) => [source, normalizeEdits(source, group)]));
  }

  static merge(changes: SourceChange[]): SourceChange {
    return new SourceChange(changes.flatMap(({ edits }) => edits));
  }

  get sources(): SwiftSource[] {
    return [...this.editsBySource.keys()];
  }

  get edits(): TextEdit[] {
    return [...this.editsBySource.values()].flat();
  }

  /** Returns the text of `source` after the change. */
  getNewText(source: SwiftSource): string {
    const { text } = source;
    return applyEdits(text, this.editsBySource.get(source) ?? [], { start: 0, end: text.length });
  }
}

/** Converts a `TextEdit` to its JSON representation. */
export function serializeEdit({ source, range, newText }: TextEdit): Edit {
  const remove = source.text.slice(range.start, range.end);
  return { ...source.getLocation(range.start), remove, insert: newText };
}
