import type { TableListing } from "../../model/results.ts";
import type { Vtable, WitnessTable } from "../../model/schemas/tables.ts";
import type { RenderOptions } from "../options.ts";
import { formatCount, escapeUnprintable } from "../plain-text.ts";
import type { Style } from "../style.ts";
import { getColumnWidth, wrapWithIndent, getPadding, getDisplayWidth } from "./columns.ts";
import { renderFooter, renderHeadline, renderWarnings } from "./common.ts";
import { NAME_WIDTH_LIMIT } from "./rows.ts";

const CONTINUATION_INDENT = 8;

const WITNESS_STATUS_NOTES: Record<WitnessTable["entries"][number]["status"], string> = {
  own: "",
  default: "default from a protocol extension",
  vtable: "goes on through the vtable",
  message: "goes on as a message",
  dropped: "dropped by the optimizer",
};

function alignEntries(rows: { member: string; implementation: string | null; note: string }[]): string[] {
  const cells = rows.map(
    ({ member, implementation, note }) =>
      [escapeUnprintable(member), escapeUnprintable(implementation ?? "–"), note] as const,
  );
  const [memberWidth, targetWidth] = [0, 1].map((column) =>
    getColumnWidth(
      cells.map((row) => row[column] ?? ""),
      NAME_WIDTH_LIMIT,
    ),
  );
  return cells.map(([member, target, note]) =>
    `${member}${getPadding(member, memberWidth ?? 0)}  → ${target}${getPadding(target, targetWidth ?? 0)}  ${note}`.trimEnd(),
  );
}

function* renderVtable({ entries }: Vtable, style: Style): Generator<string> {
  const statusStyles = {
    new: style.dim,
    inherited: style.dim,
    data: style.dim,
    own: style.dim,
    overridden: style.yellow,
    dropped: style.red,
  };
  const lines = alignEntries(
    entries.map((entry) => ({
      ...entry,
      note:
        entry.status === "data"
          ? ""
          : statusStyles[entry.status](
              entry.status === "dropped" ? WITNESS_STATUS_NOTES.dropped : entry.status,
            ),
    })),
  );
  for (const [index, { slot = index, subobject }] of entries.entries()) {
    if (subobject !== undefined && subobject !== entries[index - 1]?.subobject)
      yield style.dim(`as ${escapeUnprintable(subobject)}:`);
    yield `${style.dim(String(slot).padStart(2))}  ${lines[index]}`;
  }
}

/**
 * Renders `vtables` as inheritance trees. A class is a root if its superclass is missing or has an ambiguous
 * name.
 */
function* renderHierarchy(vtables: Vtable[], style: Style): Generator<string> {
  const vtablesByType = Map.groupBy(vtables, ({ type }) => type);
  const findParent = (table: Vtable): Vtable | undefined => {
    const candidates = (vtablesByType.get(table.superclass ?? "") ?? []).filter((other) => other !== table);
    return candidates.length === 1 ? candidates[0] : undefined;
  };
  const children = Map.groupBy(vtables, findParent);
  const unvisited = new Set(vtables);
  function* renderSubtree(table: Vtable, prefix: string, indent: string): Generator<string> {
    if (!unvisited.delete(table)) return;
    const bases = (table.bases ?? [table.superclass ?? ""]).join(", ");
    const subclasses = children.get(table) ?? [];
    yield `${style.dim(prefix)}${style.bold(escapeUnprintable(table.type))}${bases ? style.dim(`: ${escapeUnprintable(bases)}`) : ""}`;
    for (const line of renderVtable(table, style))
      yield `${style.dim(indent + (subclasses.length > 0 ? "│ " : "  "))}${line}`;
    for (const child of subclasses)
      yield* renderSubtree(
        child,
        indent + (child === subclasses.at(-1) ? "└─ " : "├─ "),
        indent + (child === subclasses.at(-1) ? "   " : "│  "),
      );
  }
  for (const root of [...(children.get(undefined) ?? []), ...vtables]) {
    if (unvisited.has(root)) yield "";
    yield* renderSubtree(root, "", "");
  }
}

function* renderWitnessTable(
  { type, protocol, inheritedBy, entries }: WitnessTable,
  style: Style,
): Generator<string> {
  yield "";
  yield (
    style.bold(escapeUnprintable(`${type}: ${protocol}`)) +
    (inheritedBy.length > 0 ? style.dim(escapeUnprintable(`  also used by ${inheritedBy.join(", ")}`)) : "")
  );
  const lines = alignEntries(
    entries.map((entry) => ({ ...entry, note: style.dim(WITNESS_STATUS_NOTES[entry.status]) })),
  );
  for (const [index, { unreachable }] of entries.entries()) {
    yield `  ${lines[index]}`;
    for (const method of unreachable)
      yield `    ${style.red(escapeUnprintable(`${method} is in no witness table: a call through ${protocol} never reaches it`))}`;
  }
  if (entries.length === 0) yield style.dim("  no methods");
}

export function* renderTablesText(document: TableListing, options: RenderOptions): Generator<string> {
  const { style, width } = options;
  const { vtables, witnessTables } = document;
  yield* renderHeadline(document.builds, options);
  const lines = [
    ...(vtables.length > 0 ? ["", style.underline("Vtables"), ...renderHierarchy(vtables, style)] : []),
    ...(witnessTables.length > 0 ? ["", style.underline("Witness tables")] : []),
    ...witnessTables.flatMap((table) => [...renderWitnessTable(table, style)]),
  ];
  for (const line of lines) {
    const text = line.trimStart();
    const prefix = line.slice(0, line.length - text.length);
    yield* getDisplayWidth(line) <= width
      ? [line]
      : wrapWithIndent(prefix, text, width, prefix.length + CONTINUATION_INDENT);
  }
  yield* renderWarnings(document, options);
  yield* renderFooter(
    [
      style.bold(
        `${formatCount(vtables.length, "vtable")}, ${formatCount(witnessTables.length, "witness table")}`,
      ),
    ],
    undefined,
    options,
  );
}
