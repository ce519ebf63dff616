export const CALL_KINDS = ["static", "vtable", "witness", "message", "closure", "unknown"] as const;
export type CallKind = (typeof CALL_KINDS)[number];

export const DYNAMIC_KINDS: readonly CallKind[] = ["vtable", "witness", "message"];

export function isDynamic(kind: Kind | undefined): boolean {
  return kind === "vtable" || kind === "witness" || kind === "message";
}

export const ORIGINS = ["source", "implicit", "generated", "library"] as const;
export type Origin = (typeof ORIGINS)[number];

export const SCHEMA_VERSION = 1;

/** The outcomes of a compared call, in report order: most important first. */
export const OUTCOMES = [
  "introduced",
  "dynamic",
  "mixed",
  "untraced",
  "devirtualized",
  "inlined",
  "removed",
] as const;
export type Outcome = (typeof OUTCOMES)[number];

export const CAST_KINDS = [
  "exact",
  "class",
  "conformance",
  "general",
  "collection",
  "bridge",
  "type-of",
  "tag",
] as const;
export type CastKind = (typeof CAST_KINDS)[number];

export const CAST_OUTCOMES = ["introduced", "kept", "untraced", "folded", "removed"] as const;
export type CastOutcome = (typeof CAST_OUTCOMES)[number];

/** The overheads that a language or library construct causes by itself, whatever the callee. */
const CONSTRUCT_KINDS = ["key-path", "erasure", "reflection", "conversion"] as const;

export const OVERHEAD_KINDS = ["unspecialized", "box", ...CONSTRUCT_KINDS] as const;
export type OverheadKind = (typeof OVERHEAD_KINDS)[number];

export const isConstructKind = (kind: string): boolean => CONSTRUCT_KINDS.some((other) => other === kind);

export const OVERHEAD_OUTCOMES = ["introduced", "kept", "removed"] as const;
export type OverheadOutcome = (typeof OVERHEAD_OUTCOMES)[number];

export type Kind = CallKind | CastKind | OverheadKind;

/** Option values that expand to several kinds. */
export const KIND_GROUPS: Record<string, readonly Kind[] | undefined> = {
  dynamic: DYNAMIC_KINDS,
  cast: CAST_KINDS,
  overhead: OVERHEAD_KINDS,
};

export const ADVICE_RULES = [
  "shadowed-extension-method",
  "unreachable-witness",
  "recursive-default",
  "near-miss-witness",
  "overridden-default-argument",
  "final-class",
  "final-member",
  "existential-parameter",
  "existential-property",
  "inlinable-generic",
  "unspecialized-generic",
  "large-existential",
  "objc-dynamic",
  "bridging-cast",
  "front-insertion",
  "cast-chain",
  "cast-in-loop",
  "key-path-application",
  "erased-sequence",
  "reflection",
  "collection-conversion",
  "error-box",
] as const;
export type AdviceRule = (typeof ADVICE_RULES)[number];

/**
 * What became of a candidate fix in a search. `withheld` is an unsafe fix that gains, and `outranked` a gain for which
 * another candidate was preferred. A `skipped` one was not built, because one that exposes less had removed the cost.
 */
export const TRIAL_OUTCOMES = ["kept", "withheld", "outranked", "no-gain", "failed", "skipped"] as const;
export type TrialOutcome = (typeof TRIAL_OUTCOMES)[number];

export function countKinds(kinds: Iterable<Kind>): Record<CallKind, number> {
  const counts = { static: 0, vtable: 0, witness: 0, message: 0, closure: 0, unknown: 0 };
  for (const kind of kinds) if (kind in counts) counts[kind as CallKind]++;
  return counts;
}
