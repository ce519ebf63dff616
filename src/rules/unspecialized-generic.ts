import { getInstantiations } from "../analysis/instantiations.ts";
import type { AnalysisSnapshot } from "../analysis/snapshot.ts";
import { findUserFunction, type UserFunction } from "../analysis/user-function.ts";
import { addToGroup } from "../base/grouping.ts";
import { HOT_SAMPLE_FRACTION } from "../model/profile.ts";
import type { Site } from "../model/site.ts";
import type { Diagnostic, Rule } from "./rule.ts";
import { isSpecialized, listExtractBodyFixes, listSpecializeFixes } from "./support/specialize-fix.ts";
import { formatNames } from "./support/format-names.ts";

/** A generic function that runs unspecialized, with the calls that enter it from concrete code. */
interface GenericEntry extends Pick<Diagnostic, "sampleFraction"> {
  userFunction: UserFunction;
  entrySites: Site[];
  /** `entrySites`, and the sampled calls in the generic code. */
  sites: Site[];
}

/** Returns the hot generic functions of the profile, or without one those that a loop calls through a table. */
function listGenericEntries({ written, optimized, profile, loops }: AnalysisSnapshot): GenericEntry[] {
  if (profile)
    return profile.genericFunctions.flatMap(({ symbol, share: totalShare, entrySites: allEntrySites }) => {
      // `inlinable-generic` reports the calls from other modules, with the generic code that they run.
      const coveredSites = allEntrySites.filter(({ cause }) => cause === "not-inlinable");
      const entrySites = allEntrySites.filter((site) => !coveredSites.includes(site));
      const share = totalShare - profile.getSampleFraction(coveredSites);
      const userFunction = share >= HOT_SAMPLE_FRACTION ? findUserFunction(symbol, written) : undefined;
      if (!userFunction || (coveredSites.length > 0 && entrySites.length === 0)) return [];
      const bodies = getInstantiations(written).listReachable(userFunction.fn.symbol);
      const innerSites = profile.sites
        .keys()
        .filter(
          ({ category, copies }) =>
            category === "call" && copies.some(({ emittedFunction }) => bodies.has(emittedFunction.symbol)),
        );
      return {
        userFunction,
        entrySites,
        sites: [...new Set([...entrySites, ...(coveredSites.length > 0 ? [] : innerSites)])],
        sampleFraction: share,
      };
    });
  const sitesBySymbol = new Map<string, Site[]>();
  for (const site of optimized?.overheads ?? []) {
    const callee = site.cause === "through-table" ? optimized?.getCallRecord(site)?.callee : undefined;
    if (callee?.kind !== "member" || loops.describeEnclosingLoop(site) === undefined) continue;
    const instantiations = getInstantiations(written);
    for (const symbol of instantiations.listTargets(callee.member, callee.formalType)) {
      addToGroup(sitesBySymbol, symbol, site);
    }
  }
  return [...sitesBySymbol].flatMap(([symbol, sites]) => {
    const userFunction = findUserFunction(symbol, written);
    return userFunction ? { userFunction, entrySites: sites, sites } : [];
  });
}

export const unspecializedGeneric: Rule = {
  name: "unspecialized-generic",
  description: "A generic function that runs unspecialized, as behind a table",
  category: "performance",
  check: (snapshot) =>
    listGenericEntries(snapshot).map(({ userFunction, entrySites, sites, sampleFraction }) => {
      const { fn, name, location } = userFunction;
      const subject = name.display;
      const bindings = getInstantiations(snapshot.written).describe(fn.symbol);
      const isBehindTable = entrySites.some(
        ({ category, cause }) => category === "call" || cause === "through-table",
      );
      const specializeFixes = listSpecializeFixes(userFunction, entrySites, snapshot);
      const diagnostic = { subject, location, module: fn.module, sites, sampleFraction };
      if (isSpecialized(userFunction) && specializeFixes.length === 0)
        return {
          ...diagnostic,
          message: `${subject} has a specialization attribute, yet spends time in its generic version. Either it runs for other types, or its entry looks up the metadata of its variables before it tests the types. Moving its body to a function of its own avoids the latter.`,
          candidates: listExtractBodyFixes(userFunction),
        };
      const sentences = [
        `${subject} runs unspecialized${bindings.length > 0 ? ` for ${formatNames(bindings)}` : ""}${isBehindTable ? ", because it is called through a table" : ""}.`,
        "It looks up type metadata and copies its generic values through witnesses.",
        bindings.length > 0
          ? "Specialize it for those types with an attribute, or move the work and the nested types that do not depend on its parameters out of the generic code."
          : "Move the work and the nested types that do not depend on its parameters out of the generic code.",
      ];
      return { ...diagnostic, message: sentences.join(" "), candidates: specializeFixes };
    }),
};
