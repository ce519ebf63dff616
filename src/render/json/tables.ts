import type { TableListing } from "../../model/results.ts";
import type { Tables, Vtable, WitnessTable } from "../../model/schemas/tables.ts";
import { omitUndefined, serializeContext } from "./common.ts";

function serializeVtable(table: Vtable): Vtable {
  return {
    type: table.type,
    superclass: table.superclass,
    ...omitUndefined({ bases: table.bases }),
    module: table.module,
    build: table.build,
    silLine: table.silLine,
    entries: table.entries.map(({ slot, subobject, member, implementation, status }) => ({
      ...omitUndefined({ slot, subobject }),
      member,
      implementation,
      status,
    })),
  };
}

function serializeWitnessTable(table: WitnessTable): WitnessTable {
  return {
    type: table.type,
    protocol: table.protocol,
    module: table.module,
    build: table.build,
    silLine: table.silLine,
    inheritedBy: table.inheritedBy,
    entries: table.entries.map(({ member, implementation, status, unreachable }) => ({
      member,
      implementation,
      status,
      unreachable,
    })),
  };
}

export function serializeTables(result: TableListing): Tables {
  return {
    ...serializeContext(result),
    vtables: result.vtables.map(serializeVtable),
    witnessTables: result.witnessTables.map(serializeWitnessTable),
  };
}
