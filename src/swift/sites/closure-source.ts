import { createMemberName, parseName, formatPropertyName } from "../names/names.ts";
import type { SilFunction } from "../sil/function.ts";
import type { Definition, TraceOptions } from "../sil/values.ts";

export type ClosureSource = "parameter" | "variable" | "property" | "result" | "literal" | "merge" | "value";

const PROPERTY_ACCESS = new Set(["struct_extract", "struct_element_addr", "ref_element_addr"]);

const TO_VARIABLE: TraceOptions = {
  follows: ["copy", "read", "unwrap", "reabstraction"],
  stopsAt: (definition, body) => body.getVariableName(definition) !== undefined,
};

/**
 * Returns the source-level name and the origin of the function value `callee`, which is called at line index
 * `useIndex`.
 */
export function describeClosure(
  callee: string,
  useIndex: number,
  body: SilFunction,
): { name: string | undefined; source: ClosureSource } {
  const [origin, secondOrigin]: (Definition | undefined)[] = body.values.findOrigins(
    callee,
    TO_VARIABLE,
    useIndex,
  );
  if (!origin?.line || secondOrigin) return { name: undefined, source: "value" };
  const { opcode, instruction, isLabel, block } = origin.line;
  const variable = body.getVariableName(origin);
  if (isLabel && block === 1) return { name: variable, source: "parameter" };
  if (variable !== undefined) return { name: variable, source: "variable" };
  const [field] = instruction?.kind === "other" && PROPERTY_ACCESS.has(opcode) ? instruction.members : [];
  if (field)
    return { name: formatPropertyName({ owner: field.owner, base: field.name }), source: "property" };
  if (instruction?.kind !== "apply") return { name: undefined, source: "value" };
  const { instruction: producer, calleeName } =
    body.findDefinition(instruction.callee, origin.line.index) ?? {};
  const name =
    producer?.kind === "lookup"
      ? createMemberName(producer.member)
      : calleeName === undefined
        ? undefined
        : parseName(calleeName);
  if (opcode === "partial_apply")
    return { name: name?.kind === "helper" ? undefined : name?.display, source: "literal" };
  return name?.accessor === "getter"
    ? { name: formatPropertyName(name), source: "property" }
    : { name: undefined, source: "result" };
}
