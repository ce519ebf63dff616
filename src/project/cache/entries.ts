// Creates files and directories in the cache without following a symbolic link that occupies their path.
import { lstatSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join, relative, sep } from "node:path";

/** Removes the entry at `path` unless it is of `expectedType`. A symbolic link is unlinked, and its target is untouched. */
export function removeOtherType(path: string, expectedType: "file" | "directory"): void {
  const status = lstatSync(path, { throwIfNoEntry: false });
  const isExpected = expectedType === "file" ? status?.isFile() : status?.isDirectory();
  if (status && !isExpected) rmSync(path, { recursive: true, force: true });
}

/** Makes every path component from `root` (exclusive) to `directory` a real directory. */
export function createCacheDirectory(root: string, directory: string): void {
  let current = root;
  for (const name of relative(root, directory).split(sep).filter(Boolean)) {
    current = join(current, name);
    removeOtherType(current, "directory");
    mkdirSync(current, { recursive: true, mode: 0o700 });
  }
}

/** Writes `content` to a regular file at `path`. A file with equal content keeps its modification time. */
export function updateCacheFile(path: string, content: string | Buffer): void {
  removeOtherType(path, "file");
  const exists = lstatSync(path, { throwIfNoEntry: false }) !== undefined;
  if (!exists || !readFileSync(path).equals(Buffer.from(content))) writeFileSync(path, content);
}
