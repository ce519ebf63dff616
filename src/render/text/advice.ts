import { compareLocations } from "../../model/location.ts";
import { compareBySampleFraction, type Profile } from "../../model/profile.ts";
import type { AdviceResult, AdvisedSite, Suggestion } from "../../model/results.ts";
import { getSubject } from "../../model/site.ts";
import {
  formatAdviceResult,
  listVisibleAdvice,
  formatVerificationStatus,
  formatSiteCount,
  isSuggestion,
  rankEntries,
  type UnadvisedGroup,
} from "../views/advice.ts";
import { formatPercent, formatTiming } from "../views/profile.ts";
import { describeDependencyPatch, formatPatchCommand } from "../views/dependency-patches.ts";
import { describeTrial } from "../views/trials.ts";
import { renderChangedLines } from "./changed-lines.ts";
import { formatLocation } from "../views/formatting.ts";
import type { RenderOptions } from "../options.ts";
import { formatCount, formatNumber, escapeUnprintable } from "../plain-text.ts";
import { getColumnWidth, wrapWithIndent } from "./columns.ts";
import {
  PROSE_WIDTH,
  renderNextStep,
  renderFooter,
  renderHeadline,
  renderWarnings,
  type NextStep,
} from "./common.ts";
import { renderProfileSummary, PERCENT_WIDTH, renderHotspots } from "./profile.ts";

const MESSAGE_WIDTH = 98;
const MAX_LISTED_SITES = 3;

/**
 * Formats `fraction` as a right-aligned percentage cell. Returns "" if `fraction` or `profile` is undefined.
 */
function formatPercentCell(fraction: number | undefined, profile: Profile | undefined): string {
  return profile && fraction !== undefined
    ? `${formatPercent(fraction, profile).padStart(PERCENT_WIDTH)}  `
    : "";
}

/** Renders the top `MAX_LISTED_SITES` of `sites`, ranked by sample fraction and then by being in a loop. */
function* renderSites(
  sites: AdvisedSite[],
  indent: number,
  profile: Profile | undefined,
  { style, width }: RenderOptions,
): Generator<string> {
  const rankedSites = sites.toSorted(
    (a, b) => compareBySampleFraction(a, b) || Number(b.inLoop) - Number(a.inLoop),
  );
  for (const { site, inLoop, share } of rankedSites.slice(0, MAX_LISTED_SITES)) {
    const location = site.location ? formatLocation(site.location) : site.sourceFunction.name.display;
    const text = `${formatPercentCell(share, profile).trimStart()}${location}  ${getSubject(site)}${inLoop ? "  in a loop" : ""}`;
    yield* wrapWithIndent(" ".repeat(indent), style.dim(escapeUnprintable(text)), width, indent + 2);
  }
}

function* renderSuggestion(
  advice: Suggestion,
  { profile }: AdviceResult,
  options: RenderOptions,
): Generator<string> {
  const { style, width } = options;
  const { rule, location, subject, message, sites, measured, fix, trials } = advice;
  const count = rule.isCorrectnessRule ? "" : style.dim(`  ${formatSiteCount(advice)}`);
  yield "";
  yield `${style.bold(formatPercentCell(advice.share, profile).trimStart())}${escapeUnprintable(location ? formatLocation(location) : subject)}  ${(rule.isCorrectnessRule ? style.red : style.yellow).bold(rule.name)}${count}`;
  yield* wrapWithIndent("  ", escapeUnprintable(message), Math.min(width, MESSAGE_WIDTH));
  const otherSites = sites.filter(
    ({ site }) => sites.length > 1 || compareLocations(site.location, location) !== 0,
  );
  yield* renderSites(otherSites, 4, profile, options);
  if (otherSites.length > MAX_LISTED_SITES)
    yield style.dim(`    and ${formatNumber(otherSites.length - MAX_LISTED_SITES)} more`);
  const wrap = (text: string): Iterable<string> =>
    wrapWithIndent("  ", text, Math.min(width, MESSAGE_WIDTH), 4);
  for (const trial of trials ?? []) {
    const isShown = trial.outcome === "kept" || trial.outcome === "withheld";
    const color = trial.outcome === "kept" ? style.green : isShown ? style.yellow : style.dim;
    yield* wrap(color(escapeUnprintable(describeTrial(trial))));
    if (isShown && !trial.isRepeated) yield* renderChangedLines(trial, options);
  }
  if (trials) return;
  if (fix) yield* renderChangedLines(fix, options);
  if (fix?.safety === "unsafe" && fix.exposes) yield* wrap(escapeUnprintable(fix.exposes));
  const verificationStatus = formatVerificationStatus(advice);
  if (verificationStatus) yield* wrap((measured ? style.green : style.dim)(verificationStatus));
}

/** Renders sampled sites that have no advice, at their rank among the suggestions. */
function* renderRankedGroup(
  { reason, sites, share }: UnadvisedGroup,
  { profile }: AdviceResult,
  options: RenderOptions,
): Generator<string> {
  const { style, width } = options;
  yield "";
  yield `${style.bold(`${formatPercentCell(share, profile).trimStart()}no advice`)}${style.dim(`  ${formatCount(sites.length, "site")}`)}`;
  yield* wrapWithIndent("  ", reason, Math.min(width, MESSAGE_WIDTH));
  yield* renderSites(sites, 4, profile, options);
}

function getNextStep(report: AdviceResult, { formatCommandLine }: RenderOptions): NextStep | undefined {
  const advice = listVisibleAdvice(report);
  const createStep = (description: string, ...options: string[]): NextStep => ({
    description,
    command: formatCommandLine("advise", ...options),
  });
  if (advice.some(({ trials }) => trials?.some(({ outcome }) => outcome === "withheld")))
    return createStep("To write the unsafe fixes too, once you have read them:", "--fix", "--unsafe-fixes");
  if (report.written.length > 0 || report.builds.some(({ compiler }) => compiler === null)) return undefined;
  if (advice.some(({ measured, trials }) => measured !== null || trials))
    return report.patch === "" ? undefined : createStep("To write the verified fixes:", "--fix");
  const canVerify = advice.some(({ fix }) => fix && (!fix.needsTiming || report.canTime));
  return canVerify && !report.isVerified ? createStep("To try each fix on a copy:", "--verify") : undefined;
}

export function* renderAdviceText(report: AdviceResult, options: RenderOptions): Generator<string> {
  const { style, width } = options;
  const { dropped, profile, timing } = report;
  const unadvised = profile ? [] : report.unadvised;
  yield* renderProfileSummary(profile, options);
  yield* renderHeadline(report.builds, options);
  for (const entry of rankEntries(report))
    yield* isSuggestion(entry)
      ? renderSuggestion(entry, report, options)
      : renderRankedGroup(entry, report, options);
  if (dropped.length > 0) yield* ["", style.bold("Dropped after compiling")];
  for (const { rule, subject, reason } of dropped)
    yield* wrapWithIndent("  ", escapeUnprintable(`${rule} for ${subject}: ${reason}`), width, 4);
  if (unadvised.length > 0) yield* ["", style.bold("Dynamic, with no advice")];
  const countWidth = getColumnWidth(unadvised.map(({ sites }) => formatNumber(sites.length)));
  for (const { reason, sites } of unadvised) {
    yield* wrapWithIndent(`  ${formatNumber(sites.length).padStart(countWidth)}  `, reason, width);
    yield* renderSites(sites, countWidth + 6, profile, options);
  }
  yield* renderHotspots(profile, options);
  yield* renderWarnings(report, options);
  for (const patch of report.dependencyPatches ?? [])
    yield* renderNextStep(
      {
        description: `${describeDependencyPatch(patch)} To print the patch:`,
        command: formatPatchCommand(patch, options),
      },
      { style, width: Math.min(width, PROSE_WIDTH) },
    );
  const timingLines = timing
    ? [(timing.verdict === "faster" ? style.green : style).bold(formatTiming(timing))]
    : [];
  yield* renderFooter(
    [style.bold(escapeUnprintable(formatAdviceResult(report))), ...timingLines],
    getNextStep(report, options),
    options,
  );
}
