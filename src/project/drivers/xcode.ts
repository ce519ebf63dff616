import { realpath } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { CompileError, SilDispatchError } from "../../base/errors.ts";
import { removeOtherType } from "../cache/entries.ts";
import { openCacheDirectory } from "../cache/directories.ts";
import { formatDiagnostics } from "../compile-failure.ts";
import type { Driver, BuildContext } from "../jobs.ts";
import { runProcess as runProgram, type ProcessResult } from "../run-process.ts";
import { createJobsFromBuild } from "./replay/captured-build.ts";

const SETTINGS = [
  "CODE_SIGN_IDENTITY=",
  "CODE_SIGNING_REQUIRED=NO",
  "CODE_SIGNING_ALLOWED=NO",
  "COMPILER_INDEX_STORE_ENABLE=NO",
];

async function runXcodebuild(args: string[], { signal, onProgress }: BuildContext): Promise<ProcessResult> {
  const onOutput = (text: string): void => {
    const target = [...text.matchAll(/\(in target '([^']*)'/g)].at(-1)?.[1];
    if (target !== undefined) onProgress?.(`xcodebuild: ${target}`);
  };
  const result = await runProgram("xcodebuild", args, { signal, onOutput });
  if (result.startError === undefined) return result;
  throw new SilDispatchError(
    "An Xcode project needs xcodebuild, which was not found. Without Xcode, pass the directory of one module's Swift files.",
  );
}

/**
 * Returns an error with only the diagnostics of `result`. Its stdout is mostly commands, and errors appear on both
 * streams.
 */
function createXcodebuildError(result: ProcessResult): SilDispatchError {
  const errors = result.stdout.split("\n").filter((line) => /(?:^|: )(?:fatal )?error: /.test(line));
  const stderr = [...new Set(errors), result.stderr].join("\n");
  const hint = /destination/i.test(stderr)
    ? "\n\nName one with --destination, such as generic/platform=iOS."
    : "";
  return new CompileError(`xcodebuild failed.\n\n${formatDiagnostics({ ...result, stderr })}${hint}`);
}

async function getOnlyScheme(project: string[], context: BuildContext): Promise<string> {
  const result = await runXcodebuild(["-list", "-json", ...project], context);
  if (!result.succeeded) throw createXcodebuildError(result);
  // Package resolution messages can precede the JSON.
  const json = result.stdout.slice(result.stdout.search(/^\{/m));
  const [listing] = Object.values(JSON.parse(json) as Record<string, { schemes?: string[] }>);
  const [firstScheme, ...others] = listing?.schemes ?? [];
  if (firstScheme !== undefined && others.length === 0) return firstScheme;
  const name = basename(project[1] ?? "");
  throw new SilDispatchError(
    firstScheme === undefined
      ? `${name} has no scheme. Share one in Xcode, under Product > Scheme > Manage Schemes.`
      : `${name} has several schemes. Choose one with --scheme: ${[firstScheme, ...others].join(", ")}`,
  );
}

/**
 * The driver for an Xcode project or workspace. Runs a Release build with separate derived data, and replays its
 * compile commands.
 */
export const planXcodeProject: Driver = async ({ paths: [inputPath = ""] }, context) => {
  const path = await realpath(inputPath);
  const { destination } = context;
  const packages = join(await openCacheDirectory(path, "packages", context), "SourcePackages");
  removeOtherType(packages, "directory");
  context.mirrors.push({
    original: join(dirname(path), ".build", "checkouts"),
    copy: join(packages, "checkouts"),
  });
  const project = [
    path.endsWith(".xcworkspace") ? "-workspace" : "-project",
    path,
    "-clonedSourcePackagesDirPath",
    packages,
  ];
  const scheme = context.scheme ?? (await context.runOnce("scheme", () => getOnlyScheme(project, context)));
  const directory = await openCacheDirectory(path, [scheme, destination], context);
  removeOtherType(join(directory, "DerivedData"), "directory");
  const args = [
    ...project,
    "-scheme",
    scheme,
    "-configuration",
    "Release",
    ...(destination === undefined ? [] : ["-destination", destination]),
    "-derivedDataPath",
    join(directory, "DerivedData"),
    ...SETTINGS,
  ];
  const build = (isClean: boolean): Promise<ProcessResult> =>
    runXcodebuild([...args, ...(isClean ? ["clean"] : []), "build"], context);
  return createJobsFromBuild(
    { root: dirname(path), cacheDirectory: directory, run: build, createError: createXcodebuildError },
    context,
  );
};
