import { dirname, resolve } from "node:path";
import { SilDispatchError } from "../../../base/errors.ts";
import { getLineEndingError, getInputName, readText } from "../../../base/text.ts";
import { parseCommand, type BuildRecord, type Command } from "./command.ts";
import { readLog, splitShellWords } from "./log.ts";

async function readDatabase(text: string, path: string): Promise<Command[]> {
  const { z } = await import("zod");
  const entry = z.object({
    directory: z.string(),
    file: z.string(),
    arguments: z.array(z.string()).optional(),
    command: z.string().optional(),
  });
  let entries: (typeof entry)["_output"][];
  try {
    entries = z.array(entry).parse(JSON.parse(text));
  } catch (error) {
    const reason = error instanceof SyntaxError ? error.message : "each entry needs a directory and a file";
    throw new SilDispatchError(`${getInputName(path)} is not a compile_commands.json: ${reason}.`);
  }
  // CMake repeats a Swift module's whole command for each of its files.
  const distinct = new Map(entries.map((item) => [JSON.stringify({ ...item, file: "" }), item]));
  if (entries.some(({ file, command }) => file.endsWith(".swift") && command?.trim() === ":"))
    throw new SilDispatchError(
      `${getInputName(path)} has no commands for its Swift files. Configure with CMake 3.29 or later, and with policy CMP0157.`,
    );
  const commands = [...distinct.values()].flatMap(({ directory, command = "", arguments: args }) => {
    const words = args ?? splitShellWords(command.replace(/^: && /, "")) ?? [];
    return parseCommand(words, resolve(dirname(path), directory)) ?? [];
  });
  if (commands.length === 0)
    throw new SilDispatchError(`${getInputName(path)} has no command that compiles Swift or C++.`);
  return commands;
}

/** Parses the build log or `compile_commands.json` at `path`, without running any command. */
export async function readCommands(path: string, signal: AbortSignal | undefined): Promise<BuildRecord> {
  const chunks = readText(path, signal);
  let head = String((await chunks.next()).value ?? "");
  if (/^\s*(?:\[\s*(?:[{\]]|$)|\{)/.test(head)) {
    for await (const chunk of chunks) head += chunk;
    return { commands: await readDatabase(head, path), graph: [], isComplete: true, status: "succeeded" };
  }
  const lineEnds = getLineEndingError(head);
  if (lineEnds) throw new SilDispatchError(`${getInputName(path)} ${lineEnds}`);
  async function* readAllChunks(): AsyncGenerator<string> {
    yield head;
    yield* chunks;
  }
  const log = await readLog(readAllChunks(), getInputName(path));
  log.requireCommands();
  return log;
}
