// Reduces a function's instructions to operations that can be compared before and after a fix.
import type { ApplyInstruction, Instruction } from "../../../grammar/sil/syntax.ts";
import { getTypeArguments, replaceUnnamedParameters } from "../../../grammar/swift/types.ts";
import { detachString, type StringPool } from "../../base/string-pool.ts";
import { createName, isClosure, type Name } from "../../model/name.ts";
import { createMemberName, parseName } from "../names/names.ts";
import type { BodyLine } from "../sil/body-line.ts";
import type { SilFunction } from "../sil/function.ts";
import { describeCastOperand, type CastOperand } from "../sites/cast-operand.ts";
import { classifyCall } from "../sites/classify.ts";
import { findProducer } from "../sites/producer.ts";

/** The value that a cast reads. Its `key` also has the target type and the kind of cast. */
export interface CastValue extends Pick<CastOperand, "key" | "isLoopInvariant" | "optionalDepth"> {
  classFields: Name[];
}

/** One instruction, without its operands. */
export type Operation =
  /** `member` is set for a call through a table, and `symbol` for a direct call. */
  | {
      kind: "call";
      symbol?: string;
      member?: string;
      name: Name;
      typeArguments: string[];
      formsClosure?: boolean;
      castOperand?: CastValue | undefined;
    }
  /** An access to a stored property of a class. */
  | { kind: "field"; name: Name }
  /** A key path. `members` lists the stored properties and the class members among its components. */
  | { kind: "key-path"; type: string; members: Name[] }
  /** A value of `type` is wrapped in an existential. If `isObject`, the existential has the object's dynamic type. */
  | { kind: "wrap"; type: string; isObject: boolean }
  | {
      kind: "other";
      opcode: string;
      text: string;
      members?: Name[];
      cast?: { source: string | undefined; target: string } | undefined;
      castOperand?: CastValue | undefined;
    };

/** The opcodes that only copy, move, borrow, store or destroy a value, or refer to a callee. */
const OWNERSHIP_OPCODES = new Set(
  `copy_value destroy_value move_value begin_borrow end_borrow extend_lifetime end_lifetime ignored_use load
  load_borrow store store_borrow assign copy_addr destroy_addr alloc_stack dealloc_stack begin_access end_access
  end_apply abort_apply debug_value mark_dependence tuple destructure_tuple tuple_extract tuple_element_addr
  function_ref class_method witness_method`.split(/\s+/),
);

/** The placeholder for both an opened `any P` and the `some P` that a fix replaces it with. */
export const OPENED_TYPE = "the concrete type";

/** Matches the numbered names of results, operands and basic blocks. */
const NUMBERED_NAMES = /^(?:%\d+|\([%\d, ]+\)) = |%\d+|\bbb\d+/g;

export const abstractTypeParameters = (text: string): string => replaceUnnamedParameters(text, OPENED_TYPE);

function getComparableText(text: string, pool: StringPool): string {
  return pool.intern(abstractTypeParameters(text));
}

const COLLECTION_CAST = /^_(?:array|dictionary)(?:Conditional|Force|DownCastConditional)(?:Cast)?$/;

function getCastValue(
  operand: string | undefined,
  description: string,
  line: BodyLine,
  body: SilFunction,
): CastValue | undefined {
  if (operand === undefined) return undefined;
  const { key, isLoopInvariant, optionalDepth, classFields } = describeCastOperand(operand, line, body);
  return {
    key: detachString(`${description} ${key}`),
    isLoopInvariant,
    optionalDepth,
    classFields: classFields.map((field) => createMemberName(field)),
  };
}

function getCallOperation(
  call: ApplyInstruction,
  line: BodyLine,
  body: SilFunction,
  pool: StringPool,
): Operation | undefined {
  const { callee } = classifyCall(call, line, findProducer(call.callee, line.index, body), body);
  const types = getTypeArguments(call.substitutions).map((type) => getComparableText(type, pool));
  if (callee.kind === "value") return { kind: "other", opcode: line.opcode, text: "a call of a closure" };
  if (callee.kind === "member") {
    const name = structuredClone(createMemberName(callee.member));
    return {
      kind: "call",
      member: pool.intern(`${name.display} ${callee.formalType}`),
      name,
      typeArguments: types,
    };
  }
  const name = parseName(pool.intern(callee.name ?? callee.symbol));
  // A reabstraction thunk only changes the calling convention of the closure that it captures.
  if (line.opcode === "partial_apply" && name.kind === "helper") return undefined;
  return {
    kind: "call",
    symbol: pool.intern(callee.symbol),
    name,
    typeArguments: types,
    formsClosure: line.opcode === "partial_apply" && isClosure(name),
    castOperand: COLLECTION_CAST.test(name.base)
      ? getCastValue(call.arguments.at(-1), `${name.base} ${types.join()}`, line, body)
      : undefined,
  };
}

/** Returns the cases of a `switch_enum`, for which the grammar keeps no type. */
function listEnumCases(text: string, pool: StringPool): Name[] {
  return [...text.matchAll(/case #([\w.]+)\.(\w+)!/g)].map(([, owner = "", base = ""]) =>
    createName(pool.intern(base), { owner: pool.intern(owner) }),
  );
}

function describeInstruction(instruction: Instruction | undefined, text: string): string {
  if (instruction?.kind === "cast")
    return `a cast from ${instruction.source ?? "a value"} to ${instruction.target}`;
  return `the instruction ${text.replace(NUMBERED_NAMES, "")}`;
}

/**
 * Returns the operation that `line` performs, or undefined for a label or an instruction that only manages ownership.
 * `text` is the text of `line` without its location.
 */
export function getOperation(
  line: BodyLine,
  text: string,
  body: SilFunction,
  pool: StringPool,
): Operation | undefined {
  const { opcode } = line;
  if (line.isLabel || OWNERSHIP_OPCODES.has(opcode)) return undefined;
  const { instruction } = line;
  if (instruction?.kind === "apply") return getCallOperation(instruction, line, body, pool);
  const { types = [], members = [] } = instruction?.kind === "other" ? instruction : {};
  const listMemberNames = (): Name[] => members.map((member) => structuredClone(createMemberName(member)));
  const [field] = opcode === "ref_element_addr" ? listMemberNames() : [];
  if (field) return { kind: "field", name: field };
  if (opcode === "keypath")
    return { kind: "key-path", type: getComparableText(types[0] ?? "", pool), members: listMemberNames() };
  if (opcode === "init_existential_addr" || opcode === "init_existential_ref") {
    const isObject = opcode === "init_existential_ref";
    return { kind: "wrap", type: getComparableText(types.at(isObject ? -2 : -1) ?? "", pool), isObject };
  }
  const cast = instruction?.kind === "cast" ? instruction : undefined;
  return {
    kind: "other",
    opcode: pool.intern(opcode),
    members: opcode === "switch_enum" ? listEnumCases(text, pool) : listMemberNames(),
    cast: cast && {
      source: cast.source && getComparableText(cast.source, pool),
      target: getComparableText(cast.target, pool),
    },
    castOperand:
      cast && getCastValue(cast.operand, `${opcode} ${getComparableText(cast.target, pool)}`, line, body),
    text: getComparableText(describeInstruction(instruction, text), pool),
  };
}
