// Queries on a whole function. Each query filters lines by their text first, so that few lines are parsed.
import type { MemberRef, DebugInfo } from "../../../grammar/sil/syntax.ts";
import { listTypeNames } from "../../../grammar/swift/types.ts";
import { detachString } from "../../base/string-pool.ts";
import type { BodyLine } from "./body-line.ts";
import { type SilFunction } from "./function.ts";

const FIELD_OPCODES = ["ref_element_addr", "struct_element_addr", "struct_extract"];
const STANDARD_FIELD =
  /#(?:U?Int\d*|Bool|Double|Float|String|_String\w+|Unsafe\w+Pointer|_?(?:Contiguous)?Array(?:Buffer|Body)?)\._/;

/** The ID of an opened existential type, which differs on every compile. */
const OPENED_ID = /@opened\((?:"[^"]*"|\d+)(?:, )?/g;

/** Returns true if `body` has debug info. In hand-written SIL, only some functions may have debug info. */
export function hasLocations(body: SilFunction): boolean {
  return !body.scopes.isEmpty || body.lines.some(({ text }) => text.includes(', loc "'));
}

/** Returns true if `body` uses syntax of Swift 5.8 or later, which prints an existential type as `any P`. */
export function hasRecentSyntax(body: SilFunction): boolean {
  return body.lines.some(({ text }) =>
    /[$*( ]any [A-Z_]|, loc \* |checked_cast_br [A-Z]|^\[(?:%\d+|global): /.test(text),
  );
}

const VARIABLE_DECLARATION_OPCODES = ["alloc_box", "alloc_stack", "debug_value"];

/** Returns the debug info of the compiler-generated variables of `kind`: loop iterators or property wrapper storage. */
export function listGeneratedVariables({ lines }: SilFunction, kind: "iterator" | "wrapper"): DebugInfo[] {
  const namePattern = kind === "iterator" ? '$generator"' : 'name "_';
  return lines
    .filter((line) => line.text.includes(namePattern) && VARIABLE_DECLARATION_OPCODES.includes(line.opcode))
    .map(({ debugInfo }) => debugInfo);
}

/**
 * Yields the accesses to stored properties, except to the internal fields of standard types such as `Int`, `String`
 * and `Array`.
 */
export function* listFieldAccesses(body: SilFunction): Generator<{ line: BodyLine; field: MemberRef }> {
  for (const opcode of FIELD_OPCODES)
    for (const line of body.listLinesWithOpcode(opcode)) {
      const access = STANDARD_FIELD.test(line.text) ? undefined : line.instruction;
      const field = access?.kind === "other" ? access.members[0] : undefined;
      if (field) yield { line, field };
    }
}

/** Returns the function symbols, members and type names that the instructions of `body` refer to. */
export function listReferences(body: SilFunction): {
  symbols: string[];
  members: MemberRef[];
  types: Set<string>;
} {
  const references = { symbols: [] as string[], members: [] as MemberRef[], types: new Set<string>() };
  for (const line of body.lines) {
    const { text } = line;
    const instruction = /[#@]/.test(text) && !line.opcode.endsWith("apply") ? line.instruction : undefined;
    if (instruction?.kind === "function-ref") references.symbols.push(instruction.symbol);
    if (instruction?.kind === "lookup") references.members.push(instruction.member);
    if (instruction?.kind === "other") references.members.push(...instruction.members);
    // The type of every value appears in the instruction that creates the value, so only those are scanned.
    if (
      /^(?:alloc_|metatype|struct$|enum$|init_existential|(?:unconditional_)?checked_cast|witness_method|apply$)/.test(
        line.opcode,
      )
    )
      for (const name of listTypeNames(text.slice(0, line.debugInfo.end).replace(/"[^"]*"/g, "")))
        references.types.add(name);
  }
  return references;
}

/**
 * Returns the text of the instruction on SIL line `lineNumber`, preceded for a call by the instruction that defines
 * the callee. Debug info is omitted.
 */
export function getExcerpt(body: SilFunction, lineNumber: number): string[] {
  const line = body.keyLines.find((bodyLine) => bodyLine.lineNumber === lineNumber);
  const call = line?.instruction;
  const producer = call?.kind === "apply" ? body.findDefinition(call.callee, line?.index) : undefined;
  return [producer, line].flatMap((bodyLine) =>
    bodyLine
      ? detachString(bodyLine.text.slice(0, bodyLine.debugInfo.end).trim().replace(OPENED_ID, "@opened("))
      : [],
  );
}
