import type { ModuleEdge } from "../model/call-graph.ts";
import type { FunctionInfo } from "../model/name.ts";
import { HOT_SAMPLE_FRACTION, type Profile } from "../model/profile.ts";
import { isInLoop, type Site } from "../model/site.ts";
import { findByLongestPrefix } from "../swift/names/symbols.ts";
import type { IndexedBuild } from "./indexed-build.ts";

/** Finds the sites that run in a loop, either in their own function or in a function that reaches it by direct calls. */
export class Loops {
  /** Maps the symbol of each function that a loop reaches to the function that contains the loop. */
  private readonly loopFunctionsByCallee = new Map<string, FunctionInfo>();
  private readonly sourceLoopLocations: Set<string | undefined>;
  private readonly optimizedLoopLocations: Set<string | undefined>;
  private readonly profile: Profile | undefined;

  constructor(
    sourceLoopLocations: IndexedBuild,
    optimized: IndexedBuild | undefined,
    profile: Profile | undefined,
  ) {
    this.profile = profile;
    // Both builds are needed: the optimizer may unroll a source loop, and inlining can move a call into a loop.
    const listLoopLocations = (build: IndexedBuild | undefined): Set<string | undefined> =>
      new Set(build?.analysis.sites.filter(isInLoop).flatMap(({ locationKey }) => locationKey ?? []));
    [this.sourceLoopLocations, this.optimizedLoopLocations] = [
      listLoopLocations(sourceLoopLocations),
      listLoopLocations(optimized),
    ];
    const { callGraph, units } = sourceLoopLocations.program;
    const addCallee = ({ edge: { kind, callee } }: ModuleEdge, loopFunction: FunctionInfo): void => {
      if (kind === "call" && typeof callee === "string")
        this.loopFunctionsByCallee.getOrInsert(callee, loopFunction);
    };
    for (const moduleEdge of callGraph.edges) {
      const loopFunction = moduleEdge.edge.inLoop
        ? units[moduleEdge.unit]?.getFunction(moduleEdge.edge.sourceCaller)
        : undefined;
      if (loopFunction) addCallee(moduleEdge, loopFunction);
    }
    for (const [symbol, loopFunction] of this.loopFunctionsByCallee)
      for (const moduleEdge of callGraph.getOutgoingEdges({ symbol })) addCallee(moduleEdge, loopFunction);
  }

  /** Returns a phrase that describes the loop in which `site` runs, or undefined if there is none. */
  describeEnclosingLoop(site: Site): string | undefined {
    const { locationKey, sourceFunction, copies } = site;
    if (this.sourceLoopLocations.has(locationKey)) return "a loop";
    const loopFunction = findByLongestPrefix(sourceFunction.symbol, this.loopFunctionsByCallee);
    if (loopFunction)
      return `a loop in ${loopFunction.name.display}, which leads to ${sourceFunction.name.display}`;
    if (copies.some(({ inLoop, emittedFunction }) => inLoop && emittedFunction === sourceFunction))
      return "a loop";
    if (this.optimizedLoopLocations.has(locationKey))
      return `a loop that ${sourceFunction.name.display} is inlined into`;
    return (this.profile?.getSampleFraction([site]) ?? 0) >= HOT_SAMPLE_FRACTION
      ? "the work that was measured"
      : undefined;
  }
}
