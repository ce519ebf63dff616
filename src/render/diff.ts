import type { AdviceResult, Suggestion } from "../model/results.ts";
import type { RenderOptions } from "./options.ts";
import { formatVerificationStatus } from "./views/advice.ts";
import { describeDependencyPatch, formatPatchCommand } from "./views/dependency-patches.ts";
import { describeTrial } from "./views/trials.ts";
import { escapeUnprintable } from "./plain-text.ts";

/** Describes the fixes of `suggestion` that a patch contains. */
function describeAppliedFixes(suggestion: Suggestion, { isVerified }: AdviceResult): string[] {
  const { fix, trials, measured } = suggestion;
  if (trials)
    return trials.filter(({ outcome, isRepeated }) => outcome === "kept" && !isRepeated).map(describeTrial);
  const isApplied = fix && !fix.needsTiming && (!isVerified || measured !== null);
  return isApplied ? [`${fix.description}. ${formatVerificationStatus(suggestion)}`] : [];
}

/**
 * Renders one patch, after comment lines that `git apply` ignores. It is the user's, unless `--target` selected only
 * the fixes of one dependency. The comments have the command for each other patch.
 */
export function* renderDiff(result: AdviceResult, options: RenderOptions): Generator<string> {
  const { advice, dependencyPatches = [] } = result;
  const isDependencySelected = options.target && result.patch === "" && dependencyPatches.length === 1;
  const selected = isDependencySelected ? dependencyPatches[0] : undefined;
  const { patch } = selected ?? result;
  const comments = [
    ...dependencyPatches.flatMap((dependency) =>
      dependency === selected
        ? `Apply this patch in the root directory of ${dependency.name}.`
        : [
            `${describeDependencyPatch(dependency)} To print it:`,
            `  ${formatPatchCommand(dependency, options)}`,
          ],
    ),
    ...advice.flatMap((suggestion) =>
      patch !== "" && suggestion.dependency === selected?.name
        ? describeAppliedFixes(suggestion, result)
        : [],
    ),
  ];
  for (const comment of comments) yield escapeUnprintable(`# ${comment}`);
  if (patch !== "") yield patch.slice(0, -1);
}
