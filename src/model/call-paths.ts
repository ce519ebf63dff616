// What one function can reach in an optimized build.
import type { OpaqueKind, StepKind } from "./code-graph.ts";
import type { Location } from "./location.ts";
import type { FunctionInfo, Name } from "./name.ts";
import type { InstructionCopy, Site } from "./site.ts";

/** One declaration, as the start of call chains. */
export interface Entry {
  name: string;
  location: Location | undefined;
  /** Its accessors, entry points and specializations. */
  functions: FunctionInfo[];
}

export interface CallStep {
  function: FunctionInfo;
  /** How the previous step leads to this one. Undefined for the entry. */
  kind: StepKind | undefined;
  /** The location of the call, in the previous step's function. */
  location: Location | null;
}

/** The source functions from the entry to the one that contains a site. Never empty. */
export type CallChain = CallStep[];

export interface ReachedSite {
  /** An element of the analysis's `sites`. */
  site: Site;
  /**
   * The site to display. It differs from `site` if the reached copy has another kind, as a specialization can, or is
   * a copy of a site in another module.
   */
  reachedAs: Site;
  /** The copies of `site` that the entry reaches. */
  copies: InstructionCopy[];
  chain: CallChain;
}

/** A reachable call that can run code which the analysis has not seen. */
export interface OpaqueCall {
  kind: OpaqueKind;
  callee: Name;
  reason: string;
  location: Location | null;
  chain: CallChain;
  /** The site of the call, if it is a dynamic call or a closure call that has one. */
  site: Site | undefined;
}

export interface CallPaths {
  entry: Entry;
  /** The user functions that are reached, as emitted or inlined. */
  functions: FunctionInfo[];
  /** In source order. Includes direct calls. */
  sites: ReachedSite[];
  /** The chain of each `site` and `reachedAs` in `sites`. */
  chains: ReadonlyMap<Site, CallChain>;
  /** In order of distance from the entry. A function without a body appears once. */
  opaqueCalls: OpaqueCall[];
}
