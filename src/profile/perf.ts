// Runs `perf record` and `perf script`.
import { statSync } from "node:fs";
import { SilDispatchError } from "../base/errors.ts";
import type { ProcessResult } from "../project/run-process.ts";
import type { Toolchain } from "../project/toolchain.ts";
import { getStdinOptions, type ProgramCommand } from "./cpu-time.ts";
import { getScriptArguments, type PerfScriptParser } from "./perf-script.ts";
import { OFFLINE_ENV } from "./symbolize.ts";

export const SAMPLES_PER_SECOND = 2000;
/** The size limit of a recording, which is about four minutes of samples from one core. */
const MAX_BYTES = 2 ** 31;

/** Arguments of `perf record`. DWARF unwinding is used because frame pointers omit the caller of a thunk. */
const RECORD_ARGUMENTS = `record --quiet --no-buildid-cache --no-bpf-event --switch-events -e cpu-clock -F ${SAMPLES_PER_SECOND} --call-graph dwarf,4096 --max-size ${MAX_BYTES}B`;

const INSTALL_HINT = "On Debian, install linux-perf; on Ubuntu, linux-tools-generic; on Fedora, perf.";

/** Throws unless perf and llvm-symbolizer work. With `needsSampling`, also checks that the kernel permits sampling. */
export async function requirePerf(tools: Toolchain, needsSampling: boolean): Promise<void> {
  const [perf, symbolizer] = await Promise.all([
    tools.runTool("perf", needsSampling ? ["stat", "-e", "cpu-clock", "--", "true"] : ["--version"]),
    tools.runTool("llvm-symbolizer", ["--version"]),
  ]);
  if (perf.startError) throw new SilDispatchError(`perf was not found. ${INSTALL_HINT}`);
  if (!perf.succeeded && /paranoid|permi|access/i.test(perf.stderr))
    throw new SilDispatchError(
      "perf has no permission to sample. Allow it with: sudo sysctl kernel.perf_event_paranoid=2\nA Docker container also needs --cap-add PERFMON.",
    );
  if (!perf.succeeded)
    throw new SilDispatchError(`perf does not work here. ${INSTALL_HINT}\n\n${perf.stderr}`);
  if (!symbolizer.succeeded)
    throw new SilDispatchError("llvm-symbolizer was not found. Install the llvm package.");
}

/**
 * Records `command` into `file`. The output of the first run goes to stderr. perf stops the program when `file` reaches
 * `MAX_BYTES`.
 */
export async function recordProfile(
  command: ProgramCommand,
  file: string,
  tools: Toolchain,
  isFirstRun: boolean,
): Promise<ProcessResult & { isFull: boolean }> {
  const result = await tools.runTool(
    "perf",
    [...RECORD_ARGUMENTS.split(" "), "-o", file, "--", ...command.args],
    {
      cwd: command.cwd,
      ...getStdinOptions(isFirstRun),
      redirectsToStderr: isFirstRun,
      isUserProgram: true,
    },
  );
  return { ...result, isFull: (statSync(file, { throwIfNoEntry: false })?.size ?? 0) >= MAX_BYTES };
}

export async function readPerfData(
  file: string,
  name: string,
  parser: PerfScriptParser,
  tools: Toolchain,
): Promise<void> {
  const runScript = (hasTimestamps: boolean): Promise<ProcessResult> =>
    tools.runTool("perf", ["script", "--force", `--input=${file}`, ...getScriptArguments(hasTimestamps)], {
      env: OFFLINE_ENV,
      readOutput: (chunks) => parser.read(chunks),
    });
  let result = await runScript(true);
  // perf checks the fields before it prints any record.
  if (!result.succeeded && result.stderr.includes("TIME attribute")) result = await runScript(false);
  if (!result.succeeded) throw new SilDispatchError(`perf could not read ${name}.\n\n${result.stderr}`);
}
