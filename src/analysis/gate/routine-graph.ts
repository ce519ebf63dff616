// The calls and sites of each routine as the user wrote it, whatever the optimizer inlined or specialized.
import { addToGroup } from "../../base/grouping.ts";
import type { Analysis } from "../../model/analysis.ts";
import { compareLocations, getLocationKey, type Location } from "../../model/location.ts";
import { createName, isClosure, type FunctionInfo } from "../../model/name.ts";
import { isCall, type Site } from "../../model/site.ts";
import { findByLongestPrefix } from "../../swift/names/symbols.ts";
import type { Routine, SourceIndex, SourcePosition } from "./source-index.ts";

/** The code of `routine` in the emitted function `symbol`. With no symbol, its code in every function. */
export interface Instance {
  routine: Routine;
  symbol: string | undefined;
}

/** A site, or a call of another routine. */
export interface Step {
  /** Undefined for a call that the compiler generated. */
  position: SourcePosition | undefined;
  target: Site | Routine;
  /** For a call, the copies of `target` that it can run. */
  instances: Instance[];
}

/** A call, a function reference or an inlined body in the emitted function `caller`. */
interface Use {
  caller: string;
  sourceFunction: FunctionInfo;
  callee: string;
  location: Location | null | undefined;
  isInlined: boolean;
}

const LIBRARY_NAME = createName("", { kind: "helper" });

export const isRoutine = (target: Site | Routine): target is Routine => "runsOnce" in target;

function* listUses(analysis: Analysis, functions: Map<string, FunctionInfo>): Generator<Use> {
  const register = (fn: FunctionInfo | undefined): FunctionInfo | undefined => {
    if (fn && !functions.get(fn.symbol)?.declaredAt) functions.set(fn.symbol, fn);
    return fn;
  };
  for (const { sourceFunction, copies } of analysis.sites)
    for (const fn of [sourceFunction, ...copies.map((copy) => copy.emittedFunction)]) register(fn);
  // The graph has every use, but only the first location of each.
  for (const unit of analysis.getCallGraph?.().units ?? [])
    for (const { kind, caller, sourceCaller, callee, location } of unit.edges) {
      if (typeof callee !== "string") continue;
      for (const symbol of [caller, callee]) register(unit.findUserFunction(symbol));
      const sourceFunction = register(unit.findUserFunction(sourceCaller));
      yield {
        caller,
        sourceFunction: sourceFunction ?? { symbol: sourceCaller, module: null, name: LIBRARY_NAME },
        callee,
        location: sourceFunction && location && analysis.files.resolveLocation(location),
        isInlined: kind === "inlined",
      };
    }
  for (const instruction of analysis.getOptimizedCode().instructions) {
    const { sourceFunction, location, copies, category } = instruction;
    const callee =
      category === "call" ? instruction.calleeSymbol : category === "inlined" && instruction.body?.symbol;
    const caller = copies[0].emittedFunction.symbol;
    if (callee) yield { caller, sourceFunction, callee, location, isInlined: category === "inlined" };
  }
}

/**
 * The steps of each instance. A closure, a thunk or a specialized library function is no routine: its steps belong to
 * the routine that they are written in, or else to the call that leads to it.
 */
export class RoutineGraph {
  /** The steps that have a position, by routine and then by emitted function. */
  private readonly steps = new Map<Routine, Map<string, Step[]>>();
  /** The steps of each routine's closures that were inlined into a function that it only calls. */
  private readonly detachedSteps = new Map<Routine, Step[]>();
  /** By emitted function, the instances that it runs from no position. */
  private readonly generatedCalls = new Map<string, Instance[]>();
  /** By emitted function, the functions that it uses and that are not the entry of another routine. */
  private readonly helpers = new Map<string, string[]>();
  private readonly regions = new Map<string, Set<string>>();
  /** By emitted function, the routines of other modules that were inlined into it. */
  private readonly importedRoutines = new Map<string, Set<Routine>>();
  private readonly functions = new Map<string, FunctionInfo>();
  private readonly entries = new Map<string, Routine | null>();
  private readonly index: SourceIndex;
  private entrySymbols: Map<Routine | undefined, string[]> | undefined;

  /** `isCounted` selects the sites that become steps. */
  constructor(analysis: Analysis, index: SourceIndex, isCounted: (site: Site) => boolean) {
    this.index = index;
    const uses = index.isEmpty ? [] : [...listUses(analysis, this.functions)];
    for (const [symbol, fn] of this.functions)
      if (!fn.declaredAt) this.functions.set(symbol, this.findOriginal(fn));
    /** The routines that have code in each emitted function, each with the function that the code is written in. */
    const contents: { symbol: string; step: Step; fn: FunctionInfo }[] = [];
    const inlined = new Set<string>();
    const helperCalls: { use: Use; position: SourcePosition }[] = [];
    const addStep = (symbol: string, step: Step, fn: FunctionInfo): void => {
      if (!step.position) return;
      addToGroup(
        this.steps.getOrInsertComputed(step.position.routine, () => new Map()),
        symbol,
        step,
      );
      contents.push({ symbol, step, fn });
    };

    for (const use of uses) {
      const { caller, callee, location, sourceFunction, isInlined } = use;
      const target = this.getEntry(callee);
      // A forwarding stub has the location of its function's declaration.
      const isWritten =
        !sourceFunction.name.isThunk &&
        compareLocations(location ?? null, sourceFunction.declaredAt ?? null) !== 0;
      const calleeName = target?.declaration?.name ?? "";
      const position = isWritten ? index.getPosition(location, sourceFunction, calleeName) : undefined;
      if (!target || (!position && target === this.getEntry(caller))) {
        if (isInlined) continue;
        addToGroup(this.helpers, caller, callee);
        if (position) helperCalls.push({ use, position });
        continue;
      }
      const instance = { routine: target, symbol: isInlined ? caller : callee };
      if (position) addStep(caller, { position, target, instances: [instance] }, sourceFunction);
      else if (!isInlined) addToGroup(this.generatedCalls, caller, instance);
      if (position && isInlined) inlined.add(`${target.id} ${caller}`);
    }

    const routinesByName = Map.groupBy(
      new Set(this.functions.keys().flatMap((symbol) => [this.getEntry(symbol) ?? []].flat())),
      ({ name }) => name,
    );
    for (const site of index.isEmpty ? [] : analysis.sites) {
      if (site.kind === "static") continue;
      const originals = site.imported?.originals.slice(0, 1) ?? [];
      const [written = site] = originals;
      const position = index.getPosition(written.location, written.sourceFunction);
      const targetNames = isCall(written) ? (written.implementations?.names ?? []) : [];
      const targets = targetNames.flatMap((name) => routinesByName.get(name) ?? []);
      const steps: Step[] = [
        ...(isCounted(written) ? [{ position, target: written, instances: [] }] : []),
        ...targets.map((target) => ({
          position,
          target,
          instances: [{ routine: target, symbol: undefined }],
        })),
      ];
      for (const { isStatic, emittedFunction, containers = [] } of site.copies) {
        if (isStatic) continue;
        for (const step of steps) addStep(emittedFunction.symbol, step, written.sourceFunction);
        for (const container of originals.length > 0 ? containers : []) {
          const routine = this.getEntry(container.symbol);
          if (!routine || routine.module === emittedFunction.module) continue;
          this.importedRoutines.getOrInsertComputed(emittedFunction.symbol, () => new Set()).add(routine);
          inlined.add(`${routine.id} ${emittedFunction.symbol}`);
        }
      }
    }

    // No use records a routine that was inlined into a thunk or into library code.
    for (const { symbol, step, fn } of contents) {
      const { routine } = step.position as SourcePosition;
      const entry = this.getEntry(symbol);
      if (routine === entry || inlined.has(`${routine.id} ${symbol}`)) continue;
      if (!isClosure(fn.name) && !fn.name.enclosing) {
        addToGroup(this.generatedCalls, symbol, { routine, symbol });
        inlined.add(`${routine.id} ${symbol}`);
      } else if (entry) addToGroup(this.detachedSteps, routine, step);
    }
    for (const { use, position } of helperCalls)
      for (const symbol of this.getRegion(use.callee))
        for (const instance of this.generatedCalls.get(symbol) ?? [])
          if (instance.routine !== position.routine)
            addStep(
              use.caller,
              { position, target: instance.routine, instances: [instance] },
              use.sourceFunction,
            );
  }

  /** Returns the steps of `instance` in source order. The copies of a step are merged. */
  listSteps({ routine, symbol }: Instance): Step[] {
    const stepsBySymbol = this.steps.get(routine) ?? new Map<string, Step[]>();
    const allSteps = (): Step[] => [...stepsBySymbol.values()].flat();
    const region = symbol === undefined ? undefined : [...this.getRegion(symbol)];
    const entrySymbols = (symbol === undefined ? this.getEntrySymbols(routine) : [symbol]).filter(
      (candidate) => this.getEntry(candidate) === routine,
    );
    const steps = [
      ...(region?.flatMap((member) => stepsBySymbol.get(member) ?? []) ?? allSteps()),
      ...(this.detachedSteps.get(routine) ?? []),
      ...entrySymbols
        .flatMap((entry) => this.generatedCalls.get(entry) ?? [])
        .filter((instance) => instance.routine !== routine)
        .map((instance): Step => ({ position: undefined, target: instance.routine, instances: [instance] })),
    ];
    // The importing module has no locations for the calls among the routines that it inlines.
    if (symbol !== undefined && this.importedRoutines.get(symbol)?.has(routine))
      for (const { position, target } of allSteps())
        if (isRoutine(target)) steps.push({ position, target, instances: [{ routine: target, symbol }] });
    return [...Map.groupBy(steps, ({ target }) => target).values()]
      .flatMap((group) => {
        const written = group.filter(({ position }) => position);
        const byLocation = Map.groupBy(
          written.length > 0 ? written : group,
          ({ position }) => position && getLocationKey(position.location),
        );
        return [...byLocation.values()].flatMap((copies) =>
          copies
            .slice(0, 1)
            .map((first) => ({ ...first, instances: copies.flatMap((copy) => copy.instances) })),
        );
      })
      .sort((a, b) => compareLocations(a.position?.location ?? null, b.position?.location ?? null));
  }

  private getEntrySymbols(routine: Routine): string[] {
    this.entrySymbols ??= Map.groupBy(this.generatedCalls.keys(), (symbol) => this.getEntry(symbol));
    return this.entrySymbols.get(routine) ?? [];
  }

  /** Returns `fn` with the location of the function that it specializes. An importing module may not have that. */
  private findOriginal(fn: FunctionInfo): FunctionInfo {
    const original = fn.name.isSpecialized
      ? findByLongestPrefix(fn.symbol.slice(0, -1), this.functions)
      : undefined;
    return original?.name.base === fn.name.base ? { ...fn, declaredAt: original.declaredAt } : fn;
  }

  /** Returns the routine that a call of `symbol` enters. Undefined for a closure, a thunk or library code. */
  private getEntry(symbol: string): Routine | undefined {
    const findEntry = (): Routine | null => {
      const fn = this.functions.get(symbol);
      if (!fn || fn.name.isThunk || (fn.name.kind ?? "local") !== "local") return null;
      const routine = this.index.getPosition(fn.declaredAt, fn)?.routine;
      const isEntry = routine?.declaration ? routine.declaration.name === fn.name.base : symbol === "main";
      return routine && isEntry ? routine : null;
    };
    return this.entries.getOrInsertComputed(symbol, findEntry) ?? undefined;
  }

  /** Returns `symbol` and the helpers that it reaches. */
  private getRegion(symbol: string): Set<string> {
    return this.regions.getOrInsertComputed(symbol, () => {
      const region = new Set([symbol]);
      for (const member of region) for (const helper of this.helpers.get(member) ?? []) region.add(helper);
      return region;
    });
  }
}
