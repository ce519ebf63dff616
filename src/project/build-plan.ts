import { statSync } from "node:fs";
import { addToGroup } from "../base/grouping.ts";
import type { CompileResult, CompileJob, Language, BuildContext, Unit } from "./jobs.ts";
import type { Scheduler } from "./scheduler.ts";

/** The jobs that a driver gave for one build, and how to run them. */
export interface BuildPlan {
  jobs: (CompileJob | Unit)[];
  run: BuildContext;
  /** The language of the units in `jobs`, which the user saved. */
  savedLanguage: Language;
  compile: (job: CompileJob, run: BuildContext, imported: CompileResult[]) => Promise<CompileResult>;
}

/**
 * Returns, for each job, the source bytes on the longest chain of jobs that starts with it. Starting the longest
 * chains first shortens the build.
 */
function computePriorities(jobs: CompileJob[]): Map<CompileJob, number> {
  const importers = new Map<CompileJob, CompileJob[]>(jobs.map((job) => [job, []]));
  for (const job of importers.keys())
    for (const imported of job.imports ?? []) addToGroup(importers, imported, job);
  const priorities = new Map<CompileJob, number>();
  const getPriority = (job: CompileJob): number =>
    priorities.getOrInsertComputed(job, () => {
      const sizes = job.sources.map((file) => statSync(file, { throwIfNoEntry: false })?.size ?? 0);
      const importerPriorities = (importers.get(job) ?? []).map(getPriority);
      return sizes.reduce((sum, size) => sum + size, 1) + Math.max(0, ...importerPriorities);
    });
  for (const job of importers.keys()) getPriority(job);
  return priorities;
}

/**
 * Compiles each job after those of its imports, and passes each output file to `read` while others still compile.
 * After a failure no more jobs start, and those in progress end before it is thrown.
 */
export async function executePlan<Result>(
  { jobs, run, savedLanguage, compile }: BuildPlan,
  scheduler: Scheduler,
  read: (unit: Unit, language: Language) => Promise<Result>,
): Promise<Result[]> {
  const failure = new AbortController();
  const runUnlessFailed = async <Value>(task: () => Promise<Value>): Promise<Value> => {
    failure.signal.throwIfAborted();
    return task().catch((error: unknown) => {
      failure.abort(error);
      throw error;
    });
  };
  const compiles = new Map<CompileJob, Promise<CompileResult>>();
  const priorities = computePriorities(jobs.flatMap((job) => ("path" in job ? [] : job)));
  const startJob = (job: CompileJob): Promise<CompileResult> =>
    compiles.getOrInsertComputed(job, async () => {
      const imported = await Promise.all((job.imports ?? []).map(startJob));
      return scheduler.schedule(
        () => runUnlessFailed(() => compile(job, run, imported)),
        run.signal,
        priorities.get(job),
      );
    });
  // A job starts as soon as it is scheduled if a core is free, so the order of scheduling matters too.
  for (const [job] of [...priorities].sort(([, a], [, b]) => b - a)) void startJob(job);
  const reads = jobs.map(async (job) => {
    const [units, language] =
      "path" in job ? [[job], savedLanguage] : [(await startJob(job)).units, job.language];
    const results: Result[] = [];
    for (const unit of units) results.push(await runUnlessFailed(() => read(unit, language)));
    return results;
  });
  await Promise.allSettled([...compiles.values(), ...reads]);
  failure.signal.throwIfAborted();
  return (await Promise.all(reads)).flat();
}
