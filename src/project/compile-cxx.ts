import { join } from "node:path";
import { CompileError } from "../base/errors.ts";
import { getDisplayPath } from "../base/paths.ts";
import { redactDefineValues } from "../base/redaction.ts";
import { formatDiagnostics } from "./compile-failure.ts";
import { readDependencies } from "./dependency-file.ts";
import { toPathArgument } from "./flags.ts";
import type { CompileResult, CompileJob, BuildContext } from "./jobs.ts";

const UNKNOWN_FLAG = /error: (?:unknown argument:?|unsupported option) '(.+?)'/g;

/** Compiles the C++ file of `job` to LLVM IR in the temporary directory. */
export async function compileCxx(job: CompileJob, context: BuildContext): Promise<CompileResult> {
  const { sources, outputs, title, cwd, isExcluded } = job;
  const temporaryDirectory = await context.getTemporaryDirectory();
  const compiler = await context.tools.getClangVersion(temporaryDirectory);
  const [sil = ""] = outputs;
  const path = join(temporaryDirectory, sil);
  const moduleCache = job.flags.includes("-fmodules") ? [`-fmodules-cache-path=${temporaryDirectory}`] : [];
  const files = [...sources.map(toPathArgument), ...moduleCache, "-MMD", "-MF", `${path}.d`, "-o", path];
  context.onProgress?.(`Compiling ${sources.map(getDisplayPath).join()}`);
  let { flags } = job;
  let result = await context.tools.runClang([...flags, ...files], { temporaryDirectory, cwd });
  // A build's flags may be GCC's, so unknown ones are dropped. An unknown flag from the user remains an error.
  const unknownFlags = [...result.stderr.matchAll(UNKNOWN_FLAG)].flatMap(([, flag = ""]) =>
    context.flags?.includes(flag) ? [] : flag,
  );
  if (unknownFlags.length > 0) {
    flags = flags.filter((flag) => !unknownFlags.includes(flag));
    context.notes.push(
      `Clang does not know ${redactDefineValues(unknownFlags).join(" ")}, which was left out.`,
    );
    result = await context.tools.runClang([...flags, ...files], { temporaryDirectory, cwd });
  }
  if (!result.succeeded) throw new CompileError(`The compile failed.\n\n${formatDiagnostics(result)}`);
  const build = {
    module: null,
    compiler,
    flags: redactDefineValues(flags),
    sources: sources.map(getDisplayPath),
    sil,
    title,
  };
  const sourceFiles = await readDependencies(`${path}.d`, cwd);
  return { units: [{ path, compiled: { build, sourceFiles, isExcluded } }] };
}
