import { parseTableLine } from "../../../grammar/sil/parser.ts";
import type { MemberRef, TableEntry, TableHeader } from "../../../grammar/sil/syntax.ts";

const MAX_LINEAR_SEARCH_LINES = 200;

/** The serializable contents of a `Table`. */
export interface TableData {
  header: TableHeader;
  line: number;
  /** For each line, the unparsed text or the parsed entries. */
  lines: (string | TableEntry[])[];
}

/** A vtable or a witness table. Entries are parsed lazily, because most are never queried. */
export class Table {
  private readonly lines: (string | TableEntry[])[];
  /** The entries by member and formal type. Built only for a table longer than `MAX_LINEAR_SEARCH_LINES`. */
  private entriesBySignature: Map<string, TableEntry[]> | undefined;
  readonly header: TableHeader;
  readonly line: number;

  constructor(header: TableHeader, line: number, lines?: TableData["lines"]) {
    this.header = header;
    this.line = line;
    this.lines = lines?.slice() ?? (header.entries.length > 0 ? [header.entries] : []);
  }

  toData(): TableData {
    return { header: this.header, line: this.line, lines: this.lines };
  }

  addLine(line: string): void {
    this.lines.push(line);
  }

  /** Returns the entries in table order. If `name` is given, returns only the entries for members of that name. */
  listEntries(name?: string): TableEntry[] {
    if (name === undefined) return this.parseLines(() => true);
    return this.parseLines((line) => line.includes(name)).filter(({ member }) => member.name === name);
  }

  /**
   * Returns the entries for a member reference and `formalType`. Several can match, because overloads such as
   * `tag(a:)` and `tag(b:)` have the same reference and type.
   */
  findEntries({ owner, name, role }: MemberRef, formalType: string | undefined): TableEntry[] {
    if (this.lines.length > MAX_LINEAR_SEARCH_LINES) {
      this.entriesBySignature ??= Map.groupBy(
        this.listEntries(),
        (entry) => `${entry.member.owner} ${entry.member.name} ${entry.member.role} ${entry.formalType}`,
      );
      const indexedEntries = this.entriesBySignature.get(`${owner} ${name} ${role} ${formalType}`);
      if (indexedEntries) return indexedEntries;
    }
    return this.parseLines((line) => line.includes(name) && line.includes(role ?? "")).filter(
      ({ member, formalType: type = formalType }) =>
        member.name === name &&
        member.owner === owner &&
        member.role === role &&
        type === (formalType ?? type),
    );
  }

  /** Returns the owner types of the entries' members: for a vtable, the class and its superclasses. */
  listOwners(): Set<string> {
    const ownerNames = new Set<string>();
    for (const line of this.lines) {
      if (typeof line === "string") ownerNames.add(parseMemberOwner(line));
      else for (const { member } of line) ownerNames.add(member.owner);
    }
    return ownerNames;
  }

  /** Parses the lines that satisfy `shouldParse`. Returns their entries and all previously parsed entries. */
  private parseLines(shouldParse: (line: string) => boolean): TableEntry[] {
    const parsedEntries: TableEntry[] = [];
    this.lines.forEach((line, index) => {
      if (typeof line !== "string") parsedEntries.push(...line);
      else if (shouldParse(line))
        parsedEntries.push(...(this.lines[index] = parseTableLine(line)?.entries ?? []));
    });
    return parsedEntries;
  }
}

function parseMemberOwner(line: string): string {
  return /#(?:[\w.]*<[a-z -]+>)*((?:`[^`]*`|[^\s!":`])+)\./.exec(line)?.[1] ?? "";
}
