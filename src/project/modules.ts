import { basename, join } from "node:path";
import { hashValues } from "./cache/content.ts";
import { removeOtherType } from "./cache/entries.ts";
import { removeStaleClangModules } from "./cache/products.ts";
import { getSilgenFlags, getBuildMode, DEBUG_INFO_FLAGS, getOptimizationLevel } from "./flags.ts";
import { resolveSourcePath, type CompileJob, type BuildContext } from "./jobs.ts";

/** How a project compiles one of its Swift modules. */
export interface ModuleCommand extends Pick<CompileJob, "sources" | "flags" | "cwd" | "title"> {
  name: string;
  isWholeModule: boolean;
  imports: () => ModuleCommand[];
}

export interface Project extends Pick<CompileJob, "formatRecordedFlag"> {
  /** The project's cache directory. */
  root: string;
  moduleCache: string;
  modules: ModuleCommand[];
  isGenerated: (file: string) => boolean;
}

/** Skips non-inlinable function bodies. An importer cannot see them, and type-checking them is most of a compile. */
const SKIP_BODIES = ["-Xfrontend", "-experimental-skip-non-inlinable-function-bodies-without-types"];

/**
 * Disables SIL verification, which takes a tenth of the time of a compiler built with assertions, as most Linux ones
 * are.
 */
const SKIP_SIL_VERIFICATION = ["-Xfrontend", "-sil-verify-none"];

/**
 * Returns one SIL job for each of `selected`, linked to the jobs of its imports. No object code is generated. An
 * optimized compile also emits the module file. A SILGen compile cannot, so a second, faster job emits it.
 */
export function createModuleJobs(
  selected: ModuleCommand[],
  project: Project,
  context: BuildContext,
): CompileJob[] {
  const { root, moduleCache, modules, isGenerated, formatRecordedFlag } = project;
  const products = join(root, "products");
  for (const directory of [products, moduleCache]) removeOtherType(directory, "directory");
  const beforeCompile = (): Promise<void> =>
    context.runOnce(`headers ${root}`, () => removeStaleClangModules(products, moduleCache));
  const inputHashes = new Map<string, string>();
  const { emit } = getBuildMode(context.flags ?? []);
  const sourcesByModule = new Map(
    modules.map((module) => [module, module.sources.map((file) => resolveSourcePath(context, file))]),
  );
  const moduleByFile = new Map(
    [...sourcesByModule].flatMap(([module, files]) => files.map((file) => [file, module])),
  );
  const emitsSilAndModule = (module: ModuleCommand): boolean =>
    emit === "-emit-sil" && module.isWholeModule && selected.includes(module);
  const [silJobs, importJobs] = [new Map<ModuleCommand, CompileJob>(), new Map<ModuleCommand, CompileJob>()];
  const overlayJobs = new Set<CompileJob>();

  function createJob(module: ModuleCommand, role: string, flags: string[], outputs: string[]): CompileJob {
    const { name, cwd, title } = module;
    const sources = sourcesByModule.get(module) ?? [];
    const imports = module.imports().map(getImportJob);
    const isChanged =
      sources.some((file, index) => file !== module.sources[index]) ||
      imports.some((job) => overlayJobs.has(job));
    const level = getOptimizationLevel(module.flags);
    const variant = hashValues(emit, level, module.isWholeModule, getSilgenFlags(context.flags ?? []));
    const directory = join((isChanged && context.overlay?.directory) || products, variant, `${name}.${role}`);
    const job: CompileJob = {
      language: "swift",
      module: name,
      sources,
      flags,
      cwd,
      title,
      outputs,
      imports,
      cache: {
        root,
        beforeCompile,
        inputHashes,
        directory: directory,
        writesModule: outputs.length === 0 || emitsSilAndModule(module),
      },
      formatRecordedFlag,
      isExcluded: (file) => isGenerated(file) || (moduleByFile.get(file) ?? module) !== module,
    };
    if (isChanged) overlayJobs.add(job);
    return job;
  }

  function getSilJob(module: ModuleCommand): CompileJob {
    const { name, sources, flags, isWholeModule } = module;
    const outputs = isWholeModule ? [name] : sources.map((file) => `${name}-${basename(file, ".swift")}`);
    const files = outputs.map((output) => `${output}.sil`);
    return silJobs.getOrInsertComputed(module, () =>
      createJob(module, "sil", [emit, ...flags, ...SKIP_SIL_VERIFICATION, ...DEBUG_INFO_FLAGS], files),
    );
  }

  function getImportJob(module: ModuleCommand): CompileJob {
    if (emitsSilAndModule(module)) return getSilJob(module);
    const flags = [
      "-emit-module",
      ...module.flags,
      // Only a whole-module build shares bodies that are not marked inlinable.
      ...(module.isWholeModule ? [] : ["-wmo", "-disable-cmo"]),
      ...(emit === "-emit-silgen" ? SKIP_BODIES : []),
    ];
    return importJobs.getOrInsertComputed(module, () => createJob(module, "module", flags, []));
  }

  return selected.map(getSilJob);
}
