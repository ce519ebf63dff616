// The part of `check` that needs no baseline: the `require static` comments, and `--from` with nothing else to judge.
import { listAllowComments } from "../analysis/gate/allow.ts";
import {
  checkRequirements,
  evaluateRequirement,
  listRequirementComments,
  type UncheckedRequirement,
} from "../analysis/gate/requirements.ts";
import { getNoVerdictReason } from "../analysis/gate/no-verdict.ts";
import type { AnalysisHost, BuildRequest } from "../analysis/host.ts";
import { SilDispatchError } from "../base/errors.ts";
import type { Analysis } from "../model/analysis.ts";
import type { CallPaths } from "../model/call-paths.ts";
import type { Requirement } from "../model/results.ts";
import { getOptimizationLevel, getSilgenFlags } from "../project/flags.ts";
import { isProject } from "../project/input.ts";

const UNCHECKED_REASONS: Record<UncheckedRequirement["reason"], string> = {
  misspelled: "is not a requirement. Write `// sil-dispatch: require static`",
  "no-function":
    "is not on a line of its own above a function, an initializer, an accessor or a subscript with a body",
  "no-code":
    "cannot be checked, because the function has no code in the optimized build. Either nothing uses it, or it was inlined and left no instruction. Call it, make it public, or remove the comment",
  inactive: "was not checked, because the build has no code of its #if branch",
};

const describeUnchecked = ({ location, text, reason }: UncheckedRequirement): string =>
  `${location.file}:${location.line}: \`${text}\` ${UNCHECKED_REASONS[reason]}.`;

/** Returns `flags` if they select an optimized build, or else the flags of the release build. */
export function getOptimizedFlags(host: AnalysisHost, flags: readonly string[]): readonly string[] {
  const isOptimized =
    !/^-O(?:none|0)$/.test(getOptimizationLevel(flags) ?? "-O0") && !flags.includes("-emit-silgen");
  return isOptimized ? flags : [...host.releaseFlags, ...getSilgenFlags(flags)];
}

/**
 * Checks the comments of `analysis`, which is the result of `request`. They are checked in the optimized build, with
 * its dependencies. Throws if one of them cannot be checked. `callPaths` is a further function to check.
 */
export async function evaluateRequirements(
  host: AnalysisHost,
  { analysis, request }: { analysis: Analysis; request: BuildRequest },
  callPaths: CallPaths | undefined,
  signal: AbortSignal | undefined,
): Promise<{ requirements: Requirement[]; notes: string[] }> {
  const requested = callPaths
    ? [evaluateRequirement(analysis, callPaths, null, listAllowComments(analysis))]
    : [];
  const comments = listRequirementComments(analysis);
  if (comments.length === 0) return { requirements: requested, notes: [] };
  const flags = getOptimizedFlags(host, request.flags ?? []);
  const scope = { program: { kind: "recorded" } } as const;
  const optimized =
    !host.isSaved && (flags !== request.flags || isProject(host.input))
      ? await host.analyze(
          { selection: "with-imported", targets: [], flags, scope, saveSil: undefined },
          signal,
        )
      : analysis;
  const noVerdictReason =
    optimized.builds.some(({ stage }) => stage !== null) && !optimized.hasOverheads
      ? "`require static` is about the optimized program, and this SIL is not optimized. Pass the sources, or save it with -emit-sil -O -wmo."
      : getNoVerdictReason(optimized, { functions: [] });
  if (noVerdictReason !== undefined) throw new SilDispatchError(noVerdictReason);
  const { requirements, unchecked } = checkRequirements(optimized, comments);
  const errors = unchecked.filter(({ reason }) => reason !== "inactive");
  if (errors.length > 0) throw new SilDispatchError(errors.map(describeUnchecked).join("\n"));
  return { requirements: [...requested, ...requirements], notes: unchecked.map(describeUnchecked) };
}
