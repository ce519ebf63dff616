import type { AnalysisSnapshot } from "../analysis/snapshot.ts";
import { getIrreplaceableReason } from "../base/write-atomically.ts";
import type { Diagnostic } from "../rules/rule.ts";
import type { RuleResults } from "../rules/run-rules.ts";
import { isRelevantToProfile } from "../rules/suggestions.ts";
import { getUntimedFix, listUntimedFixes, mergeFixes, type Fix } from "../rules/support/fix.ts";
import { OverlappingEditsError } from "../source/source-change.ts";

/** Whether each file of the user's that `fix` edits can be replaced. Adds a note to `notes` for each that cannot. */
export function isWritable({ change }: Fix, { packages }: AnalysisSnapshot, notes: Set<string>): boolean {
  const fileNotes = change.sources.flatMap(({ file }) => {
    const reason = packages.findDependency(file) ? undefined : getIrreplaceableReason(file);
    return reason === undefined ? [] : `${file} was not fixed: ${reason}.`;
  });
  for (const note of fileNotes) notes.add(note);
  return fileNotes.length === 0;
}

/** Whether `fixes` can be applied together. */
export function areCompatible(fixes: Fix[]): boolean {
  try {
    mergeFixes(fixes);
    return true;
  } catch (error) {
    if (error instanceof OverlappingEditsError) return false;
    throw error;
  }
}

/** Returns the diagnostics that are relevant to the profile and have an untimed fix that `accepts`. Their fixes do not overlap. */
export function selectFixable(
  results: RuleResults,
  snapshot: AnalysisSnapshot,
  accepts: (fix: Fix) => boolean,
): Diagnostic[] {
  const fixable = [...results].flatMap(([diagnostic, rule]) => {
    const fix = getUntimedFix(diagnostic);
    return fix && isRelevantToProfile(diagnostic, rule, snapshot) && accepts(fix) ? diagnostic : [];
  });
  if (areCompatible(listUntimedFixes(fixable))) return fixable;
  const compatible: Diagnostic[] = [];
  for (const diagnostic of fixable)
    if (areCompatible(listUntimedFixes([...compatible, diagnostic]))) compatible.push(diagnostic);
  return compatible;
}
