import type { CallGraph } from "../../model/call-graph.ts";
import { formatReachability, type Reachability } from "../../model/causes.ts";
import { getOutermostName, type FunctionInfo } from "../../model/name.ts";
import type { CallSite } from "../../model/site.ts";
import type { SwiftProgram, SwiftUnit } from "./program.ts";

const INLINABLE_ATTRIBUTES = new Set([
  "@inlinable",
  "@_alwaysEmitIntoClient",
  "@export(implementation)",
  "@_transparent",
]);

/** Whether `modifiers` make a body available to other modules. `@inline(always)` does so only on a public declaration. */
export const hasInlinableAttribute = (modifiers: string[]): boolean =>
  modifiers.some((modifier) => INLINABLE_ATTRIBUTES.has(modifier)) ||
  (modifiers.includes("@inline(always)") &&
    modifiers.some((modifier) => /^(?:public|open|package)$/.test(modifier)));

/**
 * Finds the non-generic callers of an unspecialized generic function, including those that call it through other
 * generic functions.
 */
export class GenericReachabilityFinder {
  private graph: CallGraph | undefined;
  private readonly cache = new Map<string, Reachability>();
  private vtableSymbols: Set<string | undefined> | undefined;
  private readonly program: SwiftProgram;

  constructor(program: SwiftProgram) {
    this.program = program;
  }

  /**
   * Returns a copy of `site` with the `reachability` of the optimized generic functions that contain it, or `site`
   * itself if there are none.
   */
  addReachability(site: CallSite): CallSite {
    const bodies = site.copies.flatMap(({ buildIndex, emittedFunction: fn }) => {
      const unit = this.program.units[buildIndex];
      return unit?.isOptimized && unit.summary.generics.defined.has(fn.symbol) ? { unit, fn } : [];
    });
    if (bodies.length === 0) return site;
    const reachabilities = bodies.map(({ unit, fn }) =>
      this.cache.getOrInsertComputed(fn.symbol, () => this.findReachability(fn.symbol, unit)),
    );
    const reachability = {
      callers: [...new Set(reachabilities.flatMap(({ callers }) => callers))].sort(),
      isInTable: reachabilities.some(({ isInTable }) => isInTable),
    };
    // Importing modules specialize an inlinable function too. Its table entry remains, but only callers that do
    // not know the concrete type use that entry.
    const isUnused =
      reachability.callers.length === 0 && bodies.every(({ unit, fn }) => isInlinable(fn, unit));
    return {
      ...site,
      reachability,
      reason: `${site.reason}; ${formatReachability(reachability)}`,
      exemption: isUnused ? "unused-copy" : site.exemption,
    };
  }

  private findReachability(startSymbol: string, definingUnit: SwiftUnit): Reachability {
    this.vtableSymbols ??= new Set(
      this.program.tables.allTables.flatMap(({ table, protocol }) =>
        protocol ? [] : table.listEntries().map(({ symbol }) => symbol),
      ),
    );
    this.graph ??= this.program.createCallGraph("genericReferences");
    const callers = new Set<string>();
    let isInTable = false;
    const bodies = new Map([[startSymbol, definingUnit]]);
    for (const [symbol, { summary }] of bodies) {
      isInTable ||= this.vtableSymbols.has(symbol) || summary.generics.defined.get(symbol)?.isThunk === true;
      for (const { unit: unitIndex, edge } of this.graph.getIncomingEdges(symbol)) {
        const { caller: emittedFunction, sourceCaller: sourceFunction } = edge;
        const unit = this.program.units[unitIndex] ?? definingUnit;
        const { name } = unit.getFunction(unit.isNamed(sourceFunction) ? sourceFunction : emittedFunction);
        if (unit.summary.generics.defined.has(emittedFunction)) bodies.set(emittedFunction, unit);
        else if (name.isThunk) isInTable = true;
        else callers.add(name.stable);
      }
    }
    return { callers: [...callers], isInTable };
  }
}

function isInlinable({ name }: FunctionInfo, { module }: SwiftUnit): boolean {
  const members = module.index.findMembers(getOutermostName(name));
  return members.length > 0 && members.every(({ modifiers }) => hasInlinableAttribute(modifiers));
}
