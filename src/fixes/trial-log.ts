// Collects the trials of a search, and adds them to the suggestions that they belong to.
import { getLocationKey } from "../model/location.ts";
import type { Timing } from "../model/profile.ts";
import { isAboutAsFast } from "./search.ts";
import type { FixTrial, Suggestion } from "../model/results.ts";

const getKey = ({ rule, subject, location }: Suggestion): string =>
  `${rule.name} ${subject} ${location && getLocationKey(location)}`;

/** Returns the value of `measured` for a fix that was timed. */
export function describeCpuTimes(timing: Timing | undefined): string | null {
  const format = (seconds: number): number => Number(seconds.toPrecision(3));
  return timing ? `CPU time ${format(timing.secondsBefore)} s → ${format(timing.secondsAfter)} s` : null;
}

export class TrialLog {
  /** By finding. A finding that appears only once other fixes are applied has no other suggestion. */
  private readonly entries = new Map<string, { suggestion: Suggestion; trials: Map<string, FixTrial> }>();

  /** Records `trial` for the finding `suggestion`. It replaces an earlier trial with the same `candidateKey`. */
  record(suggestion: Suggestion, candidateKey: string, trial: FixTrial): void {
    const entry = this.entries.getOrInsert(getKey(suggestion), { suggestion, trials: new Map() });
    entry.trials.set(candidateKey, trial);
  }

  /** Returns `suggestions` with their trials, and the findings that only the search saw. `finalSeconds` is the time with all kept fixes. */
  addTrials(suggestions: Suggestion[], finalSeconds = Infinity): Suggestion[] {
    const keys = new Set(suggestions.map(getKey));
    const added = [...this.entries].flatMap(([key, { suggestion }]) => (keys.has(key) ? [] : suggestion));
    return [...suggestions, ...added].map((suggestion) => {
      const recorded = [...(this.entries.get(getKey(suggestion))?.trials.values() ?? [])];
      const hasKept = recorded.some(({ outcome }) => outcome === "kept");
      // Later safe fixes can reach the time of an unsafe candidate that was ahead of the first.
      const trials = recorded.map((trial): FixTrial =>
        hasKept &&
        trial.outcome === "withheld" &&
        isAboutAsFast(finalSeconds, trial.timing?.secondsAfter ?? 0)
          ? { ...trial, outcome: "outranked" }
          : trial,
      );
      if (trials.length === 0) return suggestion;
      const chosen =
        trials.find(({ outcome }) => outcome === "kept") ??
        trials.find(({ outcome }) => outcome === "withheld");
      return {
        ...suggestion,
        trials,
        fix: chosen ?? null,
        timing: chosen?.timing,
        measured: describeCpuTimes(chosen?.timing),
      };
    });
  }
}
