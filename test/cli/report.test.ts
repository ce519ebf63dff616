import { readFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import fastStringWidth from "fast-string-width";
import { describe, expect, test } from "vitest";
import { analyze } from "../../src/index.ts";
import {
  runCliProcess,
  getCliError,
  getCliJson,
  createDirectory,
  LAUNCHER,
  listSchemaErrors,
} from "../support/cli.ts";
import {
  wrapInFunction,
  listCallKinds,
  getProgramPath,
  readText,
  getRecordedPath,
} from "../support/fixtures.ts";

const KENNEL = getRecordedPath("Kennel");
const NO_TOOLCHAIN = { env: { PATH: "/nonexistent", SWIFT_EXEC: undefined } };

describe("the terminal report", () => {
  test("lists each call with its location, kind, callee and reason, with no toolchain", async () => {
    const { stdout, stderr } = await runCliProcess([KENNEL], NO_TOOLCHAIN);
    expect(stdout.split("\n")).toEqual([
      `${KENNEL} · as written (SILGen)`,
      "",
      "visit(dog:pet:bowl:done:)",
      "  fixtures/programs/Kennel.swift:20:8  static   Bowl.fill()  struct method",
      "  fixtures/programs/Kennel.swift:21:7  vtable   Dog.bark()   overridable",
      "  fixtures/programs/Kennel.swift:22:7  static   Dog.sit()    final",
      "  fixtures/programs/Kennel.swift:23:7  witness  Pet.play()   existential: called on any Pet",
      "  fixtures/programs/Kennel.swift:24:7  static   Pet.nap()    protocol extension, not a requirement",
      "  fixtures/programs/Kennel.swift:25:3  closure  done         closure parameter",
      "",
      // The hidden calls are in Dog's allocating init, its deallocating deinit, and the witness thunk for play().
      "The optimizer has not run yet, and may remove any of these.",
      "",
      "6 calls: 3 static, 1 vtable, 1 witness, 1 closure · 3 compiler-written calls hidden (--all)",
    ]);
    expect(stderr).toBe("");
  });

  test("aligns its columns with CJK names", async () => {
    const rows = (await runCliProcess([getRecordedPath("Lookalikes")])).stdout
      .split("\n")
      .filter((line) => line.includes("overridable"));
    expect(rows).toHaveLength(3);
    expect(new Set(rows.map((row) => fastStringWidth(row))).size).toBe(1);
  });

  test("points at SIL lines where there are no locations", async () => {
    const { stdout } = await runCliProcess(["-"], {
      input: wrapInFunction("bb0(%0 : $() -> ()):\n%1 = apply %0() : $() -> ()"),
    });
    expect(stdout).toMatch(/<stdin>:4 +closure/);
  });

  test("is colored only with FORCE_COLOR, unless NO_COLOR is set", async () => {
    const isColored = async (env) => (await runCliProcess([KENNEL], { env })).stdout.includes("\u001b[");
    expect(await isColored({})).toBe(false);
    expect(await isColored({ FORCE_COLOR: "1" })).toBe(true);
    expect(await isColored({ FORCE_COLOR: "1", NO_COLOR: "1" })).toBe(false);
  });

  test("--source marks each call under its column", async () => {
    const { stdout } = await runCliProcess([KENNEL, "--source", "--kind", "vtable"]);
    expect(stdout).toContain(
      "21 │   dog.bark()\n   │       ^ vtable  Dog.bark()  overridable\n22 │   dog.sit()",
    );
  });

  test("--source opens nothing but source code", async () => {
    const sil = wrapInFunction('bb0(%0 : $() -> ()):\n%1 = apply %0() : $() -> (), loc "secret.txt":1:1');
    const { stdout } = await runCliProcess(["a.sil", "--source"], {
      cwd: createDirectory({ "a.sil": sil, "secret.txt": "hunter2" }),
    });
    expect(stdout).toContain("The source is not available");
    expect(stdout).not.toContain("hunter2");
  });

  test("--summary prints only totals", async () => {
    expect((await runCliProcess([KENNEL, "--summary"])).stdout).toMatch(/^.*SILGen\)\n\n6 calls: .*$/);
  });

  test("ends quietly when the reader closes the pipe", async () => {
    const input = wrapInFunction(`bb0(%0 : $() -> ()):\n${"%1 = apply %0() : $() -> ()\n".repeat(20_000)}`);
    const child = execa(process.execPath, [LAUNCHER, "-"], {
      input,
      reject: false,
      buffer: { stdout: false },
    });
    child.stdout.once("data", () => child.stdout.destroy());
    expect(await child).toMatchObject({ exitCode: 0, stderr: "" });
  });
});

describe("filters", () => {
  test.each([
    [["--dynamic"], ["vtable", "witness"]],
    [
      ["--kind", "closure,vtable"],
      ["vtable", "closure"],
    ],
    [
      ["--dynamic", "--kind", "closure"],
      ["vtable", "witness", "closure"],
    ],
    [["--function", "nothing"], []],
    [["--function", "visit", "--kind", "witness"], ["witness"]],
  ])("%j", async (flags, kinds) => {
    const report = await getCliJson([KENNEL, ...flags]);
    expect(listCallKinds(report)).toEqual(kinds);
    expect(report.summary.filtered).toBe(6 - kinds.length);
  });
});

describe("JSON", () => {
  test.each([[[]], [["--all"]], [["--summary"]]])("matches the shipped schema with %j", async (flags) => {
    expect(listSchemaErrors("report", await getCliJson([getRecordedPath("ObjCMatrix"), ...flags]))).toEqual(
      [],
    );
  });

  test("is what the library returns", async () => {
    expect(await getCliJson([KENNEL])).toEqual(await analyze([KENNEL]));
  });

  test("goes to --output, and nothing to standard output", async () => {
    const file = join(createDirectory(), "report.json");
    expect((await runCliProcess([KENNEL, "--json", "--output", file])).stdout).toBe("");
    expect(JSON.parse(readFileSync(file, "utf8")).calls).toHaveLength(6);
  });
});

describe("errors", () => {
  test.each([
    [["Missing.swift"], /Cannot read Missing.swift: no such file/],
    [["LICENSE"], /LICENSE contains no SIL/],
    [["-"], /standard input is empty/],
    [[KENNEL, getProgramPath("Kennel")], /one kind of input/],
    [[KENNEL, "-O"], /already compiled/],
    [[KENNEL, "--kind", "virtual"], /Choose from static, vtable/],
    [[KENNEL, "-DDEBUG"], /go after --/],
    [[getProgramPath("Kennel"), "--", "-emit-ir"], /-emit-ir would replace the SIL/],
    [["schemas"], /contains no Swift files/],
    [["--json", "tables", KENNEL], /must come after the subcommand name/],
    [[], /Usage:/],
  ])("%j", async (args, message) => {
    expect(await getCliError(args)).toMatch(message);
  });

  test("Swift source with CR alone is refused, since the compiler would put it all on line 1", async () => {
    const cwd = createDirectory({ "A.swift": readText(getProgramPath("Kennel")).replaceAll("\n", "\r") });
    expect(await getCliError(["A.swift"], { cwd })).toContain("carriage return alone");
  });

  test("with no compiler, explains how to install one or pass saved SIL", async () => {
    expect(await getCliError([getProgramPath("Kennel")], NO_TOOLCHAIN)).toMatch(
      /swiftc was not found[^]*swift.org[^]*Saved SIL/,
    );
  });

  test("--output never replaces an input or source code", async () => {
    const cwd = createDirectory({ "log.txt": readText(KENNEL), "A.swift": "let a = 1" });
    expect(await getCliError(["log.txt", "--output", "log.txt"], { cwd })).toContain("would overwrite");
    expect(await getCliError(["log.txt", "--output", "A.swift"], { cwd })).toContain("would overwrite");
    expect(readText(join(cwd, "A.swift"))).toBe("let a = 1");
  });
});

test("--help has examples", async () => {
  expect(await runCliProcess(["--help"])).toMatchObject({
    exitCode: 0,
    stdout: expect.stringContaining("Examples:"),
  });
});
