import { mkdir } from "node:fs/promises";
import { join } from "node:path";
import { isRegularFile } from "../base/paths.ts";
import { createCompileError } from "./compile-failure.ts";
import { planSwiftFiles } from "./drivers/files.ts";
import { PROGRAM_FLAGS, toPathArgument } from "./flags.ts";
import type { Input } from "./input.ts";
import type { CompileJob, BuildContext } from "./jobs.ts";
import { runWithRetries } from "./retries.ts";

/** Builds the Swift files of `input` as one program in `outputDirectory`, and returns its path. */
export async function buildExecutable(
  input: Input,
  outputDirectory: string,
  context: BuildContext,
): Promise<string> {
  const [job] = (await planSwiftFiles(input, context)) as [CompileJob];
  const temporaryDirectory = await context.getTemporaryDirectory();
  await mkdir(outputDirectory, { recursive: true });
  const program = join(outputDirectory, job.module ?? "main");
  const args = [
    ...job.flags.filter((flag) => flag !== "-emit-sil"),
    "-g",
    ...PROGRAM_FLAGS,
    ...job.sources.map(toPathArgument),
    "-o",
    program,
  ];
  const { result } = await runWithRetries(
    (added) => context.tools.compile([...args, ...added], { temporaryDirectory }),
    temporaryDirectory,
  );
  if (!result.succeeded || !isRegularFile(program)) throw createCompileError(result, job);
  return program;
}
