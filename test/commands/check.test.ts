import { readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { runCliProcess, getCliError, createDirectory, listSchemaErrors } from "../support/cli.ts";
import { wrapInFunction, readText, getRecordedPath } from "../support/fixtures.ts";
import { hasSwift } from "../support/tools.ts";

const KENNEL = readText(getRecordedPath("Kennel"));
const BASELINE_FLAGS = ["--baseline", "base.json"];

/** Creates a directory with Kennel's SIL and its baseline. `run` checks other SIL against that baseline. */
async function recordBaseline(flags = []) {
  const cwd = createDirectory({ "a.sil": KENNEL });
  expect(
    (await runCliProcess(["check", "a.sil", ...BASELINE_FLAGS, "--update", ...flags], { cwd })).exitCode,
  ).toBe(0);
  const run = (sil, ...extraFlags) => {
    writeFileSync(join(cwd, "b.sil"), sil);
    return runCliProcess(["check", "b.sil", ...BASELINE_FLAGS, ...extraFlags], { cwd });
  };
  return { cwd, run };
}

// Edits of the recorded SIL: GAINED has a second call of Dog.bark(), and LOST has no call of it.
const BARK = /^ {2}%\d+ = apply .*Kennel.swift":21:7.*\n/m;
const GAINED = KENNEL.replace(BARK, (line) => line + line.replace(/%\d+/, "%900").replace(":21:7", ":26:7"));
const LOST = KENNEL.replace(BARK, "");

describe("with a baseline", () => {
  test("the file is sorted, one key a line, with no line numbers or paths", async () => {
    const { cwd } = await recordBaseline();
    const text = readText(join(cwd, "base.json"));
    expect(
      text
        .replaceAll(/"symbol":"\w{8}"/g, '"symbol":"HASH"')
        .split("\n")
        .filter((line) => line.includes('"callee"')),
    ).toEqual([
      '    {"module":null,"function":"visit(dog:pet:bowl:done:)","kind":"vtable","callee":"Dog.bark()","count":1,"functions":[{"symbol":"HASH","count":1}]},',
      '    {"module":null,"function":"visit(dog:pet:bowl:done:)","kind":"witness","callee":"Pet.play()","count":1,"functions":[{"symbol":"HASH","count":1}]}',
    ]);
    expect(listSchemaErrors("baseline", JSON.parse(text))).toEqual([]);
    expect(readdirSync(cwd).toSorted()).toEqual(["a.sil", "base.json"]);
  });

  test("moved lines and files pass", async () => {
    const { run } = await recordBaseline();
    const moved = KENNEL.replace(
      /"fixtures\/programs\/Kennel.swift":(\d+)/g,
      (_, line) => `"/elsewhere/K.swift":${Number(line) + 7}`,
    );
    expect(await run(moved)).toMatchObject({ exitCode: 0, stdout: expect.stringContaining("Passed") });
  });

  test("a callee whose labels are no longer known is the same callee", async () => {
    const { cwd, run } = await recordBaseline();
    writeFileSync(
      join(cwd, "base.json"),
      readText(join(cwd, "base.json")).replace("Dog.bark()", "Dog.bark(…)"),
    );
    expect((await run(KENNEL)).stdout).toMatch(/Passed: no new dynamic sites among 2$/);
  });

  test("a gained call fails, and is named", async () => {
    const { run } = await recordBaseline();
    expect(await run(GAINED)).toMatchObject({
      exitCode: 1,
      stdout: expect.stringMatching(/Kennel.swift:26:7 +vtable +Dog.bark\(\)[^]*Failed: 1 new/),
    });
    expect(listSchemaErrors("check", JSON.parse((await run(GAINED, "--json")).stdout))).toEqual([]);
    expect((await run(GAINED, "--format", "github")).stdout).toContain(
      "::error file=fixtures/programs/Kennel.swift,line=26,col=7",
    );
  });

  test("a lost call passes, and is reported", async () => {
    const { run } = await recordBaseline();
    expect(await run(LOST)).toMatchObject({
      exitCode: 0,
      stdout: expect.stringMatching(/No longer dynamic[^]*Dog.bark\(\)/),
    });
  });

  test("its filter applies when none is given, and another is explained", async () => {
    const { run } = await recordBaseline(["--kind", "witness"]);
    expect((await run(GAINED)).exitCode).toBe(0);
    expect((await run(GAINED, "--dynamic")).stdout).toMatch(/baseline was made with --kind witness/);
  });

  test("another compiler is explained", async () => {
    const { cwd, run } = await recordBaseline();
    writeFileSync(
      join(cwd, "base.json"),
      readText(join(cwd, "base.json")).replace('"compiler": null', '"compiler": "Swift 5.9"'),
    );
    expect((await run(KENNEL)).stdout).toContain("made with Swift 5.9");
  });

  test("a baseline with CRLF line endings and a BOM is read", async () => {
    const { cwd, run } = await recordBaseline();
    writeFileSync(
      join(cwd, "base.json"),
      `\ufeff${readText(join(cwd, "base.json")).replaceAll("\n", "\r\n")}`,
    );
    expect((await run(GAINED)).exitCode).toBe(1);
  });

  test.each([
    [undefined, /no baseline at base.json/],
    ["", /not a whole baseline/],
    ['{\n<<<<<<< HEAD\n"schemaVersion": 1', /merge conflict/],
    ['{"schemaVersion": 1}', /not a sil-dispatch baseline/],
    ['{"schemaVersion": 99}', /newer sil-dispatch/],
  ])("the baseline %j is never a pass", async (content, message) => {
    const cwd = createDirectory({
      "a.sil": KENNEL,
      ...(content === undefined ? {} : { "base.json": content }),
    });
    expect(await getCliError(["check", "a.sil", ...BASELINE_FLAGS], { cwd })).toMatch(message);
  });

  test("--update does not replace a file that is not a baseline", async () => {
    const cwd = createDirectory({ "a.sil": KENNEL, "base.json": '{"name": "mine"}' });
    expect(await getCliError(["check", "a.sil", ...BASELINE_FLAGS, "--update"], { cwd })).toContain(
      "delete it first",
    );
    expect(readText(join(cwd, "base.json"))).toBe('{"name": "mine"}');
  });

  test.each([
    [KENNEL.slice(0, KENNEL.search(BARK)), /only partly read/],
    [wrapInFunction("%1 = apply %0() : $() -> ()"), /does not define/],
    ["sil_stage canonical\n", /no function bodies/],
  ])("SIL that hides calls is never a pass: %#", async (sil, message) => {
    const { run } = await recordBaseline();
    expect(await run(sil)).toMatchObject({ exitCode: 2, stderr: expect.stringMatching(message) });
  });
});

describe("with limits", () => {
  test.each([
    [["--max", "witness=0"], 1],
    [["--max", "witness=1,message=0"], 0],
    [["--max", "dynamic=1"], 1],
    [["--max", "closure=0"], 1],
    [["--max", "dynamic=0", "--function", "Dog.sit"], 0],
    [["--max", "dynamic=0", "--function", "visti"], 2],
    [["--max", "virtual=0"], 2],
    [[], 2],
  ])("%j exits with %i", async (flags, status) => {
    expect((await runCliProcess(["check", getRecordedPath("Kennel"), ...flags])).exitCode).toBe(status);
  });
});

test.skipIf(!hasSwift)("from source, it checks the release build, in any checkout directory", async () => {
  const source =
    "open class A { open func f() {}; open func g() {} }\nclass B { func h() {} }\npublic func run(_ a: A) {\n  a.f()\n}\n";
  const first = createDirectory({ "One/A.swift": source });
  await runCliProcess(["check", "One", ...BASELINE_FLAGS, "--update"], { cwd: first });
  const checkSource = (editedSource) =>
    runCliProcess(["check", "Two", ...BASELINE_FLAGS], {
      cwd: createDirectory({ "Two/B.swift": editedSource, "base.json": readText(join(first, "base.json")) }),
    });
  expect((await checkSource(`\n\n${source.replace("a.f()", "B().h()\n  a.f()")}`)).exitCode).toBe(0);
  expect(await checkSource(source.replace("a.f()", "a.f()\n  a.g()"))).toMatchObject({
    exitCode: 1,
    stdout: expect.stringContaining("Two/B.swift:5:5"),
  });
});
