import { SilDispatchError } from "../../../base/errors.ts";
import { getRealPath } from "../../../base/paths.ts";
import { getInputName } from "../../../base/text.ts";
import type { Driver } from "../../jobs.ts";
import { listUnloggedTargets } from "./incremental.ts";
import { createReplayJobs } from "./jobs.ts";
import { FULL_BUILD_HINT } from "./log.ts";
import { readCommands } from "./read-commands.ts";
import { selectReplayJobs, type JobSelection } from "./select-jobs.ts";
import type { BuildRecord } from "./command.ts";
import type { BuildOptions } from "../../options.ts";

const UNFINISHED_BUILD =
  "The log does not show that its build succeeded, so it may lack some modules. " +
  "The build failed or was interrupted, or the log is truncated. Capture standard error with 2>&1.";

/**
 * Returns the jobs of `record`, with the reasons why they may omit user code. If `options.targets` is set, other
 * targets are ignored.
 */
export function selectLoggedJobs(
  record: BuildRecord,
  path: string,
  options: BuildOptions,
): JobSelection & { incrementalReason: string | undefined; failureReason: string | undefined } {
  const selection = selectReplayJobs(record.commands, options);
  const hasTargetFilter = (options.targets?.length ?? 0) > 0;
  const unlogged = hasTargetFilter ? [] : listUnloggedTargets(record, selection.classifier);
  const name = getInputName(path);
  const { status } = record;
  const reason =
    status === "failed"
      ? `${name} is of a build that failed, so it may lack some modules.`
      : UNFINISHED_BUILD;
  return {
    ...selection,
    incrementalReason:
      unlogged.length > 0
        ? `${name} is of an incremental build, and has no command for ${unlogged.join(", ")}.`
        : undefined,
    // One command compiles all of a Swift module, but a C++ target has one for each file.
    failureReason:
      status === "succeeded" ||
      (hasTargetFilter && selection.selected.every(({ language }) => language === "swift"))
        ? undefined
        : reason,
  };
}

/** The driver for a build log or a `compile_commands.json`. */
export const planLoggedCommands: Driver = async ({ paths: [path = ""] }, context) => {
  const record = await context.runOnce("commands", () => readCommands(path, context.signal));
  const { incrementalReason, failureReason, ...selection } = selectLoggedJobs(record, path, context);
  if (incrementalReason !== undefined)
    throw new SilDispatchError(
      `${incrementalReason} To see only some modules, name them with --target.\n${FULL_BUILD_HINT}`,
    );
  if (failureReason !== undefined) context.incompleteReasons.push(failureReason);
  return createReplayJobs(selection, getRealPath(path), context);
};
