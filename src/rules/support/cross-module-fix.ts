import type { AnalysisSnapshot } from "../../analysis/snapshot.ts";
import type { UserFunction } from "../../analysis/user-function.ts";
import { addSwiftSetting } from "../../source/manifest-edits.ts";
import { createUnsafeFix, type Fix } from "./fix.ts";

const FLAG = "-cross-module-optimization";
const CONSEQUENCES =
  "SwiftPM can refuse a package with unsafeFlags as a versioned dependency, clients compile the module's internal code into their own, and the reflected names of private types can change.";

/** Returns the fix that lets clients specialize every generic function of the module of `userFunction`. */
export function listCrossModuleFixes(
  { owner: { module }, location }: UserFunction,
  { allCode }: AnalysisSnapshot,
): Fix[] {
  const { name, units } = module;
  const flags = units[0]?.build.flags ?? [];
  if (name === null || flags.includes(FLAG) || flags.includes("-enable-library-evolution")) return [];
  const edits = allCode
    .listManifests(location.file)
    .flatMap(
      (manifest) =>
        addSwiftSetting(manifest, name, `.unsafeFlags(["${FLAG}"], .when(configuration: .release))`) ?? [],
    );
  return edits.length > 0 ? [createUnsafeFix(`Compile ${name} with ${FLAG}`, CONSEQUENCES, edits)] : [];
}
