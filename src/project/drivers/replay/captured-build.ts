import { existsSync } from "node:fs";
import { rm } from "node:fs/promises";
import { join } from "node:path";
import { findPaths } from "../../../base/glob.ts";
import { SilDispatchError } from "../../../base/errors.ts";
import { hashValues, getFileState } from "../../cache/content.ts";
import { isPossibleCacheDamage } from "../../cache/damage.ts";
import { readRecord, writeRecord } from "../../cache/records.ts";
import type { CompileJob, BuildContext } from "../../jobs.ts";
import type { ProcessResult } from "../../run-process.ts";
import type { Command } from "./command.ts";
import { createReplayJobs } from "./jobs.ts";
import { readLog } from "./log.ts";
import { selectReplayJobs, parseReplayJob } from "./select-jobs.ts";

/** A build that this tool runs in order to capture its compile commands. */
interface CapturedBuild {
  /** The project's directory. */
  root: string;
  /** The project's cache directory. */
  cacheDirectory: string;
  run: (isClean: boolean) => Promise<ProcessResult>;
  createError: (result: ProcessResult) => SilDispatchError;
}

interface CachedCommands {
  /** The hash of the manifests and project files that define the targets. */
  projectHash: string;
  /** True if the log lists the target graph, which reveals removed targets. */
  hasGraph: boolean;
  commands: Command[];
}

function hashProjectFiles(cwd: string): string {
  const files = findPaths(
    "file",
    "**/{Package*.swift,project.pbxproj,*.xcscheme,contents.xcworkspacedata}",
    cwd,
    { exclude: ["**/node_modules/**"], followSymlinks: false },
  );
  return hashValues(files.sort().map((file) => [file, getFileState(file).hash]));
}

/**
 * Runs `build` and returns all compile commands. An incremental build logs only what it recompiles, so its commands
 * are merged with cached ones.
 */
async function captureCommands(build: CapturedBuild): Promise<Command[]> {
  const recordPath = join(build.cacheDirectory, "commands");
  const projectHash = hashProjectFiles(build.root);
  const previous = readRecord<CachedCommands>(recordPath);
  const cached = previous?.hasGraph || previous?.projectHash === projectHash ? previous : undefined;
  // Remove the record first: an interrupted build may compile modules whose commands are never read.
  await rm(recordPath, { recursive: true, force: true });
  const result = await build.run(!cached);
  // The record was removed, so the retry is a clean build.
  if (
    cached &&
    !result.succeeded &&
    isPossibleCacheDamage(build.createError(result).message, build.cacheDirectory)
  )
    return captureCommands(build);
  const log = await readLog([`${result.stdout}\n${result.stderr}`], "The build's output");

  const getCommandKey = (command: Command): string => {
    const { module, sources } = parseReplayJob(command);
    return `${command.target?.name} ${module ?? sources[0]} ${command.args.find((arg) => arg.startsWith("@"))}`;
  };
  const isRemoved = (command: Command): boolean =>
    (log.graph.length > 0 && !log.graph.includes(command.target?.name ?? "")) ||
    (command.language === "cxx" && !parseReplayJob(command).sources.every((file) => existsSync(file)));
  const previousCommands = (cached?.commands ?? []).filter((command) => !isRemoved(command));
  // A new command keeps the index of the one that it replaces, because the order identifies the product module.
  const commands = [
    ...new Map(
      [...previousCommands, ...log.commands].map((command) => [getCommandKey(command), command]),
    ).values(),
  ];
  const cachedCommands: CachedCommands = { projectHash, hasGraph: log.graph.length > 0, commands };
  if (commands.length > 0) await writeRecord(recordPath, cachedCommands);
  if (!result.succeeded) throw build.createError(result);
  if (commands.length === 0) throw new SilDispatchError("The build succeeded, but compiled no Swift or C++.");
  return commands;
}

export async function createJobsFromBuild(
  build: CapturedBuild,
  context: BuildContext,
): Promise<CompileJob[]> {
  const commands = await context.runOnce(`commands ${build.cacheDirectory}`, () => captureCommands(build));
  return createReplayJobs(selectReplayJobs(commands, context, build.root), build.root, context);
}
