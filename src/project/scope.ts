// Which modules a build analyzes besides the user's libraries and executables, and whose code they are.
import { toOriginalPath, type Mirror } from "../base/mirror.ts";
import { getRealPath } from "../base/paths.ts";
import { getTargetModuleName } from "./module-name.ts";

/** The modules that a program is built from: those of an executable product, or the tests. */
export type ProgramRoot = { kind: "executable"; modules: string[] } | { kind: "tests" };

/** Additions to the default scope. They do not apply to a build that `targets` narrows. */
export interface ExtraScope {
  /** Adds the dependencies that this program imports. The program of a `recorded` profile can be any of the user's. */
  program?: ProgramRoot | { kind: "recorded" } | undefined;
  /** Adds the dependency modules with these names. */
  targets?: readonly string[] | undefined;
  /** Adds the dependency module that contains this file. */
  file?: string | undefined;
}

/** A package with analyzed modules. A `local` one is a path package that is not user code. */
export interface SourcePackage {
  name: string;
  /** An absolute path. For a package in a mirror, it is under the mirror's `original`. */
  directory: string;
  kind: "user" | "local" | "fetched";
}

/** Whether `scope` names a module, or one of its `sources`. */
export function isRequested(
  { targets = [], file }: ExtraScope,
  module: string,
  sources: readonly string[],
  mirrors: readonly Mirror[],
): boolean {
  if (targets.some((name) => getTargetModuleName(name) === module)) return true;
  const path = file === undefined ? undefined : getRealPath(file);
  return (
    path !== undefined && sources.some((source) => getRealPath(toOriginalPath(mirrors, source)) === path)
  );
}

/** Returns the directory of the project that displays a file of a fetched dependency as `file`, or undefined for any other file. */
export function findFetchingProject(file: string): string | undefined {
  const match = /^(.*[\\/])?\.build[\\/](?:checkouts|registry)[\\/]/.exec(file);
  return match ? (match[1] ?? ".") : undefined;
}
