import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { listInheritedFlags } from "../../src/project/retries.ts";
import { createDirectory, getCliError, getCliJson } from "../support/cli.ts";
import { hasSwift, SWIFTC } from "../support/tools.ts";

const SOURCE = `
public struct Point { public var x = 0 }
public func increment(_ points: inout [Point], _ path: WritableKeyPath<Point, Int>) {
  for index in points.indices { points[index][keyPath: path] += 1 }
}
public class Counter { public func getNext(_ value: Int) -> Int { value + 1 } }
public func printNames(_ types: [Any.Type]) { for type in types { print(String(describing: type)) } }
`;

const createFile = (): string => join(createDirectory({ "Example.swift": SOURCE }), "Example.swift");
const hasCrash =
  hasSwift &&
  spawnSync(SWIFTC, ["-emit-silgen", "-Xllvm", "-sil-print-debuginfo", "-"], { input: SOURCE }).status !== 0;

describe.skipIf(!hasSwift)("a modification through a key path", () => {
  test("is reported, with a note if the compiler cannot print its location", async () => {
    const { overheads, notes } = await getCliJson([createFile(), "-O", "--kind", "key-path"]);
    expect(overheads).toMatchObject([
      { reason: expect.stringContaining("to modify the value"), location: hasCrash ? null : { line: 4 } },
    ]);
    expect(notes.some((note: string) => note.includes("compiled again without them"))).toBe(hasCrash);
  });

  test.runIf(hasCrash)("gets no verdict and no fix without locations", async () => {
    expect(await getCliError(["check", createFile(), "--max", "witness=0"])).toContain("source locations");
    const { advice } = await getCliJson(["advise", createFile()]);
    expect(advice.map(({ rule }: { rule: string }) => rule)).toContain("reflection");
    expect(advice.filter(({ fix }: { fix: unknown }) => fix)).toEqual([]);
  });
});

test("an importer of a module without locations keeps its own", () => {
  expect(listInheritedFlags(["-I", "stubs", "-Xllvm", "-sil-print-debuginfo=false"])).toEqual([
    "-I",
    "stubs",
  ]);
});
