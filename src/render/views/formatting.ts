import type { Location } from "../../model/location.ts";
import type { Build, Problem } from "../../model/schemas/report.ts";
import type { Site } from "../../model/site.ts";
import { formatCount } from "../plain-text.ts";
import type { ReportView, ViewItem } from "./report-view.ts";

export const RANKED_BY_TIME = "Ranked by the CPU time that each took.";
export const RANKED_BY_COST =
  "Sites with advice come first, then those in loops, by what each kind can cost. Only --run or --profile shows what is slow.";

function formatSilName(sil: string): string {
  return sil === "-" ? "<stdin>" : sil;
}

export function formatLocation({ file, line, column }: Location): string {
  return column > 0 ? `${file}:${line}:${column}` : `${file}:${line}`;
}

/** Formats an item's source location, falling back to its SIL location and then to its caller's name. */
export function formatItemLocation({ location, silLocation, caller }: ViewItem): string {
  return location
    ? formatLocation(location)
    : silLocation
      ? `${silLocation.file}:${silLocation.line}`
      : caller;
}

/**
 * Returns the location, module and caller fields for a site. Without `builds`, `silLocation` is undefined.
 */
export function getItemOrigin(
  { location, sourceFunction, copies: [{ buildIndex, irLine }] }: Site,
  builds?: Build[],
): Pick<ViewItem, "location" | "silLocation" | "module" | "caller" | "stableCaller"> {
  return {
    location,
    silLocation:
      location || !builds
        ? undefined
        : { file: formatSilName(builds[buildIndex]?.sil ?? ""), line: irLine, column: 1 },
    module: sourceFunction.module ?? "(no module)",
    caller: sourceFunction.name.display,
    stableCaller: sourceFunction.name.stable,
  };
}

function listDistinct(values: (string | null)[]): string[] {
  return [...new Set(values.filter((value) => value !== null))];
}

/** Formats the inputs of `builds`: `Kennel.swift`, `Yams (21 files)`, or the name of the SIL file. */
export function formatInputs(builds: Build[]): string {
  const sources = listDistinct(builds.flatMap((build) => build.sources));
  const names = sources.length > 0 ? sources : listDistinct(builds.map(({ sil }) => formatSilName(sil)));
  if (names.length === 1) return names.join("");
  const modules = listDistinct(builds.map(({ module }) => (module === "main" ? null : module)));
  const files = formatCount(names.length, "file");
  if (modules.length === 0) return files;
  return `${modules.length > 3 ? formatCount(modules.length, "module") : modules.join(", ")} (${files})`;
}

/** Formats the flags and compilers of `builds`, such as `-O -wmo · Swift 6.0.3`. */
export function formatBuildSettings(builds: Build[]): string {
  return [
    ...listDistinct(builds.map(({ title }) => title)),
    ...listDistinct(builds.map(({ compiler }) => compiler)),
  ].join(" · ");
}

export function formatBuilds(builds: Build[]): string {
  return `${formatInputs(builds)} · ${formatBuildSettings(builds)}`;
}

export function formatProblem({ sil, silLine, message }: Problem): string {
  return `${formatSilName(sil)}:${silLine}: ${message}`;
}

export function listWarnings({ notes, problems }: ReportView): string[] {
  return [...notes, ...problems.map(formatProblem)];
}
