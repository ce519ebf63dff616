import { realpathSync, statSync } from "node:fs";
import { dirname, join, relative, resolve, sep } from "node:path";

/** Returns `path` relative to the working directory, with `/` as the separator. */
export function getDisplayPath(path: string): string {
  return relative(".", path).split(sep).join("/") || ".";
}

/**
 * Like `getDisplayPath`, but returns a `path` outside the working directory unchanged, as it may be from
 * another machine.
 */
export function shortenPath(path: string): string {
  return getDisplayPath(path).startsWith("..") ? path : getDisplayPath(path);
}

/** Returns true if `path` is a regular file, as opposed to a pipe, for example, which can be read only once. */
export function isRegularFile(path: string): boolean {
  return statSync(path, { throwIfNoEntry: false })?.isFile() ?? false;
}

/** Returns the absolute `path` with symbolic links resolved, or unresolved if the file does not exist. */
export function getRealPath(path: string): string {
  try {
    return realpathSync.native(path);
  } catch {
    return resolve(path);
  }
}

export function isInside(directory: string, path: string): boolean {
  return path.startsWith(join(directory, sep));
}

export function findCommonDirectory(files: string[]): string {
  const [first = [], ...others] = files.map((file) => dirname(resolve(file)).split(sep));
  const length = first.findIndex((part, index) => others.some((parts) => parts[index] !== part));
  return first.slice(0, length === -1 ? undefined : length).join(sep) || sep;
}
