import {
  getFormalType,
  getNominalName,
  getTypeArguments,
  parseFunctionSignature,
} from "../../../../grammar/swift/types.ts";
import { getSymbolModule } from "../../names/symbols.ts";
import type { ConstructDetails } from "../records.ts";
import type { ConstructCall } from "./construct-call.ts";
import { BOX_TYPE, ERASED_TYPE, ERASED_TYPE_IN_SYMBOL, ERASED_TYPE_MEMBER } from "./erased-types.ts";
import { findValueSources } from "./value-sources.ts";

/** Matches the names of the members that make no call on the wrapped value. */
const NON_CONSUMING_MEMBER = /\.(?:init\b|(?:start|end)Index\.|lazy\.|enumerated\(|indices\.)/;
const SEQUENCE_EXTENSION = /^\$sS[TlKk]s/;
/** Matches the constraint of a method whose own type parameter is a sequence, such as `append(contentsOf:)`. */
const SEQUENCE_CONSTRAINT = /S[Tl]Rd__/;
const MIRROR_CHILD = /\(label: (?:Optional<String>|String\?), value: Any\)|SSSg5label_yp5valuet/;

/** Returns the erased type that an unspecialized function of the standard library consumes, if any. */
function getConsumedType({ record: { callee }, instruction, symbol }: ConstructCall): string | undefined {
  if (callee.kind !== "function") return undefined;
  const name = callee.name ?? "";
  const owner = ERASED_TYPE_MEMBER.exec(symbol)?.[1];
  if (owner) return NON_CONSUMING_MEMBER.test(name) ? undefined : owner;
  if (getSymbolModule(symbol) !== "Swift") return undefined;
  const types = getTypeArguments(instruction.substitutions).map(getNominalName);
  const isReceiver = SEQUENCE_EXTENSION.test(symbol) && !NON_CONSUMING_MEMBER.test(name);
  const candidates = [
    (isReceiver || name.endsWith(".Iterator.next()")) && types[0],
    SEQUENCE_CONSTRAINT.test(symbol) && types.at(-1),
  ];
  return candidates.find((type): type is string => typeof type === "string" && ERASED_TYPE.test(type));
}

/** Returns the erased type on which `call` operates, if its instruction alone shows that. */
export function getErasedType(call: ConstructCall): string | undefined {
  const { callee, inlinedCallee = "" } = call.record;
  const boxedType = callee.kind === "member" ? BOX_TYPE.exec(callee.member.owner)?.[1] : undefined;
  const type = boxedType ?? getConsumedType(call);
  // Every erased collection inherits from the box of `AnySequence`, so the inlined function is more specific.
  return type && (ERASED_TYPE_IN_SYMBOL.exec(inlinedCallee)?.[1] ?? type);
}

/** Describes `call`, which consumes a value of the erased `type`. The children of a `Mirror` are such a value. */
export function describeErasedCall(call: ConstructCall, type: string): ConstructDetails {
  const { finder, line, instruction, symbol } = call;
  const parameters = parseFunctionSignature(line.functionType)?.parameters ?? [];
  // Arguments are counted from the end, because indirect results precede the parameters.
  const erasedIndex = parameters.findLastIndex(
    (parameter) => getNominalName(getFormalType(parameter)) === type,
  );
  const isReceiver = call.record.callee.kind === "member" || SEQUENCE_EXTENSION.test(symbol);
  const value =
    erasedIndex === -1
      ? isReceiver && instruction.arguments.at(-1)
      : instruction.arguments.at(erasedIndex - parameters.length);
  return MIRROR_CHILD.test(instruction.substitutions || symbol)
    ? { kind: "reflection", api: "Mirror.children", type: undefined }
    : { kind: "erasure", type, sources: value ? findValueSources(finder, value, line.index) : [] };
}
