import { cpSync, existsSync, mkdirSync, readdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test, vi } from "vitest";
import { analyze } from "../../src/index.ts";
import { runCliProcess, getCliError, getCliJson, createDirectory, listSchemaErrors } from "../support/cli.ts";
import { readText } from "../support/fixtures.ts";
import { canSample, hasSwift } from "../support/tools.ts";

describe("before anything is built", () => {
  const getErrorMessage = (args, tools = {}) => {
    const cwd = createDirectory({ "App.swift": "", "a.cpp": "", "a.sil": "" });
    for (const [name, body] of Object.entries(tools))
      writeFileSync(join(cwd, name), `#!/bin/sh\n${String(body)}\n`, { mode: 0o755 });
    return getCliError(args, { cwd, env: { PATH: cwd, SWIFT_EXEC: undefined } });
  };
  const run = ["App.swift", "--run", "App"];
  test.each([
    [run, {}, "install linux-perf"],
    [
      run,
      { perf: "echo 'Consider adjusting perf_event_paranoid' >&2; exit 255" },
      "sysctl kernel.perf_event_paranoid=2",
    ],
    [run, { perf: "" }, "llvm-symbolizer was not found"],
    [["App.swift", "--run", "--size 9"], {}, "starts with the name"],
    [["App.swift", "--run", "App 'a"], {}, "not closed"],
    [[...run, "--profile", "perf.data"], {}, "not both"],
    [["a.sil", "--run", "App"], {}, "pass --profile"],
    [["a.cpp", "--run", "App"], {}, "Swift only"],
  ])("%j with %j says: %s", async (args, tools, message) => {
    expect(await getErrorMessage(args, tools)).toContain(message);
  });

  test("on macOS, the error shows the xctrace commands", async () => {
    const platform = vi.spyOn(process, "platform", "get").mockReturnValue("darwin");
    const result = analyze(["fixtures/Slow"], { run: "App --name 'a b'" }).finally(() =>
      platform.mockRestore(),
    );
    await expect(result).rejects.toThrow(
      "--launch -- fixtures/Slow/.build/release/App --name 'a b'\n  xcrun xctrace export",
    );
  });
});

describe.skipIf(!hasSwift || !canSample)("a real run", () => {
  test("finds what is slow in a package, and measures its fix", async () => {
    const [cwd, cache] = [createDirectory(), createDirectory()];
    cpSync("fixtures/Slow", cwd, { recursive: true });
    // With fewer casts and more iterations, the fix saves most of the CPU time, so noise cannot change the verdict.
    const main = join(cwd, "Sources/App/main.swift");
    writeFileSync(
      main,
      readText(main).replace("(0..<1000).map", "(0..<100).map").replace("10_000", "30_000"),
    );
    const args = ["advise", ".", "--run", "App", "--verify", "--json"];
    const { stdout, stderr } = await runCliProcess(args, { cwd, env: { SIL_DISPATCH_CACHE: cache } });
    // The sum of 0..<1000 is 45 modulo 1009, and 50 apples and 50 pears cost 400.
    expect(stderr).toBe(String(30_000 * (45 + 400) + 1));
    const report = JSON.parse(stdout);
    expect(listSchemaErrors("advice", report)).toEqual([]);
    const { advice, profile, timing } = report;
    const hottest = advice.slice(0, 2).map(({ rule }) => rule);
    expect(hottest.toSorted()).toEqual(["cast-in-loop", "inlinable-generic"]);
    expect(advice[0].share + advice[1].share).toBeGreaterThan(0.9 * profile.share);
    expect(timing).toMatchObject({ verdict: "faster", sameOutput: true });
    expect(readdirSync(cwd).toSorted()).toEqual(["Package.swift", "Sources"]);
    expect(await getCliError([".", "--run", "Kit"], { cwd, env: { SIL_DISPATCH_CACHE: cache } })).toContain(
      "Choose from App.",
    );
  });

  const PROGRAM = `import Glibc
switch CommandLine.arguments[1] {
case "fail": exit(3)
case "crash": raise(SIGKILL)
case "wait": fclose(fopen("started", "w")); sleep(600)
default: print(CommandLine.arguments.dropFirst(2).joined(separator: "|"))
}
`;
  function createProgram() {
    const [cwd, temporary] = [createDirectory({ "App.swift": PROGRAM }), createDirectory()];
    return {
      cwd,
      temporary,
      options: { cwd, env: { TMPDIR: temporary, HOME: temporary, XDG_CACHE_HOME: createDirectory() } },
    };
  }

  test.each([
    ["fail", "App ended with exit status 3"],
    ["crash", "App ended with signal SIGKILL"],
    ["echo 'a b' $HOME ;", "a b|$HOME|;\nerror: App ran too briefly to judge"],
  ])("%s reports an error, and leaves no temporary files", async (programArgs, message) => {
    const { temporary, options } = createProgram();
    expect(await getCliError(["App.swift", "--run", `App ${programArgs}`], options)).toContain(message);
    expect(readdirSync(temporary)).toEqual([]);
  });

  test("Ctrl-C stops the program, and leaves no temporary files", async () => {
    const { cwd, temporary, options } = createProgram();
    const child = runCliProcess(["App.swift", "--run", "App wait"], options);
    await vi.waitUntil(() => existsSync(join(cwd, "started")), { timeout: 200_000 });
    child.kill("SIGINT");
    const { exitCode, stdout, stderr } = await child;
    expect([exitCode, stdout]).toEqual([130, ""]);
    expect(stderr).toContain("Stopped");
    expect(readdirSync(temporary)).toEqual([]);
  });

  test("a fix that changes what the program prints is not written, even in a linked file", async () => {
    const cwd = createDirectory({
      "Package.swift": readText("fixtures/Slow/Package.swift"),
      "Shared/Kit.swift": `public class Mill { public init() {}; @inline(never) public func grind(_ value: Int) -> Int { value &* 31 } }\n`,
      "Sources/App/main.swift": `import Kit
@inline(never) public func work(_ mill: Mill) -> Int { (0..<100_000_000).reduce(1) { mill.grind($0) &+ $1 } }
// The size of the class's metadata depends on its vtable, which no instruction shows.
print(work(Mill()), unsafeBitCast(Mill.self, to: UnsafePointer<UInt32>.self)[8])
`,
    });
    mkdirSync(join(cwd, "Sources/Kit"));
    symlinkSync("../../Shared/Kit.swift", join(cwd, "Sources/Kit/Kit.swift"));
    const before = readText(join(cwd, "Sources/Kit/Kit.swift"));
    const { advice, written } = await getCliJson(["advise", ".", "--run", "App", "--fix"], {
      cwd,
      env: { SIL_DISPATCH_CACHE: createDirectory() },
    });
    expect(advice).toEqual([expect.objectContaining({ rule: "final-class", fix: null })]);
    expect(advice[0].candidates[0].failure).toContain("the output of App is then different");
    expect([written, readText(join(cwd, "Sources/Kit/Kit.swift"))]).toEqual([[], before]);
  });
});
