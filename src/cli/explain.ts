import type { Command } from "commander";
import { serializeJsonLines } from "../base/json.ts";
import { serializeExplanation } from "../render/json/explanation.ts";
import type { ExplanationResult } from "../model/results.ts";
import type { Renderer } from "../render/options.ts";
import {
  addOutputOptions,
  addProfileOptions,
  addToolchainOptions,
  type OutputFlags,
  type ToolchainFlags,
} from "./options.ts";
import { runCommand } from "./run-command.ts";
import type { Session } from "./session.ts";

const FORMATS: Record<string, Renderer<ExplanationResult>> = {
  text: async (...args) => (await import("../render/text/explanation.ts")).renderExplanationText(...args),
  json: (result) => serializeJsonLines(serializeExplanation(result)),
};

const HELP = `
Examples:
  sil-dispatch explain Sources/App/Mixer.swift:42
  sil-dispatch explain Sources/App/Mixer.swift:42:17 --json`;

export function defineExplainCommand(command: Command, session: Session): void {
  command
    .description("everything about the sites on one line")
    .usage("[options] <file:line[:column]> [inputs...] [-- compiler flags]")
    .argument("<location>", "FILE:LINE, or FILE:LINE:COLUMN")
    .argument("[inputs...]", "default: the package, project or module around the file");
  addProfileOptions(command);
  addOutputOptions(command, FORMATS);
  addToolchainOptions(command);
  command
    .addHelpText("after", HELP)
    .action(async (location: string, inputs: string[], flags: ToolchainFlags & OutputFlags) => {
      const { explainLine } = await import("../commands/explain.ts");
      await runCommand(session, flags, {
        inputs,
        formats: FORMATS,
        execute: (options) => explainLine(location, inputs, options),
      });
    });
}
