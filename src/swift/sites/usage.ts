import type { ApplyInstruction } from "../../../grammar/sil/syntax.ts";
import { getNominalName, getTypeArguments } from "../../../grammar/swift/types.ts";
import { detachString } from "../../base/string-pool.ts";
import type { BodyLine } from "../sil/body-line.ts";
import type { SilFunction } from "../sil/function.ts";
import type { TraceOptions } from "../sil/values.ts";
import { describeCastOperand } from "./cast-operand.ts";
import type { CallRecord, CastRecord, OverheadRecord, CallUse } from "./records.ts";
/**
 * Traces a value to its definition, including through the temporary into which an address operand is copied
 * for a cast or call.
 */
const TO_ORIGINAL: TraceOptions = { follows: ["copy", "read", "upcast", "open", "temporary"] };

/** The storage in which a function wraps a concrete value in an existential. */
interface Erasures {
  existentialAddresses: Set<string | undefined>;
  /** The allocations of the `var`s among `existentialAddresses`. */
  boxedVariables: Set<BodyLine | undefined>;
}

function findErasures(body: SilFunction): Erasures {
  const addresses = body
    .listOtherInstructions("init_existential_addr")
    .flatMap(({ operands }) => operands[0] ?? []);
  return {
    existentialAddresses: new Set(addresses),
    boxedVariables: new Set(
      addresses
        .map((address) => body.values.findOrigins(address, TO_ORIGINAL)[0]?.line)
        .filter((line) => line?.opcode === "alloc_box"),
    ),
  };
}

function getCallUse(
  call: ApplyInstruction,
  line: BodyLine,
  { existentialAddresses, boxedVariables }: Erasures,
  body: SilFunction,
): CallUse {
  const { index: useIndex, block } = line;
  const [self] = getTypeArguments(call.substitutions);
  const origins = call.arguments.map((value) => body.values.findOrigins(value, TO_ORIGINAL, useIndex)[0]);
  const receiver = origins.at(-1);
  const parameter =
    receiver?.line?.isLabel && receiver.line.block === 1 ? body.getVariableName(receiver) : undefined;
  const isParameter = (origin: (typeof origins)[number]): boolean =>
    origin?.line?.isLabel === true && origin.line.block === 1;
  const access = receiver?.line?.opcode.match(/_element_addr$|^struct_extract$/)
    ? receiver.line.instruction
    : undefined;
  const isOnSelf = self === "Self" && line.functionType.includes("witness_method");
  return {
    receiverField: access?.kind === "other" ? access.members[0] : undefined,
    onSelf: isOnSelf
      ? {
          isUnavoidable: body.controlFlow.isOnEveryExitPath(block),
          forwardsParameters: origins.every(isParameter),
        }
      : undefined,
    abstractSelf:
      self === undefined
        ? undefined
        : body.generics.getConstraints(self)?.map(getNominalName).map(detachString),
    boxesArgument:
      call.arguments.some((value) => existentialAddresses.has(value)) ||
      origins.some((origin) => origin?.line?.opcode === "init_existential_ref"),
    passesBoxedVariable: origins.some((origin) => boxedVariables.has(origin?.line)),
    receiver: parameter && detachString(parameter),
  };
}

/** Sets `inLoop`, `use` and `operand`, which advice rules read, on the `records` of the function `body`. */
export function addUsage(records: (CallRecord | CastRecord | OverheadRecord)[], body: SilFunction): void {
  if (records.length === 0) return;
  const lines = new Map(body.keyLines.map((line) => [line.lineNumber, line]));
  const loopBlocks = body.loopBlocks;
  const erasures = findErasures(body);
  for (const record of records) {
    const line = lines.get(record.irLine);
    const { instruction, block = -1 } = line ?? {};
    record.inLoop = loopBlocks.has(block);
    if (record.recordKind === "call" && line && instruction?.kind === "apply")
      record.use = getCallUse(instruction, line, erasures, body);
    if (!("traps" in record) || !line) continue;
    const operand =
      instruction?.kind === "apply"
        ? instruction.arguments.at(-1)
        : instruction?.kind === "cast"
          ? instruction.operand
          : undefined;
    if (operand !== undefined) record.operand = describeCastOperand(operand, line, body);
  }
}
