import { resolve } from "node:path";
import { stripVTControlCharacters } from "node:util";
import { split } from "shlex";
import { SilDispatchError } from "../../../base/errors.ts";
import { forEachLine, LOG_PREFIX } from "../../../base/text.ts";
import { BuildStatusReader } from "./build-status.ts";
import { parseCommand, type BuildRecord, type Command, type LoggedTarget } from "./command.ts";

/** A prefix before a logged command: Xcode's built-in driver, or Ninja's progress counter. */
const COMMAND_PREFIX =
  /^(?:builtin-Swift(?:Driver|-Compilation(?:-Requirements)?) -- |\[\d+\/\d+\] (?:: && )?)/;
const MAY_COMPILE = / -(?:module-name|c) /;
const IN_TARGET = / \(in target '(.*)' from project '.*'\)$/;
const SOURCE_STEP = /^(?:SwiftCompile|CompileSwift) /;
const MAX_SAMPLE_SOURCES = 20;
/** The maximum lines of one command. A quoted argument can contain newlines. */
const MAX_COMMAND_LINES = 20;

/** Splits `text` into shell words. Returns undefined if a quote is unterminated. */
export function splitShellWords(text: string): string[] | undefined {
  try {
    return split(text);
  } catch {
    return undefined;
  }
}

/**
 * Collects the compiles from the output of xcodebuild or `swift build -v`. A step of Xcode's is:
 *
 *     SwiftDriver App normal arm64 com.apple.xcode.tools.swift.compiler (in target 'App' from project 'App')
 *         cd /Users/me/App
 *         builtin-SwiftDriver -- /…/swiftc -module-name App -O @/…/App.SwiftFileList …
 */
class LogReader {
  /** Keyed by directory and command text, because Xcode prints each command three times. */
  readonly commands = new Map<string, Command>();
  readonly graph: string[] = [];
  isClean = false;
  readonly statusReader = new BuildStatusReader();
  /** The log's format, used to explain a log that has no commands. */
  format: "raw" | "beautified" | "terse" | undefined;
  private readonly targets = new Map<string, LoggedTarget>();
  private target: LoggedTarget | undefined;
  private directory = resolve(".");
  private pendingLines: string[] = [];

  readLine(line: string): void {
    const text = stripVTControlCharacters(line).replace(LOG_PREFIX, "").trim();
    this.statusReader.readLine(text);
    const command = text.replace(COMMAND_PREFIX, "");
    const name = text.endsWith("')") ? IN_TARGET.exec(text)?.[1] : undefined;
    if (name !== undefined) this.startStep(name, text.replace(IN_TARGET, ""));
    else if (text.startsWith("cd ")) this.directory = resolve(splitShellWords(text)?.[1] ?? ".");
    else if (this.pendingLines.length > 0 || (MAY_COMPILE.test(command) && !command.startsWith("builtin-")))
      this.readCommand(command);
    else this.readOtherLine(text);
  }

  private startStep(name: string, step: string): void {
    const target = this.targets.getOrInsertComputed(name, () => ({
      name,
      sampleSources: [],
      isTestBundle: false,
    }));
    [this.target, this.pendingLines] = [target, []];
    target.isTestBundle ||= step.replaceAll("\\", "").endsWith(`/${name}.xctest`);
    if (SOURCE_STEP.test(step) && target.sampleSources.length < MAX_SAMPLE_SOURCES)
      target.sampleSources.push(
        ...(splitShellWords(step) ?? []).filter((word) => /^\/.*\.swift$/.test(word)),
      );
  }

  private readCommand(line: string): void {
    const lines = [...this.pendingLines, line];
    const text = lines.join("\n");
    const words = splitShellWords(text);
    const isContinued = !words && lines.length < MAX_COMMAND_LINES && /^\S*swiftc /.test(text);
    this.pendingLines = isContinued ? lines : [];
    const command = words && parseCommand(words, this.directory);
    if (!command) return;
    const logged = { ...command, target: this.target };
    this.commands.set(`${this.directory} ${text}`, logged);
    this.statusReader.readCommand(logged);
  }

  private readOtherLine(text: string): void {
    const graphTarget = /^Target '(.*)' in project '/.exec(text)?.[1];
    if (graphTarget !== undefined) this.graph.push(graphTarget);
    this.isClean ||= text.startsWith("** CLEAN SUCCEEDED");
    if (/^▸ |^\[[^\]/]+\] Compiling |^Build Succeeded/.test(text)) this.format = "beautified";
    else if (/^\[\d+\/\d+\] (?:Compiling|Emitting) /.test(text)) this.format ??= "terse";
    else if (/^\*\* [A-Z ]+ \*\*|^Build complete!|^Command line invocation:/.test(text))
      this.format ??= "raw";
  }
}

export const FULL_BUILD_HINT =
  "Log a whole release build, with one of:\n" +
  "  xcodebuild clean build -scheme NAME -configuration Release > build.log 2>&1\n" +
  "  swift package clean && swift build -c release -v > build.log 2>&1";

const NO_COMMAND_REASONS = {
  raw: "is of a build that compiled no Swift or C++, as an incremental build with nothing to do.",
  beautified:
    "went through xcbeautify or xcpretty, which drop the commands. Put `tee build.log` before them.",
  terse: "is of a swift build without -v, which prints no commands.",
  unknown: "contains no swiftc or C++ compiler command. Xcode's .xcactivitylog is not a text log.",
};

export async function readLog(
  chunks: AsyncIterable<string> | Iterable<string>,
  name: string,
): Promise<BuildRecord & { requireCommands: () => void }> {
  const reader = new LogReader();
  await forEachLine(chunks, name, (text, start, end) => reader.readLine(text.slice(start, end)));
  const { commands, graph, isClean, statusReader, format = "unknown" } = reader;
  return {
    commands: [...commands.values()],
    graph,
    isComplete: isClean,
    status: statusReader.getStatus(),
    requireCommands() {
      if (commands.size === 0)
        throw new SilDispatchError(`${name} ${NO_COMMAND_REASONS[format]}\n${FULL_BUILD_HINT}`);
    },
  };
}
