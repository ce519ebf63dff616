import { existsSync, readdirSync, rmSync } from "node:fs";
import { mkdtemp, readdir, rename, rm } from "node:fs/promises";
import { basename, dirname, join, resolve } from "node:path";
import { findPaths } from "../../base/glob.ts";
import { isInside, isRegularFile } from "../../base/paths.ts";
import { readDependencies } from "../dependency-file.ts";
import type { CompileJob } from "../jobs.ts";
import type { RetryResult } from "../retries.ts";
import {
  hashValues,
  isCurrent,
  snapshotFiles,
  snapshotProducts,
  getFileState,
  type FileSnapshot,
  type FileState,
} from "./content.ts";
import { createCacheDirectory, removeOtherType } from "./entries.ts";
import { CacheLease } from "./leases.ts";
import { readRecord, writeRecord } from "./records.ts";
import {
  getCompilerEnvironment,
  getSearchDirectories,
  hashSearchDirectories,
  listHeaderCandidates,
} from "./search-paths.ts";

interface CacheEntry extends RetryResult {
  key: string;
  /**
   * The state of each file that the compiler read or searched for, and of the module files that it wrote, as JSON.
   * There can be thousands, and `JSON.parse` reads them several times faster than `v8.deserialize`.
   */
  inputs: string;
  /**
   * The directory of the SIL files. Each compilation creates a new directory, so that concurrent runs do not mix
   * their files.
   */
  outputDirectory: string;
  /** The state of the SIL files in `outputDirectory`. */
  products: FileSnapshot;
  searchDirectories: string[];
  /** The hash of the header names under `searchDirectories`. */
  headerListing: string;
}

const ENTRY_FILE_NAME = "entry";
const OUTPUT_PREFIX = "made-";
const MODULE_FILE = /\.swift(?:module|doc|sourceinfo)$/;

/** Returns the existing files that a job's `flags` refer to as `path`, `-Ipath`, `-flag=path` or `plugin#Module`. */
function listFlagFiles({ flags, cwd = "." }: CompileJob): string[] {
  return flags
    .filter((flag) => flag.includes("/"))
    .map((flag) => resolve(cwd, flag.replace(/^-I|^-[\w-]+=|#[\w,]+$/g, "")))
    .filter(isRegularFile);
}

/** Whether the relevant inputs of `entry` are unchanged. `hashesByPath` memoizes the hashes that many entries share. */
function areInputsCurrent(
  entry: CacheEntry,
  hashesByPath: Map<string, string>,
  isRelevant: (path: string) => boolean = () => true,
): boolean {
  return (JSON.parse(entry.inputs) as [string, FileState][]).every(([path, knownState]) => {
    if (!isRelevant(path)) return true;
    const hash = hashesByPath.get(path) ?? getFileState(path, knownState).hash;
    // A module file can be replaced during the build.
    if (!MODULE_FILE.test(path)) hashesByPath.set(path, hash);
    return hash === knownState.hash;
  });
}

/**
 * Returns the cached output of `job` in `directory` if it is up to date. Otherwise calls `compile` with a new
 * subdirectory and caches the result. `command` is hashed into the cache key, and must cover every input other
 * than the files that the compiler reads.
 */
export async function compileWithCache(
  job: CompileJob,
  { root, directory, beforeCompile, inputHashes }: NonNullable<CompileJob["cache"]>,
  command: unknown,
  compile: (outputDirectory: string) => Promise<RetryResult>,
): Promise<RetryResult & { outputDirectory: string; products: FileSnapshot }> {
  const files = listFlagFiles(job);
  const searchDirectories = getSearchDirectories(job.flags, job.cwd).filter((path) => !files.includes(path));
  const listing = hashSearchDirectories(searchDirectories);
  const key = hashValues(command, listing, getCompilerEnvironment());
  // The directory of an overlay build is temporary, and outside `root`.
  createCacheDirectory(isInside(root, directory) ? root : dirname(directory), directory);
  const cachedEntry = readRecord<CacheEntry>(join(directory, ENTRY_FILE_NAME));
  if (
    cachedEntry?.key === key &&
    isCurrent(cachedEntry.products) &&
    areInputsCurrent(cachedEntry, inputHashes)
  )
    return cachedEntry;

  await beforeCompile();
  const outputDirectory = await mkdtemp(join(directory, OUTPUT_PREFIX));
  try {
    const startTime = Date.now();
    const retryResult = await compile(outputDirectory);
    const names = await readdir(outputDirectory);
    const dependencyFiles = names
      .filter((name) => name.endsWith(".d"))
      .map((name) => join(outputDirectory, name));
    const dependencies = (
      await Promise.all(dependencyFiles.map((path) => readDependencies(path, job.cwd)))
    ).flat();
    const candidates = listHeaderCandidates(dependencies, searchDirectories, job.flags);
    const inputs = snapshotFiles(
      new Set([...job.sources, ...files, ...dependencies, ...candidates]),
      startTime,
    );
    // Move the module files to a stable path, so that importing modules are recompiled only when the contents
    // change.
    for (const name of names.filter((fileName) => MODULE_FILE.test(fileName))) {
      inputs[join(directory, name)] = { hash: getFileState(join(outputDirectory, name)).hash };
      removeOtherType(join(directory, name), "file");
      await rename(join(outputDirectory, name), join(directory, name));
    }
    const products = snapshotProducts(job.outputs.map((name) => join(outputDirectory, name)));
    const headerListing = listing.headers;
    const entry: CacheEntry = {
      ...retryResult,
      key,
      inputs: JSON.stringify(Object.entries(inputs)),
      outputDirectory,
      products,
      searchDirectories,
      headerListing,
    };
    await writeRecord(join(directory, ENTRY_FILE_NAME), entry);
    return entry;
  } catch (error) {
    await rm(outputDirectory, { recursive: true, force: true });
    throw error;
  }
}

/** Returns the output directories in `directory` other than that of its current entry. */
function listSupersededOutputs(directory: string): string[] {
  const outputs = existsSync(directory)
    ? readdirSync(directory).filter((name) => name.startsWith(OUTPUT_PREFIX))
    : [];
  if (outputs.length < 2) return [];
  const current = basename(readRecord<CacheEntry>(join(directory, ENTRY_FILE_NAME))?.outputDirectory ?? "");
  return outputs.filter((name) => name !== current).map((name) => join(directory, name));
}

/**
 * Protects the cached output of `jobs` from removal. On disposal, removes the superseded output directories,
 * unless another build may be reading them.
 */
export class ProductLeases implements Disposable {
  private readonly directoriesByLease = new Map<CacheLease, string[]>();

  constructor(jobs: CompileJob[]) {
    const allJobs = new Set(jobs);
    for (const job of allJobs) for (const imported of job.imports ?? []) allJobs.add(imported);
    const entries = [...allJobs].flatMap(({ cache }) => cache ?? []);
    for (const [root, group] of Map.groupBy(entries, (entry) => entry.root))
      this.directoriesByLease.set(
        new CacheLease(root),
        group.map(({ directory }) => directory),
      );
  }

  [Symbol.dispose](): void {
    for (const [lease, directories] of this.directoriesByLease) {
      using _ = lease;
      // List the directories before calling `isExclusive`, so that none can belong to a build that starts after
      // that check.
      const superseded = directories.flatMap(listSupersededOutputs);
      if (superseded.length > 0 && lease.isExclusive())
        for (const path of superseded) rmSync(path, { recursive: true, force: true });
    }
  }
}

/**
 * Removes the Clang module cache `moduleCache`, and the stale entries in `productsDirectory`, if any entry's
 * headers changed. Clang validates modules only by header size and modification time, so it misses some edits and
 * all new headers. A corrupt entry counts as stale, because its headers cannot be verified.
 */
export async function removeStaleClangModules(productsDirectory: string, moduleCache: string): Promise<void> {
  const isHeader = (path: string): boolean => !path.endsWith(".swift") && !MODULE_FILE.test(path);
  const [listings, inputHashes] = [new Map<string, string>(), new Map<string, string>()];
  const isStale = (path: string): boolean => {
    const entry = readRecord<CacheEntry>(path);
    if (!entry || !areInputsCurrent(entry, inputHashes, isHeader)) return true;
    const { searchDirectories, headerListing } = entry;
    const hashHeaders = (): string => hashSearchDirectories(searchDirectories).headers;
    return listings.getOrInsertComputed(hashValues(searchDirectories), hashHeaders) !== headerListing;
  };
  const staleEntryPaths = findPaths("file", `*/*/${ENTRY_FILE_NAME}*`, productsDirectory)
    .filter((path) => /entry(?:\.json)?$/.test(path))
    .filter(isStale);
  // An entry's SIL stays until `ProductLeases` removes it, because another process may be reading it.
  for (const path of staleEntryPaths.length > 0 ? [moduleCache, ...staleEntryPaths] : [])
    await rm(path, { recursive: true, force: true });
}
