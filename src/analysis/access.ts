// Queries on the access level and the other modifiers of a declaration that SIL prints.
import { hasInlinableAttribute } from "../swift/link/generic-reachability.ts";
import type { Member } from "../swift/sil/declarations.ts";

const ACCESS_LEVELS = new Set(["public", "open", "package", "internal", "fileprivate", "private"]);

/** A type or a member, reduced to the parts that determine its access level. */
export type Accessible = Pick<Member, "modifiers"> & Partial<Pick<Member, "extension">>;

/** Whether a declaration has any of the modifiers or attributes `names`. */
export function hasModifier({ modifiers }: Accessible, ...names: string[]): boolean {
  return modifiers.some((modifier) => names.includes(modifier));
}

/** Returns the access modifier of a declaration, or else that of its extension, or else `internal`. */
export function getAccessLevel({ modifiers, extension }: Accessible): string {
  return (
    [...modifiers, ...(extension?.modifiers ?? [])].find((name) => ACCESS_LEVELS.has(name)) ?? "internal"
  );
}

/** Whether `declaration` is visible to clients outside its package. */
export const isApi = (declaration: Accessible): boolean =>
  /^(?:public|open)$/.test(getAccessLevel(declaration));

/** Whether `declaration` is `private` or `fileprivate`. */
export const isPrivate = (declaration: Accessible): boolean =>
  getAccessLevel(declaration).endsWith("private");

/** Whether source code in another module can name `declaration`. */
export const isPublic = (declaration: Accessible): boolean =>
  isApi(declaration) || getAccessLevel(declaration) === "package";

/** Whether an attribute makes the body of `declaration` available to other modules. */
export const isInlinable = (declaration: Accessible): boolean =>
  hasInlinableAttribute([...declaration.modifiers, getAccessLevel(declaration)]);

/** Whether the body of a public `@inlinable` function may refer to `declaration`. */
export const isUsableFromInline = (declaration: Accessible): boolean =>
  isApi(declaration) || isInlinable(declaration) || hasModifier(declaration, "@usableFromInline");

/** Whether the code of other modules can refer to `declaration`, directly or through an inlined body. */
export const isExported = (declaration: Accessible): boolean =>
  isPublic(declaration) || isUsableFromInline(declaration);
