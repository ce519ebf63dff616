import { groupVtableCallsByClass } from "../analysis/callee-groups.ts";
import { getClassHierarchy } from "../analysis/class-hierarchy.ts";
import type { Rule } from "./rule.ts";
import { proposeFinal } from "./support/final-fix.ts";
import { defineMeasure } from "./support/measure.ts";

const measureVtableSites = defineMeasure("vtable sites", ({ calls }) =>
  calls.filter(({ kind }) => kind === "vtable").map(({ callee }) => callee.owner),
);

export const finalClass: Rule = {
  name: "final-class",
  description: "A class with no subclass that is called through its vtable",
  category: "performance",
  check: (snapshot) =>
    groupVtableCallsByClass(snapshot).flatMap((userClass) => {
      if (getClassHierarchy(snapshot).hasSubclass(userClass)) return [];
      const subject = userClass.type.name;
      const { location, candidates, apiNote } = proposeFinal(subject, snapshot.written, userClass);
      return {
        subject,
        message: `${subject} has no subclass in this code, yet is called through its vtable. Make it final.${apiNote}`,
        location,
        module: userClass.module.name,
        sites: userClass.calls,
        candidates,
        measures: [measureVtableSites([subject])],
      };
    }),
};
