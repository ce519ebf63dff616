import { existsSync, readFileSync } from "node:fs";
import { readdir, readFile, symlink } from "node:fs/promises";
import { basename, dirname, join, relative, resolve } from "node:path";
import { SilDispatchError } from "../base/errors.ts";
import { getDisplayPath, isInside, getRealPath } from "../base/paths.ts";
import type { Mirror } from "../base/mirror.ts";
import { createCacheDirectory, updateCacheFile } from "./cache/entries.ts";
import { openCacheDirectory } from "./cache/directories.ts";
import { runGit } from "./git/run-git.ts";
import { writeTree } from "./git/write-tree.ts";
import type { Input } from "./input.ts";
import type { ProcessOptions } from "./run-process.ts";
import type { BuildOptions } from "./options.ts";

/** A commit that is checked out in the cache. */
export interface Checkout {
  commit: string;
  mirror: Mirror;
  /** The checkout's copies of the input paths that exist in the commit. */
  paths: string[];
  /** Throws if another process has since checked out a different commit in the same directory. */
  requireUnchanged: () => void;
}

async function resolveCommit(repository: string, ref: string, options: ProcessOptions): Promise<string> {
  const result = await runGit(
    repository,
    ["rev-parse", "--verify", "--quiet", "--end-of-options", `${ref}^{commit}`],
    options,
  );
  if (result.succeeded) return result.stdout;
  const isShallow =
    (await runGit(repository, ["rev-parse", "--is-shallow-repository"], options)).stdout === "true";
  throw new SilDispatchError(
    isShallow
      ? `This is a shallow clone, and it lacks ${ref}. Fetch more with git fetch --deepen=1, or git fetch origin BRANCH. ` +
          "In GitHub Actions, give actions/checkout a fetch-depth of 2 for HEAD^, or 0 for all."
      : `The repository ${getDisplayPath(repository)} has no commit ${ref}.`,
  );
}

/**
 * Creates and returns the checkout directory for `root` under `directory`, with symbolic links to the siblings of
 * `root` and of its parent, because a package can depend on `../Other`.
 */
async function createCheckoutDirectory(root: string, directory: string): Promise<string> {
  let parent = join(directory, "tree");
  for (const path of [dirname(root), root].filter((ancestor) => dirname(ancestor) !== ancestor)) {
    createCacheDirectory(directory, parent);
    const existingNames = new Set([basename(path), ...(await readdir(parent))]);
    const missing = (await readdir(dirname(path)).catch(() => [])).filter((name) => !existingNames.has(name));
    await Promise.all(missing.map((name) => symlink(join(dirname(path), name), join(parent, name))));
    parent = join(parent, basename(path));
  }
  createCacheDirectory(directory, parent);
  return parent;
}

/**
 * Checks out `ref` of the input's repository into the cache. The repository, its index and its work tree are not
 * modified.
 */
export async function checkOut(
  ref: string,
  paths: readonly string[],
  input: Input,
  options: BuildOptions,
): Promise<Checkout> {
  if (input.kind === "commands")
    throw new SilDispatchError(
      "--against cannot use a build's commands, which refer to the files in the work tree. Use --baseline.",
    );
  const { signal } = options;
  const inputPaths = paths.map((path) =>
    getRealPath(basename(path) === "Package.swift" ? dirname(path) : path),
  );
  const [first = "."] = inputPaths;
  const topLevel = await runGit(
    input.directory === undefined ? dirname(first) : resolve(input.directory),
    ["rev-parse", "--show-toplevel"],
    { signal },
  );
  if (!topLevel.succeeded)
    throw new SilDispatchError(
      `--against needs a git repository around ${getDisplayPath(first)}.\n${topLevel.stderr}`,
    );
  const original = getRealPath(topLevel.stdout);
  const commit = await resolveCommit(original, ref, { signal });

  const directory = await openCacheDirectory(original, "commit", options);
  const copy = await createCheckoutDirectory(original, directory);
  const commitMarker = join(directory, "commit");
  updateCacheFile(commitMarker, commit);
  options.onProgress?.(`Reading ${ref}`);
  const getCheckoutPath = (path: string): string =>
    path === original || isInside(original, path) ? join(copy, relative(original, path)) : path;
  const mirror = { original, copy };
  await writeTree(original, commit, copy, { mirror, cacheDirectory: directory }, { signal });
  const existingPaths = inputPaths.map(getCheckoutPath).filter((path) => existsSync(path));
  if (existingPaths.length === 0)
    throw new SilDispatchError(
      `${ref} has no ${getDisplayPath(first)}, so there is nothing to compare with.`,
    );
  // A library often does not commit Package.resolved. It is copied so that both builds use the same dependency
  // versions.
  const resolvedFile = join(first, "Package.resolved");
  // At `ref`, the package or one of its ancestors can be a symbolic link to a directory outside the checkout.
  const copiedResolvedFile = join(getRealPath(getCheckoutPath(first)), "Package.resolved");
  if (
    input.kind === "package" &&
    existsSync(resolvedFile) &&
    isInside(copy, copiedResolvedFile) &&
    !existsSync(copiedResolvedFile)
  )
    updateCacheFile(copiedResolvedFile, await readFile(resolvedFile));
  return {
    commit,
    mirror,
    paths: existingPaths,
    requireUnchanged() {
      if (readFileSync(commitMarker, "utf8") !== commit)
        throw new SilDispatchError(
          "A concurrent run checked out another commit in this cache. Run the command again.",
        );
    },
  };
}
