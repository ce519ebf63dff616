import { globSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect, test } from "vitest";
import { advise, analyze, check, compare, explain } from "../../src/index.ts";
import { readRecord, writeRecord } from "../../src/project/cache/records.ts";
import { Scheduler } from "../../src/project/scheduler.ts";
import { Toolchain } from "../../src/project/toolchain.ts";
import { SummaryStore } from "../../src/swift/summary-store.ts";
import { createDirectory, getCliJson } from "../support/cli.ts";
import { getRecordedPath, readText } from "../support/fixtures.ts";
import { APP_FILE, setUpTinyPackage } from "../support/tiny-package.ts";
import { hasSwift } from "../support/tools.ts";

describe("SummaryStore", () => {
  const createSilFile = () =>
    join(createDirectory({ "Kennel.sil": readText(getRecordedPath("Kennel")) }), "Kennel.sil");

  /** Gets the summary of `path` from a new store. Returns true if that scanned the file. */
  async function isScanned(path: string, compiled = {}, level = "full"): Promise<boolean> {
    await using store = new SummaryStore(new Scheduler());
    const steps: string[] = [];
    const run = {
      tools: new Toolchain({ swiftc: "/nonexistent/swiftc" }),
      onProgress: (step) => steps.push(step),
    };
    const build = { module: "Kennel", sil: "Kennel.sil" };
    const { modules } = await store.getSummary(
      { path, compiled: { build, contentHash: "first", ...compiled } },
      level,
      run,
    );
    expect(modules).toMatchObject([{ name: "Kennel", level }]);
    return steps.includes("Reading Kennel.sil");
  }

  test.for([
    ["content hash", { contentHash: "second" }],
    ["result of isExcluded", { isExcluded: () => true }],
  ])("a summary with another %s is replaced", async ([, change]) => {
    const path = createSilFile();
    const scans = [];
    for (const compiled of [{}, {}, change, change, {}]) scans.push(await isScanned(path, compiled));
    expect(scans).toEqual([true, false, true, false, true]);
  });

  test("a summary with another scanner's key, or a damaged one, is replaced", async () => {
    const path = createSilFile();
    const recordPath = `${path}.full-summary`;
    await isScanned(path);
    await writeRecord(recordPath, { ...readRecord<object>(recordPath), key: "other", modules: [] });
    expect([await isScanned(path), await isScanned(path)]).toEqual([true, false]);
    writeFileSync(recordPath, "damaged");
    expect([await isScanned(path), await isScanned(path)]).toEqual([true, false]);
  });

  test("a light summary neither serves a request for a full one nor replaces it", async () => {
    const path = createSilFile();
    const scans = [];
    for (const level of ["light", "full", "light", "full"]) scans.push(await isScanned(path, {}, level));
    expect(scans).toEqual([true, true, false, false]);
  });

  test("the summary of SIL outside the cache is not stored", async () => {
    const path = createSilFile();
    expect(await isScanned(path, { contentHash: undefined })).toBe(true);
    expect(readRecord(`${path}.full-summary`)).toBeUndefined();
  });
});

describe.skipIf(!hasSwift)("an unchanged package", () => {
  const { directory, options } = setUpTinyPackage();
  const commands = {
    report: (allOptions) => analyze([directory], allOptions),
    explain: (allOptions) => explain(`${join(directory, APP_FILE)}:3`, [directory], allOptions),
    advise: (allOptions) => advise([directory], allOptions),
    compare: (allOptions) => compare([directory], allOptions),
    check: (allOptions) => check([directory], { ...allOptions, max: { vtable: 0 } }),
  };

  test.for(Object.keys(commands))(
    "a second run of %s reads no SIL, and has an equal result",
    async (name) => {
      for (const path of globSync(join(options.cache, "**/*-summary"))) rmSync(path);
      const runCommand = async () => {
        const steps: string[] = [];
        const result = await commands[name]({ ...options, onProgress: (step) => steps.push(step) });
        return { result, readsSil: steps.some((step) => step.startsWith("Reading ")) };
      };
      const { result, readsSil } = await runCommand();
      expect(readsSil).toBe(true);
      expect(JSON.stringify(result)).toContain("Hook.run()");
      expect(await runCommand()).toEqual({ result, readsSil: false });
    },
  );

  test("paths are relative to the working directory of each run", async () => {
    for (const [cwd, input, expectedPath] of [
      [directory, ".", APP_FILE],
      [dirname(directory), "package", `package/${APP_FILE}`],
      [join(directory, "Sources/Lib"), "../..", "../App/App.swift"],
    ]) {
      const env = { SIL_DISPATCH_CACHE: options.cache };
      const { calls, builds } = await getCliJson([input, "--swiftc", options.swiftc], { cwd, env });
      expect(calls.map(({ location }) => location)).toEqual([{ file: expectedPath, line: 3, column: 8 }]);
      expect(builds.find(({ module }) => module === "App").sources).toEqual([expectedPath]);
    }
  });
});
