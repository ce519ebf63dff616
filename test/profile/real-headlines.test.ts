import { describe, expect, test } from "vitest";
import { runCliProcess, getCliJson, createDirectory } from "../support/cli.ts";
import { readText } from "../support/fixtures.ts";
import { canSample, hasSwift } from "../support/tools.ts";

function runMode(mode: string, command) {
  const cwd = createDirectory({ "App.swift": readText("fixtures/profiled/RuntimeTime.swift") });
  return command(["App.swift", "--run", `App ${mode}`], { cwd });
}

async function getHeadline(mode: string): Promise<string> {
  const { stdout, stderr } = await runMode(mode, runCliProcess);
  expect(stdout, stderr).toContain("\nFrom ");
  return stdout.split("\nFrom ")[0].replaceAll("\n", " ");
}

describe.skipIf(!hasSwift || !canSample)("a real run", () => {
  test.each([
    ["error", "box"],
    ["key-path", "key-path"],
  ])("in mode %s has its time at the %s site", async (mode, kind) => {
    const { profile, overheads } = await runMode(mode, getCliJson);
    expect(overheads.find((overhead) => overhead.kind === kind).share).toBeGreaterThan(0.1);
    expect(profile.rest.reduce((sum, { share }) => sum + share, 0)).toBeLessThan(0.45);
  });

  test("of arithmetic gets the verdict", async () => {
    expect(await getHeadline("arithmetic")).toMatch(
      /^[^.]* of the program's CPU time, and are not the problem\./,
    );
  });

  test("that sleeps reports the time that it waited", async () => {
    const [, seconds] =
      /Waiting took ([\d.]+) s of the [\d.]+ s recorded/.exec(await getHeadline("sleep")) ?? [];
    expect(Number(seconds)).toBeGreaterThanOrEqual(1.9);
  });

  test("with a child process reports its CPU time", async () => {
    const [, points] =
      /Other processes took (\d+)% of all sampled CPU time/.exec(await getHeadline("child")) ?? [];
    expect(Number(points)).toBeGreaterThan(20);
  });
});
