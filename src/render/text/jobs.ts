import { shortenPath } from "../../base/paths.ts";
import type { JobList, ExclusionReason } from "../../model/schemas/jobs.ts";
import { formatCount, escapeUnprintable } from "../plain-text.ts";
import { getColumnWidth, getPadding } from "./columns.ts";
import { renderFooter, renderWarnings, type Terminal } from "./common.ts";
import { NAME_WIDTH_LIMIT } from "./rows.ts";

const EXCLUSION_REASONS: Record<ExclusionReason, string> = {
  dependency: "a dependency",
  test: "tests",
  generated: "generated",
  tool: "a macro or a build tool",
  unnamed: "not a --target",
};

export function* renderJobsText({ jobs, notes }: JobList, terminal: Terminal): Generator<string> {
  const { style } = terminal;
  const rows = jobs.map(({ module, sources, triple }) => [
    escapeUnprintable(module ?? shortenPath(sources?.[0] ?? "")),
    sources ? formatCount(sources.length, "file") : "no file list",
    escapeUnprintable(triple ?? ""),
  ]);
  const widths = [0, 1, 2].map((column) =>
    getColumnWidth(
      rows.map((row) => row[column] ?? ""),
      NAME_WIDTH_LIMIT,
    ),
  );
  for (const [index, { leftOut }] of jobs.entries()) {
    const cells = (rows[index] ?? [])
      .map((cell, column) => cell + getPadding(cell, widths[column] ?? 0))
      .join("  ");
    yield leftOut ? style.dim(`${cells}  left out: ${EXCLUSION_REASONS[leftOut]}`) : cells.trimEnd();
  }
  const excludedCount = jobs.filter(({ leftOut }) => leftOut).length;
  const result = `${formatCount(jobs.length, "job")}, ${excludedCount} left out. Nothing was run; --json has each one's flags.`;
  yield* renderWarnings({ notes, problems: [] }, terminal);
  yield* renderFooter([style.bold(result)], undefined, terminal);
}
