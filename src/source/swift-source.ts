import { tokenizeSwift } from "../../grammar/source/swift-lexer.ts";
import { stripBackticks } from "../../grammar/swift/types.ts";
import { countAtMost } from "../base/grouping.ts";
import type { FileStore } from "./file-store.ts";
import type { Location } from "../model/location.ts";
import { findDeclarations, type SourceDeclaration } from "./declarations.ts";
import { LineIndex, type Position } from "./line-index.ts";
import { TYPE_KEYWORDS } from "./statements.ts";
import { TokenList, type SourceRange } from "./token-list.ts";

/** A declaration, with the file that contains it. */
export interface DeclarationInFile {
  source: SwiftSource;
  declaration: SourceDeclaration;
}

const UNNAMED_KEYWORDS = new Set(["extension", "import", "case", "associatedtype"]);

/** One Swift file as it was read. `text` keeps any byte order mark and carriage returns, so edits preserve them. */
export class SwiftSource {
  private lineIndex: LineIndex | undefined;
  private tokenList: TokenList | undefined;
  private allDeclarations: SourceDeclaration[] | undefined;
  private declarationsByName: Map<string, SourceDeclaration[]> | undefined;
  private readonly searchIndexes = new Map<
    string,
    { declarations: SourceDeclaration[]; offsets: number[] }
  >();
  readonly file: string;
  readonly text: string;

  constructor(file: string, text: string) {
    this.file = file;
    this.text = text;
  }

  get lines(): LineIndex {
    return (this.lineIndex ??= new LineIndex(this.text));
  }

  get tokens(): TokenList {
    return (this.tokenList ??= new TokenList(this.text, tokenizeSwift(this.text)));
  }

  get declarations(): SourceDeclaration[] {
    return (this.allDeclarations ??= findDeclarations(this.tokens));
  }

  /** The modules that the file imports, in any `#if` branch. */
  get importedModules(): string[] {
    return this.declarations.filter(({ keyword }) => keyword === "import").map(({ name }) => name);
  }

  /** Returns the last type or member called `name` whose keyword is at or before `position`. */
  findDeclaration(kind: "type" | "member", name: string, position: Position): DeclarationInFile | undefined {
    const { declarations, offsets } = this.searchIndexes.getOrInsertComputed(`${kind} ${name}`, () => {
      const matches = this.getDeclarationsByName(name).filter(
        ({ keyword }) => TYPE_KEYWORDS.has(keyword) === (kind === "type"),
      );
      return { declarations: matches, offsets: matches.map(({ keywordOffset }) => keywordOffset) };
    });
    const declaration = declarations[countAtMost(offsets, this.lines.getOffset(position)) - 1];
    return declaration && { source: this, declaration };
  }

  /** Returns the member or top-level declaration, other than a type, that contains `offset`. */
  findEnclosingDeclaration(offset: number): SourceDeclaration | undefined {
    return this.declarations.find(
      ({ keyword, start, end }) => !TYPE_KEYWORDS.has(keyword) && start <= offset && offset < end,
    );
  }

  /** Returns the members and nested types of `owner` called `name`. An empty `owner` is the top level. */
  findMembers(owner: string, name: string): DeclarationInFile[] {
    return (this.text.includes(name) ? this.getDeclarationsByName(name) : [])
      .filter((declaration) => declaration.owner === owner)
      .map((declaration) => ({ source: this, declaration }));
  }

  /** Returns every name that the code in `range` may refer to, operators included. */
  listNames(range: SourceRange): Set<string> {
    return new Set(
      this.tokens
        .getTokensIn(range)
        .filter(({ kind }) => kind === "word" || kind === "operator")
        // `@Wrapper`, `$projection` and `_storage` each refer to the declaration without the prefix.
        .flatMap(({ text }) => [stripBackticks(text), text.replace(/^[@$_]/, "")]),
    );
  }

  /** Returns the offset of the brace that opens the body of `declaration`, or its end if it has none. */
  findSignatureEnd({ keywordOffset, end }: SourceDeclaration): number {
    const list = this.tokens;
    const endIndex = list.findIndex(end);
    for (let index = list.findIndex(keywordOffset); index < endIndex; index = list.skipBrackets(index) + 1)
      if (list.getText(index) === "{") return list.tokens[index]?.start ?? end;
    return end;
  }

  getLocation(offset: number): Location {
    return { file: this.file, ...this.lines.getPosition(offset) };
  }

  /** Returns whether the token at `position` is the `as` of an `as!` or an `as?`. */
  isCheckedCastAt(position: Position): boolean {
    const index = this.tokens.findIndex(this.lines.getOffset(position));
    return this.tokens.getText(index) === "as" && /^[!?]$/.test(this.tokens.getText(index + 1) ?? "");
  }

  private getDeclarationsByName(name: string): SourceDeclaration[] {
    this.declarationsByName ??= Map.groupBy(
      this.declarations.filter(({ keyword }) => !UNNAMED_KEYWORDS.has(keyword)),
      (declaration) => declaration.name,
    );
    return this.declarationsByName.get(name) ?? [];
  }
}

/** A cache of `SwiftSource` objects by path, so that each file is read once. */
export class SwiftSourceCache {
  private readonly sources = new Map<string, SwiftSource | null>();
  private readonly files: FileStore;

  constructor(files: FileStore) {
    this.files = files;
  }

  get(file: string): SwiftSource | undefined {
    const readSource = (): SwiftSource | null => {
      const bytes = this.files.readBytes(file);
      return bytes ? new SwiftSource(file, bytes.toString()) : null;
    };
    return this.sources.getOrInsertComputed(file, readSource) ?? undefined;
  }

  /** Whether an `as!` or an `as?` starts at `location`. Undefined if its line cannot be read. */
  isCheckedCastAt(location: Location | null): boolean | undefined {
    const source = location && this.get(location.file);
    return source && source.lines.getLineText(location.line) ? source.isCheckedCastAt(location) : undefined;
  }
}

export function listImportedModules(text: string): string[] {
  return new SwiftSource("", text).importedModules;
}

/** Returns `text` with its comments and literals replaced by spaces. Offsets and line breaks are unchanged. */
export function maskLiterals(text: string): string {
  let [result, offset] = ["", 0];
  for (const token of tokenizeSwift(text)) {
    if (token.kind !== "comment" && token.kind !== "string" && token.kind !== "regex") continue;
    result += text.slice(offset, token.start) + token.text.replace(/[^\n]/g, " ");
    offset = token.end;
  }
  return result + text.slice(offset);
}
