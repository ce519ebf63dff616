import type { Command } from "commander";
import { serializeJsonLines } from "../base/json.ts";
import { serializeAdvice } from "../render/json/advice.ts";
import type { AdviceResult } from "../model/results.ts";
import { renderDiff } from "../render/diff.ts";
import { createAdviceView } from "../render/views/advice.ts";
import type { Renderer } from "../render/options.ts";
import { createSharedRenderers } from "../render/shared-formats.ts";
import {
  addFromOption,
  addOutputOptions,
  addProfileOptions,
  addToolchainOptions,
  collectValues,
  formatFromOption,
  type FromFlags,
  type OutputFlags,
  type ToolchainFlags,
} from "./options.ts";
import { runCommand } from "./run-command.ts";
import type { Session } from "./session.ts";

interface AdviseFlags extends ToolchainFlags, FromFlags, OutputFlags {
  verify?: boolean;
  fix?: boolean;
  unsafeFixes?: boolean;
  function?: string[];
}

const FORMATS: Record<string, Renderer<AdviceResult>> = {
  text: async (...args) => (await import("../render/text/advice.ts")).renderAdviceText(...args),
  json: (result) => serializeJsonLines(serializeAdvice(result)),
  diff: renderDiff,
  ...createSharedRenderers(createAdviceView),
};

const HELP = `
Examples:
  sil-dispatch advise .
  sil-dispatch advise . --verify --format diff > dispatch.patch
  sil-dispatch advise . --run "App --size 9" --verify
  sil-dispatch advise . --test LedgerTests --verify
  sil-dispatch advise . --from Mixer.render
  sil-dispatch advise . --fix
  sil-dispatch advise . --run App --fix --unsafe-fixes`;

export function defineAdviseCommand(command: Command, session: Session): void {
  command
    .description("why calls stay dynamic in a release build, and what to change")
    .usage("[options] <inputs...> [-- compiler flags]")
    .argument("[inputs...]", "Swift sources, or a package or an Xcode project")
    .optionsGroup("Filters:")
    .option(
      "--function <name>",
      "only for the sites in functions whose name contains this; repeatable",
      collectValues,
    );
  addFromOption(command);
  command
    .optionsGroup("Proof:")
    .option("--verify", "compile each fix on a copy, and drop those that do not help")
    .option("--fix", "verify, then write the verified fixes to your sources")
    .option(
      "--unsafe-fixes",
      "with --run or --test: also keep fixes that change callees, casts, a signature or the manifest",
    );
  addProfileOptions(command);
  addOutputOptions(command, FORMATS);
  addToolchainOptions(command);
  command.addHelpText("after", HELP).action(async (inputs: string[], flags: AdviseFlags) => {
    const { getAdviceReport } = await import("../commands/advise.ts");
    const { verify, fix, unsafeFixes } = flags;
    await runCommand(session, flags, {
      inputs,
      filterOptions: [
        ...(flags.function ?? []).flatMap((name) => ["--function", name]),
        ...formatFromOption(flags),
        ...(unsafeFixes ? ["--unsafe-fixes"] : []),
      ],
      formats: FORMATS,
      execute: (options) =>
        getAdviceReport(inputs, {
          ...options,
          verify,
          fix,
          unsafeFixes,
          functions: flags.function,
          from: flags.from,
          explains: flags.format === "html",
        }),
    });
  });
}
