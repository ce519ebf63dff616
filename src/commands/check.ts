import { SilDispatchError } from "../base/errors.ts";
import { throwIfInterrupted } from "../base/interruption.ts";
import { serializeJsonLines } from "../base/json.ts";
import { getDisplayPath } from "../base/paths.ts";
import { getPortableTitle } from "../base/redaction.ts";
import { writeAtomically } from "../base/write-atomically.ts";
import { createResultContext, type Analysis } from "../model/analysis.ts";
import { CONSTRUCT_NAMES } from "../model/construct.ts";
import type { SiteFilter } from "../model/filter.ts";
import { KIND_GROUPS, SCHEMA_VERSION } from "../model/kinds.ts";
import type { Name } from "../model/name.ts";
import type { GateResult } from "../model/results.ts";
import { parseDisplayName } from "../model/saved-report.ts";
import type { Baseline, BaselineEntry } from "../model/schemas/check.ts";
import { addReplacedCalls, removeConstructs } from "../model/replaced-sites.ts";
import { isConstruct, type Site } from "../model/site.ts";
import { hasBuildModeFlag } from "../project/flags.ts";
import { isProject } from "../project/input.ts";
import { serializeBaseline } from "../render/json/check.ts";
import { AnalysisHost } from "../analysis/host.ts";
import {
  createBaselineEntries,
  describeSettingMismatches,
  listSiblingFunctions,
  readBaseline,
} from "../analysis/gate/baseline.ts";
import {
  createFunctionLister,
  findChanges,
  FunctionMatcher,
  listRecordedFunctions,
} from "../analysis/gate/changes.ts";
import { listAllowComments } from "../analysis/gate/allow.ts";
import { resolveScope } from "../analysis/gate/resolve-scope.ts";
import { classifySites, type ClassifiedSites } from "../analysis/gate/classify-sites.ts";
import { findUnrecordedSites, selectEntries, updateEntries } from "../analysis/gate/entries.ts";
import { findLoopRegressions } from "../analysis/gate/loop-changes.ts";
import { createLoopModel, selectLoopEntries, type LoopModel } from "../analysis/gate/loop-entries.ts";
import { SourceIndex } from "../analysis/gate/source-index.ts";
import { createReachedTest, selectReachedChanges } from "../analysis/gate/reached-results.ts";
import { queryCallPaths } from "../analysis/reachability-query.ts";
import { extractMoves } from "../analysis/gate/moves.ts";
import { isUnrelated, getNoVerdictReason } from "../analysis/gate/no-verdict.ts";
import {
  includesScope,
  createFilterNotes,
  isInModules,
  matchesFunctionAndTarget,
  isInScope,
  isWrittenInScope,
  lacksOverheads,
  selectCopies,
  widenScope,
  type Scope,
  type KeyedSite,
} from "../analysis/gate/scope.ts";
import type { BuildOptions } from "../project/options.ts";
import { evaluateRequirements, getOptimizedFlags } from "./check-requirements.ts";
import { hasWorkload, timeAgainst, type WorkloadOptions } from "./time-versions.ts";

export interface CheckOptions extends BuildOptions, SiteFilter, WorkloadOptions {
  /** The path of the baseline file, which records the accepted sites. */
  baseline?: string | undefined;
  /** A git commit, whose sites are the accepted ones. */
  against?: string | undefined;
  /** Write the current sites to `baseline` instead of checking against it. */
  update?: boolean | undefined;
  /**
   * The maximum number of sites for each kind. `dynamic`, `cast` and `overhead` each limit the total of a group of
   * kinds.
   */
  max?: Readonly<Record<string, number>> | undefined;
  /** Judge only what this function can reach. With no baseline, commit or limit, it must reach no site. */
  from?: string | undefined;
}

function validateCheckOptions({ baseline, against, update, from }: CheckOptions): void {
  if (baseline !== undefined && against !== undefined)
    throw new SilDispatchError("Pass either --baseline or --against, not both.");
  if (baseline === undefined && update) throw new SilDispatchError("--update needs --baseline FILE.");
  if (update && from !== undefined)
    throw new SilDispatchError("A baseline does not record --from. Update it without --from.");
}

function evaluateLimits({ max = {} }: CheckOptions, sites: KeyedSite[], scope: Scope): GateResult["limits"] {
  return Object.entries(max).map(([kind, maxCount]) => {
    const kinds: readonly string[] = KIND_GROUPS[kind] ?? [kind];
    const hasKind = (site: Site): boolean =>
      isWrittenInScope(site, scope)
        ? kinds.includes(site.kind)
        : selectCopies(site, scope).some((copy) => kinds.includes(copy.kind ?? site.kind));
    const countedSites = sites.map(({ site }) => site).filter(hasKind);
    return {
      kind,
      max: maxCount,
      count: countedSites.length,
      sites: countedSites.length > maxCount ? countedSites : [],
    };
  });
}

/**
 * Checks a build against a baseline or a commit, against limits, or both. Without an optimization flag, checks the
 * release build.
 */
export async function runCheck(inputs: readonly string[], options: CheckOptions): Promise<GateResult> {
  validateCheckOptions(options);
  if (hasWorkload(options) && options.against === undefined)
    throw new SilDispatchError("--run and --test time two versions, so check needs --against REF with them.");
  const { baseline: path, against: ref, update = false, from, flags = [] } = options;
  const hasCriterion = (path ?? ref) !== undefined || Object.keys(options.max ?? {}).length > 0;
  const recorded = path === undefined ? undefined : await readBaseline(path, update);
  await using host = await AnalysisHost.open(inputs, options);
  const { scope, coversConstructs } = resolveScope(options, recorded);
  // An update never narrows a baseline. One that widens it must record all that it then covers.
  const stored = recorded && update ? widenScope(recorded.scope, scope) : scope;
  const widens = recorded !== undefined && update && !includesScope(recorded.scope, scope);
  const checkedFlags = hasBuildModeFlag(flags) ? flags : [...host.releaseFlags, ...flags];
  const request = {
    selection: "with-imported" as const,
    // A loop reaches the sites of other modules, so a baseline's loops are recorded from all that it covers.
    targets: (widens || (update && recorded?.loops) ? stored : scope).targets,
    // A baseline without this field was also recorded without path packages.
    excludesPathPackages: recorded !== undefined && !update && recorded.coversInlining === undefined,
    flags: from === undefined ? checkedFlags : getOptimizedFlags(host, checkedFlags),
    // Dependencies are followed, unless their sites would be compared as if they were the user's.
    ...(from !== undefined &&
      (path ?? ref) === undefined && { scope: { program: { kind: "recorded" as const } } }),
  };
  const commitComparison =
    ref === undefined
      ? undefined
      : await host.analyzeAgainst(ref, { ...request, saveSil: undefined }, request, options.signal);
  const [commitAnalysis, currentAnalysis = await host.analyze(request, options.signal)] =
    commitComparison?.builds ?? [];
  const analysis = coversConstructs ? currentAnalysis : removeConstructs(currentAnalysis);
  const noVerdictReason =
    getNoVerdictReason(analysis, scope) ??
    (commitAnalysis && getNoVerdictReason(commitAnalysis, { functions: [] }));
  if (noVerdictReason !== undefined) throw new SilDispatchError(noVerdictReason);

  const callPaths = from === undefined ? undefined : queryCallPaths(currentAnalysis, from);
  const { requirements, notes: requirementNotes } = await evaluateRequirements(
    host,
    { analysis: currentAnalysis, request },
    hasCriterion ? undefined : callPaths,
    options.signal,
  );
  if (!hasCriterion && requirements.length === 0)
    throw new SilDispatchError(
      [
        ...requirementNotes,
        "check needs --against REF, --baseline FILE, --from FUNCTION, a limit such as --max witness=0, or a `// sil-dispatch: require static` comment.",
      ].join("\n"),
    );

  const isByModule = isProject(host.input);
  // Like the constructs, loops are added to an older baseline only by an update of all its entries.
  const coversLoops = recorded
    ? recorded.loops !== undefined || (update && includesScope(scope, recorded.scope))
    : (path ?? ref) !== undefined;
  const classifyVersion = (
    version: Analysis,
  ): { classified: ClassifiedSites; loops: LoopModel | undefined } => {
    const index = coversLoops ? new SourceIndex(version) : undefined;
    const result = classifySites(version, scope, isByModule, index);
    return {
      classified: result,
      loops: index?.isEmpty === false ? createLoopModel(version, index, result, isByModule) : undefined,
    };
  };
  const { classified, loops } = classifyVersion(analysis);
  const commitVersion = commitAnalysis && classifyVersion(commitAnalysis);
  // A limit is independent of the baseline, and one on dynamic calls also counts those inside an `AnyIterator`.
  const { limited } = options.max
    ? classifySites(addReplacedCalls(currentAnalysis), scope, isByModule)
    : classified;
  // An allow comment on a construct is in use even if the baseline does not judge the construct.
  const allowed = coversConstructs ? classified.allowed : listAllowComments(currentAnalysis);
  const unrecordedSites = new Set(
    recorded && !update ? findUnrecordedSites(classified.checked, recorded) : [],
  );
  const checkedSites = classified.checked.filter((site) => !unrecordedSites.has(site));
  const accepted = [...classified.accepted, ...unrecordedSites];
  const commitSites = commitVersion?.classified.checked.filter((site) => isInScope(site, scope)) ?? [];
  const entries =
    recorded?.sites ?? createBaselineEntries([], commitSites, commitVersion?.loops?.describeCallers);
  const entriesInModules = entries.filter((entry) => isInModules(entry, scope));
  if (recorded && !update && isUnrelated(entriesInModules, [...checkedSites, ...accepted], analysis))
    throw new SilDispatchError(
      `The input has none of the functions or callees in ${path}, so it cannot be checked. If the input is correct, record it with --update.`,
    );
  const sites = checkedSites.filter((site) => isInScope(site, scope));
  const { compiler = null, title = "" } = analysis.builds[0] ?? {};
  const settings = {
    schemaVersion: SCHEMA_VERSION,
    compiler,
    build: getPortableTitle(title),
    scope,
  } as const;
  if (path !== undefined && update) {
    const contents = updateEntries({ analysis, recorded, scope, stored, loops, isByModule });
    const unbuiltFunctions =
      request.targets.length > 0 ? (recorded?.neighbours ?? []).map(parseDisplayName) : [];
    const neighbours = listSiblingFunctions(contents.sites, [
      ...analysis.listFunctions(),
      ...unbuiltFunctions,
    ]);
    await throwIfInterrupted(options.signal);
    await writeAtomically(
      path,
      [
        ...serializeJsonLines(
          serializeBaseline({ ...settings, scope: stored, coversConstructs, ...contents, neighbours }),
        ),
        "",
      ].join("\n"),
    );
  }

  const selectedEntries = recorded ? selectEntries(recorded, scope, sites) : entries;
  const matcher = new FunctionMatcher(analysis);
  const listFunctions = commitAnalysis
    ? createFunctionLister(commitAnalysis, commitSites)
    : listRecordedFunctions;
  const rawChanges =
    (recorded ?? commitAnalysis)
      ? findChanges({ entries: selectedEntries, listFunctions, sites, accepted, matcher })
      : [];
  const acceptedLoops = recorded?.loops ?? commitVersion?.loops?.entries;
  const { moved, changes } = extractMoves(
    rawChanges,
    analysis,
    commitAnalysis ?? { listFunctions: () => listBaselineFunctions(entries, recorded), sites: [] },
    selectedEntries,
    matcher,
    acceptedLoops && loops?.reach,
  );
  const regressions = changes.filter(({ before, after }) => after > before);
  const loopRegressions =
    loops && acceptedLoops
      ? findLoopRegressions({
          before: selectLoopEntries(acceptedLoops, scope),
          after: selectLoopEntries(loops.entries, scope),
          reach: loops.reach,
          isByModule,
          knownNames: new Set([
            ...[...entries, ...acceptedLoops].flatMap((entry) => [entry.function, ...(entry.callers ?? [])]),
            ...(recorded?.neighbours ?? commitVersion?.loops?.reach.routines.map(({ name }) => name) ?? []),
          ]),
          newSites: new Set(regressions.flatMap((regression) => regression.sites)),
        })
      : [];
  const improvements = changes.filter(({ before, after }) => after < before);
  const allChanges = { regressions, loops: loopRegressions, moved, improvements };
  const judgedChanges = callPaths ? selectReachedChanges(allChanges, callPaths) : allChanges;
  const isReached = createReachedTest(callPaths);
  const limits = evaluateLimits(
    options,
    limited.filter((site) => matchesFunctionAndTarget(site, scope) && isReached(site)),
    scope,
  );
  const sitesByExemption = Map.groupBy(
    classified.accepted.filter((site) => hasCriterion && isInScope(site, scope) && isReached(site)),
    ({ site }) => classified.getExemption(site),
  );
  const context = createResultContext(analysis);
  const mismatchNotes = recorded && !update ? describeSettingMismatches(recorded, settings) : [];
  const unrecordedNotes =
    lacksOverheads(scope) && !options.kinds && analysis.hasOverheads
      ? ["The baseline is from before overheads were judged. --update adds them."]
      : [];
  if (!coversConstructs && scope.kinds.includes("box") && currentAnalysis.sites.some(isConstruct))
    unrecordedNotes.push(`The baseline is from before ${CONSTRUCT_NAMES} were judged. --update adds them.`);
  if (
    recorded &&
    !coversLoops &&
    analysis.builds.some(({ sources }) => sources.some((file) => file.endsWith(".swift")))
  )
    unrecordedNotes.push("The baseline is from before loops were judged. --update adds them.");
  const unrecordedCount = [...unrecordedSites].filter((site) => isInScope(site, scope)).length;
  if (unrecordedCount > 0)
    unrecordedNotes.push(
      `The baseline does not cover inlined sites and repeated calls on one existential, so it cannot judge ${unrecordedCount} of them. --update adds them.`,
    );
  const timing =
    ref !== undefined && hasWorkload(options) ? await timeAgainst(host, ref, options) : undefined;
  const hasRegressed = timing
    ? timing.verdict === "slower"
    : judgedChanges.regressions.length + judgedChanges.loops.length > 0;
  return {
    ...context,
    timing,
    callPaths,
    requirements,
    notes: [
      ...context.notes,
      ...(timing?.notes ?? []),
      ...createFilterNotes(scope, recorded?.scope),
      ...requirementNotes,
      ...mismatchNotes,
      ...unrecordedNotes,
    ],
    passed:
      (update || !hasRegressed) &&
      limits.every(({ count, max }) => count <= max) &&
      requirements.every(({ passed }) => passed),
    baseline: path === undefined ? null : { file: getDisplayPath(path), isUpdated: update },
    against: commitComparison && ref !== undefined ? { ref, commit: commitComparison.commit } : null,
    scope,
    isByModule,
    judged: sites.filter(isReached).length,
    ...judgedChanges,
    allowed,
    exemptionCounts: Object.fromEntries(
      [...sitesByExemption].flatMap(([exemption, { length }]) => (exemption ? [[exemption, length]] : [])),
    ),
    limits,
  };
}

function listBaselineFunctions(entries: BaselineEntry[], recorded: Baseline | undefined): Name[] {
  return [...entries.map((entry) => entry.function), ...(recorded?.neighbours ?? [])].map(parseDisplayName);
}
