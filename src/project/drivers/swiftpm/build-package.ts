import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { CompileError, SilDispatchError } from "../../../base/errors.ts";
import { formatDiagnostics } from "../../compile-failure.ts";
import type { BuildContext } from "../../jobs.ts";
import { runWithRetries } from "../../retries.ts";
import type { ProcessResult } from "../../run-process.ts";
import type { PackageCache } from "./scratch.ts";
import { canReadFiles, readAllManifests, readPackageManifests } from "./manifest-inputs.ts";
import type { Manifest } from "./manifest.ts";
import { formatVfsOverlay, listManifestReplacements } from "./vfs-overlay.ts";

/** Progress lines, and SwiftPM's warnings about options that this tool passed. */
const NOT_DIAGNOSTICS = /^(?:\[\d+\/\d+\] |warning: '?--(?:multiroot-data-file|build-system) ).*\n?/gm;

/** SwiftPM caches a manifest's result by its source and the environment, and not by the files that it reads. */
const NO_MANIFEST_CACHE = ["--manifest-cache", "none"];

export function createSwiftpmError(result: ProcessResult): SilDispatchError {
  if (result.startError)
    return new SilDispatchError("A package needs SwiftPM, but `swift` was not found beside the compiler.");
  const merged = {
    ...result,
    stderr: `${result.stdout}\n${result.stderr}`.replace(NOT_DIAGNOSTICS, ""),
  };
  return new CompileError(`SwiftPM could not build the package.\n\n${formatDiagnostics(merged)}`);
}

/** Returns the flags that give a release build `level`. `-O` is its default, and leaves a target's own level in effect. */
export function getLevelOverride(level: string): string[] {
  return level === "-O" ? [] : [level];
}

async function runSwift(args: string[], context: BuildContext): Promise<ProcessResult> {
  const onOutput = (text: string): void => {
    const step = [...text.matchAll(/(?:Compiling|Fetching|Linking) \w\S*/g)].at(-1)?.[0];
    if (step) context.onProgress?.(`SwiftPM: ${step}`);
  };
  return context.tools.runSibling("swift", args, {
    temporaryDirectory: await context.getTemporaryDirectory(),
    // SwiftPM runs `git status`, which would rewrite the index of the user's repository.
    env: { GIT_OPTIONAL_LOCKS: "0" },
    onOutput,
  });
}

/** Evaluates the manifest of the package in `root`. `manifestFlags` are SwiftPM options that change its result. */
export async function describePackage(
  root: string,
  context: BuildContext,
  manifestFlags: string[] = [],
): Promise<Manifest> {
  // A separate scratch directory avoids waiting for the lock that planning holds. It is temporary, so it leaves no
  // damaged state for a later run.
  const scratch = join(await context.getTemporaryDirectory(), "describe");
  const isCacheDisabled = manifestFlags.length > 0 || readPackageManifests(root).some(canReadFiles);
  const options = [
    "--package-path",
    root,
    "--scratch-path",
    scratch,
    ...manifestFlags,
    ...(isCacheDisabled ? NO_MANIFEST_CACHE : []),
  ];
  const result = await runSwift(["package", ...options, "describe", "--type", "json"], context);
  if (!result.succeeded) throw createSwiftpmError(result);
  // Output from the manifest can precede the JSON.
  return JSON.parse(result.stdout.slice(result.stdout.search(/^\{$/m))) as Manifest;
}

/** Runs SwiftPM commands on one package, with one compiler and one set of flags. */
export class PackageBuild {
  private readonly context: BuildContext;
  readonly root: string;
  readonly cache: PackageCache;
  /** The swiftc flags for every module, in addition to the package's own settings. */
  private readonly flags: string[];

  constructor(context: BuildContext, root: string, cache: PackageCache, flags: string[]) {
    this.context = context;
    this.root = root;
    this.cache = cache;
    this.flags = flags;
  }

  get configuration(): string {
    return this.context.configuration ?? "release";
  }

  async describe(): Promise<Manifest> {
    return describePackage(this.root, this.context, await this.prepareManifestFlags());
  }

  /**
   * Runs `swift build` with `args`. `buildSystemFlags` defaults to the native build system, because from Swift 6.4
   * the default one writes no plan.
   */
  async build(args: string[], buildSystemFlags = ["--build-system", "native"]): Promise<ProcessResult> {
    const mayReadFiles = (): boolean => readAllManifests(this.root, this.cache.scratch).some(canReadFiles);
    const manifestFlags = await this.prepareManifestFlags();
    let isCacheDisabled = manifestFlags.length > 0 || mayReadFiles();
    const runBuild = (added: string[]): Promise<ProcessResult> => {
      const compilerFlags = [...this.flags, ...added, "-track-system-dependencies"].flatMap((flag) => [
        "-Xswiftc",
        flag,
      ]);
      return runSwift(
        [
          "build",
          "-c",
          this.configuration,
          ...buildSystemFlags,
          ...this.cache.flags,
          ...(isCacheDisabled ? [...NO_MANIFEST_CACHE, "--disable-build-manifest-caching"] : []),
          ...compilerFlags,
          ...manifestFlags,
          ...args,
        ],
        this.context,
      );
    };
    const { result } = await runWithRetries(runBuild, this.cache.directory);
    // The manifest of a new dependency is known only after SwiftPM has resolved it, possibly from its cache.
    if (isCacheDisabled || !mayReadFiles()) return result;
    isCacheDisabled = true;
    return (await runWithRetries(runBuild, this.cache.directory)).result;
  }

  /** Returns the options that make SwiftPM evaluate the overlay's copies of manifests, if there are any. */
  private async prepareManifestFlags(): Promise<string[]> {
    const replacements = listManifestReplacements(this.cache, this.context);
    if (replacements.size === 0) return [];
    const file = join(await this.context.getTemporaryDirectory(), `manifests-${crypto.randomUUID()}.json`);
    await writeFile(file, formatVfsOverlay(replacements));
    return ["-vfsoverlay", file].flatMap((flag) => ["-Xbuild-tools-swiftc", flag]);
  }
}
