import { appendFileSync, chmodSync, existsSync, linkSync, readdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { describe, expect, test } from "vitest";
import { check } from "../../src/index.ts";
import { runCliProcess, getCliError, createDirectory, LAUNCHER } from "../support/cli.ts";
import { getProgramPath, readText, getRecordedPath } from "../support/fixtures.ts";
import { hasSwift } from "../support/tools.ts";

const SIL = readText(getRecordedPath("NativeMatrix"));

describe("--output", () => {
  test.each(["a.c", "a.hh", "a.m", "a.mm", "A.CPP", "module.modulemap", "link.txt"])(
    "never replaces %s",
    async (name) => {
      const cwd = createDirectory({ "a.sil": SIL, [name === "link.txt" ? "main.c" : name]: "mine" });
      if (name === "link.txt") symlinkSync("main.c", join(cwd, name));
      expect(await getCliError(["a.sil", "--output", name], { cwd })).toContain("source code");
      expect(readText(join(cwd, name))).toBe("mine");
    },
  );

  test("leaves the old report intact when the write fails", async () => {
    const cwd = createDirectory({ "a.sil": SIL, "report.json": "old" });
    const args = [process.execPath, LAUNCHER, "a.sil", "--json", "--output", "report.json"];
    const { exitCode } = await execa("sh", ["-c", 'ulimit -f 1; exec "$@"', "sh", ...args], {
      cwd,
      reject: false,
    });
    expect(exitCode).toBe(2);
    expect(readText(join(cwd, "report.json"))).toBe("old");
    expect(readdirSync(cwd).toSorted()).toEqual(["a.sil", "report.json"]);
  });

  test("replaces an old report, unless it is read-only or has another link", async () => {
    const cwd = createDirectory({ "a.sil": SIL, old: "old", locked: "old", linked: "old" });
    chmodSync(join(cwd, "locked"), 0o444);
    linkSync(join(cwd, "linked"), join(cwd, "twin"));
    await runCliProcess(["a.sil", "--output", "old"], { cwd });
    expect(readText(join(cwd, "old"))).toContain("vtable");
    expect(await getCliError(["a.sil", "--output", "locked"], { cwd })).toContain("read-only");
    expect(await getCliError(["a.sil", "--output", "linked"], { cwd })).toContain("hard links");
  });

  test("can be a device", async () => {
    expect(await runCliProcess([getRecordedPath("Kennel"), "--output", "/dev/null"])).toMatchObject({
      exitCode: 0,
      stdout: "",
    });
  });
});

describe("--save-sil", () => {
  test("replaces its own file, and not once that is edited", async () => {
    const options = { cwd: createDirectory(), input: SIL };
    const args = ["-", "--save-sil", "kept"];
    for (let run = 0; run < 2; run++) expect((await runCliProcess(args, options)).exitCode).toBe(0);
    appendFileSync(join(options.cwd, "kept/stdin.sil"), "// my notes\n");
    expect(await getCliError(args, options)).toContain("would overwrite kept/stdin.sil");
  });

  test.skipIf(!hasSwift)("never replaces a file that it did not write", async () => {
    const cwd = createDirectory({ "K.swift": readText(getProgramPath("Kennel")), "K.sil": "mine" });
    expect(await getCliError(["K.swift", "--save-sil", "."], { cwd })).toContain("would overwrite K.sil");
    expect(readText(join(cwd, "K.sil"))).toBe("mine");
  });
});

describe("an interruption during analysis", () => {
  // Sends SIGINT when the source file is read to compute columns, which happens after the analysis's last `await`.
  const INTERRUPT_SCRIPT = `const fs = require("node:fs"), read = fs.readFileSync;
    fs.readFileSync = (path, ...rest) => {
      if (String(path).endsWith("NativeMatrix.swift")) process.kill(process.pid, "SIGINT");
      return read(path, ...rest);
    };`;

  test.each([[["check", "--update", "--baseline"]], [["--output"]]])(
    "stops %j before it writes",
    async (args) => {
      const directory = createDirectory({ "interrupt.cjs": INTERRUPT_SCRIPT });
      const env = { NODE_OPTIONS: `--require ${join(directory, "interrupt.cjs")}` };
      expect(
        await runCliProcess([...args, join(directory, "out"), getRecordedPath("NativeMatrix")], { env }),
      ).toMatchObject({
        exitCode: 130,
        stdout: "",
      });
      expect(existsSync(join(directory, "out"))).toBe(false);
    },
  );

  test("stops the library too", async () => {
    const baseline = join(createDirectory(), "base.json");
    const signal = AbortSignal.abort();
    await expect(check([getRecordedPath("Kennel")], { baseline, update: true, signal })).rejects.toThrow(
      /abort/,
    );
    expect(existsSync(baseline)).toBe(false);
  });
});
