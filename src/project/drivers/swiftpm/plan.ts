import { existsSync, statSync } from "node:fs";
import { rm } from "node:fs/promises";
import { join, resolve } from "node:path";
import { findPaths } from "../../../base/glob.ts";
import { isInside } from "../../../base/paths.ts";
import { hashValues, isCurrent, snapshotFiles, type FileSnapshot } from "../../cache/content.ts";
import { readRecord, writeRecord } from "../../cache/records.ts";
import { createSwiftpmError, type PackageBuild } from "./build-package.ts";
import { hashEnvironment, listReadVariables, type ReadVariables } from "./environment.ts";
import { runFreshBuild } from "./stale-build.ts";
import {
  canReadFiles,
  readAllManifests,
  readResolvedDependencies,
  readSwiftpmFile,
} from "./manifest-inputs.ts";
import type { Manifest } from "./manifest.ts";

/** The compile command of one Swift module, from SwiftPM's `description.json`. */
export interface SwiftCommand {
  moduleName: string;
  moduleOutputPath: string;
  sources: string[];
  otherArguments: string[];
  importPath: string;
  isLibrary: boolean;
  inputs: { name: string }[];
  outputs: { name: string }[];
}

interface Description {
  swiftCommands: Record<string, SwiftCommand>;
  copyCommands?: Record<string, { outputs: { name: string }[] }>;
  /** The transitive dependencies of each target. */
  targetDependencyMap?: Record<string, string[]>;
}

export interface Plan {
  /** A unique ID, generated each time SwiftPM plans. */
  id: string;
  manifest: Manifest;
  /** Undefined if SwiftPM wrote no `description.json`. */
  commands: SwiftCommand[] | undefined;
  dependenciesByTarget: Record<string, string[]>;
  /** The output paths of the build's copy commands, such as a binary target's framework. */
  copiedPaths: string[];
  /** The directories of all path packages, direct and transitive. */
  pathPackages: string[];
}

interface CachedPlan {
  plan: Plan;
  /** The directories whose file listings the plan depends on. */
  directories: string[];
  variables: ReadVariables;
  key: string;
  inputs: FileSnapshot;
}

function hashFileListings(directories: string[]): string {
  return hashValues(directories.map((cwd) => findPaths("file", "**", cwd)));
}

const listManifestFiles = (cwd: string): string[] =>
  findPaths("file", ["Package*.swift", ".swiftpm/configuration/*"], cwd);

/** Returns true if `path` is a file that the build generates under `scratch`, such as a plugin's output. */
export function isGenerated(scratch: string, path: string): boolean {
  return isInside(scratch, path) && !/^[\\/](?:checkouts|registry)[\\/]/.test(path.slice(scratch.length));
}

/**
 * Returns the commands of the modules that a command imports. These include the dependencies of its C targets, which
 * have no module file among `inputs` but whose headers can import Swift modules.
 */
export function listImports(
  { inputs }: SwiftCommand,
  { commands = [], dependenciesByTarget }: Plan,
): SwiftCommand[] {
  const paths = new Set(inputs.map(({ name }) => name));
  const cTargets = new Set([...paths].flatMap((path) => /([^/]+)\.build\/.*\.o$/.exec(path)?.[1] ?? []));
  const cTargetDependencies = [...cTargets].flatMap((name) => dependenciesByTarget[name] ?? []);
  return commands.filter(
    (other) => paths.has(other.moduleOutputPath) || cTargetDependencies.includes(other.moduleName),
  );
}

const listDescriptionFiles = (scratch: string, configuration: string): string[] =>
  findPaths("file", `*-*/${configuration}/description.json`, scratch);

/** Returns the plan that SwiftPM last wrote in `scratch`, if there is one. */
export function readDescription(scratch: string, configuration: string): Description | undefined {
  return readSwiftpmFile<Description>(listDescriptionFiles(scratch, configuration)[0] ?? "");
}

/** Makes SwiftPM plan again. It would reuse its plan even after a change to the environment or a local dependency. */
export async function discardDescription(scratch: string, configuration: string): Promise<void> {
  for (const path of listDescriptionFiles(scratch, configuration)) await rm(path);
}

async function createPlan(build: PackageBuild): Promise<Plan> {
  const { cache, configuration } = build;
  await discardDescription(cache.scratch, configuration);
  const described = build.describe();
  let pathPackages: string[] = [];
  const planned = runFreshBuild(cache, async () => {
    const result = await build.build(["--print-manifest-job-graph"]);
    const isUnsupported = /error: .*--(?:build-system|print-manifest-job-graph)/.test(result.stderr);
    if (!result.succeeded && !isUnsupported) throw createSwiftpmError(result);
    pathPackages = readResolvedDependencies(cache.scratch).local;
  });
  await Promise.allSettled([described, planned]);
  const [manifest] = await Promise.all([described, planned]);
  const description = readDescription(cache.scratch, configuration);
  // A `-tool` module is a second build of a target, for a plugin or a macro to run on the host.
  const commands =
    description &&
    Object.entries(description.swiftCommands).flatMap(([key, command]) =>
      key.endsWith("-tool.module") ? [] : [command],
    );
  return {
    id: crypto.randomUUID(),
    manifest,
    commands,
    pathPackages,
    dependenciesByTarget: description?.targetDependencyMap ?? {},
    copiedPaths: Object.values(description?.copyCommands ?? {}).flatMap(({ outputs }) =>
      outputs.map(({ name }) => name),
    ),
  };
}

/**
 * Returns SwiftPM's build plan. Planning takes a second or more, so the plan is cached until one of its inputs
 * changes.
 */
export async function getPlan(build: PackageBuild): Promise<Plan> {
  const { root, cache } = build;
  const recordPath = join(cache.scratch, "sil-dispatch-plan");
  const computeKey = (directories: string[], variables: ReadVariables): string =>
    hashValues(hashFileListings(directories), listManifestFiles(root), hashEnvironment(variables));
  const cached = readRecord<CachedPlan>(recordPath);
  if (cached && isCurrent(cached.inputs) && cached.key === computeKey(cached.directories, cached.variables))
    return cached.plan;

  await rm(recordPath, { recursive: true, force: true });
  const start = Date.now();
  const plan = await createPlan(build);
  const { local, hasRemote } = readResolvedDependencies(cache.scratch);
  const resolvedFile = join(root, "Package.resolved");
  const manifestSources = readAllManifests(root, cache.scratch);
  // Not tracked: the files that a manifest reads, the resolution of unpinned versions, and a plugin's outputs.
  const isCacheable =
    !manifestSources.some(canReadFiles) &&
    (!hasRemote || existsSync(resolvedFile)) &&
    plan.commands?.every(
      ({ sources }) => !sources.some((file) => isInside(join(cache.scratch, "plugins"), file)),
    );
  if (isCacheable) {
    const directories = [...plan.manifest.targets.map(({ path }) => resolve(root, path)), ...local];
    const inputs = snapshotFiles([resolvedFile, ...[root, ...local].flatMap(listManifestFiles)], start);
    const variables = listReadVariables(manifestSources);
    const key = computeKey(directories, variables);
    if (!hasListingChanged(directories, start))
      await writeRecord(recordPath, { plan, directories, variables, key, inputs });
  }
  return plan;
}

/**
 * Returns true if an entry was added or removed under `directories` after time `start`, so that the plan may not
 * reflect it.
 */
function hasListingChanged(directories: string[], start: number): boolean {
  return directories
    .flatMap((cwd) => findPaths("directory", "**", cwd))
    .some((directory) => (statSync(directory, { throwIfNoEntry: false })?.ctimeMs ?? 0) > start + 1);
}
