import type { Analysis } from "../../model/analysis.ts";
import { getUnmatchedFilterReason } from "../../model/filter.ts";
import type { BaselineEntry } from "../../model/schemas/check.ts";
import { isRelated } from "./baseline.ts";
import type { Scope, KeyedSite } from "./scope.ts";

/**
 * Returns the reason why `analysis` cannot be checked, or undefined. `check` must not pass if any call may be missing
 * from the input.
 */
export function getNoVerdictReason(
  analysis: Analysis,
  { functions }: Pick<Scope, "functions">,
): string | undefined {
  const {
    problems: [problem],
    incompleteReasons: [incompleteReason],
    sites,
    builds,
  } = analysis;
  const unknownCall = sites.find(({ kind }) => kind === "unknown")?.copies[0];
  if (problem)
    return `The SIL was only partly read, so it cannot be checked. ${problem.sil}:${problem.silLine}: ${problem.message}.`;
  if (unknownCall)
    return `The call at ${builds[unknownCall.buildIndex]?.sil}:${unknownCall.irLine} has a callee that the SIL does not define, so it cannot be checked.`;
  if (incompleteReason !== undefined) return `${incompleteReason} Only a whole module can be checked.`;
  if (!analysis.hasBodies) return "The SIL holds no function bodies, so there is nothing to check.";
  return getUnmatchedFilterReason(functions, analysis);
}

export function isUnrelated(entries: BaselineEntry[], sites: KeyedSite[], analysis: Analysis): boolean {
  if (
    entries.length === 0 ||
    isRelated(
      entries,
      sites.flatMap((key) => [key.function, key.callee]),
    )
  )
    return false;
  return !isRelated(
    entries,
    analysis.listFunctions().map(({ stable }) => stable),
  );
}
