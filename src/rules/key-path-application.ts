import type { AnalysisSnapshot } from "../analysis/snapshot.ts";
import { getLineKey } from "../model/location.ts";
import { getOutermostName } from "../model/name.ts";
import { findEnclosingArgument } from "../source/call-argument.ts";
import { formatKeyPathClosure, readKeyPathLiteral } from "../source/key-path-literal.ts";
import { getSpanText } from "../source/token-spans.ts";
import type { Diagnostic, Rule } from "./rule.ts";
import {
  createGroupDiagnostic,
  getFunctionKey,
  listConstructGroups,
  type ConstructGroup,
  type ConstructSite,
} from "./support/construct-groups.ts";
import { formatNames } from "./support/format-names.ts";
import { listClosureFixes, listComparatorFixes, listParameterFixes } from "./support/key-path-fix.ts";
import { findTokenAt } from "./support/signature-effect.ts";

/** A function or a comparator exists to be called for each element, even where no loop is visible. */
const isCalledPerElement = ({ cause }: ConstructSite<"key-path">): boolean => cause !== "key-path-applied";

/** Returns the distinct literals of `sites` whose source text is readable, each with its closure if it has one. */
function listLiterals(
  sites: ConstructSite<"key-path">[],
  { written }: AnalysisSnapshot,
): Map<string, string | undefined> {
  return new Map(
    sites.flatMap(({ construct }) => {
      const token = findTokenAt(construct.literal, written);
      const literal = token && readKeyPathLiteral(token.source.tokens, token.index);
      return literal ? [[getSpanText(token.source.tokens, literal), formatKeyPathClosure(literal)]] : [];
    }),
  );
}

/** Returns a key that is equal for the applications or the comparators in one function, and for the literals of the calls on one line. */
function getGroupKey(site: ConstructSite<"key-path">, { written }: AnalysisSnapshot): string {
  const { cause, location, sourceFunction } = site;
  if (cause !== "key-path-function" || !location) return `${cause} ${getFunctionKey(sourceFunction)}`;
  const source = written.program.sources.get(location.file);
  const argument = source && findEnclosingArgument(source, location);
  return `${cause} ${getLineKey(argument ? source.getLocation(argument.calleeOffset) : location)}`;
}

function createDiagnostic(group: ConstructGroup<"key-path">, snapshot: AnalysisSnapshot): Diagnostic {
  const { site, sites } = group;
  const { name } = site.sourceFunction;
  const closuresByLiteral = listLiterals(sites, snapshot);
  const literals = [...closuresByLiteral.keys()];
  const isPlural = literals.length > 1;
  const keyPath = literals.length > 0 ? formatNames(literals) : site.subject.display;
  if (site.cause === "key-path-function") {
    const closures = [...closuresByLiteral.values()].filter((closure) => closure !== undefined);
    const example = closures.length > 0 ? `: ${formatNames(closures)}` : "";
    return createGroupDiagnostic(group, getOutermostName(name).display, {
      cost: `The key ${isPlural ? "paths" : "path"} ${keyPath} ${isPlural ? "are used as functions" : "is used as a function"}, and the runtime follows the components on each call.`,
      edit: `Write a closure in place of ${isPlural ? "each" : "the"} key path${example}.`,
      candidates: listClosureFixes(sites, snapshot.written),
    });
  }
  if (site.cause === "key-path-comparator")
    return createGroupDiagnostic(group, name.display, {
      cost: `${site.subject.display} applies its key path at run time, twice in each comparison.`,
      edit: "Sort with a closure that compares the properties directly, as in sorted(by:).",
      candidates: listComparatorFixes(sites, snapshot.written),
    });
  const isMemberLookup = name.base === "subscript" && name.labels === "dynamicMember:";
  const parameterEdit = isMemberLookup
    ? "Declare a computed property for each member that is used often, so that it does not go through dynamic member lookup."
    : "Access the property directly, or take a closure in place of the key path.";
  return createGroupDiagnostic(group, name.display, {
    cost: `${name.display} applies a key path (${keyPath}) at run time, one component after another.`,
    edit: site.construct.literal ? "Access the property directly." : parameterEdit,
    candidates: listParameterFixes(site, snapshot.written),
  });
}

export const keyPathApplication: Rule = {
  name: "key-path-application",
  description: "A key path that the runtime applies repeatedly",
  category: "performance",
  check: (snapshot) =>
    listConstructGroups(snapshot, "key-path", (site) => getGroupKey(site, snapshot), isCalledPerElement).map(
      (group) => createDiagnostic(group, snapshot),
    ),
};
