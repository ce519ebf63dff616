import { getFormalType } from "../../../../grammar/swift/types.ts";
import type { BodyLine } from "../../sil/body-line.ts";
import type { SilFunction } from "../../sil/function.ts";
import { listStructFields, type TraceOptions } from "../../sil/values.ts";
import type { ConstructDetails } from "../records.ts";

const TO_BOX: TraceOptions = { follows: ["copy", "read", "branch", "temporary"] };
const FIRST_OPERAND = /(?:\(|^\s*\w+ )(%\w+)/;

/** Returns the index of the first of `lines` whose operand is each value, by the line that defines the value. */
function indexFirstUses(body: SilFunction, lines: BodyLine[]): Map<BodyLine | undefined, number> {
  const firstUses = new Map<BodyLine | undefined, number>();
  for (const { text, index } of lines)
    for (const { line } of body.values.findOrigins(FIRST_OPERAND.exec(text)?.[1] ?? "", TO_BOX, index))
      firstUses.set(line, Math.min(index, firstUses.get(line) ?? index));
  return firstUses;
}

/**
 * Returns the `alloc_existential_box` lines of `body`, except those of a `throw` statement. An error that is bound to
 * a variable before it is thrown was converted at that variable.
 */
export function findErrorBoxes(body: SilFunction): BodyLine[] {
  const boxes = body.listLinesWithOpcode("alloc_existential_box");
  if (boxes.length === 0) return [];
  const throwIndexes = indexFirstUses(body, [
    ...body.listLinesWithOpcode("throw"),
    ...body.listLinesWithOpcode("builtin").filter(({ text }) => text.includes('"willThrow"')),
  ]);
  const isBoundBefore = (box: BodyLine, throwIndex: number): boolean =>
    body.lines
      .slice(box.index, throwIndex)
      .some(
        ({ opcode, block, text }) =>
          opcode === "debug_value" && block === box.block && FIRST_OPERAND.exec(text)?.[1] === box.results[0],
      );
  return boxes.filter((box) => {
    const throwIndex = throwIndexes.get(box);
    return throwIndex === undefined || isBoundBefore(box, throwIndex);
  });
}

/** Returns the line that defines the value that is stored in `box`. */
function findPayload(body: SilFunction, box: BodyLine): BodyLine | undefined {
  const getOperands = ({ instruction }: BodyLine): string[] =>
    instruction?.kind === "other" ? instruction.operands : [];
  const address = body
    .listLinesWithOpcode("project_existential_box")
    .find((line) => getOperands(line)[0] === box.results[0])?.results[0];
  const store = body
    .listLinesWithOpcode("store")
    .find(
      (line) =>
        line.index > box.index && line.text.includes(` to ${address}`) && getOperands(line)[1] === address,
    );
  return store && body.findDefinition(getOperands(store)[0] ?? "", store.index);
}

export function describeErrorBox(body: SilFunction, box: BodyLine): ConstructDetails | undefined {
  const type = box.instruction?.kind === "other" ? box.instruction.types.at(-1) : undefined;
  if (type === undefined) return undefined;
  const payload = findPayload(body, box);
  const enumValue =
    payload?.opcode === "enum" && payload.instruction?.kind === "other" ? payload.instruction : undefined;
  const isEmpty =
    payload?.opcode === "struct" ? listStructFields(payload).length === 0 : enumValue?.operands.length === 0;
  return {
    kind: "error-box",
    type: type.includes("@opened") ? "an existential's value" : getFormalType(type),
    enumCase: enumValue?.members[0]?.name,
    isConstant: isEmpty && body.generics.isConcrete(type),
  };
}
