// The parsers treat a type as one token. All parsing of the text of a type is in this module.
import { findGroupEnd, splitList } from "../brackets.ts";

export const stripBackticks = (name: string): string =>
  name.includes("`") ? name.replaceAll("`", "") : name;

export function stripGenerics(name: string): string {
  let stripped = name;
  for (
    let previous = "";
    stripped !== previous && stripped.includes("<");
    stripped = stripped.replace(/<[^<>]*>/g, "")
  )
    previous = stripped;
  return stripped;
}

/** Returns the name of `type` without ownership modifiers, generic arguments or `.Type`. */
export function getNominalName(type: string): string {
  const name = type.replace(/^(?:(?:inout|isolated|__owned|__shared|borrowing|consuming|any|@\w+) )+/, "");
  return stripBackticks(stripGenerics(name).replace(/\.Type$/, ""));
}

/** Returns the generic arguments of a type such as `Array<Int>`, or the substitutions in `<Int, String>`. */
export function getTypeArguments(type: string): string[] {
  return type.includes("<") ? splitList(type, type.indexOf("<")) : [];
}

export const expandArraySugar = (type: string): string => type.replace(/\[([^[\]:]+)\]/g, "Array<$1>");

export function unwrapOptional(type: string): string {
  return /^Optional<(.*)>$/.exec(type)?.[1] ?? type.replace(/[?!]$/, "");
}

/** Matches an opened existential: `@opened("…", any Pet) Self`, or before Swift 5.8 `@opened("…") Pet`. */
const OPENED_EXISTENTIAL = /@opened\((?:"[^"]*"|\d+)(?:, ((?:[^()]|\([^()]*\))*)\) Self|\) ([^)]*))/;

/**
 * Returns `loweredType` as it is spelled in Swift source, without the prefixes and attributes that lowering
 * adds.
 */
export function getFormalType(loweredType: string): string {
  return loweredType
    .trim()
    .replace(
      /^(?:[$*]|@(?:owned|guaranteed|unowned|in|in_guaranteed|out|inout|yields|thick|thin|objc_metatype|autoreleased|sil_\w+|closureCapture|reborrow|_\w+) ?)+/,
      "",
    )
    .replace(/^\{ (?:var|let) (.*) \}$/, "$1")
    .replace(OPENED_EXISTENTIAL, "$1$2")
    .replace(/\bany (?=Any(?:Object)?(?![\w.]))/g, "");
}

/** Returns the protocols of an opened existential, such as `Pet & Named`, or undefined for any other type. */
export function getOpenedProtocols(type: string): string | undefined {
  const match = OPENED_EXISTENTIAL.exec(type);
  return match && match.index <= 1 ? (match[1]?.replace(/^any /, "") ?? match[2]) : undefined;
}

const UNNAMED_PARAMETER = new RegExp(
  String.raw`${OPENED_EXISTENTIAL.source}|τ_\d+_\d+|\bsome [\p{L}\p{N}_.]+(?: & [\p{L}\p{N}_.]+)*`,
  "gu",
);

/**
 * Replaces each unnamed generic parameter in `type` (an opened existential, `τ_0_0` or `some P`) with
 * `replacement`.
 */
export function replaceUnnamedParameters(type: string, replacement: string): string {
  return type.replace(UNNAMED_PARAMETER, replacement);
}

/** Returns a normalized form of `type`, so that different spellings of the same type compare equal. */
export function normalizeType(type: string): string {
  return type
    .replace(/\bVoid\b/g, "()")
    .replace(/@escaping |__owned |__shared |borrowing |consuming |\bany |\s/g, "");
}

/** Returns the parameter and result types of a function type such as `@convention(thin) <T> (A, B) -> C`. */
export function parseFunctionSignature(type: string): { parameters: string[]; result: string } | undefined {
  const openOffset = /(?<!@\w+)\(/.exec(
    type.replace(/<.*?>(?= \()/, (generics) => " ".repeat(generics.length)),
  )?.index;
  const closeOffset = openOffset === undefined ? -1 : findGroupEnd(type, openOffset);
  if (openOffset === undefined || !type.startsWith(" -> ", closeOffset)) return undefined;
  return { parameters: splitList(type, openOffset), result: type.slice(closeOffset + 4) };
}

export function getConvention(type: string): string | undefined {
  return /^(?:@\w+ )*@convention\((\w+)/.exec(type)?.[1];
}

/**
 * Parses a member's curried type, `<T> (North.Item) -> (Int, T) -> ()`, which takes `self` first and then the
 * parameters.
 */
export function parseMemberSignature(
  type: string | undefined,
): { self: string; parameters: string[] } | undefined {
  if (type === undefined) return undefined;
  const selfOpen = type.indexOf("(", type.startsWith("<") ? findGroupEnd(type, 0) : 0);
  const selfEnd = selfOpen === -1 ? -1 : findGroupEnd(type, selfOpen);
  const openOffset = selfEnd === -1 ? -1 : type.indexOf("(", selfEnd);
  if (openOffset === -1) return undefined;
  return { self: type.slice(selfOpen + 1, selfEnd - 1), parameters: splitList(type, openOffset) };
}

/** The generic parameters and requirements of a function type: `<T, U where T : P>`. */
export class GenericSignature {
  readonly parameters: string[];
  private readonly requirements: string[];

  constructor(functionType: string) {
    // A generic method of a generic type has two levels: `<A where A : P><B>`.
    // `@substituted <τ_0_0> … for <Int>` is a concrete closure with a generic one's calling convention.
    const levels =
      /(?:^|(?<!@substituted| for)\s)<([^(]*)/
        .exec(functionType)?.[1]
        ?.split("><")
        .map((level) => level.split(" where ")) ?? [];
    this.parameters = levels.flatMap(([list = ""]) => list.split(/[\s,>]+/)).filter(Boolean);
    this.requirements = levels.flatMap(([, list]) => list?.split(", ") ?? []);
  }

  get isEmpty(): boolean {
    return this.parameters.length === 0;
  }

  /** The parameters that a same-type requirement binds to another type. */
  get boundParameters(): string[] {
    return this.parameters.filter((name) => this.requirements.some((text) => text.startsWith(`${name} == `)));
  }

  /** Returns true if `type` is a generic parameter, or an associated type of a generic parameter. */
  isParameter(type: string): boolean {
    const [root = ""] = type.replace(/^\(+/, "").split(/[.)]/);
    return /^(?:τ_|Self$|some |@pack_element)/.test(root) || this.parameters.includes(root);
  }

  /** Returns true if `type` contains no generic parameter and no opened existential. */
  isConcrete(type: string): boolean {
    return (
      !/@opened|τ_|\bsome /.test(type) &&
      !type.split(/[\s,<>()[\].:?]+/).some((word) => this.parameters.includes(word))
    );
  }

  /**
   * Returns the protocols that constrain `type`, or undefined unless it is an opened existential or a generic
   * parameter.
   */
  getConstraints(type: string): string[] | undefined {
    const protocols = getOpenedProtocols(type) ?? /^some (.*)/.exec(type)?.[1];
    if (protocols !== undefined) return protocols.split(" & ");
    if (!this.parameters.includes(type) && !type.startsWith("τ_")) return undefined;
    return this.requirements
      .filter((requirement) => requirement.startsWith(`${type} : `))
      .map((requirement) => requirement.slice(type.length + 3).replace(/>.*/, ""));
  }
}

/** Stands for an associated type whose base has been substituted, which only its conformance can resolve. */
const UNRESOLVED_TYPE = "τ_unresolved";

/** Replaces each generic parameter in `type` with its value in `bindings`. */
export function substituteTypes(type: string, bindings: ReadonlyMap<string, string>): string {
  return type.replace(
    /(?<![\p{L}\p{N}_.@])([\p{L}_][\p{L}\p{N}_]*)(\.(?!Type\b)|:)?/gu,
    (text, name: string, suffix) => {
      const value = suffix === ":" ? undefined : bindings.get(name);
      return value === undefined ? text : suffix === "." ? `${UNRESOLVED_TYPE}.` : value;
    },
  );
}

/** Whether `type`, a result of `substituteTypes`, has no opened existential and no unknown part. */
export const isResolvedType = (type: string): boolean =>
  !/@opened|@_opaque|@pack|τ_|\bsome |\bPack\{/.test(type);

/** Returns the element types of a tuple type such as `(Int, x: String)`, or undefined for any other type. */
export function getTupleElements(type: string): string[] | undefined {
  if (!type.startsWith("(") || findGroupEnd(type, 0) !== type.length) return undefined;
  return splitList(type, 0).map((element) => element.replace(/^(?:[^\s:(<[]+ )?[^\s:(<[]+: /, ""));
}

export function isFunctionType(type: string): boolean {
  const openOffset = /^(?:@\w+(?:\(\w+\))? )*\(/.exec(type)?.[0].length;
  return (
    openOffset !== undefined &&
    /^ (?:async |throws\S* )*-> /.test(type.slice(findGroupEnd(type, openOffset - 1)))
  );
}

/** Returns the payload of each enum case in `cases`, such as `a(Int, String), b`, as a tuple type. */
export function getCasePayloads(cases: string): string[] {
  return splitList(`(${cases})`, 0).flatMap((enumCase) => /^[^\s(=]+(\(.*\))$/.exec(enumCase)?.[1] ?? []);
}

/** Returns every possible type name in `text`: `Ring<Int>.Iterator` includes `Ring` and `Ring.Iterator`. */
export function listTypeNames(text: string): string[] {
  const paths = [text, stripGenerics(text.replaceAll("->", " "))].flatMap(
    (variant) =>
      variant.match(/(?<![\p{L}\p{N}_.%@])[\p{Lu}_][\p{L}\p{N}_]*(?:\.[\p{Lu}_][\p{L}\p{N}_]*)*/gu) ?? [],
  );
  return paths.flatMap((path) =>
    path.split(".").map((_, index, parts) => parts.slice(0, index + 1).join(".")),
  );
}

/** Returns `type` with `[T]`, `[K: V]` and `T?` in place of `Array`, `Dictionary` and `Optional`. */
export function applyTypeSugar(type: string): string {
  const name = /^\w+(?=<)/.exec(type)?.[0];
  if (name === undefined || findGroupEnd(type, name.length) !== type.length) return type;
  const typeArguments = getTypeArguments(type).map(applyTypeSugar);
  const [wrapped = ""] = typeArguments;
  if (name === "Array" || name === "Dictionary") return `[${typeArguments.join(": ")}]`;
  if (name === "Optional") return /^any | -> /.test(wrapped) ? `(${wrapped})?` : `${wrapped}?`;
  return `${name}<${typeArguments.join(", ")}>`;
}
