import type { TableEntry } from "../../../grammar/sil/syntax.ts";
import { stripBackticks } from "../../../grammar/swift/types.ts";
import { isStaticMember } from "../names/declaration-index.ts";
import { hasSameSignature } from "../names/signatures.ts";
import type { Member } from "../sil/declarations.ts";
import type { Implementation } from "./entries.ts";
import type { UnitTable, Subclass } from "./table-index.ts";

/**
 * Returns the methods of `subclasses` that match a witness table entry's requirement but are never called through the
 * table. A class that satisfies a requirement with a default implementation has no vtable slot for the requirement,
 * so a subclass method with the same signature overrides nothing.
 */
export function findUnreachableMethods(
  { member, formalType }: TableEntry,
  { isDefault, name }: Implementation,
  { unit }: UnitTable,
  subclasses: Subclass[],
): (Subclass & { member: Member })[] {
  // A property has one entry per accessor. Report only the getter's entry.
  if (!isDefault || name === undefined || (member.role !== undefined && member.role !== "getter")) return [];
  const { index } = unit.module;
  const declared = index.describeMember(member, formalType).declarations;
  // SIL omits the requirements of an imported protocol, but includes a default implementation from this module.
  const defaults = index.findMembers({ ...name, isStatic: declared.some(isStaticMember) });
  const requirements = defaults.length > 0 ? defaults : declared.length === 1 ? declared : [];
  return subclasses.flatMap((subclass) =>
    (subclass.module.index.findType(subclass.name)?.listMembers(stripBackticks(member.name)) ?? [])
      .filter(
        (method) =>
          !method.modifiers.includes("override") &&
          requirements.some((requirement) => hasSameSignature(requirement, method, subclass.name)),
      )
      .map((method) => ({ ...subclass, member: method })),
  );
}
