// Chooses the fixes of the user's code and those of each dependency separately, since each group is applied without the others.
import type { PackageIndex } from "../analysis/package-index.ts";
import type { AnalysisSnapshot } from "../analysis/snapshot.ts";
import { getDisplayPath } from "../base/paths.ts";
import { MeasuredProgram, type SearchContext } from "../fixes/measured-program.ts";
import type { BuildEnvironment } from "../fixes/overlay-builder.ts";
import { searchFixes } from "../fixes/search.ts";
import { describeCpuTimes } from "../fixes/trial-log.ts";
import { verify } from "../fixes/verify.ts";
import type { Timing } from "../model/profile.ts";
import type { DependencyPatch } from "../model/schemas/advice.ts";
import type { SourcePackage } from "../project/scope.ts";
import type { Diagnostic } from "../rules/rule.ts";
import type { RuleResults } from "../rules/run-rules.ts";
import type { Verdicts } from "../rules/suggestions.ts";
import { listEffects, listUntimedFixes, mergeFixes, type Fix } from "../rules/support/fix.ts";
import type { SourceChange } from "../source/source-change.ts";

/** The chosen fixes of one dependency, or of the user's code if `dependency` is undefined. */
export interface PackageFixes {
  dependency: SourcePackage | undefined;
  change: SourceChange;
  /** The modules whose advice leads to `change`. */
  modules: (string | null)[];
  /** The effect of `change`, or null if it was not verified. */
  measured: string | null;
  timing?: Timing | undefined;
  verdicts?: Verdicts | undefined;
}

const getOwner = (fix: Fix | undefined, { packages }: AnalysisSnapshot): SourcePackage | undefined =>
  fix && packages.listOwners(fix.change)[0];

/** Groups the untimed fixes of `fixable` by package. With an `environment`, keeps only those that pass verification. */
export async function compilePackageFixes(
  fixable: Diagnostic[],
  snapshot: AnalysisSnapshot,
  environment: BuildEnvironment | undefined,
  notes: Set<string>,
): Promise<PackageFixes[]> {
  const groups: PackageFixes[] = [];
  const byOwner = Map.groupBy(fixable, (diagnostic) => getOwner(listUntimedFixes([diagnostic])[0], snapshot));
  for (const [dependency, diagnostics] of byOwner) {
    const verdicts =
      environment &&
      snapshot.optimized &&
      (await verify(diagnostics, snapshot, snapshot.optimized, environment));
    const chosen = verdicts ? [...verdicts.verified.keys()] : diagnostics;
    const fixes = listUntimedFixes(chosen);
    for (const note of verdicts?.notes ?? []) notes.add(note);
    groups.push({
      dependency,
      change: mergeFixes(fixes),
      modules: [...chosen, ...listEffects(fixes)].map(({ module }) => module),
      measured: verdicts?.total ?? null,
      verdicts,
    });
  }
  return groups;
}

/** Searches the fixes of each package that has candidates, starting from the original program each time. */
export async function searchPackageFixes(
  snapshot: AnalysisSnapshot,
  context: SearchContext,
): Promise<PackageFixes[]> {
  const { runner, notes } = context;
  const candidates = [...context.getResults(snapshot).keys()].flatMap((diagnostic) => diagnostic.candidates);
  const original = candidates.length > 0 ? await runner.getRepeatableProgram(snapshot.profile) : undefined;
  if (original === undefined) return [];
  const groups: PackageFixes[] = [];
  for (const dependency of new Set(candidates.map((fix) => getOwner(fix, snapshot)))) {
    const getResults = (current: AnalysisSnapshot): RuleResults =>
      new Map(
        [...context.getResults(current)].map(([diagnostic, rule]) => {
          const isOwned = (fix: Fix): boolean => getOwner(fix, current)?.directory === dependency?.directory;
          return [{ ...diagnostic, candidates: diagnostic.candidates.filter(isOwned) }, rule];
        }),
      );
    const space = new MeasuredProgram({ ...context, getResults }, snapshot, original);
    if ((await searchFixes(space)).isTruncated || space.isTruncated)
      notes.add(
        "The search stopped at the cost of ten release builds. To go on, write these fixes and run it again.",
      );
    const { timings, change, modules, program } = space;
    const timing = timings.length > 1 ? await runner.compareTimes(original, program) : timings[0];
    groups.push({ dependency, change, modules, measured: describeCpuTimes(timing), timing });
  }
  return groups;
}

export function mergeVerdicts(groups: PackageFixes[]): Verdicts {
  const merge = (verdict: keyof Verdicts): Map<Diagnostic, string> =>
    new Map(groups.flatMap(({ verdicts }) => [...(verdicts?.[verdict] ?? [])]));
  return { verified: merge("verified"), rejected: merge("rejected"), unsafe: merge("unsafe") };
}

/** Returns undefined if no dependency has a fix. */
export function listDependencyPatches(
  groups: PackageFixes[],
  packages: PackageIndex,
): DependencyPatch[] | undefined {
  const patches = groups.flatMap(({ dependency, change, modules, measured, timing }) =>
    dependency && change.sources.length > 0
      ? {
          name: dependency.name,
          directory: getDisplayPath(dependency.directory),
          fetched: dependency.kind === "fetched",
          modules: [...new Set(modules.filter((module) => module !== null))].sort(),
          patch: packages.createPatch(change),
          measured,
          timing,
        }
      : [],
  );
  return patches.length > 0 ? patches : undefined;
}
