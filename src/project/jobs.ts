import { toOriginalPath, type Mirror } from "../base/mirror.ts";
import { getDisplayPath, getRealPath } from "../base/paths.ts";
import { getInputName, STANDARD_INPUT } from "../base/text.ts";
import type { Build } from "../model/schemas/report.ts";
import type { SourceOverlay } from "./overlay.ts";
import type { Input } from "./input.ts";
import type { Toolchain } from "./toolchain.ts";
import type { BuildOptions } from "./options.ts";
import type { ExtraScope, SourcePackage } from "./scope.ts";

/** The options and the mutable state of a build in progress. */
export interface BuildContext extends BuildOptions {
  /** The build configuration. Undefined means release. */
  configuration?: "debug" | undefined;
  /** Whether to compile a package's test targets too. */
  includesTests?: boolean | undefined;
  /** Whether to omit the modules of local path dependencies, for a baseline that does not cover them. */
  excludesPathPackages?: boolean | undefined;
  scope?: ExtraScope | undefined;
  overlay?: SourceOverlay | undefined;
  /** The only language to compile, if the input has both Swift and C++. */
  language?: Language | undefined;
  /** The compilers and other tools. A driver replaces this value if the input specifies its own compilers. */
  tools: Toolchain;
  /**
   * Returns the build's temporary directory, which is created on first use and removed after the compiler output
   * is read.
   */
  getTemporaryDirectory: () => Promise<string>;
  /** Runs `task` once per `key` across all builds of a command, and returns the memoized result. */
  runOnce: <Result>(key: string, task: () => Promise<Result>) => Promise<Result>;
  /** The directories whose files are compiled from a copy in the cache. Drivers append to this array. */
  mirrors: Mirror[];
  /** The packages of the analyzed modules, unless `targets` narrows the build. Drivers append to this array. */
  packages: SourcePackage[];
  /** The names of the project's test modules. Drivers append to this array. */
  testModules: string[];
  /** Set by a driver if the input is a debug build's commands, which cannot be optimized. */
  isDebugOnly?: boolean;
  /** Notes for the report. Drivers and compile steps append to this array. */
  notes: string[];
  /** The reasons why the compile jobs may not cover all of the user's code. */
  incompleteReasons: string[];
}

export type Language = "swift" | "cxx";

/** One compiler invocation. */
export interface CompileJob {
  language: Language;
  module: string | null;
  sources: string[];
  /** The compiler arguments, excluding the source files and the output options. */
  flags: string[];
  /** The compiler's working directory. Defaults to the current directory. */
  cwd?: string | undefined;
  title: string;
  /**
   * The output file names: one for the module, one per source file, or none for a module that is compiled only to
   * be imported.
   */
  outputs: string[];
  /** The input directory from the command line, used in the hint for a failed compilation. */
  directory?: string | undefined;
  /** The jobs that produce the modules that this job imports. */
  imports?: CompileJob[];
  /**
   * Where this job's output is cached between runs. `directory` is inside `root`, the project's cache directory,
   * except in an overlay build.
   */
  cache?: {
    root: string;
    directory: string;
    writesModule: boolean;
    /** Runs on a cache miss, before the compiler starts. */
    beforeCompile: () => Promise<void>;
    /** The current hashes of input files, by path. The jobs of one build share it. */
    inputHashes: Map<string, string>;
  };
  /** Returns `flag` as the report records it, without machine-specific paths. */
  formatRecordedFlag?: ((flag: string) => string) | undefined;
  /** Returns whether `file` belongs to a dependency or is generated, and so is not user code. */
  isExcluded?: (file: string) => boolean;
}

/** The result of a `CompileJob`. */
export interface CompileResult {
  units: Unit[];
  /** The module search directories and the flags that are needed to import the compiled module. */
  importerOptions?: { directories: string[]; flags: string[] };
}

/** One file of compiler output. */
export interface Unit {
  path: string;
  /** Details of the compilation. Absent if the user supplied saved compiler output. */
  compiled?: {
    build: Omit<Build, "stage">;
    /** The user's files that the compiler read. */
    sourceFiles: string[];
    /** The content hash of the file at `path`, if that file is in the cache. */
    contentHash?: string | undefined;
    isExcluded?: ((file: string) => boolean) | undefined;
  };
}

/** Converts one kind of `input` into compile jobs, or into units if the compiler output already exists. */
export type Driver = (input: Input, run: BuildContext) => Promise<(CompileJob | Unit)[]>;

/**
 * Returns the report's `Build` entry for a unit. `defaults` supplies the fields that `compiled.build` lacks, which
 * is all of them for saved output.
 */
export function createBuild(
  { path, compiled }: Unit,
  defaults: Pick<Build, "module" | "stage" | "title">,
): Build {
  const { module, stage, title } = defaults;
  const sil = path === STANDARD_INPUT ? STANDARD_INPUT : getDisplayPath(path);
  return { module, stage, compiler: null, flags: [], sources: [], sil, title, ...compiled?.build };
}

export function getUnitName({ path, compiled }: Unit): string {
  return getInputName(compiled?.build.sil ?? path);
}

/** Returns the path to compile for `file`: its copy in the overlay if there is one, and otherwise `file`. */
export function resolveSourcePath(
  { overlay, mirrors }: Pick<BuildContext, "overlay" | "mirrors">,
  file: string,
): string {
  return (overlay && overlay.copies.get(getRealPath(toOriginalPath(mirrors, file)))) ?? file;
}
