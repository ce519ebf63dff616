import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { analyze } from "../../src/index.ts";
import { isSilText } from "../../src/project/input.ts";
import { runCliProcess, getCliError, createDirectory } from "../support/cli.ts";
import {
  analyzeText,
  getHandwrittenPath,
  wrapInFunction,
  listCallKinds,
  getProgramPath,
  readText,
  getRecordedPath,
  VERSIONS,
} from "../support/fixtures.ts";

const SIL = readText(getRecordedPath("Lookalikes"));
const listCalls = ({ calls }) => calls.map(({ kind, callee, location }) => [kind, callee, location]);
const mapLines = (change) => SIL.split("\n").map(change).join("\n");

describe("the same report, however the SIL was saved", () => {
  test.each([
    ["CRLF", SIL.replaceAll("\n", "\r\n")],
    ["a BOM", `\ufeff${SIL}`],
    ["UTF-16, as PowerShell writes it", Buffer.from(`\ufeff${SIL.replaceAll("\n", "\r\n")}`, "utf16le")],
    ["big-endian UTF-16", Buffer.from(`\ufeff${SIL}`, "utf16le").swap16()],
    ["tabs", SIL.replace(/^ +/gm, "\t")],
    ["no indentation", SIL.replace(/^ +/gm, "")],
    ["indented as a whole", mapLines((line) => `    ${line}`)],
    ["trailing whitespace", mapLines((line) => `${line}  `)],
    ["no final newline", SIL.trimEnd()],
    ["in Markdown", `# My SIL\n\nWhy is this slow?\n\n\`\`\`swift\n${SIL}\`\`\`\n\nThanks!\n`],
    [
      "in a terminal session",
      `$ swiftc -emit-silgen a.swift\na.swift:1:1: warning: unused\n 1 | func f(s: String = """\n${SIL}$ \n`,
    ],
    ["in a CI log", mapLines((line) => `2026-01-02T03:04:05.6789012Z ${line}`)],
    ["with a warning inside a function", SIL.replace(/^bb1:/m, "a.swift:3:1: warning: unused\nbb1:")],
  ])("%s", async (_, saved) => {
    const report = await analyzeText(saved);
    expect(listCalls(report)).toEqual(listCalls(await analyzeText(SIL)));
    expect(report.problems).toEqual([]);
  });

  // The bundle contains its own copy of the decoder. The name is long enough that a character spans two read chunks.
  test.each([
    ["UTF-8", (text) => text],
    ["UTF-8 with a BOM", (text) => `\ufeff${text}`],
    ["UTF-16", (text) => Buffer.from(`\ufeff${text}`, "utf16le")],
    ["big-endian UTF-16", (text) => Buffer.from(`\ufeff${text}`, "utf16le").swap16()],
  ])("%s, through the command line", async (_, encode) => {
    const name = "犬🐕".repeat(40_000);
    const sil = wrapInFunction(
      `  // function_ref ${name}()\n  %0 = function_ref @f : $() -> ()\n  %1 = apply %0() : $() -> ()`,
    );
    const { stdout } = await runCliProcess([
      join(createDirectory({ "a.sil": encode(sil) }), "a.sil"),
      "--json",
    ]);
    expect(JSON.parse(stdout).calls.map(({ callee }) => callee === `${name}()`)).toEqual([true]);
  });

  test("named .swift", async () => {
    const report = await analyze([join(createDirectory({ "dump.swift": SIL }), "dump.swift")]);
    expect(listCalls(report)).toEqual(listCalls(await analyzeText(SIL)));
  });

  test("though Swift source that quotes SIL is still Swift", () => {
    expect(isSilText(readText(getProgramPath("Lookalikes")))).toBe(false);
  });

  test.each(
    VERSIONS.flatMap((version) => ["NativeMatrix", "Indirect", "Messages"].map((name) => [name, version])),
  )("%s from %s, piped through swift-demangle", async (name, version) => {
    for (const all of [false, true]) {
      const [mangled, demangled] = await Promise.all(
        [name, `${name}.demangled`].map((file) => analyze([getRecordedPath(file, version)], { all })),
      );
      expect(listCalls(demangled)).toEqual(listCalls(mangled));
    }
  });
});

test.each([
  ["Swift3.sil", ["vtable", "message", "message"]],
  ["Wrapped.sil", ["vtable", "vtable", "vtable", "vtable"]],
  ["Future.sil", ["vtable", "vtable"]],
  ["Excerpt.md", ["static", "unknown", "vtable"]],
])("%s", async (name, kinds) => {
  const report = await analyze([getHandwrittenPath(name)], { all: true });
  expect(listCallKinds(report)).toEqual(kinds);
  expect(report.problems).toEqual([]);
});

test("tables alone are SIL, and the report says why it is empty", async () => {
  expect((await analyzeText("sil_vtable Bell {\n  #Bell.ring: @ring\n}\n")).notes).toEqual([
    expect.stringContaining("no function bodies"),
  ]);
});

describe("several modules in one log", () => {
  test("a module that is there twice is counted once, and the report says so", async () => {
    const [once, twice] = await Promise.all([analyzeText(SIL), analyzeText(SIL + SIL)]);
    expect(twice.calls).toEqual(once.calls);
    expect(twice.summary).toEqual(once.summary);
    expect(twice.notes).toEqual([expect.stringContaining("more than once")]);
  });

  test("different programs are all counted, though each has a main", async () => {
    const report = await analyzeText(
      readText(getRecordedPath("DogStruct")) + readText(getRecordedPath("Kennel")),
    );
    expect(report.calls).toHaveLength(3 + 6);
    expect(report.notes).toEqual([]);
  });
});

describe("a call is never dropped silently", () => {
  test.each([
    ["%1 = apply %0(%2 : $", 4],
    ["%1 = apply", 4],
    ["try_apply %0", 4],
    ["0x1F %1 = apply %0() : $() -> ()", 4],
    ["%1 = class_method %0\n%2 = apply %1() : $() -> ()", 4],
  ])("%j is named with its line", async (text, line) => {
    const { stdout, stderr, exitCode } = await runCliProcess(["-"], {
      input: wrapInFunction(`bb0(%0 : $C):\n${text}`),
    });
    expect(exitCode).toBe(0);
    for (const output of [stdout, stderr])
      expect(output).toMatch(new RegExp(`<stdin>:${line}: .*does not parse`));
    expect(stdout).toContain("1 unknown");
  });

  test("a file truncated inside a function keeps the preceding calls", async () => {
    const lines = SIL.split("\n");
    const lineCount = lines.findIndex((line) => line.includes("#Größe.走る :")) + 2;
    const report = await analyzeText(lines.slice(0, lineCount).join("\n"));
    expect(listCallKinds(report)).toEqual(["witness", "witness", "vtable"]);
    expect(report.problems).toMatchObject([
      { silLine: lineCount, message: expect.stringContaining("cut off inside run<A>") },
    ]);
  });

  test("a string that never ends is reported", async () => {
    const { problems } = await analyzeText(SIL.replace('\n""")', "\n"));
    expect(problems).toMatchObject([{ message: expect.stringContaining("never ends") }]);
  });
});

describe("input that is refused", () => {
  test.each([
    ["an empty file", "", /is empty/],
    ["prose", "Dear reader,\nplease apply the patch.\n", /contains no SIL/],
    ["binary", Buffer.from([0x7f, 0x45, 0x4c, 0x46, 0, 0, 1]), /binary/],
    ["a .sib file", Buffer.from([0xe2, 0x9c, 0xa8, 0x0e, 1, 8, 0, 0]), /serialized Swift module/],
    ["CR alone", SIL.replaceAll("\n", "\r"), /carriage return alone/],
    ["gzip", gzipSync(SIL), /gzip/],
    ["UTF-16 with no BOM", Buffer.from(SIL, "utf16le"), /UTF-16/],
    ["a failed build's log", "a.swift:1:1: error: cannot find 'x' in scope\n", /Did the compile fail/],
    ["a report under npm's banner", '> app@1.0.0 report\n\n{\n  "schemaVersion": 1\n}\n', /among other text/],
    ["a 64 MB line", "x".repeat(64 << 20), /:1: the line is longer than the limit/],
    ["deep nesting", wrapInFunction(`%1 = apply %0() : $${"(".repeat(100_000)}`), /nest more than 1000 deep/],
    [
      "deep generic arguments",
      wrapInFunction(`%1 = apply %0<${"(".repeat(100_000)}`),
      /nest more than 1000 deep/,
    ],
  ])("%s", async (_, content, message) => {
    expect(await getCliError(["input.sil"], { cwd: createDirectory({ "input.sil": content }) })).toMatch(
      message,
    );
  });
});

test.each([[[]], [["--json"]]])(
  "control characters in names never reach the terminal with %j",
  async (flags) => {
    const name = "\u001b]0;title\u0007\u009b2J\u202e";
    const input = wrapInFunction(
      `// function_ref ${name}()\n%1 = function_ref @f : $() -> ()\n%2 = apply %1() : $() -> (), loc "\\u{1B}[2J.swift":1:1`,
    );
    const { stdout } = await runCliProcess(["-", ...flags], { input });
    expect(stdout).toContain("title");
    for (const character of "\u001b\u0007\u009b\u202e") expect(stdout).not.toContain(character);
  },
);
