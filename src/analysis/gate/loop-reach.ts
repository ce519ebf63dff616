// Counts the sites that the loops of each routine reach.
import { findCycles } from "../../base/graph.ts";
import { addToGroup } from "../../base/grouping.ts";
import type { AllowComment } from "../../model/results.ts";
import { getSubject, type Site } from "../../model/site.ts";
import { selectLongestPath, TOP_LEVEL } from "../../source/execution-contexts.ts";
import { isRoutine, type Instance, type RoutineGraph, type Step } from "./routine-graph.ts";
import { addCounts, maximizeCounts, type SiteCounts } from "./site-counts.ts";
import type { Routine } from "./source-index.ts";

/** A step, with the number of loops of its routine that repeat it. Recursion is one loop. */
export interface WeightedStep extends Step {
  depth: number;
  /** The sites that one run of the step reaches. */
  counts: SiteCounts;
}

export class LoopReach {
  readonly routines: Routine[];
  /** The calls of each routine. */
  readonly callers = new Map<Routine, { caller: Routine; isInLoop: boolean }[]>();
  /** For each recursive routine, the routines of its cycle. */
  private readonly cycles = new Map<Routine, Routine[]>();
  private readonly steps = new Map<string, WeightedStep[]>();
  private readonly counts = new Map<string | Routine[], SiteCounts>();
  private readonly graph: RoutineGraph;
  private readonly allowedByFile: Map<string, AllowComment[]>;

  /** A call that one of `allowed` covers is not followed, and a site that it reaches is added to that comment. */
  constructor(graph: RoutineGraph, routines: Routine[], allowed: AllowComment[]) {
    this.graph = graph;
    this.routines = routines;
    this.allowedByFile = Map.groupBy(
      allowed.filter(({ reason }) => reason !== ""),
      ({ location }) => location.file,
    );
    const [successors, predecessors]: [number[][], number[][]] = [[], []];
    for (const caller of routines)
      for (const { target, position } of graph.listSteps({ routine: caller, symbol: undefined })) {
        if (!isRoutine(target)) continue;
        addToGroup(this.callers, target, { caller, isInLoop: Boolean(position?.loops.length) });
        if (target.runsOnce || position?.context.isErrorPath) continue;
        (successors[caller.id] ??= []).push(target.id);
        (predecessors[target.id] ??= []).push(caller.id);
      }
    for (const ids of findCycles([...routines.keys()], successors, predecessors)) {
      const cycle = ids.flatMap((id) => routines[id] ?? []);
      for (const routine of cycle) this.cycles.set(routine, cycle);
    }
  }

  /** Returns the steps of `routine` that are in a loop and reach a site. */
  listLoopSteps(routine: Routine): WeightedStep[] {
    return this.listSteps({ routine, symbol: undefined }).filter(({ depth }) => depth > 0);
  }

  /** Returns the sites of `kind` that `steps` reach, each with the routines of a shortest call chain, nearest first. */
  listSites(steps: WeightedStep[], kind?: string): { site: Site; start: WeightedStep; chain: Routine[] }[] {
    const queue = steps.map((step) => ({ step, start: step, chain: [] as Routine[] }));
    const visited = new Set<WeightedStep[] | Site>();
    const sites = [];
    for (const { step, start, chain } of queue) {
      const { target, instances, counts } = step;
      if (kind !== undefined && !counts.has(kind)) continue;
      if (!isRoutine(target)) {
        if (!visited.has(target)) sites.push({ site: target, start, chain });
        visited.add(target);
        continue;
      }
      for (const instance of instances.flatMap((candidate) => this.expandCycle(candidate))) {
        const next = this.listSteps(instance);
        if (visited.has(next)) continue;
        visited.add(next);
        const nextChain = [...new Set([...chain, target, instance.routine])];
        for (const nextStep of next) queue.push({ step: nextStep, start, chain: nextChain });
      }
    }
    return sites;
  }

  private expandCycle(instance: Instance): Instance[] {
    return (
      this.cycles.get(instance.routine)?.map((routine) => ({ routine, symbol: undefined })) ?? [instance]
    );
  }

  private countSites(instance: Instance): SiteCounts {
    const { routine, symbol } = instance;
    return this.counts.getOrInsertComputed(this.cycles.get(routine) ?? `${routine.id} ${symbol}`, () =>
      (routine.runsOnce ? [] : this.expandCycle(instance))
        .flatMap((member) => this.listSteps(member))
        .reduce((total, { counts, depth }) => addCounts(total, counts, depth), new Map<string, number[]>()),
    );
  }

  /** Returns the steps of `instance` that reach a site. Of equal steps in exclusive branches, one is kept. */
  private listSteps(instance: Instance): WeightedStep[] {
    const key = `${instance.routine.id} ${instance.symbol}`;
    const cached = this.steps.get(key);
    if (cached) return cached;
    const steps: WeightedStep[] = [];
    this.steps.set(key, steps);
    const cycle = this.cycles.get(instance.routine);
    const candidates = this.graph.listSteps(instance).flatMap((step): WeightedStep[] => {
      const { target, position, instances } = step;
      if (position?.context.isErrorPath) return [];
      const depth = (position?.loops.length ?? 0) + Number(cycle !== undefined);
      if (!isRoutine(target)) return [{ ...step, depth, counts: new Map([[target.kind, [1]]]) }];
      if (cycle && this.cycles.get(target) === cycle) return [];
      const counts = instances.reduce(
        (total, callee) => maximizeCounts(total, this.countSites(callee)),
        new Map<string, number[]>(),
      );
      const weightedStep = { ...step, depth, counts };
      return counts.size === 0 || this.applyAllowComment(weightedStep) ? [] : [weightedStep];
    });
    const groups = Map.groupBy(
      candidates,
      ({ target, depth }) =>
        `${depth} ${isRoutine(target) ? target.id : `${target.kind} ${getSubject(target)}`}`,
    );
    for (const group of groups.values())
      steps.push(...selectLongestPath(group, ({ position }) => position?.context ?? TOP_LEVEL));
    return steps;
  }

  /** Returns whether a comment allows the call `step`. */
  private applyAllowComment(step: WeightedStep): boolean {
    const { file = "", line = 0 } = step.position?.location ?? {};
    const comment = this.allowedByFile
      .get(file)
      ?.find(({ location, lastLine }) => location.line <= line && line <= lastLine);
    if (comment?.sites.length === 0) comment.sites = this.listSites([step]).map(({ site }) => site);
    return comment !== undefined;
  }
}
