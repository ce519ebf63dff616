import { hasModifier, isPrivate } from "../analysis/access.ts";
import { isWitness, listDefaultWitnesses, listNearMisses } from "../analysis/conformances.ts";
import type { UserMember } from "../analysis/indexed-build.ts";
import type { Diagnostic, Rule } from "./rule.ts";

const DIFFERENCES = { optional: "by an optional", parameter: "by a parameter with a default value" };

/** A member with almost the signature of a requirement is no error if the protocol has a default. */
export const nearMissWitness: Rule = {
  name: "near-miss-witness",
  description: "A member that just misses a requirement, so that the default is used",
  category: "correctness",
  check({ written }) {
    const diagnostics = new Map<UserMember["member"], Diagnostic>();
    for (const witness of listDefaultWitnesses(written)) {
      const {
        conformance: { protocol = "" },
        implementation,
      } = witness;
      // A constrained default may exist to bridge exactly this difference.
      if (implementation.member.extension?.tail.includes("where") || implementation.member.keyword === "init")
        continue;
      for (const nearMiss of listNearMisses(witness)) {
        const { owner, member, name, difference } = nearMiss;
        if (
          isPrivate(member) ||
          hasModifier(member, "override", "@available") ||
          isWitness(nearMiss, written)
        )
          continue;
        // The difference is deliberate if the default calls an overload, or the member calls the default.
        const isForwarding = written
          .listCallsIn(
            [implementation.fn, ...written.listFunctions(owner, member.name)].map(({ symbol }) => symbol),
          )
          .some(({ callee }) => callee.base === member.name);
        if (isForwarding) continue;
        diagnostics.set(member, {
          subject: name.display,
          message: `${name.display} differs from the requirement of ${protocol} ${DIFFERENCES[difference]}, so a call through ${protocol} gets the default ${implementation.fn.name.display}. Give it the requirement's signature.`,
          location: written.findLocation(owner, member),
          module: owner.module.name,
          sites: written
            .listCallsByName({ owner: protocol, base: member.name })
            .filter(({ kind }) => kind === "witness"),
          candidates: [],
        });
      }
    }
    return [...diagnostics.values()];
  },
};
