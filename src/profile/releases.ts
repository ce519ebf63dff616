// Identifies the releases that a single stack does not show, from the other samples of the same call.
import type { Attribution } from "./attribution.ts";
import { getCallerKey } from "./call-chains.ts";
import type { ResolvedFrame } from "./frame-resolver.ts";
import type { WorkCategory } from "./time-categories.ts";
import { sumFractions } from "./weights.ts";

type Part = Attribution & { share: number };

/** A release that takes more than this multiple of the time that a box takes to create frees something else. */
const MAX_RELEASE_RATIO = 3;
/** A call is a release if this fraction of its identified samples is reference counting or deallocation. */
const MIN_RELEASE_FRACTION = 0.8;

/**
 * Returns `parts` with the stripped code that a release jumps to counted as reference counting. Such a tail call
 * leaves no frame of the release, but other samples show it as the callee of the same call instruction.
 */
export function identifyStrippedReleases(parts: Part[]): Part[] {
  const runtimeCalls = parts.filter(({ caller, runtimeEntry }) => caller && runtimeEntry !== undefined);
  const releasingCalls = new Set(
    [...Map.groupBy(runtimeCalls, ({ caller }) => caller)].flatMap(([caller, group]) => {
      const sumCategory = (category: WorkCategory): number =>
        sumFractions(group.filter(({ workCategory }) => workCategory === category));
      const releaseShare = sumCategory("referenceCounting");
      return releaseShare > 0 &&
        releaseShare + sumCategory("allocation") > MIN_RELEASE_FRACTION * sumFractions(group)
        ? [caller]
        : [];
    }),
  );
  return parts.map((part) =>
    part.workCategory === "libraries" &&
    part.callee?.category === "unnamed" &&
    releasingCalls.has(part.caller)
      ? { ...part, workCategory: "referenceCounting" }
      : part,
  );
}

/** Returns a part of the one error box that `call` can free: in its function, or in the function that it calls. */
function findErrorBox(call: ResolvedFrame, boxParts: Part[]): { box: Part; share: number } | undefined {
  // A function that ends with the release jumps to it, so the release appears as the callee of its caller.
  const parts = boxParts.filter(
    ({ caller, callers: [outer] }) =>
      caller?.name?.display === call.name?.display || (outer && getCallerKey(outer) === getCallerKey(call)),
  );
  const [box] = parts;
  return box && parts.every(({ sites }) => sites[0] === box.sites[0])
    ? { box, share: sumFractions(parts) }
    : undefined;
}

/**
 * Returns `parts` with the releases of error boxes attributed to their sites. The runtime's function for that leaves
 * no frame, so a call is taken for one if it frees an object that has no deinitializer, beside a single box.
 */
export function attributeErrorReleases(parts: Part[]): Part[] {
  const boxParts = parts.filter(({ sites }) => sites.length === 1 && sites[0]?.cause === "error-box");
  const releases = parts.filter(
    ({ isDispatch, workCategory }) =>
      !isDispatch && (workCategory === "referenceCounting" || workCategory === "allocation"),
  );
  const replacements = new Map<Part, Part>();
  for (const [call, group] of Map.groupBy(releases, ({ caller }) => caller)) {
    const freesMemory = new Set(group.map(({ workCategory }) => workCategory)).size > 1;
    const match =
      call && freesMemory && !group.some(({ isInDeinit }) => isInDeinit) && findErrorBox(call, boxParts);
    if (!match || sumFractions(group) > MAX_RELEASE_RATIO * match.share) continue;
    for (const part of group) replacements.set(part, { ...match.box, share: part.share });
  }
  return parts.map((part) => replacements.get(part) ?? part);
}
