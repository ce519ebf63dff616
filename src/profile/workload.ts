import type { BuildContext } from "../project/jobs.ts";
import type { ProgramRoot } from "../project/scope.ts";
import type { Toolchain } from "../project/toolchain.ts";
import type { ProgramCommand } from "./cpu-time.ts";

/** A program that is built, sampled and timed: the executable of `--run`, or the tests of `--test`. */
export interface Workload {
  /** A singular noun phrase for messages, such as `App` or `the test run`. */
  readonly name: string;
  /** The words that select this workload on a command line, such as `["--run", "App"]`. */
  readonly options: readonly string[];
  /** The modules that the program is built from. */
  readonly root: ProgramRoot;
  /** The flags that the program needs besides those of a release build. `build` adds them itself. */
  readonly compilerFlags: readonly string[];
  /** Throws if the program cannot be sampled on this machine. Builds nothing. */
  requireSampling(tools: Toolchain): Promise<void>;
  /**
   * Builds the program with the flags and the overlay of `context`, and returns its path in `outputDirectory`, which
   * no later build changes. Throws a `CompileError` if it does not compile.
   */
  build(outputDirectory: string, context: BuildContext): Promise<string>;
  /** Returns the command that runs `program`, a result of `build`. A failed test makes the command fail. */
  getCommand(program: string, context: BuildContext): Promise<ProgramCommand>;
  /** Removes from a run's standard output or error the text that varies regardless of the user's code. */
  normalizeOutput(text: string): string;
}
