// Finds the package of each module in a build plan, and decides whether it is user code.
import { basename, join, relative } from "node:path";
import { toOriginalPath } from "../../../base/mirror.ts";
import { findCommonDirectory, getRealPath, isInside } from "../../../base/paths.ts";
import { isSameRepository } from "../../repository.ts";
import type { SourcePackage } from "../../scope.ts";
import { SourceClassifier } from "../replay/source-classifier.ts";
import type { Plan, SwiftCommand } from "./plan.ts";
import type { PackageCache } from "./scratch.ts";

/** Matches the directory of a fetched package, relative to the scratch directory, and captures its name. */
const FETCHED_PACKAGE = /^(?:checkouts\/([^/]+)|registry\/downloads\/[^/]+\/([^/]+)\/[^/]+)/;

/** Returns true if `directory` is in a package manager's download directory that does not also contain `root`. */
function isFetched(root: string, directory: string): boolean {
  const manifest = join(getRealPath(directory), "Package.swift");
  const classifier = new SourceClassifier();
  if (classifier.classifyFile(manifest) !== "dependency") return false;
  const rootManifest = join(root, "Package.swift");
  if (classifier.classifyFile(rootManifest) !== "dependency") return true;
  return (
    classifier.classifyFile(join("/", relative(findCommonDirectory([rootManifest, manifest]), manifest))) ===
    "dependency"
  );
}

/** Returns the path packages of `plan`, without those inside a fetched package. */
export function listPathPackages({ pathPackages }: Plan, { root, scratch }: PackageCache): SourcePackage[] {
  return pathPackages
    .filter((directory) => !isInside(scratch, directory))
    .map((directory) => ({
      name: basename(directory),
      directory,
      kind: isFetched(root, directory) ? "fetched" : isSameRepository(root, directory) ? "user" : "local",
    }));
}

/** Returns the package of each command of `plan` that has a source which is not generated. */
export function mapCommandsToPackages(
  { commands = [] }: Plan,
  pathPackages: SourcePackage[],
  { root, scratch, mirrors }: PackageCache,
): Map<SwiftCommand, SourcePackage> {
  const rootPackage: SourcePackage = { name: basename(root), directory: root, kind: "user" };
  // Packages can be nested.
  const innermostFirst = [rootPackage, ...pathPackages].sort(
    (a, b) => b.directory.length - a.directory.length,
  );
  const findPackage = (file: string): SourcePackage | undefined => {
    if (!isInside(scratch, file)) return innermostFirst.find(({ directory }) => isInside(directory, file));
    const [path, checkoutName, registryName = ""] = FETCHED_PACKAGE.exec(relative(scratch, file)) ?? [];
    if (path === undefined) return undefined;
    const directory = toOriginalPath(mirrors, join(scratch, path));
    return { name: checkoutName ?? registryName, directory, kind: "fetched" };
  };
  return new Map(
    commands.flatMap((command) => {
      const owner = command.sources.values().map(findPackage).find(Boolean);
      return owner ? [[command, owner]] : [];
    }),
  );
}
