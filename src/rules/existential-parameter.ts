import { hasModifier, isExported, isPublic } from "../analysis/access.ts";
import { mapExistentialCalls } from "../analysis/callee-groups.ts";
import { getClassHierarchy } from "../analysis/class-hierarchy.ts";
import type { AnalysisSnapshot } from "../analysis/snapshot.ts";
import { getDeclarationKey, type IndexedBuild } from "../analysis/indexed-build.ts";
import { findUserFunction, type UserFunction } from "../analysis/user-function.ts";
import { getCrossBuildKey, type CallSite } from "../model/site.ts";
import { listParameterBindings } from "../source/bindings.ts";
import { makeParameterOpaque } from "../source/declaration-edits.ts";
import type { Rule } from "./rule.ts";
import { createSafeFix, type Fix } from "./support/fix.ts";
import { defineMeasure } from "./support/measure.ts";
import { OpaqueParameterPlan } from "./support/opaque-parameter-plan.ts";
import { measureWitnessSites } from "./support/witness-measure.ts";

/** A parameter of type `any protocol` or `[any protocol]`, with the witness calls on it that remain after optimization. */
interface ExistentialParameter {
  userFunction: UserFunction;
  name: string;
  protocol: string;
  isInout: boolean;
  isArray: boolean;
  sites: CallSite[];
}

function getUnspecializedCalleeKey(call: CallSite, build: IndexedBuild): string | undefined {
  const callee = build.findUnspecializedCallee(call);
  return callee && getDeclarationKey(callee);
}

const measureUnspecializedCalls = defineMeasure("unspecialized calls", (build) =>
  build.calls.map((call) => getUnspecializedCalleeKey(call, build)),
);

/** Returns the user's function that `symbol` names, or that contains the closure `symbol`. */
function findOutermostFunction(symbol: string | undefined, silgen: IndexedBuild): UserFunction | undefined {
  const fn = silgen.findDefinition(symbol);
  // The symbol of a closure starts with that of its function.
  return fn?.name.kind
    ? findOutermostFunction(fn.symbol.slice(0, -1), silgen)
    : findUserFunction(symbol, silgen);
}

function listExistentialParameters(snapshot: AnalysisSnapshot): ExistentialParameter[] {
  const { written } = snapshot;
  const parameters = new Map<string, ExistentialParameter>();
  for (const [call, original] of mapExistentialCalls(snapshot)) {
    const { callee, use, sourceFunction: symbol } = written.getCallRecord(original) ?? {};
    const protocol = callee?.kind === "member" ? callee.receiver?.type : undefined;
    const userFunction = protocol === undefined ? undefined : findOutermostFunction(symbol, written);
    if (protocol === undefined || !userFunction || use?.receiverField) continue;
    const receiver = userFunction.fn.symbol === symbol ? use?.receiver : undefined;
    for (const { name, type } of userFunction.member.parameters ?? []) {
      const valueType = type.replace(/^inout |\bany /g, "");
      const isArray = valueType === `[${protocol}]` || valueType === `Array<${protocol}>`;
      // The SIL does not link an element to its array, so any call whose receiver is no parameter may be on one.
      if (
        name === undefined ||
        (isArray ? receiver !== undefined : name !== receiver || valueType !== protocol)
      )
        continue;
      const isInout = type.startsWith("inout ");
      parameters
        .getOrInsertComputed(`${userFunction.fn.symbol} ${name}`, () => ({
          userFunction,
          name,
          protocol,
          isInout,
          isArray,
          sites: [],
        }))
        .sites.push(call);
    }
  }
  return [...parameters.values()];
}

/** Returns the edits for a parameter and all that changes with it, or undefined if there are none that compile. */
function createPlan(
  { userFunction: { syntax }, name, protocol }: ExistentialParameter,
  snapshot: AnalysisSnapshot,
): OpaqueParameterPlan | undefined {
  const binding = syntax && listParameterBindings(syntax).find((other) => other.name === name);
  const plan = new OpaqueParameterPlan(snapshot, protocol);
  return binding && plan.addParameter(binding) ? plan : undefined;
}

/** Returns the fix that changes one parameter and nothing else. */
function listSingleEditCandidates({
  userFunction: { fn, owner, syntax },
  name,
  protocol,
}: ExistentialParameter): Fix[] {
  const edit = syntax && makeParameterOpaque(syntax, name, protocol);
  const effect = {
    kind: "opaque-parameter",
    module: fn.module,
    owner: owner.type.name,
    isExported: false,
  } as const;
  return edit
    ? [createSafeFix(`Make ${name} some ${protocol}`, [{ ...syntax, ...effect, edits: [edit] }])]
    : [];
}

/** `any P` hides the argument's type from the function. With `some P`, a caller can specialize the function. */
export const existentialParameter: Rule = {
  name: "existential-parameter",
  description: "An existential parameter that keeps callers from specializing",
  category: "performance",
  check(snapshot) {
    const { written, optimized } = snapshot;
    if (!optimized) return [];
    const unspecializedCalls = Map.groupBy(optimized.calls, (call) =>
      getUnspecializedCalleeKey(call, optimized),
    );
    return listExistentialParameters(snapshot).flatMap((parameter) => {
      const { userFunction, name, protocol, isInout, isArray, sites } = parameter;
      const { fn, member, location, owner } = userFunction;
      const hierarchy = getClassHierarchy(snapshot);
      const requirement = hierarchy
        .listBaseDeclarations(owner, member)
        .find(({ ownerName }) => written.findUserType(ownerName)?.type.declaration?.keyword === "protocol");
      const calls = [fn.name, ...(requirement ? [{ ...fn.name, owner: requirement.ownerName }] : [])]
        .flatMap((callee) => written.listCallsByName(callee))
        .filter(({ callee }) => callee.labels === fn.name.labels);
      // An imported protocol, a superclass or a subclass may require the current signature.
      const isSignatureRequired =
        (!requirement && hierarchy.hasRequirement(fn.name.owner, member.name)) ||
        hasModifier(member, "override", "open", "@objc", "required") ||
        calls.some(({ kind }) => kind !== "static" && !(requirement && kind === "witness"));
      // Only a caller that wraps a concrete value benefits. A caller that already has an existential does not.
      const boxingCallKeys = new Set(
        calls
          .filter(
            (call) => written.getCallRecord(call)?.use?.[isInout ? "passesBoxedVariable" : "boxesArgument"],
          )
          .map(getCrossBuildKey),
      );
      const key = getDeclarationKey(fn);
      if (isSignatureRequired) return [];
      const plan = createPlan(parameter, snapshot);
      const hasBoxingCaller =
        !isArray &&
        (unspecializedCalls.get(key)?.some((call) => boxingCallKeys.has(getCrossBuildKey(call))) ?? false);
      const canBenefit =
        hasBoxingCaller ||
        (plan?.hasConcreteArgument && (isArray || plan.effects.length > 1)) ||
        (isPublic(member) && !isArray && !isInout && !requirement && calls.length === 0);
      if (!canBenefit) return [];
      const apiNote = isExported(member)
        ? " This changes a public signature, and other modules specialize it only if it is also @inlinable."
        : "";
      const subject = fn.name.display;
      const formatType = (keyword: string): string =>
        `${isInout ? "inout " : ""}${isArray ? `[${keyword} ${protocol}]` : `${keyword} ${protocol}`}`;
      const isSingleEdit = hasBoxingCaller && !isExported(member) && !requirement && !isInout;
      // Generic code that stays unspecialized, as behind a witness table, can be slower than an existential.
      const plannedCandidates =
        isSingleEdit && plan?.effects.length === 1
          ? []
          : (plan?.listCandidates(`Make ${name} ${formatType("some")} in ${subject}`, true) ?? []);
      const sentences = [
        `${subject} calls through ${name}: ${formatType("any")}. With ${formatType("some")}, callers that know the type can specialize it.`,
        requirement && `Change the requirement of ${requirement.ownerName} and its other witnesses too.`,
        (isInout || isArray) && "Declare the callers' variables with their concrete types.",
      ];
      return {
        subject,
        message: sentences.filter(Boolean).join(" ") + apiNote,
        location,
        module: fn.module,
        sites,
        candidates: [...(isSingleEdit ? listSingleEditCandidates(parameter) : []), ...plannedCandidates],
        measures: [measureWitnessSites([key]), measureUnspecializedCalls([key])],
      };
    });
  },
};
