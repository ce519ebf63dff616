// Describes what became of each candidate fix in a search.
import type { Timing } from "../../model/profile.ts";
import type { FixTrial } from "../../model/results.ts";

const round = (value: number): number => Number(value.toPrecision(value < 10 && value >= 2 ? 2 : 3));

function describeChange({ verdict, secondsBefore, secondsAfter }: Timing): string {
  const ratio = Math.max(secondsBefore, secondsAfter) / Math.min(secondsBefore, secondsAfter);
  const times = `${Number(secondsBefore.toPrecision(3))} s → ${Number(secondsAfter.toPrecision(3))} s`;
  return `${verdict === "noise" ? "within noise" : `${round(ratio)}× ${verdict}`}, ${times}`;
}

/** Returns one or two sentences: the outcome of `trial` with its measurement, and what a fix that gains exposes. */
export function describeTrial({
  description,
  outcome,
  timing,
  isJoint,
  isRepeated,
  failure,
  exposes,
  safety,
}: FixTrial): string {
  const change = timing ? describeChange(timing) : "";
  const consequence = exposes ?? "It exposes nothing.";
  if (isRepeated)
    return `${outcome === "kept" ? "Fixed" : "Covered"} by the fix of a hotter site: ${description}.`;
  switch (outcome) {
    case "kept":
      return `Verified${safety === "unsafe" ? " by the run, unsafe" : ""}: ${description}: ${change}${isJoint ? ", together with other fixes" : ""}. ${consequence}`;
    case "withheld":
      return `Unsafe, so only --unsafe-fixes writes it: ${description}: ${change}. ${consequence}`;
    case "outranked":
      return `Lost: ${description}: ${change}. Another fix is faster, or is about as fast and exposes less.`;
    case "skipped":
      return `Not built: ${description}. A candidate that exposes less already removes this cost.`;
    case "no-gain":
      return `Lost: ${description}: ${change}.`;
    case "failed":
      return `Dropped: ${description}. ${failure}.`;
  }
}
