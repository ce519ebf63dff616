import type { FunctionRefInstruction, LookupInstruction } from "../../../grammar/sil/syntax.ts";
import type { BodyLine } from "../sil/body-line.ts";
import type { SilFunction } from "../sil/function.ts";
import type { Definition, TraceOptions } from "../sil/values.ts";

/** The instruction or block argument that defines a function value. */
export type Producer =
  | { kind: "function"; line: BodyLine; instruction: FunctionRefInstruction }
  | { kind: "lookup"; line: BodyLine; instruction: LookupInstruction; isCaptured?: true }
  /** `value` is an unknown function value; `merge` is a block argument that receives different functions. */
  | { kind: "value" | "merge"; line: BodyLine; value: string }
  /** A value that has no definition in the input, or whose defining line cannot be parsed. */
  | { kind: "missing"; value: string; line: BodyLine | undefined };

const COPIES: TraceOptions = { follows: ["copy"] };
const BRANCHES: TraceOptions = { follows: ["copy", "branch"] };
const CAPTURES: TraceOptions = { follows: ["copy", "branch", "reabstraction", "capture"] };
/**
 * The traversal for an optional Objective-C call such as `delegate.method?()`, which stores its callee in an
 * `Optional` temporary:
 *
 *     %41 = init_enum_data_addr %36, #Optional.some!enumelt
 *     store %40 to %41
 *     %47 = load %36
 */
const OPTIONAL_MESSAGE: TraceOptions = {
  follows: [...CAPTURES.follows, "wrap", "unwrap", "read", "temporary"],
};

function createProducer({ value, line }: Definition): Producer {
  const instruction = line?.instruction;
  if (!line || (!instruction && !line.isLabel)) return { kind: "missing", value, line };
  if (instruction?.kind === "function-ref") return { kind: "function", line, instruction };
  return instruction?.kind === "lookup"
    ? { kind: "lookup", line, instruction }
    : { kind: "value", line, value };
}

function getProducerKey(producer: Producer): string {
  if (producer.kind === "function") return producer.instruction.symbol;
  if (producer.kind !== "lookup") return producer.value;
  const { opcode, member, formalType } = producer.instruction;
  return [opcode, member.owner, member.name, member.role, formalType].join(" ");
}

/** Returns the producer of the function value `value`, as used at line index `useIndex` of `body`. */
export function findProducer(value: string, useIndex: number, body: SilFunction): Producer {
  const direct = createProducer({ value, line: body.findDefinition(value, useIndex) });
  if (direct.kind !== "value") return direct;
  const findUniqueProducer = (walk: TraceOptions): Producer | undefined => {
    const producers = body.values.findOrigins(value, walk, useIndex).map(createProducer);
    return new Set(producers.map(getProducerKey)).size === 1 ? producers[0] : undefined;
  };
  const copied = findUniqueProducer(COPIES) ?? { kind: "missing", value, line: undefined };
  const producer = copied.line?.isLabel
    ? (findUniqueProducer(BRANCHES) ?? { kind: "merge", line: copied.line, value })
    : copied;
  if (producer.kind !== "value" && producer.kind !== "merge") return producer;
  // A closure that wraps a method lookup is classified as that lookup. Any other closure remains a function
  // value.
  const captured = findUniqueProducer(
    body.listLinesWithOpcode("dynamic_method_br").length > 0 ? OPTIONAL_MESSAGE : CAPTURES,
  );
  return captured?.kind === "lookup" ? { ...captured, isCaptured: true } : producer;
}
