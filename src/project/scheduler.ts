import { addAbortListener, setMaxListeners } from "node:events";
import { availableParallelism } from "node:os";
import PQueue from "p-queue";

/** Limits the compiles and scans of all the builds of one host to one for each core. */
export class Scheduler {
  private readonly queue = new PQueue({ concurrency: availableParallelism() });

  /**
   * Runs `task` once a core is free, before any queued task with a lower `priority`. If `signal` is aborted before
   * then, rejects at once and never runs it.
   */
  async schedule<Result>(
    task: () => Promise<Result>,
    signal: AbortSignal | undefined,
    priority = 0,
  ): Promise<Result> {
    const start = Promise.withResolvers<void>();
    const result = this.queue.add(
      () => {
        start.resolve();
        signal?.throwIfAborted();
        return task();
      },
      { priority },
    );
    // If the task is aborted in the queue, nothing awaits `result`.
    result.catch(() => {});
    await waitUnlessAborted(start.promise, signal);
    return result;
  }
}

/** Settles as `promise` does, or rejects with the reason of `signal` if that is aborted first. */
export async function waitUnlessAborted<Result>(
  promise: Promise<Result>,
  signal: AbortSignal | undefined,
): Promise<Result> {
  signal?.throwIfAborted();
  const abort = Promise.withResolvers<never>();
  using _listener = signal && addAbortListener(signal, () => abort.reject(signal.reason));
  return await Promise.race([promise, abort.promise]);
}

type Task<Result> = (signal: AbortSignal) => Promise<Result>;

/**
 * Runs `tasks` concurrently. The first failure aborts the signal of the others, and is thrown once all have
 * ended, so that each has removed its temporary files.
 */
export async function runConcurrently<Result>(
  tasks: Task<Result>[],
  signal: AbortSignal | undefined,
): Promise<Result[]> {
  const failure = new AbortController();
  const combinedSignal = AbortSignal.any(signal ? [signal, failure.signal] : [failure.signal]);
  // Every compile and scan of a build listens to this signal.
  setMaxListeners(0, combinedSignal);
  const results = tasks.map((task) => task(combinedSignal));
  await Promise.all(results.map((result) => result.catch((error: unknown) => failure.abort(error))));
  failure.signal.throwIfAborted();
  return Promise.all(results);
}
