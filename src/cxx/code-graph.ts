// Builds the `CodeGraph` of LLVM IR from the inlining stacks of its instructions.
import { addToGroup } from "../base/grouping.ts";
import {
  OPAQUE_REASONS,
  type CodeFrame,
  type CodeGraph,
  type DeclaredFunction,
  type FrameContents,
} from "../model/code-graph.ts";
import type { Location } from "../model/location.ts";
import { createName, type FunctionInfo } from "../model/name.ts";
import { getSubject, isCall, type InstructionCopy, type Site } from "../model/site.ts";
import type { CxxAttributor } from "./attributor.ts";
import type { IrRecord } from "./find-records.ts";
import type { DebugFrame } from "./llvm/metadata.ts";
import { describeDeclaration, removeVariant, type CxxNames } from "./names.ts";
import type { CxxScan } from "./scan.ts";
import type { CxxVtables } from "./vtables.ts";

/** Intrinsics, and the functions that raise or propagate an exception, or end the program. */
const OMITTED_CALLEE =
  /^(?:llvm\.|_Unwind_|__clang_|__stack_chk|__dynamic_cast$|__assert_|abort$|__gxx_personality|__cxa_(?!atexit|thread_atexit)|_ZSt9terminatev|_ZSt\d+__(?:throw_|glibcxx_assert)|_ZNSt3__1\d+__(?:throw_|libcpp_verbose_abort))/;
const RUNTIME_CALLEE = /^_Z(?:[nd][wal]|N?[KRO]*(?:S[tabsiod]|9__gnu_cxx|10__cxxabi))|^__cxa_/;

interface CxxFrame extends CodeFrame {
  readonly contents: FrameContents & { irLines: number[] };
  /** By the ID of the location of the inlined call. */
  readonly children: Map<number, CxxFrame>;
}

interface CxxProgram {
  scans: CxxScan[];
  /** The site of each instruction, before copies are merged. */
  instructions: Site[];
  names: CxxNames;
  vtables: CxxVtables;
  attributor: CxxAttributor;
}

export class CxxCodeGraph implements CodeGraph {
  private readonly program: CxxProgram;
  private readonly firstBuildIndex: number;
  /** For each translation unit, the frames of its emitted functions by symbol. */
  private readonly bodies: Map<string, CxxFrame>[] = [];
  private readonly framesBySymbol = new Map<string, CxxFrame[]>();
  private readonly sitesByLine: Map<string, Site[]>;

  constructor(program: CxxProgram, firstBuildIndex: number) {
    this.program = program;
    this.firstBuildIndex = firstBuildIndex;
    this.sitesByLine = Map.groupBy(
      program.instructions,
      ({ copies: [copy] }) => `${copy.buildIndex} ${copy.irLine}`,
    );
    for (const [unit, { definitions, module }] of program.scans.entries())
      this.bodies.push(
        new Map(
          definitions.map(({ symbol, debugId }) => [
            symbol,
            this.createFrame(symbol, symbol, unit, module.metadata.getDeclaration(debugId)),
          ]),
        ),
      );
    for (const [unit, { definitions, records }] of program.scans.entries()) {
      for (const record of records) this.addRecord(record, unit);
      for (const { symbol, references, debugIds } of definitions) {
        for (const reference of references) {
          const { frame, location } = this.findFrame(symbol, reference.debugId, unit);
          const target = this.findBody(reference.symbol, unit);
          if (target) frame?.contents.edges.push({ kind: "reference", location, target });
        }
        // An inlined cast by a kind tag has no instruction of its own, so its site has the line of its debug location.
        for (const debugId of debugIds)
          this.findFrame(symbol, debugId, unit).frame?.contents.irLines.push(
            program.scans[unit]?.module.metadata.getLine(debugId) ?? 0,
          );
      }
    }
  }

  listFunctions(text = ""): DeclaredFunction[] {
    const functions = new Map<string, FunctionInfo>();
    for (const { role, function: info } of [...this.framesBySymbol.values()].flat())
      if (role === "user" && info.name.display.includes(text))
        functions.set(`${info.symbol} ${info.declaredAt?.file}`, info);
    return [...functions.values()].map(describeDeclaration);
  }

  findFrames(functions: readonly FunctionInfo[]): CodeFrame[] {
    // Functions with internal linkage in different files can have the same symbol.
    return functions.flatMap(({ symbol, declaredAt }) =>
      (this.framesBySymbol.get(symbol) ?? []).filter(
        (frame) => frame.function.declaredAt?.file === declaredAt?.file,
      ),
    );
  }

  /** C++ calls its destructors explicitly. */
  listDeinitializers(): CodeFrame[] {
    return [];
  }

  getInstructionSite({ category }: Site, { buildIndex, irLine }: InstructionCopy): Site | undefined {
    return this.sitesByLine
      .get(`${buildIndex - this.firstBuildIndex} ${irLine}`)
      ?.find((site) => site.category === category);
  }

  /** `declaration` is undefined without debug info. */
  private createFrame(
    symbol: string,
    emittedSymbol: string,
    unit: number,
    declaration: Pick<DebugFrame, "file" | "functionLine"> | undefined,
  ): CxxFrame {
    const { names, attributor } = this.program;
    const { role, declaredAt } = attributor.classifyFunction(symbol, declaration, unit);
    const contents: CxxFrame["contents"] = { irLines: [], edges: [], opaqueUses: [] };
    const frame: CxxFrame = {
      function: { ...names.getFunction(symbol), declaredAt },
      role,
      buildIndex: unit + this.firstBuildIndex,
      emittedSymbol,
      executable: null,
      hasRelease: false,
      contents,
      children: new Map(),
      getContents: () => contents,
    };
    addToGroup(this.framesBySymbol, symbol, frame);
    return frame;
  }

  /** Returns the frame of the instruction with `debugId` in the function `emittedSymbol`, and its location there. */
  private findFrame(
    emittedSymbol: string,
    debugId: number | undefined,
    unit: number,
  ): { frame: CxxFrame | undefined; location: Location | null } {
    const { scans, attributor } = this.program;
    const metadata = scans[unit]?.module.metadata;
    const stack = metadata?.getInliningStack(debugId) ?? [];
    let frame = this.bodies[unit]?.get(emittedSymbol);
    for (let depth = stack.length - 2; depth >= 0; depth--) {
      const [callee, call, caller] = [stack[depth], stack[depth + 1], frame];
      if (!callee || !call || !caller) break;
      frame = caller.children.getOrInsertComputed(call.id, () => {
        const target = this.createFrame(callee.function, emittedSymbol, unit, callee);
        caller.contents.irLines.push(metadata?.getLine(call.id) ?? 0);
        caller.contents.edges.push({ kind: "inlined", location: attributor.getLocation(call), target });
        return target;
      });
    }
    return { frame, location: attributor.getLocation(stack[0]) };
  }

  /** Returns the body that a use of `symbol` in `unit` links to. That unit's own copy takes precedence. */
  private findBody(symbol: string, unit: number): CxxFrame | undefined {
    const { scans } = this.program;
    for (const index of [unit, ...scans.keys()]) {
      const { aliases, localSymbols } = scans[index]?.module ?? {};
      const body = this.bodies[index]?.get(aliases?.get(symbol) ?? symbol);
      if (body && (index === unit || !localSymbols?.has(symbol))) return body;
    }
    return undefined;
  }

  private addRecord(record: IrRecord, unit: number): void {
    const { frame, location } = this.findFrame(record.emittedFunction, record.debugId, unit);
    if (!frame) return;
    const { irLines, edges, opaqueUses } = frame.contents;
    const { line: irLine } = record;
    irLines.push(irLine);
    const sites = this.sitesByLine.get(`${unit} ${irLine}`) ?? [];
    const call = sites.find(isCall);
    if (record.kind === "direct") {
      const { symbol } = record;
      const target = this.findBody(symbol, unit);
      if (target) edges.push({ kind: "call", location, target });
      if (target || OMITTED_CALLEE.test(symbol)) return;
      const isRuntime = RUNTIME_CALLEE.test(symbol);
      opaqueUses.push({
        kind: isRuntime ? "runtime" : "external",
        callee: this.program.names.getFunction(symbol).name,
        symbol: removeVariant(symbol),
        reason: OPAQUE_REASONS[isRuntime ? "runtime" : "external"],
        location,
      });
    } else if (record.kind === "dynamic-cast") {
      const [cast] = sites.filter((site) => !isCall(site));
      if (cast)
        opaqueUses.push({
          kind: "unlisted",
          callee: createName(`cast ${getSubject(cast)}`),
          reason: OPAQUE_REASONS.unlisted,
          location,
          irLine,
        });
    } else if (call?.implementations && record.kind === "indirect") {
      const { typeId, slot = 0 } = record.read ?? {};
      for (const { symbol, build } of typeId === undefined
        ? []
        : this.program.vtables.listSlotTargets(typeId, slot, unit)) {
        const target = this.findBody(symbol, build);
        if (target) edges.push({ kind: "dynamic", location, target });
      }
      opaqueUses.push({
        kind: "dynamic",
        callee: call.callee,
        reason: call.implementations.incompleteReason ?? "",
        location,
        irLine,
      });
    } else if (call && (record.kind === "indirect" || record.kind === "unreadable")) {
      opaqueUses.push({
        kind: "closure",
        callee: call.callee,
        reason: OPAQUE_REASONS.closure,
        location,
        irLine,
      });
    }
  }
}
