import { hasModifier, isApi, isPrivate } from "../analysis/access.ts";
import {
  findOnlyStoredType,
  groupWitnessCallsByProperty,
  hasSetterCall,
  type MemberCalls,
} from "../analysis/callee-groups.ts";
import { getDeclarationKey } from "../analysis/indexed-build.ts";
import type { AnalysisSnapshot } from "../analysis/snapshot.ts";
import { getVariableBinding } from "../source/bindings.ts";
import type { Rule } from "./rule.ts";
import { ConcretePropertyPlan } from "./support/concrete-property-plan.ts";
import { measureWitnessSites } from "./support/witness-measure.ts";

/** Returns the only type that the SIL stores in `property`, if no store can be outside that SIL. */
function findDirectlyStoredType(property: MemberCalls, { written }: AnalysisSnapshot): string | undefined {
  const { owner, member } = property;
  const isConstant = member.keyword === "let";
  // Tests, clients, key paths and a struct's memberwise initializer can set a property with no store in this SIL.
  const areAllStoresKnown =
    owner.type.declaration?.keyword === "struct"
      ? isConstant && hasModifier(member, "@_hasInitialValue")
      : isConstant || (isPrivate(member) && !hasSetterCall(property, written));
  return areAllStoresKnown ? findOnlyStoredType(property) : undefined;
}

export const existentialProperty: Rule = {
  name: "existential-property",
  description: "A stored existential that only ever holds one type",
  category: "performance",
  check: (snapshot) =>
    groupWitnessCallsByProperty(snapshot).flatMap((property) => {
      const { owner, member, displayName: subject, calls } = property;
      const { written } = snapshot;
      const protocol = /^any ([\w.]+)$/.exec(member.types[0] ?? "")?.[1];
      const syntax = protocol === undefined ? undefined : written.findMemberSyntax(owner, member);
      const binding = syntax && getVariableBinding(syntax);
      const plan = new ConcretePropertyPlan(snapshot, protocol ?? "");
      const directType = findDirectlyStoredType(property, snapshot);
      const storedType = directType ?? (binding && plan.addProperty(binding));
      if (storedType === undefined) return [];
      if (binding && directType !== undefined) plan.addConcreteType(binding, directType);
      const typeDeclaration = written.findUserType(storedType)?.type.declaration;
      const isTypeVisible =
        !typeDeclaration ||
        isPrivate(member) ||
        (isApi(member) ? isApi(typeDeclaration) : !isPrivate(typeDeclaration));
      // A struct gets larger, which can make its copies slower.
      const needsTiming = owner.type.declaration?.keyword === "struct";
      const apiNote = isApi(member) ? " This changes public API." : "";
      return {
        subject,
        message: `${subject} is declared ${member.types[0]}, and only ever holds a ${storedType}. Declare it ${storedType}, and its calls are direct.${apiNote}`,
        location: written.findLocation(owner, member),
        module: owner.module.name,
        sites: calls,
        candidates: isTypeVisible
          ? plan.listCandidates(`Declare ${subject} as ${storedType}`, needsTiming)
          : [],
        measures: [measureWitnessSites(calls.map(({ sourceFunction }) => getDeclarationKey(sourceFunction)))],
      };
    }),
};
