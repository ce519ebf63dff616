import { constants } from "node:os";
import type { Writable } from "node:stream";
import { inspect } from "node:util";
import { Command, CommanderError } from "commander";
import manifest from "../../package.json" with { type: "json" };
import { SilDispatchError } from "../base/errors.ts";
import { escapeUnprintableLines } from "../render/plain-text.ts";
import { createStyle } from "../render/style.ts";
import { defineAdviseCommand } from "./advise.ts";
import { splitArguments } from "./arguments.ts";
import { defineCheckCommand } from "./check.ts";
import { defineCompareCommand } from "./compare.ts";
import { defineExplainCommand } from "./explain.ts";
import { defineReportCommand } from "./report.ts";
import { Session } from "./session.ts";
import { defineTablesCommand } from "./tables.ts";

const EXIT_BAD_INPUT = 2;

function printError(session: Session, message: string): void {
  session.printDiagnostic(`${createStyle("stderr").red.bold("error:")} ${escapeUnprintableLines(message)}`);
}

function createProgram(session: Session): Command {
  const program = new Command("sil-dispatch")
    .description(manifest.description)
    .version(manifest.version)
    .enablePositionalOptions()
    .helpCommand(false)
    .exitOverride()
    .configureOutput({
      writeOut: (text) => session.stdout.write(text),
      writeErr: (text) => session.stderr.write(text),
      outputError(text) {
        const hint = /unknown option '-[^-]/.test(text) ? "\nFlags for the compiler go after --." : "";
        printError(session, text.replace(/^error: /, "").trimEnd() + hint);
      },
    });
  program.hook("preSubcommand", (_, command) => {
    if (program.options.some((option) => program.getOptionValueSource(option.attributeName()) === "cli")) {
      throw new SilDispatchError(`Options must come after the subcommand name "${command.name()}".`);
    }
  });
  defineReportCommand(program, session);
  defineCompareCommand(program.command("compare"), session);
  defineAdviseCommand(program.command("advise"), session);
  defineExplainCommand(program.command("explain"), session);
  defineCheckCommand(program.command("check"), session);
  defineTablesCommand(program.command("tables"), session);
  return program;
}

/** Runs the command line `args`, without the program's name, and returns its exit status. */
export async function runCli(args: string[], stdout: Writable, stderr: Writable): Promise<number> {
  const session = new Session(stdout, stderr);
  const program = createProgram(session);
  const options = [program, ...program.commands].flatMap((command) => command.options);
  const { toolArguments, compilerFlags } = splitArguments(args, (name) =>
    options.some(({ long, required }) => required && long === name),
  );
  session.compilerFlags = compilerFlags;
  try {
    await program.parseAsync(toolArguments, { from: "user" });
    return session.exitStatus;
  } catch (error) {
    if (session.interruptedBy) return 128 + constants.signals[session.interruptedBy];
    if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : EXIT_BAD_INPUT;
    const message = error instanceof Error ? error.message : String(error);
    printError(
      session,
      error instanceof SilDispatchError
        ? message
        : `${message}\nThis is a bug in sil-dispatch; please report it.`,
    );
    if (process.env["SIL_DISPATCH_DEBUG"]) session.printDiagnostic(inspect(error));
    return EXIT_BAD_INPUT;
  }
}
