import { setMaxListeners } from "node:events";
import { CompileError, SilDispatchError } from "../base/errors.ts";
import { toOriginalPath, type Mirror } from "../base/mirror.ts";
import { getDisplayPath, getRealPath } from "../base/paths.ts";
import type { Analysis, SiteSelection, SummaryLevel } from "../model/analysis.ts";
import { HOT_SAMPLE_FRACTION, type Profile } from "../model/profile.ts";
import { createAnalysisFromReport } from "../model/saved-report.ts";
import type { Profiler, ProfilerOptions } from "../profile/profiler.ts";
import { executePlan, type BuildPlan } from "../project/build-plan.ts";
import { ProductLeases } from "../project/cache/products.ts";
import { getSilgenFlags, getOptimizationLevel } from "../project/flags.ts";
import { resolveInputs, type Input } from "../project/input.ts";
import { getUnitName, type Language, type BuildContext, type Unit } from "../project/jobs.ts";
import type { BuildOptions } from "../project/options.ts";
import { writeOverlay, type SourceOverlay } from "../project/overlay.ts";
import { readSavedReport } from "../project/read-document.ts";
import { saveCompilerOutput } from "../project/saved-output.ts";
import { runConcurrently, Scheduler, waitUnlessAborted } from "../project/scheduler.ts";
import { isRequested, type ExtraScope } from "../project/scope.ts";
import { TemporaryDirectory } from "../project/temporary-directory.ts";
import { Toolchain } from "../project/toolchain.ts";
import { FileStore } from "../source/file-store.ts";
import type { SwiftAnalysis } from "../swift/link/analysis.ts";
import { SummaryStore } from "../swift/summary-store.ts";
import { compileJob, INPUT_KINDS } from "./input-kinds.ts";
import { getBuildContext, linkBuild, linkSwiftBuild, type ScannedBuild } from "./link-build.ts";
import type { AnalysisSnapshot } from "./snapshot.ts";
import { markTestOnlySites } from "./test-only-sites.ts";

/** One build of the host's input. Its options replace the host's own. */
export interface BuildRequest
  extends
    Omit<BuildOptions, "signal">,
    Pick<BuildContext, "configuration" | "includesTests" | "overlay" | "language" | "scope"> {
  /** The default is `full`. */
  level?: SummaryLevel;
  /** The default is `listed`. */
  selection?: SiteSelection;
  /** One of the inputs, which may then be a JSON report. */
  only?: string | undefined;
}

/** The builds of a snapshot. */
export interface SnapshotConfiguration {
  /** The flags of the optimized build, or undefined for a snapshot without one. */
  optimizedFlags: readonly string[] | undefined;
  profiler?: Profiler | undefined;
  /** Replaces source files in both builds. */
  overlay?: SourceOverlay | undefined;
  /** Returns the path of the program to profile. By default the profiler builds one. */
  getProgram?: (() => Promise<string>) | undefined;
}

/** The input that a build reads, and the store that its sources are read through. */
interface BuildInput {
  input: Input;
  files: FileStore;
}

/** Work that several requests share. `ownerSignal` is that of the request which started it. */
interface SharedTask {
  result: Promise<unknown>;
  ownerSignal: AbortSignal;
}

/**
 * Plans, compiles, summarizes and links the builds of one input. All of them share its scheduler and its worker
 * threads. Each request takes its own signal, and its result is not affected by later changes.
 */
export class AnalysisHost implements AsyncDisposable {
  readonly input: Input;
  private readonly options: Omit<BuildOptions, "signal">;
  /** As the user gave them. */
  private readonly paths: readonly string[];
  private readonly scheduler = new Scheduler();
  private readonly summaries = new SummaryStore(this.scheduler);
  /** The unsaved text of files, by path. */
  private readonly buffers = new Map<string, string>();
  private scope: ExtraScope = {};
  /** The flags that the profiled workload adds to every build. */
  private workloadFlags: readonly string[] = [];
  /** The mirrors of every build of the input so far, by the path of the copy. */
  private readonly mirrors = new Map<string, Mirror>();
  /** Aborted by the next change. `tasks` holds the work that the requests since the last change share. */
  private generation = { controller: new AbortController(), tasks: new Map<string, SharedTask>() };

  private constructor(input: Input, options: BuildOptions, paths: readonly string[]) {
    this.input = input;
    this.options = options;
    this.paths = paths;
  }

  static async open(paths: readonly string[], options: BuildOptions): Promise<AnalysisHost> {
    return new AnalysisHost(await resolveInputs(paths, options), options, paths);
  }

  /** Whether the input is compiler output, and not source. */
  get isSaved(): boolean {
    return this.input.kind === "sil" || this.input.kind === "llvm";
  }

  /** Undefined for a project's build, in which each job has its own language. */
  get language(): Language | undefined {
    return INPUT_KINDS[this.input.kind].language;
  }

  /** The flags that select a release build of this kind of input. */
  get releaseFlags(): string[] {
    return INPUT_KINDS[this.input.kind].releaseFlags;
  }

  /** `releaseFlags`, or the user's optimization level if they give one, with their other flags. */
  private get userReleaseBuild(): string[] {
    const { flags = [] } = this.options;
    const level = getOptimizationLevel(flags);
    return [...(level === undefined ? this.releaseFlags : [level, "-wmo"]), ...getSilgenFlags(flags)];
  }

  /** The flags of the release build, with those that the profiled workload needs. */
  get releaseBuild(): string[] {
    return [...this.userReleaseBuild, ...this.workloadFlags];
  }

  /** Adds `scope` to every later build. */
  extendScope(scope: ExtraScope): void {
    this.scope = { ...this.scope, ...scope };
  }

  /** Returns the path that identifies `path`, which a build may have compiled from a checkout in the cache. */
  getOriginalPath(path: string): string {
    return toOriginalPath([...this.mirrors.values()], path);
  }

  /** Whether a build would analyze `file`, were it added to the scope. Compiles no module. */
  canAnalyzeFile(file: string, signal: AbortSignal | undefined): Promise<boolean> {
    const request = { targets: [], flags: this.releaseBuild, scope: { file } };
    return this.runWithPlan(this.input, request, signal, async ({ jobs, run }) =>
      jobs.some((job) => "sources" in job && isRequested({ file }, "", job.sources, run.mirrors)),
    );
  }

  /** Records that the file `path` was saved, or that an editor holds `text` for it. Aborts the requests in progress. */
  applyChange(path: string, text?: string): void {
    if (text === undefined) this.buffers.delete(getRealPath(path));
    else this.buffers.set(getRealPath(path), text);
    this.generation.controller.abort();
    this.generation = { controller: new AbortController(), tasks: new Map() };
  }

  /** Returns the Swift code as written and as optimized. Every module is included, as any can subclass or call another's code. */
  async getSnapshot(
    { optimizedFlags, profiler, overlay, getProgram }: SnapshotConfiguration,
    signal: AbortSignal | undefined,
  ): Promise<AnalysisSnapshot> {
    const request = {
      targets: [],
      language: "swift",
      overlay,
      ...(overlay && { saveSil: undefined }),
    } as const;
    const requests: BuildRequest[] =
      this.isSaved || !optimizedFlags
        ? [request]
        : [
            { ...request, flags: getSilgenFlags(this.releaseBuild), saveSil: undefined },
            { ...request, flags: optimizedFlags },
          ];
    const [{ createSnapshot }, { PackageIndex }, builds] = await Promise.all([
      import("./snapshot.ts"),
      import("./package-index.ts"),
      this.scanBuilds(requests, signal),
    ]);
    const [written, optimized] = builds.map((build) => linkSwiftBuild(build, builds)) as [
      SwiftAnalysis,
      SwiftAnalysis?,
    ];
    const profile =
      profiler && (await this.getProfile(profiler, optimized ?? written, signal, { overlay, getProgram }));
    return createSnapshot(
      this.input,
      written,
      optimized,
      { profile, isMeasured: profiler !== undefined },
      new PackageIndex(getBuildContext(builds[0])),
      overlay,
    );
  }

  /** Returns the profile of `analysis`, which is of `releaseBuild`. Marks the sites that only a test build has. */
  async getProfile(
    profiler: Profiler,
    analysis: Analysis,
    signal: AbortSignal | undefined,
    { overlay, getProgram }: Pick<SnapshotConfiguration, "overlay" | "getProgram"> = {},
  ): Promise<Profile | undefined> {
    const profile = await profiler.getProfile(analysis, getProgram);
    if (this.workloadFlags.length > 0) {
      const request = { flags: this.userReleaseBuild, targets: [], includesTests: false, saveSil: undefined };
      markTestOnlySites(analysis, await this.analyzeSwift({ ...request, overlay, level: "light" }, signal));
    }
    return profile;
  }

  /** Adds to the generic functions of `profile` the types that reach them. That needs the unoptimized build. */
  async addGenericTypes({ genericFunctions }: Profile, signal: AbortSignal | undefined): Promise<void> {
    if (this.isSaved || genericFunctions.every(({ share }) => share < HOT_SAMPLE_FRACTION)) return;
    const request = { flags: getSilgenFlags(this.releaseBuild), targets: [], saveSil: undefined };
    const [{ addGenericTypes }, { IndexedBuild }, silgen] = await Promise.all([
      import("./instantiations.ts"),
      import("./indexed-build.ts"),
      this.analyzeSwift(request, signal),
    ]);
    addGenericTypes(genericFunctions, new IndexedBuild(silgen));
  }

  async analyze(request: BuildRequest, signal: AbortSignal | undefined): Promise<Analysis> {
    return linkBuild(await this.scanBuild(request, signal), []);
  }

  /** Like `analyze`, for the Swift modules of the input alone. */
  async analyzeSwift(request: BuildRequest, signal: AbortSignal | undefined): Promise<SwiftAnalysis> {
    return linkSwiftBuild(await this.scanBuild({ ...request, language: "swift" }, signal), []);
  }

  /** Analyzes two builds concurrently. */
  async analyzeBoth(
    before: BuildRequest,
    after: BuildRequest,
    signal: AbortSignal | undefined,
  ): Promise<[Analysis, Analysis]> {
    return linkPair(await this.scanBuilds([before, after], signal));
  }

  /** Analyzes the input as the git commit `ref` has it, with `before`, and as it is now, with `after`. */
  async analyzeAgainst(
    ref: string,
    before: BuildRequest,
    after: BuildRequest,
    signal: AbortSignal | undefined,
  ): Promise<{ commit: string; builds: [Analysis, Analysis] }> {
    const { checkOut } = await import("../project/git-ref.ts");
    const options = { ...this.options, signal };
    const { commit, mirror, paths, requireUnchanged } = await checkOut(ref, this.paths, this.input, options);
    const files = new FileStore(mirror);
    const scanCommit = async (taskSignal: AbortSignal): Promise<ScannedBuild> => {
      try {
        return await this.scanBuild(before, taskSignal, {
          input: await resolveInputs(paths, options),
          files,
        });
      } catch (error) {
        // A failure of the other build aborts this one with the same error.
        if (!(error instanceof SilDispatchError) || taskSignal.aborted) throw error;
        throw new SilDispatchError(`At ${ref}: ${error.message.replaceAll(mirror.copy, mirror.original)}`);
      }
    };
    const builds = await linkPair(
      await runConcurrently([scanCommit, (taskSignal) => this.scanBuild(after, taskSignal)], signal),
    );
    requireUnchanged();
    for (const build of builds[0].builds) {
      build.sources = build.sources.map((file) => files.getDisplayPath(file));
      build.flags = build.flags.map((flag) =>
        flag.replace(getDisplayPath(mirror.copy), getDisplayPath(mirror.original)),
      );
    }
    return { commit, builds };
  }

  /** Opens a host of the input as the git commit `ref` has it. `requireUnchanged` throws if another run has replaced that checkout. */
  async openCommit(
    ref: string,
    signal: AbortSignal | undefined,
  ): Promise<{ host: AnalysisHost; requireUnchanged: () => void }> {
    const { checkOut } = await import("../project/git-ref.ts");
    const checkout = await checkOut(ref, this.paths, this.input, { ...this.options, signal });
    return {
      host: await AnalysisHost.open(checkout.paths, this.options),
      requireUnchanged: () => checkout.requireUnchanged(),
    };
  }

  /** Compiles one Swift build, and returns what `read` makes of each output file. */
  compileSwift<Result>(
    request: BuildRequest,
    signal: AbortSignal | undefined,
    read: (unit: Unit, signal: AbortSignal | undefined) => Promise<Result>,
  ): Promise<Result[]> {
    return this.runWithPlan(this.input, { ...request, language: "swift" }, signal, (plan) =>
      executePlan(plan, this.scheduler, (unit) => read(unit, plan.run.signal)),
    );
  }

  /**
   * Returns undefined if `options` asks for no profile. Otherwise every later build also covers the dependencies and
   * the tests that the profiled program has.
   */
  async openProfiler(
    options: ProfilerOptions,
    signal: AbortSignal | undefined,
  ): Promise<Profiler | undefined> {
    if ((options.run ?? options.test ?? options.profile) === undefined) return undefined;
    if (this.language === "cxx") throw new SilDispatchError("--run, --test and --profile cover Swift only.");
    const { Profiler } = await import("../profile/profiler.ts");
    const profiler = await Profiler.open(options, this.input, (overlay, use) =>
      this.runWithContext({ flags: this.userReleaseBuild, overlay }, signal, use),
    );
    this.workloadFlags = profiler.workload?.compilerFlags ?? [];
    this.extendScope({ program: profiler.workload?.root ?? { kind: "recorded" } });
    return profiler;
  }

  [Symbol.asyncDispose](): Promise<void> {
    this.generation.controller.abort();
    return this.summaries[Symbol.asyncDispose]();
  }

  private scanBuilds(requests: BuildRequest[], signal: AbortSignal | undefined): Promise<ScannedBuild[]> {
    return runConcurrently(
      requests.map((request) => (taskSignal) => this.scanBuild(request, taskSignal)),
      signal,
    );
  }

  private async scanBuild(
    { level = "full", selection = "listed", only, ...request }: BuildRequest,
    requestSignal: AbortSignal | undefined,
    { input, files }: BuildInput = { input: this.input, files: new FileStore() },
  ): Promise<ScannedBuild> {
    // Before the first `await`, so that a change while the buffers are being written aborts the request.
    const signal = this.addChangeSignal(requestSignal);
    const report = only === undefined ? undefined : await readSavedReport(only);
    if (report) {
      files.allowFiles(undefined);
      return { savedReport: createAnalysisFromReport(report, only ?? "", files) };
    }
    await using bufferDirectory = new TemporaryDirectory();
    const buffers = new Map(input === this.input ? this.buffers : []);
    const overlay =
      request.overlay ??
      (buffers.size > 0 ? await writeOverlay(await bufferDirectory.getPath(), buffers) : undefined);
    if (overlay) files.addOverlay(overlay);
    const selectedInput = only === undefined ? input : { ...input, paths: [only] };
    return await this.runWithPlan(selectedInput, { ...request, overlay }, signal, async (plan) => {
      const { run } = plan;
      files.addMirrors(run.mirrors);
      const scans = await executePlan(plan, this.scheduler, async (unit, language) => {
        files.allowFiles(unit.compiled?.sourceFiles);
        if (language === "swift") return { unit, swift: await this.summaries.getSummary(unit, level, run) };
        run.onProgress?.(`Reading ${getUnitName(unit)}`);
        const { scanLlvm } = await import("../cxx/front-end.ts");
        return {
          unit,
          cxx: await this.scheduler.schedule(() => scanLlvm(unit, level, run.signal), run.signal),
        };
      }).catch((error: unknown) => {
        throw restoreOriginalPaths(error, overlay?.copies);
      });
      if (!this.isSaved)
        await saveCompilerOutput(
          scans.map(({ unit }) => unit),
          run,
        );
      return {
        swift: scans.flatMap(({ swift }) => swift ?? []),
        cxx: scans.flatMap(({ cxx }) => cxx ?? []),
        level,
        selection,
        files,
        run,
      };
    });
  }

  /** Gets the jobs of one build from the driver of `input`. Their output is valid until `use` has ended. */
  private runWithPlan<Result>(
    input: Input,
    request: BuildRequest,
    signal: AbortSignal | undefined,
    use: (plan: BuildPlan) => Promise<Result>,
  ): Promise<Result> {
    const { language = "swift", loadDriver } = INPUT_KINDS[input.kind];
    return this.runWithContext(request, signal, async (run) => {
      const jobs = await (await loadDriver())(input, run);
      for (const mirror of run.mirrors) this.mirrors.set(mirror.copy, mirror);
      using _leases = new ProductLeases(jobs.flatMap((job) => ("path" in job ? [] : job)));
      return await use({ jobs, run, savedLanguage: language, compile: compileJob });
    });
  }

  /** Returns a signal that is aborted by `requestSignal`, or by the next change. */
  private addChangeSignal(requestSignal: AbortSignal | undefined): AbortSignal {
    const changeSignal = this.generation.controller.signal;
    const signal = AbortSignal.any(requestSignal ? [requestSignal, changeSignal] : [changeSignal]);
    setMaxListeners(0, signal);
    return signal;
  }

  /** Creates the context of one build. Its temporary files last until `use` has ended. */
  private async runWithContext<Result>(
    request: BuildRequest,
    requestSignal: AbortSignal | undefined,
    use: (run: BuildContext) => Promise<Result>,
  ): Promise<Result> {
    const { tasks } = this.generation;
    const signal = this.addChangeSignal(requestSignal);
    signal.throwIfAborted();
    const { scope, language } = this;
    const includesTests = scope.program?.kind === "tests";
    const options = { language, scope, includesTests, ...this.options, ...request, signal };
    // A task belongs to the request that started it. If that request is aborted, the next one runs the task again.
    const runOnce = async <Value>(key: string, task: () => Promise<Value>): Promise<Value> => {
      const shared = tasks.get(key);
      if (!shared) {
        const result = task().catch((error: unknown) => {
          tasks.delete(key);
          throw error;
        });
        tasks.set(key, { result, ownerSignal: signal });
        return result;
      }
      try {
        return (await waitUnlessAborted(shared.result, signal)) as Value;
      } catch (error) {
        if (signal.aborted || !shared.ownerSignal.aborted) throw error;
        return runOnce(key, task);
      }
    };
    await using directory = new TemporaryDirectory();
    return await use({
      ...options,
      tools: new Toolchain(options),
      getTemporaryDirectory: () => directory.getPath(),
      runOnce: runOnce,
      mirrors: [],
      packages: [],
      testModules: [],
      notes: [],
      incompleteReasons: [],
    });
  }
}

/** Replaces the path of each buffer's copy in a compile error with that of its file. `copies` is keyed by the latter. */
function restoreOriginalPaths(error: unknown, copies: ReadonlyMap<string, string> | undefined): unknown {
  if (!(error instanceof CompileError) || !copies) return error;
  return new CompileError(
    copies.entries().reduce((message, [path, copy]) => message.replaceAll(copy, () => path), error.message),
  );
}

function linkPair(builds: ScannedBuild[]): Promise<[Analysis, Analysis]> {
  return Promise.all(builds.map((build) => linkBuild(build, builds))) as Promise<[Analysis, Analysis]>;
}

export type { Profiler };
