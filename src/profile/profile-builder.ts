import { SilDispatchError } from "../base/errors.ts";
import type { Analysis } from "../model/analysis.ts";
import type { Frame, FrameClassification, Profile } from "../model/profile.ts";
import type { Site } from "../model/site.ts";
import { CallLineValidator, isDifferentProgram } from "./source-validation.ts";
import { attributeSample, type Attribution } from "./attribution.ts";
import { getCallerKey } from "./call-chains.ts";
import { listStackEnds, TruncatedStackEstimator } from "./truncated-stacks.ts";
import { FrameResolver, type ResolvedFrame } from "./frame-resolver.ts";
import { computeSampleFractions } from "./sample-fractions.ts";
import { Timeline } from "./timeline.ts";
import { getLineKey } from "../model/location.ts";

interface ProcessSamples {
  sampleCount: number;
  weights: Map<Attribution, number>;
}

const sumWeights = (processes: Iterable<ProcessSamples>): number =>
  [...processes].flatMap(({ weights }) => [...weights.values()]).reduce((sum, weight) => sum + weight, 0);

/**
 * Builds a `Profile` from a stream of samples. Memory use grows with the amount of sampled code, not the sample
 * count.
 */
export class ProfileBuilder {
  readonly timeline = new Timeline();
  private readonly frames: FrameResolver;
  private readonly callLineValidator = new CallLineValidator();
  private readonly truncatedStacks = new TruncatedStackEstimator();
  private readonly attributions = new Map<string, Attribution>();
  private readonly processes = new Map<string, ProcessSamples>();
  private readonly siteIds = new Map<Site, number>();
  private readonly analysis: Analysis;

  constructor(analysis: Analysis, classifyFrame: (frame: Frame) => FrameClassification) {
    this.analysis = analysis;
    this.frames = new FrameResolver(analysis, classifyFrame);
  }

  /** The frames added so far that have a location in the user's sources. */
  get userFrames(): ResolvedFrame[] {
    return [...this.frames.resolvedFrames.values()].filter(({ location }) => location);
  }

  /** Returns the attribution of `frames`, which lists the leaf first. Equal attributions are interned. */
  attributeStack(frames: readonly Frame[]): Attribution {
    const stack = frames.map((frame) => this.frames.resolveFrame(frame));
    this.callLineValidator.addStack(stack);
    const attribution = attributeSample(stack);
    if (!attribution.caller && attribution.sites.length === 0) attribution.stackEnds = listStackEnds(stack);
    const { sites, entrySites, genericEntry, callers, caller, callee, ...flags } = attribution;
    const getSiteIds = (siteList: Site[]): number[] =>
      siteList.map((site) => this.siteIds.getOrInsertComputed(site, () => this.siteIds.size));
    const key = [
      getSiteIds(sites),
      getSiteIds(entrySites),
      genericEntry?.genericFunction.symbol,
      getSiteIds(genericEntry?.sites ?? []),
      genericEntry?.caller?.display,
      callers.map(getCallerKey),
      caller?.id,
      callee?.name?.display,
      Object.values(flags),
    ].join("|");
    const interned = this.attributions.getOrInsertComputed(key, () => attribution);
    if (caller) this.truncatedStacks.addCompleteStack(stack, interned);
    return interned;
  }

  addSample(attribution: Attribution, process: string, weight: number): void {
    const histogram = this.processes.getOrInsertComputed(process, () => ({
      sampleCount: 0,
      weights: new Map(),
    }));
    histogram.sampleCount++;
    histogram.weights.set(attribution, (histogram.weights.get(attribution) ?? 0) + weight);
  }

  /** The number of samples added so far, across all processes. */
  get sampleCount(): number {
    return [...this.processes.values()].reduce((sum, { sampleCount }) => sum + sampleCount, 0);
  }

  /**
   * Returns the profile. Processes that ran no user code, such as a shell or the compiler under `swift run`, count
   * only in `otherProcessesShare`. Throws, with `hint` in the message, if the samples are from other code.
   * `isSourceVerified` skips the comparison of function names and call lines with the sources.
   */
  buildProfile(profileName: string, hint: string, isSourceVerified: boolean): Profile {
    const userProcesses = [...this.processes.values()].filter(({ weights }) =>
      [...weights.keys()].some(({ caller }) => caller),
    );
    if (this.sampleCount === 0) throw new SilDispatchError(`${profileName} has no samples of running code.`);
    const { userFrames } = this;
    if (userFrames.length === 0 || (!isSourceVerified && isDifferentProgram(userFrames, this.analysis)))
      throw new SilDispatchError(
        `The samples in ${profileName} are not on the lines of these sources. ${hint}`,
      );
    if (!isSourceVerified) this.callLineValidator.requireMatchingLines(this.analysis.sites, profileName);
    const weights = new Map<Attribution, number>();
    for (const [attribution, weight] of userProcesses.flatMap((process) => [...process.weights]))
      weights.set(attribution, (weights.get(attribution) ?? 0) + weight);
    const sampledFunctions = new Set(
      [...this.frames.resolvedFrames.values()].flatMap(({ name, isUserCode }) =>
        isUserCode && name ? name.display : [],
      ),
    );
    const sampledLines = new Set(userFrames.map(({ location }) => getLineKey(location)));
    const samples = userProcesses.reduce((sum, { sampleCount }) => sum + sampleCount, 0);
    const otherProcessesShare = Math.max(
      0,
      1 - sumWeights(userProcesses) / sumWeights(this.processes.values()),
    );
    const fractions = computeSampleFractions(
      this.truncatedStacks.redistribute(weights),
      samples,
      otherProcessesShare,
    );
    return {
      ...fractions,
      samples,
      otherProcessesShare,
      wallClock: this.timeline.getWallClock(),
      wasSampled: (site) =>
        sampledFunctions.has(site.sourceFunction.name.display) ||
        sampledLines.has(getLineKey(site.location)) ||
        fractions.getSampleFraction([site]) > 0,
      notes: [],
    };
  }
}
