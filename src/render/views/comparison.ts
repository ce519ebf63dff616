import { OUTCOMES, type CastOutcome, type Outcome, type OverheadOutcome } from "../../model/kinds.ts";
import type { ComparisonResult, ComparedSite } from "../../model/results.ts";
import { isCall, getSubject } from "../../model/site.ts";
import { formatCount, formatNumber } from "../plain-text.ts";
import { sumCounts, type ReportView, type DetailField, type ViewItem } from "./report-view.ts";
import { createModuleHistogram } from "./report.ts";
import { createSiteFields } from "./sites.ts";
import { createTextField } from "./explanation.ts";
import { formatBuilds, formatInputs, getItemOrigin } from "./formatting.ts";
import { formatVersionTiming, listGrowthSections } from "./version-timing.ts";

/** Section titles by rule name, in display order: actionable outcomes first. */
const SECTION_TITLES: Record<
  Outcome | `cast-${CastOutcome}` | `overhead-${OverheadOutcome}` | "library",
  string
> = {
  "overhead-introduced": "Overheads introduced",
  "cast-introduced": "Casts introduced",
  introduced: "Introduced",
  dynamic: "Still dynamic",
  mixed: "Dynamic in some copies",
  "cast-kept": "Casts kept",
  "overhead-kept": "Overheads left",
  library: "In library code that was inlined",
  untraced: "Gone, with no trace of why",
  devirtualized: "Devirtualized",
  inlined: "Inlined",
  removed: "Removed with their function",
  "cast-untraced": "Casts gone, with no trace of why",
  "cast-folded": "Casts folded",
  "cast-removed": "Casts removed with their function",
  "overhead-removed": "Overheads removed",
};

/** The severity and description of each outcome that needs attention, by SARIF rule name. */
const FLAGGED_OUTCOMES: Record<string, { level: ViewItem["level"]; description: string }> = {
  introduced: {
    level: "warning",
    description: "A call that is dynamic in the second build and not in the first",
  },
  dynamic: { level: "note", description: "A call that is dynamic in both builds" },
  mixed: { level: "note", description: "A call that stays dynamic in some of its copies" },
  "cast-introduced": {
    level: "warning",
    description: "A cast that is in the second build and not in the first",
  },
  "cast-kept": { level: "note", description: "A cast that is in both builds" },
  "overhead-introduced": {
    level: "warning",
    description: "An overhead that is in the second build and not in the first",
  },
  "overhead-kept": { level: "note", description: "An overhead that the optimizer left" },
};

/** The description of each outcome of a call, a cast or an overhead. */
const OUTCOME_DESCRIPTIONS: Record<ComparedSite["outcome"], string> = {
  introduced: "It is in the second build, and not in the first.",
  dynamic: "Every copy of the call is still dynamic.",
  mixed: "Some copies of the call are dynamic, and others are not.",
  kept: "It is in the second build too.",
  untraced: "Nothing is left of it, and the compiler's output does not show why.",
  devirtualized: "It became a direct call.",
  inlined: "The callee's body took the call's place.",
  folded: "The compiler worked out the cast's result.",
  removed: "It is not in the second build.",
};

function formatResult({ summary }: ComparisonResult): string {
  const outcomes = OUTCOMES.filter((outcome) => summary[outcome] > 0).map(
    (outcome) => `${formatNumber(summary[outcome])} ${outcome}`,
  );
  if (outcomes.length === 0) return "No dynamic call sites, before or after";
  return `${formatCount(sumCounts(summary.before), "dynamic site")} → ${formatNumber(sumCounts(summary.after))}: ${outcomes.join(", ")}`;
}

function formatCountChange(
  noun: string,
  { before, after }: { before: number | null; after: number },
): string[] {
  if ((before ?? 0) + after === 0) return [];
  return [
    before === null
      ? `${formatCount(after, noun)} left`
      : `${formatCount(before, noun)} → ${formatNumber(after)}`,
  ];
}

function createItem(
  { site, outcome, before, after, evidence, traces }: ComparedSite,
  comparison: ComparisonResult,
): ViewItem {
  const [origin, subject] = [getItemOrigin(site), getSubject(site)];
  const kind = (outcome === "introduced" ? after : before) ?? site.kind;
  const name = isCall(site) ? outcome : `${site.category}-${outcome}`;
  const { level, description = name } = FLAGGED_OUTCOMES[name] ?? {};
  // For a call that stayed dynamic, `site.reason` is more informative than `evidence`.
  const detail =
    outcome !== "dynamic"
      ? evidence
      : traces.length > 1
        ? `${site.reason} (${traces.length} copies)`
        : site.reason;
  const prefix = !isCall(site)
    ? `${outcome}: ${kind} ${site.category}`
    : `${SECTION_TITLES[outcome as Outcome]}: ${kind} call to`;
  const message = `${prefix} ${subject} in ${origin.caller}: ${detail}`;
  const getFields = (): DetailField[] => [
    createTextField("Outcome", `${outcome}: ${OUTCOME_DESCRIPTIONS[outcome]}`),
    createTextField("Evidence", evidence),
    createTextField("Reason", site.reason),
    ...createSiteFields(site, comparison),
  ];
  const isLowPriority = site.indirection === "library";
  return {
    ...origin,
    rule: { name, description },
    level,
    outcome,
    kind,
    subject,
    detail,
    isLowPriority,
    getFields,
    message,
  };
}

export function createComparisonView(comparison: ComparisonResult): ReportView {
  const { before, builds: after, summary, matching, notes, problems } = comparison;
  const entries = comparison.sites.map((compared) => ({
    ...compared,
    item: createItem(compared, comparison),
  }));
  const calls = entries.filter(({ site }) => isCall(site));
  const getItems = (subset: typeof entries): ViewItem[] => subset.map(({ item }) => item);
  const flaggedCalls = getItems(calls).filter(({ level }) => level);
  const groups = Map.groupBy(getItems(entries), ({ rule, level, isLowPriority }) =>
    level && isLowPriority ? "library" : rule.name,
  );
  const remaining = createModuleHistogram(flaggedCalls, "Dynamic afterwards, by module");
  return {
    title: `Dispatch in ${formatInputs(after)}, before and after`,
    result: [
      ...(comparison.timing ? [formatVersionTiming(comparison.timing)] : []),
      formatResult(comparison),
      ...formatCountChange("cast", summary.casts),
      ...formatCountChange("overhead", summary.overheads),
    ].join(" · "),
    context: [
      `Before: ${formatBuilds(before)}`,
      `After:  ${formatBuilds(after)}`,
      matching === "location"
        ? "Matched by source location and member."
        : "Matched by function, member and order, because a side has no locations or lines have moved.",
    ],
    rankingDescription:
      "What the second build introduced comes first, then what it left. Inlined library code comes after your own.",
    outcomeDescriptions: OUTCOME_DESCRIPTIONS,
    notes,
    problems,
    histograms: [
      {
        title: "Dynamic sites",
        rows: [
          {
            label: "Before",
            counts: summary.before,
            items: getItems(calls.filter(({ outcome }) => outcome !== "introduced")),
          },
          { label: "After", counts: summary.after, items: flaggedCalls },
        ],
      },
      ...(remaining.rows.length > 1 ? [remaining] : []),
    ],
    sections: [
      ...listGrowthSections(comparison.timing, after, "warning"),
      ...Object.entries(SECTION_TITLES).map(([name, title]) => ({ title, items: groups.get(name) ?? [] })),
    ],
  };
}
