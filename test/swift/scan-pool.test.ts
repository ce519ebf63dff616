import { join } from "node:path";
import { expect, test } from "vitest";
import { SilDispatchError } from "../../src/base/errors.ts";
import { ScanPool } from "../../src/swift/scan-pool.ts";
import { scanSil, type ScanRequest } from "../../src/swift/scan.ts";
import { getSection, type FileSummary } from "../../src/swift/summary.ts";
import { createDirectory } from "../support/cli.ts";
import { getRecordedPath } from "../support/fixtures.ts";

const createRequest = (path: string): ScanRequest => ({
  path,
  displayName: "Input.sil",
  level: "full",
  module: undefined,
});

const decodeSummary = ({ modules, problems }: FileSummary) => ({
  problems,
  modules: modules.map((module) => ({
    // A Buffer arrives from a worker as a Uint8Array, which is also what a structured clone makes of it.
    ...structuredClone({ ...module, sections: undefined }),
    sections: Object.keys(module.sections).map((name) => [name, getSection(module, name)]),
  })),
});

const KENNEL = { ...createRequest(getRecordedPath("Kennel")), module: "Kennel" };

async function expectEqualScans(
  pool: ScanPool,
  request: ScanRequest,
  isExcluded?: (file: string) => boolean,
) {
  const summary = decodeSummary(await pool.scan(request, isExcluded, undefined));
  expect(summary).toEqual(decodeSummary(await scanSil(request, isExcluded)));
  return summary;
}

test("a worker's summary equals that of an in-thread scan", async () => {
  await using pool = new ScanPool();
  const paths = [getRecordedPath("Implicit"), getRecordedPath("Optimized.O", "swift-6.2")];
  await Promise.all(paths.map((path) => expectEqualScans(pool, createRequest(path))));
  const { modules } = await expectEqualScans(pool, { ...KENNEL, level: "light" });
  expect(modules).toMatchObject([{ name: "Kennel", level: "light" }]);
});

test("a worker applies the isExcluded predicate of each scan", async () => {
  await using pool = new ScanPool();
  expect(await expectEqualScans(pool, KENNEL, () => true)).not.toEqual(
    await expectEqualScans(pool, KENNEL, () => false),
  );
});

test("a worker reports invalid input with the error of an in-thread scan, and remains usable", async () => {
  await using pool = new ScanPool();
  const directory = createDirectory({ "text.sil": "This is not SIL.\n", "empty.sil": "" });
  for (const name of ["text.sil", "empty.sil", "missing.sil"]) {
    const request = createRequest(join(directory, name));
    const expectedError = await scanSil(request, undefined).catch((error) => error);
    expect(expectedError).toBeInstanceOf(SilDispatchError);
    await expect(pool.scan(request, undefined, undefined)).rejects.toStrictEqual(expectedError);
  }
  await expectEqualScans(pool, KENNEL);
});

test("an aborted scan rejects with the signal's reason, and does not affect other scans", async () => {
  await using pool = new ScanPool();
  const [controller, reason] = [new AbortController(), new Error("aborted")];
  // The worker calls the predicate in the middle of its scan.
  const abortScan = () => {
    controller.abort(reason);
    return false;
  };
  await Promise.all([
    expect(pool.scan(KENNEL, abortScan, controller.signal)).rejects.toBe(reason),
    expectEqualScans(pool, KENNEL),
  ]);
  await expect(pool.scan(KENNEL, undefined, controller.signal)).rejects.toBe(reason);
  await expectEqualScans(pool, KENNEL);
});

test("an error in isExcluded rejects the scan", async () => {
  await using pool = new ScanPool();
  const failure = new Error("isExcluded failed");
  const throwFailure = () => {
    throw failure;
  };
  await expect(pool.scan(KENNEL, throwFailure, undefined)).rejects.toBe(failure);
});
