// Decides from paired runs whether two programs differ in CPU time.
import type { Timing } from "../model/profile.ts";

export const MIN_PAIR_COUNT = 3;
const MAX_PAIR_COUNT = 60;
/** A smaller ratio of times is treated as noise, since code layout alone can cause it. */
const MIN_LOG_RATIO = Math.log(1.03);
/** The ratio that must be ruled out before a comparison ends early as noise. */
const DETECTED_LOG_RATIO = Math.log(1.05);
/** The fraction of the pairs that is ignored at each extreme, because other processes disturb single runs. */
const TRIMMED_FRACTION = 0.2;
/** The normal quantiles for one-sided probabilities of 0.05% and 1%. The first is strict because it is tested repeatedly. */
const QUANTILES = { difference: 3.29, equality: 2.33 };
/** The resolution of a measured time, which also bounds the standard error of equal measurements. */
const RESOLUTION_SECONDS = 0.001;

export const getMedian = (values: number[]): number =>
  values.toSorted((a, b) => a - b)[values.length >> 1] ?? 0;

const getMean = (values: number[]): number => values.reduce((sum, value) => sum + value, 0) / values.length;

/** Approximates the quantile of Student's t distribution that corresponds to the normal quantile `z`. */
function getStudentQuantile(z: number, degreesOfFreedom: number): number {
  return Math.sqrt(
    degreesOfFreedom * Math.expm1((z * z * (degreesOfFreedom - 1.5)) / (degreesOfFreedom - 1) ** 2),
  );
}

/** Returns the trimmed mean of `values`, with its standard error from the winsorized variance. */
function estimateMean(values: number[]): { mean: number; standardError: number; degreesOfFreedom: number } {
  const sorted = values.toSorted((a, b) => a - b);
  const trimmedCount = Math.floor(TRIMMED_FRACTION * sorted.length);
  const inner = sorted.slice(trimmedCount, sorted.length - trimmedCount);
  const winsorized = sorted.map((value) => Math.min(Math.max(value, inner[0] ?? 0), inner.at(-1) ?? 0));
  const center = getMean(winsorized);
  const sumOfSquares = winsorized.reduce((sum, value) => sum + (value - center) ** 2, 0);
  return {
    mean: getMean(inner),
    standardError: Math.sqrt(sumOfSquares / (inner.length * (inner.length - 1))),
    degreesOfFreedom: inner.length - 1,
  };
}

/**
 * Returns the verdict on the program with the times `after`, or undefined if more runs are needed. The times at one
 * index are from consecutive runs, so that a change in the machine's load affects both.
 */
export function getTimingVerdict(before: number[], after: number[]): Timing["verdict"] | undefined {
  if (before.length < MIN_PAIR_COUNT) return undefined;
  const { mean, standardError, degreesOfFreedom } = estimateMean(
    before.map((seconds, index) =>
      Math.log((seconds + RESOLUTION_SECONDS) / ((after[index] ?? 0) + RESOLUTION_SECONDS)),
    ),
  );
  const getMargin = (z: number): number =>
    getStudentQuantile(z, degreesOfFreedom) * standardError + RESOLUTION_SECONDS / getMedian(before);
  const size = Math.abs(mean);
  // A third of the minimum ratio must be certain, so that a small constant bias does not pass after many runs.
  if (size >= MIN_LOG_RATIO && size - getMargin(QUANTILES.difference) > MIN_LOG_RATIO / 3)
    return mean > 0 ? "faster" : "slower";
  const isEqual = size < MIN_LOG_RATIO && size + getMargin(QUANTILES.equality) < DETECTED_LOG_RATIO;
  return isEqual || before.length >= MAX_PAIR_COUNT ? "noise" : undefined;
}
