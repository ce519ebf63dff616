import { formatNames } from "./support/format-names.ts";
import { listStoredErrorFixes } from "./support/stored-error-fix.ts";
import type { Diagnostic, Rule } from "./rule.ts";
import {
  createGroupDiagnostic,
  getFunctionKey,
  listConstructGroups,
  type ConstructSite,
} from "./support/construct-groups.ts";

/** Returns the source text of a constant error, or the type of any other. */
function formatError({ construct: { type, enumCase, isConstant } }: ConstructSite<"error-box">): string {
  return enumCase === undefined ? (isConstant ? `${type}()` : type) : `${type}.${enumCase}`;
}

/** One stored existential serves every use of a constant error in its module. */
const getGroupKey = (site: ConstructSite<"error-box">): string =>
  `${site.construct.isConstant ? site.sourceFunction.module : getFunctionKey(site.sourceFunction)} ${formatError(site)}`;

export const errorBox: Rule = {
  name: "error-box",
  description: "An error that is converted to any Error in a loop",
  category: "performance",
  check: (snapshot) =>
    listConstructGroups(snapshot, "error-box", getGroupKey).map((group): Diagnostic => {
      const { type, enumCase = "error", isConstant } = group.site.construct;
      const error = formatError(group.site);
      const callers = [...new Set(group.sites.map(({ sourceFunction }) => sourceFunction.name.display))];
      const property = `boxed${enumCase.charAt(0).toUpperCase()}${enumCase.slice(1)}`;
      const candidates = listStoredErrorFixes(group.sites, property, snapshot);
      const diagnostic = createGroupDiagnostic(group, error, {
        cost: `Each conversion of ${error} to any Error in ${formatNames(callers)} allocates on the heap, whatever the error's size.`,
        edit: isConstant
          ? `Convert it once, with \`static let ${property}: any Error = ${error}\`, and use that value.`
          : `Keep the type ${type} where the error is passed or stored, as in a parameter or the Failure of a Result, or convert it only where it is needed.`,
      });
      return { ...diagnostic, candidates };
    }),
};
