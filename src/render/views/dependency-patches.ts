import type { DependencyPatch } from "../../model/schemas/advice.ts";
import type { RenderOptions } from "../options.ts";
import { formatTiming } from "./profile.ts";

/** Describes the patch of a dependency, and its effect if that was measured. */
export function describeDependencyPatch({
  name,
  directory,
  fetched,
  measured,
  timing,
}: DependencyPatch): string {
  return [
    fetched
      ? `${name} is a fetched dependency, so its fixes are a patch to send upstream, and --fix does not write them.`
      : `${name} is a dependency outside this repository, so its fixes are a patch to apply in ${directory}, and --fix does not write them.`,
    measured && `The patch gives ${measured}.`,
    timing && formatTiming(timing),
  ]
    .filter(Boolean)
    .join(" ");
}

/** Returns the command that prints the patch of a dependency. */
export function formatPatchCommand(
  { modules, measured }: DependencyPatch,
  { formatCommandLine }: RenderOptions,
): string {
  const targets = modules.flatMap((module) => ["--target", module]);
  return formatCommandLine(
    "advise",
    ...targets,
    ...(measured === null ? [] : ["--verify"]),
    "--format",
    "diff",
  );
}
