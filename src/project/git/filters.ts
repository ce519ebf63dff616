// Restores filtered files without running git filters. A filter is an arbitrary program that can write to the
// repository, as Git LFS does.
import { createHash } from "node:crypto";
import { constants, createReadStream, lstatSync } from "node:fs";
import { copyFile, readFile, rm, writeFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import { pipeline } from "node:stream/promises";
import { isRegularFile } from "../../base/paths.ts";
import type { ProcessOptions } from "../run-process.ts";
import { runGit } from "./run-git.ts";

export interface Filters {
  /** The drivers that would transform a file on checkout. */
  smudgeDrivers: string[];
  /** Arguments for git that disable every driver. */
  disablingArguments: string[];
}

/**
 * The placeholder for a file whose content is unavailable. It parses as Swift and C, and fails only a build that
 * compiles the file.
 */
const UNAVAILABLE_CONTENT =
  '#error("--against does not run git filters, and the filtered content of this file at that commit is not available locally. For Git LFS, run git lfs fetch for the commit. Otherwise use --baseline.")\n';

const MAX_POINTER_BYTES = 1024;
const LFS_POINTER = /^version https:\/\/git-lfs\.github\.com\/spec\/v1\r?\noid sha256:([\da-f]{64})\r?\n/;
/** An entry of `git ls-files --stage --debug -z`. */
const INDEX_ENTRY =
  /^\d+ (\w+) 0\t([^\0]+)\0 +ctime: (\d+):(\d+)\n +mtime: (\d+):(\d+)\n.*\n.*\n +size: (\d+)/gm;

export async function readFilters(repository: string, options: ProcessOptions): Promise<Filters> {
  const { stdout } = await runGit(repository, ["config", "-z", "--get-regexp", "^filter\\."], options);
  const settings = [...stdout.matchAll(/(?<=^|\0)filter\.([^\n\0]+)\.(\w+)\n([^\0]*)/g)];
  const drivers = new Set(settings.map(([, driver]) => driver));
  return {
    smudgeDrivers: settings
      .filter(([, , key, command]) => (key === "smudge" || key === "process") && command !== "")
      .map(([, driver = ""]) => driver),
    disablingArguments: [...drivers].flatMap((driver) =>
      ["smudge=", "clean=", "process=", "required=false"].flatMap((key) => ["-c", `filter.${driver}.${key}`]),
    ),
  };
}

/** Returns the blob ID of each of `paths` whose file in the work tree has the timestamps and size in the index. */
async function listUnmodifiedFiles(
  repository: string,
  paths: ReadonlyMap<string, string>,
  options: ProcessOptions,
): Promise<Map<string, string>> {
  const { stdout } = await runGit(repository, ["ls-files", "--stage", "--debug", "-z"], options);
  const blobIds = new Map<string, string>();
  for (const [, blobId = "", path = "", ...indexed] of stdout.matchAll(INDEX_ENTRY)) {
    if (!paths.has(path) || !isRegularFile(join(repository, path))) continue;
    const { ctimeNs, mtimeNs, size } = lstatSync(join(repository, path), { bigint: true });
    const actual = [ctimeNs, mtimeNs].flatMap((time) => [time / 10n ** 9n, time % 10n ** 9n]);
    if ([...actual, size].join() === indexed.join()) blobIds.set(path, blobId);
  }
  return blobIds;
}

/** Returns the SHA-256 hash in the LFS pointer `file`, or undefined if it is not a pointer. */
async function readLfsHash(file: string): Promise<string | undefined> {
  if (lstatSync(file).size > MAX_POINTER_BYTES) return undefined;
  return LFS_POINTER.exec(await readFile(file, "utf8"))?.[1];
}

async function hasHash(file: string, expectedHash: string): Promise<boolean> {
  if (!isRegularFile(file)) return false;
  const hash = createHash("sha256");
  await pipeline(createReadStream(file), hash);
  return hash.digest("hex") === expectedHash;
}

/**
 * Replaces the stored form of each filtered file under `checkout` with its content, from the work tree
 * or the local LFS store. `blobIds` has the commit's blob ID for the path of each such file.
 */
export async function restoreFilteredFiles(
  repository: string,
  checkout: string,
  blobIds: ReadonlyMap<string, string>,
  options: ProcessOptions,
): Promise<void> {
  if (blobIds.size === 0) return;
  const unmodified = await listUnmodifiedFiles(repository, blobIds, options);
  const gitDirectory = (await runGit(repository, ["rev-parse", "--git-common-dir"], options)).stdout;
  const storage = (await runGit(repository, ["config", "lfs.storage"], options)).stdout || "lfs";

  async function findContent(path: string): Promise<string | undefined> {
    const workTreeFile = join(repository, path);
    const hash = await readLfsHash(join(checkout, path));
    if (hash !== undefined) {
      const objects = resolve(repository, gitDirectory, storage, "objects");
      for (const file of [join(objects, hash.slice(0, 2), hash.slice(2, 4), hash), workTreeFile])
        if (await hasHash(file, hash)) return file;
    }
    return unmodified.get(path) === blobIds.get(path) ? workTreeFile : undefined;
  }

  for (const path of blobIds.keys()) {
    const [source, destination] = [await findContent(path), join(checkout, path)];
    await rm(destination);
    if (source === undefined) await writeFile(destination, UNAVAILABLE_CONTENT, { flag: "wx" });
    else await copyFile(source, destination, constants.COPYFILE_EXCL | constants.COPYFILE_FICLONE);
  }
}
