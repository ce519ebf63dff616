// Writes the files of a commit into a directory of the cache.
import { existsSync } from "node:fs";
import { readdir, readlink, rm, symlink } from "node:fs/promises";
import { dirname, join, relative, resolve } from "node:path";
import { SilDispatchError } from "../../base/errors.ts";
import { getDisplayPath, isInside, getRealPath } from "../../base/paths.ts";
import type { Mirror } from "../../base/mirror.ts";
import { hashValues } from "../cache/content.ts";
import { removeOtherType, updateCacheFile } from "../cache/entries.ts";
import { CHECKOUT_MARKER } from "../repository.ts";
import type { ProcessOptions, ProcessResult } from "../run-process.ts";
import { readFilters, restoreFilteredFiles } from "./filters.ts";
import { runGit } from "./run-git.ts";

interface TreeEntry {
  type: "file" | "directory" | "link" | "submodule";
  objectId: string;
}

interface Destination {
  /** The top-level work tree and its checkout. */
  mirror: Mirror;
  /** Contains the index files. */
  cacheDirectory: string;
}

const ENTRY_TYPES: Record<string, TreeEntry["type"]> = {
  "040000": "directory",
  "120000": "link",
  "160000": "submodule",
};

function parseTree(listing: string): Map<string, TreeEntry> {
  const matches = listing.matchAll(/(?<=^|\0)(\d+) \w+ (\w+)\t([^\0]+)/g);
  return new Map(
    Array.from(matches, ([, mode = "", objectId = "", path = ""]) => [
      path,
      { type: ENTRY_TYPES[mode] ?? "file", objectId },
    ]),
  );
}

/** Removes each entry under `directory` that `tree` lacks or has with another type. Follows no symbolic link. */
async function pruneDirectory(directory: string, tree: Map<string, TreeEntry>, prefix = ""): Promise<void> {
  for (const entry of await readdir(directory, { withFileTypes: true })) {
    const [path, treePath] = [join(directory, entry.name), prefix + entry.name];
    const expectedType = treePath === CHECKOUT_MARKER ? "file" : tree.get(treePath)?.type;
    const actualType = entry.isSymbolicLink() ? "link" : entry.isDirectory() ? "directory" : "file";
    if (actualType !== (expectedType === "submodule" ? "directory" : expectedType))
      await rm(path, { recursive: true, force: true });
    else if (expectedType === "directory") await pruneDirectory(path, tree, `${treePath}/`);
  }
}

/**
 * If the symbolic link `link` points into the work tree, retargets it to the checkout, so that it resolves to the
 * commit's file.
 */
async function redirectLink(link: string, { original, copy }: Mirror): Promise<void> {
  const text = await readlink(link).catch(() => undefined);
  if (text === undefined) return;
  const target = resolve(dirname(link), text);
  const isInWorkTree = (path: string): boolean =>
    (path === original || isInside(original, path)) && path !== copy && !isInside(copy, path);
  const workTreePath = [target, getRealPath(target)].find(isInWorkTree);
  if (workTreePath === undefined) return;
  await rm(link);
  await symlink(join(copy, relative(original, workTreePath)), link);
}

/**
 * Writes the files of `commit` to `outputDirectory`, which must not be a symbolic link. A private index lets git
 * write only the files that changed since the last checkout.
 */
export async function writeTree(
  repository: string,
  commit: string,
  outputDirectory: string,
  destination: Destination,
  options: ProcessOptions,
): Promise<void> {
  const requireSuccess = ({ succeeded, stdout, stderr }: ProcessResult): string => {
    if (succeeded) return stdout;
    throw new SilDispatchError(
      `git could not read ${commit} in ${getDisplayPath(repository)}.\n${stderr}\n` +
        `--against fetches nothing. In a partial clone, fetch the commit's files with: git archive ${commit} > /dev/null`,
    );
  };
  const tree = parseTree(requireSuccess(await runGit(repository, ["ls-tree", "-rtz", commit], options)));
  const { smudgeDrivers, disablingArguments } = await readFilters(repository, options);
  // git does not rewrite an unchanged blob when its attributes change, so those select another index.
  const attributes = [...tree].filter(([path]) => path.endsWith(".gitattributes"));
  const index = join(destination.cacheDirectory, `tree-index-${hashValues(outputDirectory, attributes)}`);
  // git changes to the directory of --work-tree, where it would miss the packs of a relative git directory.
  const gitDirectory = requireSuccess(await runGit(repository, ["rev-parse", "--absolute-git-dir"], options));
  const runWithIndex = (args: string[], input = ""): Promise<ProcessResult> =>
    runGit(
      repository,
      [...disablingArguments, "--git-dir", gitDirectory, "--work-tree", outputDirectory, ...args],
      {
        ...options,
        input,
        env: { GIT_INDEX_FILE: index },
      },
    );
  const readTree = (): Promise<ProcessResult> => runWithIndex(["read-tree", "--reset", "-u", commit]);

  await pruneDirectory(outputDirectory, tree);
  removeOtherType(index, "file");
  if (!(await readTree()).succeeded) {
    // The index is damaged, or a killed run left its lock.
    for (const path of [index, `${index}.lock`]) await rm(path, { recursive: true, force: true });
    requireSuccess(await readTree());
  }
  updateCacheFile(join(outputDirectory, CHECKOUT_MARKER), repository);

  if (smudgeDrivers.length > 0) {
    const files = [...tree].flatMap(([path, { type }]) => (type === "file" ? `${path}\0` : []));
    const output = await runWithIndex(["check-attr", "--cached", "-z", "--stdin", "filter"], files.join(""));
    const blobIds = new Map<string, string>();
    for (const [, path = "", driver = ""] of requireSuccess(output).matchAll(/([^\0]+)\0filter\0([^\0]*)\0/g))
      if (smudgeDrivers.includes(driver)) blobIds.set(path, tree.get(path)?.objectId ?? "");
    await restoreFilteredFiles(repository, outputDirectory, blobIds, options);
  }
  for (const [path, { type, objectId }] of tree) {
    if (type === "link") await redirectLink(join(outputDirectory, path), destination.mirror);
    if (type !== "submodule") continue;
    if (existsSync(join(repository, path, ".git")))
      await writeTree(join(repository, path), objectId, join(outputDirectory, path), destination, options);
    else await pruneDirectory(join(outputDirectory, path), new Map());
  }
}
