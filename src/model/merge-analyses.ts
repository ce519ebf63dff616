import type { Analysis, OptimizedInstruction, OptimizedCode } from "./analysis.ts";
import { CallGraph } from "./call-graph.ts";
import { mergeCodeGraphs } from "./code-graph.ts";
import { compareBySourceOrder, type Site } from "./site.ts";

/** Merges a Swift and a C++ analysis. The C++ builds are appended, so their build indexes are offset. */
export function mergeAnalyses(swift: Analysis, cxx: Analysis): Analysis {
  const offset = swift.builds.length;
  const offsetBuildIndexes = <Item extends OptimizedInstruction | Site>(trace: Item): Item => ({
    ...trace,
    copies: trace.copies.map((copy) => ({ ...copy, buildIndex: copy.buildIndex + offset })),
  });
  function mergeOptimizedCode(): OptimizedCode {
    const [swiftCode, cxxCode] = [swift.getOptimizedCode(), cxx.getOptimizedCode()];
    return {
      ...swiftCode,
      instructions: [...swiftCode.instructions, ...cxxCode.instructions.map(offsetBuildIndexes)],
      isFunctionEmitted: (site, areLocationsStable) =>
        (site.sourceFunction.module === null ? cxxCode : swiftCode).isFunctionEmitted(
          site,
          areLocationsStable,
        ),
    };
  }
  return {
    builds: [...swift.builds, ...cxx.builds],
    notes: [...swift.notes, ...cxx.notes],
    problems: [...swift.problems, ...cxx.problems],
    files: swift.files,
    sites: [...swift.sites, ...cxx.sites.map(offsetBuildIndexes)].sort(compareBySourceOrder),
    hidden: swift.hidden + cxx.hidden,
    hasBodies: true,
    incompleteReasons: [...swift.incompleteReasons, ...cxx.incompleteReasons],
    hasOverheads: swift.hasOverheads,
    listFunctions: (module) => [...swift.listFunctions(module), ...cxx.listFunctions()],
    listTypes: () => swift.listTypes?.() ?? [],
    listTables: () => [
      ...swift.listTables(),
      ...cxx
        .listTables()
        .map((table) => ({ ...table, row: { ...table.row, build: table.row.build + offset } })),
    ],
    getCallGraph: () =>
      new CallGraph([swift, cxx].flatMap((analysis) => analysis.getCallGraph?.().units ?? [])),
    getCodeGraph: () =>
      mergeCodeGraphs([swift.getCodeGraph?.() ?? [], cxx.getCodeGraph?.(offset) ?? []].flat()),
    getOptimizedCode: mergeOptimizedCode,
  };
}
