// Links the function bodies of all modules into a `CodeGraph`. A frame is resolved when a query first reaches it.
import { getNominalName } from "../../../grammar/swift/types.ts";
import {
  OPAQUE_REASONS,
  type CodeFrame,
  type CodeGraph,
  type DeclaredFunction,
  type FrameContents,
  type StepKind,
} from "../../model/code-graph.ts";
import type { Location } from "../../model/location.ts";
import { createName, type FunctionInfo } from "../../model/name.ts";
import type { InstructionCopy, Site } from "../../model/site.ts";
import type { FrameRecord, UseRecord } from "../body-recorder.ts";
import { canCallWitnesses, listImpliedProtocols, type CallbackTypes } from "../callback-types.ts";
import { parseSymbolContext } from "../names/symbols.ts";
import type { TableTarget } from "../tables/implementations.ts";
import { isThunk, isUserFunction, listDeclaredFunctions } from "./code-functions.ts";
import type { SwiftProgram, SwiftUnit } from "./program.ts";
import type { ModuleUnit } from "./unit.ts";

const STANDARD_MODULE = /^(?:Swift(?:OnoneSupport)?|_Concurrency|_StringProcessing|Synchronization)$/;
const DEALLOCATOR_SUFFIX = "fD";

function isRuntimeFunction(symbol: string): boolean {
  const context = parseSymbolContext(symbol);
  return context ? STANDARD_MODULE.test(context.extensionModule ?? context.module) : /^_*swift_/.test(symbol);
}

/** The frame whose uses are being resolved, and the results so far. */
interface Resolution extends FrameContents {
  unit: SwiftUnit;
  root: FrameRecord;
}

export class SwiftCodeGraph implements CodeGraph {
  private readonly frames = new Map<FrameRecord, CodeFrame>();
  private readonly functionsByText = new Map<string, DeclaredFunction[]>();
  private readonly program: SwiftProgram;
  private readonly instructionSites: readonly Site[];

  /** `instructionSites` has the sites of `program` before their copies are merged. */
  constructor(program: SwiftProgram, instructionSites: readonly Site[]) {
    this.program = program;
    this.instructionSites = instructionSites;
  }

  listFunctions(text = ""): DeclaredFunction[] {
    return this.functionsByText.getOrInsertComputed(text, () => listDeclaredFunctions(this.program, text));
  }

  findFrames(functions: readonly FunctionInfo[]): CodeFrame[] {
    const frames: CodeFrame[] = [];
    for (const unit of this.program.units.filter(({ isDuplicate }) => !isDuplicate)) {
      const symbols = new Set(
        functions.flatMap(({ symbol, module }) =>
          module === unit.module.name && unit.getSection("declarations").has(symbol) ? symbol : [],
        ),
      );
      const visitFrame = (record: FrameRecord, root: FrameRecord): void => {
        if (symbols.has(record.symbol)) frames.push(this.getFrame(record, root, unit));
        else for (const child of record.children) visitFrame(child, root);
      };
      if (symbols.size > 0) for (const root of unit.getSection("bodies").values()) visitFrame(root, root);
    }
    return frames;
  }

  listDeinitializers(): CodeFrame[] {
    // Releasing the stored properties does not count. The deinitializer of a superclass has its own vtable entry.
    const hasUserCode = (frame: CodeFrame): boolean => {
      const { edges, opaqueUses } = frame.getContents();
      return (
        opaqueUses.some(({ symbol = "" }) => !symbol.startsWith("swift_")) ||
        edges.some(({ kind, target }) =>
          kind === "inlined" && target.role !== "user"
            ? hasUserCode(target)
            : target.function.name.base !== "deinit",
        )
      );
    };
    // A vtable has the deallocating entry point, which calls the deinitializer that the user wrote.
    const getDestroyer = (frame: CodeFrame): CodeFrame =>
      frame.getContents().edges.find(({ target }) => target.function.name.base === "deinit")?.target ?? frame;
    const classNames = new Set(
      this.program.tables.allTables.flatMap(({ protocol, type }) => (protocol === undefined ? type : [])),
    );
    const deallocators = new Set([...classNames].flatMap((type) => this.findDeinitializers(type)));
    // The deinitializer of a noncopyable struct or enum is in no vtable.
    const valueDeinitializers = this.program.units
      .flatMap((unit) =>
        [...unit.getSection("bodies").values()].flatMap((root) =>
          root.symbol.endsWith(DEALLOCATOR_SUFFIX) ? this.getFrame(root, root, unit) : [],
        ),
      )
      .filter((frame) => !deallocators.has(frame) && frame.function.name.base === "deinit");
    return [...[...deallocators].map(getDestroyer), ...valueDeinitializers].filter(hasUserCode);
  }

  getInstructionSite({ category }: Site, { buildIndex, irLine }: InstructionCopy): Site | undefined {
    return this.instructionSites.find(
      ({ category: other, copies: [copy] }) =>
        copy.irLine === irLine && copy.buildIndex === buildIndex && other === category,
    );
  }

  private getFrame(record: FrameRecord, root: FrameRecord, unit: SwiftUnit): CodeFrame {
    return this.frames.getOrInsertComputed(record, () => {
      const info = unit.getFunction(record.symbol);
      let contents: FrameContents | undefined;
      return {
        function: info,
        role:
          isThunk(info) || record.isReabstraction ? "thunk" : isUserFunction(info, unit) ? "user" : "library",
        buildIndex: unit.unitIndex,
        executable: unit.getSection("bodies").has("main") ? unit.module.name : null,
        emittedSymbol: root.symbol,
        hasRelease: record.hasRelease ?? false,
        getContents: () => (contents ??= this.resolveFrame(record, root, unit)),
      };
    });
  }

  /** Returns the body that a use of `symbol` in `caller` links to. A module's own copy takes precedence. */
  private findBody(symbol: string, caller: ModuleUnit): CodeFrame | undefined {
    const { units } = this.program;
    for (const { unitIndex } of [caller, ...caller.module.units, ...units]) {
      const unit = units[unitIndex];
      const root = unit?.getSection("declarations").has(symbol) && unit.getSection("bodies").get(symbol);
      if (unit && root) return this.getFrame(root, root, unit);
    }
    return undefined;
  }

  private findDeinitializers(type: string): CodeFrame[] {
    return this.program.tables
      .listTablesReferencing(type)
      .filter((unitTable) => unitTable.protocol === undefined && unitTable.type === type)
      .flatMap(({ table, unit }) =>
        table.listEntries("deinit").flatMap(({ symbol }) => (symbol && this.findBody(symbol, unit)) || []),
      );
  }

  private resolveFrame(record: FrameRecord, root: FrameRecord, unit: SwiftUnit): FrameContents {
    const resolution: Resolution = { unit, root, irLines: record.irLines, edges: [], opaqueUses: [] };
    for (const child of record.children)
      resolution.edges.push({
        kind: "inlined",
        location: unit.resolveLocation(child.location),
        target: this.getFrame(child, root, unit),
      });
    for (const use of record.uses) this.resolveUse(use, resolution);
    return resolution;
  }

  private resolveUse(use: UseRecord, resolution: Resolution): void {
    const { unit, root, edges, opaqueUses } = resolution;
    const location = unit.resolveLocation(use.location);
    switch (use.kind) {
      case "call":
      case "reference": {
        const { kind, symbol, name } = use;
        const target = this.findBody(symbol, unit);
        if (target) edges.push({ kind, location, target });
        if (target || use.isTrap) return;
        const isRuntime = isRuntimeFunction(symbol);
        const callee = name === undefined ? unit.getFunction(symbol).name : unit.parseName(name);
        opaqueUses.push({
          kind: isRuntime ? "runtime" : "external",
          callee,
          symbol,
          reason: OPAQUE_REASONS[isRuntime ? "runtime" : "external"],
          location,
        });
        if (use.callbacks && canCallWitnesses(callee))
          this.addTargets("callback", this.listCallbacks(use.callbacks), location, resolution);
        return;
      }
      case "lookup":
        return this.resolveLookup(use, location, resolution);
      case "allocation":
        for (const target of this.findDeinitializers(use.type))
          edges.push({ kind: "deinit", location, target });
        return;
      case "cast":
        opaqueUses.push({
          kind: "unlisted",
          callee: createName(use.name),
          reason: OPAQUE_REASONS.unlisted,
          location,
          irLine: use.irLine,
        });
        return;
      case "closure":
        // A reabstraction thunk calls the closure that it wraps, which is accounted for where the thunk is called.
        if (!root.isReabstraction)
          opaqueUses.push({
            kind: "closure",
            callee: createName(use.name),
            reason: OPAQUE_REASONS.closure,
            location,
            irLine: use.irLine,
          });
    }
  }

  private resolveLookup(
    { callKind, callee, irLine }: UseRecord & { kind: "lookup" },
    location: Location | null,
    resolution: Resolution,
  ): void {
    const { module } = resolution.unit;
    const member = module.index.describeMember(callee.member, callee.formalType);
    const { targets = [], incompleteReason } =
      callKind === "message"
        ? { incompleteReason: "the Objective-C runtime selects the method" }
        : this.program.implementations.findTargets(member, callKind === "witness", module);
    // A lookup on a concrete type selects the conformance of that type, which a class can inherit.
    const type = callee.receiver?.kind === "concrete" ? getNominalName(callee.receiver.type) : undefined;
    const conformers = type === undefined ? undefined : [type, ...module.index.listAncestors(type)];
    const selected = targets.filter(({ unitTable }) => conformers?.includes(unitTable.nominal) ?? true);
    const hasAllBodies =
      this.addTargets("dynamic", selected, location, resolution) && (!conformers || selected.length > 0);
    const reason =
      incompleteReason ?? (hasAllBodies ? undefined : "the body of a target is not in the input");
    resolution.opaqueUses.push({
      kind: reason === undefined ? "unlisted" : "dynamic",
      callee: member.name,
      reason: reason ?? OPAQUE_REASONS.unlisted,
      location,
      irLine,
    });
  }

  /** Adds an edge to each of `targets`. Returns false if one of them has no body in the input. */
  private addTargets(
    kind: StepKind,
    targets: TableTarget[],
    location: Location | null,
    { edges }: Resolution,
  ): boolean {
    const bodies = targets.map(({ symbol, unitTable }) => this.findBody(symbol, unitTable.unit));
    for (const target of bodies) if (target) edges.push({ kind, location, target });
    return bodies.every(Boolean);
  }

  /** Returns the witnesses of the input that a generic function without a body receives. */
  private listCallbacks({ types, protocols }: CallbackTypes): TableTarget[] {
    const implied = listImpliedProtocols(protocols);
    return types
      .flatMap((type) => [type, `${type}.Iterator`, `${type}.AsyncIterator`])
      .flatMap((type) => this.program.tables.listConformances(type))
      .filter(({ protocol = "" }) => implied.has(protocol))
      .flatMap((unitTable) =>
        unitTable.table.listEntries().flatMap(({ symbol }) => (symbol ? { symbol, unitTable } : [])),
      );
  }
}
