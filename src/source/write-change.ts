import { existsSync, readFileSync, statSync } from "node:fs";
import { SilDispatchError } from "../base/errors.ts";
import { throwIfInterrupted } from "../base/interruption.ts";
import { getRealPath } from "../base/paths.ts";
import { writeAllOrNone } from "../base/write-atomically.ts";
import { SourceChange } from "./source-change.ts";
import type { SwiftSource } from "./swift-source.ts";

/** Throws if the file of `source` has changed since `readTime`, in milliseconds since the epoch. */
function requireUnchanged({ file, text }: SwiftSource, readTime: number): void {
  // The compiler read the file before `text` was read, so only the timestamp shows an edit between the two.
  const isUnchanged =
    existsSync(file) &&
    readFileSync(file).equals(Buffer.from(text)) &&
    Math.floor(statSync(file).ctimeMs) <= readTime;
  if (!isUnchanged)
    throw new SilDispatchError(
      `${file} has changed since it was read, so no file was fixed. Run the command again.`,
    );
}

/** Writes every file of `change`, or throws and leaves all of them unchanged. Returns their paths. */
export async function writeChange(
  change: SourceChange,
  readTime: number,
  signal: AbortSignal | undefined,
): Promise<string[]> {
  await throwIfInterrupted(signal);
  for (const source of change.sources) requireUnchanged(source, readTime);
  // Symbolic links can make one file the source of several modules.
  const editsByFile = Map.groupBy(change.edits, ({ source }) => getRealPath(source.file));
  await writeAllOrNone(
    [...editsByFile.values()].flatMap((edits) =>
      edits.slice(0, 1).map(({ source }) => ({
        path: source.file,
        oldText: source.text,
        newText: new SourceChange(edits.map((edit) => ({ ...edit, source }))).getNewText(source),
      })),
    ),
  );
  return change.sources.map(({ file }) => file);
}
