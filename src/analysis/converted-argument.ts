import type { Parameter } from "../../grammar/swift/syntax.ts";
import { applyTypeSugar, normalizeType } from "../../grammar/swift/types.ts";
import { getLocationKey } from "../model/location.ts";
import type { Name } from "../model/name.ts";
import type { OverheadSite } from "../model/site.ts";
import { findEnclosingArgument } from "../source/call-argument.ts";
import type { DeclarationInFile } from "../source/swift-source.ts";
import { isRequirement, type IndexedBuild } from "./indexed-build.ts";
import { findUserFunction } from "./user-function.ts";

/** A parameter that receives a converted collection. `name` is that of its function. */
export interface ConvertedParameter {
  name: Name;
  parameter: Parameter;
  module: string | null;
  /** The function in the source text. Undefined for a requirement, or if the file is unreadable. */
  syntax: DeclarationInFile | undefined;
}

/** Returns a key that is equal for the spellings of `type` and of an optional of it. */
export const getTypeKey = (type: string): string =>
  normalizeType(applyTypeSugar(type)).replace(/[?!]$|[()]/g, "");

/**
 * Returns the parameter of a user's function that receives the result of the conversion `site`. The call is found in
 * the source and in `silgen`, because the optimizer can inline the callee.
 */
export function findConvertedParameter(
  { location, construct }: OverheadSite,
  silgen: IndexedBuild,
): ConvertedParameter | undefined {
  const source = location && silgen.program.sources.get(location.file);
  const argument = source && findEnclosingArgument(source, location);
  if (!argument || construct?.kind !== "conversion") return undefined;
  const calleeKey = getLocationKey(source.getLocation(argument.calleeOffset));
  const matches = silgen.calls
    .filter(({ locationKey }) => locationKey === calleeKey)
    .flatMap((call) => {
      const callee = findUserFunction(silgen.getCalleeSymbol(call), silgen);
      const member = callee?.member ?? silgen.listCalleeDeclarations(call)[0];
      const owner = callee?.owner ?? silgen.findUserType(call.callee.owner);
      const syntax =
        callee?.syntax ??
        (owner && member && !isRequirement(owner, member)
          ? silgen.findMemberSyntax(owner, member)
          : undefined);
      const parameter = member?.parameters?.filter(({ label }) => label === argument.label)[argument.ordinal];
      return parameter && getTypeKey(parameter.type) === getTypeKey(construct.to)
        ? { name: call.callee, parameter, module: owner?.module.name ?? null, syntax }
        : [];
    });
  return matches[0];
}
