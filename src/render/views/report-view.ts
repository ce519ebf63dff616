import type { Location } from "../../model/location.ts";
import type { ExplanationNote } from "../../model/schemas/explanation.ts";
import type { Problem } from "../../model/schemas/report.ts";

/** A labeled row in the details of a `ViewItem`, such as "Targets" or "Fix". */
export interface DetailField {
  label: string;
  kind: "prose" | "list" | "code" | "patch";
  lines: ExplanationNote[];
  /**
   * True if the item's fields already include all of `explain`'s output, so the HTML page does not suggest
   * that command.
   */
  completesExplanation?: boolean;
  note?: string | undefined;
}

/**
 * A report row: a site, a suggestion or a check result. Its text is unescaped, and each renderer escapes it.
 */
export interface ViewItem {
  /** The rule that SARIF results and GitHub annotations name. */
  rule: { name: string; description: string };
  /** The annotation severity. Undefined for an item that is listed but gets no annotation. */
  level: "note" | "warning" | "error" | undefined;
  location: Location | null;
  /** The position in the saved SIL, for an item with no source `location`. */
  silLocation: Location | undefined;
  module: string;
  caller: string;
  /** The name of the caller without closure components, for SARIF fingerprints. */
  stableCaller: string;
  /** The type that declares the callee, for `--group-by type`. */
  owner?: string;
  kind: string;
  /** The site's outcome in `compare`, such as "devirtualized". */
  outcome?: string;
  subject: string;
  detail: string;
  /** The call's possible targets, which `--targets` prints below the row. */
  targetLines?: string[] | undefined;
  /**
   * The item's fraction of the profiled CPU time, if it has samples. `inclusiveValue` includes nested sites.
   */
  sampleFraction?: { value: number; text: string; inclusiveValue?: number | undefined } | undefined;
  /** The callers that most of the item's samples came through. */
  callChain?: string | undefined;
  inLoop?: boolean | undefined;
  hasAdvice?: boolean | undefined;
  /** True if the site is in inlined library code, or in a generic body that is never called. */
  isLowPriority?: boolean | undefined;
  /** Returns the details that the HTML page shows when the item is expanded. */
  getFields?: (() => DetailField[]) | undefined;
  /** For a suggestion, the sites that it applies to. */
  sites?: ViewItem[] | undefined;
  /** A self-contained sentence that describes the item, for annotations and SARIF. */
  message: string;
}

export interface Section {
  title: string;
  items: ViewItem[];
}

/** Counts by kind, for a table or a stacked bar. */
export interface Histogram {
  title: string;
  rows: { label: string; counts: Record<string, number>; items: ViewItem[] }[];
  /** True if the rows need no action, so the HTML page collapses the chart initially. */
  isCollapsed?: boolean;
}

/** A part of a profile's CPU time, with its largest members. */
export interface TimeGroup {
  label: string;
  percentText: string;
  rows: { percentText: string; text: string }[];
}

/** A division of a profile's CPU time. */
export interface TimeTable {
  title: string;
  groups: TimeGroup[];
}

/**
 * A command-independent view of a result, which the SARIF, GitHub, Xcode, Markdown and HTML renderers take.
 */
export interface ReportView {
  title: string;
  result: string;
  /** The sentences of `result` that qualify the items, for the formats that omit `result`. */
  caveats?: string[];
  /** Header lines, such as the inputs and the build settings. */
  context: string[];
  /** Recommended actions for the user. */
  nextSteps?: string[];
  /** A sentence that states how the top items are ranked. */
  rankingDescription: string;
  /** The description of each `compare` outcome, by outcome name. */
  outcomeDescriptions?: Record<string, string>;
  /** True if the HTML page initially hides static calls, because the report is large. */
  hidesStatic?: boolean;
  notes: string[];
  problems: Problem[];
  timeTables?: TimeTable[];
  histograms: Histogram[];
  sections: Section[];
}

export function listItems({ sections }: ReportView): ViewItem[] {
  return sections.flatMap(({ items }) => items);
}

export function compareBySampleFraction(a: ViewItem, b: ViewItem): number {
  return (b.sampleFraction?.value ?? 0) - (a.sampleFraction?.value ?? 0);
}

const LEVELS = ["error", "warning", "note"];
/**
 * Site kinds in descending order of potential cost. Other kinds, such as advice rules, keep their input
 * order.
 */
const KINDS_BY_COST =
  "unspecialized conformance general collection bridge box message witness vtable class closure exact type-of tag static".split(
    " ",
  );

/**
 * Returns the items of `view` that have a `level`, most important first, for formats that limit the result
 * count.
 */
export function rankItems(view: ReportView): ViewItem[] {
  const getSortKeys = ({
    level = "note",
    kind,
    isLowPriority = false,
    hasAdvice,
    inLoop,
  }: ViewItem): number[] => [
    Number(isLowPriority),
    LEVELS.indexOf(level),
    Number(!hasAdvice),
    Number(!inLoop),
    KINDS_BY_COST.indexOf(kind),
  ];
  const rank = (item: ViewItem): number => getSortKeys(item).reduce((sum, key) => sum * 100 + key);
  return listItems(view)
    .flatMap((item) => (item.level ? { item, rank: rank(item) } : []))
    .sort((a, b) => compareBySampleFraction(a.item, b.item) || a.rank - b.rank)
    .map(({ item }) => item);
}

export function countByKind(
  items: Iterable<{ kind: string }>,
  order: readonly string[],
): Record<string, number> {
  const counts = new Map(order.map((kind) => [kind, 0]));
  for (const { kind } of items) counts.set(kind, (counts.get(kind) ?? 0) + 1);
  return Object.fromEntries([...counts].filter(([, count]) => count > 0));
}

export function sumCounts(counts: Record<string, number>): number {
  return Object.values(counts).reduce((sum, count) => sum + count, 0);
}
