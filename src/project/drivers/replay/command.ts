import { basename } from "node:path";
import type { Language } from "../../jobs.ts";
import { CXX_SOURCE } from "../../input.ts";
import type { ExclusionReason } from "../../../model/schemas/jobs.ts";

/** One compiler invocation from a build log or a compilation database. */
export interface Command {
  language: Language;
  directory: string;
  compiler: string;
  args: string[];
  /** The command's target, if the command is from an Xcode log. */
  target?: LoggedTarget | undefined;
}

export interface LoggedTarget {
  name: string;
  /** A sample of the target's sources, used to classify the target when its file list is on another machine. */
  sampleSources: string[];
  isTestBundle: boolean;
}

/** The parsed contents of a build log or a compilation database. */
export interface BuildRecord {
  commands: Command[];
  /** The targets of Xcode's dependency graph, which it prints from version 15. */
  graph: string[];
  /** False if the build may be incremental, so that up-to-date modules have no command. */
  isComplete: boolean;
  status: BuildStatus;
}

const LAUNCHER = /^(?:s?ccache|distcc|icecc|buildcache)$/;
const SWIFT_COMPILER = /^swiftc(?:-[\d.]+)?(?:\.exe)?$/;
const C_COMPILER = /^(?:[\w.]+-)*(?:clang(?:\+\+)?|g\+\+|gcc|c\+\+|cc)(?:-[\w.]+)?(?:\.exe)?$/;

export const isClang = (compiler: string): boolean =>
  /^clang(?:\+\+)?(?:-[\d.]+)?(?:\.exe)?$/.test(basename(compiler));

/**
 * Returns the command in `words` if it compiles a Swift module or a C++ file. Returns undefined for a link, a
 * manifest compile or another program.
 */
export function parseCommand(words: string[], directory: string): Command | undefined {
  const [compiler = "", ...rest] = words.slice(words.findIndex((word) => !LAUNCHER.test(basename(word))));
  // CMake writes `compile && :`. Words after a shell operator are not compiler arguments.
  const end = rest.findIndex((word) => /^(?:&&|\|\|?|;|\d?>.*)$/.test(word));
  const args = end === -1 ? rest : rest.slice(0, end);
  const hasArgument = (flag: RegExp): boolean => args.some((arg) => flag.test(arg));
  if (SWIFT_COMPILER.test(basename(compiler))) {
    // CMake may compile and link in one command.
    const compiles =
      hasArgument(/^-(?:c|emit-object)$/) ||
      (hasArgument(/^-emit-(?:executable|library)$/) && hasArgument(/\.swift$/));
    return compiles && hasArgument(/^-module-name$/)
      ? { language: "swift", directory: directory, compiler, args }
      : undefined;
  }
  const isCxx =
    C_COMPILER.test(basename(compiler)) &&
    hasArgument(/^-c$/) &&
    hasArgument(CXX_SOURCE) &&
    !hasArgument(/^-cc1$/);
  return isCxx ? { language: "cxx", directory: directory, compiler, args } : undefined;
}

/** A command that is parsed into the sources and analysis flags of one Swift module or C++ file. */
export interface ReplayJob extends Command {
  module: string | null;
  flags: string[];
  sources: string[];
  /** The path of a response file that the command names and that does not exist. */
  missingResponseFile: string | undefined;
  triple: string | undefined;
  isWholeModule: boolean;
  leftOut: ExclusionReason | undefined;
}

export type BuildStatus = "succeeded" | "failed" | "unfinished";
