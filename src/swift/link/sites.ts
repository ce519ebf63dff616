import type { MemberRef } from "../../../grammar/sil/syntax.ts";
import type { ComparableSite } from "../../model/analysis.ts";
import { formatReason, type Cause, type Exemption } from "../../model/causes.ts";
import { getLocationKey } from "../../model/location.ts";
import { createName, type Name } from "../../model/name.ts";
import type { CallSite, CastSite, SiteLocation, ResolvedCall } from "../../model/site.ts";
import type { MemberDescription } from "../names/member-description.ts";
import { parseName, formatPropertyName } from "../names/names.ts";
import { parseSymbolContext } from "../names/symbols.ts";
import type { CallRecord, CastRecord, InstructionRecord } from "../sites/records.ts";
import { listOperatorLocations } from "../sites/autoclosures.ts";
import { listContainingFunctions } from "../sites/inlining.ts";
import { isMacroBuffer } from "../sites/locations.ts";
import type { ResolvedCallRecord } from "../sites/resolved-calls.ts";
import { describeCast, isArrayUpcast, getCastSourceType } from "./cast-kind.ts";
import { getFunctionCause, getMemberCause } from "./causes.ts";
import type { SwiftUnit } from "./program.ts";

export function createSiteLocation(
  record: InstructionRecord,
  unit: SwiftUnit,
  callSite?: number,
): SiteLocation {
  const { origin, indirection, irLine, inLoop, inlinedAt } = record;
  const includesImported = unit.program.selection === "with-imported";
  const ordinal = (includesImported ? record.importedOrdinal : undefined) ?? record.ordinal;
  const location = unit.resolveLocation(
    record.location ?? (includesImported ? record.chain?.importedDeclaration : undefined),
  );
  const keyLocation = record.location && isMacroBuffer(record.location.file) ? record.location : location;
  const emittedFunction = unit.getFunction(record.emittedFunction);
  const siteLocation: SiteLocation = {
    // If `sourceFunction` has no name, as happens without a demangler, use the function that it was inlined into.
    sourceFunction:
      record.sourceFunction === record.emittedFunction || !unit.isNamed(record.sourceFunction)
        ? emittedFunction
        : unit.getFunction(record.sourceFunction),
    location,
    // Generated code gets a key only if it was inlined. Otherwise its location is only that of a declaration.
    locationKey:
      keyLocation && (origin !== "generated" || inlinedAt !== undefined)
        ? getLocationKey(keyLocation)
        : undefined,
    ordinal,
    origin,
    indirection,
    copies: [
      {
        buildIndex: unit.unitIndex,
        irLine,
        emittedFunction,
        inlinedCall: inlinedAt ?? callSite,
        inLoop,
      },
    ],
  };
  if (unit.summary.level !== "full") return siteLocation;
  if (includesImported)
    siteLocation.copies[0].containers = listContainingFunctions(record, unit.getSection("closureUsers")).map(
      (symbol) => unit.getFunction(symbol),
    );
  const operators = listOperatorLocations(
    indirection === "key-path" ? record.sourceFunction : (record.containingFunction ?? record.sourceFunction),
    unit.getSection("autoclosureUses"),
  );
  const alternateLocationKeys = operators
    .flatMap((operator) => unit.resolveLocation(operator) ?? [])
    .map(getLocationKey);
  siteLocation.alternateLocationKeys = alternateLocationKeys;
  siteLocation.containingFunction =
    record.containingFunction === undefined ? undefined : unit.getFunction(record.containingFunction);
  return siteLocation;
}

export function getExemption(
  { indirection, inlinedCallee }: InstructionRecord,
  { program }: SwiftUnit,
): Exemption | undefined {
  if (indirection !== "library") return undefined;
  if (/[Ss]tringInterpolation/.test(inlinedCallee ?? "")) return "interpolation";
  return program.defines(inlinedCallee) ? "counted-elsewhere" : undefined;
}

function getMemberKind({ base, accessor }: Name): string {
  if (base === "init") return "initializer";
  return base === "subscript" ? "subscript" : accessor ? "property" : "method";
}

/**
 * Returns `type` for display. A type parameter whose name is not in the SIL is printed as `τ_0_0`, and becomes "a
 * type parameter".
 */
const formatReceiverType = (type: string): string => (/τ_|@/.test(type) ? "a type parameter" : type);

function getDirectCalleeName(symbol: string, name: Name, { module }: SwiftUnit): Name {
  // The thunk (`TE`) of a distributed property demangles as a method, so it is renamed to the property's getter.
  const isProperty =
    symbol.endsWith("TE") && module.index.findType(name.owner)?.listMembers(name.base)[0]?.keyword === "var";
  return isProperty
    ? parseName(`${formatPropertyName(name)}.getter`)
    : module.overloads.getDistinctName(symbol, name);
}

export function describeCall(
  record: CallRecord,
  unit: SwiftUnit,
  caller: Name,
): { name: Name; cause: Cause; detail?: string; member?: MemberDescription } {
  const { callee } = record;
  const { index } = unit.module;
  if (callee.kind === "value")
    return {
      name: (callee.cause === "property" ? parseName : createName)(callee.name ?? "(closure)"),
      cause: callee.cause,
    };
  if (callee.kind === "member") {
    const member = index.describeMember(callee.member, callee.formalType);
    const cause = getMemberCause(record, callee, member, index);
    return { name: member.name, cause, detail: formatReceiverType(callee.receiver?.type ?? ""), member };
  }
  // SIL comments do not demangle C++ symbols, which start with `_Z`.
  const text = callee.symbol.startsWith("_Z") ? unit.program.demangled.get(callee.symbol) : callee.name;
  const parsedName = text === undefined ? unit.findName(callee.symbol) : unit.parseName(text);
  const name = parsedName
    ? getDirectCalleeName(callee.symbol, parsedName, unit)
    : unit.parseName(callee.symbol);
  return {
    name,
    cause: getFunctionCause(record, callee, parsedName, { index, isRaw: unit.summary.isRaw, caller }),
    detail: getMemberKind(name),
  };
}

function createCallSite(record: CallRecord, unit: SwiftUnit): CallSite {
  const { kind, via, instruction, indirection } = record;
  const siteLocation = createSiteLocation(record, unit);
  const { name, cause, detail, member } = describeCall(record, unit, siteLocation.sourceFunction.name);
  const {
    sourceFunction,
    location,
    locationKey,
    ordinal,
    origin,
    containingFunction,
    alternateLocationKeys,
    copies,
  } = siteLocation;
  // A single object literal uses half the memory of an object extended with `Object.assign`.
  return {
    sourceFunction,
    location,
    locationKey,
    ordinal,
    origin,
    indirection,
    containingFunction,
    alternateLocationKeys,
    copies,
    category: "call",
    kind,
    callee: name,
    calleeSymbol: record.callee.kind === "function" ? record.callee.symbol : undefined,
    member: member?.signature,
    via,
    instruction,
    cause,
    reason: formatReason(cause, detail, indirection),
    exemption: getExemption(record, unit),
    implementations:
      member && kind !== "message"
        ? unit.program.implementations.findImplementations(member, kind === "witness", unit.module)
        : undefined,
  };
}

/**
 * Returns the site for `record`, or undefined for an array upcast, which calls the same runtime function as a
 * forced cast.
 */
function createCastSite(record: CastRecord, unit: SwiftUnit): CastSite | undefined {
  const { index, units } = unit.module;
  const siteLocation = createSiteLocation(record, unit);
  // If the element types are declared in another module, only the source text distinguishes `as!` from an upcast.
  if (isArrayUpcast(record, index) ?? unit.program.sources.isCheckedCastAt(siteLocation.location) === false)
    return undefined;
  const { kind, cause, detail } = describeCast(record, {
    index,
    printsAny: units.some(({ summary }) => summary.printsAny),
    isResilient: unit.build.flags.includes("-enable-library-evolution"),
  });
  const { to, traps, instruction } = record;
  const from = getCastSourceType(record, index);
  const reason = formatReason(cause, detail);
  return Object.assign(siteLocation, {
    category: "cast" as const,
    kind,
    from,
    to,
    traps,
    instruction,
    cause,
    reason,
  });
}

export function createSite(record: CallRecord | CastRecord, unit: SwiftUnit): ComparableSite | undefined {
  return record.recordKind === "call" ? createCallSite(record, unit) : createCastSite(record, unit);
}

export function createResolvedCall(record: ResolvedCallRecord, unit: SwiftUnit): ResolvedCall {
  const { subject } = record;
  const getFieldName = ({ owner, name: base }: MemberRef): Name =>
    createName(formatPropertyName({ owner, base }), { owner, base });
  const getInlinedName = (symbol: string): Name =>
    unit.isNamed(symbol)
      ? unit.getFunction(symbol).name
      : parseName(parseSymbolContext(symbol)?.names.join(".") || symbol);
  return Object.assign(createSiteLocation(record, unit, record.callSite), {
    category: record.recordKind,
    callee: typeof subject === "string" ? getInlinedName(subject) : getFieldName(subject),
    body: typeof subject === "string" ? unit.getFunction(subject) : undefined,
  });
}
