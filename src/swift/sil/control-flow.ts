import { readWord } from "../../../grammar/sil/line-scan.ts";
import { findCycles, listPostorder } from "../../base/graph.ts";
import type { BodyLine } from "./body-line.ts";

/** The control-flow graph of one function. */
export class ControlFlow {
  private readonly successors: number[][] = [];
  private readonly predecessors: number[][] = [];
  private readonly terminators: BodyLine[] = [];

  constructor(lines: readonly BodyLine[]) {
    const blocksByLabel = new Map<string, number>();
    for (const line of lines) {
      if (line.isLabel) blocksByLabel.set(readWord(line.text, 0), line.block);
      this.terminators[line.block] = line;
    }
    this.terminators.forEach(({ instruction }, block) => {
      for (const { label } of instruction?.successors ?? []) {
        const successor = blocksByLabel.get(label);
        if (successor === undefined) continue;
        (this.successors[block] ??= []).push(successor);
        (this.predecessors[successor] ??= []).push(block);
      }
    });
  }

  /** Returns the terminator instructions that branch to `block`. */
  listBranchesTo(block: number): BodyLine[] {
    return (this.predecessors[block] ?? []).flatMap((source) => this.terminators[source] ?? []);
  }

  isConditionalBranch(line: BodyLine): boolean {
    return this.terminators[line.block] === line && (this.successors[line.block]?.length ?? 0) > 1;
  }

  /** Returns true if every path from the function's entry to a `return`, `throw` or `unwind` passes through `block`. */
  isOnEveryExitPath(block: number): boolean {
    const reachableWithoutBlock = listPostorder(1, this.successors, new Set([block]));
    return !reachableWithoutBlock.some((reachableBlock) =>
      /^(?:return|throw|unwind)/.test(this.terminators[reachableBlock]?.opcode ?? ""),
    );
  }

  /** Returns true if a cycle passes through `block` and not through `avoidedBlock`. */
  isOnCycleAvoiding(block: number, avoidedBlock: number): boolean {
    if (block === avoidedBlock) return false;
    const reachable = listPostorder(block, this.successors, new Set([avoidedBlock]));
    return reachable.some((reachableBlock) => this.successors[reachableBlock]?.includes(block));
  }

  /** Returns the blocks that are on a cycle. */
  findLoopBlocks(): Set<number> {
    return new Set(findCycles([1], this.successors, this.predecessors).flat());
  }
}
