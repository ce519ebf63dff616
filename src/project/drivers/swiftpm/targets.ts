import { SilDispatchError } from "../../../base/errors.ts";
import { getTargetModuleName } from "../../module-name.ts";
import type { Manifest, PackageTarget } from "./manifest.ts";

const isAnalyzable = ({ module_type, type }: PackageTarget): boolean =>
  module_type === "SwiftTarget" && (type === "library" || type === "executable");

const isSwiftTest = ({ module_type, type }: PackageTarget): boolean =>
  module_type === "SwiftTarget" && type === "test";

export function listTestModules({ targets }: Manifest): string[] {
  return targets.filter(isSwiftTest).map(({ c99name }) => c99name);
}

/**
 * Returns the module names of the targets in `names`, which can be dependencies. If `names` is empty, returns those
 * of the package's libraries and executables.
 */
export function selectModules(
  { targets, dependencies }: Manifest,
  names: readonly string[],
  includesTests: boolean | undefined,
): string[] {
  const userTargets = targets.filter(isAnalyzable);
  const tests = targets.filter((target) => includesTests && isSwiftTest(target));
  if (names.length === 0) return [...userTargets, ...tests].map(({ c99name }) => c99name);
  return names.map((name) => {
    const target = targets.find((candidate) => candidate.name === name);
    if (target ? isAnalyzable(target) || tests.includes(target) : dependencies.length > 0)
      return target?.c99name ?? getTargetModuleName(name);
    const reason = target
      ? `${name} is not a Swift library or executable`
      : `The package has no target ${name}`;
    const choices = userTargets.map((candidate) => candidate.name).sort();
    throw new SilDispatchError(`${reason}. Choose from ${choices.join(", ")}.`);
  });
}
