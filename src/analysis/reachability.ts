// Finds what one function can reach in an optimized build.
import { SilDispatchError } from "../base/errors.ts";
import { groupByKeys } from "../base/grouping.ts";
import type { Analysis } from "../model/analysis.ts";
import type { CallPaths, Entry, OpaqueCall, ReachedSite } from "../model/call-paths.ts";
import { OPAQUE_REASONS, type CodeGraph } from "../model/code-graph.ts";
import {
  compareBySourceOrder,
  getSubject,
  isOverhead,
  type InstructionCopy,
  type Site,
} from "../model/site.ts";
import { createProgramFilter, getChain, searchFrames, type Visit } from "./reachability-search.ts";

const getLineKey = ({ buildIndex, irLine }: Pick<InstructionCopy, "buildIndex" | "irLine">): string =>
  `${buildIndex} ${irLine}`;

/** Throws if `analysis` is of a JSON report. Any other analysis must be from full summaries. */
export function getCodeGraph(analysis: Analysis): CodeGraph {
  if (!analysis.getCodeGraph)
    throw new SilDispatchError("A JSON report has no function bodies, so its calls cannot be followed.");
  return analysis.getCodeGraph();
}

/** For a site in code from another module, returns the same site in that module, which has the location in its source. */
function findOriginal(site: Site): Site | undefined {
  const [original, other] = site.imported?.originals ?? [];
  // The reason of a generic call describes the generic body, and not this copy.
  return original && !other && getSubject(original) === getSubject(site) && original.cause !== "generic"
    ? original
    : undefined;
}

/** Returns one of `sites` for each `reachedAs`, with the shortest chain, in source order. */
function removeDuplicates(sites: ReachedSite[]): ReachedSite[] {
  const nearest = new Map<Site, ReachedSite>();
  for (const reached of sites.toSorted((a, b) => a.chain.length - b.chain.length))
    nearest.getOrInsert(reached.reachedAs, reached);
  return [...nearest.values()].sort((a, b) => compareBySourceOrder(a.reachedAs, b.reachedAs));
}

function listReachedSites(sites: Site[], visits: Visit[], graph: CodeGraph): ReachedSite[] {
  const visitsByLine = new Map<string, Visit>();
  for (const visit of visits)
    for (const irLine of visit.frame.getContents().irLines)
      visitsByLine.getOrInsert(getLineKey({ buildIndex: visit.frame.buildIndex, irLine }), visit);
  const emittedSymbols = new Set(visits.map(({ frame }) => frame.emittedSymbol));
  return sites.flatMap((site) => {
    const reached = site.copies.flatMap((copy) => {
      // Key path literals share the instruction in their thunk, so the function with the literal must be reached too.
      const visit =
        !copy.isStatic &&
        emittedSymbols.has(copy.emittedFunction.symbol) &&
        visitsByLine.get(getLineKey(copy));
      return visit ? { copy, visit } : [];
    });
    const [nearest] = reached.toSorted(
      (a, b) =>
        Number(a.copy.kind !== undefined) - Number(b.copy.kind !== undefined) ||
        a.visit.distance - b.visit.distance,
    );
    if (!nearest) return [];
    return {
      site,
      reachedAs:
        (nearest.copy.kind && graph.getInstructionSite(site, nearest.copy)) ?? findOriginal(site) ?? site,
      copies: reached.map(({ copy }) => copy),
      chain: getChain(nearest.visit),
    };
  });
}

function listOpaqueCalls(sites: ReachedSite[], visits: Visit[], graph: CodeGraph): OpaqueCall[] {
  const sitesByLine = groupByKeys(sites, ({ site }) =>
    [site, ...((isOverhead(site) && site.replacedSites) || [])].flatMap(({ copies }) =>
      copies.map(getLineKey),
    ),
  );
  const calls = new Map<unknown, OpaqueCall>();
  for (const visit of visits)
    for (const use of visit.frame.getContents().opaqueUses) {
      const { kind, callee, reason, symbol, irLine } = use;
      const { buildIndex, role } = visit.frame;
      const { site, reachedAs } =
        (irLine !== undefined && sitesByLine.get(getLineKey({ buildIndex, irLine }))?.[0]) || {};
      // A witness thunk that dispatches through a vtable is part of the dynamic call that reached it.
      if (kind === "unlisted" && (site || (role === "thunk" && visit.pending?.kind === "dynamic"))) continue;
      const location =
        reachedAs?.location ?? (role === "user" ? use.location : (visit.pending?.location ?? null));
      const key = symbol ?? reachedAs ?? `${kind} ${callee.display} ${visit.userLink.step.function.symbol}`;
      calls.getOrInsertComputed(key, () => ({
        kind,
        callee,
        reason,
        location,
        chain: getChain(visit),
        site,
      }));
    }
  const release = visits.find(({ frame }) => frame.hasRelease);
  if (!release) return [...calls.values()];
  const reachedFrames = new Set(visits.map(({ frame }) => frame));
  const deinitializers = graph
    .listDeinitializers()
    .filter(createProgramFilter(visits.flatMap(({ frame, distance }) => (distance === 0 ? frame : []))))
    .filter((frame) => !reachedFrames.has(frame))
    .map((frame): OpaqueCall => ({
      kind: "deinit",
      callee: frame.function.name,
      reason: OPAQUE_REASONS.deinit,
      location: null,
      chain: getChain(release),
      site: undefined,
    }));
  // Each module that specializes a generic class has its own copy of the deinitializer.
  return [...calls.values(), ...new Map(deinitializers.map((call) => [call.callee.display, call])).values()];
}

/**
 * Returns the sites of `analysis` that `entry` can reach, each with a shortest call chain, and the calls that cannot
 * be followed. `analysis` must be an optimized build with full summaries. Its selection should be `with-imported`, or
 * the dynamic calls in code from other modules are opaque calls and not sites.
 */
export function findCallPaths(analysis: Analysis, entry: Entry): CallPaths {
  const graph = getCodeGraph(analysis);
  const visits = searchFrames(graph.findFrames(entry.functions));
  const copiedSites = listReachedSites(analysis.sites, visits, graph);
  const sites = removeDuplicates(copiedSites);
  const chains = new Map(
    sites.flatMap(({ site, reachedAs, chain }) => [
      [site, chain],
      [reachedAs, chain],
    ]),
  );
  const functions = [
    ...new Set([
      ...entry.functions,
      ...visits.flatMap(({ frame }) => (frame.role === "user" ? frame.function : [])),
    ]),
  ];
  return { entry, functions, sites, chains, opaqueCalls: listOpaqueCalls(copiedSites, visits, graph) };
}
