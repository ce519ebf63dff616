import {
  FILE_HEADERS_ONLY,
  formatPatch,
  OMIT_HEADERS,
  structuredPatch,
  type StructuredPatchHunk,
} from "diff";
import type { ChangedLines } from "../model/results.ts";
import { applyEdits, type SourceChange, type TextEdit } from "./source-change.ts";
import type { SwiftSource } from "./swift-source.ts";

const CONTEXT_LINES = 3;

/** A group of nearby edits, with the range of lines that they change, including context lines. */
interface Region {
  firstLine: number;
  lastLine: number;
  edits: TextEdit[];
}

function groupIntoRegions({ lines }: SwiftSource, edits: TextEdit[]): Region[] {
  const regions: Region[] = [];
  for (const edit of edits) {
    const firstLine = Math.max(1, lines.getLineNumber(edit.range.start) - CONTEXT_LINES);
    const lastLine = lines.getLineNumber(edit.range.end) + CONTEXT_LINES;
    const previous = regions.at(-1);
    if (previous && firstLine <= previous.lastLine + 1) {
      previous.lastLine = lastLine;
      previous.edits.push(edit);
    } else regions.push({ firstLine, lastLine, edits: [edit] });
  }
  return regions;
}

/** Compares only the regions around `edits`, so that the time for one fix does not depend on the file's size. */
function createHunks(source: SwiftSource, edits: TextEdit[]): StructuredPatchHunk[] {
  const { lines, text } = source;
  let addedLineCount = 0;
  return groupIntoRegions(source, edits).flatMap((region) => {
    const { firstLine, lastLine } = region;
    // The first line of a patch includes any byte order mark.
    const range = {
      start: firstLine > 1 ? lines.getLineStart(firstLine) : 0,
      end: lines.getLineStart(lastLine + 1),
    };
    const [before, after] = [text.slice(range.start, range.end), applyEdits(text, region.edits, range)];
    const { hunks } = structuredPatch("", "", before, after, undefined, undefined, { context: Infinity });
    return hunks.map((hunk) => {
      const newStart = firstLine + addedLineCount;
      addedLineCount += hunk.newLines - hunk.oldLines;
      return { ...hunk, oldStart: firstLine, newStart };
    });
  });
}

/** Returns `change` as a patch for `git apply`. `getPatchPath` returns the path that it has for a file. */
export function createUnifiedDiff(change: SourceChange, getPatchPath: (file: string) => string): string {
  const patches = [...change.editsBySource].map(([source, edits]) => ({
    oldFileName: `a/${getPatchPath(source.file)}`,
    newFileName: `b/${getPatchPath(source.file)}`,
    oldHeader: undefined,
    newHeader: undefined,
    hunks: createHunks(source, edits),
  }));
  return patches
    .map((patch) => {
      // GNU patch ends a file name at its first space, unless a tab terminates the name.
      const headers = formatPatch({ ...patch, hunks: [] }, FILE_HEADERS_ONLY).replaceAll("\n", "\t\n");
      return headers + formatPatch(patch, OMIT_HEADERS);
    })
    .join("");
}

/** Returns each run of lines that `change` removes or adds, with the line number at which it starts in the original. */
export function listChangedLines(change: SourceChange): ChangedLines[] {
  return [...change.editsBySource].flatMap(([source, edits]) =>
    createHunks(source, edits).flatMap(({ oldStart, lines }) => {
      const runs: ChangedLines[] = [];
      let [line, run]: [number, ChangedLines?] = [oldStart];
      for (const text of lines.filter((other) => !other.startsWith("\\"))) {
        if (text.startsWith(" ")) run = undefined;
        else if (!run) runs.push((run = { file: source.file, line, removed: [], added: [] }));
        run?.[text.startsWith("-") ? "removed" : "added"].push(text.slice(1));
        if (!text.startsWith("+")) line++;
      }
      return runs;
    }),
  );
}
