import { execa } from "execa";
import { describe, expect, test } from "vitest";
import { analyze, compare } from "../../src/index.ts";
import { invokeCli, getCliJson, createDirectory, listSchemaErrors } from "../support/cli.ts";
import {
  compareWithComments,
  analyzeText,
  getHandwrittenPath,
  wrapInFunction,
  getProgramPath,
  listProgramsWithMarker,
  readText,
  getRecordedPath,
  VERSIONS,
} from "../support/fixtures.ts";
import { groupCallsByLine } from "../support/llvm.ts";
import { hasSwift, SWIFTC } from "../support/tools.ts";

const PROGRAMS = listProgramsWithMarker("casts");
const filterByLine = (entries, line) => entries.filter(({ location }) => location.line === line);

describe.each(VERSIONS)("SIL recorded from %s", (version) => {
  test.each(PROGRAMS)("%s has the casts in its comments", async (name) => {
    const { actual, expected } = compareWithComments(
      getProgramPath(name),
      "casts",
      (await analyze([getRecordedPath(name, version)])).casts,
      "kind",
    );
    expect(actual).toEqual(expected);
  });

  test("a cast has its types and says whether it traps, and a collection cast is not a call too", async () => {
    const { casts, calls } = await analyze([getRecordedPath("Casts", version)]);
    expect([10, 11, 22].flatMap((line) => filterByLine(casts, line))).toMatchObject([
      { from: "Node", to: "Branch", traps: false },
      { from: "Node", to: "Branch", traps: true },
      { from: "Array<Any>", to: "Array<Int>", traps: false },
    ]);
    expect(calls).toEqual([]);
  });

  test("compare says which casts were folded", async () => {
    const comparison = await compare([
      getRecordedPath("Folding", version),
      getRecordedPath("Folding.O", version),
    ]);
    const { actual, expected } = compareWithComments(
      getProgramPath("Folding"),
      "cast becomes",
      comparison.casts,
      "outcome",
    );
    expect(actual).toEqual(expected);
    expect(comparison.summary.casts).toEqual({ before: 5, after: 3 });
    expect(listSchemaErrors("comparison", comparison)).toEqual([]);
  });
});

test("old SIL, where a guard is no cast and a protocol has no `any`", async () => {
  const { casts } = await analyze([getHandwrittenPath("OldCasts.sil")]);
  expect(casts.map(({ kind, to }) => `${kind} ${to}`)).toEqual([
    "exact Leaf",
    "class UIView",
    "conformance Drawable",
    "conformance Error",
    "bridge String",
    "conformance ImportedDelegate",
    "general Int",
  ]);
  expect(casts[1].reason).toContain("exact if UIView is final");
});

test.each(["  ", "\t", ""])("a cast from a tuple is no block label, when indented by %j", async (indent) => {
  const cast = "unconditional_checked_cast_addr (Int, Int) in %0 : $*(Int, Int) to any P in %1 : $*any P";
  const { casts } = await analyzeText(
    wrapInFunction(`bb0(%0 : $*(Int, Int), %1 : $*any P):\n${indent}${cast}`),
  );
  expect(casts).toMatchObject([{ from: "(Int, Int)", to: "any P", traps: true }]);
});

describe("the commands", () => {
  const CASTS = getRecordedPath("Casts");

  test.each([
    [["--kind", "cast"], 15],
    [["--kind", "exact,collection"], 2],
    [["--dynamic"], 0],
    [["--function", "nothing"], 0],
  ])("the filter %j", async (flags, count) => {
    const report = await getCliJson([CASTS, ...flags]);
    expect(report.casts).toHaveLength(count);
    expect(listSchemaErrors("report", report)).toEqual([]);
  });

  test.each(["text", "markdown", "github", "xcode", "sarif", "html"])(
    "the %s format shows them",
    async (format) => {
      expect((await invokeCli([CASTS, "--format", format])).stdout).toContain("Node → Leaf");
    },
  );

  test("check limits them, and fails on a new one", async () => {
    expect((await invokeCli(["check", CASTS, "--max", "conformance=3"])).exitCode).toBe(1);
    expect((await invokeCli(["check", CASTS, "--max", "cast=15"])).exitCode).toBe(0);
    const cwd = createDirectory({
      "old.sil": readText(CASTS).replace(/.*unconditional_checked_cast .*\n/, ""),
      "new.sil": readText(CASTS),
    });
    await invokeCli(["check", "old.sil", "--baseline", "b.json", "--update"], { cwd });
    expect(await invokeCli(["check", "new.sil", "--baseline", "b.json"], { cwd })).toMatchObject({
      exitCode: 1,
      stdout: expect.stringContaining("Node → Branch"),
    });
  });
});

/** For each cast kind, the pattern of the runtime functions that LLVM IR calls on the cast's line. */
const RUNTIME = {
  exact: /^$/,
  class: /^swift_dynamicCast(?:Class|Metatype)(?:Unconditional)?$/,
  conformance: /^(?:swift_dynamicCast|dynamic_cast_existential_\w+)$/,
  general: /^swift_dynamicCast(?:Metatype)?$/,
  collection: /^\$ss\d+_(?:array|dictionary|set)\w+Cast/,
  "type-of": /^(?:swift_getDynamicType)?$/,
};

describe.skipIf(!hasSwift)("with the installed compiler", () => {
  test.each(PROGRAMS)("each kind in %s is the run-time function that LLVM IR calls", async (name) => {
    const { casts } = await analyze([getProgramPath(name)]);
    const { actual, expected } = compareWithComments(getProgramPath(name), "casts", casts, "kind");
    expect(actual).toEqual(expected);
    const calls = groupCallsByLine(
      (await execa(SWIFTC, ["-emit-ir", "-gline-tables-only", "-module-name", "main", getProgramPath(name)]))
        .stdout,
    );
    for (const { kind, location } of casts) {
      const called = (calls.get(location.line) ?? []).flatMap(
        (text) =>
          /@"?(swift_dynamicCast\w*|dynamic_cast_\w+|swift_getDynamicType|\$ss\d+_\w+Cast\w*)/.exec(
            text,
          )?.[1] ?? [],
      );
      expect(called.join(" "), `line ${location.line}, ${kind}`).toMatch(RUNTIME[kind]);
    }
  });

  test("a final class that other modules see as resilient is not exact", async () => {
    const { casts } = await analyze([getProgramPath("Casts")], { flags: ["-enable-library-evolution"] });
    expect(filterByLine(casts, 13)).toMatchObject([{ kind: "class" }]);
    const ir = await execa(SWIFTC, [
      "-emit-ir",
      "-gline-tables-only",
      "-enable-library-evolution",
      "-module-name",
      "main",
      getProgramPath("Casts"),
    ]);
    expect(groupCallsByLine(ir.stdout).get(13).join()).toContain("swift_dynamicCastClass");
  });
});

test.skipIf(!hasSwift)("an array upcast is no cast, also beside a forced cast", async () => {
  const source = `public func f(_ a: [Int], _ b: Any) -> ([any Numeric], Int) { (a as [any Numeric], b as! Int) }
public func g(_ a: [any Numeric]) -> [Int] { a as! [Int] }
`;
  const { casts } = await getCliJson(["a.swift"], { cwd: createDirectory({ "a.swift": source }) });
  expect(casts.map(({ to }) => to)).toEqual(["Int", "Array<Int>"]);
});
