import { addToGroup } from "../../../base/grouping.ts";
import type { StringPool } from "../../../base/string-pool.ts";
import { isSpecialization } from "../../names/symbols.ts";
import type { CallFinder } from "../call-finder.ts";
import { isToolchainFunction } from "../implicit-calls.ts";
import { internAttribution } from "../intern.ts";
import { mayBeSite } from "../overheads.ts";
import type {
  Attribution,
  CallRecord,
  ConstructDetails,
  ConstructRecord,
  OverheadRecord,
} from "../records.ts";
import type { ConstructCall } from "./construct-call.ts";
import {
  CONVERSION_FUNCTION,
  describeConversion,
  getConversionSymbol,
  isFreeConversion,
} from "./conversion.ts";
import { ErasedArguments } from "./erased-arguments.ts";
import { BOX_TYPE, ERASED_TYPE_IN_SYMBOL, ERASED_TYPE_IN_TEXT } from "./erased-types.ts";
import { describeErasedCall, getErasedType } from "./erasure.ts";
import { describeErrorBox, findErrorBoxes } from "./error-box.ts";
import { describeKeyPathCall } from "./key-path.ts";
import { describeInterpolation, describeReflectionCall } from "./reflection.ts";

/** Matches every callee that can belong to a construct, and few others. */
const CANDIDATE_SYMBOL = /KeyPath|SortDescriptor|Mirror|describing|reflecting|dump|_print_|Cast|Any[SICBR]/;
/** Matches the function that initializes a global or static variable, which runs once. */
const ONE_TIME_INITIALIZER = /_WZ$|^one-time initialization/;

/** The instructions of one construct in one function. */
interface InstructionGroup {
  calls: [ConstructCall, ...ConstructCall[]];
  describe: (call: ConstructCall) => ConstructDetails | undefined;
}

/** Finds the key paths, erased collections, reflection, conversions and error boxes of one optimized module. */
export class ConstructFinder {
  private readonly pool: StringPool;
  /** The library specializations that operate on an erased value, not counting their callees. */
  private readonly erasingFunctions = new Set<string>();
  /** The callers of each library specialization that is made for an erased type. */
  private readonly callersBySpecialization = new Map<string, string[]>();
  /** The records that are erasures only if their callee, which can be printed later, operates on the erased value. */
  private readonly calleesByRecord = new Map<ConstructRecord, string>();
  private readonly erasedArguments = new ErasedArguments();
  private readonly freeConversions = new Set<string>();

  constructor(pool: StringPool) {
    this.pool = pool;
  }

  find(finder: CallFinder, calls: CallRecord[]): ConstructRecord[] {
    const { body, attributor } = finder;
    const symbol = body.header?.symbol ?? "";
    if (CONVERSION_FUNCTION.test(symbol) && isFreeConversion(body, symbol))
      this.freeConversions.add(this.pool.intern(symbol));
    const records = this.groupCalls(finder, calls).flatMap((group) => this.createCallRecord(group) ?? []);
    for (const box of ONE_TIME_INITIALIZER.test(symbol) ? [] : findErrorBoxes(body)) {
      const attribution = attributor.attribute(box.debugInfo);
      const isUserCode = mayBeSite(attribution) && !isInlinedFromToolchain(attribution);
      const details = isUserCode ? describeErrorBox(body, box) : undefined;
      if (details) records.push(this.createRecord(attribution, details, box.opcode, [box.lineNumber]));
    }
    // Without a location, only the ordinal distinguishes two constructs of one function.
    for (const [index, record] of records.entries()) if (!record.location) record.ordinal = index;
    return records;
  }

  /** Returns `records` without the constructs whose callee does not do the work. Requires the whole module. */
  resolve(records: OverheadRecord[]): OverheadRecord[] {
    for (const symbol of this.erasingFunctions)
      for (const caller of this.callersBySpecialization.get(symbol) ?? []) this.erasingFunctions.add(caller);
    for (const { details } of records.filter((record) => record.recordKind === "construct"))
      if (details.kind === "erasure")
        details.sources = this.erasedArguments.addCallerSources(details.sources);
    return records.filter((record) => {
      if (record.recordKind !== "construct") return true;
      if (record.details.kind === "conversion") return !this.freeConversions.has(record.details.symbol);
      const callee = this.calleesByRecord.get(record);
      return callee === undefined || this.erasingFunctions.has(callee);
    });
  }

  private groupCalls(finder: CallFinder, calls: CallRecord[]): InstructionGroup[] {
    const { body } = finder;
    const groups = new Map<string, InstructionGroup>();
    let lineIndex = 0;
    for (const record of calls) {
      const { callee, inlinedCallee, inlinedAt, irLine, via } = record;
      if (via === "partial_apply") continue;
      // `calls` is in line order, apart from the captures at its end.
      while ((body.keyLines[lineIndex]?.lineNumber ?? irLine) < irLine) lineIndex++;
      const line = body.keyLines[lineIndex];
      const instruction = line?.instruction;
      if (!line || instruction?.kind !== "apply") continue;
      const symbol = callee.kind === "function" ? callee.symbol : "";
      const isCandidate =
        (callee.kind === "member" ? BOX_TYPE.test(callee.member.owner) : CANDIDATE_SYMBOL.test(symbol)) ||
        inlinedCallee?.includes("Cast") === true ||
        ERASED_TYPE_IN_TEXT.test(line.text);
      if (!isCandidate) continue;
      const call = { record, line, instruction, symbol, finder };
      if (symbol !== "" && !isToolchainFunction(symbol)) this.erasedArguments.record(call);
      const [kind, describe] = this.classifyCall(call) ?? [];
      if (!describe || !mayBeSite(record)) continue;
      // All that remains of one inlined library call is one construct.
      const key =
        record.origin === "library" && inlinedAt !== undefined ? `${kind} ${inlinedAt}` : `${irLine}`;
      const group = groups.get(key);
      if (group) group.calls.push(call);
      else groups.set(key, { calls: [call], describe });
    }
    return [...groups.values()];
  }

  /** Returns the kind of construct that `call` belongs to, and the function that describes it. */
  private classifyCall(call: ConstructCall): [string, InstructionGroup["describe"]] | undefined {
    const { record, symbol } = call;
    const conversion = getConversionSymbol(call);
    if (conversion) return [conversion, (part) => describeConversion(part, conversion)];
    if (isToolchainFunction(symbol) && isSpecialization(symbol)) {
      const type = (ERASED_TYPE_IN_SYMBOL.exec(symbol) ??
        ERASED_TYPE_IN_TEXT.exec(call.line.functionType))?.[1];
      if (!type) return undefined;
      addToGroup(
        this.callersBySpecialization,
        this.pool.intern(symbol),
        this.pool.intern(record.emittedFunction),
      );
      return [symbol, (part) => describeErasedCall(part, type)];
    }
    const erasedType = getErasedType(call);
    if (erasedType) {
      if (isToolchainFunction(record.emittedFunction))
        this.erasingFunctions.add(this.pool.intern(record.emittedFunction));
      return ["erasure", (part) => describeErasedCall(part, erasedType)];
    }
    const details =
      describeKeyPathCall(call) ??
      (isInlinedFromToolchain(record) ? describeInterpolation(call) : describeReflectionCall(call));
    return details && [`${record.irLine}`, () => details];
  }

  private createCallRecord({ calls, describe }: InstructionGroup): ConstructRecord | undefined {
    const [first] = calls;
    const { body } = first.finder;
    const isConversion = getConversionSymbol(first) !== undefined;
    // The loop over the elements is a part of a conversion, but it repeats the cost of an erased iterator.
    const representative =
      (calls.length > 1 && calls.find(({ line }) => body.loopBlocks.has(line.block) !== isConversion)) ||
      first;
    const details = describe(first);
    if (!details) return undefined;
    const irLines = new Set([representative, ...calls].map(({ line }) => line.lineNumber));
    const record = this.createRecord(first.record, details, first.record.via, [...irLines]);
    if (!isConversion && isSpecialization(first.symbol))
      this.calleesByRecord.set(record, this.pool.intern(first.symbol));
    return record;
  }

  private createRecord(
    attribution: Attribution,
    details: ConstructDetails,
    instruction: string,
    irLines: number[],
  ): ConstructRecord {
    const { origin, indirection, location, sourceFunction, emittedFunction } = attribution;
    const { containingFunction, inlinedAt, inlinedCallee, chain } = attribution;
    // The standard library implements the construct, so its inlined code is the user's own operation.
    // An interpolation stays library code, which `check` exempts.
    const isInterpolation = details.kind === "reflection" && details.api === "string interpolation";
    const isOwnCode = isInlinedFromToolchain(attribution) && !isInterpolation;
    const record: ConstructRecord = {
      recordKind: "construct",
      origin: isOwnCode ? "source" : origin,
      indirection: isOwnCode ? undefined : indirection,
      location,
      sourceFunction,
      emittedFunction,
      containingFunction,
      inlinedAt,
      inlinedCallee,
      chain,
      // A clone has no substring that retains the input.
      details: structuredClone(details),
      instruction: this.pool.intern(instruction),
      irLine: irLines[0] ?? 0,
      irLines,
      ordinal: 0,
    };
    return internAttribution(record, this.pool);
  }
}

function isInlinedFromToolchain({ indirection, inlinedCallee }: Attribution): boolean {
  return indirection === "library" && isToolchainFunction(inlinedCallee);
}
