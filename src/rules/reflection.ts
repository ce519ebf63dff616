import type { Rule } from "./rule.ts";
import {
  createGroupDiagnostic,
  getFunctionKey,
  listConstructGroups,
  type ConstructSite,
} from "./support/construct-groups.ts";
import { listTypeNameFixes } from "./support/type-name-fix.ts";

const isMirror = ({ construct }: ConstructSite<"reflection">): boolean => construct.api.startsWith("Mirror");

function describeSite(site: ConstructSite<"reflection">): { cost: string; edit: string } {
  const { api } = site.construct;
  // Each specialization of a generic function has its own type.
  const type = site.copies.length === 1 ? site.construct.type : undefined;
  const caller = site.sourceFunction.name.display;
  if (isMirror(site))
    return {
      cost: `${caller} inspects a value with Mirror, which reads type metadata and copies each child into an Any.`,
      edit: "Declare a protocol requirement for this work, and implement it in each type from its own properties.",
    };
  if (api === "dump(_:)")
    return {
      cost: `${caller} calls dump(_:), which walks the whole value with Mirror.`,
      edit: "Print the properties that you need, or call it only in debug builds.",
    };
  if (api === "string interpolation")
    return {
      cost: `${caller} interpolates ${type ?? "a value"}, whose declared type has no description, so the runtime searches its conformances and then inspects it with Mirror.`,
      edit: "Interpolate its properties or its raw value, or declare its type CustomStringConvertible.",
    };
  const cost = `${caller} calls ${api}${type ? ` on ${type}` : ""}, which searches several conformances at run time on each call.`;
  if (site.cause === "type-name") {
    const nameEdit =
      api === "String(describing:)"
        ? 'Interpolate the type, as in "\\(type)"'
        : "Compute each type's name once";
    return { cost, edit: `${nameEdit}. If the name is only a key, use ObjectIdentifier(type).` };
  }
  const [protocol, property] =
    api === "String(describing:)"
      ? ["CustomStringConvertible", "description"]
      : ["CustomDebugStringConvertible", "debugDescription"];
  return {
    cost,
    edit: `Read ${property} from a value whose declared type conforms to ${protocol}, or build the string from the value's properties.`,
  };
}

export const reflection: Rule = {
  name: "reflection",
  description: "Mirror, String(describing:) or the like in a loop",
  category: "performance",
  check: (snapshot) =>
    listConstructGroups(
      snapshot,
      "reflection",
      (site) =>
        `${getFunctionKey(site.sourceFunction)} ${isMirror(site) ? "Mirror" : `${site.construct.api} ${site.construct.type}`}`,
    ).map((group) =>
      createGroupDiagnostic(group, group.site.sourceFunction.name.display, {
        ...describeSite(group.site),
        candidates: listTypeNameFixes(group.sites, snapshot.written),
      }),
    ),
};
