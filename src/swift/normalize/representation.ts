// Removes from a function's operations what depends only on whether its values are in registers or in memory.
import { UNWRAP_OPCODES } from "../sil/values.ts";
import type { Operation } from "./operations.ts";

/** The opcodes that allocate, project or convert the storage of a value, or pass it to another block. */
const STORAGE_OPCODES = new Set(
  `alloc_box project_box dealloc_box mark_uninitialized mark_function_escape alloc_global global_addr
  open_existential_addr open_existential_ref deinit_existential_addr convert_function convert_escape_to_noescape
  thin_to_thick_function pointer_to_address index_addr ${UNWRAP_OPCODES.join(" ")}
  init_enum_data_addr struct destructure_struct br return yield`.split(/\s+/),
);

/** The instruction on a value that each instruction on an address corresponds to. */
const VALUE_OPCODES = new Map([
  ["switch_enum_addr", "switch_enum"],
  ["select_enum_addr", "select_enum"],
  ["inject_enum_addr", "enum"],
]);

export function abstractRepresentation(operations: Operation[]): Operation[] {
  return operations.flatMap((operation): Operation | Operation[] => {
    // A closure that captures nothing needs no `partial_apply`. Its body is compared as a function of its own.
    if (operation.kind === "call") return operation.formsClosure ? [] : operation;
    if (operation.kind !== "other") return operation;
    const { members = [], text } = operation;
    const opcode = VALUE_OPCODES.get(operation.opcode) ?? operation.opcode;
    if (STORAGE_OPCODES.has(opcode) || (opcode === "metatype" && text.includes("@thin "))) return [];
    if (members[0] && (opcode === "struct_extract" || opcode === "struct_element_addr"))
      return { kind: "field", name: members[0] };
    if (![...VALUE_OPCODES.values()].includes(opcode)) return operation;
    const cases = members.map(({ owner, base }) => `${owner}.${base}`).join(", ");
    return { kind: "other", opcode, members, text: `the instruction ${opcode} ${cases}` };
  });
}
