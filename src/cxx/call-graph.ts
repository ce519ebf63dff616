import { CallGraph, type CallEdge } from "../model/call-graph.ts";
import type { CallSite, Site } from "../model/site.ts";
import type { CxxAttributor } from "./attributor.ts";
import type { DebugFrame } from "./llvm/metadata.ts";
import type { CxxNames } from "./names.ts";
import type { CxxScan } from "./scan.ts";

/** Returns the graph of the direct, virtual and inlined calls that are written in user code. */
export function createCxxCallGraph(
  scans: CxxScan[],
  instructions: Site[],
  attributor: CxxAttributor,
  names: CxxNames,
): CallGraph {
  const virtualCallsByUnit = Map.groupBy(
    instructions.filter((site): site is CallSite => site.category === "call" && site.kind === "vtable"),
    ({ copies }) => copies[0].buildIndex,
  );
  const units = scans.map(({ module: { metadata }, records }, unitIndex) => {
    const edges: CallEdge[] = [];
    const addEdge = (
      kind: CallEdge["kind"],
      callee: CallEdge["callee"],
      {
        origin,
        sourceFunction,
        location,
        copies,
      }: Pick<Site, "origin" | "sourceFunction" | "location" | "copies">,
    ): void => {
      if (origin !== "source") return;
      const [caller, sourceCaller] = [copies[0].emittedFunction.symbol, sourceFunction.symbol];
      edges.push({ kind, caller, sourceCaller, callee, location: location ?? undefined, inLoop: false });
    };
    const addInlinedEdges = (frames: DebugFrame[], emittedFunction: string, line: number): void => {
      for (const [depth, frame] of frames.slice(0, -1).entries())
        addEdge(
          "inlined",
          frame.function,
          attributor.attribute(frames.slice(depth + 1), emittedFunction, unitIndex, line),
        );
    };
    const visitedInlinings = new Set<number | undefined>();
    for (const record of records) {
      const { debugId, emittedFunction, line } = record;
      const frames = metadata.getInliningStack(debugId);
      if (record.kind === "direct")
        addEdge("call", record.symbol, attributor.attribute(frames, emittedFunction, unitIndex, line));
      if (!visitedInlinings.has(frames[0]?.inlinedAt)) addInlinedEdges(frames, emittedFunction, line);
      visitedInlinings.add(frames[0]?.inlinedAt);
    }
    for (const site of virtualCallsByUnit.get(unitIndex) ?? [])
      addEdge("call", { owner: site.callee.owner, name: site.callee.base }, site);
    return { module: null, edges, findUserFunction: (symbol: string) => names.getFunction(symbol) };
  });
  return new CallGraph(units);
}
