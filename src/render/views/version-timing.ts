// Describes the timing of two versions of a program, for `check` and `compare`.
import type { VersionTiming } from "../../model/results.ts";
import type { Build } from "../../model/schemas/report.ts";
import { getSubject } from "../../model/site.ts";
import { getItemOrigin } from "./formatting.ts";
import { formatTimeChange, roundMeasurement } from "./profile.ts";
import type { Section } from "./report-view.ts";

const RULE = { name: "slowdown", description: "A site whose measured time grew" };

export function formatVersionTiming(timing: VersionTiming): string {
  const { sameOutput } = timing;
  const output =
    sameOutput === null
      ? "the output differs from run to run"
      : sameOutput
        ? "the output is the same"
        : "the output changed";
  return `${formatTimeChange(timing)}; ${output}`;
}

/** `level` is that of each item's annotation. */
export function listGrowthSections(
  timing: VersionTiming | undefined,
  builds: Build[],
  level: "error" | "warning",
): Section[] {
  if (!timing) return [];
  const items = timing.grownSites.map(({ site, secondsBefore, secondsAfter }) => {
    const detail = `${roundMeasurement(secondsBefore)} s → ${roundMeasurement(secondsAfter)} s; ${site.reason}`;
    const [{ kind }, subject] = [site, getSubject(site)];
    return {
      ...getItemOrigin(site, builds),
      rule: RULE,
      level,
      kind,
      subject,
      detail,
      message: `${kind} site ${subject} takes more time: ${detail}`,
    };
  });
  return [{ title: "Took more time", items }];
}
