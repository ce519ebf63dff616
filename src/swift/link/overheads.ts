import { getFormalType, expandArraySugar } from "../../../grammar/swift/types.ts";
import { formatReason, type Cause } from "../../model/causes.ts";
import { createName, type Name } from "../../model/name.ts";
import { isOverhead, type OverheadSite, type Site } from "../../model/site.ts";
import { getSymbolModule } from "../names/symbols.ts";
import type { CallRecord, GenericOverheadRecord } from "../sites/records.ts";
import { WORD_SIZE } from "./layout.ts";
import type { SwiftUnit } from "./program.ts";
import { describeCall, getExemption, createSiteLocation } from "./sites.ts";

const INLINE_BUFFER_WORD_COUNT = 3;
const NUMBER_NAMES = "zero one two three four five six seven eight nine ten".split(" ");

type OverheadDescription = Pick<OverheadSite, "kind" | "subject" | "cause"> & { detail: string };

/**
 * Returns why a generic call was not specialized for `types`. Returns undefined if the callee has `@_specialize`
 * for `types`, because its body then checks the types and calls a specialized copy.
 */
function getUnspecializedCause({ callee }: CallRecord, types: string[], unit: SwiftUnit): Cause | undefined {
  if (callee.kind !== "function") return "through-table";
  const { symbol } = callee;
  const { units } = unit.program;
  const attributes = units.flatMap(({ summary }) => summary.generics.attributes.get(symbol) ?? []);
  const specializesForTypes = (attribute: string): boolean =>
    attribute.startsWith("_specialize ") &&
    types.every((type) => `${expandArraySugar(attribute)},`.includes(` == ${expandArraySugar(type)},`));
  if (attributes.some(specializesForTypes)) return undefined;
  const definingUnit = units.find(({ summary }) => summary.generics.defined.has(symbol));
  const isVisible =
    unit.summary.generics.defined.has(symbol) ||
    attributes.some((attribute) => !attribute.startsWith("_specialize "));
  if (isVisible) return "not-specialized";
  return (definingUnit?.module.name ?? getSymbolModule(symbol)) === unit.module.name
    ? "other-file"
    : "not-inlinable";
}

/**
 * Returns false for a call in inlined library code, unless a module of the input defines that code. A report omits
 * the overhead of such a call.
 */
export function isListedCall({ origin, inlinedCallee }: CallRecord, { program }: SwiftUnit): boolean {
  return origin !== "library" || program.defines(inlinedCallee);
}

function describeOverhead(
  { recordKind, types, call }: GenericOverheadRecord,
  unit: SwiftUnit,
  caller: Name,
): OverheadDescription | undefined {
  const formalTypes = types.map(getFormalType);
  if (recordKind === "any-hashable") {
    const detail = formalTypes[0]?.includes("τ_") === false ? formalTypes[0] : "a value";
    return { kind: "box", subject: createName("AnyHashable"), cause: "any-hashable", detail };
  }
  if (call) {
    const isSelectedImport = unit.program.selection === "with-imported" && call.chain?.isImportedCode;
    if (!isListedCall(call, unit) && !isSelectedImport) return undefined;
    const cause = getUnspecializedCause(call, formalTypes, unit);
    const detail = [...new Set(formalTypes)].join(", ");
    return cause && { kind: "unspecialized", subject: describeCall(call, unit, caller).name, cause, detail };
  }
  const [type = ""] = formalTypes;
  const { size, isExact } = unit.module.layouts.getLayout(type);
  const wordCount = Math.ceil(size / WORD_SIZE);
  const detail = `${type} takes ${isExact ? "" : "at least "}${NUMBER_NAMES[wordCount] ?? wordCount} words`;
  return wordCount > INLINE_BUFFER_WORD_COUNT
    ? { kind: "box", subject: createName(type), cause: "too-large", detail }
    : undefined;
}

export function createOverheadSite(record: GenericOverheadRecord, unit: SwiftUnit): OverheadSite | undefined {
  const siteLocation = createSiteLocation(record, unit);
  const description = describeOverhead(record, unit, siteLocation.sourceFunction.name);
  if (!description) return undefined;
  const { kind, subject, cause, detail } = description;
  // A box in inlined library code counts as the user's, because the optimizer moves the boxing of an argument into
  // the callee.
  const indirection = kind === "box" && record.indirection === "library" ? undefined : record.indirection;
  return Object.assign(siteLocation, {
    category: "overhead" as const,
    kind,
    subject,
    cause,
    origin: indirection === "library" ? indirection : ("source" as const),
    indirection,
    instruction: record.call?.via ?? "init_existential_addr",
    reason: formatReason(cause, detail, indirection),
    exemption: getExemption(record, unit),
  });
}

/**
 * Clears the `counted-elsewhere` exemption of each overhead in `sites` that no other module counts. Inlined code
 * may be generic in its defining module, so that its overhead appears only in the importing module.
 */
export function clearUnmatchedExemptions(sites: Site[]): void {
  const overheads = sites.filter(isOverhead);
  // Inlining changes the type arguments in a key path's subject.
  const getKey = ({ kind, subject }: OverheadSite): string =>
    kind === "key-path" ? kind : `${kind} ${subject.display}`;
  const countedByKey = Map.groupBy(
    overheads.filter(({ exemption }) => !exemption),
    getKey,
  );
  for (const site of overheads.filter(({ exemption }) => exemption === "counted-elsewhere"))
    if (
      !countedByKey
        .get(getKey(site))
        ?.some(({ sourceFunction }) => sourceFunction.module !== site.sourceFunction.module)
    )
      site.exemption = undefined;
}
