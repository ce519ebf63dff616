import { dirname, resolve, sep } from "node:path";
import { findPaths } from "../base/glob.ts";
import { toCopyPath, type Mirror } from "../base/mirror.ts";
import { findCommonDirectory, getRealPath, isInside } from "../base/paths.ts";
import { FileStore } from "../source/file-store.ts";
import type { Build } from "../model/schemas/report.ts";
import { isManifest } from "../project/drivers/swiftpm/manifest.ts";
import { listAncestorDirectories } from "../project/find-module.ts";
import type { Input } from "../project/input.ts";
import type { SourceOverlay } from "../project/overlay.ts";
import { findAncestorWith, listClientDirectories } from "../project/repository.ts";
import { listImportedModules, SwiftSource } from "../source/swift-source.ts";
import { DeclarationSearch } from "./declaration-search.ts";
import { getUnqualifiedName } from "./indexed-build.ts";

const STANDARD_ASSOCIATED_TYPES = ["Element", "Key", "Value", "Wrapped", "Success", "Pointee"];

/** Whether `source` has an `#if`. Does not tokenize a file whose text lacks that directive. */
export const hasConditionalBranches = (source: SwiftSource): boolean =>
  source.text.includes("#if") && source.tokens.branches.length > 0;

/**
 * All of the user's Swift files, including tests and code that this platform does not compile.
 * A query tokenizes only the files whose text can affect its result.
 */
export class AllCode {
  readonly sources: SwiftSource[];
  private readonly search: DeclarationSearch;
  /** Searches only the files that may have code which the release build does not compile. */
  private readonly uncompiledSearch: DeclarationSearch;
  private readonly compiledFiles: ReadonlySet<string>;
  private readonly spellingsByName = new Map<string, ReadonlySet<string>>();
  private readonly inheritedNamesByName = new Map<string, string[]>();
  private readonly isOverriddenByName = new Map<string, boolean>();
  private lineLiteralNames: Set<string> | undefined;
  private dependentTypeNames: Set<string> | undefined;

  /** `compiledFiles` holds the paths of the `sources` that the release build compiles. */
  constructor(sources: SwiftSource[], compiledFiles: ReadonlySet<string>) {
    this.sources = sources;
    this.compiledFiles = compiledFiles;
    this.search = new DeclarationSearch(sources);
    this.uncompiledSearch = new DeclarationSearch(
      sources.filter(({ file, text }) => !compiledFiles.has(file) || text.includes("#if")),
    );
  }

  hasConditionalCode(): boolean {
    return this.sources.some(hasConditionalBranches);
  }

  /** Returns the manifests of the package that contains `file`: `Package.swift`, and any for specific compilers. */
  listManifests(file: string): SwiftSource[] {
    const getDirectory = (source: SwiftSource): string => dirname(resolve(source.file));
    const enclosing = this.sources.filter(
      (source) => isManifest(source.file) && isInside(getDirectory(source), resolve(file)),
    );
    const maxLength = Math.max(...enclosing.map((source) => getDirectory(source).length));
    return enclosing.filter((source) => getDirectory(source).length === maxLength);
  }

  /** Whether the code after `offset` in `source` has `#line`, or names a function of the user's that takes it by default. */
  usesLineLiteral(source: SwiftSource, offset: number): boolean {
    this.lineLiteralNames ??= new Set(
      this.sources
        .filter(({ text }) => text.includes("#line"))
        .flatMap((other) =>
          other.tokens.tokens.flatMap(({ text, start }) => {
            const declaration = text === "#line" ? other.findEnclosingDeclaration(start) : undefined;
            if (!declaration || start > other.findSignatureEnd(declaration)) return [];
            return declaration.keyword === "init"
              ? ["init", getUnqualifiedName(declaration.owner ?? "")]
              : declaration.name;
          }),
        ),
    ).add("#line");
    return !this.lineLiteralNames.isDisjointFrom(
      source.listNames({ start: offset, end: source.text.length }),
    );
  }

  /** Whether any file has a metatype expression that contains the type `name`, such as `[any Name].self`. */
  mentionsMetatype(name: string): boolean {
    const pattern = new RegExp(String.raw`\b${RegExp.escape(name)}[)\]>?]*\.(?:self|Type|Protocol)\b`);
    return this.sources.some(({ text }) => pattern.test(text));
  }

  /** Returns the unqualified `name` of a type, and every type alias that may resolve to it. */
  getSpellings(name: string): ReadonlySet<string> {
    return this.spellingsByName.getOrInsertComputed(name, () => {
      const spellings = new Set([name]);
      for (const spelling of spellings)
        for (const { declaration } of this.search.findCandidates("typealias", spelling))
          if (declaration.keyword === "typealias" && declaration.inherited.flat().includes(spelling))
            spellings.add(declaration.name);
      return spellings;
    });
  }

  /** Whether `name` may be an associated type or a generic type alias, which only the compiler can resolve. */
  isDependentType(name: string): boolean {
    if (!this.dependentTypeNames) {
      const declaredNames = [
        ...this.search.findCandidates("associatedtype"),
        ...this.search.findCandidates("typealias"),
      ]
        .map(({ declaration }) => declaration)
        .filter(
          ({ keyword, isGeneric }) => keyword === "associatedtype" || (keyword === "typealias" && isGeneric),
        )
        .map((declaration) => declaration.name);
      this.dependentTypeNames = new Set(
        [...STANDARD_ASSOCIATED_TYPES, ...declaredNames].flatMap((typeName) => [
          ...this.getSpellings(typeName),
        ]),
      );
    }
    return this.dependentTypeNames.has(name);
  }

  /** Returns every name in the inheritance clauses of the types `names` and their extensions, transitively. */
  listSupertypes(names: Iterable<string>): Set<string> {
    const supertypes = new Set([...names].flatMap((name) => this.listInheritedNames(name)));
    for (const name of supertypes)
      for (const inherited of this.listInheritedNames(name)) supertypes.add(inherited);
    return supertypes;
  }

  /** Whether any class may inherit from the type with the unqualified `name`. */
  hasSubclass(name: string): boolean {
    return [...this.getSpellings(name)].some((spelling) =>
      this.search
        .findCandidates("class", spelling)
        .some(
          ({ declaration: { keyword, inherited } }) =>
            keyword === "class" && inherited[0]?.includes(spelling),
        ),
    );
  }

  /**
   * Whether a member called `name` is overridden in a file that is not compiled or has an `#if`.
   * The vtables show the overrides in all other files exactly.
   */
  hasUncompiledOverride(name: string): boolean {
    return this.isOverriddenByName.getOrInsertComputed(name, () =>
      this.uncompiledSearch
        .findCandidates("override", name)
        .some(
          ({ source, declaration }) =>
            declaration.name === name &&
            declaration.modifiers.some((modifier) => modifier.name === "override") &&
            (!this.compiledFiles.has(source.file) || hasConditionalBranches(source)),
        ),
    );
  }

  private listInheritedNames(typeName: string): string[] {
    return this.inheritedNamesByName.getOrInsertComputed(typeName, () =>
      this.sources
        .flatMap((source) => (source.text.includes(typeName) ? source.declarations : []))
        .flatMap(({ name, inherited }) => (getUnqualifiedName(name) === typeName ? inherited.flat() : [])),
    );
  }
}

function listSwiftFiles(directories: string[]): string[] {
  return directories.flatMap((directory) => findPaths("file", "**/*.swift", directory));
}

/** Reads the sources of `builds`, the other Swift files of the project, and the tests of its clients. */
export function readAllCode(
  { kind, directory }: Input,
  builds: Build[],
  mirrors: readonly Mirror[],
  overlay?: SourceOverlay,
): AllCode {
  const compiled = new Set(builds.flatMap((build) => build.sources));
  if (compiled.size === 0) return new AllCode([], compiled);
  const files = new FileStore(...mirrors);
  if (overlay) files.addOverlay(overlay);
  const compiledPaths = [...compiled].map((file) => toCopyPath(mirrors, resolve(file)));
  const readPaths = new Set<string>();
  const readSources = (paths: string[]): SwiftSource[] =>
    paths.flatMap((path) => {
      if (readPaths.has(getRealPath(path))) return [];
      readPaths.add(getRealPath(path));
      files.allowFiles([path]);
      return new SwiftSource(files.getDisplayPath(path), String(files.readBytes(path) ?? ""));
    });
  // A log of build commands names no project directory, and tests are outside the sources' common directory.
  const commonDirectory = findCommonDirectory([...compiled]);
  const root =
    kind === "commands" ? (listAncestorDirectories(commonDirectory).root ?? commonDirectory) : directory;
  const packages = [
    ...new Set(compiledPaths.map((file) => findAncestorWith(dirname(file), ["Package.swift"]))),
  ];
  const directories = [root, ...(kind === "swift" ? [] : packages)].filter(
    (directory) => directory !== undefined,
  );
  const sources = readSources([...compiledPaths, ...listSwiftFiles(directories)]);

  // Outside the project, only a `@testable` import can see internal declarations. Files passed without a manifest
  // may belong to a target that is named after one of their directories.
  const moduleNames = new Set([...builds.map(({ module }) => module), ...commonDirectory.split(sep)]);
  const isRelated = ({ file, text }: SwiftSource): boolean =>
    isManifest(file)
      ? packages.includes(dirname(resolve(file)))
      : text.includes("@testable") && listImportedModules(text).some((name) => moduleNames.has(name));
  const clientDirectories = listClientDirectories(root ?? commonDirectory, compiledPaths).slice(1);
  const clients = readSources(listSwiftFiles(clientDirectories)).filter(isRelated);
  return new AllCode([...sources, ...clients], compiled);
}
