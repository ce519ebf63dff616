// Expresses edits of already edited text as edits of the original text.
import type { Location } from "../model/location.ts";
import { applyEdits, SourceChange, type TextEdit } from "./source-change.ts";
import { SwiftSource } from "./swift-source.ts";
import type { SourceRange } from "./token-list.ts";

/** An edit of the original text, with the range that its new text has in the edited text. */
interface AppliedEdit {
  edit: TextEdit;
  newRange: SourceRange;
}

function listAppliedEdits(edits: TextEdit[]): AppliedEdit[] {
  let shift = 0;
  return edits.map((edit) => {
    const start = edit.range.start + shift;
    shift += edit.newText.length - (edit.range.end - edit.range.start);
    return { edit, newRange: { start, end: start + edit.newText.length } };
  });
}

/** Maps `offset` in the edited text to the original text. An offset in new text maps to the start of its edit. */
function getOriginalOffset(offset: number, applied: AppliedEdit[]): number {
  const previous = applied.findLast(({ newRange }) => newRange.start <= offset);
  if (!previous) return offset;
  const { edit, newRange } = previous;
  return offset < newRange.end ? edit.range.start : edit.range.end + offset - newRange.end;
}

const findSource = (change: SourceChange, file: string): SwiftSource | undefined =>
  change.sources.find((source) => source.file === file);

/** Merges the `ranges` that overlap or touch. */
function mergeRanges(ranges: SourceRange[]): SourceRange[] {
  const merged: SourceRange[] = [];
  for (const { start, end } of ranges.toSorted((a, b) => a.start - b.start)) {
    const last = merged.at(-1);
    if (last && start <= last.end) last.end = Math.max(last.end, end);
    else merged.push({ start, end });
  }
  return merged;
}

const isWithin = (inner: SourceRange, outer: SourceRange): boolean =>
  inner.start >= outer.start && inner.end <= outer.end;

/**
 * Composes `first` with `second`, whose sources are the result of `first`. Both results edit the original text:
 * `combined` has every edit, and `added` those to which `second` contributes.
 */
export function composeChanges(
  first: SourceChange,
  second: SourceChange,
): { combined: SourceChange; added: SourceChange } {
  const [added, replaced] = [[] as TextEdit[], new Set<TextEdit>()];
  for (const [editedSource, edits] of second.editsBySource) {
    const source = findSource(first, editedSource.file) ?? editedSource;
    const applied = listAppliedEdits(first.editsBySource.get(source) ?? []);
    const ranges = [...edits.map(({ range }) => range), ...applied.map(({ newRange }) => newRange)];
    for (const range of mergeRanges(ranges)) {
      const newEdits = edits.filter((edit) => isWithin(edit.range, range));
      if (newEdits.length === 0) continue;
      for (const { edit, newRange } of applied) if (isWithin(newRange, range)) replaced.add(edit);
      const preceding = applied.filter(({ newRange }) => newRange.end < range.start);
      added.push({
        source,
        range: {
          start: getOriginalOffset(range.start, preceding),
          end: getOriginalOffset(range.end, applied),
        },
        newText: applyEdits(editedSource.text, newEdits, range),
      });
    }
  }
  return {
    combined: new SourceChange([...first.edits.filter((edit) => !replaced.has(edit)), ...added]),
    added: new SourceChange(added),
  };
}

/** Returns a function that maps a location in the result of `change` to the original text. */
export function createLocationMapper(change: SourceChange): (location: Location | null) => Location | null {
  const editedSources = new Map(
    change.sources.map((source) => [source, new SwiftSource(source.file, change.getNewText(source))]),
  );
  return (location) => {
    const source = location && findSource(change, location.file);
    const offset = source && editedSources.get(source)?.lines.getOffset(location);
    if (!source || typeof offset !== "number") return location;
    return source.getLocation(
      getOriginalOffset(offset, listAppliedEdits(change.editsBySource.get(source) ?? [])),
    );
  };
}
