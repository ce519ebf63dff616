import type { CxxScan } from "../cxx/scan.ts";
import type { Analysis, SiteSelection, SummaryLevel } from "../model/analysis.ts";
import { mergeAnalyses } from "../model/merge-analyses.ts";
import type { BuildContext } from "../project/jobs.ts";
import type { FileStore } from "../source/file-store.ts";
import type { SwiftAnalysis } from "../swift/link/analysis.ts";
import { linkSwift } from "../swift/link/link.ts";
import type { SummarizedUnit } from "../swift/summary-store.ts";

interface CompiledBuild {
  swift: SummarizedUnit[];
  cxx: CxxScan[];
  level: SummaryLevel;
  selection: SiteSelection;
  files: FileStore;
  run: BuildContext;
}

/** A build whose output has been read, or a JSON report that stands for one. */
export type ScannedBuild = CompiledBuild | { savedReport: Analysis };

function addBuildNotes<Result extends Analysis>(
  analysis: Result,
  { notes, incompleteReasons, isDebugOnly }: BuildContext,
): Result {
  analysis.notes.unshift(...new Set([...notes, ...incompleteReasons]));
  analysis.incompleteReasons.push(...incompleteReasons);
  analysis.isDebugOnly = isDebugOnly;
  return analysis;
}

function linkSwiftUnits(build: CompiledBuild, allBuilds: ScannedBuild[]): SwiftAnalysis {
  const { swift, selection, files, run } = build;
  const otherUnits = allBuilds.flatMap((other) => (other !== build && "swift" in other ? other.swift : []));
  return linkSwift(swift, { selection, files, otherUnits, isPartial: run.incompleteReasons.length > 0 });
}

export function getBuildContext(build: ScannedBuild | undefined): BuildContext {
  if (!build || "savedReport" in build) throw new Error("A JSON report has no build context.");
  return build.run;
}

/** Links the Swift modules of `build`. `allBuilds` holds any that it is compared with. */
export function linkSwiftBuild(build: ScannedBuild, allBuilds: ScannedBuild[]): SwiftAnalysis {
  if ("savedReport" in build) throw new Error("A JSON report has no Swift modules to link.");
  return addBuildNotes(linkSwiftUnits(build, allBuilds), build.run);
}

/** Links every unit of `build`, in either language. `allBuilds` holds any that it is compared with. */
export async function linkBuild(build: ScannedBuild, allBuilds: ScannedBuild[]): Promise<Analysis> {
  if ("savedReport" in build) return build.savedReport;
  if (build.cxx.length === 0) return linkSwiftBuild(build, allBuilds);
  const cxx = await (await import("../cxx/front-end.ts")).linkCxx(build.cxx, build);
  return addBuildNotes(
    build.swift.length > 0 ? mergeAnalyses(linkSwiftUnits(build, allBuilds), cxx) : cxx,
    build.run,
  );
}
