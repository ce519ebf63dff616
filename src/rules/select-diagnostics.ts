import type { AnalysisSnapshot } from "../analysis/snapshot.ts";
import { SilDispatchError } from "../base/errors.ts";
import { matchesFunction, getUnmatchedFilterReason, type SiteFilter } from "../model/filter.ts";
import type { Site } from "../model/site.ts";
import { getTargetModuleName } from "../project/module-name.ts";
import type { BuildOptions } from "../project/options.ts";
import type { RuleResults } from "./run-rules.ts";

export type Selection = Pick<SiteFilter, "functions"> &
  Pick<BuildOptions, "targets"> & {
    /** Set with `--from`. */
    isReachable?: ((site: Site) => boolean) | undefined;
  };

/** Whether `site` is written in a function that `selection.functions` matches, and is reachable. */
export function isSiteSelected(site: Site, selection: Selection): boolean {
  return (
    matchesFunction(site.sourceFunction.name.display, selection) && (selection.isReachable?.(site) ?? true)
  );
}

/** Returns the `results` in the selected targets and functions. Throws if a target or a function pattern is unknown. */
export function selectDiagnostics(
  results: RuleResults,
  { written, optimized = written }: AnalysisSnapshot,
  selection: Selection,
): RuleResults {
  const modules = (selection.targets ?? []).map(getTargetModuleName);
  const unknownModule = modules.find(
    (name) => !optimized.analysis.builds.some(({ module }) => module === name),
  );
  if (unknownModule !== undefined)
    throw new SilDispatchError(`The project has no Swift library or executable ${unknownModule}.`);
  const unmatchedReason = getUnmatchedFilterReason(selection.functions ?? [], written.analysis);
  if (unmatchedReason !== undefined) throw new SilDispatchError(unmatchedReason);
  return new Map(
    [...results].filter(
      ([{ module, subject, sites }]) =>
        (modules.length === 0 || modules.includes(module ?? "")) &&
        (!selection.isReachable || sites.some(selection.isReachable)) &&
        (matchesFunction(subject, selection) || sites.some((site) => isSiteSelected(site, selection))),
    ),
  );
}
