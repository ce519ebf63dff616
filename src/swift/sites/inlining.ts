import type { DebugInfo } from "../../../grammar/sil/syntax.ts";
import type { StringPool } from "../../base/string-pool.ts";
import { isMethodThunk, parseSymbolContext } from "../names/symbols.ts";
import type { SilFunction } from "../sil/function.ts";
import type { Frame } from "../sil/scopes.ts";
import type { Attribution, CallRecord, CastRecord, InliningChain } from "./records.ts";
import type { OwnershipResolver } from "./ownership.ts";
import { isInSource } from "./locations.ts";
const TOOLCHAIN_MODULE =
  /^(?:Swift(?:UI|UICore|Data|OnoneSupport)?|__C|_(?:Concurrency|StringProcessing|RegexParser|Differentiation)|Foundation(?:Essentials|Internationalization|Networking|XML)?|Core(?:Foundation|Graphics)|Dispatch|Glibc|Musl|Darwin|ObjectiveC|Observation|Synchronization|Distributed|RegexBuilder|Cxx|CxxStdlib|Combine|UIKit|AppKit|XCTest|Testing|os|simd)$/;

/** Matches the symbol of a closure, or of a function that was specialized for a closure. */
const CLOSURE_SYMBOL = /f[Uu]\d*_/;

/** Records the inlining chains of one module's instructions. */
export class InliningTracker {
  /** Maps each closure's symbol to the functions whose optimized bodies reference it. */
  readonly closureUsers = new Map<string, Set<string>>();
  private readonly toolchainSymbols = new Map<string, boolean>();
  private readonly ownership: OwnershipResolver;
  private readonly pool: StringPool;

  constructor(ownership: OwnershipResolver, pool: StringPool) {
    this.ownership = ownership;
    this.pool = pool;
  }

  /**
   * Returns the inlining chain of the instruction with `frames`, or undefined if none is needed. `linkage` is
   * the linkage of `attribution.emittedFunction`.
   */
  getChain(
    frames: Frame[],
    attribution: Attribution,
    linkage: string | undefined,
  ): InliningChain | undefined {
    const { origin, indirection, sourceFunction, emittedFunction } = attribution;
    // SIL prints the body of an external function, but the importing module emits no code for it.
    if (linkage?.endsWith("_external") || (frames.length === 1 && origin !== "library")) return undefined;
    const symbols = frames.map(({ symbol = emittedFunction }, index) =>
      this.pool.intern(index === frames.length - 1 ? emittedFunction : symbol),
    );
    const isLibrary = (frame: Frame, index: number): boolean =>
      this.ownership.isLibrary(symbols[index], frame, index === frames.length - 1 ? linkage : undefined);
    const localIndex = frames.findIndex((frame, index) => !isLibrary(frame, index));
    const isStandalone = localIndex === -1;
    const libraryFrameSymbols =
      origin === "library" ? symbols.slice(0, isStandalone ? undefined : localIndex) : [];
    const imported = libraryFrameSymbols.filter(
      (symbol, index) =>
        !isMethodThunk(symbol) && (isInSource(frames[index]?.declaredAt) || !this.isToolchainSymbol(symbol)),
    );
    const declaration = frames.at(-1)?.declaredAt;
    return {
      callers: symbols.slice(indirection === "library" || isStandalone ? symbols.indexOf(sourceFunction) : 0),
      imported,
      isImportedCode:
        imported.length > 0 && imported[0] === libraryFrameSymbols.find((symbol) => !isMethodThunk(symbol)),
      isStandalone,
      importedDeclaration: isStandalone && isInSource(declaration) ? declaration : undefined,
    };
  }

  recordClosureUses(body: SilFunction, attribute: (debugInfo: DebugInfo) => Attribution): void {
    for (const line of body.listLinesWithOpcode("function_ref")) {
      const reference = CLOSURE_SYMBOL.test(line.text) ? line.instruction : undefined;
      if (reference?.kind !== "function-ref") continue;
      const { chain, emittedFunction } = attribute(line.debugInfo);
      const users = this.closureUsers.getOrInsertComputed(
        this.pool.intern(reference.symbol),
        () => new Set<string>(),
      );
      for (const symbol of chain?.callers ?? [emittedFunction]) users.add(this.pool.intern(symbol));
    }
  }

  private isToolchainSymbol(symbol: string): boolean {
    return this.toolchainSymbols.getOrInsertComputed(symbol, () => {
      const context = parseSymbolContext(symbol);
      return !context || TOOLCHAIN_MODULE.test(context.extensionModule ?? context.module);
    });
  }
}

/** Whether `record` is a cast or an indirect call in the code of another module. */
export function isImportedSite(record: CallRecord | CastRecord): boolean {
  if (!record.chain?.isImportedCode) return false;
  return record.recordKind !== "call" || (record.kind !== "static" && record.kind !== "unknown");
}

/**
 * Sets `importedOrdinal` on the imported sites in `records`. All instructions inlined from an imported
 * function have the location of the call, so they would otherwise be merged into one site.
 */
export function assignImportedOrdinals(records: (CallRecord | CastRecord)[]): void {
  const counts = new Map<string, number>();
  for (const record of records.filter(isImportedSite)) {
    const callee = record.recordKind === "call" ? record.callee : undefined;
    const member = callee?.kind === "member" ? callee.member : undefined;
    const subject = callee
      ? `${member?.owner} ${member?.name} ${member?.role}`
      : record.recordKind === "type-of";
    const key = `${record.inlinedAt} ${subject}`;
    record.importedOrdinal = counts.get(key) ?? 0;
    counts.set(key, record.importedOrdinal + 1);
  }
}

/**
 * Returns the functions whose optimized bodies contain the attributed instruction, directly or through a
 * closure that they reference.
 */
export function listContainingFunctions(
  { chain, sourceFunction, emittedFunction }: Attribution,
  closureUsers: ReadonlyMap<string, Set<string>>,
): string[] {
  const containers = new Set([
    ...(chain?.imported ?? []),
    sourceFunction,
    ...(chain?.callers ?? []),
    emittedFunction,
  ]);
  for (const symbol of containers) for (const user of closureUsers.get(symbol) ?? []) containers.add(user);
  return [...containers];
}
