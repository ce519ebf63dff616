import { getFormalType, getTypeArguments } from "../../../../grammar/swift/types.ts";
import type { ReflectionApi } from "../../../model/construct.ts";
import type { ConstructDetails } from "../records.ts";
import type { ConstructCall } from "./construct-call.ts";

/**
 * Each pattern matches the mangled symbol and the output of `swift-demangle`. The overloads of `String(describing:)`
 * that have a constraint on their argument call its requirement directly, and do not match.
 */
const REFLECTING_FUNCTIONS: [RegExp, ReflectionApi][] = [
  [/^\$ss6MirrorV10reflecting|^Swift\.Mirror\.init\(reflecting:/, "Mirror(reflecting:)"],
  [/^\$ss6MirrorV010superclassA0|^Swift\.Mirror\.superclassMirror\./, "Mirror.superclassMirror"],
  [/^\$ss6MirrorV10descendant|^Swift\.Mirror\.descendant\(/, "Mirror.descendant(_:_:)"],
  [/^\$sSS10describingSSx_tclufC|^Swift\.String\.init<A>\(describing:/, "String(describing:)"],
  [/^\$sSS10reflectingSSx_tclufC|^Swift\.String\.init<A>\(reflecting:/, "String(reflecting:)"],
  [/^\$ss4dump_|^Swift\.dump</, "dump(_:)"],
];

const INTERPOLATION = /^\$ss15_print_unlocked|^Swift\._print_unlocked</;

/** Describes `call` if it remains of an interpolation of a value whose declared type has no `description`. */
export function describeInterpolation({
  symbol,
  record,
  instruction,
}: ConstructCall): ConstructDetails | undefined {
  const [type] = getTypeArguments(instruction.substitutions).map(getFormalType);
  const isInterpolation =
    INTERPOLATION.test(symbol) && /[Ss]tringInterpolation/.test(record.inlinedCallee ?? "");
  return isInterpolation ? { kind: "reflection", api: "string interpolation", type } : undefined;
}

export function describeReflectionCall({ symbol, instruction }: ConstructCall): ConstructDetails | undefined {
  const [, api] = REFLECTING_FUNCTIONS.find(([pattern]) => pattern.test(symbol)) ?? [];
  const [type] = getTypeArguments(instruction.substitutions).map(getFormalType);
  return api && { kind: "reflection", api, type };
}
