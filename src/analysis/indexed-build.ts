import { basename } from "node:path";
import { stripGenerics } from "../../grammar/swift/types.ts";
import { compareLocations, getLocationKey, type Location } from "../model/location.ts";
import type { FunctionInfo, Name } from "../model/name.ts";
import {
  isCall,
  isCast,
  isOverhead,
  type CallSite,
  type CastSite,
  type OverheadSite,
} from "../model/site.ts";
import type { DeclarationInFile } from "../source/swift-source.ts";
import type { SwiftAnalysis } from "../swift/link/analysis.ts";
import type { SwiftProgram } from "../swift/link/program.ts";
import type { SwiftModule } from "../swift/link/unit.ts";
import { formatLabels, formatPropertyName } from "../swift/names/names.ts";
import { createDeclaredName } from "../swift/names/signatures.ts";
import { isMethodThunk, isSpecialization, findByLongestPrefix } from "../swift/names/symbols.ts";
import type { Member, TypeDeclaration } from "../swift/sil/declarations.ts";
import type { CastOperand } from "../swift/sites/cast-operand.ts";
import type { CallRecord } from "../swift/sites/records.ts";
import { SiteIndex } from "./site-index.ts";

/** A type that a module of the input declares or extends. */
export interface UserType {
  module: SwiftModule;
  type: TypeDeclaration;
}

/** A member of a `UserType`. Within one build, the `member` object identifies the declaration. */
export interface UserMember {
  owner: UserType;
  member: Member;
  /** Displayed as `Dog.bark()`, or as `Dog.age` for a property. */
  name: Name;
}

export function createUserMember(owner: UserType, member: Member): UserMember {
  return { owner, member, name: createDeclaredName(owner.type.name, member) };
}

/**
 * Returns a key for a function that is equal in every build of the sources, with or without fixes.
 * The symbol cannot be that key: specialization, `some P` and the removal of `private` each change it.
 */
export function getDeclarationKey({ module, declaredAt, name }: FunctionInfo): string {
  const { owner, base, labels, accessor, kind } = name;
  return [
    module,
    declaredAt && basename(declaredAt.file),
    declaredAt?.line,
    owner,
    base,
    labels,
    accessor,
    kind,
  ].join(" ");
}

/** Returns the qualified name of the type that contains the type `name`, or "" for a top-level type. */
export const getOwnerName = (name: string): string => name.slice(0, Math.max(0, name.lastIndexOf(".")));

export const getUnqualifiedName = (name: string): string => name.slice(name.lastIndexOf(".") + 1);

/** Whether a member is a protocol requirement, which has no body and therefore no location in SIL. */
export const isRequirement = ({ type }: UserType, { extension }: Member): boolean =>
  type.declaration?.keyword === "protocol" && !extension;

/** One build of the Swift program, with the lookups that rules share. Requires the `usage` detail. */
export class IndexedBuild {
  readonly analysis: SwiftAnalysis;
  readonly program: SwiftProgram;
  readonly calls: CallSite[];
  readonly casts: CastSite[];
  readonly overheads: OverheadSite[];
  private readonly functionsBySymbol = new Map<string, FunctionInfo>();
  private readonly functionsByName: Map<string, FunctionInfo[]>;
  private readonly callsByCallee: SiteIndex<CallSite>;
  private readonly callsByCalleeSymbol: SiteIndex<CallSite>;
  private readonly callsByCallerSymbol: SiteIndex<CallSite>;
  private readonly overheadsByCaller: SiteIndex<OverheadSite>;

  constructor(analysis: SwiftAnalysis) {
    this.analysis = analysis;
    this.program = analysis.program;
    this.calls = analysis.sites.filter(isCall);
    this.overheads = analysis.sites.filter(isOverhead);
    this.casts = analysis.sites.filter(isCast);
    for (const unit of this.program.units)
      for (const [symbol, location] of unit.getSection("declarations"))
        if (unit.isUserLocation(location) && !isMethodThunk(symbol))
          this.functionsBySymbol.set(symbol, unit.getFunction(symbol));
    this.functionsByName = Map.groupBy(
      this.functionsBySymbol.values(),
      ({ module, name }) => `${module} ${formatPropertyName(name)}`,
    );
    this.callsByCallee = new SiteIndex(this.calls, ({ callee }) => formatPropertyName(callee));
    this.callsByCalleeSymbol = new SiteIndex(this.calls, (call) => this.getCalleeSymbol(call));
    this.callsByCallerSymbol = new SiteIndex(this.calls, ({ sourceFunction }) => sourceFunction.symbol);
    this.overheadsByCaller = new SiteIndex(
      this.overheads,
      ({ sourceFunction }) => sourceFunction.name.stable,
    );
  }

  /** Returns what the SIL scan recorded about the instruction of `call`. */
  getCallRecord(call: CallSite | OverheadSite): CallRecord | undefined {
    const record = this.analysis.getRecord(call);
    return record?.recordKind === "call" ? record : undefined;
  }

  /** Returns the value that `cast` reads, or undefined if it is unknown. */
  getOperand(cast: CastSite): CastOperand | undefined {
    const record = this.analysis.getRecord(cast);
    return record && "operand" in record ? record.operand : undefined;
  }

  /** Returns the symbol of the callee, or undefined if `call` is not a direct call. */
  getCalleeSymbol(call: CallSite | OverheadSite): string | undefined {
    const callee = this.getCallRecord(call)?.callee;
    return callee?.kind === "function" ? callee.symbol : undefined;
  }

  /** Returns the user's function that `symbol` names or is a specialization of. */
  findDefinition(symbol: string | undefined): FunctionInfo | undefined {
    return symbol === undefined ? undefined : findByLongestPrefix(symbol, this.functionsBySymbol);
  }

  /** Returns the user's function that `call` calls directly, unless it calls a specialization. */
  findUnspecializedCallee(call: CallSite): FunctionInfo | undefined {
    const symbol = this.getCalleeSymbol(call);
    return symbol === undefined || isSpecialization(symbol) ? undefined : this.findDefinition(symbol);
  }

  /** Returns the direct and dynamic calls of any overload or accessor of `callee`. A dynamic call has no symbol. */
  listCallsByName(callee: Pick<Name, "owner" | "base">): CallSite[] {
    return this.callsByCallee.list([formatPropertyName(callee)]);
  }

  /** Returns the direct calls of the function `symbol`, and of the functions that it is nested in. */
  listDirectCalls(symbol: string): CallSite[] {
    // The symbol of a closure or a specialization starts with that of its original function.
    return this.callsByCalleeSymbol.list(Array.from(symbol, (_, index) => symbol.slice(0, index + 1)));
  }

  /** Returns the calls in the bodies of the functions `symbols`. */
  listCallsIn(symbols: string[]): CallSite[] {
    return this.callsByCallerSymbol.list(symbols);
  }

  /** Returns the overheads in the functions whose `Name.stable` is one of `stableNames`. */
  listOverheadsIn(stableNames: readonly string[]): OverheadSite[] {
    return this.overheadsByCaller.list(stableNames);
  }

  /** Returns the declarations in `module` that the dynamic `call` may refer to. */
  listCalleeDeclarations(
    call: CallSite,
    module = this.program.units[call.copies[0].buildIndex]?.module,
  ): Member[] {
    const callee = this.getCallRecord(call)?.callee;
    return (
      (callee?.kind === "member" &&
        module?.index.describeMember(callee.member, callee.formalType).declarations) ||
      []
    );
  }

  /**
   * Returns the type `typeName` of the module `preferredModule`, or else of the only module that declares it. Generic
   * arguments are ignored.
   */
  findUserType(typeName: string, preferredModule?: string | null): UserType | undefined {
    const name = stripGenerics(typeName);
    const matches = this.program.modules.flatMap((module) => {
      const type = module.index.findLocalType(name);
      return type?.declarations.length ? [{ module, type }] : [];
    });
    const match =
      matches.find(({ module }) => module.name === preferredModule) ??
      (matches.length === 1 ? matches[0] : undefined);
    return match?.type.declaration ? match : undefined;
  }

  /** Returns the functions of all overloads and accessors of the member `base` of a type. */
  listFunctions({ module, type }: UserType, base: string): FunctionInfo[] {
    return this.functionsByName.get(`${module.name} ${formatPropertyName({ owner: type.name, base })}`) ?? [];
  }

  /** Returns the declaration of a type in the source text. */
  findTypeSyntax({ module, type: { name } }: UserType): DeclarationInFile | undefined {
    return this.findSyntax(module, getOwnerName(name), getUnqualifiedName(name));
  }

  /** Returns the declaration of `member` in the source text: by its SIL location if it has one, or else by name. */
  findMemberSyntax(owner: UserType, member: Member): DeclarationInFile | undefined {
    const location = this.findSilLocation(owner, member);
    return (
      (location &&
        this.program.sources.get(location.file)?.findDeclaration("member", member.name, location)) ??
      this.findSyntax(owner.module, owner.type.name, member.name, member.extension !== undefined)
    );
  }

  /** Returns the location of `member`, or of the type `owner` if `member` is omitted. */
  findLocation(owner: UserType, member?: Member): Location | null {
    const silLocation = member && this.findSilLocation(owner, member);
    if (silLocation) return silLocation;
    const syntax = member ? this.findMemberSyntax(owner, member) : this.findTypeSyntax(owner);
    return syntax?.source.getLocation(syntax.declaration.keywordOffset) ?? null;
  }

  /**
   * Returns the location that SIL gives for `member`. Undefined for a requirement, for a stored property without
   * accessors, for SIL without debug information, and for overloads that cannot be distinguished.
   */
  findSilLocation(owner: UserType, member: Member): Location | undefined {
    if (isRequirement(owner, member)) return undefined;
    const labels = formatLabels(member);
    const hasAccessors = labels === undefined || member.keyword === "subscript";
    const locations = this.listFunctions(owner, member.name)
      .filter(
        ({ name }) => !name.kind && (hasAccessors ? name.accessor === "getter" : name.labels === labels),
      )
      .flatMap(({ declaredAt }) => declaredAt ?? []);
    const distinct = [
      ...new Map(locations.map((location) => [getLocationKey(location), location])).values(),
    ].sort(compareLocations);
    if (distinct.length <= 1) return distinct[0];
    const overloads = owner.type
      .listMembers(member.name)
      .filter((other) => formatLabels(other) === labels && !isRequirement(owner, other));
    return overloads.length === distinct.length ? distinct[overloads.indexOf(member)] : undefined;
  }

  /** Returns the member or nested type `name` of the type `owner` in a module's source, if it is unique. */
  private findSyntax(
    { units }: SwiftModule,
    owner: string,
    name: string,
    isInExtension?: boolean,
  ): DeclarationInFile | undefined {
    const matches = units
      .flatMap(({ build }) => build.sources.flatMap((file) => this.program.sources.get(file) ?? []))
      .flatMap((source) => source.findMembers(owner, name))
      .filter(
        ({ declaration }) => isInExtension === undefined || isInExtension === Boolean(declaration.extension),
      );
    return matches.length === 1 ? matches[0] : undefined;
  }
}
