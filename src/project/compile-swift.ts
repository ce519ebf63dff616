import { existsSync } from "node:fs";
import { rm, writeFile } from "node:fs/promises";
import { basename, join } from "node:path";
import { SilDispatchError } from "../base/errors.ts";
import { getDisplayPath } from "../base/paths.ts";
import { redactDefineValues } from "../base/redaction.ts";
import type { FileSnapshot } from "./cache/content.ts";
import { createCompileError } from "./compile-failure.ts";
import { toPathArgument } from "./flags.ts";
import type { CompileResult, CompileJob, BuildContext } from "./jobs.ts";
import { formatResponseFile } from "./response-file.ts";
import { listInheritedFlags, omitsLocations, runWithRetries, type RetryResult } from "./retries.ts";

/**
 * Returns the swiftc arguments for a job's sources and outputs. With several sources and no `-wmo`, swiftc writes
 * outputs only if an output file map names them.
 */
async function prepareFileArguments(
  { module, sources, outputs, cache }: CompileJob,
  outputDirectory: string,
): Promise<string[]> {
  const files = sources.map(toPathArgument);
  const paths = outputs.map((name) => join(outputDirectory, name));
  const [sourceList, outputFileMap] = [
    join(outputDirectory, "sources"),
    join(outputDirectory, "output-file-map.json"),
  ];
  const entries = files.map((file, index) => [
    file,
    { sil: paths[index], dependencies: `${paths[index]}.d` },
  ]);
  if (paths.length > 1) await writeFile(outputFileMap, JSON.stringify(Object.fromEntries(entries)));
  // A project's module can exceed the command-line length limit, so its sources go in a response file.
  if (cache) await writeFile(sourceList, formatResponseFile(files));
  return [
    ...(cache ? [`@${sourceList}`, "-emit-dependencies", "-track-system-dependencies"] : files),
    // swiftc writes the dependency file beside the `-o` path, or into the working directory if there is no `-o`.
    ...(cache?.writesModule
      ? [paths.length > 0 ? "-emit-module-path" : "-o", join(outputDirectory, `${module}.swiftmodule`)]
      : []),
    ...(paths.length > 1 ? ["-output-file-map", outputFileMap] : paths.flatMap((path) => ["-o", path])),
  ];
}

/**
 * Compiles the Swift module of `job`, or reuses its cached output. `imported` has the results of the jobs that it
 * imports.
 */
export async function compileSwift(
  job: CompileJob,
  context: BuildContext,
  imported: CompileResult[],
): Promise<CompileResult> {
  const {
    module,
    sources,
    title,
    cwd,
    cache,
    outputs,
    isExcluded,
    formatRecordedFlag = (flag) => flag,
  } = job;
  const temporaryDirectory = await context.getTemporaryDirectory();
  const moduleDirectories = [
    ...new Set(imported.flatMap(({ importerOptions }) => importerOptions?.directories ?? [])),
  ];
  const [inheritedFlags = []] = imported
    .map(({ importerOptions }) => importerOptions?.flags ?? [])
    .sort((a, b) => b.length - a.length);
  // These search paths come first, so that they shadow modules of the same name from the project's own build.
  const flags = [
    ...moduleDirectories.flatMap((directory) => ["-I", directory]),
    ...job.flags,
    ...inheritedFlags,
  ];

  const compile = async (outputDirectory: string): Promise<RetryResult> => {
    const subject = sources.length === 1 && !cache ? sources[0] : module;
    context.onProgress?.(`Compiling ${subject} ${outputs.length > 0 ? "to SIL" : "for its importers"}`);
    const files = await prepareFileArguments(job, outputDirectory);
    const runCompiler = (): ReturnType<typeof runWithRetries> =>
      runWithRetries(
        (added) => context.tools.compile([...flags, ...added, ...files], { temporaryDirectory, cwd }),
        cache?.root ?? temporaryDirectory,
      );
    let outcome = await runCompiler();
    const moduleCache = cache && join(cache.root, "ModuleCache");
    // A diagnostic or a crash report that names the module cache can come from a damaged file in it.
    if (moduleCache && !outcome.result.succeeded && outcome.result.stderr.includes(moduleCache)) {
      await context.runOnce(`discard ${moduleCache}`, () =>
        rm(moduleCache, { recursive: true, force: true, maxRetries: 5 }),
      );
      outcome = await runCompiler();
    }
    const { result, ...retried } = outcome;
    if (!result.succeeded) throw createCompileError(result, job);
    if (outputs.every((name) => existsSync(join(outputDirectory, name)))) return retried;
    throw new SilDispatchError(
      `${context.tools.swiftc} succeeded but wrote no SIL. Is it a Swift compiler, and did a flag change its output?`,
    );
  };
  const getProducts = async (): Promise<
    RetryResult & { outputDirectory: string; products?: FileSnapshot }
  > => {
    if (!cache) return { ...(await compile(temporaryDirectory)), outputDirectory: temporaryDirectory };
    const { compileWithCache } = await import("./cache/products.ts");
    const { readFlagInputs } = await import("./cache/flag-inputs.ts");
    // The cache derives search directories from the job's flags, and a response file can add some.
    const { expandedFlags, fileHashes } = readFlagInputs(job.flags, cwd);
    const key = [flags, sources, cwd, outputs, fileHashes];
    return compileWithCache({ ...job, flags: expandedFlags }, cache, key, compile);
  };
  const [{ outputDirectory, products, addedFlags, notes }, compiler] = await Promise.all([
    getProducts(),
    context.tools.getSwiftVersion(temporaryDirectory),
  ]);
  context.notes.push(...notes);
  // Allow comments, inlined code and fixes all depend on locations, so neither `check` nor a fix may rely on this SIL.
  if (omitsLocations(addedFlags))
    context.incompleteReasons.push(
      `The compiler crashed while it printed the source locations of ${module}, as Swift 6.0 does for code that ` +
        "modifies a value through a key path. The module was compiled again without them, so its sites have no " +
        "lines, and it counts as only a part of a module. Swift 6.2 does not have that crash.",
    );

  const userSources = sources.filter((file) => !isExcluded?.(file)).map(getDisplayPath);
  const redactedFlags = redactDefineValues([...job.flags, ...inheritedFlags, ...addedFlags]).map((flag) =>
    formatRecordedFlag(flag.replace(temporaryDirectory, "<temporary>")),
  );
  const units = outputs.flatMap((name, index) => {
    const unitSources =
      outputs.length === 1 ? userSources : sources.slice(index, index + 1).map(getDisplayPath);
    const build = {
      module,
      compiler,
      flags: redactedFlags,
      sources: unitSources,
      sil: basename(name),
      title,
    };
    const path = join(outputDirectory, name);
    const contentHash = products?.[path]?.hash;
    const unit = { path, compiled: { build, sourceFiles: sources, isExcluded, contentHash } };
    return outputs.length > 1 && isExcluded?.(sources[index] ?? "") ? [] : unit;
  });
  const importerOptions = {
    directories: cache ? [cache.directory, ...moduleDirectories] : [],
    flags: [...inheritedFlags, ...listInheritedFlags(addedFlags)],
  };
  return { units, importerOptions };
}
