// Determines from a log whether its build succeeded.
import type { Command, BuildStatus } from "./command.ts";

const FAILURE_LINES = [
  // xcodebuild
  /^\*\* [A-Z -]+ (?:FAILED|INTERRUPTED|CANCELL?ED) \*\*|^The following build commands failed:|^xcodebuild: error:/,
  // SwiftPM
  /^error: (?:fatalError|build |cancel|interrupt|terminated\()|^Build (?:failed|cancell?ed|interrupted)\b/i,
  // Ninja
  /^FAILED: |^(?:ninja|samu): (?:build stopped|error|fatal|job failed|subcommand)/,
  // GNU make and BSD make. An ignored error has no asterisks in GNU make, and a suffix in BSD make.
  /^[\w.-]*make(?:\.exe)?(?:\[\d+\])?: (?:\*\*\* (?!Warning).*(?<!\(ignored\))$|Target .* not remade|stopped )/,
  /^\*\*\* (?:\[.*\] )?(?:Error code|Signal) \d+(?: \(continuing\))?$/,
];

/** An error line that a script can also print in a successful build, so a later success line overrides it. */
const ERROR_LINE =
  /^(?:\S.*:\d+: |[\w+.-]+: )?(?:fatal )?error: |^Command \w+ failed with a nonzero exit code|^(?:Killed|Terminated)(?:: \d+)?$|^\^C/;

const XCODE_SUCCESS = /^\*\* (?!CLEAN )[A-Z -]+ SUCCEEDED \*\*/;
const SWIFTPM_SUCCESS = /^(?:\[\d+\/\d+\] )?(?:Build|Compilation)(?: of .*)? complete!/;

/**
 * A tool reports failure on standard error, and a killed tool reports nothing. So where a tool
 * prints its success or progress on standard output, a log without that line is unfinished.
 */
export class BuildStatusReader {
  private hasFailed = false;
  private hasError = false;
  private isXcodePending = false;
  private isSwiftpmPending = false;
  private isNinjaPending = false;
  /** The highest percentage that CMake's Makefiles have printed. */
  private percentage: number | undefined;
  private readonly pendingCMakeTargets = new Set<string>();

  readLine(text: string): void {
    this.hasFailed ||= FAILURE_LINES.some((pattern) => pattern.test(text));
    this.hasError ||= ERROR_LINE.test(text);
    this.readProgress(text);
    const isXcodeSuccess = XCODE_SUCCESS.test(text);
    if (isXcodeSuccess) this.isXcodePending = false;
    // SwiftPM's progress has the same format as Ninja's.
    if (isXcodeSuccess || SWIFTPM_SUCCESS.test(text))
      this.hasError = this.isSwiftpmPending = this.isNinjaPending = false;
  }

  readCommand({ target, args }: Command): void {
    if (target) this.isXcodePending = true;
    else if (args.some((arg) => /^(?:-D)?SWIFT_PACKAGE(?:=1)?$/.test(arg))) this.isSwiftpmPending = true;
  }

  private readProgress(text: string): void {
    const [, finishedCount, totalCount] = /^\[(\d+)\/(\d+)\] /.exec(text) ?? [];
    if (finishedCount !== undefined) this.isNinjaPending = finishedCount !== totalCount;
    const [, percentage, step = ""] = /^\[ *(\d+)%\] (.*)/.exec(text) ?? [];
    if (percentage === undefined) return;
    this.percentage = Math.max(this.percentage ?? 0, Number(percentage));
    const startedTarget = /^Building .*CMakeFiles\/([^/]+)\.dir\//.exec(step)?.[1];
    if (startedTarget !== undefined) this.pendingCMakeTargets.add(startedTarget);
    this.pendingCMakeTargets.delete(/^Built target (.*)/.exec(step)?.[1] ?? "");
  }

  getStatus(): BuildStatus {
    if (this.hasFailed || this.hasError) return "failed";
    const isCMakePending = (this.percentage ?? 100) < 100 || this.pendingCMakeTargets.size > 0;
    const isPending = this.isXcodePending || this.isSwiftpmPending || this.isNinjaPending || isCMakePending;
    return isPending ? "unfinished" : "succeeded";
  }
}
