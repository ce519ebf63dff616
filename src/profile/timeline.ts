// Measures the elapsed time of a recording, and the time in which no thread ran.
import type { Profile } from "../model/profile.ts";

/** Assumed upper bound on a sample's period, for events that count cycles and not nanoseconds. */
const MAX_PERIOD_SECONDS = 0.05;
/** Timestamps that are out of order by more than this invalidate the measurement. */
const REORDER_TOLERANCE_SECONDS = 0.05;

/** `runnable` includes a preempted thread, so that a busy machine does not count as waiting. */
export type ThreadState = "runnable" | "blocked" | "created" | "exited";

/** Accumulates a recording's events in time order. All times are in seconds. */
export class Timeline {
  /** Whether the recording has context switches, which distinguish blocking from preemption. */
  hasContextSwitches = false;
  private isValid = true;
  private startTime: number | undefined;
  private endTime = 0;
  private sampledUntil = 0;
  private sampledSeconds = 0;
  private waitingSeconds = 0;
  private readonly runnableThreads = new Set<string>();
  private readonly exitedThreads = new Set<string>();

  /** Extends the recording to `time`. */
  advanceTo(time: number): void {
    if (this.startTime === undefined) this.startTime = this.endTime = this.sampledUntil = time;
    if (time < this.endTime - REORDER_TOLERANCE_SECONDS) this.isValid = false;
    if (time <= this.endTime) return;
    if (this.runnableThreads.size === 0) this.waitingSeconds += time - this.endTime;
    this.endTime = time;
  }

  /** Records that some thread ran for `period` before `time`. Overlapping samples count once. */
  addSample(time: number | undefined, period = MAX_PERIOD_SECONDS): void {
    if (time === undefined) {
      this.isValid = false;
      return;
    }
    this.advanceTo(time);
    this.sampledSeconds += Math.min(period, Math.max(0, time - this.sampledUntil));
    this.sampledUntil = Math.max(time, this.sampledUntil);
  }

  /** Sets the state of `thread` from the latest time on. Events after its exit are ignored until its ID is reused. */
  setThreadState(thread: string, state: ThreadState): void {
    if (state === "created") this.exitedThreads.delete(thread);
    if (state === "exited") this.exitedThreads.add(thread);
    if (state === "blocked" || this.exitedThreads.has(thread)) this.runnableThreads.delete(thread);
    else this.runnableThreads.add(thread);
  }

  /** Returns undefined if the recording has no usable timestamps. */
  getWallClock(): Profile["wallClock"] {
    if (!this.isValid || this.startTime === undefined || this.endTime === this.startTime) return undefined;
    const seconds = this.endTime - this.startTime;
    return this.hasContextSwitches
      ? { seconds, waitingSeconds: this.waitingSeconds }
      : { seconds, unsampledSeconds: Math.max(0, seconds - this.sampledSeconds) };
  }
}
