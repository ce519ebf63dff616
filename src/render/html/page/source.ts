import type { PageData, PageEntry } from "../page-data.ts";
import type { Components } from "./components.ts";
import type { Selection } from "./selection.ts";

interface SourceView {
  file: number;
  /** The file's entries that match the filters, in source order. */
  entries: PageEntry[];
  opened: PageEntry | undefined;
  /** The line to navigate to. It is always rendered, with its context lines. */
  line: number;
  showsWholeFile: boolean;
}

/** Returns a function that renders a source file with each entry below its line. */
export function createSourceRenderer(
  { files, entries: allEntries }: PageData,
  { buildHash }: Selection,
  components: Components,
): (view: SourceView) => HTMLElement[] {
  const CONTEXT_LINES = 2;
  /** Maximum entries to render at once. A file can have thousands, which would make the page unresponsive. */
  const BATCH_SIZE = 300;
  const { createElement, createLink } = components;

  const fractionByLine = new Map<string, number>();
  for (const { file, line, sampleFraction, sites } of allEntries)
    if (sampleFraction && !sites)
      fractionByLine.set(
        `${file} ${line}`,
        (fractionByLine.get(`${file} ${line}`) ?? 0) + sampleFraction.value,
      );
  const maxFraction = [...fractionByLine.values()].reduce((a, b) => Math.max(a, b), 0.1);

  function renderLineRow(file: number, line: number, marked: PageEntry[]): HTMLElement {
    const row = createElement("div", "line", ...components.renderCode(file, line, marked));
    const fraction = fractionByLine.get(`${file} ${line}`);
    row.dataset["line"] = String(line);
    if (fraction) row.style.setProperty("--heat", (0.06 + (0.3 * fraction) / maxFraction).toFixed(2));
    return row;
  }

  return ({ file, entries, opened, line: targetLine, showsWholeFile }) => {
    const { lines, path } = files[file] ?? {};
    const index = opened ? entries.indexOf(opened) : entries.findLastIndex(({ line }) => line <= targetLine);
    const start = Math.floor(Math.max(0, index) / BATCH_SIZE) * BATCH_SIZE;
    const batch = entries.slice(start, start + BATCH_SIZE);
    const [entryBefore, entryAfter] = [entries[start - 1], entries[start + BATCH_SIZE]];
    const renderEntryRows = (entry: PageEntry): HTMLElement[] => {
      const row = components.renderSummary(
        entry,
        buildHash({ at: entry === opened ? `${path}:${entry.line}` : entry.id }),
        false,
      );
      row.ariaExpanded = String(entry === opened);
      return entry === opened ? [row, components.renderCard(entry)] : [row];
    };
    const rows = lines ? [] : batch.flatMap(renderEntryRows);
    const entriesByLine = new Map<number, PageEntry[]>();
    for (const entry of batch)
      entriesByLine.set(entry.line, [...(entriesByLine.get(entry.line) ?? []), entry]);
    const isNear = (line: number): boolean =>
      Array.from({ length: 2 * CONTEXT_LINES + 1 }, (_, step) => line - CONTEXT_LINES + step).some(
        (near) => entriesByLine.has(near) || near === targetLine,
      );
    const first = entryBefore ? Math.max(1, (batch[0]?.line ?? 1) - CONTEXT_LINES) : 1;
    const last = Math.min(lines?.length ?? 0, entryAfter?.line ?? Infinity);
    for (let line = first, lastRenderedLine = 0; line <= last; line++) {
      if (!showsWholeFile && !isNear(line)) continue;
      if (lastRenderedLine > 0 && line > lastRenderedLine + 1) rows.push(createElement("div", "gap"));
      const lineEntries = entriesByLine.get((lastRenderedLine = line)) ?? [];
      rows.push(renderLineRow(file, line, lineEntries), ...lineEntries.flatMap(renderEntryRows));
    }
    const renderPagingLink = (entry: PageEntry | undefined, text: string): HTMLElement[] =>
      entry ? [createLink(buildHash({ at: entry.id }), "more", text)] : [];
    return [
      ...renderPagingLink(entryBefore, `${start} earlier in this file`),
      ...rows,
      ...renderPagingLink(entryAfter, `${entries.length - start - BATCH_SIZE} later in this file`),
    ];
  };
}
