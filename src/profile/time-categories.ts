// Divides a run into dispatch, the runtime's other services, the user's code, libraries and other processes.
import type { Profile, TimeCategory } from "../model/profile.ts";
import { getLineKey } from "../model/location.ts";
import type { Site } from "../model/site.ts";
import type { ResolvedFrame } from "./frame-resolver.ts";
import { mergeHotspots, omitColumn } from "./hotspots.ts";
import { sumFractions } from "./weights.ts";

/** The category of a sample if it is not dispatch. */
export type WorkCategory = Exclude<TimeCategory, "dispatch" | "otherProcesses">;

interface CategorizedPart {
  sites: Site[];
  isDispatch: boolean;
  workCategory: WorkCategory;
  caller: ResolvedFrame | undefined;
  callee: ResolvedFrame | undefined;
  runtimeEntry: string | undefined;
  share: number;
}

/** Returns the category of the innermost identified function of `stack`, which lists the leaf first. */
export function getWorkCategory(stack: readonly ResolvedFrame[]): WorkCategory {
  let isInLibrary = false;
  for (const { isUserCode, operation, layer, frame } of stack) {
    // Specialized and inlined library code is compiled into the user's program, and counts as its own.
    if (isUserCode) return isInLibrary || stack[0]?.frame.library !== frame.library ? "libraries" : "ownCode";
    if (
      operation === "referenceCounting" ||
      operation === "allocation" ||
      operation === "exclusivity" ||
      operation === "strings"
    )
      return operation;
    isInLibrary ||= layer === "runtime";
  }
  return "libraries";
}

export function computeCategories(
  parts: CategorizedPart[],
  otherProcessesShare: number,
): Pick<Profile, "categories" | "categoryLines"> {
  const groups = Map.groupBy(
    parts.map((part) => ({ ...part, share: part.share * (1 - otherProcessesShare) })),
    ({ isDispatch, workCategory }) => (isDispatch ? "dispatch" : workCategory),
  );
  const mapCategories = <Value>(
    getValue: (group: CategorizedPart[]) => Value,
  ): Record<WorkCategory | "dispatch", Value> => ({
    dispatch: getValue(groups.get("dispatch") ?? []),
    referenceCounting: getValue(groups.get("referenceCounting") ?? []),
    allocation: getValue(groups.get("allocation") ?? []),
    exclusivity: getValue(groups.get("exclusivity") ?? []),
    strings: getValue(groups.get("strings") ?? []),
    ownCode: getValue(groups.get("ownCode") ?? []),
    libraries: getValue(groups.get("libraries") ?? []),
  });
  return {
    categories: { ...mapCategories(sumFractions), otherProcesses: otherProcessesShare },
    categoryLines: mapCategories((group) =>
      mergeHotspots(
        group.map(({ sites, caller, callee, runtimeEntry, isDispatch, workCategory, share }) => ({
          caller: caller?.name?.display ?? null,
          location: omitColumn(
            caller?.location ??
              sites.find(({ sourceFunction }) => sourceFunction.name.display === caller?.name?.display)
                ?.location ??
              caller?.nearestLocation,
          ),
          callee:
            isDispatch || workCategory === "ownCode" ? null : (runtimeEntry ?? callee?.name?.display ?? null),
          share,
        })),
        ({ caller, location }) => `${getLineKey(location)} ${caller}`,
      ),
    ),
  };
}
