import { addToGroup } from "../../base/grouping.ts";
import type { StringPool } from "../../base/string-pool.ts";
import { isDynamic } from "../../model/kinds.ts";
import type { BodyLine } from "../sil/body-line.ts";
import type { SilFunction } from "../sil/function.ts";
import type { TraceOptions } from "../sil/values.ts";
import type { Attribution, CallRecord } from "./records.ts";
import type { CallFinder } from "./call-finder.ts";
import { KEY_PATH_RUNTIME } from "./implicit-calls.ts";
import { internRecord, internAttribution } from "./intern.ts";

const GETTER_THUNK = /^\S+TK\w*$|^key path getter for /;
const SETTER_THUNK = /^\S+Tk\w*$|^key path setter for /;
const SAME_KEY_PATH: TraceOptions = { follows: ["copy", "upcast"] };

/** Maps each key path literal in `body` to the runtime functions that it is passed to. */
function findRuntimeCalls(body: SilFunction): Map<BodyLine | undefined, string[]> {
  const calleesByLiteral = new Map<BodyLine | undefined, string[]>();
  for (const { instruction, index } of body.keyLines.filter(({ opcode }) => opcode.endsWith("apply"))) {
    const callee =
      instruction?.kind === "apply"
        ? body.findDefinition(instruction.callee, index)?.functionName
        : undefined;
    if (instruction?.kind !== "apply" || !callee || !KEY_PATH_RUNTIME.test(callee)) continue;
    for (const argument of instruction.arguments)
      addToGroup(calleesByLiteral, body.values.findOrigins(argument, SAME_KEY_PATH, index)[0]?.line, callee);
  }
  return calleesByLiteral;
}

/**
 * Attributes the dynamic calls in key path thunks, which have no source location, to the literals that
 * reference the thunks:
 *
 *     %4 = keypath $KeyPath<Dog, Int>, (root $Dog; … getter @$s…TK : $…), loc "a.swift":17:5
 */
export class KeyPathResolver {
  private readonly uses = new Map<string, Attribution[]>();
  private readonly thunkCalls: CallRecord[] = [];
  private readonly pool: StringPool;

  constructor(pool: StringPool) {
    this.pool = pool;
  }

  recordUses(finder: CallFinder): void {
    const literals = finder.body.listLinesWithOpcode("keypath");
    const runtimeCalls = literals.length > 0 ? findRuntimeCalls(finder.body) : undefined;
    for (const line of literals) {
      const { instruction, debugInfo } = line;
      const use = finder.attributor.attribute(debugInfo);
      const [runtimeFunction = ""] = runtimeCalls?.get(line) ?? [];
      // A macro such as `@Observable` passes key paths only to identify properties.
      if (
        instruction?.kind !== "other" ||
        use.origin !== "source" ||
        (use.indirection === "macro" && !runtimeFunction)
      )
        continue;
      internAttribution(use, this.pool);
      const [isRead, isWrite] = [
        !runtimeFunction.startsWith("swift_setAt"),
        /^swift_(?:set|modify)At/.test(runtimeFunction),
      ];
      // A write through a key path calls the getter of every component except the last.
      const lastGetterIndex = instruction.symbols.findLastIndex((symbol) => GETTER_THUNK.test(symbol));
      for (const [index, thunk] of instruction.symbols.entries())
        if (
          GETTER_THUNK.test(thunk)
            ? isRead || index < lastGetterIndex
            : isWrite && index > lastGetterIndex && SETTER_THUNK.test(thunk)
        )
          addToGroup(this.uses, thunk, use);
    }
  }

  /**
   * If `call` is a dynamic call in a key path thunk, stores it for `resolve` and returns true. The literals
   * that use the thunk can appear later in the module.
   */
  deferThunkCall(call: CallRecord): boolean {
    const isDeferred =
      isDynamic(call.kind) &&
      call.origin === "generated" &&
      [GETTER_THUNK, SETTER_THUNK].some((thunk) => thunk.test(call.emittedFunction));
    if (isDeferred) this.thunkCalls.push(internRecord(call, this.pool));
    return isDeferred;
  }

  /**
   * Yields an array for each deferred call: a copy per literal that uses its thunk, or the call itself if
   * there is no such literal.
   */
  *resolve(): Generator<CallRecord[]> {
    for (const call of this.thunkCalls) {
      const uses = this.uses.get(call.emittedFunction) ?? [];
      yield uses.length === 0
        ? [call]
        : uses.map((use, index) => ({
            ...call,
            ...use,
            containingFunction: call.emittedFunction,
            indirection: "key-path",
            ordinal: use.location ? 0 : index,
          }));
    }
  }
}
