// Writes the initializers that the compiler synthesizes for a type, because a synthesized one cannot have an attribute.
import type { Parameter } from "../../grammar/swift/syntax.ts";
import { listTypeNames } from "../../grammar/swift/types.ts";
import { formatLabels } from "../swift/names/names.ts";
import type { Member } from "../swift/sil/declarations.ts";
import { hasModifier } from "./access.ts";
import type { IndexedBuild, UserType } from "./indexed-build.ts";

export interface WrittenInitializers {
  /** The source lines to add to the type. */
  lines: string[];
  /** The argument labels of each initializer. */
  labels: string[];
}

/** Matches a literal without interpolation, or an empty collection. */
const CONSTANT_VALUE =
  /^(?:nil|true|false|-?\d[\w.]*|"[^"\\]*"|\[:?\]|(?:\[.*\]|(?:Array|Dictionary|Set)<.*>)\(\))$/;
const COLLECTION_OR_OPTIONAL = /^(?:\[|(?:Array|Dictionary|Set)<)|\?$/;

/**
 * A written initializer evaluates a property's initial value even if an argument replaces it, and a synthesized one
 * does not. So that evaluation must run none of the user's code.
 */
function hasNoSideEffects({ type, defaultValue }: Parameter, silgen: IndexedBuild): boolean {
  if (defaultValue === undefined) return true;
  const isEmpty = COLLECTION_OR_OPTIONAL.test(type) && /^(?:nil|\[:?\])$|\(\)$/.test(defaultValue);
  const isLibraryType = listTypeNames(type).every(
    (name) => /^(?:U?Int\d*|Bool|Double|Float|String|Character)$/.test(name) && !silgen.findUserType(name),
  );
  return CONSTANT_VALUE.test(defaultValue) && (isEmpty || isLibraryType);
}

/** Whether `member` is the memberwise or the default initializer of `owner`, and can be written out. */
function isWritable({ type }: UserType, { parameters = [], tail }: Member, silgen: IndexedBuild): boolean {
  return (
    tail.trim() === "" &&
    parameters.every(
      (parameter) =>
        type.listMembers(parameter.name).some((member) => hasModifier(member, "@_hasStorage")) &&
        hasNoSideEffects(parameter, silgen),
    )
  );
}

function formatInitializer({ parameters = [] }: Member): string[] {
  const list = parameters.map(
    ({ name, type, defaultValue }) => `${name}: ${type}${defaultValue ? ` = ${defaultValue}` : ""}`,
  );
  const header = `@inlinable init(${list.join(", ")}) {`;
  return parameters.length === 0
    ? [`${header}}`]
    : [header, ...parameters.map(({ name }) => `\tself.${name} = ${name}`), "}"];
}

/**
 * Returns the synthesized initializers of `owner`, if `member` is one of them. All are written,
 * since declaring one removes the others. Returns undefined if one of them cannot be written with the same behavior.
 */
export function formatSynthesizedInitializers(
  owner: UserType,
  member: Member,
  silgen: IndexedBuild,
): WrittenInitializers | undefined {
  const syntax = silgen.findTypeSyntax(owner);
  const keyword = owner.type.declaration?.keyword;
  const hasSuperclass = owner.module.index
    .listAncestors(owner.type.name)
    .some((name) => name !== "AnyObject");
  if (!syntax || (keyword !== "struct" && (keyword !== "class" || hasSuperclass))) return undefined;
  if (syntax.source.findMembers(owner.type.name, "init").some(({ declaration }) => !declaration.extension))
    return undefined;
  // The initializer of `Decodable` throws, and stays synthesized.
  const initializers = owner.type
    .listMembers("init")
    .filter(({ extension, tail }) => !extension && !tail.includes("throws"));
  if (!initializers.includes(member) || !initializers.every((other) => isWritable(owner, other, silgen)))
    return undefined;
  return {
    lines: initializers.flatMap((initializer, index) => [
      ...(index > 0 ? [""] : []),
      ...formatInitializer(initializer),
    ]),
    labels: initializers.map((initializer) => formatLabels(initializer) ?? ""),
  };
}
