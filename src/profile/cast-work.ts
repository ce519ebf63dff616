// Determines what a cast spends its time on.
import { compareBySampleFraction, type CastWork, type SiteSampleFractions } from "../model/profile.ts";
import type { ResolvedFrame } from "./frame-resolver.ts";
import { sumFractions } from "./weights.ts";

/** The minimum sample count of a cast from which its work is reported. */
const MIN_CAST_SAMPLE_COUNT = 10;
/** The minimum fraction of a cast's samples from which a kind of work is reported. */
const MIN_WORK_FRACTION = 0.2;

/** Returns the work of one sample. `callees` are the frames that the cast's frame called, leaf first. */
export function getSampleCastWork(callees: readonly ResolvedFrame[]): CastWork | undefined {
  // Bridging casts and copies each element, and a conformance search looks up metadata, so the outermost decides.
  if (callees.some(({ operation }) => operation === "bridging")) return "bridging";
  const operation = callees.findLast((callee) => callee.operation && !callee.frame.inlinedInto)?.operation;
  if (operation === "referenceCounting" || operation === "allocation") return "copy";
  return operation === "strings" || operation === "exclusivity" ? undefined : operation;
}

/** Returns the largest identified work in `parts`, which are one cast's fractions of `sampleCount` samples. */
export function findLargestCastWork(
  parts: { castWork: CastWork | undefined; share: number }[],
  sampleCount: number,
): SiteSampleFractions["work"] {
  const total = sumFractions(parts);
  const [largest] = [...Map.groupBy(parts, ({ castWork }) => castWork)]
    .flatMap(([kind, group]) => (kind ? { kind, share: sumFractions(group) } : []))
    .sort(compareBySampleFraction);
  if (!largest || total * sampleCount < MIN_CAST_SAMPLE_COUNT || largest.share < MIN_WORK_FRACTION * total)
    return undefined;
  return { kind: largest.kind, fraction: Math.min(1, largest.share / total) };
}
