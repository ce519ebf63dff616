import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { SilDispatchError } from "../base/errors.ts";
import { isRegularFile } from "../base/paths.ts";
import type { Analysis } from "../model/analysis.ts";
import type { Profile } from "../model/profile.ts";
import type { Input } from "../project/input.ts";
import type { ProfileOptions } from "../project/options.ts";
import { findFetchingProject } from "../project/scope.ts";
import { ProfileBuilder } from "./profile-builder.ts";
import { requirePerf } from "./perf.ts";
import { readProfile, detectProfileFormat } from "./read-profile.ts";
import { profileProgram } from "./sample-run.ts";
import { TimedRunner, type BuildContextRunner } from "./timed-runner.ts";
import { openWorkload } from "./open-workload.ts";
import type { Workload } from "./workload.ts";

/** Throws if the program was built from a checkout in the package's `.build` that differs from the analyzed one. */
function requireSameCheckouts(
  { userFrames }: ProfileBuilder,
  { files }: Analysis,
  profileName: string,
): void {
  for (const [compiledFile = "", file] of new Map(
    userFrames.map(({ frame, location }) => [frame.file, location?.file]),
  )) {
    if (file === undefined || findFetchingProject(file) === undefined || !isRegularFile(compiledFile))
      continue;
    if (files.readBytes(file)?.equals(readFileSync(compiledFile)) === false)
      throw new SilDispatchError(
        `${profileName} is of another version of ${file} than the package resolves to. Build the program again, and record it again.`,
      );
  }
}

export interface ProfilerOptions extends ProfileOptions {
  /** Whether a workload that cannot be sampled is accepted, because timing it is of use without a profile. */
  isProfileOptional?: boolean | undefined;
}

/** Records the profile for `--run` or `--test`, or reads the one for `--profile`. */
export class Profiler {
  /** Undefined if the profile is read from a file. */
  readonly workload: Workload | undefined;
  /** Why `workload` cannot be sampled. Set only with `isProfileOptional`. */
  samplingError: string | undefined;
  private runCount = 0;
  private readonly file: string;
  private readonly startTime = Date.now();
  private readonly withBuildContext: BuildContextRunner;

  private constructor(workload: Workload | undefined, file: string, withBuildContext: BuildContextRunner) {
    this.workload = workload;
    this.file = file;
    this.withBuildContext = withBuildContext;
  }

  /** Creates a profiler. Throws for invalid options or missing tools, before anything is compiled. */
  static open(
    options: ProfilerOptions,
    input: Input,
    withBuildContext: BuildContextRunner,
  ): Promise<Profiler> {
    const { profile: file = "" } = options;
    return withBuildContext(undefined, async (context) => {
      const workload = await openWorkload(options, input, context);
      if (!workload && (await detectProfileFormat(file)) === "perf") await requirePerf(context.tools, false);
      const profiler = new Profiler(workload, file, withBuildContext);
      await workload?.requireSampling(context.tools).catch((error: unknown) => {
        if (!options.isProfileOptional || !(error instanceof SilDispatchError)) throw error;
        profiler.samplingError = error.message;
      });
      return profiler;
    });
  }

  /** Returns undefined if there is a `samplingError`. `getProgram` supplies a build of the workload that matches `analysis`. */
  async getProfile(analysis: Analysis, getProgram?: () => Promise<string>): Promise<Profile | undefined> {
    const { workload } = this;
    if (this.samplingError !== undefined) return undefined;
    if (!analysis.createFrameClassifier || analysis.builds.some(({ stage }) => stage === "raw"))
      throw new SilDispatchError(
        "A profile samples optimized code, so the input must be the sources or the SIL of -emit-sil -O.",
      );
    const builder = new ProfileBuilder(analysis, analysis.createFrameClassifier());
    return this.withBuildContext(undefined, async (run) => {
      const readContext = {
        builder,
        tools: run.tools,
        isOptimized: analysis.hasOverheads,
        signal: run.signal,
      };
      if (!workload) {
        run.onProgress?.(`Reading ${this.file}`);
        const profile = await readProfile(this.file, readContext);
        requireSameCheckouts(builder, analysis, this.file);
        return profile;
      }
      const directory = await run.getTemporaryDirectory();
      const program = await (getProgram?.() ?? workload.build(join(directory, "program"), run));
      const modifiedFile = analysis.builds
        .flatMap(({ sources }) => sources)
        .find((file) => Math.floor(statSync(file, { throwIfNoEntry: false })?.ctimeMs ?? 0) > this.startTime);
      if (modifiedFile !== undefined)
        throw new SilDispatchError(`${modifiedFile} changed during the build. Run the command again.`);
      run.onProgress?.(`Running ${workload.name}`);
      return profileProgram(
        await workload.getCommand(program, run),
        workload,
        directory,
        readContext,
        this.runCount++ === 0,
      );
    });
  }

  /** Returns a runner that times fixes on the profiled program, or undefined if the profile came from `--profile`. */
  createTimedRunner(directory: string): TimedRunner | undefined {
    return this.workload && new TimedRunner(this.workload, directory, this.withBuildContext);
  }
}
