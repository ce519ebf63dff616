import { hasSameSignature } from "../swift/names/signatures.ts";
import type { Member } from "../swift/sil/declarations.ts";
import type { UnitTable, TableIndex } from "../swift/tables/table-index.ts";
import { hasModifier } from "./access.ts";
import type { AllCode } from "./all-code.ts";
import type { AnalysisSnapshot } from "./snapshot.ts";
import {
  createUserMember,
  getUnqualifiedName,
  type IndexedBuild,
  type UserMember,
  type UserType,
} from "./indexed-build.ts";

/** The subclasses, overrides and conformances of a program, from its unoptimized SIL and its source text. */
export class ClassHierarchy {
  private readonly silgen: IndexedBuild;
  private readonly tables: TableIndex;
  private readonly allCode: AllCode;
  private tablesByProtocol: Map<string | undefined, UnitTable[]> | undefined;
  private readonly conformersByProtocol = new Map<string, Set<string>>();
  private readonly shadowingMembers = new Map<Member, UserMember[]>();

  constructor(silgen: IndexedBuild, allCode: AllCode) {
    this.silgen = silgen;
    this.tables = silgen.program.tables;
    this.allCode = allCode;
  }

  /** Returns the direct and indirect subclasses of the class `typeName` that the build compiles. */
  listSubclasses(typeName: string): UserType[] {
    return this.tables.listSubclasses(typeName).flatMap(({ name, module }) => {
      const type = module.index.findLocalType(name);
      return type ? { module, type } : [];
    });
  }

  /**
   * Whether any class may inherit from a class. The vtables show subclasses that a macro generates, and the source
   * text shows those in tests and in code for other platforms.
   */
  hasSubclass({ type: { name } }: UserType): boolean {
    return (
      this.tables.listSubclasses(name).length > 0 ||
      this.tables
        .listTablesReferencing(name)
        .some(({ protocol, type }) => protocol === undefined && type !== name) ||
      this.allCode.hasSubclass(getUnqualifiedName(name))
    );
  }

  /** Whether any overload of the member `memberName` of a class may be overridden, in compiled or uncompiled code. */
  isOverridden({ type: { name } }: UserType, memberName: string): boolean {
    // A subclass in another module can have the same name as its superclass.
    const hasOverride = ({ table, type }: UnitTable): boolean =>
      table
        .listEntries(memberName)
        .some(
          (entry) => entry.attributes.includes("override") && (type !== name || entry.member.owner === name),
        );
    return (
      this.tables.listTablesReferencing(name).some(hasOverride) ||
      this.allCode.hasUncompiledOverride(memberName)
    );
  }

  /** Returns the members of the subclass `type` that may override `member`. */
  listOverrides({ type }: UserType, member: Member): Member[] {
    const overloads = type.listMembers(member.name);
    return overloads.filter(
      (overload) =>
        hasModifier(overload, "override") &&
        (overload.parameters === undefined ||
          overloads.length === 1 ||
          hasSameSignature(member, overload, type.name)),
    );
  }

  /**
   * Returns the declarations through which a caller can reach `member` without knowing its type: the members that
   * it overrides, the requirements that it satisfies, and extension members with the signature of such a requirement.
   */
  listBaseDeclarations(
    { module: { index }, type }: UserType,
    member: Member,
  ): { ownerName: string; member: Member }[] {
    const listMatches = (ownerName: string): Member[] =>
      (index.findType(ownerName)?.listMembers(member.name) ?? []).filter((other) =>
        hasSameSignature(other, member, type.name),
      );
    const superclasses = hasModifier(member, "override") ? index.listAncestors(type.name) : [];
    const protocols = this.tables
      .listConformances(type.name)
      .flatMap(({ protocol = "" }) =>
        listMatches(protocol).some(({ extension }) => !extension) ? protocol : [],
      );
    return [...superclasses, ...protocols].flatMap((ownerName) =>
      listMatches(ownerName).map((match) => ({ ownerName, member: match })),
    );
  }

  /** Whether the class `typeName` is declared inside a function. */
  isLocalClass(typeName: string): boolean {
    return this.tables
      .listTablesReferencing(typeName)
      .some(({ table }) =>
        table.listEntries("deinit").some(({ member }) => member.isLocal && member.owner === typeName),
      );
  }

  /** Whether the type `typeName` conforms to a protocol that has a requirement called `memberName`. */
  hasRequirement(typeName: string, memberName: string): boolean {
    return this.tables
      .listConformances(typeName)
      .some(({ table }) => table.listEntries(memberName).length > 0);
  }

  listWitnessTables(protocol: string): UnitTable[] {
    this.tablesByProtocol ??= Map.groupBy(this.tables.allTables, (table) => table.protocol);
    return this.tablesByProtocol.get(protocol) ?? [];
  }

  /** Returns the names of the types that conform to `protocol`, including their subclasses. */
  getConformers(protocol: string): ReadonlySet<string> {
    const listTypeNames = ({ type, nominal }: UnitTable): string[] => [
      nominal,
      ...this.tables.listSubclasses(type).map(({ name }) => name),
    ];
    return this.conformersByProtocol.getOrInsertComputed(
      protocol,
      () => new Set(this.listWitnessTables(protocol).flatMap(listTypeNames)),
    );
  }

  /** Returns the members of conforming types that have the signature of `extensionMember`, a member of `protocol`. */
  listShadowingMembers(protocol: string, extensionMember: Member): UserMember[] {
    return this.shadowingMembers.getOrInsertComputed(extensionMember, () =>
      [...this.getConformers(protocol)].flatMap((typeName) =>
        this.silgen.program.modules.flatMap((module) => {
          const type = module.index.findLocalType(typeName);
          if (!type) return [];
          return type
            .listMembers(extensionMember.name)
            .filter((member) => hasSameSignature(extensionMember, member, typeName))
            .map((member) => createUserMember({ module, type }, member));
        }),
      ),
    );
  }
}

const hierarchies = new WeakMap<AnalysisSnapshot, ClassHierarchy>();

/** Returns the class hierarchy of `snapshot`. All callers share one instance and its indexes. */
export function getClassHierarchy(snapshot: AnalysisSnapshot): ClassHierarchy {
  return hierarchies.getOrInsertComputed(
    snapshot,
    () => new ClassHierarchy(snapshot.written, snapshot.allCode),
  );
}
