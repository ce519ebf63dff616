// Detects manifests whose result depends on files, which neither this tool's cache nor SwiftPM's can track.
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { wrapFileError, SilDispatchError } from "../../../base/errors.ts";
import { findPaths } from "../../../base/glob.ts";
import { SwiftSource } from "../../../source/swift-source.ts";

const createWordSet = (words: string): Set<string> => new Set(words.trim().split(/\s+/));

const MANIFEST_MODULES = createWordSet("PackageDescription CompilerPluginSupport");

/** Names that give access to files even without an import, where a manifest module exposes Foundation or libc. */
const FILE_ACCESS = createWordSet(`
  contentsOfFile contentsOfURL FileManager FileHandle Process fopen opendir popen dlopen dlsym
  completePath resolvingSymlinksInPath gitInformation @_silgen_name @_extern
`);

/** Types and global functions without file access, and keywords that can precede a parenthesis. */
const PURE_NAMES = createWordSet(`
  Package Product Target Context Version SupportedPlatform Platform SystemPackageProvider Resource LanguageTag Trait
  SwiftSetting CSetting CXXSetting LinkerSetting SwiftVersion SwiftLanguageMode BuildSettingCondition
  TargetDependencyCondition PackageDescription ProcessInfo String Substring Character Bool Int Double Array Set
  Dictionary Optional Range Void Self Any CaseIterable Equatable Hashable
  getenv print fatalError precondition assert min max zip
  if guard while switch case for in where return let var try init
`);

const DECLARATION_KEYWORDS = createWordSet("let var func struct class enum typealias protocol");

/**
 * Returns true if the manifest `source` may read a file. Foundation and libc have too many file APIs to list,
 * so after an import of another module, any type or global function that is not known to be pure counts.
 */
export function canReadFiles(source: string): boolean {
  const { tokens } = new SwiftSource("Package.swift", source).tokens;
  const getText = (index: number): string => tokens[index]?.text.replaceAll("`", "") ?? "";
  const words = tokens.flatMap(({ kind }, index) => (kind === "word" ? { name: getText(index), index } : []));
  const hasOtherImport = words.some(
    ({ name, index }) => name === "import" && !MANIFEST_MODULES.has(getText(index + 1)),
  );
  const declaredNames = new Set(
    words
      .filter(({ index }) => DECLARATION_KEYWORDS.has(getText(index - 1)) && getText(index - 2) !== "import")
      .map(({ name }) => name),
  );
  return words.some(({ name, index }) => {
    if (FILE_ACCESS.has(name)) return true;
    if (name === "contentsOf") return !["append", "insert"].includes(getText(index - 2));
    if (!hasOtherImport || PURE_NAMES.has(name) || declaredNames.has(name)) return false;
    const isImported =
      getText(index - 1) === "import" ||
      (getText(index - 2) === "import" && DECLARATION_KEYWORDS.has(getText(index - 1)));
    if (isImported || getText(index - 1) === ".") return false;
    return /^[A-Z]/.test(name) || getText(index + 1) === "(";
  });
}

/** Reads a JSON file that SwiftPM wrote. Throws an error that names `path` if the file is damaged. */
export function readSwiftpmFile<Content>(path: string): Content | undefined {
  if (!existsSync(path)) return undefined;
  try {
    return JSON.parse(readFileSync(path, "utf8")) as Content;
  } catch (error) {
    if (error instanceof SyntaxError)
      throw new SilDispatchError(`Cannot read ${path}: it is not valid JSON.`);
    throw wrapFileError("read", path, error);
  }
}

/** Returns the directories of the path dependencies that SwiftPM resolved in `scratch`, and whether any is remote. */
export function readResolvedDependencies(scratch: string): { local: string[]; hasRemote: boolean } {
  type State = { object: { dependencies: { state: { name: string; path?: string } }[] } };
  const dependencies =
    readSwiftpmFile<State>(join(scratch, "workspace-state.json"))?.object.dependencies ?? [];
  const local = dependencies.flatMap(({ state }) => state.path ?? []);
  return { local, hasRemote: local.length < dependencies.length };
}

/** Returns the source text of the manifests in `packageDirectory`, for every tools version. */
export function readPackageManifests(packageDirectory: string): string[] {
  return findPaths("file", "Package*.swift", packageDirectory).map((path) => readFileSync(path, "utf8"));
}

/** Returns the paths of the manifests of `root` and of the dependencies that SwiftPM resolved in `scratch`. */
export function listManifestPaths(root: string, scratch: string): string[] {
  return [
    ...[root, ...readResolvedDependencies(scratch).local].flatMap((directory) =>
      findPaths("file", "Package*.swift", directory),
    ),
    ...findPaths("file", ["checkouts/*/Package*.swift", "registry/downloads/*/*/*/Package*.swift"], scratch),
  ];
}

export function readAllManifests(root: string, scratch: string): string[] {
  return listManifestPaths(root, scratch).map((path) => readFileSync(path, "utf8"));
}
