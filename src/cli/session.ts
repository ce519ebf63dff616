import type { Writable } from "node:stream";
import type { WriteStream } from "node:tty";
import type { Spinner } from "yocto-spinner";
import { throwIfInterrupted } from "../base/interruption.ts";
import { escapeUnprintable } from "../render/plain-text.ts";

/** Delay before the spinner appears, so that it does not flicker on short runs. */
const PROGRESS_DELAY_MS = 600;

/**
 * Per-invocation state that all commands share: compiler flags, output streams, exit status, cancellation and
 * progress.
 */
export class Session {
  private readonly controller = new AbortController();
  interruptedBy: NodeJS.Signals | undefined;

  compilerFlags: string[] = [];
  exitStatus = 0;
  readonly stdout: Writable & Partial<Pick<WriteStream, "isTTY" | "columns">>;
  readonly stderr: Writable & Partial<Pick<WriteStream, "isTTY">>;

  constructor(
    stdout: Writable & Partial<Pick<WriteStream, "isTTY" | "columns">>,
    stderr: Writable & Partial<Pick<WriteStream, "isTTY">>,
  ) {
    this.stdout = stdout;
    this.stderr = stderr;
  }

  /** Writes `text` and a line break to standard error. */
  printDiagnostic(text: string): void {
    this.stderr.write(`${text}\n`);
  }

  /**
   * Runs `task` with a progress spinner. SIGINT, SIGTERM and SIGHUP abort its `signal`, so that it can clean
   * up.
   */
  async runTask<Result>(
    task: (controls: { signal: AbortSignal; onProgress: (step: string) => void }) => Promise<Result>,
  ): Promise<Result> {
    const signals = ["SIGINT", "SIGTERM", "SIGHUP"] as const;
    const interrupt = (signal: NodeJS.Signals): void => {
      this.interruptedBy = signal;
      this.controller.abort();
    };
    for (const signal of signals) process.on(signal, interrupt);

    let step = "Working";
    let spinner: Spinner | undefined;
    const createSpinner = this.stderr.isTTY ? (await import("yocto-spinner")).default : undefined;
    const timer = setTimeout(() => {
      spinner = createSpinner?.({ text: step, stream: this.stderr, handleSignals: false }).start();
    }, PROGRESS_DELAY_MS);
    const onProgress = (text: string): void => {
      step = escapeUnprintable(text);
      if (spinner) spinner.text = step;
    };
    try {
      const result = await task({ signal: this.controller.signal, onProgress });
      await throwIfInterrupted(this.controller.signal);
      return result;
    } finally {
      clearTimeout(timer);
      spinner?.stop();
      // Cancel any remaining work, such as a concurrent compile after another compile has failed.
      this.controller.abort();
      for (const signal of signals) process.off(signal, interrupt);
    }
  }
}
