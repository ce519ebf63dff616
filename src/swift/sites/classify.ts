import type { ApplyInstruction, LookupInstruction, SilLocation } from "../../../grammar/sil/syntax.ts";
import { getConvention, getOpenedProtocols } from "../../../grammar/swift/types.ts";
import type { CallKind } from "../../model/kinds.ts";
import type { BodyLine } from "../sil/body-line.ts";
import type { SilFunction } from "../sil/function.ts";
import type { TraceOptions } from "../sil/values.ts";
import { describeClosure } from "./closure-source.ts";
import type { Callee, MemberCallee } from "./records.ts";
import type { Producer } from "./producer.ts";

export interface Classification {
  kind: CallKind;
  /** The opcode that produced the callee. */
  instruction: string;
  callee: Callee;
  /**
   * The location of the method lookup instruction, which can remain when the optimizer drops the call's
   * location.
   */
  lookupLocation?: SilLocation | undefined;
}

/** Matches the Clang-generated helper through which Swift calls a C++ virtual method. */
const CXX_VIRTUAL_CALL = /__synthesizedVirtualCall_/;

/** Matches the shared helper functions into which `-Osize` outlines Objective-C message sends. */
export const OUTLINED_MESSAGE = /ToTe[mpa][a-z]*_$|^outlined bridged (?:method|property)/;

function getLookupKind({ opcode, member }: LookupInstruction): CallKind {
  if (member.foreign || opcode.startsWith("objc_") || opcode.startsWith("dynamic_method")) return "message";
  return opcode === "witness_method" ? "witness" : "vtable";
}

const COPIES: TraceOptions = { follows: ["copy"] };

/**
 * Returns true if `receiver`, as used at line index `useIndex`, is the result of an `upcast`. Both `super`
 * calls and calls to inherited final methods have this pattern:
 *
 *     %3 = upcast %0 : $Puppy to $Dog
 *     %5 = apply %4(%3)
 */
export function isUpcast(receiver: string | undefined, useIndex: number, body: SilFunction): boolean {
  if (receiver === undefined || body.listLinesWithOpcode("upcast").length === 0) return false;
  return body.values.findOrigins(receiver, COPIES, useIndex)[0]?.line?.opcode === "upcast";
}

function getReceiver(
  { opcode, lookupType: type, member }: LookupInstruction,
  body: SilFunction,
): MemberCallee["receiver"] {
  if (opcode !== "witness_method" || type === undefined) return undefined;
  const protocols = getOpenedProtocols(type);
  if (protocols !== undefined) return { kind: "existential", type: protocols };
  if (type.includes("@_opaqueReturnTypeOf")) return { kind: "opaque", type: member.owner };
  return { kind: body.generics.isParameter(type) ? "generic" : "concrete", type };
}

export function classifyCall(
  call: ApplyInstruction,
  line: BodyLine,
  producer: Producer,
  body: SilFunction,
): Classification {
  switch (producer.kind) {
    case "function": {
      const { symbol } = producer.instruction;
      const { calleeName: name, opcode } = producer.line;
      const isC = producer.line.functionType.startsWith("@convention(c");
      const isVirtual = CXX_VIRTUAL_CALL.test(name ?? symbol);
      return {
        kind: isVirtual ? "vtable" : OUTLINED_MESSAGE.test(symbol) ? "message" : "static",
        instruction: opcode,
        callee: { kind: "function", symbol, name, isC, hasUpcastReceiver: false },
      };
    }
    case "lookup": {
      const { opcode, member, formalType } = producer.instruction;
      return {
        kind: getLookupKind(producer.instruction),
        instruction: opcode,
        callee: { kind: "member", member, formalType, receiver: getReceiver(producer.instruction, body) },
        lookupLocation: producer.line.debugInfo.location,
      };
    }
    case "missing":
      return {
        kind: "unknown",
        instruction: "unknown",
        callee: { kind: "value", name: producer.value, cause: "missing" },
      };
    default: {
      const { name, source } = describeClosure(call.callee, line.index, body);
      const convention = getConvention(line.functionType);
      const pointer = convention === "c" ? "c-pointer" : convention === "block" ? "block" : undefined;
      return {
        kind: "closure",
        instruction: producer.line.isLabel ? "argument" : producer.line.opcode,
        callee: {
          kind: "value",
          name,
          cause: pointer ?? (producer.kind === "merge" && !name ? "merge" : source),
        },
      };
    }
  }
}
