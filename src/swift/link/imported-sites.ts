import { addToGroup } from "../../base/grouping.ts";
import {
  isCall,
  isCast,
  isOverhead,
  getStableKey,
  type InstructionCopy,
  type Site,
} from "../../model/site.ts";
import { isCopyOf } from "../names/symbols.ts";
import type { CallRecord, CastRecord, OverheadRecord, InliningChain } from "../sites/records.ts";
import { isListedCall } from "./overheads.ts";
import type { SwiftUnit } from "./program.ts";

interface ImportedInstruction {
  chain: InliningChain;
  /** Whether the instruction is an overhead in inlined library code that a report lists. */
  isListedOverhead: boolean;
}

/**
 * Removes the `Tf…` suffix, which the optimizer appends to `symbol` when it moves the body into a copy with a
 * different signature.
 */
const removeSignatureSuffix = (symbol: string): string => symbol.replace(/Tf\d\w*$/, "");

/**
 * Returns whether `site` and `original` perform the same operation. The kind of a cast is ignored, because
 * specialization changes the cast's types and therefore its kind.
 */
function isSameOperation(site: Site, original: Site): boolean {
  if (getStableKey(site) !== getStableKey(original)) return false;
  if (isCast(site)) return true;
  if (site.kind !== original.kind) return false;
  return !isCall(site) || !isCall(original) || site.callee.owner === original.callee.owner;
}

/** Matches each site in imported code with the same site in the build of the module that defines the code. */
export class ImportedSites {
  private readonly instructions = new Map<number, Map<number, ImportedInstruction>>();
  /**
   * The sites that imported code can match, keyed by the symbol of each function whose optimized body contains the
   * site.
   */
  private readonly candidates = new Map<string, { site: Site; copy: InstructionCopy }[]>();

  add(site: Site, record: CallRecord | CastRecord | OverheadRecord, unit: SwiftUnit): void {
    const { chain } = record;
    if (!chain || chain.imported.length === 0) return;
    const isListedOverhead =
      "call" in record &&
      record.indirection === "library" &&
      (record.recordKind !== "generic-call" || !record.call || isListedCall(record.call, unit));
    const { irLine } = site.copies[0];
    const byLine = this.instructions.get(unit.unitIndex) ?? new Map<number, ImportedInstruction>();
    this.instructions.set(unit.unitIndex, byLine.set(irLine, { chain, isListedOverhead }));
  }

  /**
   * Sets `imported` on each of `sites` that is in imported code, and clears the `counted-elsewhere` exemption,
   * which `imported` replaces.
   */
  link(sites: Site[]): void {
    if (this.instructions.size === 0) return;
    for (const site of sites) this.addCandidate(site);
    for (const site of sites) {
      const instruction = this.getInstruction(site.copies[0]);
      const isInLegacyBaseline =
        isOverhead(site) && !site.exemption && instruction?.isListedOverhead === true;
      if (site.exemption === "counted-elsewhere") site.exemption = undefined;
      if (!instruction || site.kind === "static") continue;
      const matches = site.copies.map((copy) => this.findOriginals(site, copy));
      site.imported = {
        originals: matches.every(({ length }) => length > 0) ? [...new Set(matches.flat())] : [],
        isToolchainCode: !site.copies.some((copy) => this.getInstruction(copy)?.chain.isImportedCode),
        isInLegacyBaseline,
      };
    }
  }

  private getInstruction({ buildIndex, irLine }: InstructionCopy): ImportedInstruction | undefined {
    return this.instructions.get(buildIndex)?.get(irLine);
  }

  private addCandidate(site: Site): void {
    if (site.kind === "static" || site.exemption === "unused-copy") return;
    for (const copy of site.copies) {
      const chain = this.getInstruction(copy)?.chain;
      // Skip standalone copies, so that two modules that import the same function do not exempt each other's
      // sites.
      if (copy.isStatic || chain?.isStandalone) continue;
      const symbols = (copy.containers ?? [])
        .map(({ symbol }) => symbol)
        .filter((symbol) => !chain?.imported.includes(symbol));
      for (const symbol of new Set(symbols.map(removeSignatureSuffix)))
        addToGroup(this.candidates, symbol, { site, copy });
    }
  }

  private findOriginals(site: Site, copy: InstructionCopy): Site[] {
    const [symbol] = this.getInstruction(copy)?.chain.imported ?? [];
    if (symbol === undefined) return [];
    const matches = [];
    // Try every prefix, because a specialization's symbol starts with the symbol of its generic function.
    for (let length = symbol.length; length > 0; length--) {
      const prefix = symbol.slice(0, length);
      const candidates = this.candidates.get(prefix);
      if (candidates && isCopyOf(symbol, prefix)) matches.push(...candidates);
    }
    const originals = matches.filter(
      ({ site: original }) =>
        original.sourceFunction.module !== site.sourceFunction.module && isSameOperation(site, original),
    );
    // The importing module can have more matching instructions than the defining module, whose optimizer resolved
    // some. Require a body with an instruction at `site.ordinal`.
    const bodies = Map.groupBy(originals, (original) => original.copy.emittedFunction);
    const hasMatchingOrdinal = [...bodies.values()].some(({ length }) => length > site.ordinal);
    return hasMatchingOrdinal ? originals.map((original) => original.site) : [];
  }
}
