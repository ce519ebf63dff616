// A subclass inherits the witness tables of its superclass. These queries find the code that such a table never calls.
import { countAtMost } from "../base/grouping.ts";
import { isDynamic } from "../model/kinds.ts";
import type { Name } from "../model/name.ts";
import { isCall, isCast, type Site } from "../model/site.ts";
import { createDeclaredName, hasSameSignature } from "../swift/names/signatures.ts";
import type { Member } from "../swift/sil/declarations.ts";
import { resolveImplementation } from "../swift/tables/entries.ts";
import type { UnitTable } from "../swift/tables/table-index.ts";
import { findUnreachableMethods } from "../swift/tables/unreachable.ts";
import { getClassHierarchy } from "./class-hierarchy.ts";
import { getWitnessSymbol, listDefaultWitnesses, type DefaultWitness } from "./conformances.ts";
import type { AnalysisSnapshot } from "./snapshot.ts";
import { createUserMember, type UserMember, type UserType } from "./indexed-build.ts";

const OPERATORS_BY_PROTOCOL = new Map([
  ["Equatable", "=="],
  ["Comparable", "<"],
]);

/** A member of a subclass that has the name of a requirement, and that the inherited witness table never calls. */
export interface UnreachableMember extends UserMember {
  /**
   * For a `method`, the superclass uses a default, so there is no vtable slot to override.
   * An `operator` is static, so the subclass's is an overload.
   */
  kind: "method" | "operator";
  conformance: UnitTable;
  requirement: Pick<Name, "owner" | "base">;
}

/** A more specific default that applies to `subclass`, but not to the superclass whose witness table it inherits. */
export interface UnreachableDefault {
  subclass: UserType;
  witness: DefaultWitness;
  /** The constraint of the more specific default that only the subclass satisfies. */
  constraint: string;
  requirement: Pick<Name, "owner" | "base">;
  /** The requirement as a message shows it. */
  requirementName: string;
}

/** Whether `site` is a cast or a dynamic method call, through which an operator can depend on the dynamic type. */
function dependsOnDynamicType(site: Site): boolean {
  return (
    isCast(site) || (isCall(site) && isDynamic(site.kind) && !site.callee.accessor && site.kind !== "witness")
  );
}

function listUnreachableMethods(conformance: UnitTable, { written }: AnalysisSnapshot): UnreachableMember[] {
  const subclasses = written.program.tables.listSubclasses(conformance.type);
  return conformance.table.listEntries().flatMap((entry) =>
    findUnreachableMethods(entry, resolveImplementation(entry, conformance), conformance, subclasses).flatMap(
      ({ name, module, member }) => {
        const type = module.index.findLocalType(name);
        const requirement = { owner: entry.member.owner, base: member.name };
        return type
          ? { ...createUserMember({ module, type }, member), kind: "method", conformance, requirement }
          : [];
      },
    ),
  );
}

/** `dispatchingSymbols` holds the sorted symbols of the functions that depend on a dynamic type. */
function listUnreachableOperators(
  conformance: UnitTable,
  subclasses: UserType[],
  dispatchingSymbols: string[],
): UnreachableMember[] {
  const { protocol = "", table } = conformance;
  const operator = OPERATORS_BY_PROTOCOL.get(protocol);
  const [entry] = operator === undefined ? [] : table.listEntries(operator);
  if (operator === undefined || !entry) return [];
  // The symbols of the operator's closures start with its symbol, so they follow it in sorted order.
  const symbol = getWitnessSymbol(entry, conformance) ?? "";
  const index = countAtMost(dispatchingSymbols, symbol);
  if (dispatchingSymbols[index - 1] === symbol || dispatchingSymbols[index]?.startsWith(symbol)) return [];
  const requirement = { owner: protocol, base: operator };
  return subclasses.flatMap(({ module, type }) =>
    type
      .listMembers(operator)
      .filter(({ parameters }) =>
        parameters?.every((parameter) =>
          module.index.listReferencedTypes(parameter.type, type.name).includes(type.name),
        ),
      )
      .map((member) => ({
        ...createUserMember({ module, type }, member),
        kind: "operator",
        conformance,
        requirement,
      })),
  );
}

/** Returns each unreachable member once, even if it has the name of a requirement in several protocols. */
export function listUnreachableMembers(snapshot: AnalysisSnapshot): UnreachableMember[] {
  const { analysis, program } = snapshot.written;
  const dispatchingSymbols = analysis.sites
    .filter(dependsOnDynamicType)
    .map(({ sourceFunction }) => sourceFunction.symbol)
    .sort();
  const members = program.tables.allTables.flatMap((conformance) => {
    const subclasses =
      conformance.protocol === undefined ? [] : getClassHierarchy(snapshot).listSubclasses(conformance.type);
    if (subclasses.length === 0) return [];
    return [
      ...listUnreachableMethods(conformance, snapshot),
      ...listUnreachableOperators(conformance, subclasses, dispatchingSymbols),
    ];
  });
  return [...new Map(members.map((unreachable) => [unreachable.member, unreachable])).values()];
}

/** Returns the types that `Self` must conform to for a member of an extension of `protocol` to apply. */
function listConstraints(protocol: string, { extension }: Member): string[] {
  const clauses = /\bwhere (.*)/.exec(extension?.tail ?? "")?.[1]?.split(", ") ?? [];
  return [protocol, ...clauses.map((clause) => clause.replace(/^Self : /, ""))];
}

/** Returns a constraint that a subclass is the first to satisfy, and that selects another default than `witness`. */
function findNewConstraint(
  { module: { index }, type: { name } }: UserType,
  witness: DefaultWitness,
): string | undefined {
  const selected = witness.implementation.member;
  const listAlternatives = (typeName: string): Member[] =>
    (index.findType(typeName)?.listMembers(selected.name) ?? []).filter(
      (member) => member !== selected && hasSameSignature(selected, member, name),
    );
  const ancestors = index.listAncestors(name);
  if ([name, ...ancestors].some((typeName) => listAlternatives(typeName).length > 0)) return undefined;
  const [supertypes, inheritedSupertypes] = [
    index.collectSupertypes(name),
    index.collectSupertypes(ancestors[0] ?? ""),
  ];
  return [...supertypes]
    .filter((typeName) => index.findType(typeName)?.declaration?.keyword === "protocol")
    .flatMap((protocol) =>
      listAlternatives(protocol)
        .filter(({ extension }) => extension)
        .map((member) => listConstraints(protocol, member)),
    )
    .filter(
      (constraints) =>
        constraints.every((constraint) => supertypes.has(constraint)) &&
        constraints.some((constraint) =>
          index.collectSupertypes(constraint).has(witness.conformance.protocol ?? ""),
        ),
    )
    .flat()
    .find((constraint) => !inheritedSupertypes.has(constraint));
}

/** Returns one result for each witness table entry, so a property has one for each accessor. */
export function listUnreachableDefaults(snapshot: AnalysisSnapshot): UnreachableDefault[] {
  return listDefaultWitnesses(snapshot.written).flatMap((witness) =>
    getClassHierarchy(snapshot)
      .listSubclasses(witness.conformance.type)
      .flatMap((subclass) => {
        const constraint = findNewConstraint(subclass, witness);
        if (constraint === undefined) return [];
        const { conformance, entry, implementation } = witness;
        const requirement = { owner: entry.member.owner, base: implementation.member.name };
        const requirementName = createDeclaredName(conformance.protocol ?? "", implementation.member).display;
        return { subclass, witness, constraint, requirement, requirementName };
      }),
  );
}
