import { killTree } from "./kill-tree.ts";

export interface ProcessOptions {
  /** Aborting kills the process and all of its descendants. */
  signal?: AbortSignal | undefined;
  cwd?: string | undefined;
  /** The process's `TMPDIR`, so that its temporary files are removed with this tool's even if it is killed. */
  temporaryDirectory?: string;
  /** Overrides of the inherited environment. An undefined value unsets the variable. */
  env?: Record<string, string | undefined>;
  input?: string;
  inputFile?: string;
  inheritsInput?: boolean;
  /** Redirects the process's stdout and stderr to this process's stderr. */
  redirectsToStderr?: boolean;
  /** Marks a user's program, which inherits `SWIFT_EXEC` too. */
  isUserProgram?: boolean;
  /** Consumes stdout as a stream, for output that is too large to buffer. */
  readOutput?: (chunks: AsyncIterable<string>) => Promise<void>;
  /** Called with each chunk of stdout. */
  onOutput?: (text: string) => void;
}

export interface ProcessResult {
  succeeded: boolean;
  /** The system's error code, such as ENOENT, when the program could not be started. */
  startError: string | undefined;
  /** The exit status or signal as text, for the error message of a process with no output. */
  exitDescription: string;
  status: number | undefined;
  stdout: string;
  stderr: string;
}

/** Runs `program` with `args`, without a shell. A failure is reported in the result, and only an abort throws. */
export async function runProcess(
  program: string,
  args: readonly string[],
  options: ProcessOptions = {},
): Promise<ProcessResult> {
  const { signal, cwd, temporaryDirectory, input = "", inputFile, onOutput, readOutput } = options;
  const { execa } = await import("execa");
  signal?.throwIfAborted();
  // In its own process group, the child does not receive Ctrl-C, so it stays alive until its descendants are
  // enumerated.
  const isDetached = signal !== undefined && process.platform !== "win32";
  const child = execa(program, args, {
    reject: false,
    detached: isDetached,
    maxBuffer: 500_000_000,
    buffer: { stdout: !readOutput },
    ...(options.inheritsInput ? { stdin: "inherit" } : inputFile === undefined ? { input } : { inputFile }),
    ...(options.redirectsToStderr ? { stdout: 2, stderr: 2 } : {}),
    ...(cwd === undefined ? {} : { cwd }),
    // SWIFT_EXEC is unset because it has already selected the toolchain, whose SwiftPM locates its own compiler.
    env: {
      ...(options.isUserProgram ? {} : { SWIFT_EXEC: undefined }),
      ...(temporaryDirectory === undefined ? {} : { TMPDIR: temporaryDirectory }),
      ...options.env,
    },
  });
  const killChild = (): unknown =>
    child.pid !== undefined && child.nodeChildProcess.exitCode === null && killTree(child.pid);
  signal?.addEventListener("abort", killChild);
  if (onOutput) child.stdout?.on("data", (data: Buffer) => onOutput(data.toString()));
  try {
    if (child.stdout) await readOutput?.(child.stdout.setEncoding("utf8"));
  } catch (error) {
    killChild();
    throw error;
  } finally {
    await child;
    signal?.removeEventListener("abort", killChild);
    signal?.throwIfAborted();
  }
  const result = await child;
  return {
    succeeded: !result.failed,
    startError: result.exitCode === undefined && result.signal === undefined ? result.code : undefined,
    exitDescription: result.signal ? `signal ${result.signal}` : `exit status ${result.exitCode}`,
    status: result.exitCode,
    stdout: String(result.stdout ?? ""),
    stderr: String(result.stderr ?? ""),
  };
}
