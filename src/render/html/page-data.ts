// The data embedded in the HTML page for its script. Control characters in its text are escaped; HTML is not.
import { quote } from "shlex";
import { compareLocations, type Location } from "../../model/location.ts";
import {
  listItems,
  rankItems,
  type ReportView,
  type DetailField,
  type ViewItem,
} from "../views/report-view.ts";
import { formatLocation } from "../views/formatting.ts";
import type { RenderOptions } from "../options.ts";
import { escapeUnprintable, escapeUnprintableLines } from "../plain-text.ts";
import { encodeTokens } from "./highlight.ts";

interface PageFile {
  path: string;
  /** `path`, quoted for a shell. */
  quotedPath: string;
  /** The source lines, or null if the file is unreadable or shorter than its entries require. */
  lines: string[] | null;
  /** Each line's run-length encoded syntax tokens, from `encodeTokens`. */
  tokens: string[];
}

export interface PageField extends Omit<DetailField, "lines"> {
  lines: { text: string; location?: string | undefined }[];
}

export interface PageEntry extends Pick<
  ViewItem,
  "kind" | "outcome" | "module" | "caller" | "subject" | "detail" | "sampleFraction" | "inLoop"
> {
  file: number;
  line: number;
  column: number;
  /** The entry's offset in its escaped source line, in UTF-16 code units. */
  offset: number;
  /** The entry's identifier in URLs: its location, plus `~N` for the Nth entry at that location if N > 1. */
  id: string;
  /** True if the entry needs no attention, which means that its item has no `level`. */
  isResolved: boolean;
  /** `fields` holds indexes into `PageData.fields`, and `sites` holds indexes into `PageData.entries`. */
  fields: number[];
  sites?: number[] | undefined;
}

export interface PageData {
  explainArguments: RenderOptions["explainArguments"];
  files: PageFile[];
  /** All entries, sorted by source location. */
  entries: PageEntry[];
  fields: PageField[];
  /** Indexes into `entries` for the overview, most important first. */
  ranked: number[];
  /** The rows of each chart, with each row's indexes into `entries`. */
  charts: { label: string; entries: number[] }[][];
  hidesStatic: boolean;
}

const UNKNOWN_LOCATION: Location = { file: "(no location)", line: 0, column: 1 };

const getItemLocation = ({ location, silLocation }: ViewItem): Location =>
  location ?? silLocation ?? UNKNOWN_LOCATION;

/** Returns all items of `view`, including the sites that appear only under a suggestion or in a histogram. */
export function listAllItems(view: ReportView): ViewItem[] {
  const sectionItems = listItems(view);
  const histogramItems = view.histograms.flatMap(({ rows }) => rows.flatMap(({ items }) => items));
  return [
    ...new Set([...sectionItems, ...sectionItems.flatMap(({ sites = [] }) => sites), ...histogramItems]),
  ];
}

function createPageField({ lines, note, ...field }: DetailField): PageField {
  const escapedLines = lines.map(({ text, location }) => ({
    text: escapeUnprintableLines(text),
    location: location ? escapeUnprintable(formatLocation(location)) : undefined,
  }));
  return { ...field, lines: escapedLines, note: note && escapeUnprintable(note) };
}

export function createPageData(
  view: ReportView,
  { readSource, explainArguments }: Pick<RenderOptions, "readSource" | "explainArguments">,
): PageData {
  const items = listAllItems(view).sort((a, b) => compareLocations(getItemLocation(a), getItemLocation(b)));
  const indexByItem = new Map(items.map((item, index) => [item, index]));
  const getIndexes = (subset: Iterable<ViewItem>): number[] =>
    Array.from(subset, (item) => indexByItem.get(item) ?? 0);
  const fields = new Map<string, number>();
  const countByLocation = new Map<string, number>();
  const files: PageFile[] = [];
  const entries = [...Map.groupBy(items, (item) => getItemLocation(item).file)].flatMap(
    ([path, group], file) => {
      const source = group[0]?.location ? readSource(path) : undefined;
      const currentSource =
        source && group.every((item) => getItemLocation(item).line <= source.length) ? source : undefined;
      const lines = currentSource?.map(escapeUnprintableLines) ?? null;
      files.push({
        path: escapeUnprintable(path),
        quotedPath: escapeUnprintable(quote(path)),
        lines,
        tokens: lines ? encodeTokens(lines, path) : [],
      });
      const characters = new Map<number, string[]>();
      return group.map((item): PageEntry => {
        const { kind, outcome, sampleFraction, inLoop, level, sites } = item;
        const { line, column } = getItemLocation(item);
        const locationText = escapeUnprintable(formatLocation(getItemLocation(item)));
        const count = (countByLocation.get(locationText) ?? 0) + 1;
        countByLocation.set(locationText, count);
        const precedingCharacters = characters
          .getOrInsertComputed(line, () => Array.from(currentSource?.[line - 1] ?? ""))
          .slice(0, column - 1);
        return {
          file,
          line,
          column,
          offset: escapeUnprintableLines(precedingCharacters.join("")).length,
          id: count > 1 ? `${locationText}~${count}` : locationText,
          kind,
          outcome,
          module: escapeUnprintable(item.module),
          caller: escapeUnprintable(item.caller),
          subject: escapeUnprintable(item.subject),
          detail: escapeUnprintable(item.detail),
          sampleFraction,
          inLoop: inLoop || undefined,
          isResolved: level === undefined,
          fields: (item.getFields?.() ?? []).map((field) =>
            fields.getOrInsertComputed(JSON.stringify(createPageField(field)), () => fields.size),
          ),
          sites: sites && getIndexes(sites),
        };
      });
    },
  );
  return {
    explainArguments,
    files,
    entries,
    fields: [...fields.keys()].map((text) => JSON.parse(text) as PageField),
    ranked: getIndexes(new Set([...rankItems(view), ...listItems(view)])),
    charts: view.histograms.map(({ rows }) =>
      rows.map(({ label, items: subset }) => ({
        label: escapeUnprintable(label),
        entries: getIndexes(subset),
      })),
    ),
    hidesStatic: view.hidesStatic ?? false,
  };
}
