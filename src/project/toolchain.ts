import { basename, dirname, join, resolve } from "node:path";
import { SilDispatchError } from "../base/errors.ts";
import { isRegularFile } from "../base/paths.ts";
import { runProcess, type ProcessOptions, type ProcessResult } from "./run-process.ts";
import type { BuildOptions } from "./options.ts";

const INSTALL_HINT =
  "Install Swift from https://www.swift.org/install, or name a compiler with --swiftc or SWIFT_EXEC.\n" +
  "Saved SIL needs no compiler: sil-dispatch File.sil";

/** The Swift and C++ compilers of one build, and the other tools of their toolchain. */
export class Toolchain {
  readonly swiftc: string;
  private versionText: Promise<string | null> | undefined;

  private readonly clangProgram: string;
  private clangVersionText: Promise<string | null> | undefined;
  private readonly signal: AbortSignal | undefined;

  constructor({ swiftc, clang = "clang++", signal }: BuildOptions) {
    // A relative path is made absolute, because a job can have another working directory.
    const resolveProgram = (program: string): string =>
      basename(program) === program ? program : resolve(program);
    this.swiftc = resolveProgram(swiftc ?? (process.env["SWIFT_EXEC"] || "swiftc"));
    this.clangProgram = resolveProgram(clang);
    this.signal = signal;
  }

  /**
   * Returns the compiler's version, such as `Swift 6.0.3` or `Apple Swift 6.1`. With `isBlocking`, queries the
   * frontend, which responds three times faster than the driver.
   */
  getSwiftVersion(temporaryDirectory: string, isBlocking = false): Promise<string | null> {
    return (this.versionText ??= this.compile([...(isBlocking ? ["-frontend"] : []), "--version"], {
      temporaryDirectory,
    }).then(({ stdout, stderr }) => {
      const [, vendor = "", number] = /(Apple )?Swift version (\S+)/.exec(stdout + stderr) ?? [];
      return number === undefined ? null : `${vendor}Swift ${number}`;
    }));
  }

  async compile(args: readonly string[], options: ProcessOptions = {}): Promise<ProcessResult> {
    const result = await runProcess(this.swiftc, args, { ...options, signal: this.signal });
    if (result.startError === undefined) return result;
    const reason = result.startError === "ENOENT" ? "was not found" : `cannot be run (${result.startError})`;
    throw new SilDispatchError(`The Swift compiler ${this.swiftc} ${reason}.\n${INSTALL_HINT}`);
  }

  getClangVersion(temporaryDirectory: string): Promise<string | null> {
    return (this.clangVersionText ??= this.runClang(["--version"], { temporaryDirectory }).then(
      ({ stdout }) => /(?:Apple )?clang version \S+/.exec(stdout)?.[0].replace(" version", "") ?? null,
    ));
  }

  async runClang(args: readonly string[], options: ProcessOptions): Promise<ProcessResult> {
    const result = await runProcess(this.clangProgram, args, { ...options, signal: this.signal });
    if (result.startError === undefined) return result;
    throw new SilDispatchError(
      `The C++ compiler ${this.clangProgram} was not found or cannot be run. Install clang 15 or later, name one with --clang, or pass a saved .ll file.`,
    );
  }

  /** Runs another tool of the same toolchain, such as `swift`. */
  runSibling(tool: string, args: readonly string[], options: ProcessOptions = {}): Promise<ProcessResult> {
    const program = basename(this.swiftc) === this.swiftc ? tool : join(dirname(this.swiftc), tool);
    return runProcess(program, args, { ...options, signal: this.signal });
  }

  /** Runs an optional tool such as `llvm-symbolizer` from the toolchain, or from PATH if the toolchain lacks it. */
  runTool(tool: string, args: readonly string[], options: ProcessOptions = {}): Promise<ProcessResult> {
    return isRegularFile(join(dirname(this.swiftc), tool))
      ? this.runSibling(tool, args, options)
      : runProcess(tool, args, { ...options, signal: this.signal });
  }

  /**
   * Runs `program` where the programs that this toolchain builds can load its runtime. A toolchain that is confined
   * to its own file system provides a launcher for that, named `in-toolchain`.
   */
  async runProgram(
    program: string,
    args: readonly string[],
    options: ProcessOptions,
  ): Promise<ProcessResult> {
    const userOptions = { ...options, isUserProgram: true };
    const result = await this.runSibling("in-toolchain", [program, ...args], userOptions);
    return result.startError ? runProcess(program, args, { ...userOptions, signal: this.signal }) : result;
  }

  /**
   * Returns the demangled name of each of `symbols`, or undefined if no demangler is installed. `style` is
   * `--simplified` for the form in SIL comments, or `--compact` for full names.
   */
  demangleSwift(symbols: string[], style = "--simplified"): Promise<Map<string, string> | undefined> {
    return demangle(symbols, [
      (options) => this.runSibling("swift-demangle", [style], options),
      // macOS has only `swift demangle` on PATH.
      (options) => this.runSibling("swift", ["demangle", style], options),
    ]);
  }

  demangleCxx(symbols: string[]): Promise<Map<string, string> | undefined> {
    const demanglers = ["c++filt", "llvm-cxxfilt"].map(
      (program) => (options: ProcessOptions) =>
        runProcess(program, ["-n"], { ...options, signal: this.signal }),
    );
    return demangle(symbols, demanglers);
  }
}

/** Demangles all `symbols` in one process, with the first of `demanglers` that succeeds. */
async function demangle(
  symbols: string[],
  demanglers: ((options: ProcessOptions) => Promise<ProcessResult>)[],
): Promise<Map<string, string> | undefined> {
  if (symbols.length === 0) return new Map();
  for (const demangler of demanglers) {
    const { succeeded, stdout } = await demangler({ input: symbols.join("\n") });
    const names = stdout.split("\n");
    if (succeeded && names.length === symbols.length)
      return new Map(
        symbols.map((symbol, index) => [symbol, names[index] ?? symbol] as const).filter(([a, b]) => a !== b),
      );
  }
  return undefined;
}
