// Finds the declarations in the tokens of a Swift file.
import { stripBackticks } from "../../grammar/swift/types.ts";
import {
  findStatementEnd,
  listPrefixes,
  MEMBER_KEYWORDS,
  skipGenericClause,
  TYPE_KEYWORDS,
  type Prefix,
} from "./statements.ts";
import type { SourceRange, TokenList } from "./token-list.ts";

/** An attribute or a modifier. The range includes its arguments. */
export interface Modifier extends SourceRange {
  /** An attribute's name starts with `@`. */
  name: string;
  /** The first token in the modifier's parentheses, such as `set` in `private(set)`. */
  argument: string | undefined;
}

/** A Swift declaration. The range extends from the first attribute to the end of the body. */
export interface SourceDeclaration extends SourceRange {
  keyword: string;
  /** The name without backticks. For an extension it is the qualified type name, and for an import the module name. */
  name: string;
  keywordOffset: number;
  modifiers: Modifier[];
  /** Whether a generic parameter clause follows the name. */
  isGeneric: boolean;
  /** The qualified name of the enclosing type: empty at the top level, and undefined in a function body. */
  owner: string | undefined;
  /** The extension that directly contains the declaration. */
  extension: SourceDeclaration | undefined;
  /**
   * For each type in an inheritance clause or on the right of a `typealias`, the unqualified names that it is
   * composed of, without generic arguments: `A.B<C> & D, E` gives `[["B", "D"], ["E"]]`.
   */
  inherited: string[][];
}

interface Scope extends Pick<SourceDeclaration, "owner" | "extension"> {
  /** The index of the closing brace. */
  endIndex: number;
}

function createModifier(list: TokenList, { start, end }: Prefix): Modifier {
  return {
    name: list.getText(start),
    argument: list.getText(start + 1) === "(" ? list.getText(start + 2) : undefined,
    start: list.tokens[start]?.start ?? 0,
    end: list.tokens[end - 1]?.end ?? 0,
  };
}

/** Reads the name after the keyword at `index`. Returns undefined if the keyword is used as an identifier. */
function readName(list: TokenList, index: number): { name: string; nextIndex: number } | undefined {
  const [keyword, next] = [list.getText(index), list.tokens[index + 1]];
  if (keyword === "init" || keyword === "subscript" || keyword === "deinit")
    return next?.text === ":" ? undefined : { name: keyword, nextIndex: index + 1 };
  if (next?.kind === "operator" && keyword === "func") {
    // In `func ==<T>(…)`, the last `<` opens the generic clause.
    const isGeneric = list.getText(index + 2) !== "(" && list.isAttached(index + 2);
    return { name: isGeneric ? next.text.slice(0, -1) : next.text, nextIndex: index + 2 };
  }
  if (next?.kind !== "word" || (keyword === "actor" && list.startsLine(index + 1))) return undefined;
  const isScopedImport =
    keyword === "import" && (TYPE_KEYWORDS.has(next.text) || MEMBER_KEYWORDS.has(next.text));
  let last = index + (isScopedImport ? 2 : 1);
  const parts = [list.getText(last)];
  while (keyword === "extension" && list.getText(last + 1) === ".") parts.push(list.getText((last += 2)));
  return { name: parts.map(stripBackticks).join("."), nextIndex: last + 1 };
}

/** Reads the types that follow the `:` or `=` at or after `index`, up to the token at `endIndex`. */
function readInheritedTypes(list: TokenList, index: number, endIndex: number): string[][] {
  const types: string[][] = [[]];
  for (let current = index; current <= endIndex; current++) {
    const text = list.getText(current);
    if (text === "{" || text === "where") break;
    if (text === ",") types.push([]);
    else if (text.startsWith("<")) current = skipGenericClause(list, current);
    else if (
      list.tokens[current]?.kind === "word" &&
      !text.startsWith("@") &&
      list.getText(current + 1) !== "."
    )
      types.at(-1)?.push(stripBackticks(text));
  }
  return types.filter((names) => names.length > 0);
}

/** Returns the declarations of a Swift file in source order, local ones and those of every `#if` branch included. */
export function findDeclarations(list: TokenList): SourceDeclaration[] {
  const declarations: SourceDeclaration[] = [];
  const scopes: Scope[] = [{ owner: "", extension: undefined, endIndex: Infinity }];
  /** The scope of each type's members, by the index of the type's closing brace. */
  const typeScopes = new Map<number, Scope>();
  for (let index = 0; index < list.tokens.length; index++) {
    if (index === scopes.at(-1)?.endIndex) scopes.pop();
    if (list.getText(index) === "{") {
      const endIndex = list.skipBrackets(index);
      if (endIndex > index)
        scopes.push(typeScopes.get(endIndex) ?? { owner: undefined, extension: undefined, endIndex });
    }
    if (list.tokens[index]?.kind !== "word" || list.getText(index - 1) === ".") continue;
    const prefixes = listPrefixes(list, index);
    const keywordIndex = prefixes.at(-1)?.end ?? index;
    const keyword = list.getText(keywordIndex);
    const nameResult =
      TYPE_KEYWORDS.has(keyword) || MEMBER_KEYWORDS.has(keyword) ? readName(list, keywordIndex) : undefined;
    const { owner, extension } = scopes.at(-1) ?? {};
    // In a function body, `case` starts a pattern and not a declaration.
    if (!nameResult || (keyword === "case" && !owner)) continue;
    const endIndex = findStatementEnd(list, index);
    const hasInherited = TYPE_KEYWORDS.has(keyword) || keyword === "typealias";
    const declaration: SourceDeclaration = {
      keyword,
      name: nameResult.name,
      keywordOffset: list.tokens[keywordIndex]?.start ?? 0,
      start: list.tokens[index]?.start ?? 0,
      end: list.tokens[endIndex]?.end ?? 0,
      modifiers: prefixes.map((prefix) => createModifier(list, prefix)),
      isGeneric: list.getText(nameResult.nextIndex).startsWith("<"),
      owner,
      extension,
      inherited: hasInherited ? readInheritedTypes(list, nameResult.nextIndex, endIndex) : [],
    };
    declarations.push(declaration);
    if (TYPE_KEYWORDS.has(keyword)) {
      let braceIndex = nameResult.nextIndex;
      while (braceIndex < endIndex && list.getText(braceIndex) !== "{") braceIndex++;
      const closingIndex = list.skipBrackets(braceIndex);
      typeScopes.set(closingIndex, {
        owner:
          owner === undefined ? undefined : owner === "" ? nameResult.name : `${owner}.${nameResult.name}`,
        extension: keyword === "extension" ? declaration : undefined,
        endIndex: closingIndex,
      });
    }
    index = keyword === "import" ? nameResult.nextIndex - 1 : keywordIndex;
  }
  return declarations;
}
