import type { AnalysisSnapshot } from "../analysis/snapshot.ts";
import { findUserFunction } from "../analysis/user-function.ts";
import { formatErasedValueSources, type ErasedValueSource } from "../model/construct.ts";
import type { Diagnostic, Rule } from "./rule.ts";
import {
  createGroupDiagnostic,
  getFunctionKey,
  listConstructGroups,
  type ConstructGroup,
  type ConstructSite,
} from "./support/construct-groups.ts";
import { listErasureFixes } from "./support/erasure-fix.ts";

/** Returns the declaration that gives the value of `site` its erased type: the first of its sources. */
const getNearestSource = ({ construct }: ConstructSite<"erasure">): ErasedValueSource | undefined =>
  construct.sources[0];

function getGroupKey(site: ConstructSite<"erasure">): string {
  const source = getNearestSource(site);
  if (!source) return getFunctionKey(site.sourceFunction);
  return [source.kind, source.function?.module, source.name.display, source.parameter].join(" ");
}

/** Returns the erased type that the user wrote. A loop over a sequence also has a site for its iterator. */
function getErasedType({ sites, site }: ConstructGroup<"erasure">): string {
  const types = sites.map(({ subject }) => subject.display);
  return types.find((type) => type !== "AnyIterator" && type !== "AnyIndex") ?? site.subject.display;
}

function formatEdit(type: string, source: ErasedValueSource | undefined, isUserCode: boolean): string {
  if (type === "AnyIndex") return "Use the concrete collection and its own index type.";
  const [noun, protocol] =
    type === "AnyIterator"
      ? ["iterator", "IteratorProtocol<Element>"]
      : ["type", `${type.slice("Any".length)}<Element>`];
  const name = source?.name.display;
  if (source && source.kind !== "parameter" && source.kind !== "initializer" && !isUserCode)
    return `This code does not declare ${name}. If the same elements are read more than once, copy them into an Array first.`;
  switch (source?.kind) {
    case "result":
      return `Make ${name} return the concrete ${noun}, or \`some ${protocol}\`, in place of ${type}.`;
    case "parameter":
      return `Declare ${source.parameter ? `the parameter ${source.parameter}` : "that parameter"} as \`some ${protocol}\` or a concrete type, and pass the value without wrapping it in ${type}.`;
    case "property":
      return `Give ${name} the concrete type, or a generic parameter, in place of ${type}.`;
    case "initializer":
    case undefined:
      return `Use the concrete ${noun} in place of ${type}. If there are several, pass each to a function that takes \`some ${protocol}\`.`;
  }
}

function createDiagnostic(group: ConstructGroup<"erasure">, { written }: AnalysisSnapshot): Diagnostic {
  const { site } = group;
  const [type, source] = [getErasedType(group), getNearestSource(site)];
  const declaration = findUserFunction(source?.function?.symbol, written);
  const isUserCode =
    source?.function !== undefined ||
    (Boolean(source?.name.owner) && written.findUserType(source?.name.owner ?? "") !== undefined);
  const origin = source ? `The value is ${formatErasedValueSources(site.construct.sources)}.` : "";
  const diagnostic = createGroupDiagnostic(group, (source ?? site.sourceFunction).name.display, {
    cost: `Each operation on an ${type} in ${site.sourceFunction.name.display} is a dynamic call, which the optimizer cannot inline.`,
    edit: `${origin} ${formatEdit(type, source, isUserCode)}`.trim(),
    candidates: listErasureFixes(group.sites, type, written),
  });
  return declaration && source?.kind !== "initializer"
    ? { ...diagnostic, location: declaration.location, module: declaration.fn.module }
    : diagnostic;
}

export const erasedSequence: Rule = {
  name: "erased-sequence",
  description: "An AnySequence, an AnyIterator or a sibling that is consumed in a loop",
  category: "performance",
  check: (snapshot) =>
    listConstructGroups(snapshot, "erasure", getGroupKey).map((group) => createDiagnostic(group, snapshot)),
};
