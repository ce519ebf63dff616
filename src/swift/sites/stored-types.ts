import { detachString } from "../../base/string-pool.ts";
import type { BodyLine } from "../sil/body-line.ts";
import type { SilFunction } from "../sil/function.ts";
import { listFieldAccesses } from "../sil/queries.ts";
import type { TraceOptions } from "../sil/values.ts";

/** The placeholder in a property's set of types for a stored value whose concrete type is unknown. */
export const UNKNOWN_TYPE = "";

const INITIAL_VALUE = /^variable initialization expression of (.*)/;
const SAME_STORAGE: TraceOptions = { follows: ["copy", "read"] };
const READ_OPCODE =
  /^(?:load|open_existential|debug_value|end_|begin_access|begin_borrow|copy_value|mark_uninitialized|destroy_|existential_metatype)/;

const getConcreteType = ({ instruction }: BodyLine): string | undefined =>
  instruction?.kind === "other"
    ? instruction.types.at(instruction.opcode === "init_existential_ref" ? -2 : -1)
    : undefined;

/**
 * Records the concrete types that unoptimized code assigns to each stored property, keyed by `Owner.name`.
 */
export class StoredTypeRecorder {
  readonly byProperty = new Map<string, Set<string>>();

  /**
   * Records the assignments in `body`. Only initial values and the properties that `isExistential` accepts
   * are tracked.
   */
  record(body: SilFunction, isExistential: (owner: string, name: string) => boolean): void {
    const erasures = [
      ...body.listLinesWithOpcode("init_existential_addr"),
      ...body.listLinesWithOpcode("init_existential_ref"),
    ];
    const initializedProperty = INITIAL_VALUE.exec(body.name ?? "")?.[1];
    if (initializedProperty !== undefined) {
      // If the function has a branch or a second existential, its result can differ from the first erased
      // value.
      const [firstErasure, secondErasure] = erasures;
      const isOnlyResult =
        firstErasure &&
        !secondErasure &&
        body.lines.filter(({ isLabel }) => isLabel).length === 1 &&
        isResult(firstErasure, body);
      return this.addType(initializedProperty, isOnlyResult ? getConcreteType(firstErasure) : undefined);
    }
    // Skip synthesized accessors: a setter stores its argument, so only calls to the setter determine the
    // type.
    if (
      body.header?.attributes.includes("transparent") &&
      /\.(?:setter|modify|getter)$/.test(body.name ?? "")
    )
      return;
    const fields = new Map<BodyLine | undefined, string>();
    for (const { line, field } of listFieldAccesses(body))
      if (line.opcode !== "struct_extract" && isExistential(field.owner, field.name))
        fields.set(line, `${field.owner}.${field.name}`);
    for (const line of fields.size > 0 ? body.lines : []) {
      const { instruction, opcode, index } = line;
      const operands =
        instruction?.kind === "other"
          ? instruction.operands
          : instruction?.kind === "apply"
            ? instruction.arguments
            : [];
      const findOrigin = (value = ""): BodyLine | undefined =>
        body.values.findOrigins(value, SAME_STORAGE, index)[0]?.line;
      const isTransfer = /^(?:copy_addr|store|assign)$/.test(opcode);
      for (const operand of READ_OPCODE.test(opcode) ? [] : operands.slice(isTransfer ? 1 : 0)) {
        const property = fields.get(findOrigin(operand));
        const source = isTransfer ? findOrigin(operands[0]) : line;
        if (property === undefined || isInitialValue(source, body)) continue;
        const matchingErasures = erasures.filter(
          (candidate) =>
            candidate === source ||
            (source?.opcode === "alloc_stack" && findTemporary(candidate, body) === source),
        );
        this.addType(
          property,
          matchingErasures.length === 1 && matchingErasures[0]
            ? getConcreteType(matchingErasures[0])
            : undefined,
        );
      }
    }
  }

  private addType(property: string, type = UNKNOWN_TYPE): void {
    this.byProperty
      .getOrInsertComputed(detachString(property), () => new Set())
      .add(type.includes("@opened") ? UNKNOWN_TYPE : detachString(type));
  }
}

/**
 * Returns the compiler-generated temporary that an existential is initialized in. Returns undefined for a
 * named variable, which could be reassigned.
 */
function findTemporary({ instruction, index }: BodyLine, body: SilFunction): BodyLine | undefined {
  const allocation =
    instruction?.kind === "other" ? body.findDefinition(instruction.operands[0] ?? "", index) : undefined;
  return allocation?.instruction?.kind === "other" && allocation.instruction.variable === undefined
    ? allocation
    : undefined;
}

/** Returns true if the existential that `erasure` creates is the function's direct or indirect result. */
function isResult(erasure: BodyLine, body: SilFunction): boolean {
  const { instruction, opcode, results } = erasure;
  if (opcode === "init_existential_addr")
    return instruction?.kind === "other" && instruction.operands[0] === "%0";
  return body.listOtherInstructions("return").some(({ operands }) => operands[0] === results[0]);
}

function isInitialValue(line: BodyLine | undefined, body: SilFunction): boolean {
  const call = line?.instruction;
  return (
    call?.kind === "apply" &&
    INITIAL_VALUE.test(body.findDefinition(call.callee, line?.index)?.functionName ?? "")
  );
}
