import { parseDeclaration } from "../../../grammar/sil/parser.ts";
import { scanExpression } from "../../../grammar/swift/expression-extent.ts";
import type { Declaration } from "../../../grammar/swift/syntax.ts";
import { getCasePayloads, stripBackticks } from "../../../grammar/swift/types.ts";
import { detachString } from "../../base/string-pool.ts";

export interface Member extends Declaration {
  /** The extension that declares the member. Undefined for a member of the type's main declaration. */
  extension: Declaration | undefined;
}

/** The text of a member declaration. `parsed` is null until the member is first queried. */
interface MemberLine {
  text: string;
  extension: Declaration | undefined;
  parsed: Member | undefined | null;
}

function parseMember(line: MemberLine): Member | undefined {
  if (line.parsed !== null) return line.parsed;
  const header = parseDeclaration(line.text);
  return (line.parsed =
    header && Object.assign(header, { name: stripBackticks(header.name), extension: line.extension }));
}

/** A type with more member lines than this is indexed by name, because a linear search per member would be slow. */
const MAX_LINEAR_SEARCH_LINES = 100;

/** The serializable contents of a `TypeDeclaration`. */
export interface TypeDeclarationData extends Pick<TypeDeclaration, "name" | "declarations" | "inherited"> {
  /** The text of each member. */
  memberTexts: string[];
  /** For each member, the extension that declares it. */
  memberExtensions: (Declaration | undefined)[];
}

export class TypeDeclaration {
  declarations: Declaration[] = [];
  /** The superclass and protocols, including the conformances that extensions add. */
  inherited: string[] = [];
  lines: MemberLine[] = [];
  private membersByName: Map<string, Member[]> | undefined;
  readonly name: string;

  /** `name` is qualified, such as `North.Item`. Global functions are members of the type whose name is empty. */
  constructor(name: string) {
    this.name = name;
  }

  static fromData({
    name,
    declarations,
    inherited,
    memberTexts,
    memberExtensions,
  }: TypeDeclarationData): TypeDeclaration {
    const lines = memberTexts.map((text, index) => ({
      text,
      extension: memberExtensions[index],
      parsed: null,
    }));
    return Object.assign(new TypeDeclaration(name), { declarations, inherited, lines });
  }

  toData(): TypeDeclarationData {
    const { name, declarations, inherited, lines } = this;
    return {
      name,
      declarations,
      inherited,
      memberTexts: lines.map(({ text }) => text),
      memberExtensions: lines.map(({ extension }) => extension),
    };
  }

  /**
   * The type's only declaration. Undefined if the module only extends the type, or if several files declare private
   * types of this name, because the modifiers of one declaration do not apply to the others.
   */
  get declaration(): Declaration | undefined {
    return this.declarations.length === 1 ? this.declarations[0] : undefined;
  }

  addMember(line: MemberLine): void {
    this.lines.push(line);
    this.membersByName = undefined;
  }

  /**
   * Returns the payload types that an enum's cases store inline. Omits `indirect` cases, which store only a
   * reference.
   */
  listPayloadTypes(): string[] {
    return this.lines.flatMap(({ text }) =>
      text.startsWith("case ") ? getCasePayloads(text.slice("case ".length).trim()) : [],
    );
  }

  /** Returns false if a text search proves that no member called `name` has `modifier`. */
  mayHaveModifier(name: string, modifier: string): boolean {
    const { lines } = this;
    return (
      lines.length > MAX_LINEAR_SEARCH_LINES ||
      lines.some(({ text }) => text.includes(modifier) && text.includes(name))
    );
  }

  /** Returns the members called `name`, or all members if `name` is undefined. */
  listMembers(name?: string): Member[] {
    if (name === undefined) return this.lines.flatMap((line) => parseMember(line) ?? []);
    if (this.lines.length > MAX_LINEAR_SEARCH_LINES)
      return (
        (this.membersByName ??= Map.groupBy(this.listMembers(), (member) => member.name)).get(name) ?? []
      );
    const matches: Member[] = [];
    for (const line of this.lines) {
      const member: Member | undefined = line.text.includes(name) ? parseMember(line) : undefined;
      if (member?.name === name) matches.push(member);
    }
    return matches;
  }
}

const TYPE_KEYWORDS = new Set(["class", "struct", "enum", "protocol", "actor", "extension"]);
const TYPE_START = /(?:^|\s)(?:class|struct|enum|protocol|actor|extension) /;
const DECLARATION_START =
  /(?:^|\s)(?:(?:class|struct|enum|protocol|actor|extension|func|var|let|case|macro|typealias) |init[?!(<]|subscript[(<])/;

/** Exceeds the length of any real default argument, and limits the cost of rescanning a declaration on each line. */
const MAX_DECLARATION_LINES = 5000;

/** Reads the Swift declarations between `sil_stage` and the first function. */
export class DeclarationReader {
  readonly types = new Map<string, TypeDeclaration>();
  /** A stack with one entry per open brace. An entry is undefined if the brace does not open a type or extension. */
  private readonly braceStack: ({ type: TypeDeclaration; header: Declaration } | undefined)[] = [];
  private pendingDeclaration: { text: string; line: number; isInString: boolean } | undefined;

  /** The attributes for the next declaration. Some, such as `@usableFromInline`, are printed on a separate line. */
  private attributes = "";

  /**
   * The first line number of the declaration whose multi-line string is still open, if any. The string's contents
   * must not be read as SIL.
   */
  get openStringLine(): number | undefined {
    return this.pendingDeclaration?.isInString ? this.pendingDeclaration.line : undefined;
  }

  /** Discards any braces or declaration that malformed input left open. Called at the start of each SIL item. */
  reset(): void {
    if (this.braceStack.length > 0) this.braceStack.length = 0;
    this.pendingDeclaration = undefined;
  }

  /**
   * Reads one line. `mayContainString` is false for text that is not compiler-printed SIL, such as a quoted
   * diagnostic.
   */
  read(line: string, lineNumber: number, mayContainString: boolean): void {
    const pending = this.pendingDeclaration;
    this.pendingDeclaration = undefined;
    if (pending && lineNumber - pending.line > MAX_DECLARATION_LINES && !pending.isInString) return;
    if (pending?.isInString && !line.includes('"""')) {
      this.pendingDeclaration = pending;
    } else if (pending) {
      this.readDeclaration(`${pending.text}\n${line}`, pending.line, true);
    } else if (line.startsWith("}")) {
      this.braceStack.pop();
    } else if (DECLARATION_START.test(line)) {
      this.readDeclaration(this.attributes + line, lineNumber, mayContainString);
      this.attributes = "";
    } else if (/^@\w+\s*$/.test(line)) {
      this.attributes += `${line.trimEnd()} `;
    } else if (line.trimEnd().endsWith("{")) {
      this.braceStack.push(undefined);
    }
  }

  private readDeclaration(text: string, line: number, mayContainString: boolean): void {
    const opensBrace = text.trimEnd().endsWith("{");
    if (mayContainString && text.includes(" = ") && text.includes("(")) {
      // If a default argument continues on the next line, the parameter list's parenthesis is still open.
      const withoutBrace = opensBrace ? text.trimEnd().slice(0, -1) : text;
      const { expectedCloser } = scanExpression(withoutBrace, 0, "");
      if (expectedCloser !== undefined) {
        this.pendingDeclaration = { text, line, isInString: expectedCloser.startsWith('"""') };
        return;
      }
    }
    const parent = this.braceStack.at(-1);
    const isVisible = parent !== undefined || this.braceStack.length === 0;
    const header = isVisible && TYPE_START.test(text) ? parseDeclaration(detachString(text)) : undefined;
    if (header && TYPE_KEYWORDS.has(header.keyword)) {
      const type = this.declareType(header, parent?.type);
      if (opensBrace) this.braceStack.push({ type, header });
      return;
    }
    if (isVisible) {
      const extension = parent?.header.keyword === "extension" ? parent.header : undefined;
      (parent?.type ?? this.getOrCreateType("")).addMember({
        text: detachString(text),
        extension,
        parsed: null,
      });
    }
    if (opensBrace) this.braceStack.push(undefined);
  }

  private declareType(header: Declaration, parent: TypeDeclaration | undefined): TypeDeclaration {
    const type = this.getOrCreateType(stripBackticks(parent ? `${parent.name}.${header.name}` : header.name));
    // These arrays are long-lived, so use `concat`: `push` would reserve capacity for 17 elements.
    if (header.keyword !== "extension") type.declarations = type.declarations.concat(header);
    type.inherited = type.inherited.concat(...header.types.map((inherited) => inherited.split(" & ")));
    return type;
  }

  private getOrCreateType(name: string): TypeDeclaration {
    let type = this.types.get(name);
    if (!type) this.types.set(name, (type = new TypeDeclaration(name)));
    return type;
  }
}
