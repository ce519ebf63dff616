import type { IndexedBuild } from "../analysis/indexed-build.ts";
import {
  listUnreachableDefaults,
  listUnreachableMembers,
  type UnreachableDefault,
  type UnreachableMember,
} from "../analysis/inherited-conformances.ts";
import type { CallSite } from "../model/site.ts";
import type { Diagnostic, Rule } from "./rule.ts";

function listWitnessCalls(requirement: UnreachableMember["requirement"], silgen: IndexedBuild): CallSite[] {
  return silgen.listCallsByName(requirement).filter(({ kind }) => kind === "witness");
}

function createMemberDiagnostic(unreachable: UnreachableMember, silgen: IndexedBuild): Diagnostic {
  const { kind, owner, member, name, conformance, requirement } = unreachable;
  const { protocol, type: superclass, nominal } = conformance;
  return {
    subject: name.display,
    message:
      kind === "method"
        ? `A call through ${protocol} never reaches ${name.display}: ${superclass} conforms with the protocol's default. Declare it in ${superclass} too, and override it here.`
        : `Generic code, such as a collection's, never reaches the ${member.name} of ${name.owner}: it uses that of ${nominal}, which conforms to ${protocol}. Have that one call a method that ${name.owner} overrides.`,
    location: silgen.findLocation(owner, member),
    module: owner.module.name,
    sites: listWitnessCalls(requirement, silgen),
    candidates: [],
  };
}

function createDefaultDiagnostic(unreachable: UnreachableDefault, silgen: IndexedBuild): Diagnostic {
  const { subclass, witness, constraint, requirement, requirementName } = unreachable;
  const [subject, superclass] = [subclass.type.name, witness.conformer.type.name];
  return {
    subject,
    message: `A call of ${requirementName} on ${subject} through ${witness.conformance.protocol} never reaches the default for ${constraint}: ${subject} keeps the table of ${superclass}, which is not ${constraint}. Declare it in ${superclass}, and override it here.`,
    location: silgen.findLocation(subclass),
    module: subclass.module.name,
    sites: listWitnessCalls(requirement, silgen),
    candidates: [],
  };
}

/** A subclass inherits the witness tables of its superclass, and cannot replace their entries. */
export const unreachableWitness: Rule = {
  name: "unreachable-witness",
  description: "A subclass's method that a call through the protocol never reaches",
  category: "correctness",
  check(snapshot) {
    const { written } = snapshot;
    // The accessors of a property, and overloads with the same labels, give identical diagnostics.
    const defaultsByMessage = new Map<string, Diagnostic>();
    for (const unreachable of listUnreachableDefaults(snapshot)) {
      const diagnostic = createDefaultDiagnostic(unreachable, written);
      defaultsByMessage.getOrInsert(diagnostic.message, diagnostic);
    }
    return [
      ...listUnreachableMembers(snapshot).map((unreachable) => createMemberDiagnostic(unreachable, written)),
      ...defaultsByMessage.values(),
    ];
  },
};
