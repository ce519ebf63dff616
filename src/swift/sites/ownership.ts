import type { SilLocation } from "../../../grammar/sil/syntax.ts";
import { detachString } from "../../base/string-pool.ts";
import { parseSymbolContext, getSymbolModule } from "../names/symbols.ts";
import type { Frame } from "../sil/scopes.ts";
import { isInSource } from "./locations.ts";

const DEMANGLED_LIBRARY_NAME =
  /^(?:.* in conformance |static )?(?:\(extension in )?(?:Swift|Foundation|_Concurrency)\b/;

/** Distinguishes the module's own functions from the library functions that are printed in the same SIL. */
export class OwnershipResolver {
  /**
   * The module's name. If not given, it is inferred from the first function that only this module can define.
   */
  module: string | undefined;
  private readonly isExcluded: (file: string) => boolean;

  constructor(module: string | undefined, isExcluded: (file: string) => boolean = () => false) {
    this.isExcluded = isExcluded;
    this.module = module;
  }

  inferModule(symbol: string, linkage: string): void {
    if (this.module !== undefined || !isLocalLinkage(linkage)) return;
    const context = parseSymbolContext(symbol);
    // The symbol of an extension member or a conformance starts with the module of its type, which can be
    // another module.
    if (
      context &&
      !context.inExtension &&
      !/^(?:Swift|Foundation|_Concurrency|__C)$/.test(context.module) &&
      !/T[WV]$/.test(symbol)
    ) {
      this.module = detachString(context.module);
    }
  }

  isUserLocation(location: SilLocation | undefined): location is SilLocation {
    return isInSource(location) && !this.isExcluded(location.file);
  }

  /**
   * Returns true if `symbol` is library code. `shared` linkage is inconclusive, because specializations of
   * user functions also have it.
   */
  isLibrary(
    symbol: string | undefined,
    frame: Pick<Frame, "declaredAt"> | undefined,
    linkage?: string,
  ): boolean {
    if (linkage?.endsWith("_external")) return true;
    if (linkage !== undefined && isLocalLinkage(linkage)) return false;
    const declaredAt = frame?.declaredAt;
    if (isInSource(declaredAt)) return this.isExcluded(declaredAt.file);
    if (symbol === undefined) return false;
    const module = getSymbolModule(symbol);
    if (module !== undefined) return module !== this.module;
    return DEMANGLED_LIBRARY_NAME.test(symbol.split("> of ").at(-1) ?? symbol);
  }
}

export function isLocalLinkage(linkage: string): boolean {
  return !linkage.startsWith("shared") && !linkage.endsWith("_external");
}
