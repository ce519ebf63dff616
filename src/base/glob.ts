import { globSync, statSync, type Dirent } from "node:fs";
import { resolve } from "node:path";

interface GlobOptions {
  /** Patterns of paths to skip. */
  exclude?: string[];
  /** Whether `**` descends into symbolic links to directories. The default is true. */
  followSymlinks?: boolean;
}

/** Returns the absolute, sorted paths under `directory` that match `patterns` and are of `type`, or link to one. */
export function findPaths(
  type: "file" | "directory",
  patterns: string | string[],
  directory: string,
  { exclude, followSymlinks = true }: GlobOptions = {},
): string[] {
  const getPath = ({ parentPath, name }: Dirent): string => resolve(parentPath, name);
  const hasType = (entry: Dirent): boolean => {
    const target = entry.isSymbolicLink() ? statSync(getPath(entry), { throwIfNoEntry: false }) : entry;
    return (type === "file" ? target?.isFile() : target?.isDirectory()) ?? false;
  };
  return globSync(patterns, { cwd: resolve(directory), exclude, followSymlinks, withFileTypes: true })
    .filter(hasType)
    .map(getPath)
    .sort();
}
