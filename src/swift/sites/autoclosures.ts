import type { SilLocation } from "../../../grammar/sil/syntax.ts";
import type { StringPool } from "../../base/string-pool.ts";
import type { SilFunction } from "../sil/function.ts";
import type { TraceOptions } from "../sil/values.ts";

const TO_FUNCTION: TraceOptions = { follows: ["copy", "reabstraction", "capture"] };

function findAutoclosureSymbol(body: SilFunction, argument: string, useIndex: number): string | undefined {
  const line = body.values.findOrigins(argument, TO_FUNCTION, useIndex)[0]?.line;
  return line?.calleeName?.startsWith("implicit closure") && line.instruction?.kind === "function-ref"
    ? line.instruction.symbol
    : undefined;
}

/** The call that an autoclosure is passed to. */
export interface AutoclosureUse {
  location: SilLocation;
  /** The symbol of the function that contains the call. */
  caller: string;
}

/**
 * Maps each autoclosure's symbol to the call that it is passed to. In `a && b.f()`, mandatory inlining moves
 * `b.f()` to the location of `&&` and leaves no debug scope, so only raw SIL shows which operator receives
 * which closure.
 */
export class AutoclosureUses {
  readonly uses = new Map<string, AutoclosureUse>();
  private readonly pool: StringPool;

  constructor(pool: StringPool) {
    this.pool = pool;
  }

  record(body: SilFunction): void {
    if (!body.keyLines.some(({ calleeName }) => calleeName?.startsWith("implicit closure"))) return;
    for (const { instruction: call, index, debugInfo } of [
      ...body.listLinesWithOpcode("apply"),
      ...body.listLinesWithOpcode("try_apply"),
    ]) {
      if (call?.kind !== "apply" || !debugInfo.location) continue;
      for (const closure of call.arguments.flatMap(
        (argument) => findAutoclosureSymbol(body, argument, index) ?? [],
      ))
        this.uses.set(closure, {
          location: debugInfo.location,
          caller: this.pool.intern(body.header?.symbol ?? ""),
        });
    }
  }
}

/**
 * Returns the locations that inlining can assign to the calls in the autoclosure `symbol`: the location of
 * its operator, then those of the operators of all enclosing autoclosures.
 */
export function listOperatorLocations(
  symbol: string,
  uses: ReadonlyMap<string, AutoclosureUse>,
): SilLocation[] {
  const chain = new Set<AutoclosureUse>();
  for (let use = uses.get(symbol); use && !chain.has(use); use = uses.get(use.caller)) chain.add(use);
  return Array.from(chain, ({ location }) => location);
}
