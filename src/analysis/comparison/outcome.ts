import { groupByKeys } from "../../base/grouping.ts";
import {
  getInstructionKind,
  type OptimizedInstruction,
  type ComparableSite,
  type OptimizedCode,
} from "../../model/analysis.ts";
import type { FunctionInfo } from "../../model/name.ts";
import type { ComparedSite } from "../../model/results.ts";
import { isCast, isTypeGuard, mergeCopies, getSubject } from "../../model/site.ts";
import { getCopyKey, getExactSubject, isIndirect, isInstruction, isSameFunction } from "./matching.ts";

export type Verdict = Pick<ComparedSite, "outcome" | "after" | "evidence" | "traces">;

/** The maximum number of function names in an evidence string. One site can have hundreds of copies. */
const MAX_LISTED_FUNCTIONS = 3;

function formatNameList(names: string[]): string {
  const distinct = [...new Set(names)];
  const omittedCount = distinct.length - MAX_LISTED_FUNCTIONS;
  return (
    distinct.slice(0, MAX_LISTED_FUNCTIONS).join(", ") + (omittedCount > 0 ? ` and ${omittedCount} more` : "")
  );
}

const getEmittingFunctionName = ({ copies }: OptimizedInstruction): string =>
  copies[0].emittedFunction.name.display;
const formatCopyName = (trace: OptimizedInstruction): string =>
  (trace.copies[0].emittedFunction.name.isSpecialized ? "specialized " : "") + getEmittingFunctionName(trace);

/**
 * Returns the priority of `trace` within one copy of a call; the highest wins. An inlined thunk leaves a scope around
 * the call to the implementation, so a call outranks an inlined body, and the innermost body outranks its thunk.
 */
function getTraceRank(trace: OptimizedInstruction): number {
  if (isInstruction(trace)) return isIndirect(trace) ? 5 : 4;
  return trace.category === "field" ? 1 : trace.callee.isThunk ? 2 : 3;
}

/** Returns the outcome of `site` according to `matchedTraces`, or undefined if there are none other than type tests. */
export function getVerdict(site: ComparableSite, matchedTraces: OptimizedInstruction[]): Verdict | undefined {
  const traces = [
    ...Map.groupBy(
      matchedTraces.filter((trace) => !isTypeGuard(trace)),
      getCopyKey,
    ).values(),
  ]
    .map((copy) => copy.reduce((best, trace) => (getTraceRank(trace) > getTraceRank(best) ? trace : best)))
    .sort(({ copies: [a] }, { copies: [b] }) => a.buildIndex - b.buildIndex || a.irLine - b.irLine);
  const [first] = traces;
  if (!first) return undefined;
  if (first.category === "cast") {
    const { kind, reason } = mergeCopies(traces.filter(isInstruction))[0] ?? first;
    return {
      outcome: "kept",
      after: kind,
      evidence: kind === site.kind ? reason : `now ${kind}: ${reason}`,
      traces,
    };
  }
  const dynamicKind = traces.find(isIndirect)?.kind;
  const isElsewhere =
    new Set(traces.map(formatCopyName)).size > 1 ||
    traces.some((trace) => getEmittingFunctionName(trace) !== site.sourceFunction.name.display);
  const describeTraces = (traceKind: string, formatPhrase: (callees: string) => string): string[] => {
    const matchingTraces = traces.filter((trace) => getInstructionKind(trace) === traceKind);
    return matchingTraces.length === 0
      ? []
      : [
          formatPhrase(formatNameList(matchingTraces.map(getExactSubject))) +
            (isElsewhere ? ` in ${formatNameList(matchingTraces.map(formatCopyName))}` : ""),
        ];
  };
  const isSpecialized =
    site.kind === "witness" && matchedTraces.some(({ category }) => category === "type-test");
  const isAllDynamic = !isSpecialized && traces.every(isIndirect);
  const evidence = [
    ...(matchedTraces.some(({ category }) => category === "guard") && !isAllDynamic
      ? ["guarded by a test of the exact class"]
      : []),
    ...(isSpecialized ? ["a test of the type leads to a specialized copy"] : []),
    ...describeTraces("dynamic", () => `still a ${dynamicKind} call`),
    ...describeTraces("direct", (callees) => `direct call to ${callees}`),
    ...describeTraces("inlined", (callees) => `body of ${callees} inlined`),
    ...describeTraces("field", (fields) => `direct access to the stored property ${fields}`),
  ].join("; ");
  if (dynamicKind)
    return { outcome: isAllDynamic ? "dynamic" : "mixed", after: dynamicKind, evidence, traces };
  return traces.some(isInstruction)
    ? { outcome: "devirtualized", after: "static", evidence, traces }
    : { outcome: "inlined", after: null, evidence, traces };
}

/**
 * Returns a function that finds the verdict of an accessor call without a trace. The optimizer computes a stored
 * property's address once for several accesses, at the location of only one. That address is the evidence for the
 * other accesses, if it is in a function that contains their code.
 */
export function createSharedAccessFinder(
  afterTraces: OptimizedCode,
): (site: ComparableSite) => Verdict | undefined {
  const getInlinedBody = (trace: OptimizedInstruction): FunctionInfo | undefined =>
    trace.category === "inlined" ? trace.body : undefined;
  const listContainingFunctions = ({ sourceFunction, copies }: OptimizedInstruction): FunctionInfo[] => [
    copies[0].emittedFunction,
    sourceFunction,
  ];
  const getKey = (field: string, { name }: FunctionInfo): string => `${field} ${name.stable}`;
  const inlined = Map.groupBy(afterTraces.instructions, (trace) => getInlinedBody(trace)?.name.stable);
  const accesses = groupByKeys(
    afterTraces.instructions.filter(({ category }) => category === "field"),
    (trace) => listContainingFunctions(trace).map((container) => getKey(getExactSubject(trace), container)),
  );
  return (site) => {
    if (site.kind !== "vtable" || site.callee.accessor === undefined) return undefined;
    const { callee, sourceFunction } = site;
    const field = `${callee.owner}.${callee.base}`;
    const callers = (inlined.get(sourceFunction.name.stable) ?? [])
      .filter((trace) => isSameFunction(getInlinedBody(trace) ?? sourceFunction, sourceFunction, afterTraces))
      .map(({ copies }) => copies[0].emittedFunction);
    const [trace] = [sourceFunction, ...callers].flatMap(
      (fn) =>
        accesses
          .get(getKey(field, fn))
          ?.find((access) =>
            listContainingFunctions(access).some((container) => isSameFunction(container, fn, afterTraces)),
          ) ?? [],
    );
    if (!trace) return undefined;
    const evidence = `no accessor call is left; shares a direct access to the stored property ${field} in ${getEmittingFunctionName(trace)}`;
    return { outcome: "inlined", after: null, evidence, traces: [trace] };
  };
}

/**
 * Returns the verdict of a generic call whose function has no generic body left. A requirement such as `bitWidth` or
 * `>>` of a known integer type becomes a constant or a builtin, which leaves no debug scope.
 */
export function getBuiltinVerdict(
  site: ComparableSite,
  { hasNoGenericBody }: OptimizedCode,
): Verdict | undefined {
  if (site.cause !== "generic" || !hasNoGenericBody?.(site.sourceFunction)) return undefined;
  const evidence =
    "its function was specialized or inlined, and no copy has a call here: at most builtins or a constant are left";
  return { outcome: "inlined", after: null, evidence, traces: [] };
}

const UNTRACED_OUTCOMES: Record<
  ComparableSite["category"],
  Record<"kept" | "unknown", [Verdict["outcome"], string]>
> = {
  call: {
    kept: ["untraced", "its function remains, with no call and no inlined body here"],
    unknown: ["untraced", "no call remains, and the input cannot show inlining or removal"],
  },
  cast: {
    kept: ["folded", "its function remains, and no copy of it casts here"],
    unknown: ["untraced", "no cast remains, and the input cannot show why"],
  },
};

/**
 * Returns the verdict of a site without a trace. `isFunctionEmitted` is whether the second build has a body or an
 * inlined copy of the site's function, or undefined if that is unknown.
 */
export function getUntracedVerdict(
  { category, sourceFunction }: ComparableSite,
  isFunctionEmitted: boolean | undefined,
): Verdict {
  const [outcome, evidence] =
    isFunctionEmitted === false
      ? (["removed", `${sourceFunction.name.display} has no body and no inlined copy`] as const)
      : UNTRACED_OUTCOMES[category][isFunctionEmitted ? "kept" : "unknown"];
  return { outcome, after: null, evidence, traces: [] };
}

/**
 * Creates the result for a `site` that is new in the second build. `replacedSite` is the first build's site at that
 * location, if any.
 */
export function createIntroducedSite(
  site: ComparableSite,
  replacedSite: ComparableSite | undefined,
  traces: OptimizedInstruction[],
  hasLocations: boolean,
): ComparedSite {
  const history = replacedSite
    ? `was a ${replacedSite.kind} call to ${getSubject(replacedSite)}`
    : hasLocations
      ? "no such call stood here before"
      : "new here, or inlined from another function";
  const evidence = isCast(site)
    ? `no cast stood here before; ${site.reason}`
    : `${history}; now a ${site.kind} call${site.origin === "library" ? " in inlined library code" : ""}`;
  return {
    site,
    outcome: "introduced",
    before: replacedSite?.kind ?? null,
    after: site.kind,
    evidence,
    traces,
  };
}
