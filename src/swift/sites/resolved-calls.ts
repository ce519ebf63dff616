import type { MemberRef, SilLocation } from "../../../grammar/sil/syntax.ts";
import { getNominalName } from "../../../grammar/swift/types.ts";
import { detachString, type StringPool } from "../../base/string-pool.ts";
import type { ResolvedCall } from "../../model/site.ts";
import type { SilFunction } from "../sil/function.ts";
import { listFieldAccesses } from "../sil/queries.ts";
import type { Attribution, CallRecord, InstructionRecord } from "./records.ts";
import type { CallFinder } from "./call-finder.ts";
import { isInSource, isSameLocation } from "./locations.ts";
import { internAttribution } from "./intern.ts";

/** The evidence in optimized SIL of a call that the optimizer resolved. */
export interface ResolvedCallRecord extends InstructionRecord {
  recordKind: ResolvedCall["category"];
  /** The inlined function's symbol or the accessed property. Empty for a guard or a type test. */
  subject: string | MemberRef;
  /** For an inlined function, the ID of the call's debug scope. */
  callSite: number | undefined;
}

/**
 * Returns a `FUNCTION PARAMETER` key for each type parameter that `@_specialize` tests at run time. The test
 * has the location of the function's declaration:
 *
 *     %1 = metatype $@thick S.Type, loc "a.swift":5:13
 *     %3 = unchecked_trivial_bit_cast %1 to $Builtin.Word, loc "a.swift":5:13
 */
function findTestedTypeParameters({ body, attributor }: CallFinder): Set<string> {
  const testedParameterKeys = new Set<string>();
  for (const { instruction, debugInfo, index } of body.listLinesWithOpcode("unchecked_trivial_bit_cast")) {
    if (
      instruction?.kind !== "other" ||
      !isSameLocation(debugInfo.location, body.scopes.getRootScope(debugInfo.scope)?.location)
    )
      continue;
    const metatype = body.findDefinition(instruction.operands[0] ?? "", index)?.instruction;
    if (metatype?.kind === "other" && metatype.opcode === "metatype")
      testedParameterKeys.add(
        `${attributor.attribute(debugInfo).sourceFunction} ${getNominalName(metatype.types[0] ?? "")}`,
      );
  }
  return testedParameterKeys;
}

export function findResolvedCalls(
  finder: CallFinder,
  calls: CallRecord[],
  pool: StringPool,
): ResolvedCallRecord[] {
  const { body, attributor } = finder;
  const records: ResolvedCallRecord[] = [];
  const addRecord = (
    kind: ResolvedCallRecord["recordKind"],
    subject: string | MemberRef,
    irLine: number,
    attribution: Attribution,
    callSite?: number,
  ): void => {
    if (attribution.origin === "library") return;
    const internedSubject = typeof subject === "string" ? pool.intern(subject) : subject;
    // `Object.assign` is used because V8 is many times slower at adding properties to a spread object.
    records.push(
      Object.assign({}, internAttribution(attribution, pool), {
        recordKind: kind,
        subject: internedSubject,
        callSite,
        irLine,
        ordinal: 0,
      } satisfies Partial<ResolvedCallRecord>),
    );
  };
  for (const { symbol, callSite, line } of body.scopes.listInlinedCalls()) {
    const attribution = attributor.attribute({
      location: callSite.location,
      scope: callSite.id,
      callee: symbol,
    });
    addRecord("inlined", symbol, line, attribution, callSite.id);
  }
  for (const { line, field } of listFieldAccesses(body))
    addRecord("field", field, line.lineNumber, attributor.attribute(line.debugInfo));
  for (const { instruction, lineNumber, debugInfo } of body.listLinesWithOpcode("checked_cast_br"))
    if (instruction?.kind === "cast" && instruction.isExact)
      addRecord("guard", "", lineNumber, attributor.attribute(debugInfo));
  const testedParameterKeys = calls.some(({ kind }) => kind === "witness")
    ? findTestedTypeParameters(finder)
    : undefined;
  for (const call of calls) {
    const receiver = call.callee.kind === "member" ? call.callee.receiver?.type.split(".")[0] : undefined;
    if (testedParameterKeys?.has(`${call.sourceFunction} ${receiver}`))
      addRecord("type-test", "", call.irLine, call);
  }
  return records;
}

/** Records the functions and source lines for which a module contains any code. */
export class EmittedCodeRecorder {
  /** Maps the symbol of each function that has a body or an inlined copy to its declaration location. */
  readonly functions = new Map<string, SilLocation | undefined>();
  /** Maps each source file to the line numbers that have at least one instruction. */
  readonly lines = new Map<string, Set<number>>();

  private readonly seenScopeTexts = new Set<string>();
  private readonly pool: StringPool;

  constructor(pool: StringPool) {
    this.pool = pool;
  }

  record(body: SilFunction): void {
    const { header, scopes } = body;
    const isNew = (text: string): boolean =>
      !this.seenScopeTexts.has(text) && Boolean(this.seenScopeTexts.add(detachString(text)));
    const currentFunction = header ? [{ symbol: header.symbol, declaredAt: scopes.declaredAt }] : [];
    for (const { symbol, declaredAt } of [...scopes.listFunctions(isNew), ...currentFunction]) {
      const sourceLocation = isInSource(declaredAt) ? declaredAt : undefined;
      this.functions.set(this.pool.intern(symbol), sourceLocation ?? this.functions.get(symbol));
    }
    for (const {
      debugInfo: { location },
    } of body.lines)
      if (location) this.lines.getOrInsertComputed(location.file, () => new Set()).add(location.line);
  }
}
