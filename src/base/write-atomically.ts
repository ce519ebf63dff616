import { accessSync, constants, statSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { dirname } from "node:path";
import { wrapFileError, SilDispatchError } from "./errors.ts";
import { getRealPath } from "./paths.ts";

const OWNER_WRITE_BIT = 0o200;

function isWritable(directory: string): boolean {
  try {
    accessSync(directory, constants.W_OK);
    return true;
  } catch {
    return false;
  }
}

/**
 * Returns the reason why replacing the file at `path` would change more than its contents, or undefined if it
 * is safe.
 */
export function getIrreplaceableReason(path: string): string | undefined {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats?.isFile()) return undefined;
  if ((stats.mode & OWNER_WRITE_BIT) === 0) return "it is read-only";
  if (!isWritable(dirname(getRealPath(path)))) return "its directory is read-only";
  if (stats.nlink > 1) return "it has other hard links, which would keep the old text";
  const userId = process.geteuid?.() ?? 0;
  const preservesOwner = userId === 0 || (userId === stats.uid && process.getgroups?.().includes(stats.gid));
  return preservesOwner ? undefined : "it belongs to another user or group";
}

export function requireReplaceable(path: string): void {
  const reason = getIrreplaceableReason(path);
  if (reason !== undefined) throw new SilDispatchError(`Cannot replace ${path}: ${reason}.`);
}

/**
 * Atomically replaces the file at `path`, preserving its mode, its owner and any symbolic link to it.
 * `beforeRename` runs once the temporary file is complete. If it rejects, the file is not replaced.
 */
export async function writeAtomically(
  path: string,
  content: Parameters<typeof writeFile>[1],
  beforeRename?: () => Promise<unknown>,
): Promise<void> {
  const { default: writeFileAtomic } = await import("write-file-atomic");
  try {
    requireReplaceable(path);
    // Write the content in the callback: `write-file-atomic` buffers all of it, and treats a short write to a
    // full disk as success.
    await writeFileAtomic(path, "", {
      tmpfileCreated: (temporaryFile) => writeFile(temporaryFile, content).then(beforeRename),
    });
  } catch (error) {
    throw wrapFileError("write", path, error);
  }
}

/**
 * Replaces all of `files`, which must be distinct, or none. Every temporary file is complete before the first
 * rename. If a rename fails, the files that were already replaced get their `oldText` back.
 */
export async function writeAllOrNone(
  files: { path: string; oldText: string; newText: string }[],
): Promise<void> {
  const [file, ...others] = files;
  if (!file) return;
  let areOthersReplaced = false;
  try {
    await writeAtomically(file.path, file.newText, async () => {
      await writeAllOrNone(others);
      areOthersReplaced = true;
    });
  } catch (error) {
    for (const { path, oldText } of areOthersReplaced ? others : []) await writeAtomically(path, oldText);
    throw error;
  }
}
