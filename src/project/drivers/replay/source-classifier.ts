// Classifies a compile as user, dependency, generated or test code by its source paths. Its working directory is not
// reliable for that.
import { existsSync, readFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { isRegularFile } from "../../../base/paths.ts";
import { listImportedModules } from "../../../source/swift-source.ts";
import type { ExclusionReason } from "../../../model/schemas/jobs.ts";

const DEPENDENCY =
  /\/(?:(?:SourcePackages|\.build)\/(?:checkouts|registry)|Pods|Carthage\/Checkouts|_deps|node_modules|vcpkg_installed|\.conan2?)\//;
const GENERATED =
  /\/(?:DerivedSources[^/]*|[^/]+\.derived|(?:BuildToolPlugin)?Intermediates(?:\.noindex)?|plugins\/outputs)\//;
const TEST_MODULES = ["XCTest", "Testing", "Quick"];
const CXX_TEST = /(?:^|\/)(?:unit_?)?tests?\/|[_.-](?:unit)?tests?\.[^./]+$/i;

/** Classifies a file as a dependency's, generated, or the user's (null). */
export class SourceClassifier {
  private readonly originByDirectory = new Map<string, "dependency" | "generated" | null>();

  classifyFile(file: string): "dependency" | "generated" | null {
    const path = file.replaceAll("\\", "/");
    return DEPENDENCY.test(path)
      ? "dependency"
      : GENERATED.test(path)
        ? "generated"
        : this.classifyDirectory(dirname(path));
  }

  /** Classifies `directory` by the marker files that build tools write, because a build directory can have any name. */
  private classifyDirectory(directory: string): "dependency" | "generated" | null {
    return this.originByDirectory.getOrInsertComputed(directory, () => {
      const hasEntry = (name: string): boolean => existsSync(join(directory, name));
      if (/\/(?:checkouts|registry)$/.test(directory) && hasEntry("../workspace-state.json"))
        return "dependency";
      // A source root is not generated, even if an in-source build wrote marker files there.
      if (hasEntry("CMakeLists.txt") || hasEntry("Package.swift"))
        return dirname(directory) !== directory && this.classifyDirectory(dirname(directory)) === "dependency"
          ? "dependency"
          : null;
      if (hasEntry("CMakeCache.txt") || hasEntry("meson-info") || hasEntry("workspace-state.json"))
        return "generated";
      return dirname(directory) === directory ? null : this.classifyDirectory(dirname(directory));
    });
  }

  /** Returns the reason to exclude a job with `sources`, or undefined if `sources` is empty or includes a user file. */
  classifySources(sources: string[]): ExclusionReason | undefined {
    const origins = sources.map((file) => this.classifyFile(file));
    if (origins.length === 0 || origins.includes(null)) return undefined;
    return origins.includes("dependency") ? "dependency" : "generated";
  }
}

/**
 * Returns true if `module` is a test target. Both a test name or path and a testing import are required: a test
 * support library imports XCTest too, and an app can have a module of A/B tests.
 */
export function isSwiftTest(module: string, sources: string[]): boolean {
  if (!/(?:Tests|Specs)$/.test(module) && !sources.some((file) => file.includes("/Tests/"))) return false;
  const existingSources = sources.filter(isRegularFile);
  const hasTestingImport = (file: string): boolean =>
    listImportedModules(readFileSync(file, "utf8")).some((name) => TEST_MODULES.includes(name));
  return existingSources.length === 0 ? module.endsWith("Tests") : existingSources.some(hasTestingImport);
}

/**
 * Returns true if `source` has a test path relative to the project's `root`, which can itself be under a test
 * directory.
 */
export function isCxxTest(source: string, root: string): boolean {
  return CXX_TEST.test(relative(root, source).replaceAll("\\", "/"));
}
