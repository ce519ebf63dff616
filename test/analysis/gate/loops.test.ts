import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { check } from "../../../src/index.ts";
import { createDirectory, invokeCli, listSchemaErrors } from "../../support/cli.ts";
import { readText } from "../../support/fixtures.ts";
import { hasSwift } from "../../support/tools.ts";
import { recordBaselineAndCommit } from "../../support/verdicts.ts";

const SHARED = readText("fixtures/gate/Shared.swift");

/** Returns the two versions of a fixture, which have the same line numbers, and the name of each of its edits. */
function readEdits(name: string): { before: string; after: string; names: string[] } {
  const text = readText(`fixtures/gate/${name}.swift`);
  return {
    before: text.replaceAll(/^\/\*\+\*\/.*/gm, "") + SHARED,
    after: text.replaceAll(/^\/\*-\*\/.*/gm, "") + SHARED,
    names: [...text.matchAll(/^public enum (\w+)/gm)].map(([, edit]) => edit),
  };
}

const listFailingEdits = ({ regressions, loops }): string[] =>
  [...new Set<string>([...regressions, ...loops].map((entry) => entry.function.replace(/\..*/, "")))].sort();

describe.skipIf(!hasSwift)("loops", () => {
  test("each slowdown fails, with its loop and its call chain", async () => {
    const { before, after, names } = readEdits("Slowdowns");
    const checkEdit = await recordBaselineAndCommit({ "a.swift": before });
    const loopLine = after.split("\n").findIndex((line) => line.includes("print(middle(x))")) + 1;
    for (const result of await checkEdit({ "a.swift": after })) {
      expect(listFailingEdits({ ...result, regressions: [] })).toEqual(names.toSorted());
      expect(listSchemaErrors("check", result)).toEqual([]);
      const findLoop = (name: string, kind: string) =>
        result.loops.find((loop) => loop.function.startsWith(name) && loop.kind === kind);
      expect(findLoop("IntoInnerLoop", "witness")).toMatchObject({ before: [1], after: [0, 1] });
      expect(findLoop("LoopSeveralCallsUp", "conformance").sites).toMatchObject([
        {
          loop: { line: loopLine },
          path: [
            ..."run middle leaf".split(" ").map((name) => `LoopSeveralCallsUp.${name}(_:)`),
            "readTag(_:)",
          ],
        },
      ]);
    }
  });

  test("each refactoring passes", async () => {
    const { before, after } = readEdits("Refactorings");
    const checkEdit = await recordBaselineAndCommit({ "a.swift": before });
    for (const result of await checkEdit({ "a.swift": after })) {
      expect(listFailingEdits(result)).toEqual([]);
      expect(result.passed).toBe(true);
      expect(result.allowed[0].sites.map(({ caller }) => caller)).toContain("readTag(_:)");
    }
  });

  test("a baseline without loops counts sites only, until an update without a filter", async () => {
    const createSource = (body: string): string =>
      `${SHARED}public func run(_ v: Any, _ n: Int) {\n${body}\n}\n`;
    const cwd = createDirectory({ "a.swift": createSource("print(readTag(v))") });
    const [file, baseline] = [join(cwd, "a.swift"), join(cwd, "base.json")];
    const options = { baseline, cache: createDirectory() };
    await check([file], { ...options, update: true });
    const currentText = readText(baseline);
    const { loops: _, ...olderFields } = JSON.parse(currentText);
    writeFileSync(baseline, JSON.stringify(olderFields));
    await check([file], { ...options, update: true, kinds: ["witness"] });
    expect(JSON.parse(readText(baseline)).loops).toBeUndefined();
    const olderText = readText(baseline);
    await check([file], { ...options, update: true });
    await check([file], { ...options, update: true, functions: ["sumAll"] });
    expect(readText(baseline)).toBe(currentText);

    writeFileSync(file, createSource("for _ in 0..<n { print(readTag(v)) }"));
    const { stdout, exitCode } = await invokeCli(["check", "a.swift", "--baseline", baseline], { cwd });
    expect(exitCode).toBe(1);
    expect(stdout.replaceAll(/\s+/g, " ")).toMatch(
      /the loop at \S*a.swift:16, in run\(_:_:\) → readTag\(_:\)/,
    );
    writeFileSync(baseline, olderText);
    expect(await check([file], options)).toMatchObject({
      passed: true,
      notes: [expect.stringContaining("before loops were judged")],
    });
  });
});
