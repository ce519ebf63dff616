// Compares the declarations that SIL prints, with their effective access levels, before and after some fixes.
import type { SourceDeclaration } from "../source/declarations.ts";
import { TYPE_KEYWORDS } from "../source/statements.ts";
import { SwiftSource } from "../source/swift-source.ts";
import { formatPropertyName } from "../swift/names/names.ts";
import type { DeclaredEffects } from "./declared-effects.ts";

/** `private` and `fileprivate` are one level here: neither is visible outside its file. */
const ACCESS_LEVELS = ["private", "internal", "package", "public", "open"];
const INTERNAL = ACCESS_LEVELS.indexOf("internal");
/** The compiler gives these attributes to a type that becomes visible to inlined code, and to its synthesized members. */
const EXPOSURE_ATTRIBUTES = [
  "@inlinable",
  "@usableFromInline",
  "@_hasMissingDesignatedInitializers",
  "@_inheritsConvenienceInitializers",
];

interface PrintedDeclaration {
  owner: string;
  base: string;
  keyword: string;
  /** The text from the keyword up to any members or accessors. */
  signature: string;
  /** The attributes and modifiers, except access modifiers. */
  modifiers: Set<string>;
  /** `access` and `setterAccess` are indexes into `ACCESS_LEVELS`. */
  access: number;
  setterAccess: number;
}

const getAccessLevel = (name: string): number =>
  ACCESS_LEVELS.indexOf(name.replace("fileprivate", "private"));

function getExplicitAccess(declaration: SourceDeclaration | undefined, argument?: "set"): number | undefined {
  const modifier = declaration?.modifiers.find(
    (modifier) => getAccessLevel(modifier.name) >= 0 && modifier.argument === argument,
  );
  return modifier && getAccessLevel(modifier.name);
}

function listDeclarations(text: string): PrintedDeclaration[] {
  const typeAccess = new Map<string, number>();
  const source = new SwiftSource("", text);
  return source.declarations.flatMap((declaration) => {
    const { owner, name: base, keyword, keywordOffset, extension } = declaration;
    if (owner === undefined) return [];
    const access = Math.min(
      getExplicitAccess(declaration) ?? getExplicitAccess(extension) ?? INTERNAL,
      typeAccess.get(owner) ?? Infinity,
    );
    if (TYPE_KEYWORDS.has(keyword) && keyword !== "extension")
      typeAccess.set(formatPropertyName({ owner, base }), access);
    return {
      owner,
      base,
      keyword,
      signature: text.slice(keywordOffset, source.findSignatureEnd(declaration)),
      modifiers: new Set(
        declaration.modifiers.flatMap((modifier) =>
          getAccessLevel(modifier.name) < 0 ? text.slice(modifier.start, modifier.end) : [],
        ),
      ),
      access,
      setterAccess: Math.min(access, getExplicitAccess(declaration, "set") ?? access),
    };
  });
}

function isModifierDeclared(
  modifier: string,
  declaration: PrintedDeclaration,
  effects: DeclaredEffects,
): boolean {
  if (modifier === "final") return effects.isMadeFinal(declaration);
  if (/^@(?:_specialize|specialized)\(/.test(modifier)) return effects.has(declaration, "specialized");
  if (modifier === "@inlinable" && effects.isWrittenInitializer(declaration)) return true;
  return (
    EXPOSURE_ATTRIBUTES.includes(modifier) &&
    effects.hasWithOwner(declaration, "inlinable", "usable-from-inline")
  );
}

function findDifference(
  before: PrintedDeclaration,
  after: PrintedDeclaration,
  effects: DeclaredEffects,
): string | undefined {
  const name = formatPropertyName(before);
  // A memberwise initializer is as visible as the least visible stored property.
  // The access level of an extension only sets that of its members, which are compared themselves.
  const mayWiden =
    before.keyword === "extension" ||
    effects.hasWithOwner(before, "internal") ||
    (before.keyword === "init" && effects.widensMemberOf(before.owner));
  for (const level of ["access", "setterAccess"] as const)
    if (before[level] !== after[level] && !(mayWiden && after[level] === INTERNAL))
      return `${level === "access" ? name : `the setter of ${name}`} would become ${ACCESS_LEVELS[after[level]]}`;
  const changed = [...before.modifiers, ...after.modifiers].find(
    (modifier) =>
      before.modifiers.has(modifier) !== after.modifiers.has(modifier) &&
      !isModifierDeclared(modifier, before, effects),
  );
  return changed && `${name} would ${after.modifiers.has(changed) ? "gain" : "lose"} ${changed}`;
}

/** Describes the first difference between two modules' printed declarations that `effects` does not account for. */
export function findDeclarationDifference(
  beforeText: string,
  afterText: string,
  effects: DeclaredEffects,
  isNarrowedText: (before: string, after: string) => boolean,
): string | undefined {
  if (beforeText === afterText) return undefined;
  const getKey = (declaration: PrintedDeclaration): string => {
    const { owner, signature } = declaration;
    const isMadeGeneric = effects.has(declaration, "opaque-parameter");
    return `${owner} ${isMadeGeneric ? signature.replace(/: (?:any|some) /g, ": ") : signature}`;
  };
  const unmatched = Map.groupBy(listDeclarations(afterText), getKey);
  const oldDeclarations = listDeclarations(beforeText);
  const oldKeys = new Set(oldDeclarations.map(getKey));
  const takeNarrowed = (before: PrintedDeclaration): PrintedDeclaration | undefined => {
    const isMatch = ([key, [after]]: [string, PrintedDeclaration[]]): boolean =>
      !oldKeys.has(key) && after?.owner === before.owner && isNarrowedText(before.signature, after.signature);
    return effects.isNarrowed(before) ? unmatched.entries().find(isMatch)?.[1].shift() : undefined;
  };
  for (const before of oldDeclarations) {
    const after = unmatched.get(getKey(before))?.shift() ?? takeNarrowed(before);
    const difference = after
      ? findDifference(before, after, effects)
      : `the declaration of ${formatPropertyName(before)} would change`;
    if (difference !== undefined) return difference;
  }
  const [added] = [...unmatched.values()]
    .flat()
    .filter((declaration) => !effects.isAddedVariable(declaration));
  return added && `${formatPropertyName(added)} would be added`;
}
