// Proves each candidate of one rule by itself, without timing it.
import { join } from "node:path";
import { AnalysisHost } from "../../src/analysis/host.ts";
import { FixProver } from "../../src/fixes/fix-prover.ts";
import { OverlayBuilder } from "../../src/fixes/overlay-builder.ts";
import type { AdviceRule } from "../../src/model/kinds.ts";
import { runRules } from "../../src/rules/run-rules.ts";
import { createDirectory } from "../support/cli.ts";

/**
 * Maps each subject that `rule` reports in `text` to the outcome of its last candidate: the trimmed new lines if it is
 * proven, or else `unsafe`, `no candidate`, or the reason why its proof fails.
 */
export async function proveCandidates(
  rule: AdviceRule,
  text: string,
): Promise<Record<string, string | string[]>> {
  await using host = await AnalysisHost.open(
    [join(createDirectory({ "Example.swift": text }), "Example.swift")],
    {},
  );
  const snapshot = await host.getSnapshot({ optimizedFlags: host.releaseBuild }, undefined);
  const diagnostics = [...runRules(snapshot)].flatMap(([diagnostic, { name }]) =>
    name === rule ? diagnostic : [],
  );
  const release = { targets: [], flags: host.releaseBuild };
  const environment = { host, release, directory: createDirectory(), signal: undefined };
  const builder = new OverlayBuilder(
    environment,
    diagnostics.flatMap(({ candidates }) => candidates),
  );
  const prover = new FixProver(builder, snapshot, new Set());
  const oldLines = new Set(text.split("\n"));
  const outcomes: Record<string, string | string[]> = {};
  for (const { subject, candidates } of diagnostics) {
    const fix = candidates.at(-1);
    if (fix?.safety !== "safe") {
      outcomes[subject] = fix ? "unsafe" : "no candidate";
      continue;
    }
    const failure = (await prover.checkUncompiledCode(fix)) ?? (await prover.compareSilgen([fix]));
    const newLines = fix.change.sources.flatMap((source) => fix.change.getNewText(source).split("\n"));
    outcomes[subject] =
      failure?.reason ?? newLines.filter((line) => !oldLines.has(line)).map((line) => line.trim());
  }
  return outcomes;
}
