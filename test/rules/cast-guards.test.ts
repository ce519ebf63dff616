// Applies the type(of:) guards to a program that casts a table of values, and compares its output with the original's.
import { spawnSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { advise } from "../../src/index.ts";
import type { Advice, Edit } from "../../src/model/schemas/advice.ts";
import { LineIndex } from "../../src/source/line-index.ts";
import { createDirectory } from "../support/cli.ts";
import { readText } from "../support/fixtures.ts";
import { canSample, hasSwift, SWIFTC } from "../support/tools.ts";

const ORIGINAL = readText("fixtures/casts/CastGuards.swift");
const TIMEOUT_MS = 240_000;

const writeProgram = (text: string): string => join(createDirectory({ "App.swift": text }), "App.swift");

function applyEdits(text: string, edits: Edit[]): string {
  const lines = new LineIndex(text);
  return edits.reduceRight((result, edit) => {
    const offset = lines.getOffset(edit);
    return result.slice(0, offset) + edit.insert + result.slice(offset + edit.remove.length);
  }, text);
}

/** Builds the program `file` with warnings as errors, and returns its standard output. */
function runProgram(file: string): string {
  const executable = `${file}.out`;
  const build = spawnSync(SWIFTC, ["-O", "-warnings-as-errors", file, "-o", executable], {
    encoding: "utf8",
  });
  expect(build.status, build.stderr).toBe(0);
  const launched = spawnSync("in-toolchain", [executable, "table"], { encoding: "utf8" });
  const run = launched.error ? spawnSync(executable, ["table"], { encoding: "utf8" }) : launched;
  expect(run.status, run.stderr).toBe(0);
  return run.stdout;
}

async function listFixes(
  file: string,
  rule: Advice["rule"],
  run?: string,
): Promise<{ subjects: string[]; edits: Edit[] }> {
  const { advice } = await advise([file], run === undefined ? {} : { run });
  const fixable = advice.filter((suggestion) => suggestion.rule === rule && suggestion.fix);
  return { subjects: fixable.map(({ subject }) => subject).toSorted(), edits: fixable[0]?.fix?.edits ?? [] };
}

describe.skipIf(!hasSwift)("type(of:) guards", { timeout: TIMEOUT_MS }, () => {
  let originalOutput: string | undefined;
  const getOriginalOutput = (): string => (originalOutput ??= runProgram(writeProgram(ORIGINAL)));

  test("keep the result of each chain, and are not offered again", async () => {
    const file = writeProgram(ORIGINAL);
    const { subjects, edits } = await listFixes(file, "cast-chain");
    const guardedNames = [...ORIGINAL.matchAll(/func (guarded\w+)/g)].map(([, name = ""]) => name);
    expect(subjects.map((subject) => /\w+(?=\()/.exec(subject)?.[0] ?? "").toSorted()).toEqual(
      guardedNames.toSorted(),
    );
    writeFileSync(file, applyEdits(ORIGINAL, edits));
    expect(runProgram(file)).toBe(getOriginalOutput());
    expect((await listFixes(file, "cast-chain")).subjects).toEqual([]);
  });

  test.skipIf(!canSample)(
    "keep the result of each bridging cast, and skip NSObject, to which values bridge",
    async () => {
      const file = writeProgram(ORIGINAL);
      const { subjects, edits } = await listFixes(file, "bridging-cast", "App");
      expect(subjects).toEqual([
        "bridgeInLoop(_:)",
        "bridgeInSwitch(_:)",
        "bridgeToArray(_:)",
        "bridgeToClass(_:)",
        "bridgeToNull(_:)",
        "bridgeToNumber(_:)",
        "bridgeToProtocol(_:)",
        "bridgeToString(_:)",
      ]);
      writeFileSync(file, applyEdits(ORIGINAL, edits));
      expect(runProgram(file)).toBe(getOriginalOutput());
      const { advice } = await advise([file]);
      expect(
        advice.filter(({ rule, subject }) => rule === "cast-chain" && subject.startsWith("possible")),
      ).toEqual([]);
    },
  );

  test("follow the file's tabs and line breaks, and leave inlinable code alone", async () => {
    const source = [
      "public func rank(_ value: Any) -> Int {",
      "\tswitch value {",
      "\t\tcase is Int:",
      "\t\t\treturn 1",
      "\t\tcase is String: return 2",
      "\t\tcase is Double: return 3",
      "\t\tdefault: return 0",
      "\t}",
      "}",
      "@inlinable public func isScalar(_ value: Any) -> Bool { value is Int || value is Bool || value is Float }",
    ].join("\r\n");
    const file = writeProgram(source);
    const { subjects, edits } = await listFixes(file, "cast-chain");
    const result = applyEdits(readFileSync(file, "utf8"), edits);
    expect(subjects).toEqual(["rank(_:)"]);
    expect(result).toContain(
      "\r\n\tif possibleMatch(value, for: Int.self) is Int {\r\n\t\treturn 1\r\n\t} else if ",
    );
    expect(result).not.toMatch(/[^\r]\n|\n /);
  });
});
