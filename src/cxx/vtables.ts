import type { Value } from "../../grammar/llvm/syntax.ts";
import { stripGenerics } from "../../grammar/swift/types.ts";
import type { DispatchTable } from "../model/analysis.ts";
import type { Vtable } from "../model/schemas/tables.ts";
import type { IrModule } from "./llvm/reader.ts";
import { splitName, type CxxNames } from "./names.ts";

type VtableEntry = Vtable["entries"][number];

/** A class's vtable group: the primary vtable, then a secondary vtable for each additional polymorphic base. */
interface VtableGroup {
  symbol: string;
  build: number;
  line: number;
  tables: Value[][];
  /**
   * For each static type whose vtable pointer can point into this group, the index of its slot 0 in the
   * flattened `tables`.
   */
  addressPoints: { typeId: string; index: number }[];
}

interface BaseClass {
  /** The mangled class name, without the `_ZTV`, `_ZTI` or `_ZTS` prefix. */
  type: string;
  offset: number;
  isVirtual: boolean;
}

const getSymbol = (value: Value | undefined): string | undefined =>
  value?.kind === "global" ? value.name : undefined;
const getElements = (value: Value | undefined): Value[] =>
  value?.kind === "aggregate" ? value.elements : [];
const getInteger = (value: Value | undefined): number =>
  value?.kind === "integer" ? value.value : value?.kind === "expression" ? getInteger(value.operands[0]) : 0;

/** Returns every symbol in a module's vtables and type info, for demangling. */
export function listTableSymbols({ constants }: IrModule): string[] {
  const collectSymbols = (value: Value | undefined): string[] =>
    value?.kind === "global" ? [value.name] : getElements(value).flatMap(collectSymbols);
  return [...constants.values()].flatMap(({ name, value }) => [name, ...collectSymbols(value)]);
}

/** The vtables of all the translation units in a report. */
export class CxxVtables {
  /**
   * True if a relative vtable was skipped. Such a vtable contains offsets instead of addresses, and is not
   * supported.
   */
  hasRelativeVtables = false;
  private readonly groups: VtableGroup[] = [];
  private readonly bases = new Map<string, BaseClass[]>();
  private readonly names: CxxNames;

  constructor(modules: IrModule[], names: CxxNames) {
    this.names = names;
    for (const [build, { constants, metadata, layout }] of modules.entries()) {
      for (const { name, value, line, attachments } of constants.values()) {
        const elements = getElements(value);
        if (name.startsWith("_ZTI") && elements.length > 0)
          this.bases.set(name.slice(4), parseBaseClasses(elements));
        // Duplicate vtables are skipped, except in an anonymous namespace, where each translation unit has a
        // distinct class.
        if (
          !name.startsWith("_ZTV") ||
          elements.length === 0 ||
          (!name.includes("_GLOBAL__N") && this.groups.some(({ symbol }) => symbol === name))
        )
          continue;
        if (!elements.flatMap(getElements).some(getSymbol)) {
          this.hasRelativeVtables = true;
          continue;
        }
        const addressPoints = attachments.flatMap(({ name: attachment, id }) => {
          const { 0: offset = "", 1: typeId = "" } =
            (attachment === "type" && metadata.get(id)?.fields) || {};
          return typeId
            ? [
                {
                  typeId: qualifyTypeId(typeId, build),
                  index: Number(offset.split(" ")[1]) / layout.pointerSize,
                },
              ]
            : [];
        });
        this.groups.push({ symbol: name, build, line, tables: elements.map(getElements), addressPoints });
      }
    }
  }

  /**
   * Returns the method in `slot` of the static class `typeId`, and the names of all its implementations in
   * the input.
   */
  resolveSlot(
    typeId: string,
    slot: number,
    build: number,
  ): { type: string | undefined; method: string | undefined; names: string[] } {
    const matches = this.findSlotEntries(typeId, slot, build);
    // The type test of a class with no linkage has no name, so use the matching class with the fewest bases.
    const baseVtableSymbol = matches.toSorted(
      (a, b) => a.group.addressPoints.length - b.group.addressPoints.length,
    )[0]?.group.symbol;
    const mangled = typeId.startsWith('!"') ? typeId.slice(2, -1) : baseVtableSymbol;
    const type = mangled && this.names.getTypeName(mangled);
    const targets = matches
      .filter(({ symbol }) => !symbol.startsWith("__cxa_"))
      .map(({ symbol }) => this.names.getImplementationName(symbol));
    const member = targets[0] && splitName(targets[0]).member;
    const method = member?.startsWith("~") ? `~${type?.replace(/<.*/, "").split("::").at(-1)}()` : member;
    return { type, method, names: [...new Set(targets)].sort() };
  }

  /** Returns the symbol in `slot` of each vtable for the static class `typeId`, with the build that has that vtable. */
  listSlotTargets(typeId: string, slot: number, build: number): { symbol: string; build: number }[] {
    return this.findSlotEntries(typeId, slot, build).map(({ symbol, group }) => ({
      symbol,
      build: group.build,
    }));
  }

  private findSlotEntries(
    typeId: string,
    slot: number,
    build: number,
  ): { group: VtableGroup; symbol: string }[] {
    const id = qualifyTypeId(typeId, build);
    return this.groups.flatMap((group) =>
      group.addressPoints
        .filter((point) => point.typeId === id)
        .flatMap(({ index }) => {
          const symbol = getSymbol(group.tables.flat()[index + slot]);
          return symbol === undefined ? [] : [{ group, symbol }];
        }),
    );
  }

  listTables(): DispatchTable[] {
    return this.groups.map((group) => {
      const mangled = group.symbol.slice(4);
      const type = this.names.getTypeName(group.symbol);
      const bases = this.bases.get(mangled) ?? [];
      const baseNames = bases.map((base) => this.names.getTypeName(`_ZTI${base.type}`));
      const entries = group.tables.flatMap((table, tableIndex) =>
        this.listEntries(table, tableIndex, mangled, type),
      );
      const baseSpecifiers = bases.map(
        ({ isVirtual }, index) => `${isVirtual ? "virtual " : ""}${baseNames[index]}`,
      );
      const row = {
        type,
        superclass: baseNames[0] ?? null,
        bases: baseSpecifiers,
        module: null,
        build: group.build,
        silLine: group.line,
        entries,
      };
      const typeNames = [stripGenerics(type).replaceAll("::", ".")];
      return { row, typeNames, members: [], isLibrary: /^(?:std|__\w+)::/.test(type) };
    });
  }

  private listEntries(table: Value[], tableIndex: number, mangled: string, type: string): VtableEntry[] {
    // Without RTTI, the type info entry is null like the offsets before it, so slot 0 is the first function.
    const typeInfo = table.findIndex((value) => getSymbol(value)?.startsWith("_ZTI"));
    const firstFunction = table.findIndex((value) => getSymbol(value) !== undefined);
    const start = typeInfo !== -1 ? typeInfo + 1 : firstFunction === -1 ? table.length : firstFunction;
    const offsetToTop = getInteger(table[start - 2]);
    const subobject =
      tableIndex === 0
        ? undefined
        : (this.findBaseAtOffset(mangled, -offsetToTop) ?? `the base at offset ${-offsetToTop}`);
    const primary = this.bases.get(mangled)?.find(({ offset, isVirtual }) => offset === 0 && !isVirtual);
    const inheritedSlots =
      tableIndex > 0 ? Infinity : this.countInheritedSlots(primary, this.bases.has(mangled));
    return table.map((value, index): VtableEntry => {
      const slot = index - start;
      const symbol = getSymbol(value);
      const slotFields = subobject === undefined ? { slot } : { slot, subobject };
      if (slot === -1)
        return {
          ...slotFields,
          member: "type info",
          implementation: symbol === undefined ? "none" : this.names.getTypeName(symbol),
          status: "data",
        };
      if (slot < 0)
        return {
          ...slotFields,
          member: slot === -2 ? "offset to top" : "virtual base or call offset",
          implementation: String(getInteger(value)),
          status: "data",
        };
      if (symbol === undefined)
        return { ...slotFields, member: "unused", implementation: "null", status: "data" };
      const implementation = this.names.getImplementationName(symbol);
      const { scope, member } = splitName(implementation);
      const isDeclaredInClass = scope === type || symbol.startsWith("__cxa_");
      const status =
        !isDeclaredInClass && !member.startsWith("~")
          ? "inherited"
          : inheritedSlots === undefined
            ? "own"
            : slot < inheritedSlots
              ? "overridden"
              : "new";
      const suffix = /^_ZT[hvc]/.test(symbol) ? ", by a thunk" : symbol.endsWith("D0Ev") ? ", deleting" : "";
      return {
        ...slotFields,
        member: symbol.startsWith("__cxa_") ? `slot ${slot}` : member,
        implementation: implementation + suffix,
        status: symbol.startsWith("__cxa_") && status !== "new" ? "own" : status,
      };
    });
  }

  /**
   * Returns the number of slots that a class inherits from its `primary` base, or undefined if the input
   * lacks that information.
   */
  private countInheritedSlots(primary: BaseClass | undefined, hasTypeInfo: boolean): number | undefined {
    if (!primary) return hasTypeInfo ? 0 : undefined;
    const [table] = this.groups.find(({ symbol }) => symbol === `_ZTV${primary.type}`)?.tables ?? [];
    return table && table.length - 1 - table.findIndex((value) => getSymbol(value)?.startsWith("_ZTI"));
  }

  private findBaseAtOffset(mangled: string, offset: number, depth = 0): string | undefined {
    const bases = depth < 32 ? (this.bases.get(mangled) ?? []).filter(({ isVirtual }) => !isVirtual) : [];
    const direct = bases.find((base) => base.offset === offset);
    if (direct) return this.names.getTypeName(`_ZTI${direct.type}`);
    return bases
      .filter((base) => base.offset < offset)
      .map((base) => this.findBaseAtOffset(base.type, offset - base.offset, depth + 1))
      .find(Boolean);
  }
}

/**
 * Prefixes a numeric `typeId` with `build`, because a metadata ID is unique only within its translation unit.
 */
function qualifyTypeId(typeId: string, build: number): string {
  return typeId.startsWith('!"') ? typeId : `${build}${typeId}`;
}

/**
 * Returns the base classes in a type info object. After its vtable pointer and name, the object has either a
 * single base, or two integers followed by a (base, offset and flags) pair for each base.
 */
function parseBaseClasses([, , ...rest]: Value[]): BaseClass[] {
  return rest.flatMap((value, index) => {
    const flags = getInteger(rest[index + 1]);
    const symbol = getSymbol(value);
    return symbol?.startsWith("_ZTI")
      ? [{ type: symbol.slice(4), offset: flags >> 8, isVirtual: (flags & 1) === 1 }]
      : [];
  });
}
