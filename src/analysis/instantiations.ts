// Finds the concrete type arguments with which each generic function of the program can run.
import type { MemberRef, TableEntry } from "../../grammar/sil/syntax.ts";
import {
  expandArraySugar,
  getNominalName,
  getTypeArguments,
  isResolvedType,
  substituteTypes,
} from "../../grammar/swift/types.ts";
import type { SampledGenericFunction } from "../model/profile.ts";
import type { GenericCall, GenericUses } from "../swift/sites/generic-calls.ts";
import type { UnitTable } from "../swift/tables/table-index.ts";
import type { IndexedBuild } from "./indexed-build.ts";

/** The type argument for each generic parameter of a function, in order. */
export type Instantiation = readonly string[];

/** Bounds the search, since a recursive generic function can have infinitely many instantiations. */
const MAX_INSTANTIATION_COUNT = 16;

/** A call of the table entry `symbol` on any instance of a generic type. `ownTypes` are the method's own arguments. */
interface InstanceCall {
  symbol: string;
  ownTypes: string[];
}

/**
 * Propagates type arguments from the non-generic functions of an unoptimized build through its generic calls. A call
 * through a table is assumed to reach every instance of a generic type that the program initializes. An argument that
 * is an associated type is not resolved, so the result can be incomplete.
 */
export class Instantiations {
  private readonly usesBySymbol = new Map<string, GenericUses>();
  private readonly bySymbol = new Map<string, Map<string, Instantiation>>();
  /** By the name of a generic type, the arguments with which it is initialized. */
  private readonly instancesByType = new Map<string, Map<string, Instantiation>>();
  private readonly instanceCallsByType = new Map<string, Map<string, InstanceCall>>();
  private readonly queue: [symbol: string, types: Instantiation][] = [];
  private readonly silgen: IndexedBuild;

  constructor(silgen: IndexedBuild) {
    this.silgen = silgen;
    for (const unit of silgen.program.units)
      for (const [symbol, uses] of unit.getSection("genericUses")) {
        // Each executable has a `main`.
        const key = uses.parameters.length === 0 ? `${unit.unitIndex} ${symbol}` : symbol;
        this.usesBySymbol.set(key, uses);
        if (uses.parameters.length === 0) this.queue.push([key, []]);
      }
    // Library code can call any witness that has no generic parameters of its own.
    for (const { table, nominal, protocol } of silgen.program.tables.allTables)
      if (protocol !== undefined && this.countTypeParameters(nominal) > 0)
        for (const { symbol } of table.listEntries())
          if (symbol !== undefined) this.addInstanceCall(nominal, { symbol, ownTypes: [] });
    for (const [symbol, types] of this.queue) this.visitFunction(symbol, types);
  }

  /** Returns the instantiations of the generic function `symbol`, in order of discovery. */
  list(symbol: string): Instantiation[] {
    return [...(this.bySymbol.get(symbol)?.values() ?? [])];
  }

  /** Whether `types` has one concrete argument for each generic parameter of the function `symbol`. */
  isComplete(symbol: string, types: Instantiation): boolean {
    return this.usesBySymbol.get(symbol)?.parameters.length === types.length && types.every(isResolvedType);
  }

  /** Returns each instantiation of the function `symbol` as a report shows it: `<Key = String, Value = Int>`. */
  describe(symbol: string): string[] {
    return this.list(symbol).map(
      (types) =>
        `<${this.listBindings(symbol, types)
          .map(({ parameter, type }) => (isResolvedType(parameter) ? `${parameter} = ${type}` : type))
          .join(", ")}>`,
    );
  }

  /** Returns the symbols of the instantiated generic functions that a call of `member` through a table can reach. */
  listTargets(member: MemberRef, formalType: string | undefined): string[] {
    const targets = this.silgen.program.tables
      .listTablesReferencing(member.owner)
      .flatMap(({ table, unit }) =>
        table.findEntries(member, formalType).flatMap(({ symbol = "" }) => {
          const target = unit.getThunkTarget(symbol);
          if (target?.kind !== "lookup") return target?.symbol ?? symbol;
          return target.member.owner === member.owner
            ? []
            : this.listTargets(target.member, target.formalType);
        }),
      );
    return [...new Set(targets)].filter((symbol) => this.bySymbol.has(symbol));
  }

  /** Returns the generic function `symbol` and the generic functions that it can call, directly or not. */
  listReachable(symbol: string): Set<string> {
    const reachable = new Set([symbol]);
    for (const caller of reachable)
      for (const { callee } of this.usesBySymbol.get(caller)?.calls ?? []) {
        const targets =
          typeof callee === "string" ? [callee] : this.listTargets(callee.member, callee.formalType);
        for (const target of targets) if (this.usesBySymbol.has(target)) reachable.add(target);
      }
    return reachable;
  }

  /** Pairs `types` with the parameters of the function `symbol`, except those that its declaration binds. */
  listBindings(symbol: string, types: Instantiation): { parameter: string; type: string }[] {
    const { parameters = [], boundParameters = [] } = this.usesBySymbol.get(symbol) ?? {};
    return parameters.flatMap((parameter, index) =>
      boundParameters.includes(parameter) ? [] : { parameter, type: types[index] ?? "" },
    );
  }

  /** Returns the number of generic parameters of the type `name` and of the types that contain it. */
  private countTypeParameters(name: string): number {
    const parts = name.split(".");
    return parts.reduce((count, _, index) => {
      const type = this.silgen.findUserType(parts.slice(0, index + 1).join("."))?.type;
      return count + getTypeArguments(type?.declaration?.generics ?? "").length;
    }, 0);
  }

  private visitFunction(symbol: string, types: Instantiation): void {
    const { parameters = [], calls = [] } = this.usesBySymbol.get(symbol) ?? {};
    const bindings = new Map(parameters.map((parameter, index) => [parameter, types[index] ?? parameter]));
    for (const { callee, types: argumentTypes } of calls) {
      const resolved = argumentTypes.map((type) => substituteTypes(type, bindings));
      if (typeof callee === "string") this.addInstantiation(callee, resolved);
      else this.visitTableCall(callee, resolved);
    }
    const name = parameters.length > 0 ? this.silgen.findDefinition(symbol)?.name : undefined;
    if (name && !name.kind && name.base.endsWith("init"))
      this.addInstance(name.owner, types.slice(0, this.countTypeParameters(name.owner)));
  }

  private visitTableCall(callee: Exclude<GenericCall["callee"], string>, types: string[]): void {
    for (const unitTable of this.silgen.program.tables.listTablesReferencing(callee.member.owner))
      if ((unitTable.protocol !== undefined) === callee.isWitness)
        for (const entry of unitTable.table.findEntries(callee.member, callee.formalType))
          this.visitEntry(entry, unitTable, types);
  }

  private visitEntry({ symbol, attributes }: TableEntry, table: UnitTable, types: string[]): void {
    const parameterCount = this.usesBySymbol.get(symbol ?? "")?.parameters.length ?? 0;
    if (symbol === undefined || parameterCount === 0 || attributes.includes("inherited")) return;
    const { nominal, protocol } = table;
    if (protocol === undefined && !attributes.includes("override"))
      return this.addInstantiation(symbol, types);
    const typeParameterCount = this.countTypeParameters(nominal);
    const ownTypes = types.slice(types.length - (parameterCount - typeParameterCount));
    const [self = ""] = types;
    if (protocol !== undefined && isResolvedType(self) && getNominalName(self) === nominal)
      this.addInstantiation(symbol, [...getTypeArguments(self), ...ownTypes]);
    else if (protocol !== undefined && isResolvedType(self)) return;
    else if (typeParameterCount === 0) this.addInstantiation(symbol, ownTypes);
    else this.addInstanceCall(nominal, { symbol, ownTypes });
  }

  private addInstantiation(symbol: string, types: Instantiation): void {
    if (this.isComplete(symbol, types) && addBounded(this.bySymbol, symbol, types))
      this.queue.push([symbol, types]);
  }

  private addInstance(typeName: string, types: Instantiation): void {
    if (types.length === 0 || !addBounded(this.instancesByType, typeName, types)) return;
    for (const { symbol, ownTypes } of this.instanceCallsByType.get(typeName)?.values() ?? [])
      this.addInstantiation(symbol, [...types, ...ownTypes]);
  }

  private addInstanceCall(typeName: string, call: InstanceCall): void {
    this.instanceCallsByType
      .getOrInsertComputed(typeName, () => new Map())
      .set(`${call.symbol} ${call.ownTypes.join()}`, call);
    for (const types of this.instancesByType.get(typeName)?.values() ?? [])
      this.addInstantiation(call.symbol, [...types, ...call.ownTypes]);
  }
}

/** Adds `types` to the group `groupKey`. Returns false if the group already has them, or is full. */
function addBounded(
  groups: Map<string, Map<string, Instantiation>>,
  groupKey: string,
  types: Instantiation,
): boolean {
  const group = groups.getOrInsertComputed(groupKey, () => new Map());
  const key = expandArraySugar(types.join());
  const isAdded = !group.has(key) && group.size < MAX_INSTANTIATION_COUNT;
  if (isAdded) group.set(key, types);
  return isAdded;
}

/** Sets the `types` of each of `functions`. `silgen` is the unoptimized build of the profiled code. */
export function addGenericTypes(functions: SampledGenericFunction[], silgen: IndexedBuild): void {
  for (const generic of functions)
    generic.types = getInstantiations(silgen).describe(
      silgen.findDefinition(generic.symbol)?.symbol ?? generic.symbol,
    );
}

const instantiationsByBuild = new WeakMap<IndexedBuild, Instantiations>();

/** Returns the instantiations of the unoptimized build `silgen`. All callers share one instance. */
export function getInstantiations(silgen: IndexedBuild): Instantiations {
  return instantiationsByBuild.getOrInsertComputed(silgen, () => new Instantiations(silgen));
}
