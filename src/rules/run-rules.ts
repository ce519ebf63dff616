import { BuildSettings } from "../analysis/build-settings.ts";
import type { AnalysisSnapshot } from "../analysis/snapshot.ts";
import { keepLineLiterals } from "./support/line-literals.ts";
import { RULES } from "./registry.ts";
import type { Diagnostic, Rule } from "./rule.ts";
import { getScopeConflict, TEST_ONLY_REASON } from "./scope-conflict.ts";
import { getQualifiedName, getUntimedFix, type Fix } from "./support/fix.ts";

/** Diagnostics in registry order, each with the rule that reported it. */
export type RuleResults = ReadonlyMap<Diagnostic, Rule>;

/** Returns why `settings` make a fix harmful even if it preserves the SIL of its module, or undefined. */
function getSettingsConflict({ effects }: Fix, settings: BuildSettings): string | undefined {
  for (const effect of effects) {
    // `final` on an exported declaration lets a client inline its body, as `@inlinable` does.
    if (!effect.isExported && effect.kind !== "inlinable") continue;
    if (settings.usesLibraryEvolution(effect.module))
      return `under library evolution it would change the ABI of ${getQualifiedName(effect)}`;
    const difference = settings.describeCheckDifference(effect.module);
    if (difference !== null) return `${difference}, and inlined code takes its client's run-time checks`;
  }
  return undefined;
}

/** Runs every rule. Removes the candidates that the build rules out, and says why in the message if none remains. */
export function runRules(snapshot: AnalysisSnapshot): RuleResults {
  const settings = new BuildSettings(snapshot);
  const removeConflictingCandidates = (diagnostic: Diagnostic): Diagnostic => {
    const conflicts = diagnostic.candidates.map((fix) =>
      snapshot.written.program.isPartial
        ? "the input is only a part of its module"
        : (getScopeConflict(diagnostic, fix, snapshot.packages) ?? getSettingsConflict(fix, settings)),
    );
    const candidates = diagnostic.candidates
      .filter((_, index) => conflicts[index] === undefined)
      .map((fix) => keepLineLiterals(fix, snapshot));
    const conflict = getUntimedFix({ candidates }) ? undefined : conflicts.find(Boolean);
    const isTestOnly = diagnostic.sites.length > 0 && diagnostic.sites.every((site) => site.isTestOnly);
    const note = isTestOnly
      ? ` No fix is proposed: ${TEST_ONLY_REASON}.`
      : conflict
        ? ` ${candidates.length === 0 ? "There is no automatic fix" : "That edit is not a candidate"}: ${conflict}.`
        : "";
    return { ...diagnostic, candidates, message: diagnostic.message + note };
  };
  return new Map(
    RULES.flatMap((rule) =>
      rule.check(snapshot).map((diagnostic) => [removeConflictingCandidates(diagnostic), rule]),
    ),
  );
}
