import { InvalidArgumentError, Option, type Command } from "commander";
import type { SiteFilter } from "../model/filter.ts";
import {
  CALL_KINDS,
  CAST_KINDS,
  DYNAMIC_KINDS,
  KIND_GROUPS,
  OVERHEAD_KINDS,
  type Kind,
} from "../model/kinds.ts";

export interface ToolchainFlags {
  swiftc?: string | undefined;
  clang?: string;
  saveSil?: string;
  target?: string[];
  commands?: string;
  dryRun?: boolean;
  scheme?: string;
  destination?: string;
}

export interface FilterFlags {
  kind?: (Kind | "cast" | "overhead")[];
  dynamic?: boolean;
  function?: string[];
}

export interface OutputFlags {
  format: string;
  output?: string;
}

export function collectValues(value: string, previous: string[] = []): string[] {
  return [...previous, value];
}

/**
 * Returns a parser for an option whose values come from `choices`. The option is comma-separated and
 * repeatable.
 */
export function createListParser<Word extends string>(
  choices: readonly Word[],
): (value: string, previous?: Word[]) => Word[] {
  return (value, previous = []) => [
    ...previous,
    ...value.split(",").map((text) => {
      const word = choices.find((choice) => choice === text.trim());
      if (word === undefined) throw new InvalidArgumentError(`Choose from ${choices.join(", ")}.`);
      return word;
    }),
  ];
}

export function addToolchainOptions(command: Command): void {
  command
    .optionsGroup("Project:")
    .option("--target <name>", "only this target, or this module of a dependency; repeatable", collectValues)
    .option("--scheme <name>", "the scheme of an Xcode project that has several")
    .option("--destination <specifier>", "what to build an Xcode project for, as xcodebuild takes it")
    .option(
      "--commands <file>",
      "run the compiles of a build log or compile_commands.json, in place of inputs",
    )
    .option("--dry-run", "list the compiles of --commands, and run nothing")
    .optionsGroup("Compiler:")
    .option("--swiftc <path>", "the Swift compiler (default: SWIFT_EXEC, then swiftc on PATH)")
    .option("--clang <path>", "the C++ compiler (default: clang++ on PATH)")
    .option("--save-sil <directory>", "keep the SIL that the report's silLine points into");
}

/** Adds the options of a command that times two versions. `description` is that of `--run`. */
export function addTimingOptions(command: Command, description: string): void {
  command
    .optionsGroup("Measuring:")
    .option("--run <command>", description)
    .option("--test <filter>", "the same for the tests that match, as swift test --filter selects them");
}

export function addProfileOptions(command: Command): void {
  command
    .optionsGroup("Measuring:")
    .option("--run <command>", "build this executable, run it under perf, and rank by time; implies -O")
    .option("--test <filter>", "the same for the tests that match, as swift test --filter selects them")
    .option("--profile <file>", "rank by the time in a perf.data file or an Instruments export");
}

const OTHER_KINDS = ["cast", ...CAST_KINDS, "overhead", ...OVERHEAD_KINDS];
const OTHERS_HELP = `cast, or one of ${CAST_KINDS.join(", ")}; overhead, or one of ${OVERHEAD_KINDS.join(", ")}`;
export const LISTED_KINDS = {
  kinds: [...CALL_KINDS, ...OTHER_KINDS],
  help: `only these kinds: ${CALL_KINDS.join(", ")}; ${OTHERS_HELP}`,
};
export const CHECKED_KINDS = {
  kinds: [...DYNAMIC_KINDS, "closure", ...OTHER_KINDS],
  help: `only these kinds: ${DYNAMIC_KINDS.join(", ")}; ${OTHERS_HELP}. closure adds closures`,
};

export function addFilterOptions(
  command: Command,
  { kinds, help }: { kinds: readonly string[]; help: string },
): void {
  command
    .optionsGroup("Filters:")
    .option("--kind <kinds>", help, createListParser(kinds))
    .option("--dynamic", "only vtable, witness and message calls")
    .option("--function <name>", "only in functions whose name contains this; repeatable", collectValues);
}

export interface FromFlags {
  from?: string;
}

/** Adds `--from` to the current options group. */
export function addFromOption(command: Command): void {
  command.option("--from <function>", "only what this function can reach, by name or FILE:LINE; implies -O");
}

/** Returns the arguments with which a follow-up command keeps `--from`. */
export function formatFromOption({ from }: FromFlags): string[] {
  return from === undefined ? [] : ["--from", from];
}

export function addOutputOptions(command: Command, formats: object): void {
  command
    .optionsGroup("Output:")
    .addOption(
      new Option("--format <format>", "the report's format").choices(Object.keys(formats)).default("text"),
    )
    .addOption(new Option("--json", "short for --format json").implies({ format: "json" }))
    .option("--output <file>", "write the report to a file");
}

/**
 * Converts `flags` to a filter. `--dynamic` adds its three kinds to `--kind`, so `--dynamic --kind closure`
 * selects four.
 */
export function createSiteFilter(flags: FilterFlags): SiteFilter {
  const kinds = [
    ...(flags.dynamic ? DYNAMIC_KINDS : []),
    ...(flags.kind ?? []).flatMap((kind) => KIND_GROUPS[kind] ?? (kind as Kind)),
  ];
  return { kinds: kinds.length > 0 ? kinds : undefined, functions: flags.function };
}
