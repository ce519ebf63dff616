import type { ApplyInstruction } from "../../../grammar/sil/syntax.ts";
import { getTypeArguments } from "../../../grammar/swift/types.ts";
import type { StringPool } from "../../base/string-pool.ts";
import type { SilFunction } from "../sil/function.ts";
import type { Attribution, CallRecord, GenericOverheadRecord } from "./records.ts";
import type { CallFinder } from "./call-finder.ts";
import { isToolchainFunction, isUnnameable } from "./implicit-calls.ts";
import { internAttribution } from "./intern.ts";

const ANY_HASHABLE_CONVERSION =
  /^\$ss(?:11AnyHashableVyABxcSHRzlufC|21_convertToAnyHashable)|^(?:Swift\.)?AnyHashable\.init</;

/** Whether the instruction of `attribution` has a location in the user's code. */
export const hasUserLocation = ({ origin, indirection }: Attribution): boolean =>
  origin === "source" || origin === "implicit" || indirection === "library";

export const mayBeSite = (attribution: Attribution): boolean =>
  hasUserLocation(attribution) || attribution.chain?.isImportedCode === true;

/**
 * Returns the type arguments of a call to an unspecialized generic function, or an empty array unless all are
 * concrete.
 */
function getConcreteTypeArguments(
  { substitutions }: ApplyInstruction,
  { kind, callee }: CallRecord,
  body: SilFunction,
): string[] {
  if (callee.kind === "value" || kind === "message") return [];
  // A call on a type parameter is resolved when the calling function is specialized.
  if (callee.kind === "member" && callee.receiver?.kind === "generic") return [];
  // Skip a witness call's first type argument, `Self`, which selects the witness table.
  const types = getTypeArguments(substitutions).slice(kind === "witness" ? 1 : 0);
  return types.every((type) => body.generics.isConcrete(type)) ? types : [];
}

/**
 * Returns true if a call is eligible as an overhead site. An implicit or inlined call is eligible only if its
 * callee can be user code, like the `next()` of a `for` loop.
 */
function isUserCall({ origin, callee }: CallRecord): boolean {
  if (callee.kind !== "function") return origin === "source";
  if (callee.isC || callee.symbol.startsWith("swift_") || isUnnameable(callee.name ?? "")) return false;
  return origin === "source" || !isToolchainFunction(callee.symbol);
}

/**
 * Returns the instructions of the optimized function `body` that pass a concrete type to unspecialized
 * generic code or erase it:
 *
 *     %3 = apply %2<Int>(%1)
 *     %5 = init_existential_addr %4, $Box
 */
export function findOverheads(
  { body, attributor }: CallFinder,
  calls: CallRecord[],
  pool: StringPool,
): GenericOverheadRecord[] {
  const overheads: GenericOverheadRecord[] = [];
  const addOverhead = (
    kind: GenericOverheadRecord["recordKind"],
    attribution: Attribution,
    irLine: number,
    types: string[],
    call?: CallRecord,
  ): void => {
    const fields = {
      recordKind: kind,
      irLine,
      ordinal: call?.ordinal ?? 0,
      types,
      call,
    } satisfies Partial<GenericOverheadRecord>;
    overheads.push(Object.assign({}, internAttribution(attribution, pool), fields));
  };
  const linesByNumber = new Map(body.keyLines.map((line) => [line.lineNumber, line]));
  for (const call of calls.filter(mayBeSite)) {
    const line = linesByNumber.get(call.irLine);
    const instruction = line?.instruction;
    if (instruction?.kind !== "apply" || call.via === "partial_apply") continue;
    if (call.callee.kind === "function" && ANY_HASHABLE_CONVERSION.test(call.callee.symbol)) {
      addOverhead("any-hashable", call, call.irLine, getTypeArguments(instruction.substitutions), call);
    } else if (
      instruction.substitutions !== "" &&
      !line?.functionType.includes("@pseudogeneric") &&
      isUserCall(call)
    ) {
      const types = getConcreteTypeArguments(instruction, call, body);
      if (types.length > 0) addOverhead("generic-call", call, call.irLine, types, call);
    }
  }
  for (const { instruction, debugInfo, lineNumber } of body.listLinesWithOpcode("init_existential_addr")) {
    const type = instruction?.kind === "other" ? instruction.types.at(-1) : undefined;
    const attribution = attributor.attribute(debugInfo);
    if (type !== undefined && !type.includes("@opened") && mayBeSite(attribution))
      addOverhead("existential", attribution, lineNumber, [type]);
  }
  return overheads;
}
