import { readdir, realpath, stat } from "node:fs/promises";
import { basename, dirname, join, relative } from "node:path";
import { findPaths } from "../base/glob.ts";
import { wrapFileError, SilDispatchError } from "../base/errors.ts";
import { isRegularFile } from "../base/paths.ts";
import { maskLiterals } from "../source/swift-source.ts";
import {
  getLineEndingError,
  getInputName,
  peekStandardInput,
  readUpTo,
  STANDARD_INPUT,
} from "../base/text.ts";
import type { BuildOptions } from "./options.ts";

export interface Input {
  kind: "swift" | "package" | "xcode" | "commands" | "sil" | "cxx" | "llvm";
  paths: string[];
  /** Set if the user passed a directory. */
  directory?: string | undefined;
}

const KIND_NAMES: Record<Input["kind"], string> = {
  swift: "Swift source",
  package: "a package",
  xcode: "an Xcode project",
  commands: "a build's commands",
  sil: "SIL",
  cxx: "C++ source",
  llvm: "LLVM IR",
};

/**
 * The prefix length used to detect SIL. It extends past the leading declarations of a module that has no `sil_stage`
 * line.
 */
const DETECTION_LENGTH = 1 << 20;
const SIL_LINE =
  /^[ \t]*(?:sil_stage \w+|sil_(?:vtable|witness_table|scope) \S|sil (?:[\w[\] ]+ )?@\S|%\w+ = [a-z_]+ )/m;

const LLVM_START = /^\s*(?:; ModuleID = |source_filename = |target (?:datalayout|triple) = |BC\ufffd)/;

/**
 * Returns true if `text` has a SIL line outside string literals. SIL is often saved as `.swift` for syntax
 * highlighting.
 */
export function isSilText(text: string): boolean {
  return SIL_LINE.test(text) && SIL_LINE.test(maskLiterals(text));
}

function listSwiftFiles(directory: string): string[] {
  const files = findPaths("file", "**/*.swift", directory, {
    exclude: ["**/Tests/**", "**/Package.swift", "**/Package@swift-*.swift"],
  });
  if (files.length === 0) {
    throw new SilDispatchError(
      `${directory} contains no Swift files, outside hidden directories and Tests. Pass SIL files by name.`,
    );
  }
  return files.map((file) => join(directory, relative(directory, file)));
}

export const CXX_SOURCE = /\.(?:cpp|cc|cxx|c\+\+|C)$/;
const XCODE_PROJECT = /\.xc(?:odeproj|workspace)[\\/]*$/;

/**
 * Returns the Xcode workspace or project in `directory`. A workspace has priority, because it includes its projects
 * and CocoaPods targets.
 */
async function findXcodeProject(directory: string): Promise<string | undefined> {
  const projectNames = (await readdir(directory)).filter((name) => XCODE_PROJECT.test(name)).sort();
  const workspaces = projectNames.filter((name) => name.endsWith(".xcworkspace"));
  const candidates = (workspaces.length > 0 ? workspaces : projectNames).map((name) => join(directory, name));
  if (candidates.length > 1)
    throw new SilDispatchError(
      `${directory} contains several Xcode projects. Pass one: ${candidates.join(", ")}`,
    );
  return candidates[0];
}

async function resolveDirectory(directory: string, { scheme }: BuildOptions): Promise<Input> {
  if (XCODE_PROJECT.test(directory))
    return { kind: "xcode", paths: [directory], directory: dirname(directory) };
  const isPackage = isRegularFile(join(directory, "Package.swift"));
  const project = isPackage && scheme === undefined ? undefined : await findXcodeProject(directory);
  if (project !== undefined) return { kind: "xcode", paths: [project], directory: directory };
  return isPackage
    ? { kind: "package", paths: [directory], directory: directory }
    : { kind: "swift", paths: listSwiftFiles(directory), directory: directory };
}

async function resolveInput(path: string, options: BuildOptions): Promise<Input> {
  if (path === STANDARD_INPUT)
    return { kind: LLVM_START.test(await peekStandardInput(options.signal)) ? "llvm" : "sil", paths: [path] };
  const status = await stat(path).catch((error: unknown) => {
    throw wrapFileError("read", path, error);
  });
  if (basename(path) === "Package.swift")
    return { kind: "package", paths: [dirname(path)], directory: dirname(path) };
  if (status.isDirectory()) return resolveDirectory(path, options);
  if (CXX_SOURCE.test(path)) return { kind: "cxx", paths: [path] };
  if (/\.(?:ll|bc)$/.test(path) || (status.isFile() && LLVM_START.test(await readUpTo(path, 1))))
    return { kind: "llvm", paths: [path] };
  const head = path.endsWith(".swift") ? await readUpTo(path, DETECTION_LENGTH) : undefined;
  const lineEnds = getLineEndingError(head ?? "");
  if (lineEnds) throw new SilDispatchError(`${path} ${lineEnds}`);
  const isSwift = head !== undefined && !isSilText(head);
  return isSwift ? { kind: "swift", paths: [path] } : { kind: "sil", paths: [path] };
}

async function deduplicatePaths(paths: string[]): Promise<string[]> {
  const byFile = new Map<string, string>();
  for (const path of paths) {
    // A pipe, such as /dev/fd/63, has no real path.
    const file = await realpath(path).catch(() => path);
    if (!byFile.has(file)) byFile.set(file, path);
  }
  return [...byFile.values()];
}

/** Returns true if the input defines named modules, and false for loose files. */
export const isProject = ({ kind }: Input): boolean =>
  kind === "package" || kind === "xcode" || kind === "commands";

/** Classifies `paths` and merges them into one input. Throws if they are of different kinds. */
export async function resolveInputs(paths: readonly string[], options: BuildOptions = {}): Promise<Input> {
  const { targets = [], commands, scheme, destination } = options;
  if (commands !== undefined && paths.length > 0)
    throw new SilDispatchError(`--commands replaces the inputs. Omit ${paths[0]}, or narrow with --target.`);
  const inputs: Input[] = commands === undefined ? [] : [{ kind: "commands", paths: [commands] }];
  for (const path of paths) inputs.push(await resolveInput(path, options));
  const [first] = inputs;
  if (!first)
    throw new SilDispatchError(
      "No input. Pass Swift files, a package, an Xcode project, SIL, or --commands.",
    );
  if (first.kind !== "xcode" && (scheme ?? destination) !== undefined)
    throw new SilDispatchError(
      `--scheme and --destination are for an Xcode project, but the input is ${KIND_NAMES[first.kind]}.`,
    );
  const mismatchIndex = inputs.findIndex(({ kind }) => kind !== first.kind);
  const other = inputs[mismatchIndex];
  if (other) {
    throw new SilDispatchError(
      `One run takes one kind of input, but ${getInputName(paths[0] ?? "")} is ${KIND_NAMES[first.kind]} ` +
        `and ${getInputName(paths[mismatchIndex] ?? "")} is read as ${KIND_NAMES[other.kind]}.`,
    );
  }
  if (!isProject(first) && targets.length > 0) {
    throw new SilDispatchError(
      "--target names a target, but the input is not a package or a project. For a target triple, pass -target after --.",
    );
  }
  const distinct = await deduplicatePaths(inputs.flatMap((input) => input.paths));
  if (isProject(first) && distinct.length > 1)
    throw new SilDispatchError("One run takes one package or project.");
  return { ...first, paths: distinct };
}
