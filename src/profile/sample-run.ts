// Samples one run of a workload.
import { join as joinPath } from "node:path";
import { SilDispatchError } from "../base/errors.ts";
import { MIN_SAMPLE_COUNT, type Profile } from "../model/profile.ts";
import { describeTermination, type ProgramCommand } from "./cpu-time.ts";
import { recordProfile, SAMPLES_PER_SECOND } from "./perf.ts";
import { parsePerfFile, type ProfileReadContext } from "./read-profile.ts";
import type { Workload } from "./workload.ts";

export async function profileProgram(
  command: ProgramCommand,
  { name, root }: Workload,
  directory: string,
  context: ProfileReadContext,
  isFirstRun: boolean,
): Promise<Profile> {
  const subject = root.kind === "tests" ? "The test run" : name;
  const file = joinPath(directory, "perf.data");
  const result = await recordProfile(command, file, context.tools, isFirstRun);
  if (!result.succeeded && !result.isFull)
    throw new SilDispatchError(
      root.kind === "tests"
        ? `A test failed, and the test run ended with ${describeTermination(result)}, so it was not measured.`
        : `${name} ended with ${describeTermination(result)}, so the run was not measured.`,
    );
  await parsePerfFile(file, "the run", context);
  const { sampleCount } = context.builder;
  if (sampleCount < MIN_SAMPLE_COUNT)
    throw new SilDispatchError(
      `${subject} ran too briefly to judge: about ${Math.ceil((1000 * sampleCount) / SAMPLES_PER_SECOND)} ms of CPU time. Give it more work, for a second or so.`,
    );
  const profile = context.builder.buildProfile(
    "the run",
    `The time of ${name} went to other code, or its flags removed the line tables.`,
    true,
  );
  if (result.isFull)
    profile.notes.push(
      `${subject} was stopped once its profile reached 2 GB. The shares are of its CPU time until then.`,
    );
  return profile;
}
