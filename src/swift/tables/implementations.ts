import type { MemberRef, TableEntry } from "../../../grammar/sil/syntax.ts";
import { parseMemberSignature } from "../../../grammar/swift/types.ts";
import type { Implementations } from "../../model/site.ts";
import type { DeclarationIndex } from "../names/declaration-index.ts";
import type { MemberDescription } from "../names/member-description.ts";
import { resolveImplementation } from "./entries.ts";
import type { UnitTable, TableIndex } from "./table-index.ts";
import type { SwiftModule } from "../link/unit.ts";

/** A table's entries for one member. */
interface TableMatch {
  unitTable: UnitTable;
  entries: TableEntry[];
  names?: string[];
}

/** A function in a table entry. For a witness table it is a thunk. */
export interface TableTarget {
  symbol: string;
  unitTable: UnitTable;
}

/** The result of a search, with the table entries that `names` was derived from. */
interface SearchResult extends Implementations {
  matches: TableMatch[];
}

const removeQualifiers = (type: string | undefined): string | undefined => type?.replace(/\w+\.(?=\w)/g, "");

/**
 * Returns the entries of a table for `member`. In code from another module, the compiler qualifies the names in
 * `formalType` with their modules, so the type can differ from that of the entry.
 */
function findEntries(
  { table, protocol }: UnitTable,
  member: MemberRef,
  formalType: string | undefined,
): TableEntry[] {
  const exact = table.findEntries(member, formalType);
  if (exact.length > 0) return exact;
  const overloads = table
    .listEntries(member.name)
    .filter(({ member: { owner, role } }) => owner === member.owner && role === member.role);
  // A witness table has an entry for every requirement, so a single one is the requirement that is called.
  if (protocol !== undefined && overloads.length === 1) return overloads;
  return overloads.filter((entry) => removeQualifiers(entry.formalType) === removeQualifiers(formalType));
}

/** Searches the tables on first use, because most commands show the targets of few calls. */
class LazyImplementations implements Implementations {
  private result: Implementations | undefined;
  private readonly search: () => Implementations;

  constructor(search: () => Implementations) {
    this.search = search;
  }

  get names(): string[] {
    return (this.result ??= this.search()).names;
  }

  get incompleteReason(): string | undefined {
    return (this.result ??= this.search()).incompleteReason;
  }
}

/** Finds the functions that a vtable or witness call can reach. */
export class ImplementationFinder {
  private readonly implementationsByMember = new Map<MemberDescription, Implementations>();
  private readonly resultsByMember = new Map<MemberDescription, SearchResult>();
  private readonly matchesBySlot = new Map<string, TableMatch[]>();
  private readonly tables: TableIndex;
  /**
   * The reason that code outside the input may add subclasses or conformances to non-public types. Undefined if no
   * such code can exist.
   */
  private readonly externalCodeReason: string | undefined;

  constructor(tables: TableIndex, externalCodeReason: string | undefined) {
    this.tables = tables;
    this.externalCodeReason = externalCodeReason;
  }

  findImplementations(
    member: MemberDescription,
    isWitness: boolean,
    { index }: SwiftModule,
  ): Implementations {
    return this.implementationsByMember.getOrInsertComputed(
      member,
      () =>
        new LazyImplementations(() => {
          const { names, incompleteReason } = this.searchTables(member, isWitness, index);
          return { names: [...new Set(names)].sort(), incompleteReason };
        }),
    );
  }

  /** Like `findImplementations`, with the symbols of the table entries in place of names. */
  findTargets(
    member: MemberDescription,
    isWitness: boolean,
    { index }: SwiftModule,
  ): Pick<Implementations, "incompleteReason"> & { targets: TableTarget[] } {
    const { matches, incompleteReason } = this.searchTables(member, isWitness, index);
    const targets = matches.flatMap(({ unitTable, entries }) =>
      entries.flatMap(({ symbol }) => (symbol === undefined ? [] : { symbol, unitTable })),
    );
    return { targets, incompleteReason };
  }

  private searchTables(member: MemberDescription, isWitness: boolean, index: DeclarationIndex): SearchResult {
    return this.resultsByMember.getOrInsertComputed(member, () =>
      isWitness ? this.findWitnesses(member, index) : this.findOverrides(member, index),
    );
  }

  /**
   * Returns the vtable matches for a slot. Cached, because every override in a class hierarchy queries the same slot.
   */
  private getSlotMatches({ member, formalType }: Pick<TableEntry, "member" | "formalType">): TableMatch[] {
    const key = `${member.owner} ${member.name} ${member.role} ${formalType}`;
    return this.matchesBySlot.getOrInsertComputed(key, () => this.findMatches(member, formalType, false));
  }

  private findMatches(member: MemberRef, formalType: string | undefined, isWitness: boolean): TableMatch[] {
    const matches: TableMatch[] = [];
    for (const unitTable of this.tables.listTablesReferencing(member.owner)) {
      if ((unitTable.protocol !== undefined) !== isWitness) continue;
      const entries = findEntries(unitTable, member, formalType);
      if (entries.length > 0) matches.push({ unitTable, entries });
    }
    return matches;
  }

  /**
   * Returns the vtable entry of class `owner` for the override `member`. A call refers to the statically known
   * override, but vtables refer to the base member that introduced the slot.
   */
  private findOverriddenSlot(
    member: MemberRef,
    formalType: string | undefined,
    owner: string,
  ): Pick<TableEntry, "member" | "formalType"> | undefined {
    const getParameterKey = (type: string | undefined): string | undefined =>
      parseMemberSignature(type)?.parameters.join();
    const ownerVtable = this.tables
      .listTablesReferencing(member.owner)
      .find((unitTable) => unitTable.protocol === undefined && unitTable.type === owner);
    const overrideEntries =
      ownerVtable?.table
        .listEntries(member.name)
        .filter((entry) => entry.member.role === member.role && entry.attributes.includes("override")) ?? [];
    return overrideEntries.length === 1
      ? overrideEntries[0]
      : overrideEntries.find((entry) => getParameterKey(entry.formalType) === getParameterKey(formalType));
  }

  private findOverrides(
    { reference: member, formalType, name: { owner } }: MemberDescription,
    index: DeclarationIndex,
  ): SearchResult {
    const directMatches = this.findMatches(member, formalType, false);
    const slot = directMatches.length > 0 ? undefined : this.findOverriddenSlot(member, formalType, owner);
    // The ancestor lists of `owner` and a subclass end at the same root class, so `owner` is `depth` entries from the
    // end of the subclass's list. Another module may see only part of the list, so then all entries are searched.
    const depth = index.listAncestors(owner).length + 1;
    const isSubclass = (ancestors: readonly string[]): boolean =>
      ancestors.at(-depth) === owner || (this.tables.hasSeveralModules && ancestors.includes(owner));
    const classes: TableMatch[] = [];
    const names: string[] = [];
    let openClass: string | undefined;
    for (const match of slot ? this.getSlotMatches(slot) : directMatches) {
      const { unitTable, entries } = match;
      const { type } = unitTable;
      const { index: declarations } = unitTable.unit.module;
      const declaration = declarations.findType(type)?.declaration;
      // A local class has no printed declaration, so assume that it may be a subclass of `owner`.
      if (type !== owner && declaration && !isSubclass(declarations.listAncestors(type))) continue;
      classes.push(match);
      if (declaration?.modifiers.includes("open")) openClass ??= type;
      names.push(
        ...(match.names ??= entries.flatMap(
          (entry) => resolveImplementation(entry, unitTable).name?.display ?? [],
        )),
      );
    }
    return {
      names,
      matches: classes,
      incompleteReason:
        this.getIncompleteReason(owner, index, classes) ??
        (openClass && `${openClass} is open`) ??
        (classes.length > 0 ? undefined : "its slot is in no vtable of the input"),
    };
  }

  private findWitnesses(
    { reference: member, formalType }: MemberDescription,
    index: DeclarationIndex,
  ): SearchResult {
    const conformances = this.findMatches(member, formalType, true);
    const witnessTargets = conformances.flatMap(({ unitTable, entries }) =>
      entries.map((entry): Implementations => {
        const { name: implementation, lookup } = resolveImplementation(entry, unitTable);
        const name = implementation?.display;
        if (!lookup) return { names: name === undefined ? [] : [name], incompleteReason: undefined };
        if (lookup.member.foreign)
          return { names: [name ?? ""], incompleteReason: `${name} is reached by a message` };
        const conformerIndex = unitTable.unit.module.index;
        const { names, incompleteReason } = this.findOverrides(
          conformerIndex.describeMember(lookup.member, lookup.formalType),
          conformerIndex,
        );
        return { names: names.length > 0 ? names : [name ?? ""], incompleteReason };
      }),
    );
    const { owner } = member;
    const access = index
      .findType(owner)
      ?.declaration?.modifiers.find((modifier) => modifier === "public" || modifier === "package");
    const incompleteReason =
      this.getIncompleteReason(owner, index, conformances) ??
      (access && `${owner} is ${access}`) ??
      witnessTargets.find((targets) => targets.incompleteReason)?.incompleteReason;
    return { names: witnessTargets.flatMap(({ names }) => names), matches: conformances, incompleteReason };
  }

  private getIncompleteReason(
    owner: string,
    index: DeclarationIndex,
    matches: TableMatch[],
  ): string | undefined {
    if ((index.findType(owner)?.declarations.length ?? 0) > 1)
      return `several types are named ${owner}, so each one's targets are listed`;
    if (matches.some(({ entries }) => entries.length > 1))
      return "overloads cannot be told apart, so each one's targets are listed";
    const declaration = index.findType(owner)?.declaration;
    if (!declaration) return `the input does not declare ${owner}`;
    return declaration.modifiers.some((modifier) => modifier === "private" || modifier === "fileprivate")
      ? undefined
      : this.externalCodeReason;
  }
}
