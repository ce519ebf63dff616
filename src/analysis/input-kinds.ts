// The driver and the compiler for each kind of input. Each is loaded on use, so that a run starts sooner.
import type { Input } from "../project/input.ts";
import type { CompileResult, CompileJob, Driver, Language, BuildContext } from "../project/jobs.ts";

interface InputKind {
  /** Undefined where each job has its own. */
  language?: Language;
  releaseFlags: string[];
  loadDriver: () => Promise<Driver>;
}

const WHOLE_MODULE = ["-O", "-wmo"];
/** Runs the optimizer with the project's own settings. */
const AS_BUILT = ["-emit-sil"];

const loadSavedOutput = async (): Promise<Driver> =>
  (await import("../project/drivers/saved.ts")).planSavedOutput;

export const INPUT_KINDS: Record<Input["kind"], InputKind> = {
  swift: {
    language: "swift",
    releaseFlags: WHOLE_MODULE,
    loadDriver: async () => (await import("../project/drivers/files.ts")).planSwiftFiles,
  },
  package: {
    language: "swift",
    releaseFlags: WHOLE_MODULE,
    loadDriver: async () => (await import("../project/drivers/swiftpm/driver.ts")).planSwiftPackage,
  },
  xcode: {
    releaseFlags: AS_BUILT,
    loadDriver: async () => (await import("../project/drivers/xcode.ts")).planXcodeProject,
  },
  commands: {
    releaseFlags: AS_BUILT,
    loadDriver: async () => (await import("../project/drivers/replay/driver.ts")).planLoggedCommands,
  },
  cxx: {
    language: "cxx",
    releaseFlags: ["-O2"],
    loadDriver: async () => (await import("../project/drivers/files.ts")).planCxxFiles,
  },
  sil: { language: "swift", releaseFlags: [], loadDriver: loadSavedOutput },
  llvm: { language: "cxx", releaseFlags: [], loadDriver: loadSavedOutput },
};

/** Runs the compiler of `job`. `imported` holds the results of the jobs of its imports. */
export async function compileJob(
  job: CompileJob,
  run: BuildContext,
  imported: CompileResult[],
): Promise<CompileResult> {
  return job.language === "swift"
    ? (await import("../project/compile-swift.ts")).compileSwift(job, run, imported)
    : (await import("../project/compile-cxx.ts")).compileCxx(job, run);
}
