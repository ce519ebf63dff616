// The search space of real code: builds, runs and proves candidates, and analyzes the program again after each gain.
import type { Profiler } from "../analysis/host.ts";
import type { AnalysisSnapshot } from "../analysis/snapshot.ts";
import { SilDispatchError } from "../base/errors.ts";
import { getRealPath } from "../base/paths.ts";
import { getLineKey } from "../model/location.ts";
import { compareBySampleFraction, MIN_SAMPLE_COUNT, type Timing } from "../model/profile.ts";
import type { Suggestion } from "../model/results.ts";
import { SAMPLES_PER_SECOND } from "../profile/perf.ts";
import type { TimedRunner } from "../profile/timed-runner.ts";
import { writeOverlay } from "../project/overlay.ts";
import type { RuleResults } from "../rules/run-rules.ts";
import { createSuggestion, describeFix } from "../rules/suggestions.ts";
import { mergeFixes, type Fix } from "../rules/support/fix.ts";
import { composeChanges, createLocationMapper } from "../source/compose-changes.ts";
import { SourceChange } from "../source/source-change.ts";
import { FixProver } from "./fix-prover.ts";
import { OverlayBuilder, type BuildEnvironment } from "./overlay-builder.ts";
import {
  isAboutAsFast,
  isHot,
  type Finding,
  type Measurement,
  type SearchCandidate,
  type SearchSpace,
  type Trial,
} from "./search.ts";
import { areCompatible } from "./select-fixable.ts";
import type { SearchBudget } from "./search-budget.ts";
import type { TrialLog } from "./trial-log.ts";

export interface SearchContext extends BuildEnvironment {
  profiler: Profiler;
  runner: TimedRunner;
  budget: SearchBudget;
  allowsUnsafe: boolean;
  notes: Set<string>;
  log: TrialLog;
  /** Returns the diagnostics of `snapshot` that the search covers, each with the candidates that it may try. */
  getResults(snapshot: AnalysisSnapshot): RuleResults;
}

interface Candidate extends SearchCandidate {
  fix: Fix;
  /** The finding, with its locations in the original sources and its share of the original run. */
  suggestion: Suggestion;
}

/** The cost of analyzing the program again, in clean release builds. */
const ANALYSIS_BUILD_COUNT = 0.5;

/** Without a profile, only the findings in loops are tried. */
const isInLoop = ({ sites }: Suggestion): boolean => sites.some(({ inLoop }) => inLoop);

export class MeasuredProgram implements SearchSpace<Candidate> {
  /** The applied fixes, as edits of the original sources. */
  change = new SourceChange([]);
  /** The path of the program with `change`. */
  program: string;
  /** The timing of each step that was applied. */
  readonly timings: Timing[] = [];
  /** The modules of the findings that were fixed. */
  readonly modules: (string | null)[] = [];
  /** Whether the budget did not allow a profile of the last step. */
  isTruncated = false;
  /** Undefined once the search has ended. */
  private snapshot: AnalysisSnapshot | undefined;
  /** The programs of the current state, by the keys of their candidates. */
  private readonly builds = new Map<string, { program: string; timing: Timing }>();
  private candidatesByKey = new Map<string, Candidate[]>();
  /** The candidates of the hot findings of the current state. */
  private hotKeys: string[] = [];
  /** Once the program runs too briefly for a profile, the candidates that the last profile showed to be hot. */
  private remainingKeys: Set<string> | undefined;
  private trialCount = 0;
  private readonly context: SearchContext;

  constructor(context: SearchContext, snapshot: AnalysisSnapshot, program: string) {
    this.context = context;
    this.snapshot = snapshot;
    this.program = program;
  }

  listFindings(): Finding<Candidate>[] {
    const findings = this.createFindings().filter(({ candidates }) =>
      candidates.some(({ key }) => this.remainingKeys?.has(key) ?? true),
    );
    this.hotKeys = findings.filter(isHot).flatMap(({ candidates }) => candidates.map(({ key }) => key));
    this.candidatesByKey = Map.groupBy(
      findings.flatMap(({ candidates }) => candidates),
      ({ key }) => key,
    );
    return findings;
  }

  private createFindings(): Finding<Candidate>[] {
    const { snapshot, context } = this;
    if (!snapshot) return [];
    const mapLocation = createLocationMapper(this.change);
    const timeRatio = this.timings.reduce(
      (ratio, timing) => (ratio * timing.secondsAfter) / timing.secondsBefore,
      1,
    );
    const scale = (share: number | undefined): number | undefined => share && share * timeRatio;
    return [...context.getResults(snapshot)]
      .filter(([{ candidates }]) => candidates.length > 0)
      .map(([diagnostic, rule]) => ({
        ...createSuggestion(diagnostic, rule, snapshot),
        fixes: diagnostic.candidates,
      }))
      .filter((current) => snapshot.profile || this.remainingKeys || isInLoop(current))
      .sort(compareBySampleFraction)
      .map(({ fixes, ...current }) => {
        const suggestion = {
          ...current,
          location: mapLocation(current.location),
          share: scale(current.share),
          sites: current.sites.map(({ site, inLoop, share }) => ({
            site: { ...site, location: mapLocation(site.location) },
            inLoop,
            share: scale(share),
          })),
        };
        const createCandidate = (fix: Fix): Candidate => {
          const [edit] = fix.change.edits;
          return {
            fix,
            suggestion,
            key: `${fix.title} ${getLineKey(mapLocation(edit?.source.getLocation(edit.range.start) ?? null))}`,
            isAllowed: fix.safety === "safe" || context.allowsUnsafe,
            exposureRank: fix.safety === "unsafe" ? 2 : Number(fix.exposes !== undefined),
          };
        };
        return { sampleFraction: current.share, candidates: fixes.map(createCandidate) };
      });
  }

  hasBudget(): boolean {
    return this.context.budget.allowsTrial();
  }

  async measure(candidates: Candidate[]): Promise<Measurement> {
    const { runner, release } = this.context;
    const fixes = candidates.map(({ fix }) => fix);
    const heading = `Trial ${++this.trialCount}, ${fixes.map(({ title }) => title).join(" and ")}`;
    runner.onProgress = (step) => release.onProgress?.(`${heading}: ${step}`);
    if (!areCompatible(fixes)) return { failure: "Its edits overlap those of another fix" };
    const { result: program, error } = await this.createBuilder(fixes).buildProgram(runner, fixes);
    if (program === undefined) return { failure: `It does not compile: ${error}` };
    const behaviorChange = await runner.findBehaviorChange(program);
    if (behaviorChange !== undefined)
      return { failure: `It changes what the program does: ${behaviorChange}` };
    const timing = await runner.compareTimes(this.program, program);
    if (!timing) return { failure: "One of its timed runs failed" };
    if (timing.sameOutput === null && fixes.some(({ safety }) => safety === "unsafe"))
      return {
        timing,
        failure: "An unsafe fix needs a run with the same output, and the output differs from run to run",
      };
    this.builds.set(getBuildKey(candidates), { program, timing });
    return { timing };
  }

  async verify(candidates: Candidate[]): Promise<string | undefined> {
    const { snapshot, context } = this;
    const fixes = candidates.map(({ fix }) => fix);
    if (!snapshot) throw new Error("A search without a snapshot has no candidates to verify.");
    const prover = new FixProver(this.createBuilder(fixes), snapshot, context.notes);
    let failure;
    for (const fix of fixes) failure ??= await prover.checkUncompiledCode(fix);
    failure ??= (await prover.compareSilgen(fixes)) ?? (await prover.buildForDebug(fixes));
    return failure && failure.reason.charAt(0).toUpperCase() + failure.reason.slice(1);
  }

  record({ key, fix, suggestion }: Candidate, trial: Trial): void {
    const { added } = composeChanges(this.change, fix.change);
    if (!this.snapshot) return;
    const described = { ...describeFix({ ...fix, change: added }, this.snapshot), ...trial };
    this.context.log.record(suggestion, key, described);
    // Several findings can offer one fix.
    const isGain = trial.outcome === "kept" || trial.outcome === "withheld";
    for (const other of this.candidatesByKey.get(key) ?? [])
      if (isGain && other.suggestion !== suggestion)
        this.context.log.record(other.suggestion, key, { ...described, isRepeated: true });
  }

  async apply(candidates: Candidate[]): Promise<void> {
    const build = this.builds.get(getBuildKey(candidates));
    if (!build) throw new Error("Only candidates that were measured can be applied.");
    const fixes = candidates.map(({ fix }) => fix);
    this.change = composeChanges(this.change, mergeFixes(fixes)).combined;
    this.program = build.program;
    this.timings.push(build.timing);
    this.modules.push(...candidates.map(({ suggestion }) => suggestion.module));
    this.builds.clear();
    const { secondsAfter } = build.timing;
    const canProfile = secondsAfter * SAMPLES_PER_SECOND >= MIN_SAMPLE_COUNT;
    if (!canProfile) this.remainingKeys ??= new Set(this.hotKeys);
    for (const { key } of candidates) this.remainingKeys?.delete(key);
    const canGain = this.remainingKeys?.size !== 0 && !isAboutAsFast(secondsAfter, secondsAfter / 2);
    this.isTruncated = canGain && !this.context.budget.allowsTrial(ANALYSIS_BUILD_COUNT);
    this.snapshot = canGain && !this.isTruncated ? await this.analyzeAgain() : undefined;
  }

  private async analyzeAgain(): Promise<AnalysisSnapshot | undefined> {
    const { host, directory, signal, notes } = this.context;
    const profiler = this.remainingKeys ? undefined : this.context.profiler;
    const overlay = await writeOverlay(directory, this.getTexts());
    const getProgram = async (): Promise<string> => this.program;
    try {
      return await host.getSnapshot(
        { optimizedFlags: host.releaseBuild, profiler, overlay, getProgram },
        signal,
      );
    } catch (error) {
      if (!(error instanceof SilDispatchError)) throw error;
      notes.add(`The search ended, because the fixed program could not be profiled: ${error.message}`);
      return undefined;
    }
  }

  private getTexts(): Map<string, string> {
    const { change } = this;
    return new Map(change.sources.map((source) => [getRealPath(source.file), change.getNewText(source)]));
  }

  private createBuilder(fixes: Fix[]): OverlayBuilder {
    const { context } = this;
    const onProgress = (step: string): void => context.release.onProgress?.(`Verifying a fix: ${step}`);
    return new OverlayBuilder(
      { ...context, release: { ...context.release, onProgress } },
      fixes,
      this.getTexts(),
    );
  }
}

const getBuildKey = (candidates: Candidate[]): string => candidates.map(({ key }) => key).join("\n");
