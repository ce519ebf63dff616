// Chooses the specialization attributes of a generic function.
import { listTypeNames } from "../../grammar/swift/types.ts";
import type { Site } from "../model/site.ts";
import { getToolsVersion } from "../source/manifest.ts";
import type { SwiftSource } from "../source/swift-source.ts";
import type { IndexedBuild } from "./indexed-build.ts";
import { getInstantiations, type Instantiation } from "./instantiations.ts";
import type { AnalysisSnapshot } from "./snapshot.ts";
import type { UserFunction } from "./user-function.ts";

/** Each attribute adds a copy of the function and a type test. */
const MAX_ATTRIBUTE_COUNT = 4;

/** Whether the version `text`, such as `6.2.3`, has the official attribute. */
function supportsSpecialized(text: string | undefined): boolean {
  const [major = 0, minor = 0] =
    /\d+(?:\.\d+)?/
      .exec(text ?? "")?.[0]
      .split(".")
      .map(Number) ?? [];
  return major > 6 || (major === 6 && minor >= 3);
}

/** Returns `@specialized` if `compiler` has it, and each of `manifests` requires a compiler that has it. */
export function getSpecializationAttribute(compiler: string | undefined, manifests: string[]): string {
  return [compiler, ...manifests.map(getToolsVersion)].every(supportsSpecialized)
    ? "@specialized"
    : "@_specialize";
}

/** Whether code in `source`, a file of the module `moduleName`, can name `type` on every platform. */
function canName(
  type: string,
  source: SwiftSource,
  moduleName: string | null,
  silgen: IndexedBuild,
): boolean {
  return listTypeNames(type).every((name) => {
    const userType = silgen.findUserType(name, moduleName);
    if (!userType) return true;
    const syntax = silgen.findTypeSyntax(userType);
    const offset = syntax?.declaration.start ?? 0;
    return (
      [moduleName, ...source.importedModules].includes(userType.module.name) &&
      !syntax?.source.tokens.branches.some(({ start, end }) => start <= offset && offset < end)
    );
  });
}

/** Returns the type arguments of those `sites` that have samples, hottest first. */
function listSampledTypes(sites: Site[], { optimized, profile }: AnalysisSnapshot): Instantiation[] {
  const getFraction = (site: Site): number => profile?.getSampleFraction([site]) ?? 0;
  return sites
    .filter((site) => site.cause !== "through-table" && getFraction(site) > 0)
    .sort((a, b) => getFraction(b) - getFraction(a))
    .flatMap((site) => optimized?.analysis.listTypeArguments(site) ?? []);
}

/**
 * Returns the attribute for `userFunction`, and one `where` clause for each list of type arguments. These are the
 * arguments at the sampled `entrySites`, or else all that reach the function.
 */
export function listSpecializations(
  { fn, member, syntax }: UserFunction,
  entrySites: Site[],
  snapshot: AnalysisSnapshot,
): { attribute: string; clauses: string[] } {
  const { written, allCode } = snapshot;
  const instantiations = getInstantiations(written);
  const sampled = listSampledTypes(entrySites, snapshot).filter((types) =>
    instantiations.isComplete(fn.symbol, types),
  );
  const source = member.keyword === "func" || member.keyword === "init" ? syntax?.source : undefined;
  const clauses = (sampled.length > 0 ? sampled : instantiations.list(fn.symbol))
    .map((types) => instantiations.listBindings(fn.symbol, types))
    .filter((bindings) =>
      // An opaque parameter has no name.
      bindings.every(
        ({ parameter, type }) =>
          source && /^(?!τ_|some$)/.test(parameter) && canName(type, source, fn.module, written),
      ),
    )
    .map((bindings) => bindings.map(({ parameter, type }) => `${parameter} == ${type}`).join(", "));
  const existing = syntax?.declaration.modifiers
    .map(({ start, end }) => syntax.source.text.slice(start, end))
    .join();
  return {
    attribute: getSpecializationAttribute(
      written.analysis.builds[0]?.compiler ?? undefined,
      source ? allCode.listManifests(source.file).map(({ text }) => text) : [],
    ),
    clauses: [...new Set(clauses)]
      .filter((clause) => !existing?.includes(`${clause})`))
      .slice(0, MAX_ATTRIBUTE_COUNT),
  };
}
