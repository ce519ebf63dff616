import { realpath } from "node:fs/promises";
import { join } from "node:path";
import { SilDispatchError } from "../../../base/errors.ts";
import { getDisplayPath, getRealPath } from "../../../base/paths.ts";
import { redactDefineValues } from "../../../base/redaction.ts";
import { openCacheDirectory } from "../../cache/directories.ts";
import { getBuildMode, getOptimizationLevel, splitOptimizationFlags } from "../../flags.ts";
import type { CompileJob, Driver, BuildContext } from "../../jobs.ts";
import { createModuleJobs, type ModuleCommand, type Project } from "../../modules.ts";
import { getAnalysisFlags } from "../../swift-arguments.ts";
import { getLevelOverride, PackageBuild, createSwiftpmError } from "./build-package.ts";
import { isGenerated, getPlan, listImports, type SwiftCommand } from "./plan.ts";
import { listPrerequisites, buildPrerequisites } from "./prerequisites.ts";
import { prepareScratch } from "./scratch.ts";
import { addImports, selectCommands } from "./select-commands.ts";
import { selectModules } from "./targets.ts";
import { discardProducts } from "./stale-build.ts";
import type { ProcessResult } from "../../run-process.ts";
import { hashEditedManifests } from "./vfs-overlay.ts";
import { warmModuleCache } from "./warm-up.ts";

/**
 * The optimization level used for planning. Each analysis substitutes its own level, so one plan serves all.
 * `-Onone` makes SwiftPM's prerequisite builds fastest.
 */
const PLANNED_LEVEL = "-Onone";

/** Returns jobs from the commands of a full `swift build -v`, for a SwiftPM that writes no plan. */
async function createJobsWithoutPlan(build: PackageBuild, context: BuildContext): Promise<CompileJob[]> {
  const { createJobsFromBuild } = await import("../replay/captured-build.ts");
  const { root, cache } = build;
  const runVerboseBuild = async (isClean: boolean): Promise<ProcessResult> => {
    if (isClean) await discardProducts(cache.scratch);
    return build.build(["-v"], []);
  };
  const capturedBuild = {
    root,
    cacheDirectory: cache.directory,
    run: runVerboseBuild,
    createError: createSwiftpmError,
  };
  // Use the selected compiler, even if SwiftPM logs it under another path.
  return createJobsFromBuild(capturedBuild, { ...context, swiftc: context.tools.swiftc });
}

/** The driver for a Swift package. Returns one job for each selected module, from SwiftPM's build plan. */
export const planSwiftPackage: Driver = async ({ directory = "." }, context) => {
  const mode = getBuildMode(context.flags ?? []);
  const { others } = splitOptimizationFlags(mode.flags);
  const isSilgen = mode.emit === "-emit-silgen";
  const level = isSilgen ? "-Onone" : (getOptimizationLevel(mode.flags) ?? "-O");
  const root = await realpath(directory);
  const compiler = await context.tools.getSwiftVersion(await context.getTemporaryDirectory(), true);
  const cacheDirectory = await openCacheDirectory(
    root,
    [context.tools.swiftc, compiler, others, context.configuration, ...hashEditedManifests(context)],
    context,
  );
  const cache = await context.runOnce(`scratch ${cacheDirectory}`, () =>
    prepareScratch(root, cacheDirectory),
  );
  const build = new PackageBuild(context, root, cache, [PLANNED_LEVEL, ...others]);
  context.onProgress?.("Planning the package");
  const moduleCache = join(cacheDirectory, "ModuleCache");
  const plan = await context.runOnce(`plan ${cacheDirectory}`, async () => {
    const planned = getPlan(build);
    await Promise.allSettled([planned, warmModuleCache(root, moduleCache, level, context)]);
    return planned;
  });
  context.mirrors.push(...cache.mirrors);
  const names = selectModules(plan.manifest, context.targets ?? [], context.includesTests);
  if (!plan.commands) return createJobsWithoutPlan(new PackageBuild(context, root, cache, others), context);

  const releaseTitle = `release build, ${redactDefineValues([level, ...others]).join(" ")}`;
  const modules = new Map<SwiftCommand, ModuleCommand>();
  for (const command of plan.commands) {
    const { moduleName: name, sources, otherArguments, importPath, isLibrary } = command;
    const moduleFlags = getAnalysisFlags(
      otherArguments.toSpliced(otherArguments.lastIndexOf(PLANNED_LEVEL), 1, ...getLevelOverride(level)),
      moduleCache,
    );
    const library = isLibrary && !moduleFlags.includes("-parse-as-library") ? ["-parse-as-library"] : [];
    modules.set(command, {
      name,
      sources,
      flags: [...moduleFlags, "-wmo", "-module-name", name, "-I", importPath, ...library],
      title: isSilgen ? mode.title : releaseTitle,
      isWholeModule: true,
      imports: () => listImports(command, plan).flatMap((other) => modules.get(other) ?? []),
    });
  }
  const selected = selectCommands(names, plan, cache, context).sort((a, b) =>
    a.moduleName < b.moduleName ? -1 : 1,
  );
  if (selected.length === 0)
    throw new SilDispatchError("The package has no Swift library or executable target to analyze.");

  const prerequisites = listPrerequisites(addImports(selected, plan), plan, cache.scratch);
  await context.runOnce(`build ${cacheDirectory} ${JSON.stringify(prerequisites)}`, () =>
    buildPrerequisites(build, prerequisites, plan),
  );

  const generated = new Map<string, boolean>();
  const project: Project = {
    root: cacheDirectory,
    moduleCache,
    modules: [...modules.values()],
    isGenerated: (file: string) =>
      generated.getOrInsertComputed(file, () => isGenerated(cache.scratch, getRealPath(file))),
    formatRecordedFlag: (flag: string) =>
      flag.replace(cacheDirectory, "<cache>").replace(root, getDisplayPath(root)),
  };
  return createModuleJobs(
    selected.flatMap((command) => modules.get(command) ?? []),
    project,
    context,
  );
};
