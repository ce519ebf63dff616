import { spawnSync } from "node:child_process";
import { globSync, mkdirSync, readdirSync, utimesSync, writeFileSync } from "node:fs";
import { hostname } from "node:os";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { CacheLease } from "../../../src/project/cache/leases.ts";
import { ProductLeases } from "../../../src/project/cache/products.ts";
import { writeRecord } from "../../../src/project/cache/records.ts";
import { createDirectory, runCliProcess } from "../../support/cli.ts";
import { APP_FILE, createAppSource, setUpTinyPackage } from "../../support/tiny-package.ts";
import { hasSwift } from "../../support/tools.ts";

const getDeadPid = () => spawnSync("true").pid;

function writeLease(root: string, pid: number, host = hostname()): string {
  const path = join(root, "leases", `${pid}+id+${encodeURIComponent(host)}`);
  mkdirSync(join(root, "leases"), { recursive: true });
  writeFileSync(path, "");
  return path;
}

describe("CacheLease", () => {
  test("a lease is exclusive unless another is held, and disposal removes its file", () => {
    const root = createDirectory();
    {
      using lease = new CacheLease(root);
      {
        using otherLease = new CacheLease(root);
        expect([lease.isExclusive(), otherLease.isExclusive()]).toEqual([false, false]);
      }
      expect(lease.isExclusive()).toBe(true);
    }
    expect(readdirSync(join(root, "leases"))).toEqual([]);
  });

  test("the lease of a dead process is ignored and removed", () => {
    const root = createDirectory();
    writeLease(root, getDeadPid());
    using lease = new CacheLease(root);
    expect(lease.isExclusive()).toBe(true);
    expect(readdirSync(join(root, "leases"))).toHaveLength(1);
  });

  test("a lease from another host is held until it expires, whatever its PID", () => {
    const root = createDirectory();
    const path = writeLease(root, getDeadPid(), `not-${hostname()}`);
    using lease = new CacheLease(root);
    expect(lease.isExclusive()).toBe(false);
    utimesSync(path, 1e9, 1e9);
    expect(lease.isExclusive()).toBe(true);
  });
});

test("superseded SIL is removed with the last lease, also that of an imported module", async () => {
  const root = createDirectory({ "Lib/made-old/Lib.sil": "", "Lib/made-new/Lib.sil": "" });
  await writeRecord(join(root, "Lib/entry"), { outputDirectory: join(root, "Lib/made-new") });
  writeLease(root, getDeadPid());
  const jobs = [{ imports: [{ cache: { root, directory: join(root, "Lib") } }] }];
  const listSilFiles = () => globSync("**/*.sil", { cwd: root }).toSorted();
  const [first, second] = [new ProductLeases(jobs), new ProductLeases(jobs)];
  first[Symbol.dispose]();
  expect(listSilFiles()).toEqual(["Lib/made-new/Lib.sil", "Lib/made-old/Lib.sil"]);
  second[Symbol.dispose]();
  expect(listSilFiles()).toEqual(["Lib/made-new/Lib.sil"]);
});

describe.skipIf(!hasSwift)("two processes on one cache", () => {
  const { directory, options, writeSource, pauseNext, waitUntilPaused, resume } = setUpTinyPackage();
  const listCachedFiles = (pattern: string) => globSync(pattern, { cwd: options.cache });
  async function countVtableCalls(): Promise<number> {
    const { exitCode, stdout, stderr } = await runCliProcess(
      [directory, "--json", "--swiftc", options.swiftc],
      {
        env: { SIL_DISPATCH_CACHE: options.cache },
      },
    );
    expect(exitCode, stderr).toBe(0);
    return JSON.parse(stdout).summary.vtable;
  }

  test("both succeed if they start together", async () => {
    expect(await Promise.all([countVtableCalls(), countVtableCalls()])).toEqual([1, 1]);
    expect(listCachedFiles("**/leases/*")).toEqual([]);
  });

  test("each reports the source that it compiled, if that is edited between their starts", async () => {
    writeSource(APP_FILE, createAppSource(2));
    pauseNext("compile");
    const firstCount = countVtableCalls();
    await waitUntilPaused();
    writeSource(APP_FILE, createAppSource(3));
    expect(await countVtableCalls()).toBe(3);
    resume();
    expect(await firstCount).toBe(2);
    expect(listCachedFiles("**/made-*/App.sil")).toHaveLength(1);
    // The first process wrote its cache entry last, and that entry must not match the edited source.
    expect(await countVtableCalls()).toBe(3);
  });
});
