// Identifies the value that a cast reads: a variable or a temporary, and the properties that are accessed on it.
import type { MemberRef } from "../../../grammar/sil/syntax.ts";
import { detachString } from "../../base/string-pool.ts";
import type { BodyLine } from "../sil/body-line.ts";
import type { SilFunction } from "../sil/function.ts";
import { UNWRAP_OPCODES, type Definition, type TraceOptions } from "../sil/values.ts";

export interface CastOperand {
  /** Equal for the casts of one value, also between a function and its autoclosures. */
  key: string;
  /** Whether a loop around the cast does not redefine the value, provided that each of `classFields` is a `let`. */
  isLoopInvariant: boolean;
  /** The stored properties of classes through which the value is read. */
  classFields: MemberRef[];
  /** Whether the value is a `let`, or a stored property of a struct in one, so that reading it again has no effect. */
  isConstant: boolean;
  /** The number of optionals that are unwrapped between the operand's expression and the cast. */
  optionalDepth: number;
  /** The generic parameters in scope, which hide types of the same name. */
  genericParameters: string[];
}

const TO_OPERAND: TraceOptions = { follows: ["copy", "read", "upcast", "open", "temporary", "unwrap"] };
const TO_VARIABLE: TraceOptions = {
  follows: ["copy", "read", "open", "temporary"],
  stopsAt: (definition, body) => body.getVariableName(definition) !== undefined,
};
const FIELD_OPCODES = ["struct_element_addr", "struct_extract", "ref_element_addr"];
const CONSTANT_DECLARATION = /, let, name "/;

/** A read of a property of the value `base`. `field` is undefined for a call of a getter. */
interface PropertyRead {
  name: string;
  field: MemberRef | undefined;
  base: string;
  line: BodyLine;
}

/** Returns the read if `line` calls the getter of a property. `resultCount` is the number of indirect results. */
function getGetterRead(line: BodyLine, resultCount: number, body: SilFunction): PropertyRead | undefined {
  const call = line.instruction;
  if (call?.kind !== "apply" || call.arguments.length !== resultCount + 1) return undefined;
  const producer = body.findDefinition(call.callee, line.index);
  const lookup = producer?.instruction?.kind === "lookup" ? producer.instruction.member : undefined;
  const name = lookup ? `${lookup.name}.${lookup.role}` : producer?.functionName;
  const base = call.arguments[resultCount];
  return name?.endsWith(".getter") && base !== undefined ? { name, field: undefined, base, line } : undefined;
}

function findPropertyRead({ value, line }: Definition, body: SilFunction): PropertyRead | undefined {
  if (line?.opcode === "apply") return getGetterRead(line, 0, body);
  const instruction = line?.instruction;
  if (!line || instruction?.kind !== "other" || instruction.variable !== undefined) return undefined;
  if (line.opcode === "alloc_stack") {
    const call = body
      .listLinesWithOpcode("apply")
      .find(({ index, text }) => index > line.index && text.includes(`(${value}, `));
    return call && getGetterRead(call, 1, body);
  }
  const [[field], [base]] = [instruction.members, instruction.operands];
  return FIELD_OPCODES.includes(line.opcode) && field && base !== undefined
    ? { name: field.name, field, base, line }
    : undefined;
}

/** Traces `value` back to the variable or the temporary that the source names, and counts the unwrapped optionals. */
function traceUnwrapping(
  value: string,
  useLine: BodyLine,
  body: SilFunction,
): { variable: BodyLine | undefined; optionalDepth: number } {
  const [origin] = body.values.findOrigins(value, TO_VARIABLE, useLine.index);
  const variable = origin && body.findVariableDeclaration(origin);
  const line = origin?.line;
  if (variable || !line) return { variable, optionalDepth: 0 };
  // The payload of a loadable optional is a block argument.
  if (line.isLabel) return { variable, optionalDepth: Number(line.index > 0) };
  const instruction = UNWRAP_OPCODES.includes(line.opcode) ? line.instruction : undefined;
  const wrapper = instruction?.kind === "other" ? instruction.operands[0] : undefined;
  if (wrapper === undefined) return { variable, optionalDepth: 0 };
  const outer = traceUnwrapping(wrapper, line, body);
  return { ...outer, optionalDepth: outer.optionalDepth + 1 };
}

/** Describes `value`, which is the operand of the cast on `castLine`. */
export function describeCastOperand(value: string, castLine: BodyLine, body: SilFunction): CastOperand {
  const findOrigin = (operand: string, { index }: BodyLine): Definition =>
    body.values.findOrigins(operand, TO_OPERAND, index)[0] ?? { value: operand, line: undefined };
  const reads: PropertyRead[] = [];
  let root = findOrigin(value, castLine);
  for (let read; (read = findPropertyRead(root, body)) && !reads.some(({ line }) => line === root.line);) {
    reads.push(read);
    root = findOrigin(read.base, read.line);
  }
  const declaration = body.findVariableDeclaration(root);
  // A closure declares each captured variable at the location of the original declaration.
  const { file, line, column } = declaration?.debugInfo.location ?? {};
  const rootKey = line ? `${file}:${line}:${column}` : `${body.line} ${root.value}`;
  const { variable, optionalDepth } = traceUnwrapping(value, castLine, body);
  const isStoredInConstant =
    CONSTANT_DECLARATION.test(declaration?.text ?? "") && reads.every(({ field }) => field);
  const classFields = reads.flatMap(({ field, line: { opcode } }) =>
    field && opcode === "ref_element_addr" ? structuredClone(field) : [],
  );
  return {
    key: detachString([rootKey, ...reads.map(({ name }) => name)].join(" ")),
    isLoopInvariant:
      body.loopBlocks.has(castLine.block) &&
      isStoredInConstant &&
      body.controlFlow.isOnCycleAvoiding(castLine.block, root.line?.block ?? castLine.block),
    classFields,
    isConstant: variable
      ? CONSTANT_DECLARATION.test(variable.text)
      : isStoredInConstant && classFields.length === 0,
    optionalDepth,
    genericParameters: body.generics.parameters.map(detachString),
  };
}
