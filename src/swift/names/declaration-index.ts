import type { MemberRef } from "../../../grammar/sil/syntax.ts";
import { listTypeNames, getNominalName, stripBackticks } from "../../../grammar/swift/types.ts";
import { groupByKeys, filterCompact } from "../../base/grouping.ts";
import type { Name } from "../../model/name.ts";
import { TypeDeclaration, type Member } from "../sil/declarations.ts";
import type { ModuleOutline } from "../sil/reader.ts";
import type { Table } from "../sil/table.ts";
import { MemberDescription, getTypesKey, type Candidates } from "./member-description.ts";
import { formatLabels, parseName } from "./names.ts";

export function isStaticMember({ modifiers }: Member): boolean {
  return modifiers.includes("static") || modifiers.includes("class");
}

type NameParts = Pick<Name, "owner" | "base" | "labels" | "accessor" | "isStatic">;

/** The type declarations and dispatch tables of one module, indexed by name. */
export class DeclarationIndex {
  private readonly types = new Map<string, TypeDeclaration>();
  private readonly importedTypes = new Map<string, TypeDeclaration | undefined>();
  private readonly descriptions = new Map<string, MemberDescription>();
  private readonly candidates = new Map<string, Candidates>();
  private readonly membersByName = new Map<NameParts, Member[]>();
  private readonly ancestorsByName = new Map<string, string[]>();
  /** The indexes of the build's other modules, which may declare types that this module imports. */
  otherModules: DeclarationIndex[] = [];
  readonly tables: Table[];
  private protocols: Set<string | undefined> | undefined;
  private tablesByOwner: Map<string, Table[]> | undefined;

  constructor(outlines: Pick<ModuleOutline, "types" | "tables">[]) {
    for (const { types } of outlines) for (const declaration of types.values()) this.addType(declaration);
    this.tables = outlines.flatMap(({ tables }) => tables);
  }

  findType(name: string): TypeDeclaration | undefined {
    const localType = this.types.get(name);
    if (localType?.declarations.length || name === "" || this.otherModules.length === 0) return localType;
    if (!this.importedTypes.has(name)) {
      const [firstMatch, secondMatch] = this.otherModules.flatMap((other) =>
        other.types.get(name)?.declaration ? (other.types.get(name) ?? []) : [],
      );
      this.importedTypes.set(
        name,
        firstMatch && !secondMatch ? mergeTypeDeclarations(firstMatch, localType) : localType,
      );
    }
    return this.importedTypes.get(name);
  }

  /** Returns this module's declarations of the type `name`, without searching `otherModules`. */
  findLocalType(name: string): TypeDeclaration | undefined {
    return this.types.get(name);
  }

  listTypes(): Iterable<TypeDeclaration> {
    return this.types.values();
  }

  /**
   * Returns the member declarations that match `name`, the callee of a direct call. Overloads give several
   * matches.
   */
  findMembers(name: NameParts): Member[] {
    const { owner, base, labels, accessor, isStatic = false } = name;
    const ownerType = this.findType(owner);
    if (!ownerType) return [];
    const matchesName = (member: Member): boolean =>
      isStaticMember(member) === isStatic &&
      (accessor === undefined ? formatLabels(member) === labels : member.keyword !== "func");
    return this.membersByName.getOrInsertComputed(name, () =>
      filterCompact(ownerType.listMembers(base), matchesName),
    );
  }

  /**
   * Returns the superclasses of the class `name`, nearest first. The list ends at the first class whose
   * declaration is not in the input.
   */
  listAncestors(name: string): readonly string[] {
    const cached = this.ancestorsByName.get(name);
    if (cached) return cached;
    const uncached = new Set<string>();
    let next: string | undefined = name;
    for (
      ;
      next !== undefined && !this.ancestorsByName.has(next) && !uncached.has(next);
      next = this.findSuperclass(next)
    )
      uncached.add(next);
    let superclasses =
      next === undefined || uncached.has(next) ? [] : [next, ...(this.ancestorsByName.get(next) ?? [])];
    for (const className of [...uncached].reverse()) {
      this.ancestorsByName.set(className, superclasses);
      superclasses = [className].concat(superclasses);
    }
    return this.ancestorsByName.get(name) ?? [];
  }

  private findSuperclass(name: string): string | undefined {
    const declaration = this.findType(name)?.declaration;
    if (declaration?.keyword !== "class") return undefined;
    // The first inherited type can be a composition such as `Animal & Named`, with the class at any position.
    const parts = (declaration.types[0]?.split(" & ") ?? []).map((part) =>
      this.resolve(getNominalName(part), name),
    );
    const getKeyword = (part: string): string | undefined => this.findType(part)?.declaration?.keyword;
    return (
      parts.find((part) => getKeyword(part) === "class") ??
      parts.find((part) => getKeyword(part) !== "protocol")
    );
  }

  /**
   * Returns the qualified name of the type `name` as referenced from the declaration `context`, searching the
   * enclosing types from the innermost.
   */
  resolve(name: string, context: string): string {
    const enclosing = context.split(".");
    for (let length = enclosing.length - 1; length > 0; length--) {
      const candidate = `${enclosing.slice(0, length).join(".")}.${name}`;
      if (this.types.has(candidate)) return candidate;
    }
    return name;
  }

  /**
   * Returns the qualified names of the types that `text` mentions. `text` is a type or a declaration inside the
   * type `context`.
   */
  listReferencedTypes(text: string, context: string): string[] {
    return listTypeNames(text).map((name) => this.resolve(name, `${context}.`));
  }

  /** Returns `name` and, transitively, every superclass and protocol that the input declares for it. */
  collectSupertypes(name: string): Set<string> {
    const typeNames = new Set([name]);
    for (const typeName of typeNames)
      for (const parent of this.findType(typeName)?.inherited ?? []) typeNames.add(getNominalName(parent));
    return typeNames;
  }

  /** Returns the description of `member`. Memoized, so all references to a member share one object. */
  describeMember(member: MemberRef, formalType: string | undefined): MemberDescription {
    const key = `${member.owner} ${member.name} ${member.role} ${member.foreign} ${formalType}`;
    return this.descriptions.getOrInsertComputed(key, () => new MemberDescription(this, member, formalType));
  }

  /** Returns the members of `owner` named `name` that a dispatch table or an Objective-C message can call. */
  getCandidates({ name, foreign }: MemberRef, owner: string, isAccessor: boolean): Candidates {
    return this.candidates.getOrInsertComputed(`${owner} ${name} ${foreign} ${isAccessor}`, () => {
      const ownerType = this.findType(stripBackticks(owner));
      const keyword = ownerType?.declaration?.keyword;
      // A struct or an enum has no vtable, so the reference must be to an imported class with the same name.
      const members =
        keyword === "struct" || keyword === "enum"
          ? []
          : (ownerType?.listMembers(stripBackticks(name)) ?? []);
      // A member of an extension is dispatched dynamically only by an Objective-C message (`foreign`).
      const all = filterCompact(
        members,
        (member) =>
          (foreign || !member.extension) &&
          (member.keyword === "func" || member.keyword === "init") !== isAccessor,
      );
      const getParameterTypesKey = ({ parameters = [] }: Member): string =>
        getTypesKey(parameters.map((parameter) => parameter.type));
      return { all, byTypes: all.length > 1 ? Map.groupBy(all, getParameterTypesKey) : undefined };
    });
  }

  findLabelsInTables(member: MemberRef, formalType: string | undefined): Set<string | undefined> {
    this.tablesByOwner ??= groupByKeys(this.tables, (table) => table.listOwners());
    const comments = (this.tablesByOwner.get(member.owner) ?? [])
      .flatMap((table) => table.findEntries(member, formalType))
      .flatMap(({ comment }) => comment ?? []);
    return new Set(comments.map((comment) => parseName(comment).labels));
  }

  /** Returns whether this module has a witness table for the protocol `name`, which may be imported. */
  isConformedTo(name: string): boolean {
    return (this.protocols ??= new Set(this.tables.map(({ header }) => header.protocol))).has(name);
  }

  private addType(declaration: TypeDeclaration): void {
    const existing = this.types.get(declaration.name);
    this.types.set(declaration.name, mergeTypeDeclarations(declaration, existing));
  }
}

function mergeTypeDeclarations(type: TypeDeclaration, other: TypeDeclaration | undefined): TypeDeclaration {
  if (!other) return type;
  const merged = new TypeDeclaration(type.name);
  merged.declarations = other.declarations.concat(type.declarations);
  merged.inherited = other.inherited.concat(type.inherited);
  merged.lines = other.lines.concat(type.lines);
  return merged;
}
