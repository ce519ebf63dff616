import { detachString } from "../../base/string-pool.ts";
import type { SilFunction } from "../sil/function.ts";

const AUTOCLOSURE_PREFIX = "implicit closure";

/**
 * Detects autoclosures that are defined but never referenced. `-Onone` inlines the right operand of `&&` but
 * still prints its closure, which is dead code.
 */
export class DeadAutoclosureDetector {
  private readonly defined = new Set<string>();
  private readonly used = new Set<string>();

  record(body: SilFunction): void {
    const { header, name } = body;
    if (name?.startsWith(AUTOCLOSURE_PREFIX) && header?.attributes.includes("transparent"))
      this.defined.add(detachString(header.symbol));
    for (const line of body.keyLines) {
      const use = line.calleeName?.startsWith(AUTOCLOSURE_PREFIX) ? line.instruction : undefined;
      if (use?.kind === "function-ref") this.used.add(use.symbol);
    }
  }

  /**
   * Returns true if `symbol` is a dead autoclosure. Valid only after the entire module is read, because any
   * later function can reference it.
   */
  isDead(symbol: string): boolean {
    return this.defined.has(symbol) && !this.used.has(symbol);
  }
}
