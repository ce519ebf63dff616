import { relative, resolve, sep } from "node:path";
import { toCopyPath, type Mirror } from "../base/mirror.ts";
import { getRealPath, isInside } from "../base/paths.ts";
import type { BuildContext } from "../project/jobs.ts";
import type { SourcePackage } from "../project/scope.ts";
import type { SourceChange } from "../source/source-change.ts";
import { createUnifiedDiff } from "../source/unified-diff.ts";

/** Tells the user's code from that of dependencies and tests, in one build. */
export class PackageIndex {
  readonly mirrors: readonly Mirror[];
  /** One for each directory, innermost first. */
  private readonly packages: SourcePackage[];
  private readonly testModules: readonly (string | null)[];

  constructor({
    packages,
    mirrors,
    testModules,
  }: Pick<BuildContext, "packages" | "mirrors" | "testModules">) {
    this.mirrors = mirrors;
    this.testModules = testModules;
    this.packages = [...new Map(packages.map((entry) => [entry.directory, entry])).values()].sort(
      (a, b) => b.directory.length - a.directory.length,
    );
  }

  isTestModule(module: string | null): boolean {
    return this.testModules.includes(module);
  }

  /** Returns the dependency that contains `file`, or undefined for a file of the user's. */
  findDependency(file: string): SourcePackage | undefined {
    const owner = this.packages.find(({ directory }) => isInside(directory, resolve(file)));
    return owner?.kind === "user" ? undefined : owner;
  }

  /** Returns the distinct results of `findDependency` for the files that `change` edits. */
  listOwners({ sources }: SourceChange): (SourcePackage | undefined)[] {
    return [...new Set(sources.map(({ file }) => this.findDependency(file)))];
  }

  /** Returns `change` as a patch. A dependency's paths are relative to its root, and the user's to the working directory. */
  createPatch(change: SourceChange): string {
    const getRealCopyPath = (path: string): string => getRealPath(toCopyPath(this.mirrors, resolve(path)));
    // Git does not apply a patch through a symbolic link.
    return createUnifiedDiff(change, (file) =>
      relative(getRealCopyPath(this.findDependency(file)?.directory ?? "."), getRealCopyPath(file))
        .split(sep)
        .join("/"),
    );
  }
}
