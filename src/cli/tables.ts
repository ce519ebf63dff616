import type { Command } from "commander";
import { serializeJsonLines } from "../base/json.ts";
import { serializeTables } from "../render/json/tables.ts";
import type { TableListing } from "../model/results.ts";
import type { Renderer } from "../render/options.ts";
import {
  addOutputOptions,
  addToolchainOptions,
  collectValues,
  type OutputFlags,
  type ToolchainFlags,
} from "./options.ts";
import { runCommand } from "./run-command.ts";
import type { Session } from "./session.ts";

const FORMATS: Record<string, Renderer<TableListing>> = {
  text: async (...args) => (await import("../render/text/tables.ts")).renderTablesText(...args),
  json: (result) => serializeJsonLines(serializeTables(result)),
};

const HELP = `
Examples:
  sil-dispatch tables Dog.swift
  sil-dispatch tables . --type Renderer
  sil-dispatch tables Sources/App -O -wmo     with the entries that the optimizer dropped`;

export function defineTablesCommand(command: Command, session: Session): void {
  command
    .description("what is in each vtable and witness table")
    .usage("[options] <inputs...> [-- compiler flags]")
    .argument("[inputs...]", "sources, a package or an Xcode project, or SIL")
    .optionsGroup("Filters:")
    .option("--type <name>", "only this class, conforming type or protocol; repeatable", collectValues);
  addOutputOptions(command, FORMATS);
  addToolchainOptions(command);
  command
    .addHelpText("after", HELP)
    .action(async (inputs: string[], flags: ToolchainFlags & OutputFlags & { type?: string[] }) => {
      const { listTables } = await import("../commands/tables.ts");
      await runCommand(session, flags, {
        inputs,
        formats: FORMATS,
        execute: (options) => listTables(inputs, { ...options, types: flags.type }),
      });
    });
}
