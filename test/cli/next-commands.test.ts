import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { createDirectory, getCliJson, invokeCli } from "../support/cli.ts";
import { readText } from "../support/fixtures.ts";
import { listPrintedCommands } from "../support/printed-commands.ts";
import { hasSwift } from "../support/tools.ts";

// A class that is open keeps its vtable call in every build. The file compiles only with -D READY.
const OPEN_CLASS = `#if !READY
#error("READY is not defined")
#endif
open class Pump { open func run() {} }
public func start(_ pump: Pump) { pump.run() }
`;

/** Runs `args`, then every command that is printed from there on. Returns those commands. */
async function runPrintedCommands(args: string[], options, visited: string[][] = []): Promise<string[][]> {
  const { exitCode, stdout, stderr } = await invokeCli(args, options);
  // Only `check` has the status 1, for a limit that is exceeded.
  expect(exitCode, `${args.join(" ")}\n${stderr}`).toBe(args[0] === "check" ? 1 : 0);
  for (const command of listPrintedCommands(stdout))
    if (!visited.some((other) => other.join("\0") === command.join("\0"))) {
      visited.push(command);
      await runPrintedCommands(command, options, visited);
    }
  return visited;
}

describe.skipIf(!hasSwift)("the printed commands run", () => {
  test("for many files with special characters, and compiler flags", async () => {
    const files = ["it's $HOME.swift", "a long name; with a semicolon.swift", "another (long) name.swift"];
    const cwd = createDirectory(
      Object.fromEntries(files.map((name, index) => [name, index ? "" : OPEN_CLASS])),
    );
    const flags = ["--", "-D", "READY"];
    expect(await runPrintedCommands([...files, ...flags], { cwd })).toEqual([
      [...files, "-O", "-wmo", ...flags],
      ["advise", ...files, "-O", "-wmo", ...flags],
    ]);
    await runPrintedCommands(["check", ...files, "--max", "vtable=0", ...flags], { cwd });
    await runPrintedCommands(["explain", `${files[0]}:5`, ...flags], { cwd });
  });

  test("for a comparison, with the flags of its second build", async () => {
    const cwd = createDirectory({ "Pump.swift": OPEN_CLASS });
    const args = ["compare", "Pump.swift", "--before", "-D READY", "--after", "-Osize -D READY"];
    expect(await runPrintedCommands(args, { cwd })).toEqual([
      ["advise", "Pump.swift", "-Osize", "--", "-D", "READY"],
    ]);
  });

  test("and there is none for saved reports, or for the log of a debug build", async () => {
    const cwd = createDirectory({ "Pump.swift": OPEN_CLASS });
    const options = { cwd, env: { SIL_DISPATCH_CACHE: createDirectory() } };
    const report = await getCliJson(["Pump.swift", "-O", "--", "-D", "READY"], options);
    writeFileSync(join(cwd, "report.json"), JSON.stringify(report));
    expect(await runPrintedCommands(["compare", "report.json", "report.json"], options)).toEqual([]);

    const writeCommands = (level: string): void => {
      const command = `swiftc -c Pump.swift -module-name Pump -D READY -wmo ${level}`;
      writeFileSync(
        join(cwd, "build.json"),
        JSON.stringify([{ directory: cwd, file: "Pump.swift", command }]),
      );
    };
    writeCommands("-Onone");
    expect(await runPrintedCommands(["--commands", "build.json"], options)).toEqual([]);
    writeCommands("-O");
    expect(await runPrintedCommands(["--commands", "build.json"], options)).toHaveLength(2);
  });

  test("for a package, where --fix keeps the filter of the advice that was shown", async () => {
    const cwd = createDirectory({
      "Package.swift": readText("fixtures/Slow/Package.swift"),
      "Sources/Kit/Kit.swift": `public class Pump { @inline(never) public func run() {} }
public class Valve { @inline(never) public func turn() {} }
`,
      "Sources/App/main.swift": `import Kit
public func start(_ pump: Pump) { pump.run() }
public func adjust(_ valve: Valve) { valve.turn() }
`,
    });
    const args = ["advise", ".", "--function", "start"];
    expect(await runPrintedCommands(args, { cwd, env: { SIL_DISPATCH_CACHE: createDirectory() } })).toEqual([
      [...args, "--verify"],
      [...args, "--fix"],
    ]);
    expect(readText(join(cwd, "Sources/Kit/Kit.swift"))).toMatch(
      /^public final class Pump.*\npublic class Valve/,
    );
  });
});
