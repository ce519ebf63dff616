// Builds a package's executable or tests. Builds with and without an overlay share one scratch directory.
import { cp, realpath, rm } from "node:fs/promises";
import { basename, join } from "node:path";
import { openCacheDirectory } from "../../cache/directories.ts";
import { getFileState } from "../../cache/content.ts";
import { createCacheDirectory, updateCacheFile } from "../../cache/entries.ts";
import { acquireLock } from "../../cache/lock.ts";
import { readRecord, writeRecord } from "../../cache/records.ts";
import { getOptimizationLevel, getSilgenFlags, PROGRAM_FLAGS } from "../../flags.ts";
import type { BuildContext } from "../../jobs.ts";
import { createSwiftpmError, getLevelOverride, PackageBuild } from "./build-package.ts";
import { isManifest } from "./manifest.ts";
import { discardDescription, readDescription } from "./plan.ts";
import { prepareScratch, type PackageCache } from "./scratch.ts";
import { discardProducts, runFreshBuild } from "./stale-build.ts";
import { formatVfsOverlay, listManifestReplacements, listReplacements } from "./vfs-overlay.ts";

interface Product {
  name: string;
  isTest: boolean;
}

const INTERMEDIATE_PRODUCT = /\.(?:build|product|derived)$|^(?:ModuleCache|Modules(?:-tool)?|index)$/;

/** The path is constant, because SwiftPM recompiles every module whose command line changes. */
const getOverlayPath = ({ directory }: PackageCache): string => join(directory, "overlay.json");

/**
 * Writes the overlay of `context` for the next build. SwiftPM does not see through an overlay, so this deletes the
 * outputs of each module whose replaced files differ from those of the previous build. SwiftPM then recompiles that
 * module and its importers. Returns whether there was a difference.
 */
async function applyOverlay(cache: PackageCache, context: BuildContext): Promise<boolean> {
  const commands = Object.values(readDescription(cache.scratch, "release")?.swiftCommands ?? {});
  const sourceReplacements = listReplacements(
    commands.flatMap(({ sources }) => sources),
    cache,
    context,
  );
  const replacements = [...sourceReplacements, ...listManifestReplacements(cache, context)];
  const hashes = new Map(replacements.map(([file, copy]) => [file, getFileState(copy).hash]));
  const recordPath = join(cache.directory, "overlay-hashes");
  const previousHashes = readRecord<typeof hashes>(recordPath);
  const changedFiles = [...hashes.keys(), ...(previousHashes?.keys() ?? [])].filter(
    (file) => hashes.get(file) !== previousHashes?.get(file),
  );
  const listCommands = (file: string): typeof commands =>
    commands.filter(({ sources }) => sources.includes(file));
  if (!previousHashes || changedFiles.some((file) => !isManifest(file) && listCommands(file).length === 0))
    await discardProducts(cache.scratch);
  for (const { outputs } of changedFiles.flatMap(listCommands))
    for (const { name } of outputs) await rm(name, { force: true });
  if (changedFiles.some(isManifest)) await discardDescription(cache.scratch, "release");
  updateCacheFile(getOverlayPath(cache), formatVfsOverlay(sourceReplacements));
  await writeRecord(recordPath, hashes);
  return changedFiles.length > 0;
}

/** Builds `product` of the package in `directory`, and returns the path of a copy in `outputDirectory`. */
export async function buildProduct(
  directory: string,
  { name, isTest }: Product,
  outputDirectory: string,
  context: BuildContext,
): Promise<string> {
  const { flags = [], tools, signal } = context;
  const root = await realpath(directory);
  const compiler = await tools.getSwiftVersion(await context.getTemporaryDirectory(), true);
  const moduleFlags = [
    ...getLevelOverride(getOptimizationLevel(flags) ?? "-O"),
    ...getSilgenFlags(flags),
    ...PROGRAM_FLAGS,
  ];
  const cacheDirectory = await openCacheDirectory(
    root,
    ["product", tools.swiftc, compiler, moduleFlags],
    context,
  );
  // Until the program is copied, another process must not build it with a different overlay.
  using _lock = await acquireLock(join(cacheDirectory, "lock"), signal);
  const cache = await prepareScratch(root, cacheDirectory);
  // `TMPDIR` is part of the key of SwiftPM's manifest cache, so a new one would recompile every manifest.
  const temporaryDirectory = join(cacheDirectory, "tmp");
  await rm(temporaryDirectory, { recursive: true, force: true });
  createCacheDirectory(cacheDirectory, temporaryDirectory);
  const build = new PackageBuild(
    { ...context, getTemporaryDirectory: async () => temporaryDirectory },
    root,
    cache,
    [
      ...moduleFlags,
      ...cache.mirrors.flatMap(({ original, copy }) => ["-debug-prefix-map", `${copy}=${original}`]),
      // The compiler strips the prefix that a path shares with this directory before it applies the map.
      "-file-compilation-dir",
      "/",
      "-vfsoverlay",
      getOverlayPath(cache),
    ],
  );
  await applyOverlay(cache, context);
  // Only a build plan gives the paths under which sources are compiled, so a new plan can change the overlay.
  do
    await runFreshBuild(cache, async () => {
      const result = await build.build(["--product", name]);
      if (!result.succeeded) throw createSwiftpmError(result);
    });
  while (await applyOverlay(cache, context));
  // The program loads dynamic libraries and resources from its own directory.
  await cp(await realpath(join(cache.scratch, "release")), outputDirectory, {
    recursive: true,
    dereference: true,
    filter: (path) => !INTERMEDIATE_PRODUCT.test(basename(path)),
  });
  return join(outputDirectory, isTest ? `${name}.xctest` : name);
}
