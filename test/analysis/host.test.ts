import { spawnSync } from "node:child_process";
import { existsSync, statSync } from "node:fs";
import { join, relative } from "node:path";
import { describe, expect, test } from "vitest";
import { AnalysisHost } from "../../src/analysis/host.ts";
import { CompileError } from "../../src/base/errors.ts";
import type { Analysis } from "../../src/model/analysis.ts";
import { getRecordedPath, readText } from "../support/fixtures.ts";
import { APP_FILE, createAppSource, setUpTinyPackage, waitUntil } from "../support/tiny-package.ts";
import { hasSwift } from "../support/tools.ts";

const listVtableLocations = ({ sites }: Analysis) =>
  sites.filter(({ kind }) => kind === "vtable").map(({ location }) => `${location?.file}:${location?.line}`);

/** Returns false for a zombie, which is what a killed orphan remains until init reaps it. */
function isProcessRunning(pid: number): boolean {
  if (!existsSync("/proc/self"))
    return /^\s*[^Z\s]/.test(
      spawnSync("ps", ["-o", "stat=", "-p", String(pid)], { encoding: "utf8" }).stdout,
    );
  try {
    return !/\) [ZX] /.test(readText(`/proc/${pid}/stat`));
  } catch {
    return false;
  }
}

test("a change aborts a request that has only just started", async () => {
  await using host = await AnalysisHost.open([getRecordedPath("Kennel")], {});
  const result = host.analyze({}, undefined).then(listVtableLocations);
  host.applyChange("Kennel.swift");
  await expect(result).rejects.toMatchObject({ name: "AbortError" });
});

describe.skipIf(!hasSwift)("a host of a package", () => {
  const { directory, options, writeSource, pauseNext, waitUntilPaused } = setUpTinyPackage();
  const appPath = join(directory, APP_FILE);
  const displayPath = relative(".", appPath);
  const formatLocations = (...lines: number[]) => lines.map((line) => `${displayPath}:${line}`);
  const openHost = () => AnalysisHost.open([directory], options);

  function startRequest(host: AnalysisHost) {
    const [controller, steps] = [new AbortController(), [] as string[]];
    const result = host.analyze({ onProgress: (step) => steps.push(step) }, controller.signal);
    return { controller, steps, locations: result.then(listVtableLocations) };
  }

  test("of the requests that share a plan, each can be aborted without affecting the others", async () => {
    await using host = await openHost();
    // A new source file invalidates any cached plan.
    writeSource("Sources/Lib/Empty.swift", "");
    pauseNext("plan");
    const owner = startRequest(host);
    const pids = await waitUntilPaused();
    const [aborted, remaining] = [startRequest(host), startRequest(host)];
    await waitUntil(() => [aborted, remaining].every(({ steps }) => steps.includes("Planning the package")));
    const reason = new Error("canceled by the client");

    aborted.controller.abort(reason);
    await expect(aborted.locations).rejects.toBe(reason);
    expect(pids.map(isProcessRunning)).toEqual([true, true]);

    owner.controller.abort(reason);
    await expect(owner.locations).rejects.toBe(reason);
    await waitUntil(() => !pids.some(isProcessRunning));
    expect(await remaining.locations).toEqual(formatLocations(3));
  });

  test("a second request compiles and reads nothing", async () => {
    await using host = await openHost();
    expect(await startRequest(host).locations).toEqual(formatLocations(3));
    const { locations, steps } = startRequest(host);
    expect(await locations).toEqual(formatLocations(3));
    expect(steps.filter((step) => /^(?:Compiling|Reading) /.test(step))).toEqual([]);
  });

  test("an unsaved buffer is analyzed under its file's path, and the file is not written", async () => {
    await using host = await openHost();
    const { mtimeMs } = statSync(appPath);
    host.applyChange(appPath, createAppSource(2));
    const analysis = await host.analyze({}, undefined);
    expect(listVtableLocations(analysis)).toEqual(formatLocations(3, 4));
    expect(analysis.builds.find(({ module }) => module === "App")?.sources).toEqual([displayPath]);
    expect([readText(appPath), statSync(appPath).mtimeMs]).toEqual([createAppSource(1), mtimeMs]);

    host.applyChange(appPath);
    expect(await startRequest(host).locations).toEqual(formatLocations(3));
    expect(analysis.files.readLines(displayPath)).toEqual(createAppSource(2).trimEnd().split("\n"));
  });

  test("a compile error in an unsaved buffer names its file", async () => {
    await using host = await openHost();
    host.applyChange(appPath, "func start() { missing() }\n");
    const { locations } = startRequest(host);
    await expect(locations).rejects.toThrow(CompileError);
    await expect(locations).rejects.toThrow(`${appPath}:1:16: error:`);
  });

  test("a change on disk aborts the request in progress, and the next request reflects it", async () => {
    await using host = await openHost();
    writeSource(APP_FILE, createAppSource(2));
    pauseNext("compile");
    const { locations } = startRequest(host);
    await waitUntilPaused();
    writeSource(APP_FILE, createAppSource(3));
    host.applyChange(appPath);
    await expect(locations).rejects.toMatchObject({ name: "AbortError" });
    expect(await startRequest(host).locations).toEqual(formatLocations(3, 4, 5));
  });

  test("an aborted compile leaves no process, and concurrent and later requests succeed", async () => {
    await using host = await openHost();
    writeSource(APP_FILE, `\n${createAppSource(1)}`);
    pauseNext("compile");
    const aborted = startRequest(host);
    const pids = await waitUntilPaused();
    const concurrent = startRequest(host);
    aborted.controller.abort();
    await expect(aborted.locations).rejects.toMatchObject({ name: "AbortError" });
    await waitUntil(() => !pids.some(isProcessRunning));
    expect(await concurrent.locations).toEqual(formatLocations(4));
    expect(await startRequest(host).locations).toEqual(formatLocations(4));
  });

  test.for(["Package.swift", APP_FILE])("a build that fails in %s is not memoized", async (name) => {
    await using host = await openHost();
    const validText = readText(join(directory, name));
    writeSource(name, `${validText}let broken = missing\n`);
    await expect(startRequest(host).locations).rejects.toThrow("cannot find 'missing'");
    writeSource(name, validText);
    expect(await startRequest(host).locations).toEqual(formatLocations(3));
  });
});
