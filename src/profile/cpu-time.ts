// Runs a user's program and measures its CPU time, without a profiler.
import { fstatSync } from "node:fs";
import { readFile, rm } from "node:fs/promises";
import { constants } from "node:os";
import { join } from "node:path";
import { SilDispatchError } from "../base/errors.ts";
import type { ProcessOptions, ProcessResult } from "../project/run-process.ts";
import type { Toolchain } from "../project/toolchain.ts";

/** A program and its arguments. `cwd` defaults to the current directory. */
export interface ProgramCommand {
  args: string[];
  cwd?: string | undefined;
}

/**
 * Node does not report the resource usage of a child, and Bash's `time` does. The script takes the report's path and
 * then the command as arguments, so that it interprets neither.
 */
const TIME_SCRIPT = `TIMEFORMAT='%6U %6S'; { time "\${@:2}" 2>&3 3>&-; } 3>&2 2>"$1"; exit $?`;

/**
 * Returns the stdin options for a run. Every run can reread a file, but only the first can read a pipe or a
 * terminal.
 */
export function getStdinOptions(isFirstRun: boolean): Pick<ProcessOptions, "inputFile" | "inheritsInput"> {
  return fstatSync(0).isFile() ? { inputFile: "/dev/stdin" } : { inheritsInput: isFirstRun };
}

/** Describes how a process ended. A shell or a sandbox reports signal N as exit status 128 + N. */
export function describeTermination({ exitDescription, status = 0 }: ProcessResult): string {
  const signal = Object.entries(constants.signals).find(([, number]) => number === status - 128)?.[0];
  return signal ? `signal ${signal}` : exitDescription;
}

/** Runs `command` once. `seconds` is the CPU time of all its threads and child processes. */
export async function measureCpuTime(
  { args, cwd }: ProgramCommand,
  directory: string,
  tools: Toolchain,
): Promise<ProcessResult & { seconds: number }> {
  const file = join(directory, "cpu-time.txt");
  await rm(file, { force: true });
  const result = await tools.runProgram("bash", ["--norc", "-c", TIME_SCRIPT, "bash", file, ...args], {
    cwd,
    ...getStdinOptions(false),
    // Without this variable, the iteration order of a Set or a Dictionary differs between runs.
    env: { SWIFT_DETERMINISTIC_HASHING: "1" },
  });
  // Bash uses the locale's decimal separator.
  const report = (await readFile(file, "utf8").catch(() => "")).replaceAll(",", ".");
  const [, user, system] = /^([\d.]+) ([\d.]+)$/m.exec(report) ?? [];
  if (user === undefined)
    throw new SilDispatchError(`bash could not time the program.\n\n${result.stderr}`.trim());
  return { ...result, seconds: Number((Number(user) + Number(system)).toFixed(6)) };
}
