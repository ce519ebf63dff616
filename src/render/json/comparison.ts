import { getInstructionKind, type OptimizedInstruction } from "../../model/analysis.ts";
import {
  SCHEMA_VERSION,
  type CallKind,
  type CastKind,
  type CastOutcome,
  type Outcome,
  type OverheadOutcome,
} from "../../model/kinds.ts";
import type { ComparisonResult } from "../../model/results.ts";
import type { Comparison } from "../../model/schemas/comparison.ts";
import { getSubject } from "../../model/site.ts";
import { serializeBuild, serializeLocation, serializeProblem } from "./common.ts";
import { serializeVersionTiming } from "./version-timing.ts";
import { serializeKindCounts } from "./report.ts";

function serializeOptimizedInstruction(
  instruction: OptimizedInstruction,
): Comparison["sites"][number]["copies"][number] {
  return {
    form: getInstructionKind(instruction),
    callee: instruction.category === "cast" ? getSubject(instruction) : instruction.callee.display,
    function: instruction.copies[0].emittedFunction.name.display,
    build: instruction.copies[0].buildIndex,
    silLine: instruction.copies[0].irLine,
  };
}

function serializeSummary(summary: ComparisonResult["summary"]): Comparison["summary"] {
  const { introduced, dynamic, mixed, untraced, devirtualized, inlined, removed, casts, overheads } = summary;
  return {
    introduced,
    dynamic,
    mixed,
    untraced,
    devirtualized,
    inlined,
    removed,
    before: serializeKindCounts(summary.before),
    after: serializeKindCounts(summary.after),
    casts: { before: casts.before, after: casts.after },
    overheads: { before: overheads.before, after: overheads.after },
  };
}

export function serializeComparison(result: ComparisonResult): Comparison {
  const document: Comparison = {
    schemaVersion: SCHEMA_VERSION,
    before: result.before.map(serializeBuild),
    after: result.builds.map(serializeBuild),
    matching: result.matching,
    ...serializeVersionTiming(result.timing),
    notes: result.notes,
    problems: result.problems.map(serializeProblem),
    summary: serializeSummary(result.summary),
    sites: [],
    casts: [],
    overheads: [],
  };
  for (const { site, outcome, evidence, traces, before, after } of result.sites) {
    const { sourceFunction, reason } = site;
    const origin = {
      caller: sourceFunction.name.display,
      module: sourceFunction.module,
      location: serializeLocation(site.location),
    };
    if (site.category === "overhead")
      document.overheads.push({
        outcome: outcome as OverheadOutcome,
        kind: site.kind,
        subject: getSubject(site),
        ...origin,
        reason,
      });
    else if (site.category === "cast")
      document.casts.push({
        outcome: outcome as CastOutcome,
        from: site.from,
        to: site.to,
        ...origin,
        before: before as CastKind | null,
        after: after as CastKind | null,
        evidence,
      });
    else
      document.sites.push({
        outcome: outcome as Outcome,
        callee: site.callee.display,
        ...origin,
        before: before as CallKind | null,
        after: after as CallKind | null,
        reason,
        evidence,
        copies: traces.map(serializeOptimizedInstruction),
      });
  }
  return document;
}
