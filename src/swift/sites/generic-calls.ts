// Records how type arguments pass between the functions of unoptimized SIL.
import type { MemberRef } from "../../../grammar/sil/syntax.ts";
import { getTypeArguments } from "../../../grammar/swift/types.ts";
import type { StringPool } from "../../base/string-pool.ts";
import { getSymbolModule, parseSymbolContext } from "../names/symbols.ts";
import type { SilFunction } from "../sil/function.ts";
import type { CallRecord } from "./records.ts";

export interface GenericCall {
  /** A function's symbol, or the member that a vtable call or a witness call selects. */
  callee: string | { member: MemberRef; formalType: string | undefined; isWitness: boolean };
  /** The type arguments, which can mention the generic parameters of the caller. */
  types: string[];
}

/** The generic parameters of one function, and its calls that have type arguments. */
export interface GenericUses {
  parameters: string[];
  /** The parameters that a same-type requirement binds, such as `T` in `extension Box where T == Int`. */
  boundParameters: string[];
  calls: GenericCall[];
}

/** The symbol of a member of a user's extension of a standard library type also starts with the library's module. */
const isStandardLibraryFunction = (symbol: string): boolean =>
  getSymbolModule(symbol) === "Swift" && parseSymbolContext(symbol)?.extensionModule === undefined;

/** Returns undefined if `body` is not generic and passes no type arguments. `calls` are all of its calls. */
export function findGenericUses(
  body: SilFunction,
  calls: CallRecord[],
  pool: StringPool,
): GenericUses | undefined {
  const callsByLine = new Map(calls.map((call) => [call.irLine, call]));
  const genericCalls = new Map<string, GenericCall>();
  for (const line of body.keyLines) {
    const instruction = line.opcode.endsWith("apply") && line.text.includes("<") && line.instruction;
    if (!instruction || instruction.kind !== "apply" || instruction.substitutions === "") continue;
    const call = callsByLine.get(line.lineNumber);
    const producer = body.findDefinition(instruction.callee, line.index)?.instruction;
    const types = getTypeArguments(instruction.substitutions).map((type) => pool.intern(type));
    if (producer?.kind === "function-ref" && !isStandardLibraryFunction(producer.symbol))
      genericCalls.set(`${producer.symbol} ${types.join()}`, { callee: pool.intern(producer.symbol), types });
    else if (call?.callee.kind === "member" && call.kind !== "message") {
      const { member, formalType } = call.callee;
      genericCalls.set(`${member.owner} ${member.name} ${member.role} ${formalType} ${types.join()}`, {
        callee: structuredClone({ member, formalType, isWitness: call.kind === "witness" }),
        types,
      });
    }
  }
  const { parameters, boundParameters } = body.generics;
  if (parameters.length === 0 && genericCalls.size === 0) return undefined;
  return {
    parameters: parameters.map((name) => pool.intern(name)),
    boundParameters: boundParameters.map((name) => pool.intern(name)),
    calls: [...genericCalls.values()],
  };
}
