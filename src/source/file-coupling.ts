// Decides whether a Swift file can change how the code of other files in its module is compiled.
import { stripBackticks } from "../../grammar/swift/types.ts";
import type { SourceDeclaration } from "./declarations.ts";
import { findStatementEnd, listPrefixes, MEMBER_KEYWORDS, TYPE_KEYWORDS } from "./statements.ts";
import type { DeclarationInFile, SwiftSource } from "./swift-source.ts";
import type { SourceRange, TokenList } from "./token-list.ts";

const isFilePrivate = (declaration: SourceDeclaration | undefined): boolean =>
  declaration?.modifiers.some(
    ({ name, argument }) => !argument && (name === "private" || name === "fileprivate"),
  ) ?? false;

const isType = ({ keyword }: SourceDeclaration): boolean =>
  keyword === "typealias" || (TYPE_KEYWORDS.has(keyword) && keyword !== "extension");

/** Returns the declarations that another file can use without naming a type declared in `sources`. */
function listExports(sources: SwiftSource[]): DeclarationInFile[] {
  const declarations = sources.flatMap((source) =>
    source.declarations.map((declaration) => ({ source, declaration })),
  );
  const typeNames = new Set(
    declarations.flatMap(({ declaration }) => (isType(declaration) ? declaration.name : [])),
  );
  return declarations.filter(({ declaration }) => {
    const { keyword, owner, extension } = declaration;
    if (keyword === "import" || keyword === "extension" || isFilePrivate(declaration)) return false;
    if (owner === "") return true;
    return (
      extension !== undefined &&
      !isFilePrivate(extension) &&
      !typeNames.has(extension.name.split(".")[0] ?? "")
    );
  });
}

/** Returns a key for each unconditional top-level declaration. Two files that share a key cannot be in one module. */
function listRedeclarationKeys(source: SwiftSource): string[] {
  const isConditional = ({ start }: SourceDeclaration): boolean =>
    source.tokens.branches.some((branch) => branch.start <= start && start < branch.end);
  return listExports([source])
    .filter(({ declaration }) => declaration.owner === "" && !isConditional(declaration))
    .map(({ declaration }) =>
      declaration.keyword === "func" ? getHeader(source, declaration).join(" ") : declaration.name,
    );
}

const STATEMENT_KEYWORDS = new Set(["for", "while", "repeat", "if", "guard", "switch", "do", "try", "await"]);

/** Whether `source` has top-level statements, which in a module of several files only main.swift can have. */
function isScript({ file, tokens: list }: SwiftSource): boolean {
  if (file.endsWith("main.swift")) return false;
  for (
    let index = 0;
    index < list.tokens.length;
    index = Math.max(index, findStatementEnd(list, index)) + 1
  ) {
    const text = list.getText(index);
    const isName = list.tokens[index]?.kind === "word" && !"@#".includes(text.charAt(0));
    if (
      !isName ||
      listPrefixes(list, index).length > 0 ||
      TYPE_KEYWORDS.has(text) ||
      MEMBER_KEYWORDS.has(text)
    )
      continue;
    if (STATEMENT_KEYWORDS.has(text) || (list.getText(index + 1) === "(" && list.isAttached(index + 1)))
      return true;
  }
  return false;
}

const contains = ({ start, end }: SourceRange, offset: number): boolean => start <= offset && offset < end;

/** Returns the tokens of `declaration` from its keyword up to its body. */
function getHeader({ tokens }: SwiftSource, declaration: SourceDeclaration): string[] {
  const texts = tokens
    .getTokensIn({ start: declaration.keywordOffset, end: declaration.end })
    .map(({ text }) => text);
  return texts.includes("{") ? texts.slice(0, texts.indexOf("{")) : texts;
}

/** Whether `declaration` has a parameter or a generic parameter called `name`. */
function hasParameter(source: SwiftSource, declaration: SourceDeclaration, name: string): boolean {
  if (declaration.keyword === "let" || declaration.keyword === "var") return false;
  const header = getHeader(source, declaration);
  if (isType(declaration)) return header[2] === "<" && isGenericParameter(header, name);
  const isValue = (text: string, index: number): boolean =>
    text === name &&
    header[index + 1] === ":" &&
    header[index - 1] !== "[" &&
    !header.slice(0, index).includes("where");
  return header.some(isValue) || (header[2] === "<" && isGenericParameter(header, name));
}

function isGenericParameter(header: string[], name: string): boolean {
  const clause = header.slice(
    2,
    header.findIndex((text) => text.startsWith(">")),
  );
  return clause.some((text, index) => text === name && ["<", ","].includes(clause[index - 1] ?? ""));
}

/** Whether a parameter, a member or a local declaration hides the global `name` at `offset`. */
function isShadowed(source: SwiftSource, name: string, offset: number): boolean {
  const { declarations } = source;
  if (declarations.some((outer) => contains(outer, offset) && hasParameter(source, outer, name))) return true;
  // `name in` declares a loop variable or the last parameter of a closure.
  const enclosing = declarations.findLast((outer) => outer.owner !== undefined && contains(outer, offset));
  const tokens = enclosing ? source.tokens.getTokensIn(enclosing) : [];
  if (
    tokens.some(
      ({ text, start }, index) => text === name && start <= offset && tokens[index + 1]?.text === "in",
    )
  )
    return true;
  return declarations.some((local) => {
    if (local.name !== name || local.owner === "") return false;
    // A local variable is not in scope before the end of its own initializer.
    const isVariable = local.owner === undefined && (local.keyword === "let" || local.keyword === "var");
    const parent = declarations.findLast((outer) => outer !== local && contains(outer, local.start));
    return parent !== undefined && contains(parent, offset) && !(isVariable && offset < local.end);
  });
}

/** Counts the `separator` tokens directly inside the parentheses that open at `index`. */
function countSeparators(list: TokenList, index: number, separator: string): number {
  let count = 0;
  for (let current = index + 1; current < list.skipBrackets(index); current = list.skipBrackets(current) + 1)
    count += Number(list.getText(current) === separator);
  return count;
}

/** Whether the call whose callee is at `index` has an argument count that `declaration` accepts. */
function canCall(list: TokenList, index: number, { source, declaration }: DeclarationInFile): boolean {
  const header = getHeader(source, declaration);
  if (list.getText(index + 1) !== "(" || header.includes("=") || header.includes("...")) return true;
  const parametersIndex = source.tokens.findIndex(declaration.keywordOffset) + header.indexOf("(");
  const parameterCount = countSeparators(source.tokens, parametersIndex, ":");
  const closingIndex = list.skipBrackets(index + 1);
  const argumentCount = closingIndex === index + 2 ? 0 : countSeparators(list, index + 1, ",") + 1;
  return list.getText(closingIndex + 1) === "{"
    ? argumentCount <= parameterCount
    : argumentCount === parameterCount;
}

/**
 * Whether the call at `index` can resolve to `exported` although its file has `overloads`. Where both accept
 * the argument count, a function that is generic or needs a type of its own file is assumed not to be chosen.
 */
function canChooseOverload(
  list: TokenList,
  index: number,
  exported: DeclarationInFile,
  overloads: DeclarationInFile[],
): boolean {
  if (!canCall(list, index, exported)) return false;
  if (!overloads.some((overload) => canCall(list, index, overload))) return true;
  const header = getHeader(exported.source, exported.declaration);
  const localTypes = exported.source.declarations.filter(isType);
  return header[2] !== "<" && !localTypes.some((type) => header.includes(type.name));
}

/** Whether `source` can refer to `exported`, a declaration of another file. */
function canReferTo(source: SwiftSource, exported: DeclarationInFile): boolean {
  const { name, keyword, owner, extension } = exported.declaration;
  // A call of an initializer or a subscript does not name it, so any mention of the extended type counts.
  if (keyword === "init" || keyword === "subscript")
    return (
      source.text.includes(extension?.name ?? "") || (keyword === "subscript" && source.text.includes("["))
    );
  if (!source.text.includes(name)) return false;
  const isGlobal = owner === "";
  const overloads = isGlobal ? source.findMembers("", name) : [];
  const hasGlobal = overloads.length > 0;
  // A global of the same name in `source` shadows `exported`, unless `exported` is a function that it overloads.
  if (hasGlobal && keyword !== "func") return false;
  const list = source.tokens;
  return list.tokens.some(({ start }, index) => {
    if (stripBackticks(list.getText(index)) !== name) return false;
    const [previous, next] = [list.getText(index - 1), list.getText(index + 1)];
    const isDeclared = MEMBER_KEYWORDS.has(previous) && previous !== "case";
    const isModifier = listPrefixes(list, index).length > 0;
    const isLabel = next === ":" && !isType(exported.declaration) && !["?", "[", "case"].includes(previous);
    if (isDeclared || isModifier || isLabel) return false;
    if (!isGlobal) return true;
    if (previous === "." && !isType(exported.declaration)) return false;
    return (
      !isShadowed(source, name, start) && (!hasGlobal || canChooseOverload(list, index, exported, overloads))
    );
  });
}

/**
 * Returns a predicate for the files that can change the sites of `sources`: by using a declaration of `sources`,
 * or by declaring a name that `sources` use. It is false for a file that cannot be in one module with `sources`.
 */
export function createCouplingTest(sources: SwiftSource[]): (other: SwiftSource) => boolean {
  const exports = listExports(sources);
  const declaredNames = new Set(sources.flatMap(({ declarations }) => declarations.map(({ name }) => name)));
  const redeclarationKeys = new Set(sources.flatMap(listRedeclarationKeys));
  return (other) => {
    if (isScript(other) || listRedeclarationKeys(other).some((key) => redeclarationKeys.has(key)))
      return false;
    if (exports.some((exported) => canReferTo(other, exported))) return true;
    // `sources` compile without `other`, so only a declaration that shadows an imported one can change them.
    return listExports([other])
      .filter(
        ({ declaration: { name, keyword, owner } }) =>
          !declaredNames.has(name) && (owner !== "" || (keyword !== "let" && keyword !== "var")),
      )
      .some((exported) => sources.some((source) => canReferTo(source, exported)));
  };
}
