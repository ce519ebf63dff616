// Records, for each function of optimized SIL, the tree of its inlined calls and what each of them uses.
import type { SilLocation } from "../../grammar/sil/syntax.ts";
import { getNominalName } from "../../grammar/swift/types.ts";
import type { StringPool } from "../base/string-pool.ts";
import type { CallKind } from "../model/kinds.ts";
import type { BodyLine } from "./sil/body-line.ts";
import type { SilFunction } from "./sil/function.ts";
import { findCallbackTypes, type CallbackTypes } from "./callback-types.ts";
import { isInSource } from "./sites/locations.ts";
import type { CallRecord, CastRecord, MemberCallee, OverheadRecord } from "./sites/records.ts";

export type UseRecord = { location: SilLocation | undefined } & (
  | {
      kind: "call" | "reference";
      symbol: string;
      name: string | undefined;
      /** Whether the function returns `Never`. */
      isTrap: boolean;
      callbacks: CallbackTypes | undefined;
    }
  | { kind: "lookup"; callKind: CallKind; callee: MemberCallee; irLine: number }
  | { kind: "closure" | "cast"; name: string; irLine: number }
  | { kind: "allocation"; type: string }
);

/** An emitted function, or one inlined call in it. An inlined library function that uses nothing has no record. */
export interface FrameRecord {
  symbol: string;
  /** The location of the inlined call. */
  location: SilLocation | undefined;
  irLines: number[];
  uses: UseRecord[];
  children: FrameRecord[];
  hasRelease?: boolean;
  /** Set only on an outermost frame. */
  isReabstraction?: boolean;
}

const REFERENCE_OPCODES = ["function_ref", "dynamic_function_ref", "prev_dynamic_function_ref", "keypath"];
const CLOSURE_OPCODES = ["partial_apply", "thin_to_thick_function"];
const RELEASE_OPCODES = new Set(["strong_release", "release_value", "destroy_addr", "destroy_value"]);

const getSourceLocation = (location: SilLocation | undefined): SilLocation | undefined =>
  isInSource(location) ? location : undefined;

const isTrap = ({ functionType }: BodyLine): boolean => /\) -> Never\s*$/.test(functionType);

/** Creates the frames of one function on demand. */
class FrameTree {
  readonly root: FrameRecord;
  private readonly framesByScope = new Map<number | undefined, FrameRecord>();
  private readonly framesByCall = new Map<string, FrameRecord>();
  private readonly body: SilFunction;
  private readonly pool: StringPool;

  constructor(body: SilFunction, symbol: string, pool: StringPool) {
    this.body = body;
    this.pool = pool;
    this.root = this.createFrame(symbol, undefined);
  }

  getFrame({ debugInfo: { scope } }: BodyLine): FrameRecord {
    return this.framesByScope.getOrInsertComputed(scope, () => {
      const stack = this.body.scopes.listFrames(scope, undefined);
      let frame = this.root;
      for (let depth = stack.length - 2; depth >= 0; depth--) {
        const [symbol, caller, parent] = [stack[depth]?.symbol, stack[depth + 1], frame];
        if (symbol === undefined) continue;
        frame = this.framesByCall.getOrInsertComputed(`${caller?.callSite} ${symbol}`, () => {
          const child = this.createFrame(symbol, getSourceLocation(caller?.position));
          parent.children.push(child);
          return child;
        });
      }
      return frame;
    });
  }

  /** Creates the frame of `line` if it is that of a function with source, so that the function counts as reached. */
  addUserFrame(line: BodyLine): void {
    if (isInSource(this.body.scopes.getRootScope(line.debugInfo.scope)?.location)) this.getFrame(line);
  }

  private createFrame(symbol: string, location: SilLocation | undefined): FrameRecord {
    return { symbol: this.pool.intern(symbol), location, irLines: [], uses: [], children: [] };
  }
}

export class BodyRecorder {
  readonly framesBySymbol = new Map<string, FrameRecord>();
  private readonly pool: StringPool;

  constructor(pool: StringPool) {
    this.pool = pool;
  }

  /** `records` has every call, cast and overhead of `body`, including compiler-generated ones. */
  record(body: SilFunction, records: (CallRecord | CastRecord | OverheadRecord)[]): void {
    const { header } = body;
    // The module emits no code for an external function, even if SIL prints its body.
    if (!header || header.linkage.endsWith("_external") || !body.lines.some(({ isLabel }) => isLabel)) return;
    const tree = new FrameTree(body, header.symbol, this.pool);
    const recordsByLine = Map.groupBy(records, ({ irLine }) => irLine);
    const recordedSymbols = new Set<string>();
    for (const line of body.lines) {
      const lineRecords = recordsByLine.get(line.lineNumber);
      if (lineRecords) tree.getFrame(line).irLines.push(line.lineNumber);
      for (const record of lineRecords ?? []) {
        const use = this.createUse(record, line);
        if (use) tree.getFrame(line).uses.push(use);
        if (use?.kind === "call") recordedSymbols.add(use.symbol);
      }
      tree.addUserFrame(line);
      if (RELEASE_OPCODES.has(line.opcode)) tree.getFrame(line).hasRelease = true;
    }
    // The optimizer shares one `function_ref` between inlined calls, so a closure belongs to the frame that creates it.
    for (const line of CLOSURE_OPCODES.flatMap((opcode) => body.listLinesWithOpcode(opcode))) {
      const use = this.createClosureUse(line, body);
      if (!use) continue;
      tree.getFrame(line).uses.push(use);
      recordedSymbols.add(use.symbol);
    }
    for (const opcode of REFERENCE_OPCODES)
      for (const line of body.listLinesWithOpcode(opcode))
        for (const use of this.listReferences(line, recordedSymbols)) tree.getFrame(line).uses.push(use);
    for (const line of body.listLinesWithOpcode("alloc_ref")) {
      const type = line.instruction?.kind === "other" ? line.instruction.types.at(-1) : undefined;
      const location = getSourceLocation(line.debugInfo.location);
      if (type !== undefined)
        tree
          .getFrame(line)
          .uses.push({ kind: "allocation", location, type: this.pool.intern(getNominalName(type)) });
    }
    if (header.attributes.includes("reabstraction_thunk")) tree.root.isReabstraction = true;
    this.framesBySymbol.set(tree.root.symbol, tree.root);
  }

  private createClosureUse(line: BodyLine, body: SilFunction): (UseRecord & { symbol: string }) | undefined {
    const { instruction, index, debugInfo } = line;
    const callee =
      instruction?.kind === "apply"
        ? instruction.callee
        : instruction?.kind === "other"
          ? instruction.operands[0]
          : undefined;
    const definition = callee === undefined ? undefined : body.findDefinition(callee, index);
    if (definition?.instruction?.kind !== "function-ref") return undefined;
    return {
      kind: "reference",
      location: getSourceLocation(debugInfo.location),
      symbol: this.pool.intern(definition.instruction.symbol),
      name: this.pool.intern(definition.calleeName),
      isTrap: isTrap(definition),
      callbacks: findCallbackTypes(line, this.pool),
    };
  }

  private listReferences(line: BodyLine, recordedSymbols: ReadonlySet<string>): UseRecord[] {
    const { instruction } = line;
    const symbols =
      instruction?.kind === "function-ref"
        ? [instruction.symbol]
        : instruction?.kind === "other"
          ? instruction.symbols
          : [];
    return symbols
      .filter((symbol) => !recordedSymbols.has(symbol))
      .map((symbol) => ({
        kind: "reference",
        location: getSourceLocation(line.debugInfo.location),
        symbol: this.pool.intern(symbol),
        name: this.pool.intern(line.calleeName),
        isTrap: isTrap(line),
        callbacks: undefined,
      }));
  }

  private createUse(record: CallRecord | CastRecord | OverheadRecord, line: BodyLine): UseRecord | undefined {
    const { irLine } = record;
    const location = getSourceLocation(line.debugInfo.location);
    if (record.recordKind === "address" || record.recordKind === "scalar")
      return { kind: "cast", location, name: this.pool.intern(`cast to ${record.to}`), irLine };
    if (record.recordKind !== "call") return undefined;
    const { callee } = record;
    if (callee.kind === "member") return { kind: "lookup", location, callKind: record.kind, callee, irLine };
    const name = this.pool.intern(callee.name);
    // The function of a closure literal has its own `reference`.
    if (callee.kind === "value")
      return callee.cause === "literal"
        ? undefined
        : { kind: "closure", location, name: name ?? "(closure)", irLine };
    return {
      kind: "call",
      location,
      symbol: this.pool.intern(callee.symbol),
      name,
      isTrap: isTrap(line),
      callbacks: findCallbackTypes(line, this.pool),
    };
  }
}
