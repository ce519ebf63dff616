import { createName } from "../../model/name.ts";
import { compareBySampleFraction } from "../../model/profile.ts";
import type { AdviceResult, Suggestion } from "../../model/results.ts";
import { formatCount, formatNumber } from "../plain-text.ts";
import type { ReportView, ViewItem } from "./report-view.ts";
import {
  formatProfileSummary,
  formatCpuFraction,
  getProfileCaveats,
  formatPercent,
  formatSamplingError,
  formatTiming,
} from "./profile.ts";
import { createTimeTables } from "./time-tables.ts";
import { describeTrial } from "./trials.ts";
import { createSiteItems } from "./sites.ts";
import { describeDependencyPatch } from "./dependency-patches.ts";
import { createPatchField } from "./explanation.ts";
import { RANKED_BY_TIME, formatBuilds, formatInputs } from "./formatting.ts";

/**
 * Returns a suggestion's verification status. It is empty for an unmeasured correctness rule, which needs no
 * compile.
 */
export function formatVerificationStatus({ rule, fix, measured, trials }: Suggestion): string {
  if (trials) return trials.map(describeTrial).join(" ");
  if (measured !== null) return `Verified: ${measured}.`;
  if (rule.isCorrectnessRule) return "";
  if (!fix) return "Unverified: it has no automatic fix.";
  return fix.needsTiming
    ? `Unverified: --verify with --run or --test times this ${fix.safety} fix, if its code is hot.`
    : "Unverified: --verify compiles the fix.";
}

export function formatSiteCount({ sites }: Suggestion): string {
  const loopSiteCount = sites.filter(({ inLoop }) => inLoop).length;
  return (
    formatCount(sites.length, "site") +
    (loopSiteCount > 0 ? `, ${formatNumber(loopSiteCount)} in a loop` : "")
  );
}

/** A smaller fraction of the samples rounds to 0%. */
const MIN_LISTED_FRACTION = 0.005;

export type UnadvisedGroup = AdviceResult["unadvised"][number];

const isMeasurable = ({ share }: Pick<Suggestion, "share">): boolean =>
  share === undefined || share >= MIN_LISTED_FRACTION;

/** Returns the suggestions, except the unverified performance advice that has almost none of a profile's samples. */
export const listVisibleAdvice = ({ advice }: AdviceResult): Suggestion[] =>
  advice.filter(
    (item) =>
      item.rule.isCorrectnessRule ||
      item.measured !== null ||
      item.trials !== undefined ||
      isMeasurable(item),
  );

/** Returns the groups of sites with no advice, except those that have almost none of a profile's samples. */
const listVisibleUnadvised = ({ unadvised }: AdviceResult): UnadvisedGroup[] =>
  unadvised.filter(isMeasurable);

export const isSuggestion = (entry: Suggestion | UnadvisedGroup): entry is Suggestion => "rule" in entry;

/** Returns the visible suggestions. With a profile, the groups with no advice are ranked among them. */
export function rankEntries(report: AdviceResult): (Suggestion | UnadvisedGroup)[] {
  const advice = listVisibleAdvice(report);
  return report.profile ? [...advice, ...listVisibleUnadvised(report)].sort(compareBySampleFraction) : advice;
}

export function formatAdviceResult(report: AdviceResult): string {
  const { measured, timing, written } = report;
  const advice = listVisibleAdvice(report);
  const hiddenCount = report.advice.length - advice.length;
  const correctnessCount = advice.filter(({ rule }) => rule.isCorrectnessRule).length;
  const counts =
    advice.length === 0
      ? "No advice"
      : `${formatCount(correctnessCount, "surprise")}, ${formatCount(advice.length - correctnessCount, "speed suggestion")}`;
  return [
    counts,
    hiddenCount > 0 && `${formatNumber(hiddenCount)} folded away, at 0% of the program's CPU time`,
    measured && !timing && `the verified fixes give ${measured}`,
    written.length > 0 && `fixed ${written.join(", ")}`,
  ]
    .filter(Boolean)
    .join(" · ");
}

export function createAdviceView(report: AdviceResult): ReportView {
  const { builds, dropped, notes, problems, profile, timing } = report;
  const advice = listVisibleAdvice(report);
  const createItem = (advice: Suggestion): ViewItem => {
    const { rule, subject, location, module, sites } = advice;
    const detail = [
      advice.message,
      rule.isCorrectnessRule ? "" : `${formatSiteCount(advice)}.`,
      formatVerificationStatus(advice),
    ]
      .filter(Boolean)
      .join(" ");
    const sampleFraction =
      profile && advice.share
        ? { value: advice.share, text: formatPercent(advice.share, profile) }
        : undefined;
    const firstCaller = sites[0]?.site.sourceFunction.name;
    const caller =
      firstCaller && (rule.isCorrectnessRule || firstCaller.display === subject)
        ? firstCaller
        : createName(subject);
    return {
      location,
      silLocation: undefined,
      module: module ?? "(no module)",
      caller: caller.display,
      stableCaller: caller.stable,
      rule,
      level: rule.isCorrectnessRule ? "warning" : "note",
      kind: rule.name,
      subject,
      detail,
      sampleFraction,
      sites: createSiteItems(
        sites.map(({ site }) => site),
        report,
      ),
      getFields: () => createPatchField(advice.fix?.getPatch(), advice.measured !== null),
      message:
        profile && sampleFraction ? `${formatCpuFraction(sampleFraction.value, profile)}: ${detail}` : detail,
    };
  };
  const createUnadvisedItems = ({ reason, sites }: UnadvisedGroup): ViewItem[] =>
    createSiteItems(
      sites.filter(isMeasurable).map(({ site }) => site),
      report,
    ).map((item) => ({ ...item, level: undefined, detail: `No advice: ${reason}.` }));
  const speedItems = rankEntries(report).flatMap((entry) =>
    isSuggestion(entry)
      ? entry.rule.isCorrectnessRule
        ? []
        : createItem(entry)
      : createUnadvisedItems(entry),
  );
  return {
    title: `Dispatch advice for ${formatInputs(builds)}`,
    result: profile ? formatProfileSummary(profile) : formatAdviceResult(report),
    caveats: getProfileCaveats(profile),
    context: [
      ...(timing ? [formatTiming(timing)] : []),
      ...(report.dependencyPatches ?? []).map(describeDependencyPatch),
      ...(profile ? [formatSamplingError(profile), formatAdviceResult(report)] : []),
      formatBuilds(builds),
      ...dropped.map(({ rule, subject, reason }) => `Dropped ${rule} for ${subject}: ${reason}`),
    ],
    rankingDescription: profile
      ? RANKED_BY_TIME
      : "Surprises come first, then the advice with the most sites in loops.",
    notes,
    problems,
    timeTables: createTimeTables(profile),
    histograms: [
      {
        title: "Dynamic, with no advice",
        isCollapsed: true,
        rows: report.unadvised.map(({ reason, sites, share = 0 }) => ({
          label: profile ? `${formatPercent(share, profile)} ${reason}` : reason,
          counts: { sites: sites.length },
          items: createSiteItems(
            sites.map(({ site }) => site),
            report,
          ),
        })),
      },
    ],
    sections: [
      { title: "Surprises", items: advice.filter(({ rule }) => rule.isCorrectnessRule).map(createItem) },
      { title: "Speed", items: speedItems },
    ],
  };
}
