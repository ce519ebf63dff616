import { getNominalName } from "../../../grammar/swift/types.ts";
import { groupByKeys } from "../../base/grouping.ts";
import { parseName } from "../names/names.ts";
import type { Table } from "../sil/table.ts";
import type { SwiftModule, ModuleUnit } from "../link/unit.ts";

/** A vtable or witness table, with the module unit that contains it. */
export interface UnitTable {
  table: Table;
  unit: ModuleUnit;
  /** The class of a vtable, as a qualified name, or the conforming type of a witness table. */
  type: string;
  /** `type` without its generic arguments. */
  nominal: string;
  /** The protocol of a witness table. Undefined for a vtable. */
  protocol: string | undefined;
}

export interface Subclass {
  name: string;
  module: SwiftModule;
}

/**
 * Returns the type name of `table`. A header such as `sil_vtable Item` is unqualified, so a vtable's qualified name
 * is taken from its deinit entry.
 */
function getQualifiedTypeName(table: Table): string {
  const comment = table.header.protocol === undefined ? table.listEntries("deinit")[0]?.comment : undefined;
  const name = comment === undefined ? undefined : parseName(comment);
  return name?.base.endsWith("deallocating_deinit")
    ? (name.enclosing?.display ?? name.owner)
    : table.header.type;
}

/** The vtables and witness tables of a program, and its class hierarchy. */
export class TableIndex {
  private tables: UnitTable[] | undefined;
  private tablesByOwner: Map<string, UnitTable[]> | undefined;
  private tablesByConformer: Map<string, UnitTable[]> | undefined;
  private subclassesByAncestor: Map<string, Subclass[]> | undefined;
  private readonly modules: SwiftModule[];

  constructor(modules: SwiftModule[]) {
    this.modules = modules;
  }

  get hasSeveralModules(): boolean {
    return this.modules.length > 1;
  }

  get allTables(): UnitTable[] {
    return (this.tables ??= this.modules
      .flatMap(({ units }) => units.filter(({ isDuplicate }) => !isDuplicate))
      .flatMap((unit) =>
        unit.outline.tables.map((table) => {
          const type = getQualifiedTypeName(table);
          return { table, unit, type, nominal: getNominalName(type), protocol: table.header.protocol };
        }),
      ));
  }

  /** Returns the tables of the type `owner`, and the tables that have an entry for a member of `owner`. */
  listTablesReferencing(owner: string): UnitTable[] {
    this.tablesByOwner ??= groupByKeys(this.allTables, ({ table, type }) => table.listOwners().add(type));
    return this.tablesByOwner.get(owner) ?? [];
  }

  /** Returns the witness tables of the type `nominal`, a name without generic arguments. */
  listConformances(nominal: string): UnitTable[] {
    this.tablesByConformer ??= Map.groupBy(
      this.allTables.filter(({ protocol }) => protocol),
      (unitTable) => unitTable.nominal,
    );
    return this.tablesByConformer.get(nominal) ?? [];
  }

  listSubclasses(type: string): Subclass[] {
    this.subclassesByAncestor ??= groupByKeys(
      this.modules.flatMap((module) => [...module.index.listTypes()].map(({ name }) => ({ name, module }))),
      ({ name, module }) =>
        module.index.findLocalType(name)?.declaration ? module.index.listAncestors(name) : [],
    );
    return this.subclassesByAncestor.get(getNominalName(type)) ?? [];
  }
}
