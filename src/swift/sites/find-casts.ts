import { isCheckedCast } from "../../../grammar/sil/parser.ts";
import type { ApplyInstruction, Instruction, DebugInfo } from "../../../grammar/sil/syntax.ts";
import {
  getFormalType,
  parseFunctionSignature,
  getTypeArguments,
  unwrapOptional,
} from "../../../grammar/swift/types.ts";
import type { BodyLine } from "../sil/body-line.ts";
import type { SilFunction } from "../sil/function.ts";
import type { CallRecord, CastRecord } from "./records.ts";
import type { CallFinder } from "./call-finder.ts";
import { getValueType } from "./value-type.ts";

const CAST_FUNCTION = /Cast|BridgeFromObjectiveC/;
const COLLECTION_CAST =
  /_(array|dictionary|set)(ForceCast|ConditionalCast|DownCast(?:Conditional)?)(?:Indirect)?(?![A-Z])/;
const BRIDGE_CAST = /_(conditionally|force)BridgeFromObjectiveC/;
const COLLECTION_TYPE_NAMES: Record<string, string> = {
  array: "Array",
  dictionary: "Dictionary",
  set: "Set",
};

export function isCastOpcode(opcode: string): boolean {
  return isCheckedCast(opcode) || opcode === "value_metatype" || opcode === "existential_metatype";
}

interface CastSignature extends Pick<CastRecord, "from" | "to" | "traps"> {
  recordKind: CastRecord["recordKind"];
}

/**
 * Describes a call to a collection cast function. The element types come from the substitutions, as in
 * `apply %2<Any, Int>(%1)`. A specialized callee has none, so its function type is used instead.
 */
function describeCollectionCast(
  [, collectionKind = "", castOperation = ""]: RegExpExecArray,
  { substitutions }: ApplyInstruction,
  type: string,
): CastSignature {
  const elementTypes = getTypeArguments(substitutions);
  const half = elementTypes.length / 2;
  const signature = parseFunctionSignature(type);
  const [from, to] =
    elementTypes.length > 0
      ? [elementTypes.slice(0, half), elementTypes.slice(half)].map(
          (types) => `${COLLECTION_TYPE_NAMES[collectionKind]}<${types.join(", ")}>`,
        )
      : [
          getFormalType(signature?.parameters[0] ?? ""),
          unwrapOptional(getFormalType(signature?.result ?? "")),
        ];
  return { recordKind: "collection", from, to: to ?? "", traps: !castOperation.includes("Conditional") };
}

function describeCastCall(
  call: ApplyInstruction,
  line: BodyLine,
  body: SilFunction,
): CastSignature | undefined {
  const producer = body.findDefinition(call.callee, line.index);
  const name = producer?.opcode === "function_ref" ? producer.functionName : "";
  const collection = name.startsWith("closure") ? null : COLLECTION_CAST.exec(name);
  if (collection) return describeCollectionCast(collection, call, line.functionType);
  const bridge = BRIDGE_CAST.exec(name);
  if (!bridge) return undefined;
  const [from = "", to = ""] = parseFunctionSignature(line.functionType)?.parameters.map(getFormalType) ?? [];
  return { recordKind: "bridge", from, to: unwrapOptional(to), traps: bridge[1] === "force" };
}

function describeCast(
  line: BodyLine,
  instruction: Instruction,
  body: SilFunction,
): CastSignature | undefined {
  if (instruction.kind === "apply") return describeCastCall(instruction, line, body);
  if (instruction.kind === "cast") {
    // An `[exact]` cast is a guard inserted by speculative devirtualization, not a cast in the source.
    if (instruction.isExact) return undefined;
    const { opcode, source, operand, target } = instruction;
    const from = source === undefined ? getValueType(body, operand) : getFormalType(source);
    return {
      recordKind: /_addr|_value/.test(opcode) ? "address" : "scalar",
      from,
      to: getFormalType(target),
      // A pattern such as `Optional<Any>.none` casts to `Any`, which cannot fail.
      traps: opcode.startsWith("unconditional") && unwrapOptional(getFormalType(target)) !== "Any",
    };
  }
  const [metatype] = instruction.kind === "other" ? instruction.types : [];
  // Skip a thin metatype, which is a constant, and the metatype that a failing initializer reads to
  // deallocate `self`.
  if (
    metatype === undefined ||
    metatype.startsWith("@thin") ||
    body.listOtherInstructions("dealloc_partial_ref").some(({ operands }) => operands[1] === line.results[0])
  )
    return undefined;
  const to = getFormalType(metatype);
  return { recordKind: "type-of", from: to.replace(/\.Type$/, ""), to, traps: false };
}

export function findCasts(
  finder: CallFinder,
  callRecords: CallRecord[],
  onProblem: (line: number, message: string) => void,
): CastRecord[] {
  const { body } = finder;
  const lines = body.keyLines;
  const callsCastFunction = callRecords.some(
    ({ callee }) => callee.kind === "function" && CAST_FUNCTION.test(callee.name ?? callee.symbol),
  );
  const candidates = lines.filter(
    ({ opcode }) => isCastOpcode(opcode) || (callsCastFunction && opcode === "apply"),
  );
  if (candidates.length === 0) return [];
  return candidates.flatMap((line): CastRecord | [] => {
    const { opcode, lineNumber } = line;
    const isCast = isCheckedCast(opcode);
    const { instruction } = line;
    if (!instruction && isCast) onProblem(lineNumber, "the cast instruction does not parse");
    const description = instruction && describeCast(line, instruction, body);
    if (!instruction || !description) return [];
    const isAddress = description.recordKind === "address";
    const opensTarget =
      isCast &&
      body
        .listOtherInstructions(isAddress ? "open_existential_addr" : "open_existential_ref")
        .some(({ types }) => types[0] === `${isAddress ? "*" : ""}${description.to}`);
    const fields = {
      opensTarget,
      instruction: opcode,
      irLine: lineNumber,
      ordinal: 0,
    } satisfies Partial<CastRecord>;
    const record = Object.assign(finder.attributor.attribute(line.debugInfo), description, fields);
    finder.ordinalAssigner.add(record, line);
    return record.indirection === "library" && isCast
      ? recoverCollectionCast(record, body, line.debugInfo)
      : record;
  });
}

/**
 * Returns a collection cast record if `record` is the element cast inside an inlined collection cast, and
 * `record` otherwise. The element cast is all that remains after inlining.
 */
function recoverCollectionCast(
  record: CastRecord,
  body: SilFunction,
  { scope, location }: DebugInfo,
): CastRecord {
  const frames = body.scopes.listFrames(scope, location);
  const calleeFrame = frames[frames.findIndex(({ callSite }) => callSite === record.inlinedAt) - 1];
  const [, collectionKind = "", castOperation = ""] = COLLECTION_CAST.exec(calleeFrame?.symbol ?? "") ?? [];
  if (!collectionKind) return record;
  const formatCollectionType = (type: CastRecord["from"]): string =>
    `${COLLECTION_TYPE_NAMES[collectionKind]}<${collectionKind === "dictionary" || typeof type !== "string" ? "…" : type}>`;
  return {
    ...record,
    origin: "source",
    indirection: undefined,
    recordKind: "collection",
    from: formatCollectionType(record.from),
    to: formatCollectionType(record.to),
    traps: !castOperation.includes("Conditional"),
  };
}
