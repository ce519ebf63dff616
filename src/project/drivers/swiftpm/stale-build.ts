import { existsSync, statSync } from "node:fs";
import { readdir, readFile, rm } from "node:fs/promises";
import { isAbsolute, join } from "node:path";
import { findPaths } from "../../../base/glob.ts";
import { SilDispatchError } from "../../../base/errors.ts";
import { isInside } from "../../../base/paths.ts";
import { hashValues, snapshotFiles, getFileState, type FileSnapshot } from "../../cache/content.ts";
import { isPossibleCacheDamage } from "../../cache/damage.ts";
import { readFlagInputs } from "../../cache/flag-inputs.ts";
import { readRecord, writeRecord } from "../../cache/records.ts";
import {
  getSearchDirectories,
  hashSearchDirectories,
  listHeaderCandidates,
} from "../../cache/search-paths.ts";
import { readDependencies } from "../../dependency-file.ts";
import type { PackageCache } from "./scratch.ts";

/** The state of each build input, by path. `stamp` is set only for a file that SwiftPM tracks. */
type Inputs = Record<string, { hash: string; stamp: string | undefined }>;

interface BuildInputs {
  inputs: Inputs;
  searchDirectories: string[];
  /** The hash of the header and module names under `searchDirectories`. */
  listing: string;
}

const RECORD_NAME = "inputs";

const FETCHED_ENTRIES = new Set([
  "checkouts",
  "repositories",
  "registry",
  "artifacts",
  "workspace-state.json",
]);

function getStamp(path: string): string {
  const status = statSync(path, { throwIfNoEntry: false });
  return `${status?.size} ${status?.mtimeMs}`;
}

/** Returns the concatenated values of `field` in SwiftPM's build manifests, without each command's program. */
async function readManifestField(scratch: string, field: "inputs" | "args"): Promise<string[]> {
  const manifests = findPaths("file", "*.yaml", scratch);
  const texts = await Promise.all(manifests.map((manifest) => readFile(manifest, "utf8")));
  const lists = texts.flatMap((text) => text.match(new RegExp(`(?<=^ +${field}: )\\[.*\\]$`, "gm")) ?? []);
  return lists.flatMap((list) => {
    try {
      return (JSON.parse(list) as string[]).slice(field === "args" ? 1 : 0);
    } catch {
      return [];
    }
  });
}

async function listBuildDependencies(scratch: string): Promise<string[]> {
  const exclude = [...FETCHED_ENTRIES].map((name) => `${name}/**`);
  const rules = findPaths("file", "**/*.build/**/*.d", scratch, { exclude, followSymlinks: false });
  return (await Promise.all(rules.map((rule) => readDependencies(rule)))).flat();
}

export async function discardProducts(scratch: string): Promise<void> {
  for (const name of existsSync(scratch) ? await readdir(scratch) : [])
    if (!FETCHED_ENTRIES.has(name)) await rm(join(scratch, name), { recursive: true, force: true });
}

/**
 * Calls `build` and returns a snapshot of its inputs. SwiftPM detects changes by size and mtime, and does not track
 * headers that Swift code imports, so its products are discarded first if an input changed in a way that it would
 * miss.
 */
export async function runFreshBuild(cache: PackageCache, build: () => Promise<void>): Promise<FileSnapshot> {
  const { directory, scratch } = cache;
  const hasPreviousState = existsSync(scratch);
  try {
    return await buildAndRecordInputs(cache, build);
  } catch (error) {
    const message = error instanceof SilDispatchError ? error.message : "";
    if (!hasPreviousState || !isPossibleCacheDamage(message, scratch)) throw error;
    for (const path of [scratch, join(directory, RECORD_NAME)])
      await rm(path, { recursive: true, force: true });
    return buildAndRecordInputs(cache, build);
  }
}

async function buildAndRecordInputs(
  { root, directory, scratch }: PackageCache,
  build: () => Promise<void>,
): Promise<FileSnapshot> {
  const recordPath = join(directory, RECORD_NAME);
  const hashListing = (directories: string[]): string => hashValues(hashSearchDirectories(directories));
  const writeInputs = (inputs: Inputs, searchDirectories: string[]): Promise<void> =>
    writeRecord(recordPath, { inputs, searchDirectories, listing: hashListing(searchDirectories) });
  const previous = readRecord<BuildInputs>(recordPath);
  const start = Date.now();
  const inputs: Inputs = {};
  let isStale = !previous || previous.listing !== hashListing(previous.searchDirectories);
  for (const [path, { hash, stamp }] of Object.entries(previous?.inputs ?? {})) {
    const current = (inputs[path] = { hash: getFileState(path).hash, stamp: stamp && getStamp(path) });
    isStale ||= current.hash !== hash && current.stamp === stamp;
  }
  if (isStale) await discardProducts(scratch);
  await writeInputs(inputs, previous?.searchDirectories ?? []);

  let snapshot: FileSnapshot;
  try {
    await build();
  } finally {
    const isOutsideCache = (path: string): boolean => !isInside(directory, path);
    const trackedPaths = new Set((await readManifestField(scratch, "inputs")).filter(isAbsolute));
    const args = await readManifestField(scratch, "args");
    const { expandedFlags: flags, fileHashes } = readFlagInputs(args, root);
    const searchDirectories = getSearchDirectories(flags).filter(isOutsideCache);
    const files = [...new Set(await listBuildDependencies(scratch))];
    const paths = new Set([
      ...trackedPaths,
      ...files,
      ...Object.keys(fileHashes),
      ...listHeaderCandidates(files, searchDirectories, flags),
    ]);
    snapshot = snapshotFiles([...paths].filter(isOutsideCache), start);
    const stamped = Object.entries(snapshot).map(([path, state]): [string, Inputs[string]] => [
      path,
      { hash: state.hash, stamp: trackedPaths.has(path) ? getStamp(path) : undefined },
    ]);
    await writeInputs(Object.fromEntries(stamped), searchDirectories);
  }
  return snapshot;
}
