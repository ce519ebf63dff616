import type { DeclarationInFile } from "../source/swift-source.ts";
import type { SwiftModule } from "../swift/link/unit.ts";
import type { FunctionDependencies } from "../swift/summary.ts";
import type { Member } from "../swift/sil/declarations.ts";
import {
  hasModifier,
  isInlinable,
  isPrivate,
  isExported,
  isUsableFromInline,
  type Accessible,
} from "./access.ts";
import {
  createUserMember,
  getOwnerName,
  getUnqualifiedName,
  type IndexedBuild,
  type UserType,
} from "./indexed-build.ts";
import { getClassHierarchy } from "./class-hierarchy.ts";
import type { AnalysisSnapshot } from "./snapshot.ts";
import { formatSynthesizedInitializers, type WrittenInitializers } from "./synthesized-initializers.ts";
import type { UnitTable } from "../swift/tables/table-index.ts";
import { findUserFunction, type UserFunction } from "./user-function.ts";

/** A change that a declaration needs so that a function can be `@inlinable`. */
export interface InliningRequirement {
  /** `final` keeps the calls on an internal class direct in clients, which cannot see that it has no subclass. */
  kind: "inlinable" | "usable-from-inline" | "internal" | "final" | "initializers";
  displayName: string;
  module: string | null;
  /** The qualified name of the enclosing type, or empty. */
  owner: string;
  declaration: Accessible;
  /** Undefined for a declaration that the compiler synthesizes. */
  syntax: DeclarationInFile | undefined;
  /** For a type, whether the program can print its qualified name. */
  isReflected?: boolean;
  initializers?: WrittenInitializers;
}

const ADDRESSOR_SYMBOL = /vau$/;

function findReferences(symbol: string, { units }: SwiftModule): FunctionDependencies | undefined {
  return units.map((unit) => unit.getSection("dependencies").get(symbol)).find(Boolean);
}

/** Traverses the declarations that a function refers to, depth first. */
class RequirementCollector {
  readonly requirements: InliningRequirement[] = [];
  private readonly visited = new Set<object>();
  private readonly silgen: IndexedBuild;
  private readonly snapshot: AnalysisSnapshot;

  constructor(snapshot: AnalysisSnapshot) {
    this.snapshot = snapshot;
    this.silgen = snapshot.written;
  }

  makeInlinable({ fn, member, owner, syntax }: UserFunction): void {
    if (this.visited.has(member) || isInlinable(member)) return;
    this.visited.add(member);
    if (!this.writeInitializers(owner, member)) this.addMember("inlinable", owner, member, syntax);
    // One declaration can have several functions: a property's accessors, or a class initializer's two entry points.
    const bodySymbols = new Set(
      this.silgen
        .listFunctions(owner, fn.name.base)
        .map(({ symbol }) => symbol)
        .filter((symbol) => findUserFunction(symbol, this.silgen)?.member === member),
    );
    for (const bodySymbol of bodySymbols) {
      const { symbols = [], members = [], types = [] } = findReferences(bodySymbol, owner.module) ?? {};
      for (const symbol of symbols) {
        const callee = this.silgen.findDefinition(symbol);
        if (callee?.name.enclosing) bodySymbols.add(symbol);
        else if (ADDRESSOR_SYMBOL.test(symbol)) this.exposeGlobal(owner.module, symbol);
        else if (callee?.symbol === symbol) this.visitCallee(symbol);
      }
      for (const reference of members) this.exposeOverloads(owner.module, reference.owner, reference.name);
      for (const typeName of types) this.exposeType(owner.module, typeName);
    }
  }

  /** A specializable callee must be inlinable too, or clients would call it unspecialized. Any other only has to be visible. */
  private visitCallee(symbol: string): void {
    const callee = findUserFunction(symbol, this.silgen);
    if (!callee) return;
    const { member, owner, syntax } = callee;
    const isStored = hasModifier(member, "@_hasStorage", "lazy");
    const needsBody = findReferences(symbol, owner.module)?.isSpecializable || this.isMadeFinal(owner);
    if (!isStored && needsBody) this.makeInlinable(callee);
    else this.exposeMember(owner, member, syntax);
  }

  /**
   * Whether `owner` is an internal class without subclasses. Its own module calls and inlines its methods directly, and
   * a client can do so only if the class is final and the methods are inlinable.
   */
  private isMadeFinal(owner: UserType): boolean {
    const { declaration } = owner.type;
    return (
      declaration?.keyword === "class" &&
      !hasModifier(declaration, "final") &&
      !isExported(declaration) &&
      !getClassHierarchy(this.snapshot).hasSubclass(owner)
    );
  }

  /** Exposes the global or static stored property whose address the function `symbol` returns. */
  private exposeGlobal(module: SwiftModule, symbol: string): void {
    const name = this.silgen.program.findNameInAnyUnit(symbol);
    const type = name && module.index.findLocalType(name.owner);
    if (!type) return;
    this.exposeType(module, type.name);
    for (const member of type.listMembers(name.base)) this.exposeMember({ module, type }, member);
  }

  private exposeOverloads(module: SwiftModule, typeName: string, memberName: string): void {
    const type = module.index.findLocalType(typeName);
    if (!type?.declaration) return;
    this.exposeType(module, typeName);
    // A requirement has the visibility of its protocol.
    if (type.declaration.keyword === "protocol") return;
    if (this.isMadeFinal({ module, type }))
      for (const { symbol } of this.silgen.listFunctions({ module, type }, memberName))
        this.visitCallee(symbol);
    for (const member of type.listMembers(memberName)) this.exposeMember({ module, type }, member);
  }

  private exposeMember(owner: UserType, member: Member, syntax?: DeclarationInFile): void {
    if (this.visited.has(member)) return;
    this.visited.add(member);
    if (!isUsableFromInline(member) && !this.writeInitializers(owner, member))
      this.addMember(
        "usable-from-inline",
        owner,
        member,
        syntax ?? this.silgen.findMemberSyntax(owner, member),
      );
  }

  /** If `member` is a synthesized initializer that can be written out, records that and returns true. */
  private writeInitializers(owner: UserType, member: Member): boolean {
    const initializers =
      member.keyword === "init" && formatSynthesizedInitializers(owner, member, this.silgen);
    if (!initializers) return false;
    for (const other of owner.type.listMembers("init")) if (!other.extension) this.visited.add(other);
    this.addType("initializers", owner, { initializers });
    this.exposeType(owner.module, owner.type.name);
    for (const property of owner.type.listMembers())
      if (hasModifier(property, "@_hasStorage") && !hasModifier(property, "static"))
        this.exposeMember(owner, property);
    return true;
  }

  private addType(
    kind: InliningRequirement["kind"],
    { module, type }: UserType,
    details: Partial<InliningRequirement> = {},
  ): void {
    this.requirements.push({
      kind,
      displayName: type.name,
      module: module.name,
      owner: getOwnerName(type.name),
      declaration: type.declaration ?? { modifiers: [] },
      syntax: this.silgen.findTypeSyntax({ module, type }),
      ...details,
    });
  }

  /** Records a requirement for `member`, and exposes its type and the types in its signature. */
  private addMember(
    kind: InliningRequirement["kind"],
    { module, type }: UserType,
    member: Member,
    syntax: DeclarationInFile | undefined,
  ): void {
    const displayName = createUserMember({ module, type }, member).name.display;
    this.requirements.push({
      kind,
      displayName,
      module: module.name,
      owner: type.name,
      declaration: member,
      syntax,
    });
    if (kind === "internal") return;
    this.exposeType(module, type.name);
    const { types, parameters = [], tail } = member;
    const signature = [...types, ...parameters.map((parameter) => parameter.type), tail].join(" ");
    for (const typeName of module.index.listReferencedTypes(signature, type.name))
      this.exposeType(module, typeName);
  }

  private exposeType(module: SwiftModule, typeName: string): void {
    const type = module.index.findLocalType(typeName);
    if (!type?.declaration || this.visited.has(type)) return;
    this.visited.add(type);
    if (isUsableFromInline(type.declaration)) return;
    const { keyword } = type.declaration;
    const isReflected =
      keyword !== "protocol" || this.snapshot.allCode.mentionsMetatype(getUnqualifiedName(typeName));
    this.addType("usable-from-inline", { module, type }, { isReflected });
    if (this.isMadeFinal({ module, type })) this.addType("final", { module, type });
    // The enclosing types and the superclass must be visible too.
    for (const name of module.index.listReferencedTypes(
      [typeName, ...type.declaration.types.slice(0, 1)].join(" "),
      "",
    ))
      if (module.index.findLocalType(name)?.declaration?.keyword !== "protocol")
        this.exposeType(module, name);
    // A witness must be visible wherever both its type and its protocol are.
    const conformances =
      keyword === "protocol"
        ? getClassHierarchy(this.snapshot).listWitnessTables(typeName)
        : this.silgen.program.tables.listConformances(typeName);
    for (const conformance of conformances) this.exposeWitnesses(module, conformance);
  }

  private exposeWitnesses(module: SwiftModule, { table, nominal, protocol = "" }: UnitTable): void {
    const isExposed = (name: string): boolean => {
      const type = module.index.findLocalType(name);
      return !type?.declaration || isUsableFromInline(type.declaration) || this.visited.has(type);
    };
    const type = module.index.findLocalType(nominal);
    if (!type || !isExposed(protocol)) return;
    for (const { member } of table.listEntries())
      for (const witness of type.listMembers(member.name)) {
        const syntax = this.silgen.findMemberSyntax({ module, type }, witness);
        if (!syntax) continue;
        if (isExposed(nominal)) this.exposeMember({ module, type }, witness);
        else if (isPrivate(witness) && type.declaration && !isPrivate(type.declaration))
          this.addMember("internal", { module, type }, witness, syntax);
      }
  }
}

/** Returns the changes that make `root` inlinable: on itself, its generic callees, and whatever they refer to. */
export function listInliningRequirements(
  root: UserFunction,
  snapshot: AnalysisSnapshot,
): InliningRequirement[] {
  const collector = new RequirementCollector(snapshot);
  collector.makeInlinable(root);
  return collector.requirements;
}
