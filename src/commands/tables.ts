import { SilDispatchError } from "../base/errors.ts";
import type { DispatchTable } from "../model/analysis.ts";
import { compareText } from "../model/location.ts";
import { canResolveTo, getMemberKey, type Name } from "../model/name.ts";
import type { TableListing } from "../model/results.ts";
import { getSilgenFlags } from "../project/flags.ts";
import { AnalysisHost } from "../analysis/host.ts";
import type { BuildOptions } from "../project/options.ts";

export interface TablesOptions extends BuildOptions {
  /** Keep only the tables of these types or protocols. */
  types?: readonly string[] | undefined;
}

const getTableKey = ({ row }: DispatchTable): string =>
  `${row.module} ${row.type} ${"protocol" in row ? row.protocol : ""}`;

/**
 * Returns the `written` tables, with the entries that `optimized` lacks marked as dropped. The optimized tables alone
 * do not suffice: the optimizer deletes dead vtable entries, and inlines witnesses into their thunks.
 */
function markDropped(written: DispatchTable[], optimized: DispatchTable[]): DispatchTable[] {
  const optimizedByKey = Map.groupBy(optimized, getTableKey);
  const getSlotKey = (name: Name): string => `${name.owner} ${getMemberKey(name)}`;
  return written.map((table) => {
    // Private types can share a name, and both builds list them in the same order.
    const optimizedTable = optimizedByKey.get(getTableKey(table))?.shift();
    if (table.members.length === 0) return optimizedTable ?? table;
    const live = Map.groupBy(
      optimizedTable?.members.filter((_, slot) => optimizedTable.row.entries[slot]?.status !== "dropped") ??
        [],
      getSlotKey,
    );
    const isLive = table.members.map((name) => {
      const candidates = live.get(getSlotKey(name)) ?? [];
      const position = candidates.findIndex((other) => canResolveTo(name, other));
      return position !== -1 && candidates.splice(position, 1);
    });
    const entries = table.row.entries.map((entry, slot) =>
      isLive[slot] ? entry : { ...entry, implementation: null, status: "dropped" },
    );
    const row = {
      ...table.row,
      build: optimizedTable?.row.build ?? 0,
      silLine: optimizedTable?.row.silLine ?? 0,
      entries,
    };
    return { ...table, row: row as DispatchTable["row"] };
  });
}

function selectTables(allTables: DispatchTable[], names: readonly string[]): DispatchTable[] {
  const matches = ({ row, typeNames }: DispatchTable, name: string): boolean =>
    row.type === name || typeNames.some((type) => `.${type}`.endsWith(`.${name}`));
  const missing = names.find((name) => !allTables.some((table) => matches(table, name)));
  if (missing !== undefined)
    throw new SilDispatchError(
      `--type ${missing} matches no class, conforming type or protocol that has a table.`,
    );
  // A library's classes are listed only on request, because the user cannot change them.
  return allTables.filter((table) =>
    names.length === 0 ? !table.isLibrary : names.some((name) => matches(table, name)),
  );
}

/** Lists each class's vtable and each conformance's witness table. */
export async function listTables(inputs: readonly string[], options: TablesOptions): Promise<TableListing> {
  await using host = await AnalysisHost.open(inputs, options);
  const analysis = await host.analyze({}, options.signal);
  const { builds, problems, files } = analysis;
  const notes = [...analysis.notes];
  let tables = analysis.listTables();
  const isOptimized = builds.some(({ stage }) => stage === "canonical");
  if (isOptimized && host.isSaved) {
    notes.push(
      "An entry that the optimizer removed from a vtable leaves no trace in saved SIL. Pass the sources to see it as dropped.",
    );
  } else if (isOptimized) {
    const flags = getSilgenFlags(options.flags ?? []);
    tables = markDropped(
      (await host.analyze({ flags, saveSil: undefined }, options.signal)).listTables(),
      tables,
    );
  }
  const rows = selectTables(tables, options.types ?? [])
    .sort((a, b) => compareText(getTableKey(a), getTableKey(b)))
    .map(({ row }) => row);
  const vtables = rows.filter((row) => "superclass" in row);
  return { builds, notes, problems, files, vtables, witnessTables: rows.filter((row) => "protocol" in row) };
}
