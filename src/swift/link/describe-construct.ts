import { applyTypeSugar, getNominalName, getTypeArguments } from "../../../grammar/swift/types.ts";
import type { Cause } from "../../model/causes.ts";
import { formatErasedValueSources, type Construct } from "../../model/construct.ts";
import type { OverheadKind } from "../../model/kinds.ts";
import type { Location } from "../../model/location.ts";
import type { ConstructDetails } from "../sites/records.ts";
import { isElementUpcast } from "./cast-kind.ts";
import type { SwiftUnit } from "./program.ts";
import { resolveValueSources } from "./value-sources.ts";

interface ConstructDescription {
  kind: OverheadKind;
  subject: string;
  cause: Cause;
  detail?: string | undefined;
  construct: Construct;
}

type DetailsOf<Kind> = Extract<ConstructDetails, { kind: Kind }>;

function describeKeyPath(
  { type, access, literal }: DetailsOf<"key-path">,
  unit: SwiftUnit,
): ConstructDescription {
  return {
    kind: "key-path",
    subject: type,
    cause: access === "function" || access === "comparator" ? `key-path-${access}` : "key-path-applied",
    detail: access,
    construct: { kind: "key-path", literal: unit.resolveLocation(literal) ?? undefined },
  };
}

function describeErasure({ type, sources }: DetailsOf<"erasure">, unit: SwiftUnit): ConstructDescription {
  const resolved = resolveValueSources(sources, unit);
  const detail = resolved.length > 0 ? `; ${formatErasedValueSources(resolved)}` : "";
  return {
    kind: "erasure",
    subject: type,
    cause: "erased",
    detail,
    construct: { kind: "erasure", sources: resolved },
  };
}

function describeReflection(details: DetailsOf<"reflection">): ConstructDescription {
  const { api, type = "the value" } = details;
  const stringCause = type.endsWith(".Type") ? "type-name" : "describing";
  const cause = /^string/i.test(api) ? stringCause : api === "Mirror.children" ? "mirror-children" : "mirror";
  return { kind: "reflection", subject: api, cause, detail: type, construct: details };
}

/** Returns whether the existential `from` has every protocol of the existential `to`. */
function includesProtocols(from: string, to: string): boolean {
  const listProtocols = (type: string): Set<string> => new Set(type.slice("any ".length).split(" & "));
  return (
    from.startsWith("any ") && to.startsWith("any ") && listProtocols(from).isSupersetOf(listProtocols(to))
  );
}

/**
 * Returns whether a conversion may implement an `as!`, which calls the same function for an array. Without the source,
 * only the element types can show that it does not.
 */
function mayBeCast(
  { from, to }: DetailsOf<"conversion">,
  location: Location | null,
  unit: SwiftUnit,
): boolean {
  if (getNominalName(to) !== "Array") return false;
  const [[fromElement = ""], [toElement = ""]] = [getTypeArguments(from), getTypeArguments(to)];
  const isUpcast =
    includesProtocols(fromElement, toElement) || isElementUpcast(fromElement, toElement, unit.module.index);
  return isUpcast === false || (unit.program.sources.isCheckedCastAt(location) ?? !isUpcast);
}

function describeConversion({ from, to }: DetailsOf<"conversion">): ConstructDescription {
  return {
    kind: "conversion",
    subject: `${from} → ${to}`,
    cause: "element-conversion",
    detail: getNominalName(to).toLowerCase(),
    construct: { kind: "conversion", from: applyTypeSugar(from), to: applyTypeSugar(to) },
  };
}

/** Returns the kind, subject and cause of a construct at `location`, or undefined if it is no overhead. */
export function describeConstruct(
  details: ConstructDetails,
  location: Location | null,
  unit: SwiftUnit,
): ConstructDescription | undefined {
  switch (details.kind) {
    case "key-path":
      return describeKeyPath(details, unit);
    case "erasure":
      return describeErasure(details, unit);
    case "reflection":
      return describeReflection(details);
    case "conversion":
      return mayBeCast(details, location, unit) ? undefined : describeConversion(details);
    case "error-box":
      return {
        kind: "box",
        subject: details.type,
        cause: "error-box",
        detail: details.type,
        construct: details,
      };
  }
}
