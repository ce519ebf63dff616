import { InvalidArgumentError, type Command } from "commander";
import { split } from "shlex";
import { serializeJsonLines } from "../base/json.ts";
import { STANDARD_INPUT } from "../base/text.ts";
import { resolveInputs } from "../project/input.ts";
import { serializeComparison } from "../render/json/comparison.ts";
import { CAST_OUTCOMES, OUTCOMES, type CastOutcome, type Outcome } from "../model/kinds.ts";
import type { ComparisonResult } from "../model/results.ts";
import { createComparisonView } from "../render/views/comparison.ts";
import type { Renderer } from "../render/options.ts";
import { createSharedRenderers } from "../render/shared-formats.ts";
import {
  addFilterOptions,
  addOutputOptions,
  addTimingOptions,
  addToolchainOptions,
  CHECKED_KINDS,
  createListParser,
  createSiteFilter,
  type FilterFlags,
  type OutputFlags,
  type ToolchainFlags,
} from "./options.ts";
import { runCommand } from "./run-command.ts";
import type { Session } from "./session.ts";

interface CompareFlags extends ToolchainFlags, FilterFlags, OutputFlags {
  before?: string[];
  after?: string[];
  against?: string;
  beforeSwiftc?: string;
  afterSwiftc?: string;
  outcome?: (Outcome | CastOutcome)[];
  full?: boolean;
  summary?: boolean;
}

const FORMATS: Record<string, Renderer<ComparisonResult>> = {
  text: async (...args) => (await import("../render/text/comparison.ts")).renderComparisonText(...args),
  json: (result, { summary }) =>
    serializeJsonLines(serializeComparison(summary ? { ...result, sites: [] } : result)),
  ...createSharedRenderers(createComparisonView),
};

const ALL_OUTCOMES = [...new Set([...OUTCOMES, ...CAST_OUTCOMES])];

const HELP = `
Examples:
  sil-dispatch compare Dog.swift                      as written, against -O -wmo
  sil-dispatch compare Sources/App --before "-O" --after "-O -wmo"
  sil-dispatch compare Sources/App --before "-O -wmo" --after "-O -wmo -enable-testing"
  sil-dispatch compare Dog.swift --outcome dynamic,introduced
  sil-dispatch compare . --against main               what your change did
  sil-dispatch compare . --against HEAD --run App     and what it gained
  sil-dispatch compare old.sil new.sil                or two JSON reports`;

function parseFlagList(text: string): string[] {
  try {
    return split(text);
  } catch {
    throw new InvalidArgumentError("The flag list has an unterminated quote.");
  }
}

export function defineCompareCommand(command: Command, session: Session): void {
  command
    .description("what the optimizer made of each dynamic call")
    .usage("[options] <inputs...> [-- flags for both compiles]")
    .argument("[inputs...]", "sources, a package or an Xcode project, or two SIL files or JSON reports")
    .optionsGroup("Builds:")
    .option("--before <flags>", "the first build's flags (default: as written)", parseFlagList)
    .option("--after <flags>", "the second build's flags (default: -O -wmo)", parseFlagList)
    .option("--against <ref>", "take the first build's sources from this git commit; both are release builds")
    .option("--before-swiftc <path>", "the first build's compiler")
    .option("--after-swiftc <path>", "the second build's compiler");
  addTimingOptions(command, "build this executable in both versions, and time them");
  addFilterOptions(command, CHECKED_KINDS);
  command.option(
    "--outcome <outcomes>",
    `only these outcomes: ${ALL_OUTCOMES.join(", ")}`,
    createListParser(ALL_OUTCOMES),
  );
  addOutputOptions(command, FORMATS);
  command
    .option("--full", "list every site of a large comparison, resolved ones too")
    .option("--summary", "totals alone");
  addToolchainOptions(command);
  command.addHelpText("after", HELP).action(async (inputs: string[], flags: CompareFlags) => {
    const { compareBuilds } = await import("../commands/compare.ts");
    const compareOptions = {
      ...createSiteFilter(flags),
      before: { flags: flags.before, swiftc: flags.beforeSwiftc },
      after: { flags: flags.after, swiftc: flags.afterSwiftc },
      against: flags.against,
      outcomes: flags.outcome,
    };
    const isSavedInput =
      inputs.length === 2 &&
      (inputs.includes(STANDARD_INPUT) || (await resolveInputs(inputs)).kind === "sil");
    await runCommand(
      session,
      { ...flags, isSavedInput },
      {
        inputs,
        nextBuild: compareOptions.after,
        formats: FORMATS,
        execute: (options) => compareBuilds(inputs, { ...options, ...compareOptions }),
      },
    );
  });
}
