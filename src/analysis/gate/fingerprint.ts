// Identifies the function that contains a site. Overloads and private functions can share a display name.
import { basename } from "node:path";
import type { Analysis } from "../../model/analysis.ts";
import type { FunctionInfo } from "../../model/name.ts";
import type { DeclarationFingerprint, FunctionFingerprint } from "../../model/schemas/check.ts";
import type { Site } from "../../model/site.ts";
import type { SourceDeclaration } from "../../source/declarations.ts";
import { hashWords } from "../../source/function-body.ts";
import { SwiftSource } from "../../source/swift-source.ts";
import { BodyHasher } from "./body-hash.ts";

const PARAMETERIZED_KEYWORDS = new Set(["func", "init", "subscript"]);
/**
 * Matches a Swift private discriminator, which hashes the module and file names and can contain word substitutions,
 * or the mark of C++ internal linkage.
 */
const FILE_SCOPE_MARK = /0?\d\d?_[\dA-F]{4}[\dA-Za-z]{20,36}?LL|^_ZL|12_GLOBAL__N_/g;

/** Hashes the symbol of `fn` without its module name, which can be the name of the checkout's directory. */
export function hashSymbol({ symbol, module }: FunctionInfo, file = ""): string {
  const unqualified = module === null ? symbol : symbol.replace(`${module.length}${module}`, "");
  return hashWords([unqualified.replace(FILE_SCOPE_MARK, () => basename(file))]);
}

export const hashSiteSymbol = ({ sourceFunction, location }: Site): string =>
  hashSymbol(sourceFunction, location?.file);

/** Returns the token indexes of the keyword of `declaration` and of its opening brace, or its end if it has no brace. */
function findHeaderRange({ tokens }: SwiftSource, declaration: SourceDeclaration): [number, number] {
  const [startIndex, endIndex] = [
    tokens.findIndex(declaration.keywordOffset),
    tokens.findIndex(declaration.end),
  ];
  let index = startIndex;
  while (index < endIndex && tokens.getText(index) !== "{") index = tokens.skipBrackets(index) + 1;
  return [startIndex, index];
}

function listHeaderWords(source: SwiftSource, declaration: SourceDeclaration): string[] {
  return source.tokens.tokens.slice(...findHeaderRange(source, declaration)).map(({ text }) => text);
}

/** Returns one hash for the type of each parameter of `declaration`, without its names and default value. */
function hashParameterTypes(source: SwiftSource, declaration: SourceDeclaration): string[] {
  if (!PARAMETERIZED_KEYWORDS.has(declaration.keyword)) return [];
  const { tokens } = source;
  const openIndex =
    findHeaderRange(source, declaration)[0] + listHeaderWords(source, declaration).indexOf("(");
  const parameters: string[][] = [[]];
  for (let index = openIndex + 1; index < tokens.skipBrackets(openIndex); index++) {
    const lastIndex = tokens.skipBrackets(index);
    if (tokens.getText(index) === ",") parameters.push([]);
    else parameters.at(-1)?.push(...tokens.tokens.slice(index, lastIndex + 1).map(({ text }) => text));
    index = lastIndex;
  }
  return parameters
    .filter((words) => words.length > 0)
    .map((words) =>
      hashWords(words.slice(words.indexOf(":") + 1, words.includes("=") ? words.indexOf("=") : undefined)),
    );
}

/** Returns a hash of the file's name if `declaration` or an enclosing declaration is private or fileprivate. */
function hashPrivateFile(source: SwiftSource, declaration: SourceDeclaration): string | undefined {
  const isPrivate = source.declarations.some(
    ({ start, end, modifiers }) =>
      start <= declaration.start &&
      declaration.end <= end &&
      modifiers.some(({ name, argument }) => name.endsWith("private") && argument === undefined),
  );
  return isPrivate ? hashWords([basename(source.file)]) : undefined;
}

/** Returns a hash that differs between any two declarations of one name in one type. */
function hashSignature(source: SwiftSource, declaration: SourceDeclaration): string {
  const { extension, modifiers } = declaration;
  return hashWords([
    hashPrivateFile(source, declaration) ?? "",
    ...(extension ? listHeaderWords(source, extension) : []),
    ...modifiers.map(({ name }) => name).filter((name) => name === "static" || name === "class"),
    ...listHeaderWords(source, declaration),
  ]);
}

/** Hashes the tokens of the body of `declaration` that are on `line`. */
function hashStatement(source: SwiftSource, declaration: SourceDeclaration, line: number): string {
  const { tokens, lines, text } = source;
  const lineStart = lines.getOffset({ line, column: 1 });
  const lineEnd = text.indexOf("\n", lineStart);
  const bodyStart = tokens.tokens[findHeaderRange(source, declaration)[1]]?.end ?? 0;
  const range = {
    start: Math.max(lineStart, bodyStart),
    end: Math.min(lineEnd === -1 ? text.length : lineEnd, declaration.end - 1),
  };
  return hashWords(tokens.getTokensIn(range).map((token) => token.text));
}

/** Computes the fingerprints of the functions of one analysis. A source file is lexed only when a fingerprint needs it. */
export class Fingerprinter {
  private readonly sources = new Map<string, SwiftSource>();
  private readonly fingerprints = new WeakMap<Site[], FunctionFingerprint>();
  private readonly bodyHasher: BodyHasher;
  private readonly analysis: Pick<Analysis, "files" | "builds">;

  constructor(analysis: Pick<Analysis, "files" | "builds">) {
    this.analysis = analysis;
    this.bodyHasher = new BodyHasher(analysis);
  }

  /** Returns the fingerprint of the function that contains all of `sites`. It is empty for saved output. */
  getFingerprint(sites: Site[]): FunctionFingerprint {
    return this.fingerprints.getOrInsertComputed(sites, () => {
      const hashes = sites[0] && this.bodyHasher.getHash(sites[0]);
      return hashes ? { ...hashes, declaration: this.describeDeclaration(sites) } : {};
    });
  }

  private getSource(file: string): SwiftSource {
    return this.sources.getOrInsertComputed(
      file,
      () => new SwiftSource(file, this.analysis.files.readBytes(file)?.toString() ?? ""),
    );
  }

  private describeDeclaration(sites: Site[]): DeclarationFingerprint | undefined {
    const [site] = sites;
    if (!site?.location?.file.endsWith(".swift")) return undefined;
    const source = this.getSource(site.location.file);
    const offset = source.lines.getOffset(site.location);
    const declaration = source.findEnclosingDeclaration(offset);
    if (!declaration) return undefined;
    const signature = hashSignature(source, declaration);
    const parameters = hashParameterTypes(source, declaration);
    const moduleFiles = new Set([
      source.file,
      ...(this.analysis.builds[site.copies[0].buildIndex]?.sources ?? []),
    ]);
    // A subscript's display name has no labels, so subscripts of any arity share it.
    const overloads = [...moduleFiles]
      .flatMap((file) => this.getSource(file).findMembers(declaration.owner ?? "", declaration.name))
      .filter(
        (member) =>
          declaration.keyword === "subscript" ||
          hashParameterTypes(member.source, member.declaration).length === parameters.length,
      )
      .map((member) => hashSignature(member.source, member.declaration))
      .filter((overload) => overload !== signature);
    const statements = sites.flatMap(({ location }) =>
      location ? hashStatement(source, declaration, location.line) : [],
    );
    return {
      signature,
      privateFile: hashPrivateFile(source, declaration),
      parameters,
      statements: [...new Set(statements)].sort(),
      overloads: overloads.length > 0 ? [...new Set(overloads)].sort() : undefined,
    };
  }
}

/** Whether the shorter of two lists results from deleting elements of the longer. */
export function isSubsequenceOrSupersequence(first: string[], second: string[]): boolean {
  const [shorter, longer] = first.length <= second.length ? [first, second] : [second, first];
  let matchCount = 0;
  for (const element of longer) if (element === shorter[matchCount]) matchCount++;
  return matchCount === shorter.length;
}

/**
 * Whether `after` is an edit of `before`, for two Swift functions with one base name and different symbols.
 * Returns undefined if the source of either function is unknown.
 */
export function isEditedFunction(
  before: FunctionFingerprint,
  after: FunctionFingerprint,
): boolean | undefined {
  const [previous, current] = [before.declaration, after.declaration];
  if (!previous || !current) return undefined;
  if (previous.signature === current.signature) return true;
  // Two functions that are both declared in either version are distinct.
  if (previous.overloads?.includes(current.signature) || current.overloads?.includes(previous.signature))
    return false;
  if (before.body === after.body) return true;
  if (previous.privateFile && current.privateFile && previous.privateFile !== current.privateFile)
    return false;
  return (
    isSubsequenceOrSupersequence(previous.parameters, current.parameters) ||
    current.statements.some((statement) => previous.statements.includes(statement))
  );
}
