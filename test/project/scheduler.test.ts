import { getEventListeners, once } from "node:events";
import { availableParallelism } from "node:os";
import { setImmediate } from "node:timers/promises";
import { expect, test, vi } from "vitest";
import { runConcurrently, Scheduler } from "../../src/project/scheduler.ts";

const CORE_COUNT = availableParallelism();

/** Schedules `count` tasks, each of which runs until the test settles it. */
function schedulePendingTasks(scheduler: Scheduler, count: number, signal?: AbortSignal) {
  return Array.from({ length: count }, () => {
    const { promise, resolve, reject } = Promise.withResolvers();
    const run = vi.fn<() => Promise<unknown>>(() => promise);
    return { run, resolve, reject, result: scheduler.schedule(run, signal) };
  });
}

test("one task runs for each core, and a queued task starts when another succeeds or fails", async () => {
  const tasks = schedulePendingTasks(new Scheduler(), CORE_COUNT + 3);
  const expectStartedCount = async (count: number) => {
    await setImmediate();
    expect(tasks.map(({ run }) => run.mock.calls.length)).toEqual(tasks.map((_, index) => +(index < count)));
  };
  await expectStartedCount(CORE_COUNT);
  tasks[0].resolve("result");
  expect(await tasks[0].result).toBe("result");
  await expectStartedCount(CORE_COUNT + 1);
  tasks[1].reject(new Error("task failed"));
  await expect(tasks[1].result).rejects.toThrow("task failed");
  await expectStartedCount(CORE_COUNT + 2);
});

test.for(["before it is scheduled", "while it is queued"])(
  "a task that is aborted %s rejects without waiting for a core, and never runs",
  async (time) => {
    const [scheduler, controller, reason] = [new Scheduler(), new AbortController(), new Error("aborted")];
    const runningTasks = schedulePendingTasks(scheduler, CORE_COUNT);
    if (time === "before it is scheduled") controller.abort(reason);
    const [abortedTask] = schedulePendingTasks(scheduler, 1, controller.signal);
    const laterResult = scheduler.schedule(async () => "result", undefined);
    controller.abort(reason);
    await expect(Promise.race([abortedTask.result, setImmediate("pending")])).rejects.toBe(reason);
    for (const { resolve } of runningTasks) resolve(undefined);
    expect(await laterResult).toBe("result");
    expect(abortedTask.run).not.toHaveBeenCalled();
  },
);

test("an abort does not settle a running task, which may still have to clean up", async () => {
  const controller = new AbortController();
  const [task] = schedulePendingTasks(new Scheduler(), 1, controller.signal);
  await setImmediate();
  expect(getEventListeners(controller.signal, "abort")).toEqual([]);
  controller.abort();
  expect(await Promise.race([task.result, setImmediate("pending")])).toBe("pending");
  task.resolve("result");
  expect(await task.result).toBe("result");
});

test("runConcurrently returns the results in the order of its tasks", async () => {
  expect(await runConcurrently([() => setImmediate(1), async () => 2], undefined)).toEqual([1, 2]);
});

test("runConcurrently aborts the other tasks on a failure, and throws it after they have ended", async () => {
  const [failure, onCleanup] = [new Error("task failed"), vi.fn<() => void>()];
  const runUntilAborted = async (signal: AbortSignal) => {
    await once(signal, "abort");
    await setImmediate();
    onCleanup();
    throw new Error("later failure");
  };
  await expect(runConcurrently([runUntilAborted, () => Promise.reject(failure)], undefined)).rejects.toBe(
    failure,
  );
  expect(onCleanup).toHaveBeenCalledOnce();
});
