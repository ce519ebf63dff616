// Converts diagnostics to the ranked suggestions that `advise` reports.
import type { AnalysisSnapshot } from "../analysis/snapshot.ts";
import { compareLocations } from "../model/location.ts";
import { compareBySampleFraction, type Profile } from "../model/profile.ts";
import type { AdvisedSite, SuggestedFix, Suggestion } from "../model/results.ts";
import type { Site } from "../model/site.ts";
import { serializeEdit } from "../source/source-change.ts";
import { listChangedLines } from "../source/unified-diff.ts";
import type { Diagnostic, Rule } from "./rule.ts";
import type { RuleResults } from "./run-rules.ts";
import { getPreferredFix, type Fix } from "./support/fix.ts";

/** The outcome of verification for the untimed fix of each diagnostic. */
export interface Verdicts {
  /** Fixes that passed, each with its measured improvement. They also pass when applied together. */
  verified: Map<Diagnostic, string>;
  /** Fixes that do not compile or do not help, each with the reason. Their diagnostics are dropped. */
  rejected: Map<Diagnostic, string>;
  /** Fixes that may be harmful, each with a sentence that says how. Their diagnostics are reported without a fix. */
  unsafe: Map<Diagnostic, string>;
}

/** Returns the fraction of the samples of `profile` that `diagnostic` explains. */
const getSampleFraction = ({ sampleFraction, sites }: Diagnostic, profile: Profile): number =>
  sampleFraction ?? profile.getSampleFraction(sites);

/** Returns true if there is no profile, the rule is a correctness rule, or a sample includes one of the diagnostic's sites. */
export function isRelevantToProfile(
  diagnostic: Diagnostic,
  { category }: Rule,
  { profile }: AnalysisSnapshot,
): boolean {
  return (
    !profile ||
    category === "correctness" ||
    getSampleFraction(diagnostic, profile) > 0 ||
    diagnostic.sites.some((site) => profile.wasSampled(site))
  );
}

export function createAdvisedSite(site: Site, { loops, profile }: AnalysisSnapshot): AdvisedSite {
  return {
    site,
    inLoop: loops.describeEnclosingLoop(site) !== undefined,
    ...(profile && { share: profile.getSampleFraction([site]) }),
  };
}

export function describeFix(fix: Fix, { packages }: AnalysisSnapshot): SuggestedFix {
  const { title, safety, exposes, needsTiming = false, change } = fix;
  const edits = change.edits.map(serializeEdit);
  return {
    description: title,
    safety,
    exposes,
    needsTiming,
    edits,
    getPatch: () => packages.createPatch(change),
    listChangedLines: () => listChangedLines(change),
  };
}

export function createSuggestion(
  diagnostic: Diagnostic,
  rule: Rule,
  snapshot: AnalysisSnapshot,
  verdicts?: Verdicts,
): Suggestion {
  const { subject, message, location, module, sites } = diagnostic;
  const unsafeReason = verdicts?.unsafe.get(diagnostic);
  const fix = unsafeReason === undefined ? getPreferredFix(diagnostic) : undefined;
  const editedFile = (fix?.change.sources[0] ?? location)?.file;
  return {
    rule: {
      name: rule.name,
      description: rule.description,
      isCorrectnessRule: rule.category === "correctness",
    },
    subject,
    location,
    module,
    dependency: editedFile === undefined ? undefined : snapshot.packages.findDependency(editedFile)?.name,
    sites: sites.map((site) => createAdvisedSite(site, snapshot)),
    message: unsafeReason === undefined ? message : `${message} ${unsafeReason}.`,
    fix: fix ? describeFix(fix, snapshot) : null,
    measured: verdicts?.verified.get(diagnostic) ?? null,
    share: snapshot.profile && getSampleFraction(diagnostic, snapshot.profile),
    sampled: snapshot.profile && isRelevantToProfile(diagnostic, rule, snapshot),
  };
}

const countLoopSites = ({ sites }: Suggestion): number => sites.filter(({ inLoop }) => inLoop).length;

/** Orders suggestions with the most important first. */
export function compareSuggestions(a: Suggestion, b: Suggestion): number {
  return (
    compareBySampleFraction(a, b) ||
    Number(b.rule.isCorrectnessRule) - Number(a.rule.isCorrectnessRule) ||
    Number(b.sampled ?? true) - Number(a.sampled ?? true) ||
    (a.rule.isCorrectnessRule
      ? 0
      : countLoopSites(b) - countLoopSites(a) || b.sites.length - a.sites.length) ||
    compareLocations(a.location, b.location)
  );
}

/** Returns a suggestion for each of `results` whose fix was not rejected. */
export function listSuggestions(
  results: RuleResults,
  snapshot: AnalysisSnapshot,
  verdicts: Verdicts | undefined,
): Suggestion[] {
  return [...results]
    .filter(([diagnostic]) => !verdicts?.rejected.has(diagnostic))
    .map(([diagnostic, rule]) => createSuggestion(diagnostic, rule, snapshot, verdicts));
}
