import { normalize, resolve } from "node:path";
import { SilDispatchError } from "../base/errors.ts";
import { redactDefineValues } from "../base/redaction.ts";

export const OPTIMIZATION_FLAGS = new Set([
  "-O",
  "-Osize",
  "-Onone",
  "-Ounchecked",
  // clang's optimization levels
  ..."0123szg".split("").map((level) => `-O${level}`),
  "-wmo",
  "-whole-module-optimization",
]);

export const DEBUG_INFO_FLAGS = ["-Xllvm", "-sil-print-debuginfo"];

const OTHER_OUTPUT =
  /^-(?:o|c|S|output-file-map|typecheck|parse|dump-ast|print-ast|emit-(?:ir|irgen|bc|assembly|object|executable|library|sib|sibgen|module|module-path))$/;

/** One compiler argument. `-Xcc -DNAME` is the argument `-DNAME` with the forwarder `-Xcc`. */
export interface CompilerArgument {
  text: string;
  /** The flag that forwards `text` to another tool, or undefined if the compiler driver reads `text`. */
  forwarder: string | undefined;
  /** The command-line words: `forwarder`, if any, and `text`. */
  words: string[];
}

/** Pairs each forwarding flag of swiftc or clang in `flags`, such as `-Xcc`, with the argument that it forwards. */
export function parseArguments(flags: readonly string[]): CompilerArgument[] {
  const parsed: CompilerArgument[] = [];
  for (let index = 0; index < flags.length; index++) {
    const [text = "", next] = [flags[index], flags[index + 1]];
    if (next !== undefined && /^-(?:X[\w-]+|mllvm)$/.test(text)) {
      parsed.push({ text: next, forwarder: text, words: [text, next] });
      index++;
    } else parsed.push({ text, forwarder: undefined, words: [text] });
  }
  return parsed;
}

/** Returns `flags` without the forwarding flags, including nested ones as in `-Xcc -Xclang -Xcc -DNAME`. */
export function unwrapForwardedFlags(flags: readonly string[]): string[] {
  const unwrapped = parseArguments(flags).map(({ text }) => text);
  return unwrapped.length === flags.length ? unwrapped : unwrapForwardedFlags(unwrapped);
}

/** Returns the flags that the compiler driver reads, without those that it forwards to another tool. */
export function getDriverFlags(flags: readonly string[]): string[] {
  return parseArguments(flags).flatMap(({ text, forwarder }) => (forwarder ? [] : text));
}

/** Returns the effective optimization level, which is the last `-O…` driver flag in `flags`. */
export function getOptimizationLevel(flags: readonly string[]): string | undefined {
  return getDriverFlags(flags).findLast((flag) => /^-O\w*$/.test(flag));
}

export interface BuildMode {
  emit: "-emit-silgen" | "-emit-sil";
  isWholeModule: boolean;
  /** The user's flags, without `-emit-sil` and `-emit-silgen`. */
  flags: string[];
  title: string;
}

/**
 * Returns the SIL stage and build title that `userFlags` select. `-emit-silgen -O` prints unoptimized SIL, so an
 * optimization flag selects `-emit-sil`.
 */
export function getBuildMode(userFlags: readonly string[]): BuildMode {
  const driverFlags = getDriverFlags(userFlags);
  const unsupportedFlag = driverFlags.find((flag) => OTHER_OUTPUT.test(flag));
  if (unsupportedFlag) {
    throw new SilDispatchError(
      `The compiler flag ${unsupportedFlag} would replace the SIL that is needed. To keep the SIL, use --save-sil.`,
    );
  }
  const stage = driverFlags.findLast((flag) => flag === "-emit-sil" || flag === "-emit-silgen");
  const emit =
    stage ?? (driverFlags.some((flag) => OPTIMIZATION_FLAGS.has(flag)) ? "-emit-sil" : "-emit-silgen");
  const flags = userFlags.filter((flag) => flag !== "-emit-sil" && flag !== "-emit-silgen");
  const wholeModule = driverFlags.findLast((flag) =>
    /^-(?:wmo|(?:no-)?whole-module-optimization)$/.test(flag),
  );
  const redactedFlags = redactDefineValues(flags).join(" ");
  const title =
    emit === "-emit-silgen"
      ? `as written (SILGen)${redactedFlags && ` with ${redactedFlags}`}`
      : redactedFlags || "-Onone";
  return { emit, isWholeModule: wholeModule !== undefined && !wholeModule.startsWith("-no-"), flags, title };
}

export function splitOptimizationFlags(flags: readonly string[]): {
  optimization: string[];
  others: string[];
} {
  const isOptimization = ({ text, forwarder }: CompilerArgument): boolean =>
    !forwarder && OPTIMIZATION_FLAGS.has(text);
  const parsed = parseArguments(flags);
  return {
    optimization: parsed.filter(isOptimization).map(({ text }) => text),
    others: parsed.flatMap((argument) => (isOptimization(argument) ? [] : argument.words)),
  };
}

/** Returns true if `flags` contain an optimization flag or select a SIL stage. */
export function hasBuildModeFlag(flags: readonly string[]): boolean {
  return getDriverFlags(flags).some((flag) => OPTIMIZATION_FLAGS.has(flag) || flag.startsWith("-emit-sil"));
}

/**
 * Returns `path` in a form that is safe as a compiler argument. A compiler drops a leading `./`, and then reads
 * `-a.swift` as a flag and `@a.swift` as a response file.
 */
export function toPathArgument(path: string): string {
  const normalized = normalize(path);
  return /^[-@]/.test(normalized) ? resolve(normalized) : normalized;
}

/** Returns `flags` without optimization flags and `-emit-sil`, so that they select a SILGen build. */
export function getSilgenFlags(flags: readonly string[]): string[] {
  return splitOptimizationFlags(flags).others.filter((flag) => flag !== "-emit-sil");
}

/**
 * Keeps LLVM from merging functions that differ only in constants, such as the target of a cast. A merged function has
 * the source lines of one original, which would get the samples of all.
 */
export const PROGRAM_FLAGS = ["-Xllvm", "-swiftmergefunc-threshold=0"];
