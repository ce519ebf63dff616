import { InvalidArgumentError, type Command } from "commander";
import { serializeJsonLines } from "../base/json.ts";
import { serializeCheck } from "../render/json/check.ts";
import type { GateResult } from "../model/results.ts";
import { createCheckView } from "../render/views/check.ts";
import type { Renderer } from "../render/options.ts";
import { createSharedRenderers } from "../render/shared-formats.ts";
import {
  addFilterOptions,
  addFromOption,
  addOutputOptions,
  addTimingOptions,
  addToolchainOptions,
  CHECKED_KINDS,
  createSiteFilter,
  type FilterFlags,
  type FromFlags,
  type OutputFlags,
  type ToolchainFlags,
} from "./options.ts";
import { runCommand } from "./run-command.ts";
import type { Session } from "./session.ts";

interface CheckFlags extends ToolchainFlags, FilterFlags, FromFlags, OutputFlags {
  baseline?: string;
  against?: string;
  update?: boolean;
  max?: Record<string, number>;
}

const EXIT_REGRESSION = 1;
const LIMITED_KINDS = ["dynamic", ...CHECKED_KINDS.kinds];

const FORMATS: Record<string, Renderer<GateResult>> = {
  text: async (...args) => (await import("../render/text/check.ts")).renderCheckText(...args),
  json: (result) => serializeJsonLines(serializeCheck(result)),
  ...createSharedRenderers(createCheckView),
};

const HELP = `
With no optimization flag, it judges -O -wmo. It exits with 1 for a new site, a loop that reaches
more sites, an exceeded limit or a violated requirement.

Comments in the source:
  // sil-dispatch: allow REASON      accepts the sites of its line, or of the declaration below
  // sil-dispatch: require static    the function below must reach no site; needs no baseline

Examples:
  sil-dispatch check . --against main                       fail if your change made dispatch slower
  sil-dispatch check . --against main --run App             fail only if App became slower
  sil-dispatch check . --baseline dispatch.json --update    record today's dynamic calls
  sil-dispatch check . --baseline dispatch.json             fail if a function has gained one
  sil-dispatch check .                                      check only the require static comments
  sil-dispatch check . --from Mixer.render                  fail if this function can reach any site
  sil-dispatch check . --function Mixer.render --max dynamic=0`;

function parseLimits(text: string, previous: Record<string, number> = {}): Record<string, number> {
  const entries = text.split(",").map((limit): [string, number] => {
    const [, kind = "", max] = /^\s*([\w-]+)=(\d+)\s*$/.exec(limit) ?? [];
    if (!LIMITED_KINDS.includes(kind))
      throw new InvalidArgumentError(`Write KIND=NUMBER, with a kind from ${LIMITED_KINDS.join(", ")}.`);
    return [kind, Number(max)];
  });
  return { ...previous, ...Object.fromEntries(entries) };
}

export function defineCheckCommand(command: Command, session: Session): void {
  command
    .description("fail when code has gained a dynamic call, a cast or an overhead")
    .usage("[options] <inputs...> [-- compiler flags]")
    .argument("[inputs...]", "sources, a package or an Xcode project, or SIL")
    .optionsGroup("Gate:")
    .option("--against <ref>", "judge by this git commit, with no baseline file")
    .option("--baseline <file>", "judge by the sites that this file accepts")
    .option("--update", "write the baseline")
    .option(
      "--max <kind=number>",
      `the most sites to allow of ${LIMITED_KINDS.join(", ")}; repeatable`,
      parseLimits,
    );
  addTimingOptions(
    command,
    "with --against: build and time this executable in both versions, and fail only if it is slower",
  );
  addFilterOptions(command, CHECKED_KINDS);
  addFromOption(command);
  addOutputOptions(command, FORMATS);
  addToolchainOptions(command);
  command.addHelpText("after", HELP).action(async (inputs: string[], flags: CheckFlags) => {
    const { baseline, against, update, max, from } = flags;
    const { runCheck } = await import("../commands/check.ts");
    const result = await runCommand(session, flags, {
      inputs,
      protectedFiles: baseline === undefined ? [] : [baseline],
      formats: FORMATS,
      execute: (options) =>
        runCheck(inputs, { ...options, ...createSiteFilter(flags), baseline, against, update, max, from }),
    });
    if (result && !result.passed) session.exitStatus = EXIT_REGRESSION;
  });
}
