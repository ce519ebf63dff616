import { createWriteStream, existsSync } from "node:fs";
import type { Writable } from "node:stream";
import { pipeline } from "node:stream/promises";
import { wrapFileError, SilDispatchError } from "../base/errors.ts";
import { isRegularFile, getRealPath } from "../base/paths.ts";
import { requireReplaceable, writeAtomically } from "../base/write-atomically.ts";

const WRITE_BATCH_LENGTH = 1 << 16;

/** Matches the source and build files of Swift and C++ projects, and of languages commonly used with them. */
const SOURCE_FILE_PATTERN = new RegExp(
  "\\.(?:swift|swiftinterface|gyb|sil|ll|[ch](?:c|h|p|pp|xx|\\+\\+)?|c(?:pp|xx|c)m|ixx|mm?|pch|in[cl]|[it]pp|tcc|def|" +
    "modulemap|apinotes|metal|cuh?|s|asm|pbxproj|xcconfig|plist|resolved|podspec|cmake|py|rb|sh|rs|go|java|kts?|[cm]?[jt]sx?)$" +
    "|[\\\\/](?:CMakeLists\\.txt|Makefile)$",
  "i",
);

/**
 * Throws if `output` would overwrite one of `inputs` or a source file, as the typo `--output *.swift` would.
 */
export function checkOutputPath(output: string | undefined, inputs: string[]): void {
  if (output === undefined || !existsSync(output)) return;
  const path = getRealPath(output);
  const isInput = inputs.some((input) => getRealPath(input) === path);
  if (isInput || SOURCE_FILE_PATTERN.test(output) || SOURCE_FILE_PATTERN.test(path)) {
    throw new SilDispatchError(
      `--output would overwrite ${output}, which is ${isInput ? "an input" : "source code"}.`,
    );
  }
  requireReplaceable(output);
}

function* batchLines(lines: Iterable<string>): Generator<string> {
  let batch = "";
  for (const line of lines) {
    batch += `${line}\n`;
    if (batch.length < WRITE_BATCH_LENGTH) continue;
    yield batch;
    batch = "";
  }
  yield batch;
}

export async function writeLines(
  lines: Iterable<string>,
  file: string | undefined,
  stdout: Writable,
): Promise<void> {
  try {
    if (file === undefined) await pipeline(batchLines(lines), stdout, { end: false });
    // A device or a pipe, such as /dev/stdout, is written directly, because an atomic rename would replace
    // it.
    else if (/^\/dev\/(?:std|fd\/)/.test(file) || (existsSync(file) && !isRegularFile(file)))
      await pipeline(batchLines(lines), createWriteStream(file));
    else await writeAtomically(file, batchLines(lines));
  } catch (error) {
    // EPIPE means that the reader closed the pipe, as `| head` does, which is not an error.
    if (error instanceof Error && "code" in error && error.code === "EPIPE") return;
    throw wrapFileError("write", file ?? "standard output", error);
  }
}
