import type { PackageIndex } from "../analysis/package-index.ts";
import type { Site } from "../model/site.ts";
import type { Diagnostic } from "./rule.ts";
import type { Fix } from "./support/fix.ts";

export const TEST_ONLY_REASON = "only the test build has these sites, and the release build lacks them";

/** Returns why `fix` is not proposed for the tests or the packages that it concerns, or undefined. */
export function getScopeConflict(
  { sites }: Diagnostic,
  fix: Fix,
  packages: PackageIndex,
): string | undefined {
  // A test stands for a client only where it uses what a library exports.
  const servesClients = fix.effects.some(
    ({ isExported, module }) => isExported && !packages.isTestModule(module),
  );
  const isTestOnly = (site: Site): boolean =>
    site.isTestOnly === true || (!servesClients && packages.isTestModule(site.sourceFunction.module));
  if (sites.length > 0 && sites.every(isTestOnly)) return TEST_ONLY_REASON;
  return packages.listOwners(fix.change).length > 1
    ? "it would edit several packages, and a dependency has a patch of its own"
    : undefined;
}
