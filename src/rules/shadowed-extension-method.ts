import { getClassHierarchy } from "../analysis/class-hierarchy.ts";
import { findExtensionOnlyCallee } from "../analysis/conformances.ts";
import { getOutermostName } from "../model/name.ts";
import type { Rule } from "./rule.ts";
import { createSiteDiagnostic } from "./support/site-diagnostic.ts";

/** Constraints that have no witness table. Every type is assumed to satisfy them. */
const MARKER_CONSTRAINT = /^(?:AnyObject|Sendable|~?Copyable|~?Escapable)$/;

const MAX_LISTED_MEMBERS = 3;

/** A protocol extension's method that is not a requirement is dispatched statically, so a type cannot replace it. */
export const shadowedExtensionMethod: Rule = {
  name: "shadowed-extension-method",
  description: "A call through a protocol that skips a conforming type's own method",
  category: "correctness",
  check(snapshot) {
    const { written } = snapshot;
    const hierarchy = getClassHierarchy(snapshot);
    return written.calls.flatMap((call) => {
      const { cause, callee, sourceFunction } = call;
      // On an existential or a type parameter, a call of a requirement would be a witness call.
      const isExtensionCall = cause === "not-a-requirement" || cause === "protocol-extension";
      const constraints = isExtensionCall ? written.getCallRecord(call)?.use?.abstractSelf : undefined;
      const member = constraints && findExtensionOnlyCallee(call, written);
      // SIL does not show which types satisfy a `where` clause.
      if (!constraints || !member || member.extension?.tail.includes("where")) return [];
      const protocols = constraints.filter((constraint) => !MARKER_CONSTRAINT.test(constraint));
      const shadowingNames = hierarchy
        .listShadowingMembers(callee.owner, member)
        .map(({ name }) => name)
        .filter(({ owner }) => protocols.every((protocol) => hierarchy.getConformers(protocol).has(owner)));
      // A shadowing method may call the extension's method deliberately.
      const caller = getOutermostName(sourceFunction.name);
      const isDeliberate = shadowingNames.some(
        ({ owner, base, labels }) =>
          owner === caller.owner && base === caller.base && labels === caller.labels,
      );
      if (shadowingNames.length === 0 || isDeliberate) return [];
      const skipped = [...new Set(shadowingNames.map(({ display }) => display))]
        .slice(0, MAX_LISTED_MEMBERS)
        .join(" or ");
      const message =
        `This always calls the extension's ${callee.display}, never ${skipped}, ` +
        `because it is not a requirement of ${callee.owner}. To reach a type's own, declare it in the protocol.`;
      return createSiteDiagnostic(call, callee.display, message);
    });
  },
};
