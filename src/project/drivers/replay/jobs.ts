import { existsSync, readFileSync } from "node:fs";
import { join, resolve, sep } from "node:path";
import { SilDispatchError } from "../../../base/errors.ts";
import { redactDefineValues } from "../../../base/redaction.ts";
import { listImportedModules } from "../../../source/swift-source.ts";
import { openCacheDirectory } from "../../cache/directories.ts";
import { getBuildMode, splitOptimizationFlags, getOptimizationLevel } from "../../flags.ts";
import type { CompileJob, BuildContext } from "../../jobs.ts";
import { createModuleJobs, type ModuleCommand } from "../../modules.ts";
import { Toolchain } from "../../toolchain.ts";
import { createCxxJobs } from "../files.ts";
import { isClang, type Command, type ReplayJob } from "./command.ts";
import type { SourceClassifier } from "./source-classifier.ts";
import { FULL_BUILD_HINT } from "./log.ts";
import { selectDependencyJobs } from "./select-dependencies.ts";
import { MODULE_CACHE_PLACEHOLDER, getPlatform, getJobName, type JobSelection } from "./select-jobs.ts";

const LEVELS = {
  swift: { none: "-Onone", pattern: /^-O(?:size|unchecked)?$/ },
  cxx: { none: "-O0", pattern: /^-O[123szg]$/ },
};

const isUnoptimized = (level: string | undefined): boolean => level === "-Onone" || level === "-O0";

const isRelease = ({ flags }: ReplayJob): boolean => !isUnoptimized(getOptimizationLevel(flags) ?? "-O0");

/**
 * Returns the compile settings of `job` with `userFlags` appended. An optimization level of the other language is
 * ignored.
 */
export function getCompileSettings(
  job: ReplayJob,
  userFlags: readonly string[],
): Pick<ModuleCommand, "flags" | "title" | "isWholeModule"> {
  const mode = getBuildMode(userFlags);
  const { none, pattern } = LEVELS[job.language];
  const [requestedLevel, isSilgen] = [getOptimizationLevel(mode.flags), mode.emit === "-emit-silgen"];
  const optimizedLevel =
    requestedLevel !== undefined && pattern.test(requestedLevel)
      ? requestedLevel
      : (getOptimizationLevel(job.flags) ?? none);
  const level = isSilgen || isUnoptimized(requestedLevel) ? none : optimizedLevel;
  // If the build has target triples, the user's -target has already selected the job, so the flag is dropped.
  const others = splitOptimizationFlags(mode.flags).others.filter(
    (flag, index, all) => job.triple === undefined || (flag !== "-target" && all[index - 1] !== "-target"),
  );
  const isWholeModule = job.language === "swift" && (isSilgen || job.isWholeModule || mode.isWholeModule);
  const flags = [
    ...splitOptimizationFlags(job.flags).others,
    level,
    ...others,
    ...(isWholeModule ? ["-wmo"] : []),
  ];
  const redactedFlags = redactDefineValues([level, ...others]).join(" ");
  const perFile = job.language === "swift" && !isWholeModule ? ", file by file" : "";
  const title = `${isUnoptimized(level) ? "" : "release build, "}${redactedFlags}${perFile}`;
  return { flags, isWholeModule, title: isSilgen && job.language === "swift" ? mode.title : title };
}

function requireCompilable(jobs: ReplayJob[], selected: ReplayJob[], userFlags: readonly string[]): void {
  if (selected.length === 0)
    throw new SilDispatchError(
      "The build compiles only dependencies, tests or generated code. List them with --dry-run, and name one with --target.",
    );
  if (
    getBuildMode(userFlags).emit === "-emit-sil" &&
    !isUnoptimized(getOptimizationLevel(userFlags)) &&
    !selected.some(isRelease)
  )
    throw new SilDispatchError(
      "The commands are of a Debug build. Optimizing them would not give your release build, since its defines, " +
        `its testability and its dependencies differ.\n${FULL_BUILD_HINT}\nFor CMake, configure with -DCMAKE_BUILD_TYPE=Release.`,
    );
  for (const job of jobs) {
    const missingPath = [job.missingResponseFile ?? [], job.sources, job.directory]
      .flat()
      .find((path) => !existsSync(resolve(job.directory, path)));
    if (missingPath !== undefined)
      throw new SilDispatchError(
        `${getJobName(job)} needs ${missingPath}, which is missing. The commands work only beside their sources and derived data. ` +
          `To list them anyway, pass --dry-run.\n${FULL_BUILD_HINT}`,
      );
  }
}

/**
 * Returns a toolchain with the build's compilers, if they exist and the user specified no others. The C++ compiler
 * must be clang, which emits LLVM IR.
 */
function createToolchain(selected: ReplayJob[], context: BuildContext): Toolchain {
  const selectCompiler = (
    language: Command["language"],
    option: string,
    userCompiler: string | undefined,
  ): string | undefined => {
    const job = selected.find((candidate) => candidate.language === language);
    if (!job || userCompiler !== undefined) return userCompiler;
    const path = job.compiler.includes(sep) ? resolve(job.directory, job.compiler) : job.compiler;
    const isSupported = language === "swift" || isClang(path);
    if (isSupported && (!path.includes(sep) || existsSync(path))) return path;
    const reason = isSupported
      ? "is not on this machine, so the default one was used"
      : "is not clang by name, so the default clang was used, and may optimize otherwise";
    context.notes.push(`The build's compiler ${job.compiler} ${reason}. To name one, pass ${option}.`);
    return undefined;
  };
  return new Toolchain({
    ...context,
    swiftc: selectCompiler("swift", "--swiftc", context.swiftc),
    clang: selectCompiler("cxx", "--clang", context.clang),
  });
}

/**
 * Returns the jobs for the `selected` Swift modules. The `userModules` that they import are recompiled, because the
 * build's module files may be stale.
 */
async function createSwiftJobs(
  userModules: ReplayJob[],
  selected: ReplayJob[],
  project: string,
  classifier: SourceClassifier,
  context: BuildContext,
): Promise<CompileJob[]> {
  const compiler = await context.tools.getSwiftVersion(await context.getTemporaryDirectory(), true);
  const root = await openCacheDirectory(
    project,
    [context.tools.swiftc, compiler, context.scheme, context.destination],
    context,
  );
  const moduleCache = join(root, "ModuleCache");
  const modules = new Map<ReplayJob, ModuleCommand>();
  const visiting = new Set<ReplayJob>();
  const getModuleCommand = (job: ReplayJob): ModuleCommand =>
    modules.getOrInsertComputed(job, () => {
      const names = new Set(
        userModules.length > 1
          ? job.sources.flatMap((file) => listImportedModules(readFileSync(file, "utf8")))
          : [],
      );
      // An import under `#if` can form a false cycle, so modules that are being visited are skipped.
      visiting.add(job);
      const imports = userModules
        .filter(
          (other) =>
            names.has(other.module ?? "") && getPlatform(other) === getPlatform(job) && !visiting.has(other),
        )
        .map(getModuleCommand);
      visiting.delete(job);
      const { flags, ...settings } = getCompileSettings(job, context.flags ?? []);
      return {
        ...settings,
        name: job.module ?? "",
        sources: job.sources,
        flags: flags.map((flag) => (flag === MODULE_CACHE_PLACEHOLDER ? moduleCache : flag)),
        cwd: job.directory,
        imports: () => imports,
      };
    });
  const selectedModules = selected
    .toSorted((a, b) => (getJobName(a) < getJobName(b) ? -1 : 1))
    .map(getModuleCommand);
  const isGeneratedFile = (file: string): boolean => classifier.classifyFile(file) === "generated";
  const formatRecordedFlag = (flag: string): string =>
    flag.replace(root, "<cache>").replace(resolve(".") + sep, `.${sep}`);
  return createModuleJobs(
    selectedModules,
    {
      root,
      moduleCache,
      modules: [...modules.values()],
      isGenerated: isGeneratedFile,
      formatRecordedFlag: formatRecordedFlag,
    },
    context,
  );
}

/**
 * Returns the jobs that replay a build's commands to emit SIL or LLVM IR. The path `project` identifies the cache
 * directory.
 */
export async function createReplayJobs(
  selection: JobSelection,
  project: string,
  context: BuildContext,
): Promise<CompileJob[]> {
  const { jobs, notes, classifier } = selection;
  const selected = [...new Set([...selection.selected, ...selectDependencyJobs(selection, context)])].filter(
    ({ language }) => language === (context.language ?? language),
  );
  if (selected.length === 0 && selection.selected.length > 0)
    throw new SilDispatchError("advise covers Swift only, and the build has none.");
  const swift = jobs.filter((job) => job.language === "swift" && (!job.leftOut || selected.includes(job)));
  const cxx = selected.filter(({ language }) => language === "cxx");
  requireCompilable([...swift, ...cxx], selected, context.flags ?? []);
  context.isDebugOnly = !selected.some(isRelease);
  context.notes.push(...notes);
  context.tools = createToolchain(selected, context);
  const selectedSwift = swift.filter((job) => selected.includes(job));
  const files = cxx.map((job) => ({
    ...getCompileSettings(job, context.flags ?? []),
    source: job.sources[0] ?? "",
    cwd: job.directory,
    isExcluded: (file: string) => !job.leftOut && classifier.classifyFile(file) !== null,
  }));
  return [
    ...(selectedSwift.length > 0
      ? await createSwiftJobs(swift, selectedSwift, project, classifier, context)
      : []),
    ...createCxxJobs(files),
  ];
}
