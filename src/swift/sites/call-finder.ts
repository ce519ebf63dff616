import type { ApplyInstruction, SilLocation } from "../../../grammar/sil/syntax.ts";
import { getMemberKey } from "../../model/name.ts";
import { isReported } from "../../model/site.ts";
import { createMemberName } from "../names/names.ts";
import { isCallOpcode, type BodyLine } from "../sil/body-line.ts";
import type { SilFunction } from "../sil/function.ts";
import { Attributor } from "./attributor.ts";
import { classifyCall, isUpcast, type Classification } from "./classify.ts";
import type { CallRecord, CastRecord } from "./records.ts";
import { ImplicitCallDetector, isUnnameable } from "./implicit-calls.ts";
import { isInSource } from "./locations.ts";
import { OrdinalAssigner } from "./ordinals.ts";
import { findProducer } from "./producer.ts";
import type { ModuleContext } from "./module-context.ts";

const UNPARSED_CALL: Classification = {
  kind: "unknown",
  instruction: "unknown",
  callee: { kind: "value", name: "(unreadable)", cause: "missing" },
};

function isExplicitSourceLocation(location: SilLocation | undefined): boolean {
  return isInSource(location) && !location.generated;
}

/** Finds, classifies and attributes the calls in one function. */
export class CallFinder {
  readonly attributor: Attributor;
  readonly ordinalAssigner: OrdinalAssigner;
  private readonly implicitCalls: ImplicitCallDetector;
  /** The method lookups whose result is captured in a closure that this function calls. */
  private calledCaptures: Set<BodyLine> | undefined;
  readonly body: SilFunction;
  private readonly module: ModuleContext;
  /** If false, calls in raw SIL that can only be compiler-generated are skippedCount without being classified. */
  private readonly includesHidden: boolean;

  constructor(body: SilFunction, module: ModuleContext, includesHidden: boolean) {
    this.body = body;
    this.module = module;
    this.includesHidden = includesHidden;
    this.attributor = new Attributor(body, module.ownership, !module.isRaw, module.inlining);
    this.ordinalAssigner = new OrdinalAssigner(body, module.isRaw);
    this.implicitCalls = new ImplicitCallDetector(body, module);
  }

  findCalls(): { calls: CallRecord[]; skippedCount: number } {
    const { body } = this;
    const hasMethodLookup = body.keyLines.some(({ opcode }) => opcode.includes("_method"));
    const skipsHidden = !this.includesHidden && this.module.isRaw;
    // A call without a source location can be attributed to user code only through inlining or its method
    // lookup's location.
    const requiresLocation = skipsHidden && !hasMethodLookup && !body.scopes.isEmpty;
    const calls: CallRecord[] = [];
    let skippedCount = 0;
    for (const line of body.keyLines) {
      if (!isCallOpcode(line.opcode)) continue;
      const lacksLocation =
        requiresLocation &&
        line.debugInfo.scope !== undefined &&
        !isExplicitSourceLocation(line.debugInfo.location);
      if (lacksLocation || (skipsHidden && this.isUnnameableCall(line))) skippedCount++;
      else calls.push(this.analyzeCall(line));
    }
    // A method that is captured by `partial_apply` but not called in this function still costs a dynamic
    // lookup.
    for (const line of hasMethodLookup ? body.listLinesWithOpcode("partial_apply") : []) {
      const capture = line.instruction;
      if (capture?.kind !== "apply") continue;
      const producer = findProducer(capture.callee, line.index, body);
      if (producer.kind === "lookup" && !this.calledCaptures?.has(producer.line))
        calls.push(this.createRecord(line, capture, classifyCall(capture, line, producer, body)));
    }
    return { calls, skippedCount };
  }

  /**
   * Returns true if the line calls a function that source code cannot name, such as the initializer called
   * for every literal.
   */
  private isUnnameableCall({ instruction: call, index }: BodyLine): boolean {
    const name =
      call?.kind === "apply" ? this.body.findDefinition(call.callee, index)?.calleeName : undefined;
    return name !== undefined && isUnnameable(name);
  }

  private analyzeCall(line: BodyLine): CallRecord {
    const { instruction: call, index, lineNumber } = line;
    if (call?.kind !== "apply") {
      this.module.onProblem(lineNumber, "the call instruction does not parse");
      const record = this.createRecord(line, undefined, structuredClone(UNPARSED_CALL));
      return { ...record, origin: "source", location: undefined, ordinal: -lineNumber };
    }
    const producer = findProducer(call.callee, index, this.body);
    if (producer.kind === "lookup" && producer.isCaptured)
      (this.calledCaptures ??= new Set()).add(producer.line);
    if (producer.kind === "missing" && producer.line)
      this.module.onProblem(
        producer.line.lineNumber,
        `the instruction that defines the callee of the call on line ${lineNumber} does not parse`,
      );
    return this.createRecord(line, call, classifyCall(call, line, producer, this.body));
  }

  private createRecord(
    line: BodyLine,
    call: ApplyInstruction | undefined,
    classification: Classification,
  ): CallRecord {
    const { debugInfo } = line;
    const { kind, instruction, callee, lookupLocation } = classification;
    const {
      origin,
      indirection,
      location,
      sourceFunction,
      emittedFunction,
      containingFunction,
      inlinedAt,
      inlinedCallee,
      chain,
    } = this.attributor.attribute({
      location:
        isExplicitSourceLocation(debugInfo.location) || !isExplicitSourceLocation(lookupLocation)
          ? debugInfo.location
          : lookupLocation,
      scope: debugInfo.scope,
      callee: callee.kind === "function" ? callee.symbol : undefined,
      member: callee.kind === "member" ? callee.member.name : undefined,
    });
    const record: CallRecord = {
      recordKind: "call",
      kind,
      via: line.opcode as CallRecord["via"],
      instruction,
      irLine: line.lineNumber,
      callee,
      ordinal: 0,
      origin,
      indirection,
      location,
      sourceFunction,
      emittedFunction,
      containingFunction,
      inlinedAt,
      inlinedCallee,
    };
    if (chain) record.chain = chain;
    if (origin === "source" && kind === "static" && call && callee.kind === "function") {
      // An attached macro generates entire members, whereas a freestanding macro's expansion repeats the
      // user's arguments.
      if (indirection === "macro" && /fM[^f]\d*_\.swift$/.test(location?.file ?? ""))
        record.origin = "generated";
      else if (this.implicitCalls.isImplicit(call, line, callee, record)) record.origin = "implicit";
    }
    if (isReported(record)) this.ordinalAssigner.add(record, line);
    if (callee.kind === "function" && (this.includesHidden || isReported(record)))
      callee.hasUpcastReceiver = isUpcast(call?.arguments.at(-1), line.index, this.body);
    return record;
  }

  /** Assigns the records' ordinals. Must be called after `findCasts` has added the function's casts. */
  assignOrdinals(): void {
    this.ordinalAssigner.assignOrdinals((record) => this.getGroupKey(record));
  }

  private getGroupKey(record: CallRecord | CastRecord): string {
    if (record.recordKind !== "call") return record.recordKind === "type-of" ? "(type of)" : "(cast)";
    const { callee } = record;
    if (callee.kind === "value") return "(closure)";
    if (callee.kind === "member") return getMemberKey(createMemberName(callee.member));
    // A callee without a SIL comment is demangled later, so all such callees share a key: their names may
    // turn out to be equal.
    return callee.name === undefined ? "" : getMemberKey(this.module.getParsedName(callee.name));
  }
}
