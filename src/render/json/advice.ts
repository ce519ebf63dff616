import { sortGroupsBySize } from "../../base/grouping.ts";
import type { Timing } from "../../model/profile.ts";
import type { AdviceResult, AdvisedSite, FixTrial, SuggestedFix, Suggestion } from "../../model/results.ts";
import type { Advice, AdviceReport, DependencyPatch, Edit } from "../../model/schemas/advice.ts";
import { getSubject } from "../../model/site.ts";
import { omitUndefined, serializeContext, serializeLocation, serializeProfile } from "./common.ts";

/** Maximum length of `callees` in an `unfixable` group, which lists the most frequent callees. */
const LISTED_CALLEE_COUNT = 3;

function serializeSite({ site, inLoop, share }: AdvisedSite): Advice["sites"][number] {
  return {
    location: serializeLocation(site.location),
    caller: site.sourceFunction.name.display,
    subject: getSubject(site),
    inLoop,
    ...omitUndefined({ share }),
  };
}

function serializeEdit({ file, line, column, remove, insert }: Edit): Edit {
  return { file, line, column, remove, insert };
}

function serializeFix({ description, safety, exposes, edits }: SuggestedFix): NonNullable<Advice["fix"]> {
  return { description, safety, ...omitUndefined({ exposes }), edits: edits.map(serializeEdit) };
}

function serializeTrial(trial: FixTrial): NonNullable<Advice["candidates"]>[number] {
  const { outcome, failure, timing, isJoint } = trial;
  return {
    ...serializeFix(trial),
    outcome,
    ...omitUndefined({ failure, timing: timing && serializeTiming(timing), joint: isJoint || undefined }),
    patch: trial.getPatch(),
  };
}

function serializeSuggestion(suggestion: Suggestion): Advice {
  const { fix, measured, share, sampled, dependency, trials, timing } = suggestion;
  return {
    rule: suggestion.rule.name,
    subject: suggestion.subject,
    message: suggestion.message,
    location: serializeLocation(suggestion.location),
    module: suggestion.module,
    sites: suggestion.sites.map(serializeSite),
    fix: fix && serializeFix(fix),
    ...omitUndefined({ candidates: trials?.map(serializeTrial), timing: timing && serializeTiming(timing) }),
    verified: measured !== null,
    measured,
    ...omitUndefined({ share, sampled, dependency }),
  };
}

function serializeTiming({
  verdict,
  secondsBefore,
  secondsAfter,
  runs,
  sameOutput,
}: Timing): AdviceReport["timing"] {
  return { verdict, secondsBefore, secondsAfter, runs, sameOutput };
}

function serializeDependencyPatch({
  name,
  directory,
  fetched,
  modules,
  patch,
  measured,
  timing,
}: DependencyPatch): DependencyPatch {
  return {
    name,
    directory,
    fetched,
    modules,
    patch,
    measured,
    ...(timing && { timing: serializeTiming(timing) }),
  };
}

export function serializeAdvice(result: AdviceResult): AdviceReport {
  return {
    ...serializeContext(result),
    ...serializeProfile(result.profile),
    advice: result.advice.map(serializeSuggestion),
    unfixable: result.unadvised.map(({ reason, sites, share }) => ({
      reason,
      sites: sites.length,
      ...omitUndefined({ share }),
      callees: sortGroupsBySize(Map.groupBy(sites, ({ site }) => getSubject(site)))
        .slice(0, LISTED_CALLEE_COUNT)
        .map(([callee]) => callee),
      locations: sites.map(serializeSite),
    })),
    dropped: result.dropped.map(({ rule, subject, reason }) => ({ rule, subject, reason })),
    measured: result.measured,
    ...(result.timing && { timing: serializeTiming(result.timing) }),
    patch: result.patch,
    ...(result.dependencyPatches && {
      dependencyPatches: result.dependencyPatches.map(serializeDependencyPatch),
    }),
    written: result.written,
  };
}
