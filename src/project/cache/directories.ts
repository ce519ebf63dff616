import { statSync } from "node:fs";
import { lstat, mkdir, readdir, realpath, rm, writeFile } from "node:fs/promises";
import { homedir } from "node:os";
import { basename, dirname, join, resolve } from "node:path";
import { wrapFileError } from "../../base/errors.ts";
import { hashValues } from "./content.ts";
import { createCacheDirectory, removeOtherType } from "./entries.ts";
import type { BuildOptions } from "../options.ts";

const HOUR_MS = 3_600_000;
const LIMITS = { bytes: 10 * 2 ** 30, ageMs: 30 * 24 * HOUR_MS };

/** The marker file whose mtime is the last use of a project's directory. A directory without one is never evicted. */
const LAST_USE_MARKER = "sil-dispatch-used";
const LAST_EVICTION_MARKER = "sil-dispatch-swept";

function getCacheRoot(): string {
  const { SIL_DISPATCH_CACHE, XDG_CACHE_HOME } = process.env;
  return resolve(SIL_DISPATCH_CACHE || join(XDG_CACHE_HOME || join(homedir(), ".cache"), "sil-dispatch"));
}

const getAgeMs = (path: string): number =>
  Date.now() - (statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? -Infinity);

/**
 * Returns the total bytes under `path`, without following symbolic links. Tolerates concurrent removal by another
 * process.
 */
async function getTotalSize(path: string): Promise<number> {
  const status = await lstat(path).catch(() => undefined);
  const names = status?.isDirectory() ? await readdir(path).catch(() => []) : [];
  const sizes = await Promise.all(names.map((name) => getTotalSize(join(path, name))));
  return sizes.reduce((sum, size) => sum + size, status?.size ?? 0);
}

/**
 * Removes the directories under `root` that exceed `limits.ageMs`, and the least recently used ones beyond
 * `limits.bytes`.
 */
export async function evictDirectories(root: string, limits = LIMITS): Promise<void> {
  const directories = (await readdir(root, { withFileTypes: true }))
    .filter((entry) => entry.isDirectory() && /-[\da-f]{16}$/.test(entry.name))
    .map(({ name }) => ({ path: join(root, name), age: getAgeMs(join(root, name, LAST_USE_MARKER)) }))
    .filter(({ age }) => age < Infinity)
    .sort((a, b) => a.age - b.age);
  let totalBytes = 0;
  for (const { path, age } of directories) {
    totalBytes += await getTotalSize(path);
    // A directory that was used in the last hour may be in use by another process.
    if (age > limits.ageMs || (totalBytes > limits.bytes && age > HOUR_MS))
      await rm(path, { recursive: true, force: true });
  }
}

/** Creates and returns the cache directory for `project` with `settings`. Runs eviction at most once an hour. */
export async function openCacheDirectory(
  project: string,
  settings: unknown,
  options: BuildOptions,
): Promise<string> {
  const root = options.cache ?? getCacheRoot();
  try {
    await mkdir(root, { recursive: true, mode: 0o700 });
    const name = `${basename(project).replace(/[^\w.-]/g, "_")}-${hashValues(project, settings)}`;
    // The compiler reports generated files under the real path, so they are recognized only by that path.
    const directory = join(await realpath(root), name);
    createCacheDirectory(dirname(directory), directory);
    for (const marker of [join(directory, LAST_USE_MARKER), join(root, LAST_EVICTION_MARKER)])
      removeOtherType(marker, "file");
    await writeFile(join(directory, LAST_USE_MARKER), `${project}\n`);
    if (getAgeMs(join(root, LAST_EVICTION_MARKER)) > HOUR_MS) {
      await writeFile(join(root, LAST_EVICTION_MARKER), "\n");
      await evictDirectories(root);
    }
    return directory;
  } catch (error) {
    throw wrapFileError("write", root, error);
  }
}
