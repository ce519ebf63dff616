// Decides whether a path package is user code, by the repository that contains it.
import { existsSync, readFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { SilDispatchError } from "../base/errors.ts";
import { getRealPath } from "../base/paths.ts";

/** Marks the root of a commit's checkout in the cache, which has no `.git`. It contains the path of the work tree. */
export const CHECKOUT_MARKER = ".sil-dispatch-checkout";

/** Returns the nearest ancestor of `path`, or `path` itself, that contains one of `names`. */
export function findAncestorWith(path: string, names: readonly string[]): string | undefined {
  if (names.some((name) => existsSync(join(path, name)))) return path;
  return dirname(path) === path ? undefined : findAncestorWith(dirname(path), names);
}

/** Returns the root of the work tree that contains `path`, or undefined outside git. A submodule has its own root. */
function findRepository(path: string): string | undefined {
  return findAncestorWith(getRealPath(path), [".git", CHECKOUT_MARKER]);
}

/**
 * Returns true if both directories are in one repository, or neither is in any.
 * Throws if the checkout of a commit refers to its work tree, since `--against` would compare that package with itself.
 */
export function isSameRepository(projectDirectory: string, packageDirectory: string): boolean {
  const projectRepository = findRepository(projectDirectory);
  const packageRepository = findRepository(packageDirectory);
  if (projectRepository === packageRepository) return true;
  const marker = projectRepository && join(projectRepository, CHECKOUT_MARKER);
  if (marker && existsSync(marker) && readFileSync(marker, "utf8") === packageRepository)
    throw new SilDispatchError(
      `The path package ${packageDirectory} resolves to the work tree and not to the commit. ` +
        "Refer to it by a relative path, or use --baseline.",
    );
  return false;
}

/**
 * Returns the directories that can contain clients of `sourceFiles`, such as tests. If a file is in a path package,
 * any package of its repository can be a client. Outside git, the path package's own directory is returned.
 */
export function listClientDirectories(projectDirectory: string, sourceFiles: Iterable<string>): string[] {
  const root = getRealPath(projectDirectory);
  const packages = Array.from(sourceFiles, (file) =>
    findAncestorWith(dirname(resolve(file)), ["Package.swift"]),
  );
  const directories = [...new Set(packages)].flatMap((directory) =>
    directory === undefined || getRealPath(directory) === root
      ? []
      : (findRepository(directory) ?? directory),
  );
  return [...new Set([root, ...directories])];
}

/** Returns the report's note on the path packages in `directories`, which are not user code. */
export function describeExternalPackages(directories: readonly string[]): string[] {
  if (directories.length === 0) return [];
  return [
    `Path packages that are fetched or outside this repository are left out: ${directories.toSorted().join(", ")}. ` +
      "To analyze one of their modules, name it with --target.",
  ];
}
