import type { AnalysisSnapshot } from "../../analysis/snapshot.ts";
import { changesLineCount, preserveLineCount } from "../../source/preserve-lines.ts";
import { createSafeFix, type Fix } from "./fix.ts";

/** Returns `fix`, with its new code joined to existing lines if it is safe and would change a `#line` of the user's. */
export function keepLineLiterals(fix: Fix, { allCode }: AnalysisSnapshot): Fix {
  const movesLiteral = (): boolean =>
    fix.change.edits.some(
      (edit) => changesLineCount(edit) && allCode.usesLineLiteral(edit.source, edit.range.start),
    );
  if (fix.safety === "unsafe" || !movesLiteral()) return fix;
  const effects = fix.effects.map((effect) => ({ ...effect, edits: effect.edits.map(preserveLineCount) }));
  return createSafeFix(fix.title, effects, fix);
}
