import { isToolchainFunction } from "../implicit-calls.ts";
import type { BodyLine } from "../../sil/body-line.ts";
import type { SilFunction } from "../../sil/function.ts";
import type { Definition, TraceOptions } from "../../sil/values.ts";
import type { CallFinder } from "../call-finder.ts";
import type { ValueSource } from "../records.ts";
import { BOX_TYPE, ERASED_TYPE_MEMBER } from "./erased-types.ts";

const PROPERTY_ACCESS = /^(?:struct_extract|(?:struct|ref)_element_addr)$/;
const TO_SOURCE: TraceOptions = {
  follows: ["copy", "read", "upcast", "field", "branch", "unwrap", "temporary"],
  // `_box` is the only field of each erased type.
  stopsAt: ({ line }) =>
    line !== undefined && PROPERTY_ACCESS.test(line.opcode) && !line.text.includes("._box"),
};

/** Returns the `try_apply` whose result is the argument of the block that `label` starts. */
function findThrowingCall(body: SilFunction, { label }: BodyLine): BodyLine | undefined {
  return body
    .listLinesWithOpcode("try_apply")
    .find(({ instruction }) => instruction?.successors[0]?.label === label?.name);
}

function createInitializerSource({ attributor }: CallFinder, line: BodyLine): ValueSource | undefined {
  const { sourceFunction: symbol, location } = attributor.attribute(line.debugInfo);
  return isToolchainFunction(symbol) ? undefined : { kind: "initializer", symbol, location };
}

/** Returns the source that `origin` is, or the erased value from which it is derived, as by `makeIterator()`. */
function describeOrigin(finder: CallFinder, origin: Definition): ValueSource | string | undefined {
  const { body } = finder;
  const symbol = body.header?.symbol;
  if (origin.line?.isLabel && origin.line.block === 1 && symbol !== undefined) {
    const index = origin.line.results.indexOf(origin.value);
    return { kind: "parameter", symbol, index, name: body.getVariableName(origin) };
  }
  const line = origin.line?.isLabel ? findThrowingCall(body, origin.line) : origin.line;
  const instruction = line?.instruction;
  if (!line || !instruction) return undefined;
  if (line.opcode === "alloc_ref") return createInitializerSource(finder, line);
  const [member] =
    instruction.kind === "other" && PROPERTY_ACCESS.test(line.opcode) ? instruction.members : [];
  if (member) return { kind: "property", member };
  if (instruction.kind !== "apply") return undefined;
  const { instruction: callee, calleeName: name } = body.findDefinition(instruction.callee, line.index) ?? {};
  const receiver = instruction.arguments.at(-1);
  if (callee?.kind === "lookup")
    return BOX_TYPE.test(callee.member.owner)
      ? receiver
      : { kind: "member", member: callee.member, formalType: callee.formalType };
  if (callee?.kind !== "function-ref") return undefined;
  if (!isToolchainFunction(callee.symbol)) return { kind: "result", symbol: callee.symbol, name };
  if (!ERASED_TYPE_MEMBER.test(callee.symbol)) return undefined;
  return name?.includes(".init") ? createInitializerSource(finder, line) : receiver;
}

/**
 * Returns where the function gets the erased `value`, which is used at line index `useIndex`. Returns an empty array
 * unless every path has a known source.
 */
export function findValueSources(finder: CallFinder, value: string, useIndex: number): ValueSource[] {
  const sources: ValueSource[] = [];
  const values = new Set([value]);
  for (const next of values)
    for (const origin of finder.body.values.findOrigins(next, TO_SOURCE, useIndex)) {
      const source = describeOrigin(finder, origin);
      if (source === undefined) return [];
      if (typeof source === "string") values.add(source);
      else sources.push(source);
    }
  return sources;
}
