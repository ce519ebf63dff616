import { appendFileSync, chmodSync, readFileSync, statSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { execa } from "execa";
import { describe, expect, test } from "vitest";
import { advise } from "../../src/index.ts";
import { copyShop } from "../rules/shop.ts";
import { runCliProcess, getCliError, getCliJson, createDirectory, listSchemaErrors } from "../support/cli.ts";
import {
  compareWithComments,
  getProgramPath,
  listProgramsWithMarker,
  readText,
  getRecordedPath,
  VERSIONS,
} from "../support/fixtures.ts";
import { hasSwift, SWIFTC } from "../support/tools.ts";

describe.each(VERSIONS)("SIL recorded from %s", (version) => {
  test.each(["Surprises", "NoSurprises"])("%s has the advice in its comments", async (name) => {
    const { actual, expected } = compareWithComments(
      getProgramPath(name),
      "advice",
      (await advise([getRecordedPath(name, version)])).advice,
      "rule",
    );
    expect(actual).toEqual(expected);
  });
});

test.each(["json", "text", "sarif", "github", "xcode", "markdown", "html"])(
  "the %s format carries advice",
  async (format) => {
    expect(
      (await runCliProcess(["advise", getRecordedPath("Surprises"), "--format", format])).stdout,
    ).toContain("never reaches Loud.hello()");
  },
);

test("saved SIL cannot be verified", async () => {
  expect(await getCliError(["advise", getRecordedPath("Surprises"), "--fix"])).toContain(
    "cannot work on saved SIL",
  );
});

/** `risky` benefits from `some`. `alone` is public, and `stored` is used as a value, which a generic function cannot be. */
const FIXABLE = [
  "\ufeffpublic protocol Shape { func area() -> Int }",
  "public struct Square: Shape { public var side: Int; public func area() -> Int { side } }",
  "/* é */ @inline(never) func risky(_ shape: any Shape) throws -> Int { shape.area() }",
  "@inline(never) public func alone(_ shape: any Shape) -> Int { shape.area() &* 2 }",
  "@inline(never) func stored(_ shape: any Shape) throws -> Int { shape.area() &* 3 }",
  "public func run(_ square: Square) throws -> Int { try risky(square) &+ stored(square) }",
  "public func keep() -> Any { stored }",
].join("\r\n");
const FIXED = FIXABLE.replace("risky(_ shape: any", "risky(_ shape: some");

describe.skipIf(!hasSwift)("with the installed compiler", () => {
  test.each(listProgramsWithMarker("advice"))("%s has the advice in its comments", async (name) => {
    const { actual, expected } = compareWithComments(
      getProgramPath(name),
      "advice",
      (await advise([getProgramPath(name)])).advice,
      "rule",
    );
    expect(actual).toEqual(expected);
  });

  test("ranks loops first, lists sites without advice separately, and never removes open", async () => {
    const report = await getCliJson(["advise", getProgramPath("Speed")]);
    expect(listSchemaErrors("advice", report)).toEqual([]);
    expect(report.advice.slice(0, 4).map(({ rule }) => rule)).toEqual([
      "final-member",
      "cast-in-loop",
      "cast-chain",
      "final-class",
    ]);
    expect(report.advice.filter(({ fix }) => fix).map(({ rule, verified }) => [rule, verified])).toEqual([
      ["cast-chain", false],
      ["existential-parameter", false],
    ]);
    expect(report.unfixable.map(({ locations: _, ...group }) => group)).toEqual(
      expect.arrayContaining([
        {
          reason: "on a class declared outside this code",
          sites: 2,
          callees: ["NSLock.lock()", "Scanner.isAtEnd.getter"],
        },
        { reason: "overridden, in this code or its tests", sites: 1, callees: ["Widget.paint()"] },
      ]),
    );
  });

  test("--verify drops what does not compile or help, and its patch applies", async () => {
    const cwd = createDirectory({ "My Shapes.swift": FIXABLE });
    const report = await getCliJson(["advise", "My Shapes.swift", "--verify"], { cwd });
    expect(report.advice).toMatchObject([
      { subject: "risky(_:)", verified: true, measured: "witness sites 1 → 0" },
      { subject: "alone(_:)", verified: false, fix: { safety: "unsafe" } },
    ]);
    expect(report.dropped).toMatchObject([
      { subject: "stored(_:)", reason: expect.stringContaining("does not compile") },
    ]);
    expect(readText(join(cwd, "My Shapes.swift"))).toBe(FIXABLE);

    await runCliProcess(
      ["advise", "My Shapes.swift", "--verify", "--format", "diff", "--output", "fix.patch"],
      {
        cwd,
      },
    );
    expect(readText(join(cwd, "fix.patch"))).toMatch(
      /^--- a\/My Shapes.swift\t\n\+\+\+ b\/My Shapes.swift\t\n@@/m,
    );
    await execa("git", ["apply", "fix.patch"], { cwd });
    expect(readText(join(cwd, "My Shapes.swift"))).toBe(FIXED);
  });

  test("--fix keeps every other byte, and the mode", async () => {
    const file = join(createDirectory({ "A.swift": FIXABLE }), "A.swift");
    chmodSync(file, 0o640);
    await advise([file], { fix: true });
    expect(readFileSync(file)).toEqual(Buffer.from(FIXED));
    expect(statSync(file).mode & 0o777).toBe(0o640);
  });

  test("--fix refuses a file that changed after it was read", async () => {
    const file = join(createDirectory({ "A.swift": FIXABLE }), "A.swift");
    const onProgress = (step: string) => step.startsWith("Verifying") && appendFileSync(file, " ");
    await expect(advise([file], { fix: true, onProgress })).rejects.toThrow("has changed since it was read");
    expect(readText(file).trimEnd()).toBe(FIXABLE);
  });

  test.each(["Defaults", "Hot"])("%s has the advice in its comments, and valid JSON", async (name) => {
    const file = `fixtures/advice/${name}.swift`;
    const report = await advise([file], { flags: ["-warnings-as-errors"] });
    const { actual, expected } = compareWithComments(file, "advice", report.advice, "rule");
    expect(actual).toEqual(expected);
    expect(listSchemaErrors("advice", report)).toEqual([]);
  });

  test("the program behaves as the correctness rules report", async () => {
    const swift = basename(SWIFTC) === SWIFTC ? "swift" : join(dirname(SWIFTC), "swift");
    expect((await execa(swift, ["fixtures/advice/Defaults.swift"])).stdout.split("\n")).toEqual([
      "untitled",
      "default 1",
      "express 5",
      "post 3",
      "true",
      "open",
    ]);
  });

  test("--function filters the advice, and a site without advice has its location", async () => {
    const { advice, unfixable } = await advise(["fixtures/advice/Hot.swift"], {
      functions: ["update", "Service.run"],
    });
    expect(advice.map(({ rule }) => rule).toSorted()).toEqual([
      "cast-in-loop",
      "existential-property",
      "existential-property",
    ]);
    expect(advice.find(({ rule }) => rule === "cast-in-loop").message).toContain(
      "a loop in run(_:_:), which leads to update(_:)",
    );
    expect(unfixable.flatMap(({ locations }) => locations.map(({ caller }) => caller))).toEqual(
      expect.arrayContaining(["update(_:)", "Service.run(_:)"]),
    );
    await expect(advise(["fixtures/advice/Hot.swift"], { functions: ["nope"] })).rejects.toThrow(
      "matches no function",
    );
  });

  test("a fix that breaks the tests is dropped, even if the source text does not show the subclass", async () => {
    const { directory, options, catalogPath } = copyShop("class Mock: Array<PriceList>.Element {}");
    const original = readText(catalogPath);
    const { dropped } = await advise([directory], { ...options, fix: true });
    expect(dropped).toMatchObject([
      { rule: "final-class", reason: expect.stringContaining("breaks the tests") },
    ]);
    expect(readText(catalogPath)).toBe(original);
  });
});
