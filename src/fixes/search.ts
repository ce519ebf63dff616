// Chooses among candidate fixes by measurement: the hottest finding first, and a new profile after each gain.
import type { Timing } from "../model/profile.ts";
import type { FixTrial } from "../model/results.ts";

/** A smaller finding cannot give a gain that timing distinguishes from noise. */
const MIN_SAMPLE_FRACTION = 0.02;
/** Among the candidates within this ratio of the best time, the one that exposes least is kept. */
const TIE_RATIO = 1.1;
/** In a short run, times that differ by less than this also count as equal. */
const TIE_SECONDS = 0.005;
/** A candidate that gained nothing is tried again once the program has become this much faster. */
const RETRY_SPEEDUP = 2;

export interface SearchCandidate {
  /** Identifies the candidate in every state of the search. */
  key: string;
  /** False for a candidate that is measured and reported, but must not be applied. */
  isAllowed: boolean;
  /** A lower rank exposes less to clients. */
  exposureRank: number;
}

export interface Finding<Candidate> {
  /** Undefined without a profile. */
  sampleFraction: number | undefined;
  candidates: Candidate[];
}

/** A timing, or why the program with the candidates could not be timed. */
export type Measurement =
  { timing: Timing; failure?: undefined } | { timing?: Timing | undefined; failure: string };

export type Trial = Pick<FixTrial, "outcome" | "timing" | "failure" | "isJoint">;

/** The program in its current state, which includes the candidates that were applied so far. */
export interface SearchSpace<Candidate> {
  /** Returns the findings of the current state, hottest first. */
  listFindings(): Finding<Candidate>[];
  /** Whether the search can afford to build and prove another candidate. */
  hasBudget(): boolean;
  /** Times the program with `candidates` against the current program. */
  measure(candidates: Candidate[]): Promise<Measurement>;
  /** Returns why `candidates` fail their proof, or undefined if they pass. */
  verify(candidates: Candidate[]): Promise<string | undefined>;
  /** Is called before `apply`, and again whenever the outcome of `candidate` changes. */
  record(candidate: Candidate, trial: Trial): void;
  /** Makes the program with `candidates` the current one, and profiles it. */
  apply(candidates: Candidate[]): Promise<void>;
}

const getTimeRatio = ({ secondsAfter, secondsBefore }: Timing): number => secondsAfter / secondsBefore;
export const isAboutAsFast = (seconds: number, bestSeconds: number): boolean =>
  seconds <= Math.max(TIE_RATIO * bestSeconds, bestSeconds + TIE_SECONDS);
export const isHot = ({ sampleFraction = 1 }: Finding<unknown>): boolean =>
  sampleFraction >= MIN_SAMPLE_FRACTION;
const isGain = (measurement: Measurement | undefined): measurement is { timing: Timing } =>
  measurement?.failure === undefined && measurement?.timing.verdict === "faster";

interface Gain<Candidate> {
  candidate: Candidate;
  timing: Timing;
}

/** Returns the element of `gains` that exposes least among those that are about as fast as the best, or the first of those. */
function selectBest<Candidate extends SearchCandidate>(
  gains: Gain<Candidate>[],
): Gain<Candidate> | undefined {
  const bestRatio = Math.min(...gains.map(({ timing }) => getTimeRatio(timing)));
  return gains
    .filter(({ timing }) => isAboutAsFast(timing.secondsAfter, bestRatio * timing.secondsBefore))
    .sort((a, b) => a.candidate.exposureRank - b.candidate.exposureRank)[0];
}

class FixSearch<Candidate extends SearchCandidate> {
  isTruncated = false;
  private readonly space: SearchSpace<Candidate>;
  /** By candidate key, the last measurement and the value of `speedup` at that time. */
  private readonly attempts = new Map<string, Measurement & { speedup: number }>();
  /** The speed of the current program, relative to the original. */
  private speedup = 1;

  constructor(space: SearchSpace<Candidate>) {
    this.space = space;
  }

  /** Applies the best candidate of the hottest finding that has a gain. Returns false if there is none. */
  async applyNext(): Promise<boolean> {
    const findings = this.space.listFindings().filter(isHot);
    for (const finding of findings) if (await this.applyBestCandidate(finding)) return true;
    return this.applyJointCandidates(findings);
  }

  private isUntried({ key }: Candidate): boolean {
    const attempt = this.attempts.get(key);
    const isNoise = attempt?.failure === undefined && attempt?.timing.verdict === "noise";
    return !attempt || (isNoise && this.speedup >= RETRY_SPEEDUP * attempt.speedup);
  }

  /** Returns undefined once the budget is spent. */
  private async measure(candidates: Candidate[]): Promise<Measurement | undefined> {
    this.isTruncated = !this.space.hasBudget();
    return this.isTruncated ? undefined : this.space.measure(candidates);
  }

  private async applyBestCandidate({ candidates, sampleFraction = 1 }: Finding<Candidate>): Promise<boolean> {
    const { space } = this;
    const gains: Gain<Candidate>[] = [];
    const failures = new Map<Gain<Candidate>, string | undefined>();
    const selectVerified = async (options: Gain<Candidate>[]): Promise<Gain<Candidate> | undefined> => {
      const best = selectBest(options.filter((gain) => failures.get(gain) === undefined));
      if (!best || failures.has(best)) return best;
      failures.set(best, await space.verify([best.candidate]));
      return selectVerified(options);
    };
    const untried = candidates
      .filter((other) => this.isUntried(other))
      .sort((a, b) => a.exposureRank - b.exposureRank);
    let sufficient: Gain<Candidate> | undefined;
    for (const candidate of untried) {
      if (sufficient && candidate.exposureRank > sufficient.candidate.exposureRank) {
        space.record(candidate, { outcome: "skipped" });
        continue;
      }
      const measurement = await this.measure([candidate]);
      if (!measurement) break;
      this.attempts.set(candidate.key, { ...measurement, speedup: this.speedup });
      if (!isGain(measurement)) {
        space.record(candidate, { ...measurement, outcome: measurement.failure ? "failed" : "no-gain" });
        continue;
      }
      const gain = { candidate, timing: measurement.timing };
      gains.push(gain);
      // This gain would win even against a candidate that removed all of the time of the finding.
      const isSufficient =
        getTimeRatio(gain.timing) <= TIE_RATIO * Math.max(1 - sampleFraction, MIN_SAMPLE_FRACTION);
      if (candidate.isAllowed && isSufficient) sufficient ??= await selectVerified([gain]);
    }
    const kept = await selectVerified(gains.filter(({ candidate }) => candidate.isAllowed));
    const withheld = await selectVerified(
      gains.filter((gain) => !gain.candidate.isAllowed && (!kept || selectBest([kept, gain]) === gain)),
    );
    for (const gain of gains) {
      const failure = failures.get(gain);
      const outcome =
        gain === kept ? "kept" : gain === withheld ? "withheld" : failure ? "failed" : "outranked";
      space.record(gain.candidate, { outcome, timing: gain.timing, failure });
    }
    if (kept) await this.apply([kept.candidate], kept.timing);
    return kept !== undefined;
  }

  /** Some candidates gain only together. Tries one of each finding, and then leaves out those that are not needed. */
  private async applyJointCandidates(findings: Finding<Candidate>[]): Promise<boolean> {
    const listWithVerdicts = (...verdicts: (Timing["verdict"] | undefined)[]): Candidate[] =>
      findings.flatMap(
        ({ candidates }) =>
          candidates.find(({ key, isAllowed }) => {
            const attempt = this.attempts.get(key);
            return isAllowed && attempt?.failure === undefined && verdicts.includes(attempt?.timing.verdict);
          }) ?? [],
      );
    // The first group omits the candidates that are slower alone, whose loss can hide the gain.
    const [neutral, all] = [listWithVerdicts("noise"), listWithVerdicts("noise", "slower")];
    for (let group of neutral.length < all.length ? [neutral, all] : [all]) {
      const measurement = group.length > 1 ? await this.measure(group) : undefined;
      if (!isGain(measurement)) continue;
      let { timing } = measurement;
      for (const candidate of group) {
        const others = group.filter((other) => other !== candidate);
        const reduced = others.length > 1 ? await this.measure(others) : undefined;
        const lostGain = isGain(reduced) ? getTimeRatio(reduced.timing) - getTimeRatio(timing) : Infinity;
        if (isGain(reduced) && lostGain < MIN_SAMPLE_FRACTION) [group, timing] = [others, reduced.timing];
      }
      if ((await this.space.verify(group)) !== undefined) continue;
      for (const candidate of group) {
        this.attempts.set(candidate.key, { timing, speedup: this.speedup });
        this.space.record(candidate, { outcome: "kept", timing, isJoint: true });
      }
      await this.apply(group, timing);
      return true;
    }
    return false;
  }

  private async apply(candidates: Candidate[], timing: Timing): Promise<void> {
    this.speedup /= getTimeRatio(timing);
    await this.space.apply(candidates);
  }
}

/** Applies candidates to `space` until none gains. `isTruncated` is true if the budget ended the search. */
export async function searchFixes<Candidate extends SearchCandidate>(
  space: SearchSpace<Candidate>,
): Promise<{ isTruncated: boolean }> {
  const search = new FixSearch(space);
  while (await search.applyNext());
  return { isTruncated: search.isTruncated };
}
