import { dirname, relative, sep } from "node:path";
import { CompileError } from "../base/errors.ts";
import { redactDiagnostics } from "../base/redaction.ts";
import type { CompileJob } from "./jobs.ts";
import type { ProcessResult } from "./run-process.ts";

const APPLE_MODULES =
  /^(?:\w+Kit|SwiftUI|Core\w+|Cocoa|Combine|Darwin|AVFoundation|QuartzCore|Metal|Security|os|OSLog|SwiftData)$/;

/** Shows every distinct error of most failures, and keeps the hint after them on screen. */
const MAX_DIAGNOSTIC_LINES = 200;

/** A line of a compiler crash's stack trace, which has no information about the user's code. */
const COMPILER_STACK_FRAME = /^(?: ?#\d+|\d+ +\S+) +0x[\da-f]{8}|^Stack dump without/;

function getMissingModuleHint(module: string): string {
  if (!APPLE_MODULES.test(module)) {
    return (
      `The compiler cannot find ${module}. Pass the directory that contains the built module after --, as in: -- -I path/to/modules\n` +
      "For a module of an SDK, pass -sdk and -target there."
    );
  }
  return (
    `${module} is part of Apple's SDKs. On a Mac, pass the SDK and the target after --:\n` +
    '  sil-dispatch File.swift -- -sdk "$(xcrun --sdk iphonesimulator --show-sdk-path)" -target arm64-apple-ios17.0-simulator'
  );
}

function getSdkHint(diagnostics: string): string | undefined {
  if (!diagnostics.includes("unable to load standard library")) return undefined;
  const sdk = process.env["SDKROOT"];
  return sdk
    ? `SDKROOT is ${sdk}, as in a Run Script phase of Xcode, and does not fit the target. ` +
        "Unset it, or pass a -target for that SDK after --."
    : 'On a Mac, a compiler that is named by its path gets no SDK. Pass one after --: -sdk "$(xcrun --show-sdk-path)"';
}

/** Returns the candidate module directories of `files`: the children of `Sources`, or else of `directory`. */
function listTargetDirectories(directory: string, files: string[]): string[] {
  const targets = files.flatMap((file) => {
    const parts = relative(directory, dirname(file)).split(sep);
    const length = parts.indexOf("Sources") + 2;
    return parts[0] === "" ? [] : [[directory.replace(/[\\/]$/, ""), ...parts.slice(0, length)].join(sep)];
  });
  return [...new Set(targets)];
}

function getMultipleModulesHint(
  diagnostics: string,
  directory: string | undefined,
  files: string[],
): string | undefined {
  const targets = directory === undefined ? [] : listTargetDirectories(directory, files);
  const missingModule = /no such module '(\w+)'/.exec(diagnostics)?.[1];
  const hasConflict = missingModule
    ? targets.some((target) => target.endsWith(sep + missingModule))
    : /used twice|invalid redeclaration|'main' attribute|not allowed at the top level/.test(diagnostics);
  if (targets.length < 2 || !hasConflict) return undefined;
  return `${directory} seems to contain more than one module. Pass one target's directory: ${targets.slice(0, 6).join(", ")}`;
}

export function formatDiagnostics({ stdout, stderr, exitDescription }: ProcessResult): string {
  const lines = redactDiagnostics(
    stderr.trim() || stdout.trim() || `The process printed nothing, and ended with ${exitDescription}.`,
  )
    .split("\n")
    .filter((line) => !COMPILER_STACK_FRAME.test(line));
  const start = Math.max(
    0,
    lines.findIndex((line) => line.includes("error: ")),
  );
  const hasEarlierWarning = lines.slice(0, start).some((line) => line.includes("warning: "));
  if (lines.length <= MAX_DIAGNOSTIC_LINES)
    return (hasEarlierWarning ? [...lines.slice(start), "", ...lines.slice(0, start)] : lines)
      .join("\n")
      .trimEnd();
  const shownLines = lines.slice(start, start + MAX_DIAGNOSTIC_LINES);
  return [...shownLines, `(${lines.length - shownLines.length} more lines)`].join("\n");
}

export function createCompileError(
  result: ProcessResult,
  { sources, directory, cache }: CompileJob,
): CompileError {
  const missingModule = /no such module '(\w+)/.exec(result.stderr)?.[1];
  const projectHint =
    cache && `${missingModule} is not among the dependencies that the build compiles for this module.`;
  const hint =
    getMultipleModulesHint(result.stderr, directory, sources) ??
    (missingModule ? (projectHint ?? getMissingModuleHint(missingModule)) : getSdkHint(result.stderr));
  return new CompileError(
    ["The compile failed.", formatDiagnostics(result), hint].filter(Boolean).join("\n\n"),
  );
}
