// Formats a profile as text, with percentages rounded to the precision that the sample count supports.
import {
  MIN_SAMPLE_COUNT,
  HOT_SAMPLE_FRACTION,
  type CallChain,
  type TimeCategory,
  type Profile,
  type SiteSampleFractions,
  type Timing,
} from "../../model/profile.ts";
import { formatCount } from "../plain-text.ts";
import { formatLocation } from "./formatting.ts";

/** A fraction of CPU time below this threshold is too small to be worth optimizing. */
export const MINOR_SAMPLE_FRACTION = 0.05;
/** Minimum fraction of the run at which other processes and idle time are reported. */
const MIN_REPORTED_EXCLUDED_FRACTION = 0.1;
/** Minimum fraction of CPU time at which the headline names a category other than dispatch. */
const MIN_LEADING_FRACTION = 0.1;
/** Minimum idle time to report. Shorter idle time is normal while a program loads. */
const MIN_REPORTED_IDLE_SECONDS = 0.1;

export const CATEGORY_LABELS: Record<TimeCategory, string> = {
  dispatch: "Dispatch, casts and boxing",
  referenceCounting: "Reference counting",
  allocation: "Allocation",
  exclusivity: "Exclusivity checks",
  strings: "Strings",
  ownCode: "Your own code",
  libraries: "Libraries, and unclassified runtime code",
  otherProcesses: "Other processes",
};

/** Returns the standard error of `fraction` over `sampleCount` samples, in percentage points. */
const getStandardError = (fraction: number, sampleCount: number): number =>
  100 * Math.sqrt(Math.max(0, fraction * (1 - fraction)) / sampleCount);

function getRoundingStep(fraction: number, sampleCount: number): number {
  return (
    [1, 5].find((step) => step >= Math.max(getStandardError(fraction, sampleCount) / 2, 100 / sampleCount)) ??
    10
  );
}

export function formatPercent(fraction: number, { samples }: Pick<Profile, "samples">): string {
  const step = getRoundingStep(fraction, samples);
  const rounded = Math.round((100 * fraction) / step) * step;
  return rounded === 0 && fraction > 0 ? `<${step}%` : `${rounded}%`;
}

/**
 * Formats `fraction` as a percentage and names its denominator: the CPU time of the processes that ran user
 * code.
 */
export function formatCpuFraction(fraction: number, profile: Pick<Profile, "samples">): string {
  return `${formatPercent(fraction, profile)} of the program's CPU time`;
}

export const roundMeasurement = (value: number): number => Number(value.toPrecision(value < 10 ? 2 : 3));

/** Returns true if dispatch is minor even when all other time in the runtime is counted as dispatch. */
function isDispatchMinor({ share, elsewhere, runtime, unknownShare }: Profile): boolean {
  return share + elsewhere.share + runtime.share + unknownShare < MINOR_SAMPLE_FRACTION;
}

/**
 * Describes the unclassified CPU time, which may include dispatch, if it is large or could change the
 * verdict.
 */
function describeUnclassifiedTime(profile: Profile): string[] {
  const { share, elsewhere, unclassifiedShare, unknownShare } = profile;
  const dispatchShare = share + elsewhere.share;
  const preventsVerdict =
    dispatchShare < MINOR_SAMPLE_FRACTION &&
    dispatchShare + unclassifiedShare + unknownShare >= MINOR_SAMPLE_FRACTION;
  const threshold =
    preventsVerdict || isMostlyUnclassified(profile)
      ? Math.min(HOT_SAMPLE_FRACTION, Math.max(unclassifiedShare, unknownShare))
      : MINOR_SAMPLE_FRACTION;
  return [
    ...(unclassifiedShare >= threshold
      ? [
          `${formatCpuFraction(unclassifiedShare, profile)} is unclassified time in the Swift runtime, which may include dispatch.`,
        ]
      : []),
    ...(unknownShare >= threshold
      ? [`${formatCpuFraction(unknownShare, profile)} has stacks that do not show whose code ran.`]
      : []),
  ];
}

/** Describes the time that the sample fractions exclude: other processes, and off-CPU time. */
function describeExcludedTime({ samples, otherProcessesShare, wallClock }: Profile): string[] {
  const sentences: string[] = [];
  if (otherProcessesShare >= MIN_REPORTED_EXCLUDED_FRACTION) {
    const text = formatPercent(otherProcessesShare, { samples: samples / (1 - otherProcessesShare) });
    sentences.push(`Other processes took ${text} of all sampled CPU time, and are not counted.`);
  }
  const { seconds = 0, waitingSeconds, unsampledSeconds = 0 } = wallClock ?? {};
  const idleSeconds = waitingSeconds ?? unsampledSeconds;
  if (idleSeconds >= Math.max(MIN_REPORTED_IDLE_SECONDS, MIN_REPORTED_EXCLUDED_FRACTION * seconds)) {
    const duration = `${roundMeasurement(idleSeconds)} s of the ${roundMeasurement(seconds)} s recorded`;
    sentences.push(
      waitingSeconds === undefined
        ? `No sample covers ${duration}, as when a program waits or the machine is busy.`
        : `Waiting took ${duration}, and is not counted.`,
    );
  }
  return sentences;
}

/** Returns the caveats that apply to every sample fraction in `profile`: unclassified and excluded time. */
export function getProfileCaveats(profile: Profile | undefined): string[] {
  return profile ? [...describeUnclassifiedTime(profile), ...describeExcludedTime(profile)] : [];
}

/** Returns true if the unclassified time exceeds the measured dispatch, which is then only a weak lower bound. */
function isMostlyUnclassified(profile: Profile): boolean {
  const { share, elsewhere, unclassifiedShare, unknownShare } = profile;
  const [dispatchShare, uncertainShare] = [share + elsewhere.share, unclassifiedShare + unknownShare];
  return dispatchShare + uncertainShare >= MINOR_SAMPLE_FRACTION && uncertainShare > dispatchShare;
}

function describeDispatchTime(profile: Profile): string {
  const { samples, share, elsewhere } = profile;
  const verb = isMostlyUnclassified(profile) ? "were identified in" : "took";
  const clause = `Dispatch, casts and boxing ${verb} ${formatCpuFraction(share, profile)}`;
  if (samples < MIN_SAMPLE_COUNT) return `${clause}, but the run is too short to judge.`;
  if (isDispatchMinor(profile)) return `${clause}, and are not the problem.`;
  return elsewhere.share < (share < MINOR_SAMPLE_FRACTION ? HOT_SAMPLE_FRACTION : MINOR_SAMPLE_FRACTION)
    ? `${clause}.`
    : `${clause} at your sites, and ${formatPercent(elsewhere.share, profile)} elsewhere.`;
}

/** Names the runtime service that takes the most time, if it takes more than dispatch and is not minor. */
function describeLeadingService(profile: Profile): string[] {
  const { categories } = profile;
  const [leader] = (["referenceCounting", "allocation", "exclusivity", "strings"] as const).toSorted(
    (a, b) => categories[b] - categories[a],
  );
  if (!leader || categories[leader] <= categories.dispatch) return [];
  const fraction = categories[leader] / (1 - categories.otherProcesses);
  return fraction < MIN_LEADING_FRACTION
    ? []
    : [`${CATEGORY_LABELS[leader]} took more: ${formatPercent(fraction, profile)}.`];
}

export function formatProfileSummary(profile: Profile): string {
  const [dispatch, unclassified] = [
    [describeDispatchTime(profile), ...describeLeadingService(profile)],
    describeUnclassifiedTime(profile),
  ];
  const sentences = isMostlyUnclassified(profile)
    ? [...unclassified, ...dispatch]
    : [...dispatch, ...unclassified];
  return [...sentences, ...describeExcludedTime(profile)].join(" ");
}

export function formatSamplingError({ samples, share, elsewhere, runtime, unknownShare }: Profile): string {
  const getMargin = (fraction: number): number =>
    Math.max(2 * getStandardError(fraction, samples), 100 / samples) + getRoundingStep(fraction, samples) / 2;
  const margin = Math.round(
    Math.max(...[share, elsewhere.share, runtime.share, unknownShare].map(getMargin)),
  );
  return `From ${formatCount(samples, "sample")}, give or take ${formatCount(margin, "point")}.`;
}

/**
 * Returns notes on how a site's samples were attributed: nested sites, an unspecialized callee, or a shared
 * line.
 */
export function listAttributionNotes(
  { share, shareWithin = 0, genericShare = 0, lineShare, dividedShare }: SiteSampleFractions,
  profile: Profile,
): string[] {
  return [
    ...(shareWithin - share >= HOT_SAMPLE_FRACTION
      ? [`${formatPercent(shareWithin, profile)} with the sites inside it`]
      : []),
    ...(genericShare > share / 2 ? ["mostly in its callee, which runs unspecialized"] : []),
    ...(dividedShare === undefined
      ? []
      : [`an even part of ${formatPercent(dividedShare, profile)} in code that it shares with other lines`]),
    ...(lineShare === undefined ? [] : [`an even part of its line's ${formatPercent(lineShare, profile)}`]),
  ];
}

/** Returns the categories that round to at least 1%, with their fractions, in descending order. */
export function listMajorCategories({ categories }: Profile): [TimeCategory, number][] {
  return (Object.entries(categories) as [TimeCategory, number][])
    .filter(([, share]) => share >= HOT_SAMPLE_FRACTION / 2)
    .sort(([, a], [, b]) => b - a);
}

/** Formats `chain`, innermost caller first, with its fraction of the site's samples unless that is nearly all. */
export function formatCallChain({ callers, fraction }: CallChain): string {
  const text = callers
    .map(({ name, location }) => (location ? `${name} (${formatLocation(location)})` : name))
    .join(" ← ");
  return fraction >= 0.95
    ? text
    : `${text}, in about ${Math.max(1, Math.round(10 * fraction))} of 10 samples`;
}

export function formatTimeChange({
  verdict,
  secondsBefore,
  secondsAfter,
  runs,
}: Omit<Timing, "sameOutput">): string {
  const ratio = Math.max(secondsBefore, secondsAfter) / Math.min(secondsBefore, secondsAfter);
  const change =
    verdict === "noise" ? "the change is within noise" : `it is ${roundMeasurement(ratio)}× ${verdict}`;
  const times = `${roundMeasurement(secondsBefore)} s → ${roundMeasurement(secondsAfter)} s of CPU time, the median of ${runs} runs`;
  return `${change}: ${times}`;
}

export function formatTiming(timing: Timing): string {
  return `With the fixes ${formatTimeChange(timing)}${timing.sameOutput ? ", with the same output" : ""}.`;
}
