// Finds the path packages of a build that are in another repository.
import { dirname } from "node:path";
import { getDisplayPath, isRegularFile } from "../../../base/paths.ts";
import { describeExternalPackages, findAncestorWith, isSameRepository } from "../../repository.ts";
import type { ReplayJob } from "./command.ts";

/** Returns the directory of the Swift package that `job` belongs to, or undefined if it is not a package's. */
function findPackage({ args, sources }: ReplayJob): string | undefined {
  if (!args.some((arg) => /^(?:-D)?SWIFT_PACKAGE(?:=1)?$/.test(arg))) return undefined;
  const [source] = sources.filter(isRegularFile);
  return source && findAncestorWith(dirname(source), ["Package.swift"]);
}

/** Returns the package whose `.build` directory receives the output of `job`. Only a root package has one. */
function findBuildRoot({ args }: ReplayJob): string[] {
  const roots = args.flatMap((arg) => /^@(.*)\/\.build\//.exec(arg)?.[1] ?? []);
  return roots.filter((root) => isRegularFile(`${root}/Package.swift`));
}

/** Marks the jobs of path packages outside the project's repository as dependencies, and returns the notes on them. */
export function markExternalPackages(jobs: ReplayJob[], projectDirectory: string | undefined): string[] {
  const userJobs = jobs.filter(({ leftOut }) => !leftOut);
  const packages = new Map(userJobs.map((job) => [job, findPackage(job)]));
  // A log identifies its project by its build directory or by its targets that are in no package.
  const inferredDirectories = userJobs.flatMap((job) =>
    packages.get(job) === undefined ? job.sources.filter(isRegularFile).slice(0, 1) : findBuildRoot(job),
  );
  const projectPaths =
    projectDirectory === undefined ? [...new Set(inferredDirectories)] : [projectDirectory];
  // Without evidence of the project's repository, every package stays in the report.
  if (projectPaths.length === 0) return [];
  const externalPackages = new Set<string>();
  for (const [job, directory] of packages) {
    if (directory === undefined || projectPaths.some((path) => isSameRepository(path, directory))) continue;
    job.leftOut = "dependency";
    externalPackages.add(getDisplayPath(directory));
  }
  return describeExternalPackages([...externalPackages]);
}
