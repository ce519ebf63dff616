// Compares the behavior and CPU time of a program with and without fixes.
import { join } from "node:path";
import type { Profile, Timing } from "../model/profile.ts";
import type { BuildContext } from "../project/jobs.ts";
import { describeTermination, measureCpuTime } from "./cpu-time.ts";
import { SAMPLES_PER_SECOND } from "./perf.ts";
import { getMedian, getTimingVerdict, MIN_PAIR_COUNT } from "./timing-verdict.ts";
import type { Workload } from "./workload.ts";

export type TimedResult = Awaited<ReturnType<typeof measureCpuTime>>;

/** Calls `use` with the context of a release build, in which `overlay` replaces source files if it is given. */
export type BuildContextRunner = <Result>(
  overlay: BuildContext["overlay"],
  use: (run: BuildContext) => Promise<Result>,
) => Promise<Result>;

const STREAMS = { stdout: "output", stderr: "standard error" } as const;
type Stream = keyof typeof STREAMS;

/** Runs two programs alternately until their times give a verdict. Returns undefined if a run fails. */
export async function timeInTurns(
  runBefore: () => Promise<TimedResult>,
  runAfter: () => Promise<TimedResult>,
): Promise<Omit<Timing, "sameOutput"> | undefined> {
  const [before, after]: [number[], number[]] = [[], []];
  let verdict;
  while ((verdict = getTimingVerdict(before, after)) === undefined) {
    // The order alternates, so that neither program always runs with the caches that the other left.
    const early = before.length % 2 === 1 ? await runAfter() : undefined;
    const [first, second] = [await runBefore(), early ?? (await runAfter())];
    if (!first.succeeded || !second.succeeded) return undefined;
    before.push(first.seconds);
    after.push(second.seconds);
  }
  return { verdict, secondsBefore: getMedian(before), secondsAfter: getMedian(after), runs: before.length };
}

export class TimedRunner {
  readonly notes = new Set<string>();
  private original:
    Promise<{ program: string; sample: TimedResult; deterministicStreams: Stream[] } | undefined> | undefined;
  /** Replaces the progress callback of the build context. */
  onProgress: BuildContext["onProgress"];
  /** The elapsed time of the longest build, and that of all runs, in milliseconds. */
  readonly elapsed = { longestBuild: 0, runs: 0 };
  private originalBuild: Promise<string> | undefined;
  private programCount = 0;
  private readonly workload: Workload;
  private readonly directory: string;
  private readonly withBuildContext: BuildContextRunner;

  constructor(workload: Workload, directory: string, withBuildContext: BuildContextRunner) {
    this.workload = workload;
    this.directory = directory;
    this.withBuildContext = withBuildContext;
  }

  /** Returns the path of the program without fixes, which is built once. */
  getOriginalProgram(): Promise<string> {
    return (this.originalBuild ??= this.buildProgram(undefined));
  }

  /** Like `getOriginalProgram`, but returns undefined if a second run does not repeat the work in `profile`. */
  async getRepeatableProgram(profile: Profile | undefined): Promise<string | undefined> {
    return (await (this.original ??= this.runOriginal(profile)))?.program;
  }

  /** Builds the program with the files of `overlay`, and returns a path that no later build overwrites. */
  async buildProgram(overlay: BuildContext["overlay"]): Promise<string> {
    const directory = join(this.directory, `program-${this.programCount++}`);
    const startTime = Date.now();
    const program = await this.withBuildContext(overlay, (context) =>
      this.workload.build(directory, { ...context, onProgress: this.onProgress ?? context.onProgress }),
    );
    this.elapsed.longestBuild = Math.max(this.elapsed.longestBuild, Date.now() - startTime);
    return program;
  }

  /** Runs `program`, and describes how its behavior differs from the original's. Returns undefined if it does not. */
  async findBehaviorChange(program: string): Promise<string | undefined> {
    const original = await this.original;
    if (!original) return undefined;
    const { name } = this.workload;
    const result = await this.run(program);
    if (!result.succeeded) return `${name} then ends with ${describeTermination(result)}`;
    const changedStream = original.deterministicStreams.find(
      (stream) => result[stream] !== original.sample[stream],
    );
    if (changedStream === undefined) return undefined;
    // Rerun the original: nondeterministic output, such as an elapsed time, can be equal in two runs by chance.
    for (let round = 0; round < MIN_PAIR_COUNT; round++)
      if ((await this.run(original.program))[changedStream] !== original.sample[changedStream]) {
        original.deterministicStreams = this.excludeStream(changedStream, original.deterministicStreams);
        return this.findBehaviorChange(program);
      }
    return `the ${STREAMS[changedStream]} of ${name} is then different`;
  }

  /** Runs two builds of the program alternately. Returns undefined if a run fails. */
  async compareTimes(programBefore: string, programAfter: string): Promise<Timing | undefined> {
    const original = await this.original;
    if (!original) return undefined;
    const times = await timeInTurns(
      () => this.run(programBefore),
      () => this.run(programAfter),
    );
    if (!times) this.notes.add(`One of the timed runs of ${this.workload.name} failed.`);
    return times && { ...times, sameOutput: original.deterministicStreams.includes("stdout") ? true : null };
  }

  private async runOriginal(profile: Profile | undefined): NonNullable<TimedRunner["original"]> {
    const program = await this.getOriginalProgram();
    const [sample, repeatedRun] = [await this.run(program), await this.run(program)];
    const didLessWork = repeatedRun.seconds < (profile?.samples ?? 0) / SAMPLES_PER_SECOND / 3;
    if (!sample.succeeded || !repeatedRun.succeeded || didLessWork) {
      this.notes.add(
        `When it was run again, ${this.workload.name} ${didLessWork ? "did far less work" : "failed"}, so the fixes were not run. Standard input can be read again only from a file.`,
      );
      return undefined;
    }
    let deterministicStreams = Object.keys(STREAMS) as Stream[];
    for (const stream of deterministicStreams)
      if (sample[stream] !== repeatedRun[stream])
        deterministicStreams = this.excludeStream(stream, deterministicStreams);
    return { program, sample, deterministicStreams };
  }

  private excludeStream(stream: Stream, deterministicStreams: Stream[]): Stream[] {
    this.notes.add(
      `The ${STREAMS[stream]} of ${this.workload.name} differs from run to run even without the fixes, so it was not compared.`,
    );
    return deterministicStreams.filter((other) => other !== stream);
  }

  /** Runs `program` once, and normalizes its output. */
  run(program: string): Promise<TimedResult> {
    const { workload, directory } = this;
    return this.withBuildContext(undefined, async (context) => {
      (this.onProgress ?? context.onProgress)?.(`Timing ${workload.name}`);
      const startTime = Date.now();
      const result = await measureCpuTime(
        await workload.getCommand(program, context),
        directory,
        context.tools,
      );
      this.elapsed.runs += Date.now() - startTime;
      return {
        ...result,
        stdout: workload.normalizeOutput(result.stdout),
        stderr: workload.normalizeOutput(result.stderr),
      };
    });
  }
}
