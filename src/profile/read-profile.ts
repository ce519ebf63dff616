// Reads a perf or Instruments profile, and rejects a profile that was recorded from a different build.
import { readFileSync, statSync } from "node:fs";
import { stat } from "node:fs/promises";
import { resolve } from "node:path";
import { wrapFileError, SilDispatchError } from "../base/errors.ts";
import { isRegularFile, shortenPath } from "../base/paths.ts";
import { readText, readUpTo } from "../base/text.ts";
import type { Profile } from "../model/profile.ts";
import type { Toolchain } from "../project/toolchain.ts";
import type { ProfileBuilder } from "./profile-builder.ts";
import { readPerfData } from "./perf.ts";
import { PerfScriptParser } from "./perf-script.ts";
import { symbolize } from "./symbolize.ts";
import { formatExportSteps } from "./xctrace.ts";

export interface ProfileReadContext {
  builder: ProfileBuilder;
  tools: Toolchain;
  /** Whether the sites are those of an optimized build. */
  isOptimized: boolean;
  signal: AbortSignal | undefined;
}

const DEBUG_BUILD = /-(?:linux|apple)-\w+\/debug\/[^/]+$|\/Products\/Debug[-/]|\/libswiftSwiftOnoneSupport\./;

export async function detectProfileFormat(path: string): Promise<"perf" | "instruments"> {
  const stats = await stat(path).catch((error: unknown) => {
    throw wrapFileError("read", path, error);
  });
  if (/\.trace[\\/]*$/.test(path))
    throw new SilDispatchError(
      `${path} is a bundle that only Instruments can read. Export its samples:\n${formatExportSteps(path)}`,
    );
  const header = stats.isFile() ? await readUpTo(path, 1) : "";
  if (header.startsWith("PERFILE2")) return "perf";
  if (/^\s*</.test(header)) return "instruments";
  throw new SilDispatchError(`${path} is neither a perf.data file nor the XML of xctrace export.`);
}

function requireReleaseBuild(programs: string[], name: string, { isOptimized }: ProfileReadContext): void {
  if (isOptimized && programs.some((path) => DEBUG_BUILD.test(path)))
    throw new SilDispatchError(
      `${name} is of a debug build, whose time goes elsewhere than a release build's. Record a release build.`,
    );
}

const getModificationTime = (path: string): number => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;

/**
 * Throws if one of `programs` was rebuilt after `file` was recorded, or if its sources have changed. perf stores
 * only addresses, which a rebuild invalidates.
 */
function requireUpToDate(programs: string[], file: string, builder: ProfileBuilder): void {
  for (const program of programs) {
    const displayedPath = shortenPath(program);
    if (getModificationTime(program) > getModificationTime(file))
      throw new SilDispatchError(`${displayedPath} was built after ${file} was recorded. Record it again.`);
    const sources = new Map(
      builder.userFrames.flatMap(({ frame, location }) =>
        program.endsWith(`/${frame.library}`) ? [[frame.file ?? "", location?.file ?? ""]] : [],
      ),
    );
    for (const [compiledFile, userFile] of sources) {
      if (!isRegularFile(compiledFile) || !isRegularFile(userFile)) continue;
      if (
        getModificationTime(compiledFile) > getModificationTime(program) ||
        !readFileSync(compiledFile).equals(readFileSync(userFile))
      )
        throw new SilDispatchError(
          `${userFile} has changed since ${displayedPath} was built. Delete that program, build it again, and record it again.`,
        );
    }
  }
}

export async function parsePerfFile(
  file: string,
  name: string,
  { builder, tools }: ProfileReadContext,
): Promise<PerfScriptParser> {
  const parser = new PerfScriptParser(name, builder, (addresses) => symbolize(addresses, tools));
  await readPerfData(resolve(file), name, parser, tools);
  return parser;
}

async function readPerfProfile(file: string, context: ProfileReadContext): Promise<Profile> {
  const parser = await parsePerfFile(file, file, context);
  const { userFrames } = context.builder;
  const libraries = new Set(userFrames.map(({ frame }) => `/${frame.library}`));
  const programs = [...parser.mappings.keys()].filter((path) =>
    libraries.has(path.slice(path.lastIndexOf("/"))),
  );
  const sources = new Set(
    userFrames.flatMap(({ frame, location }) => [frame.file ?? "", location?.file ?? ""]),
  );
  requireUpToDate(programs, file, context.builder);
  requireReleaseBuild(parser.listFilesLoadedWith(programs), file, context);
  const profile = context.builder.buildProfile(
    file,
    "It is of other code, or its program has no line tables or is no longer where it ran. Record a release build with -g, or use --run.",
    [...sources].every(isRegularFile),
  );
  if (!parser.hasCopiedStacks)
    profile.notes.push(
      "This profile follows frame pointers, so a sample in a thunk skips the site that called it. Record with --call-graph dwarf,4096 for true shares.",
    );
  return profile;
}

async function readInstrumentsProfile(file: string, context: ProfileReadContext): Promise<Profile> {
  const { readInstruments } = await import("./instruments.ts");
  const programs = await readInstruments(readText(file, context.signal), file, context.builder);
  const profile = context.builder.buildProfile(
    file,
    "It is of other code, or was exported with no dSYM for the program.",
    false,
  );
  requireReleaseBuild(programs, file, context);
  profile.notes.push(
    "An Instruments export has lines and no columns, so each share belongs to its site's line.",
  );
  return profile;
}

export async function readProfile(file: string, context: ProfileReadContext): Promise<Profile> {
  return (await detectProfileFormat(file)) === "perf"
    ? readPerfProfile(file, context)
    : readInstrumentsProfile(file, context);
}
