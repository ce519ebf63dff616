import type { OptimizedInstruction, ComparableSite, OptimizedCode } from "../../model/analysis.ts";
import { canResolveTo, isClosure, type FunctionInfo } from "../../model/name.ts";
import { isTypeGuard, getStableKey } from "../../model/site.ts";

/** The traces of the second build that belong to each site of the first. */
export type Matches = Map<ComparableSite, OptimizedInstruction[]>;

export function isResultOf(site: ComparableSite, trace: OptimizedInstruction): boolean {
  if (site.category === "cast" || trace.category === "cast")
    return trace.category === site.category && getStableKey(site) === getStableKey(trace);
  if (isTypeGuard(trace)) return true;
  if ((trace.origin === "library") !== (site.origin === "library")) return false;
  if (trace.category === "field")
    return site.callee.accessor !== undefined && site.callee.base === trace.callee.base;
  if (site.kind === "closure") return trace.kind === "closure" || isClosure(trace.callee);
  return trace.kind !== "closure" && canResolveTo(site.callee, trace.callee);
}

/**
 * Returns the callee of `trace`, or its target type for a cast. Specialization can change either, so matching prefers
 * equal subjects but does not require them.
 */
export function getExactSubject(trace: OptimizedInstruction): string {
  return trace.category === "cast" ? trace.to : trace.callee.display;
}

export const isInstruction = (trace: OptimizedInstruction): trace is ComparableSite =>
  trace.kind !== undefined;
export const isIndirect = ({ kind }: OptimizedInstruction): boolean =>
  kind !== undefined && kind !== "static";

/** Returns a key shared by all traces of one copy of a call: an inlined thunk, and the call or body inside the thunk. */
export function getCopyKey({ copies: [{ buildIndex, irLine, inlinedCall }] }: OptimizedInstruction): string {
  return inlinedCall === undefined ? `${buildIndex} line ${irLine}` : `${buildIndex} scope ${inlinedCall}`;
}

/**
 * Whether a function must be compared by name. A JSON report has no symbols, and an inlined autoclosure has the name
 * of the function that it was inlined into.
 */
const isIdentifiedByName = ({ symbol, name }: FunctionInfo): boolean =>
  symbol === name.display || name.kind === "autoclosure";

/**
 * Whether `a` and `b` are the same function, or one specializes the other. Symbols are compared, because overloads
 * share a name.
 */
export function isSameFunction(a: FunctionInfo, b: FunctionInfo, { isCopyOf }: OptimizedCode): boolean {
  if (isIdentifiedByName(a) || isIdentifiedByName(b)) return a.name.display === b.name.display;
  return isCopyOf(a.symbol, b.symbol) || isCopyOf(b.symbol, a.symbol);
}
