import type { TimedRunner } from "../profile/timed-runner.ts";

/** The cost of a search, apart from its timed runs, in clean release builds. */
const MAX_BUILD_COUNT = 10;
/** One build of a candidate, and the proof of the best candidate, in the same unit. */
const TRIAL_BUILD_COUNT = 3;
/** A small program builds so fast that the start-up of each tool would use up the budget. */
const MIN_BUDGET_MILLISECONDS = 60_000;

/** Limits the elapsed time of a search. The longest build that it has seen stands for a clean one, which takes no less. */
export class SearchBudget {
  private readonly runner: Pick<TimedRunner, "elapsed">;
  private readonly startTime: number;

  /** `startTime` is that of the command, in milliseconds since the epoch. */
  constructor(runner: Pick<TimedRunner, "elapsed">, startTime: number) {
    this.runner = runner;
    this.startTime = startTime;
  }

  /** Whether another candidate can be built and proven, after other work that costs `extraBuildCount` builds. */
  allowsTrial(extraBuildCount = 0): boolean {
    const { longestBuild, runs } = this.runner.elapsed;
    const spent = Date.now() - this.startTime - runs;
    const budget = Math.max(MIN_BUDGET_MILLISECONDS, MAX_BUILD_COUNT * longestBuild);
    return spent + (TRIAL_BUILD_COUNT + extraBuildCount) * longestBuild <= budget;
  }
}
