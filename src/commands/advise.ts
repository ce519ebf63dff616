import { AnalysisHost } from "../analysis/host.ts";
import { ReachableSites } from "../analysis/reachability-selection.ts";
import type { AnalysisSnapshot } from "../analysis/snapshot.ts";
import { SilDispatchError } from "../base/errors.ts";
import { isWritable, selectFixable } from "../fixes/select-fixable.ts";
import { SearchBudget } from "../fixes/search-budget.ts";
import { TrialLog } from "../fixes/trial-log.ts";
import { createResultContext } from "../model/analysis.ts";
import type { SiteFilter } from "../model/filter.ts";
import type { AdviceResult } from "../model/results.ts";
import type { BuildOptions, ProfileOptions } from "../project/options.ts";
import { TemporaryDirectory } from "../project/temporary-directory.ts";
import { describeAdviceScope } from "../render/views/call-paths.ts";
import { createAdviceProvider } from "../rules/advice-provider.ts";
import { runRules, type RuleResults } from "../rules/run-rules.ts";
import { isSiteSelected, selectDiagnostics, type Selection } from "../rules/select-diagnostics.ts";
import { compareSuggestions, listSuggestions } from "../rules/suggestions.ts";
import type { Fix } from "../rules/support/fix.ts";
import { groupUnadvisedSites } from "../rules/unadvised-sites.ts";
import { SourceChange } from "../source/source-change.ts";
import { writeChange } from "../source/write-change.ts";
import {
  compilePackageFixes,
  listDependencyPatches,
  mergeVerdicts,
  searchPackageFixes,
} from "./package-fixes.ts";
import { mapSitesToExplanations } from "./site-explanations.ts";

export interface AdviseOptions extends BuildOptions, ProfileOptions, Pick<SiteFilter, "functions"> {
  /** Advise only on the sites that this function can reach. It is a name, or `FILE:LINE`. */
  from?: string | undefined;
  /** Compile the fixes in copies of their files, and drop the fixes that do not help. */
  verify?: boolean | undefined;
  /** Verify, then write the verified fixes to the sources. */
  fix?: boolean | undefined;
  /** With `run` or `test`, verify, and let the search keep unsafe fixes too. */
  unsafeFixes?: boolean | undefined;
}

const SAVED_OPTIMIZED_NOTE =
  "Saved SIL may be one part of a program, and the optimizer has removed some of the calls that would show a surprise.";
const SAVED_UNOPTIMIZED_NOTE =
  "This SIL is from before the optimizer, so it shows surprises alone. For speed advice, pass the sources.";

/** Runs the rules on `inputs`. Verifies their fixes if `options.verify`, and also writes them if `options.fix`. */
export async function getAdviceReport(
  inputs: readonly string[],
  options: AdviseOptions & { explains?: boolean },
): Promise<AdviceResult> {
  const readAt = Date.now();
  await using host = await AnalysisHost.open(inputs, options);
  if (host.language === "cxx")
    throw new SilDispatchError(
      "advise covers Swift only. For C++, the report, compare, check and tables work.",
    );
  const hasWorkload = (options.run ?? options.test) !== undefined;
  if (options.unsafeFixes && !hasWorkload)
    throw new SilDispatchError(
      "--unsafe-fixes needs --run or --test, because only a run shows that such a fix keeps the output.",
    );
  const verifies = options.verify || options.fix || options.unsafeFixes;
  if (host.isSaved && verifies)
    throw new SilDispatchError("--verify and --fix compile the sources, so they cannot work on saved SIL.");
  host.extendScope({ targets: options.targets });
  const { signal, onProgress } = options;
  await using directory = new TemporaryDirectory();
  const profiler = await host.openProfiler({ ...options, isProfileOptional: verifies }, signal);
  const runner = verifies ? profiler?.createTimedRunner(await directory.getPath()) : undefined;
  const getProgram = runner && ((): Promise<string> => runner.getOriginalProgram());
  const context = await host.getSnapshot({ optimizedFlags: host.releaseBuild, profiler, getProgram }, signal);
  const { written, optimized, profile, packages } = context;
  const { builds, notes, problems, files } = createResultContext((optimized ?? written).analysis, profile);
  const reachable = options.from === undefined ? undefined : new ReachableSites(context, options.from);
  const getSelection = (snapshot: AnalysisSnapshot): Selection => ({
    ...options,
    isReachable: reachable?.createPredicate(snapshot),
  });
  const selection = getSelection(context);
  const allResults = runRules(context);
  const results = selectDiagnostics(allResults, context, selection);

  const fixNotes = runner?.notes ?? new Set<string>();
  if (profiler?.samplingError !== undefined)
    fixNotes.add(
      `There is no profile, so the fixes for sites in loops were timed: ${profiler.samplingError}`,
    );
  const accepts = (fix: Fix): boolean => !options.fix || isWritable(fix, context, fixNotes);
  const getResults = (snapshot: AnalysisSnapshot): RuleResults =>
    new Map(
      [
        ...(snapshot === context
          ? results
          : selectDiagnostics(runRules(snapshot), snapshot, getSelection(snapshot))),
      ].map(([diagnostic, rule]) => [
        { ...diagnostic, candidates: diagnostic.candidates.filter(accepts) },
        rule,
      ]),
    );
  const release = { onProgress, targets: [], flags: host.releaseBuild };
  const environment = verifies ? { host, release, directory: await directory.getPath(), signal } : undefined;
  const log = new TrialLog();
  const allowsUnsafe = options.unsafeFixes ?? false;
  const groups =
    environment && profiler && runner
      ? await searchPackageFixes(context, {
          ...environment,
          profiler,
          runner,
          allowsUnsafe,
          budget: new SearchBudget(runner, readAt),
          notes: fixNotes,
          log,
          getResults,
        })
      : await compilePackageFixes(selectFixable(results, context, accepts), context, environment, fixNotes);
  const verification = mergeVerdicts(groups);
  const userFixes = groups.find(({ dependency }) => !dependency);
  const change = userFixes?.change ?? new SourceChange([]);
  const inputNotes = host.isSaved ? [optimized ? SAVED_OPTIMIZED_NOTE : SAVED_UNOPTIMIZED_NOTE] : [];
  const selectedSites = optimized?.analysis.sites.filter((site) => isSiteSelected(site, selection)) ?? [];
  return {
    builds,
    notes: [
      ...notes,
      ...inputNotes,
      ...(reachable ? [describeAdviceScope(reachable.callPaths)] : []),
      ...fixNotes,
    ],
    callPaths: reachable?.callPaths,
    problems,
    files,
    profile,
    explanations: options.explains
      ? mapSitesToExplanations(createAdviceProvider(context, allResults))
      : undefined,
    advice: log
      .addTrials(listSuggestions(results, context, verification), userFixes?.timing?.secondsAfter)
      .sort(compareSuggestions),
    canTime: hasWorkload,
    isVerified: verifies ?? false,
    unadvised: groupUnadvisedSites(selectedSites, context, allResults, verification),
    dropped: [...results].flatMap(([diagnostic, { name: rule }]) => {
      const reason = verification.rejected.get(diagnostic);
      return reason === undefined ? [] : { rule, subject: diagnostic.subject, reason };
    }),
    measured: userFixes?.measured ?? null,
    timing: userFixes?.timing,
    patch: packages.createPatch(change),
    dependencyPatches: listDependencyPatches(groups, packages),
    written: options.fix ? await writeChange(change, readAt, options.signal) : [],
  };
}
