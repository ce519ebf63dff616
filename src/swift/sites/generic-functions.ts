import { parseFunctionHeader } from "../../../grammar/sil/parser.ts";
import type { StringPool } from "../../base/string-pool.ts";
import type { SilFunction } from "../sil/function.ts";

/** Records the generic functions that remain in an optimized module. */
export class GenericFunctionRecorder {
  /**
   * The generic functions that have a body, by symbol. A thunk is called through a dispatch table, a key path
   * or a closure.
   */
  readonly defined = new Map<string, { isThunk: boolean }>();
  /**
   * The attributes of each function whose header has an attribute that controls specialization, by symbol.
   */
  readonly attributes = new Map<string, string[]>();
  private readonly pool: StringPool;

  constructor(pool: StringPool) {
    this.pool = pool;
  }

  recordHeader(text: string): void {
    const header = /\[(?:serialized|_specialize |_semantics "optimize\.sil\.specialize\.generic)/.test(text)
      ? parseFunctionHeader(text)
      : undefined;
    if (header) this.attributes.set(this.pool.intern(header.symbol), header.attributes);
  }

  recordDefinition({ header, generics, isThunk }: SilFunction): void {
    if (header && !generics.isEmpty) this.defined.set(this.pool.intern(header.symbol), { isThunk });
  }
}
