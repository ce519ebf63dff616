import { findConvertedParameter } from "../analysis/converted-argument.ts";
import type { Rule } from "./rule.ts";
import { createGroupDiagnostic, getFunctionKey, listConstructGroups } from "./support/construct-groups.ts";
import { listDeclaredTypeFixes, listParameterTypeFixes } from "./support/conversion-fix.ts";
import { formatNames } from "./support/format-names.ts";

export const collectionConversion: Rule = {
  name: "collection-conversion",
  description: "A collection that is converted element by element in a loop",
  category: "performance",
  check(snapshot) {
    const { written } = snapshot;
    const groups = listConstructGroups(
      snapshot,
      "conversion",
      (site) =>
        findConvertedParameter(site, written)?.parameter ??
        `${getFunctionKey(site.sourceFunction)} ${site.subject.display}`,
    );
    return groups.map((group) => {
      const { site, sites } = group;
      const caller = site.sourceFunction.name.display;
      const { from, to } = site.construct;
      const cost = `${caller} converts ${from} to ${to}, which allocates a new collection and converts every element.`;
      const target = findConvertedParameter(site, written);
      if (!target)
        return createGroupDiagnostic(group, caller, {
          cost,
          edit: `Store the values as ${to} from the start, or keep them as ${from} where they are used.`,
          candidates: listDeclaredTypeFixes(site, written),
        });
      const sourceTypes = [...new Set(sites.map(({ construct }) => construct.from))];
      const parameter = `the parameter ${target.parameter.name} of ${target.name.display}`;
      const edit =
        sourceTypes.length === 1
          ? `Give ${parameter} the type ${from}, or make the function generic over the element. Otherwise store the values as ${to} from the start.`
          : `Callers pass ${formatNames(sourceTypes)}, so make ${parameter} generic over the element, or store the values as ${to} from the start.`;
      return createGroupDiagnostic(group, target.name.display, {
        cost,
        edit,
        candidates: listParameterTypeFixes(sites, target),
      });
    });
  },
};
