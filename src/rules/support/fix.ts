import { SourceChange, type TextEdit } from "../../source/source-change.ts";
import type { DeclarationInFile } from "../../source/swift-source.ts";

type EffectKind =
  | "final"
  | "opaque-parameter"
  | "inlinable"
  | "usable-from-inline"
  | "internal"
  /** A member keeps its access level when its private extension becomes internal. */
  | "file-private"
  /** A specialization attribute. */
  | "specialized"
  /** The type gets the initializers that the compiler synthesized for it. */
  | "initializers"
  /** An existential in the declaration's type becomes a concrete type. */
  | "concrete-type"
  /** A local variable of the function gets a concrete type in place of an existential. */
  | "concrete-variable"
  /** A cast in the function moves out of its loop. */
  | "hoisted-cast"
  /** The function reads a constant error from a new `static let`. */
  | "stored-error"
  /** An unsafe fix changes the declaration's type, which code that was not compiled may depend on. */
  | "signature";

/** What a fix does to one declaration. Verification rejects any difference that no effect of a safe fix accounts for. */
export interface Effect extends DeclarationInFile {
  kind: EffectKind;
  module: string | null;
  /** The qualified name of the enclosing type as SIL prints it, or empty. */
  owner: string;
  /** Whether other modules could refer to the declaration before the fix. */
  isExported: boolean;
  edits: TextEdit[];
  /** For `initializers`, the argument labels of each, as `Name.labels` has them. */
  initializerLabels?: string[];
  /** The protocol whose existential the edits replace, and the target type of the forced casts that they remove. */
  narrowing?: { protocol: string; removedCastType?: string | undefined };
  /** For `stored-error` and `hoisted-cast`, the variable that the edits declare. A local one has an empty `owner`. */
  addedVariable?: { owner: string; base: string };
}

export interface Fix {
  /** An imperative phrase, such as "Add final to Dog". */
  title: string;
  /** The edits of `effects`, and for an unsafe fix any others. */
  change: SourceChange;
  /**
   * A `safe` fix preserves behavior, and verification checks that in the SIL.
   * An `unsafe` fix deliberately changes callees, casts, a public signature or the manifest.
   */
  safety: "safe" | "unsafe";
  effects: Effect[];
  /** A sentence on what the fix exposes to clients or may change. Undefined if there is nothing. */
  exposes?: string | undefined;
  /** Whether only a timed run can show that the fix helps. That is so for every unsafe fix. */
  needsTiming?: boolean | undefined;
}

/** The part of a diagnostic that holds its fixes. */
interface Fixable {
  candidates: Fix[];
}

/** Returns the qualified name of the declaration that an effect changes. */
export function getQualifiedName({ owner, declaration: { name } }: Effect): string {
  return owner === "" ? name : `${owner}.${name}`;
}

/** For an effect, the effect on the same declaration that replaces it. The compiler warns about a declaration with both. */
const SUPERSEDING_KINDS: Partial<Record<EffectKind, EffectKind>> = {
  "usable-from-inline": "inlinable",
  "file-private": "internal",
};

function listEdits(effects: Effect[]): TextEdit[] {
  const byDeclaration = Map.groupBy(effects, ({ declaration }) => declaration);
  return effects.flatMap(({ kind, declaration, edits }) =>
    byDeclaration.get(declaration)?.some((other) => other.kind === SUPERSEDING_KINDS[kind]) ? [] : edits,
  );
}

export function createSafeFix(
  title: string,
  effects: Effect[],
  details: Pick<Fix, "exposes" | "needsTiming"> = {},
): Fix {
  return { ...details, title, change: new SourceChange(listEdits(effects)), safety: "safe", effects };
}

/** `edits` are those that belong to none of `effects`. */
export function createUnsafeFix(
  title: string,
  exposes: string,
  edits: TextEdit[],
  effects: Effect[] = [],
): Fix {
  const change = new SourceChange([...edits, ...listEdits(effects)]);
  return { title, change, safety: "unsafe", effects, exposes, needsTiming: true };
}

/** Returns the fix of a diagnostic that a compile alone can verify: its first such candidate. */
export function getUntimedFix({ candidates }: Fixable): Fix | undefined {
  return candidates.find(({ needsTiming }) => !needsTiming);
}

export const listUntimedFixes = (diagnostics: Fixable[]): Fix[] =>
  diagnostics.flatMap((diagnostic) => getUntimedFix(diagnostic) ?? []);

/** Returns the fix that is shown for a diagnostic until its candidates are measured. */
export const getPreferredFix = (diagnostic: Fixable): Fix | undefined =>
  getUntimedFix(diagnostic) ?? diagnostic.candidates[0];

export const listEffects = (fixes: Fix[]): Effect[] => fixes.flatMap(({ effects }) => effects);

/** Returns `fixes` as one change. Throws `OverlappingEditsError` if two of them conflict. */
export function mergeFixes(fixes: Fix[]): SourceChange {
  const getEdits = (fix: Fix): TextEdit[] => (fix.safety === "unsafe" ? fix.change.edits : []);
  return new SourceChange([
    ...listEdits(listEffects(fixes.filter(({ safety }) => safety === "safe"))),
    ...fixes.flatMap(getEdits),
  ]);
}
