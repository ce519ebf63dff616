import { addToGroup } from "../base/grouping.ts";
import type { Location } from "./location.ts";
import type { FunctionId, FunctionInfo } from "./name.ts";

/** The member that a vtable call, a witness call or a message selects. */
interface TableSlot {
  owner: string;
  name: string;
}

/** One function's use of another. In Swift, compiler-generated calls, closures and thunks have edges too. */
export interface CallEdge {
  /** `reference` is a use without a call, such as creating a closure. `inlined` is a call that the optimizer inlined. */
  kind: "call" | "reference" | "inlined";
  /** The symbol of the emitted function that contains the instruction. */
  caller: string;
  /** The symbol of the function whose source contains the instruction. Differs from `caller` after inlining. */
  sourceCaller: string;
  /** A function's symbol, or a slot. */
  callee: string | TableSlot;
  /** The location of the first instruction with this edge. */
  location: Location | undefined;
  /** Always false in C++, whose loops are not detected. */
  inLoop: boolean;
}

/** An edge, with the module whose output contains it. */
export interface ModuleEdge {
  module: string | null;
  /** An index into the analysis's builds. */
  unit: number;
  edge: CallEdge;
}

/** The edges in the output of one compilation. */
interface UnitGraph {
  module: string | null;
  edges: CallEdge[];
  /** Returns undefined if `symbol` is known to be a function of a library. */
  findUserFunction(symbol: string): FunctionInfo | undefined;
}

/** The edges of all the modules of one build. */
export class CallGraph {
  readonly edges: ModuleEdge[];
  readonly units: UnitGraph[];
  private bySourceCaller: Map<string, ModuleEdge[]> | undefined;
  private byCallee: Map<string, ModuleEdge[]> | undefined;

  /** `units` has one element for each build of the analysis. */
  constructor(units: UnitGraph[]) {
    this.units = units;
    this.edges = units.flatMap(({ module, edges }, unit) => edges.map((edge) => ({ module, unit, edge })));
  }

  /** Returns the edges that are written in the function `id`. With no module, those of its symbol in any module. */
  getOutgoingEdges({ symbol, module }: Pick<FunctionId, "symbol"> & Partial<FunctionId>): ModuleEdge[] {
    this.bySourceCaller ??= Map.groupBy(this.edges, ({ edge }) => edge.sourceCaller);
    const edges = this.bySourceCaller.get(symbol) ?? [];
    return module === undefined ? edges : edges.filter((moduleEdge) => moduleEdge.module === module);
  }

  /** Returns the edges, from any module, whose callee is the function `symbol`. */
  getIncomingEdges(symbol: string): ModuleEdge[] {
    if (!this.byCallee) {
      this.byCallee = new Map();
      for (const moduleEdge of this.edges)
        if (typeof moduleEdge.edge.callee === "string")
          addToGroup(this.byCallee, moduleEdge.edge.callee, moduleEdge);
    }
    return this.byCallee.get(symbol) ?? [];
  }
}
