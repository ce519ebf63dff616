import type { SiteSelection } from "../../model/analysis.ts";
import { createBuild } from "../../project/jobs.ts";
import type { FileStore } from "../../source/file-store.ts";
import type { SummarizedUnit } from "../summary-store.ts";
import { SwiftAnalysis } from "./analysis.ts";
import { SwiftProgram } from "./program.ts";

const STAGE_TITLES = { raw: "as written (SILGen)", canonical: "canonical SIL" };

interface LinkOptions {
  selection: SiteSelection;
  files: FileStore;
  /**
   * The units of the other build in a comparison. They can supply the name of a function that this build inlined
   * at every call.
   */
  otherUnits: SummarizedUnit[];
  /** Whether the compile omitted source that can subclass, conform to or call what the input declares. */
  isPartial: boolean;
}

/**
 * Combines the module summaries in `units`, which are from one build, into an analysis. Does not modify the
 * summaries.
 */
export function linkSwift(
  units: SummarizedUnit[],
  { selection, files, otherUnits, isPartial }: LinkOptions,
): SwiftAnalysis {
  const parts = units.flatMap(({ unit, modules, problems }) =>
    modules.map((summary, index) => {
      const stage = summary.stage === undefined ? null : summary.isRaw ? "raw" : "canonical";
      const build = createBuild(unit, {
        module: summary.name,
        stage,
        title: stage ? STAGE_TITLES[stage] : "SIL excerpt",
      });
      if (unit.compiled) build.sources = build.sources.map((file) => files.getDisplayPath(file));
      return {
        summary,
        build,
        isExcluded: unit.compiled?.isExcluded,
        problems: index > 0 ? [] : problems.map((problem) => ({ sil: build.sil, ...problem })),
      };
    }),
  );
  const demangled = new Map<string, string>();
  for (const unit of units) for (const [symbol, name] of unit.demangled) demangled.set(symbol, name);
  const otherModules = otherUnits.flatMap(({ modules }) => modules);
  return new SwiftAnalysis(new SwiftProgram({ parts, demangled, otherModules, files, isPartial, selection }));
}
