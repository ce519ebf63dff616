import type { MemberRef } from "../../../grammar/sil/syntax.ts";
import { getFormalType, parseFunctionSignature, unwrapOptional } from "../../../grammar/swift/types.ts";
import type { SilFunction } from "../sil/function.ts";
import type { TraceOptions } from "../sil/values.ts";

const SAME_TYPE: TraceOptions = { follows: ["copy", "read"] };
const UNWRAP_OPCODE = /^(?:unchecked_\w*enum_data(?:_addr)?|load_weak|strong_copy_\w+_value)$/;

/**
 * Returns the type of the SIL value `operand`, read from its definition because Swift 6.1 and later print no
 * operand types. For a stored property, returns the property, whose declaration gives the type.
 */
export function getValueType(
  body: SilFunction,
  operand: string,
  shouldUnwrap = false,
): string | MemberRef | undefined {
  const { value = "", line } = body.values.findOrigins(operand, SAME_TYPE)[0] ?? {};
  const { label, instruction } = line ?? {};
  let type = label?.types[label.arguments.indexOf(value)];
  if (instruction?.kind === "cast") type = instruction.target;
  if (instruction?.kind === "apply") type = parseFunctionSignature(line?.functionType ?? "")?.result;
  if (instruction?.kind === "other") {
    const { opcode, operands, members, types } = instruction;
    if (/^(?:ref|struct)_element_addr$|^struct_extract$/.test(opcode)) return members[0];
    if (UNWRAP_OPCODE.test(opcode))
      return shouldUnwrap ? undefined : getValueType(body, operands[0] ?? "", true);
    type = types.at(-1);
  }
  const formalType = type && getFormalType(type);
  if (!formalType || /τ_|^\(/.test(formalType)) return undefined;
  return shouldUnwrap ? getFormalType(unwrapOptional(formalType)) : formalType;
}
