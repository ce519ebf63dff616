// Finds the edges of the call graph that one function contributes.
import { GenericSignature } from "../../../grammar/swift/types.ts";
import type { StringPool } from "../../base/string-pool.ts";
import type { CallEdge } from "../../model/call-graph.ts";
import { isInSource } from "./locations.ts";
import type { Attribution, CallRecord } from "./records.ts";
import type { CallFinder } from "./call-finder.ts";

function createEdge(
  kind: CallEdge["kind"],
  callee: CallEdge["callee"],
  { emittedFunction, sourceFunction, location }: Attribution,
  inLoop: boolean,
  pool: StringPool,
): CallEdge {
  return {
    kind,
    caller: pool.intern(emittedFunction),
    sourceCaller: pool.intern(sourceFunction),
    callee,
    location,
    inLoop,
  };
}

/** Returns `edges` with only the first of each group of edges that differ only in location. */
function removeDuplicates(edges: CallEdge[]): CallEdge[] {
  const edgesByKey = new Map<string, CallEdge>();
  for (const edge of edges) {
    const { kind, sourceCaller, callee, inLoop } = edge;
    const calleeKey = typeof callee === "string" ? callee : `${callee.owner} ${callee.name}`;
    edgesByKey.getOrInsert(
      `${kind} ${inLoop} ${calleeKey} ${sourceCaller === edge.caller ? "" : sourceCaller}`,
      edge,
    );
  }
  return [...edgesByKey.values()];
}

/**
 * Returns a `reference` edge for each generic function that `body` references, whether or not it is called.
 */
export function findGenericReferences({ body, attributor }: CallFinder, pool: StringPool): CallEdge[] {
  const edges = body.listLinesWithOpcode("function_ref").flatMap((line) => {
    const reference = line.text.includes(" <") ? line.instruction : undefined;
    if (reference?.kind !== "function-ref" || new GenericSignature(line.functionType).isEmpty) return [];
    return createEdge("reference", reference.symbol, attributor.attribute(line.debugInfo), false, pool);
  });
  return edges.length > 1 ? removeDuplicates(edges) : edges;
}

/**
 * Returns the call graph edges that start at `finder.body`. `calls` must include compiler-generated calls.
 */
export function findCallEdges(finder: CallFinder, calls: CallRecord[], pool: StringPool): CallEdge[] {
  const { body, attributor } = finder;
  const loopBlocks = body.loopBlocks;
  const loopLines = new Set(
    body.keyLines.flatMap(({ block, lineNumber }) => (loopBlocks.has(block) ? lineNumber : [])),
  );
  const edges = calls.flatMap((call) => {
    const { callee, irLine } = call;
    if (callee.kind === "value") return [];
    const target =
      callee.kind === "function" ? callee.symbol : { owner: callee.member.owner, name: callee.member.name };
    return createEdge("call", target, call, loopLines.has(irLine), pool);
  });
  const calledSymbols = new Set(edges.map(({ callee }) => callee));
  for (const { instruction, debugInfo, block } of [
    ...body.listLinesWithOpcode("function_ref"),
    ...body.listLinesWithOpcode("keypath"),
  ]) {
    const symbols =
      instruction?.kind === "function-ref"
        ? [instruction.symbol]
        : instruction?.kind === "other"
          ? instruction.symbols
          : [];
    for (const symbol of symbols.filter((candidate) => !calledSymbols.has(candidate)))
      edges.push(
        createEdge("reference", symbol, attributor.attribute(debugInfo), loopBlocks.has(block), pool),
      );
  }
  for (const { symbol, declaredAt, callSite } of body.scopes.listInlinedCalls()) {
    const attribution = attributor.attribute({
      location: callSite.location,
      scope: callSite.id,
      callee: symbol,
    });
    // Within library code, only the call of a user function counts, such as that of a function passed to `map`.
    if (attribution.origin !== "library" || isInSource(declaredAt))
      edges.push(createEdge("inlined", pool.intern(symbol), attribution, false, pool));
  }
  return removeDuplicates(edges);
}
