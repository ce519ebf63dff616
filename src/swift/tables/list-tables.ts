import type { TableEntry } from "../../../grammar/sil/syntax.ts";
import { getNominalName } from "../../../grammar/swift/types.ts";
import type { DispatchTable } from "../../model/analysis.ts";
import type { Name } from "../../model/name.ts";
import type { Vtable, WitnessTable } from "../../model/schemas/tables.ts";
import { parseName } from "../names/names.ts";
import { createDeclaredName } from "../names/signatures.ts";
import { resolveImplementation, getLabeledName } from "./entries.ts";
import type { UnitTable, Subclass, TableIndex } from "./table-index.ts";
import { findUnreachableMethods } from "./unreachable.ts";

type TableSource = Pick<Vtable, "module" | "build" | "silLine">;

function createVtableRow(unitTable: UnitTable, members: Name[], source: TableSource): Vtable {
  const { table, type, unit } = unitTable;
  const { index } = unit.module;
  const isDeclaredByType = ({ member }: TableEntry): boolean =>
    member.owner === type || member.owner === getNominalName(table.header.type);
  // Without a declaration, approximate the superclass by the nearest ancestor that introduced a vtable slot.
  const superclass = index.findType(type)?.declaration
    ? index.listAncestors(type)[0]
    : table.listEntries().findLast((entry) => !isDeclaredByType(entry))?.member.owner;
  const entries = table.listEntries().map((entry, slot): Vtable["entries"][number] => {
    const { name } = resolveImplementation(entry, unitTable);
    const isInherited = entry.attributes.includes("inherited");
    const isOverride =
      entry.attributes.includes("override") ||
      (!isDeclaredByType(entry) && !isInherited && name?.owner === type);
    const isDeinit = entry.member.name === "deinit";
    return {
      member: isDeinit ? `${type}.deinit` : (members[slot]?.display ?? ""),
      implementation: isDeinit && name?.owner ? `${name.owner}.deinit` : (name?.display ?? null),
      status: !name
        ? "dropped"
        : isOverride
          ? "overridden"
          : isDeclaredByType(entry) && !isInherited
            ? "new"
            : "inherited",
    };
  });
  return { type, superclass: superclass ?? null, ...source, entries };
}

function createWitnessTableRow(
  unitTable: UnitTable,
  members: Name[],
  source: TableSource,
  subclasses: Subclass[],
): WitnessTable {
  const entries = unitTable.table.listEntries().map((entry, slot): WitnessTable["entries"][number] => {
    const implementation = resolveImplementation(entry, unitTable);
    const { name, isDefault, lookup } = implementation;
    const redispatchKind = lookup && (lookup.member.foreign ? "message" : "vtable");
    return {
      member: members[slot]?.display ?? "",
      implementation: name?.display ?? null,
      status: name ? (redispatchKind ?? (isDefault ? "default" : "own")) : "dropped",
      unreachable: findUnreachableMethods(entry, implementation, unitTable, subclasses).map(
        (method) => createDeclaredName(method.name, method.member).display,
      ),
    };
  });
  return {
    type: unitTable.type,
    protocol: unitTable.protocol ?? "",
    ...source,
    inheritedBy: subclasses.map(({ name }) => name),
    entries,
  };
}

export function listDispatchTables(tables: TableIndex): DispatchTable[] {
  return tables.allTables.map((unitTable) => {
    const { table, unit, type, protocol } = unitTable;
    const source = { module: unit.module.name, build: unit.unitIndex, silLine: table.line };
    const members = table
      .listEntries()
      .map((entry) =>
        getLabeledName(entry, entry.comment === undefined ? undefined : parseName(entry.comment), unit),
      );
    const subclasses = protocol === undefined ? [] : tables.listSubclasses(type);
    const row =
      protocol === undefined
        ? createVtableRow(unitTable, members, source)
        : createWitnessTableRow(unitTable, members, source, subclasses);
    const typeNames = [
      type,
      ...(protocol === undefined ? [] : [protocol]),
      ...subclasses.map(({ name }) => name),
    ];
    return { row, typeNames: typeNames.map(getNominalName), members, isLibrary: false };
  });
}
