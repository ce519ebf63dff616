import type { ErasedValueSource } from "../../model/construct.ts";
import { createName, type Name } from "../../model/name.ts";
import { formatPropertyName } from "../names/names.ts";
import type { ValueSource } from "../sites/records.ts";
import type { SwiftUnit } from "./program.ts";

function createPropertySource({ owner, base }: Pick<Name, "owner" | "base">): ErasedValueSource {
  return { kind: "property", name: createName(formatPropertyName({ owner, base }), { owner, base }) };
}

function resolveValueSource(source: ValueSource, unit: SwiftUnit): ErasedValueSource | undefined {
  const { index } = unit.module;
  if (source.kind === "property") {
    const { owner, name: base } = source.member;
    // A field of a library type, such as the base of an `EnumeratedSequence`, means nothing to the user.
    return index.findType(owner)?.declaration ? createPropertySource({ owner, base }) : undefined;
  }
  if (source.kind === "member") {
    const { name } = index.describeMember(source.member, source.formalType);
    return name.accessor ? createPropertySource(name) : { kind: "result", name };
  }
  const { kind, symbol } = source;
  const userFunction = unit.program.defines(symbol) ? unit.getFunction(symbol) : undefined;
  if (kind === "result") {
    const name = source.name === undefined ? unit.findName(symbol) : unit.parseName(source.name);
    if (name?.accessor && name.base !== "subscript")
      return { ...createPropertySource(name), function: userFunction };
    return name && { kind, name, function: userFunction };
  }
  if (!unit.isNamed(symbol)) return undefined;
  const { name } = unit.getFunction(symbol);
  return kind === "parameter"
    ? { kind, name, function: userFunction, parameter: source.name }
    : { kind, name, function: userFunction, location: unit.resolveLocation(source.location) ?? undefined };
}

/** Converts the symbols and members of `sources` to names, and omits each source that has no name. */
export function resolveValueSources(sources: ValueSource[], unit: SwiftUnit): ErasedValueSource[] {
  return sources.flatMap((source) => resolveValueSource(source, unit) ?? []);
}
