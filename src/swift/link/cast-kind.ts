import { getNominalName, getTypeArguments, unwrapOptional } from "../../../grammar/swift/types.ts";
import type { Cause } from "../../model/causes.ts";
import type { CastKind } from "../../model/kinds.ts";
import type { DeclarationIndex } from "../names/declaration-index.ts";
import type { CastRecord } from "../sites/records.ts";

const UNKNOWN_TYPE = "(unknown type)";

interface CastContext {
  index: DeclarationIndex;
  /**
   * Whether the SIL prints an existential type as `any P`, as it does since Swift 5.8. If so, a type name without
   * `any` is not a protocol.
   */
  printsAny: boolean;
  isResilient: boolean;
}

interface CastDescription {
  kind: CastKind;
  cause: Cause;
  detail?: string;
}

const LIBRARY_PROTOCOLS =
  /^(?:Error|LocalizedError|CustomNSError|Custom\w+Convertible|LosslessStringConvertible|Custom\w*Reflectable|TextOutputStream(?:able)?|(?:En|De)codable|(?:En|De)coder|CodingKey|CVarArg|NSObjectProtocol|NS(?:Mutable)?Copying|NS(?:Secure)?Coding)$/;
const BRIDGED_TYPE_PAIRS =
  /^(?:String NS(?:Mutable)?String|Array NS(?:Mutable)?Array|Dictionary NS(?:Mutable)?Dictionary|Set NS(?:Mutable)?Set|(?:U?Int\d*|Double|Float|Bool) NSNumber|(\w+) NS(?:Mutable)?\1)$/;
const TOP_TYPES = /^(?:any )?(?:Any|AnyObject|AnyHashable)$/;

export function getCastSourceType({ from }: CastRecord, index: DeclarationIndex): string {
  if (typeof from !== "object") return from ?? UNKNOWN_TYPE;
  const [property, secondProperty] = index.findType(from.owner)?.listMembers(from.name) ?? [];
  return (secondProperty ? undefined : property?.types[0]) ?? UNKNOWN_TYPE;
}

function isProtocol(type: string, index: DeclarationIndex): boolean {
  const name = type.replace(/\.Type$/, "").replace(/^\((.*)\)$/, "$1");
  if (TOP_TYPES.test(name)) return false;
  if (/^any |^[^<(]* & |^protocol</.test(name)) return true;
  const keyword = index.findType(name)?.declaration?.keyword;
  return keyword ? keyword === "protocol" : LIBRARY_PROTOCOLS.test(name) || index.isConformedTo(name);
}

/**
 * Classifies a cast to the class `to`. IRGen reduces the cast to one pointer comparison only if the metadata of
 * `to` is known at compile time and no bridging is possible.
 */
function describeClassCast(
  from: string,
  to: string,
  { index, printsAny, isResilient }: CastContext,
): CastDescription {
  const name = getNominalName(to);
  const target = index.findType(name)?.declaration;
  if (!target) {
    const isParameter = /^(?:[A-Z]\d?|τ_.*|Self|@dynamic_self .*)$/.test(to) || to.includes("<");
    return {
      kind: "class",
      cause: isParameter ? "superclass" : printsAny ? "imported-class" : "imported-type",
      detail: name,
    };
  }
  const ancestors = index.listAncestors(name).map((ancestor) => index.findType(ancestor)?.declaration);
  const hasStaticMetadata = [target, ...ancestors].every(
    (declaration) =>
      declaration !== undefined &&
      !declaration.modifiers.includes("@objc") &&
      !(
        isResilient && declaration.modifiers.some((modifier) => modifier === "public" || modifier === "open")
      ),
  );
  if (!target.modifiers.includes("final") || to.includes("<") || from === "AnyObject" || !hasStaticMetadata)
    return { kind: "class", cause: "superclass" };
  // An undeclared source type may be a type parameter whose only constraint is `AnyObject`.
  const isKnownSource =
    from.startsWith("any ") || index.findType(getNominalName(from))?.declaration !== undefined;
  return isKnownSource ? { kind: "exact", cause: "exact-class" } : { kind: "class", cause: "unbound-source" };
}

export function describeCast(cast: CastRecord, context: CastContext): CastDescription {
  const { recordKind, to } = cast;
  const { index } = context;
  const from = getCastSourceType(cast, index);
  const [source, target] = [getNominalName(unwrapOptional(from)), getNominalName(to)];
  if (recordKind === "type-of") return { kind: "type-of", cause: "dynamic-type" };
  if (recordKind === "collection") return { kind: "collection", cause: "elements" };
  if (
    recordKind === "bridge" ||
    BRIDGED_TYPE_PAIRS.test(`${source} ${target}`) ||
    BRIDGED_TYPE_PAIRS.test(`${target} ${source}`)
  )
    return { kind: "bridge", cause: "bridging" };
  if (cast.opensTarget || isProtocol(to, index)) return { kind: "conformance", cause: "conformance" };
  if (recordKind === "scalar" && !to.endsWith(".Type") && !TOP_TYPES.test(to))
    return describeClassCast(from, to, context);
  if (recordKind === "scalar" && index.findType(target)?.declaration?.keyword === "class")
    return { kind: "class", cause: "superclass" };
  return {
    kind: "general",
    cause: /^(?:Array|Dictionary|Set)</.test(to) ? "any-collection" : "any-type",
  };
}

export function isElementUpcast(from: string, to: string, index: DeclarationIndex): boolean | undefined {
  if (from === to || /^(?:Any|Optional<Any>|Any\?)$/.test(to)) return true;
  if (from === "Any") return false;
  if (TOP_TYPES.test(to) || (unwrapOptional(to) === from && to !== from)) return true;
  if (index.listAncestors(getNominalName(from)).includes(getNominalName(to))) return true;
  if (TOP_TYPES.test(from) || index.listAncestors(getNominalName(to)).includes(getNominalName(from)))
    return false;
  const conformances = [getNominalName(from), ...index.listAncestors(getNominalName(from))].flatMap(
    (name) => index.findType(name)?.inherited ?? [],
  );
  return conformances.includes(getNominalName(to)) ? true : undefined;
}

/**
 * Returns whether a cast record is an array upcast, or undefined if its types do not determine that. The upcast
 * `dogs as [Animal]` calls the same runtime function as the downcast `animals as! [Dog]`.
 */
export function isArrayUpcast(
  { recordKind, from, to, traps }: CastRecord,
  index: DeclarationIndex,
): boolean | undefined {
  if (recordKind !== "collection" || !traps || typeof from !== "string" || !to.startsWith("Array<"))
    return false;
  const [source, target] = [from, to].map((type) => getTypeArguments(type)[0]);
  return source === undefined || target === undefined ? undefined : isElementUpcast(source, target, index);
}
