import { SilDispatchError } from "../base/errors.ts";
import { serializeJsonLines } from "../base/json.ts";
import type { ResultContext } from "../model/analysis.ts";
import { formatProblem } from "../render/views/formatting.ts";
import type { Renderer, RenderOptions } from "../render/options.ts";
import { escapeUnprintable } from "../render/plain-text.ts";
import { UNSTYLED, createStyle } from "../render/style.ts";
import type { Terminal } from "../render/text/common.ts";
import { createFollowUpOptions } from "./command-line.ts";
import type { OutputFlags, ToolchainFlags } from "./options.ts";
import { checkOutputPath, writeLines } from "./output.ts";
import type { Session } from "./session.ts";
import type { BuildOptions, ProfileOptions } from "../project/options.ts";

const PIPE_WIDTH = 120;

async function printJobs(
  session: Session,
  options: BuildOptions,
  { format, output }: OutputFlags,
  terminal: Terminal,
): Promise<void> {
  if (options.commands === undefined) throw new SilDispatchError("--dry-run needs --commands FILE.");
  if (format !== "text" && format !== "json") throw new SilDispatchError("--dry-run prints text or JSON.");
  const list = await (await import("../commands/list-jobs.ts")).listJobs(options.commands, options);
  const { renderJobsText } = await import("../render/text/jobs.ts");
  await writeLines(
    format === "json" ? serializeJsonLines(list) : renderJobsText(list, terminal),
    output,
    session.stdout,
  );
}

/**
 * Runs `command.execute`, prints the result in `flags.format`, and returns it. Returns undefined for
 * `--dry-run`.
 */
export async function runCommand<Result extends ResultContext>(
  session: Session,
  flags: ToolchainFlags &
    ProfileOptions &
    OutputFlags &
    Omit<RenderOptions, "style" | "width" | "formatCommandLine" | "readSource">,
  command: {
    inputs: string[];
    /** Files besides `inputs` that `--output` must not overwrite. */
    protectedFiles?: string[];
    /** The build that follow-up commands continue with, if it is not that of `flags` alone. */
    nextBuild?: Pick<BuildOptions, "flags" | "swiftc">;
    /** Filters that follow-up commands keep. */
    filterOptions?: string[] | undefined;
    formats: Record<string, Renderer<Result>>;
    execute(options: BuildOptions & ProfileOptions): Promise<Result>;
  },
): Promise<Result | void> {
  const {
    swiftc,
    clang,
    saveSil,
    target: targets,
    commands,
    scheme,
    destination,
    run,
    test,
    profile,
    format,
    output,
  } = flags;
  checkOutputPath(output, [
    ...command.inputs,
    ...(command.protectedFiles ?? []),
    ...[commands, profile].flatMap((file) => file ?? []),
  ]);
  const options = {
    swiftc,
    clang,
    saveSil,
    targets,
    commands,
    scheme,
    destination,
    run,
    test,
    profile,
    flags: session.compilerFlags,
  };
  const terminal = {
    style: output === undefined ? createStyle("stdout") : UNSTYLED,
    width: (output === undefined && session.stdout.isTTY && session.stdout.columns) || PIPE_WIDTH,
  };
  if (flags.dryRun) return printJobs(session, options, flags, terminal);
  const result = await session
    .runTask((controls) => command.execute({ ...options, ...controls }))
    .catch((error: unknown) => {
      // Other profilers print a report on Ctrl-C, so explain why there is no report.
      if ((run ?? test) !== undefined && session.interruptedBy)
        session.printDiagnostic(
          "Stopped, so nothing was measured. For a program that does not end, record it yourself and pass --profile.",
        );
      throw error;
    });
  const lines = await command.formats[format]?.(result, {
    ...flags,
    ...terminal,
    ...createFollowUpOptions(
      command.inputs,
      { ...flags, swiftc: command.nextBuild?.swiftc ?? swiftc },
      [...(command.nextBuild?.flags ?? []), ...session.compilerFlags],
      command.filterOptions,
    ),
    readSource: (file) => result.files.readLines(file),
  });
  await writeLines(lines ?? [], output, session.stdout);
  const warning = createStyle("stderr").yellow.bold("warning:");
  for (const problem of result.problems)
    session.printDiagnostic(`${warning} ${escapeUnprintable(formatProblem(problem))}`);
  return result;
}
