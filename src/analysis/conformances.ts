// Queries on how the user's types satisfy protocol requirements, and on calls of protocol extension members.
import type { CallSite } from "../model/site.ts";
import { hasSameSignature, getNearMissKind } from "../swift/names/signatures.ts";
import type { Member } from "../swift/sil/declarations.ts";
import { resolveImplementation } from "../swift/tables/entries.ts";
import type { UnitTable } from "../swift/tables/table-index.ts";
import { createUserMember, type IndexedBuild, type UserMember, type UserType } from "./indexed-build.ts";
import { findUserFunction, type UserFunction } from "./user-function.ts";

type TableEntry = Parameters<typeof resolveImplementation>[0];

/** A witness table entry of a user's type whose implementation is a default from a protocol extension in the input. */
export interface DefaultWitness {
  conformance: UnitTable;
  conformer: UserType;
  entry: TableEntry;
  implementation: UserFunction;
}

/** A member whose signature is almost that of a requirement. */
interface NearMiss extends UserMember {
  difference: "optional" | "parameter";
}

/** Returns the symbol of the function that the thunk in a witness table entry calls. */
export function getWitnessSymbol({ symbol }: TableEntry, { unit }: UnitTable): string | undefined {
  const target = symbol === undefined ? undefined : unit.getThunkTarget(symbol);
  return target?.kind === "function" ? target.symbol : undefined;
}

const defaultWitnesses = new WeakMap<IndexedBuild, DefaultWitness[]>();

export function listDefaultWitnesses(silgen: IndexedBuild): DefaultWitness[] {
  return defaultWitnesses.getOrInsertComputed(silgen, () =>
    silgen.program.tables.allTables.flatMap((conformance) => {
      const { protocol, nominal, table, unit } = conformance;
      const conformer = protocol === undefined ? undefined : silgen.findUserType(nominal, unit.module.name);
      if (!conformer) return [];
      return table.listEntries().flatMap((entry) => {
        if (!resolveImplementation(entry, conformance).isDefault) return [];
        const symbol = getWitnessSymbol(entry, conformance);
        const implementation = findUserFunction(symbol, silgen);
        return implementation && implementation.fn.symbol === symbol
          ? { conformance, conformer, entry, implementation }
          : [];
      });
    }),
  );
}

/** Whether `call` unambiguously calls the requirement that a default witness implements. */
export function isCallOfRequirement(
  call: CallSite,
  { conformance, entry }: DefaultWitness,
  silgen: IndexedBuild,
): boolean {
  const callee = silgen.getCallRecord(call)?.callee;
  const entries =
    callee?.kind === "member" ? conformance.table.findEntries(callee.member, callee.formalType) : [];
  return entries.length === 1 && entries[0] === entry;
}

/** Returns the conforming type's members that differ from a default only by an optional or a defaulted parameter. */
export function listNearMisses({ conformer, implementation }: DefaultWitness): NearMiss[] {
  return conformer.type.listMembers(implementation.member.name).flatMap((member) => {
    const difference = getNearMissKind(implementation.member, member, conformer.type.name);
    return difference ? { ...createUserMember(conformer, member), difference } : [];
  });
}

/** Whether a member satisfies a requirement of any protocol that its type conforms to. */
export function isWitness({ owner, member }: UserMember, silgen: IndexedBuild): boolean {
  return silgen.program.tables
    .listConformances(owner.type.name)
    .some((conformance) =>
      conformance.table
        .listEntries(member.name)
        .some((entry) => findUserFunction(getWitnessSymbol(entry, conformance), silgen)?.member === member),
    );
}

/** Returns the protocol extension member that `call` calls, if it is unambiguous and matches no requirement. */
export function findExtensionOnlyCallee(
  { callee, copies }: CallSite,
  silgen: IndexedBuild,
): Member | undefined {
  const members = silgen.program.units[copies[0].buildIndex]?.module.index.findMembers(callee) ?? [];
  const [member, overload] = members.filter(({ extension }) => extension);
  if (!member || overload) return undefined;
  // An extension may repeat a requirement to give it a default argument, and then forward to the requirement.
  const repeatsRequirement = members.some(
    (other) => !other.extension && hasSameSignature(member, other, callee.owner),
  );
  return repeatsRequirement ? undefined : member;
}
