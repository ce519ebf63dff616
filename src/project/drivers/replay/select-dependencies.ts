// Selects the dependency modules of a replayed build that the scope adds.
import { existsSync } from "node:fs";
import { basename, dirname, resolve } from "node:path";
import { toOriginalPath } from "../../../base/mirror.ts";
import { findCommonDirectory } from "../../../base/paths.ts";
import type { BuildContext } from "../../jobs.ts";
import { findAncestorWith } from "../../repository.ts";
import { isRequested } from "../../scope.ts";
import type { ReplayJob } from "./command.ts";
import type { JobSelection } from "./select-jobs.ts";

function findPackageDirectory({ sources }: ReplayJob): string {
  const [source = ""] = sources;
  return (
    /^.*\/(?:[Cc]heckouts|Pods)\/[^/]+/.exec(source)?.[0] ??
    findAncestorWith(dirname(source), ["Package.swift"]) ??
    findCommonDirectory(sources)
  );
}

/**
 * Returns the Swift dependency jobs of `selection` that `context.scope` adds, and records their packages in
 * `context`.
 */
export function selectDependencyJobs({ jobs, classifier }: JobSelection, context: BuildContext): ReplayJob[] {
  const { targets = [], scope = {}, mirrors } = context;
  const dependencies = jobs.filter(
    ({ language, leftOut }) => language === "swift" && leftOut === "dependency",
  );
  if (targets.length > 0) return [];
  const hasSources = ({ sources, missingResponseFile }: ReplayJob): boolean =>
    missingResponseFile === undefined && sources.length > 0 && sources.every((file) => existsSync(file));
  const selected = dependencies.filter(
    (job) => (scope.program && hasSources(job)) || isRequested(scope, job.module ?? "", job.sources, mirrors),
  );
  for (const job of selected) {
    const directory = resolve(findPackageDirectory(job));
    context.packages.push({
      name: basename(directory),
      directory: toOriginalPath(mirrors, directory),
      kind: classifier.classifySources(job.sources) === "dependency" ? "fetched" : "local",
    });
  }
  return selected;
}
