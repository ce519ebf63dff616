import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { check } from "../../../src/index.ts";
import { createDirectory } from "../../support/cli.ts";
import { readText } from "../../support/fixtures.ts";
import { hasSwift } from "../../support/tools.ts";
import { recordBaselineAndCommit } from "../../support/verdicts.ts";

const PROTOCOL =
  "public protocol Sink { func write(_ n: Int); func write(text: String); func flush(); var size: Int { get }; subscript(i: Int) -> Int { get } }";
const ALLOW = "// sil-dispatch: allow once";

/** Returns a file whose function body starts on line 3. */
const createFile = (...lines) => ({
  "a.swift": [PROTOCOL, "public func save(_ s: any Sink, k: [Int]) {", ...lines, "}"].join("\n"),
});
const listLines = ({ regressions }) =>
  regressions.flatMap(({ sites }) => sites.map(({ location }) => location.line)).sort();

describe.skipIf(!hasSwift)("calls on one existential, which the optimizer opens once", () => {
  test.each([
    ["consecutive statements", ["s.write(k[0])", "s.write(k[1])", "s.write(k[2])"], 3],
    ["statements with a call between them", ["s.write(1)", 'print("next")', "s.write(2)"], 2],
    ["a statement and a loop", ["s.write(1)", "for x in k { s.write(x) }"], 2],
    ["branches", ["s.flush()", "if k.isEmpty { s.write(1) } else { print(k); s.write(k[1]) }"], 3],
    ["getters", ["print(s.size)", "print(s.size)"], 2],
    ["subscripts", ["print(s[0])", "print(s[1])"], 2],
    ["one call in a loop, and none elsewhere,", ["for x in k { s.write(x) }"], 1],
    ["two calls in an unrolled loop", ["for i in 0..<3 {", "s.write(i)", "s.write(k[i])", "}"], 2],
  ])("%s count as in the source", async (_, lines, expectedCount) => {
    const { limits } = await check([createDirectory(createFile(...lines))], { max: { witness: 0 } });
    expect(limits[0].count).toBe(expectedCount);
  });

  test.each([
    ["the same member", "for x in k { s.write(x) }"],
    ["an overload", 's.write(text: "a")'],
    ["another member", "s.flush()"],
  ])("an allow comment does not cover a new call of %s on another line", async (_, addedLine) => {
    const checkEdit = await recordBaselineAndCommit(createFile(`s.write(k.count) ${ALLOW}`));
    const results = await checkEdit(createFile(`s.write(k.count) ${ALLOW}`, addedLine));
    expect(results.map(listLines)).toEqual([[4], [4]]);
  });

  test("each call can have its own allow comment", async () => {
    const directory = createDirectory(createFile(`s.write(k[0]) ${ALLOW}`, `s.write(k[1]) ${ALLOW}`));
    const { passed, allowed } = await check([directory], { max: { dynamic: 0 } });
    expect([passed, allowed.length]).toEqual([true, 2]);
  });

  test("a baseline that counted them as one site still passes, with a note", async () => {
    const directory = createDirectory(createFile("s.write(k[0])", "s.write(k[1])"));
    const baseline = join(createDirectory(), "baseline.json");
    await check([directory], { baseline, update: true });
    const { coversInlining: _, sites, ...fields } = JSON.parse(readText(baseline));
    const oldSites = sites.map(({ functions: _functions, ...entry }) => ({ ...entry, count: 1 }));
    writeFileSync(baseline, JSON.stringify({ ...fields, sites: oldSites }));
    const { passed, notes } = await check([directory], { baseline });
    expect([passed, notes.join()]).toEqual([true, expect.stringContaining("--update")]);
  });
});
