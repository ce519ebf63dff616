// The library: each command as a function that returns its JSON.
import { getAdviceReport, type AdviseOptions } from "./commands/advise.ts";
import { runCheck, type CheckOptions } from "./commands/check.ts";
import { compareBuilds, type CompareOptions } from "./commands/compare.ts";
import { explainLine, type ExplainOptions } from "./commands/explain.ts";
import { listSites, type AnalyzeOptions } from "./commands/report.ts";
import { listTables, type TablesOptions } from "./commands/tables.ts";
import { serializeReport } from "./render/json/report.ts";
import { serializeComparison } from "./render/json/comparison.ts";
import { serializeCheck } from "./render/json/check.ts";
import { serializeAdvice } from "./render/json/advice.ts";
import { serializeTables } from "./render/json/tables.ts";
import { serializeExplanation } from "./render/json/explanation.ts";
import type { AdviceReport } from "./model/schemas/advice.ts";
import type { CheckResult } from "./model/schemas/check.ts";
import type { Comparison } from "./model/schemas/comparison.ts";
import type { Explanation } from "./model/schemas/explanation.ts";
import type { Report } from "./model/schemas/report.ts";
import type { Tables } from "./model/schemas/tables.ts";

export { listJobs } from "./commands/list-jobs.ts";
export type { JobList } from "./model/schemas/jobs.ts";
export { SilDispatchError } from "./base/errors.ts";
export type { CallKind, CastKind, Origin, Outcome, OverheadKind } from "./model/kinds.ts";
export type { Location } from "./model/location.ts";
export type { Advice } from "./model/schemas/advice.ts";
export type { Build, Call, Cast, Overhead, Problem } from "./model/schemas/report.ts";
export type { Vtable, WitnessTable } from "./model/schemas/tables.ts";
export type {
  AdviceReport,
  AdviseOptions,
  AnalyzeOptions,
  CheckOptions,
  CheckResult,
  CompareOptions,
  Comparison,
  ExplainOptions,
  Explanation,
  Report,
  Tables,
  TablesOptions,
};
export type ComparedSite = Comparison["sites"][number];

/** Lists each call and cast. */
export async function analyze(inputs: readonly string[], options: AnalyzeOptions = {}): Promise<Report> {
  return serializeReport(await listSites(inputs, options));
}

/** Returns the outcome of each dynamic call between two builds. */
export async function compare(inputs: readonly string[], options: CompareOptions = {}): Promise<Comparison> {
  return serializeComparison(await compareBuilds(inputs, options));
}

/** Checks a build against a baseline, against limits, or both. */
export async function check(inputs: readonly string[], options: CheckOptions): Promise<CheckResult> {
  return serializeCheck(await runCheck(inputs, options));
}

/** Explains why calls stay dynamic in a release build, and what to change. */
export async function advise(inputs: readonly string[], options: AdviseOptions = {}): Promise<AdviceReport> {
  return serializeAdvice(await getAdviceReport(inputs, options));
}

/** Lists each vtable and witness table. */
export async function tables(inputs: readonly string[], options: TablesOptions = {}): Promise<Tables> {
  return serializeTables(await listTables(inputs, options));
}

/** Explains each site at `position`, which is `FILE:LINE[:COLUMN]`. `inputs` defaults to the file's package or module. */
export async function explain(
  position: string,
  inputs: readonly string[] = [],
  options: ExplainOptions = {},
): Promise<Explanation> {
  return serializeExplanation(await explainLine(position, inputs, options));
}
