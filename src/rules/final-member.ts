import { groupVtableCallsByClass, groupVtableCallsByMember } from "../analysis/callee-groups.ts";
import { getClassHierarchy } from "../analysis/class-hierarchy.ts";
import type { CallSite } from "../model/site.ts";
import type { Rule } from "./rule.ts";
import { proposeFinal } from "./support/final-fix.ts";
import { defineMeasure } from "./support/measure.ts";

/** Identifies the callee of a vtable call, which has no symbol, by its SIL member reference. Accessors share a key. */
const getSlotKey = ({ callee, member }: CallSite): string =>
  `${callee.owner} ${callee.base} ${callee.accessor ? "" : member}`;

const measureVtableSites = defineMeasure("vtable sites", ({ calls }) =>
  calls.filter(({ kind }) => kind === "vtable").map(getSlotKey),
);

/** Covers the classes that have subclasses. `final-class` covers the others. */
export const finalMember: Rule = {
  name: "final-member",
  description: "A member with no override that is called through the vtable",
  category: "performance",
  check(snapshot) {
    const hierarchy = getClassHierarchy(snapshot);
    return groupVtableCallsByClass(snapshot)
      .filter((userClass) => hierarchy.hasSubclass(userClass))
      .flatMap((userClass) => groupVtableCallsByMember(userClass, snapshot))
      .flatMap(({ owner, member, displayName: subject, calls }) => {
        // An initializer cannot be final.
        if (member.keyword === "init" || hierarchy.isOverridden(owner, member.name)) return [];
        const { location, candidates, apiNote } = proposeFinal(subject, snapshot.written, owner, member);
        return {
          subject,
          message: `${subject} has no override in this code, yet is called through the vtable. Make it final.${apiNote}`,
          location,
          module: owner.module.name,
          sites: calls,
          candidates,
          measures: [measureVtableSites([getSlotKey(calls[0])])],
        };
      });
  },
};
