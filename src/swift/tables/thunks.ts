import { getOperationText } from "../../../grammar/sil/line-parts.ts";
import { parseOperation } from "../../../grammar/sil/parser.ts";
import type { MemberRef } from "../../../grammar/sil/syntax.ts";
import { detachString, type StringPool } from "../../base/string-pool.ts";
import { parseName } from "../names/names.ts";
import type { SilFunction } from "../sil/function.ts";

/** The target to which a witness thunk or vtable thunk forwards its call. */
export type ParsedThunkTarget = { kind: "function"; symbol: string; name: string | undefined } | LookupTarget;

/** A thunk target that is dispatched through a vtable or an Objective-C message. */
export interface LookupTarget {
  kind: "lookup";
  member: MemberRef;
  formalType: string | undefined;
}

/** A thunk target whose instruction text is parsed lazily, because most thunks are never queried. */
interface UnparsedThunkTarget {
  kind: "unparsed";
  operation: string;
  name: string;
}

function parseTargetInstruction(operation: string, name: string | undefined): ParsedThunkTarget | undefined {
  const instruction = parseOperation(operation);
  if (instruction?.kind === "lookup")
    return { kind: "lookup", member: instruction.member, formalType: instruction.formalType };
  return instruction?.kind === "function-ref"
    ? { kind: "function", symbol: instruction.symbol, name }
    : undefined;
}

export type ThunkTarget = ParsedThunkTarget | UnparsedThunkTarget;

export function parseThunkTarget(target: ThunkTarget | undefined): ParsedThunkTarget | undefined {
  return target?.kind === "unparsed" ? parseTargetInstruction(target.operation, target.name) : target;
}

const THUNK_NAME = /^(?:protocol witness|vtable thunk) for /;
const CALLEE_OPCODES = new Set(["function_ref", "class_method", "objc_method"]);

/** Records the target of each witness thunk and vtable thunk in a module. */
export class ThunkRecorder {
  readonly targets = new Map<string, ThunkTarget>();
  private readonly pool: StringPool;

  constructor(pool: StringPool) {
    this.pool = pool;
  }

  record(body: SilFunction): void {
    if (!(body.comment === undefined ? body.header?.symbol.endsWith("TW") : THUNK_NAME.test(body.comment)))
      return;
    const symbol = body.header?.symbol;
    const target = this.findTarget(body);
    if (symbol !== undefined && target) this.targets.set(detachString(symbol), target);
  }

  /**
   * Yields the target symbols that have no name comment. Their names must come from a demangler or their definitions.
   */
  *listUnnamedSymbols(): Generator<string> {
    for (const target of this.targets.values())
      if (target.kind === "function" && target.name === undefined) yield target.symbol;
  }

  private findTarget(body: SilFunction): ThunkTarget | undefined {
    const { pool } = this;
    // If the optimizer inlined the implementation, the remaining calls belong to the implementation, not the thunk.
    const inlined = body.scopes.listInlinedCalls().find(({ callSite }) => callSite.inlinedAt === undefined);
    if (inlined) return { kind: "function", symbol: pool.intern(inlined.symbol), name: undefined };
    const calleeLines = body.keyLines.filter(({ opcode }) => CALLEE_OPCODES.has(opcode));
    // A thunk may also call functions to convert its arguments, so select the callee with the thunk's base name.
    const expectedBaseName = calleeLines.length > 1 ? parseName(body.name ?? "").base : undefined;
    const line = calleeLines.find(
      ({ calleeName }) =>
        expectedBaseName === undefined ||
        calleeName === undefined ||
        parseName(calleeName).base === expectedBaseName,
    );
    if (!line) return undefined;
    const operation = getOperationText(line);
    return line.calleeName === undefined
      ? parseTargetInstruction(operation, undefined)
      : { kind: "unparsed", operation: detachString(operation), name: detachString(line.calleeName) };
  }
}
