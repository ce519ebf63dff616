import { execa } from "execa";
import { quote } from "shlex";
import { describe, expect, test } from "vitest";
import { invokeCli, getCliJson, createDirectory, LAUNCHER } from "../support/cli.ts";
import { getProgramPath, readText, getRecordedPath } from "../support/fixtures.ts";
import { createLargeInput } from "../support/large-input.ts";
import { hasSwift, isInstalled } from "../support/tools.ts";

const getOutputLines = async (args, options = {}) => (await invokeCli(args, options)).stdout.split("\n");
const getMaxWidth = (lines) => Math.max(...lines.map((line) => line.length));

describe("a large report", () => {
  test("counts its static calls, and --full or --kind lists them", async () => {
    const { cwd } = createLargeInput();
    const listStaticRows = async (...extraArgs) =>
      (await getOutputLines(["a.sil", ...extraArgs], { cwd })).filter((line) => /^ +static /.test(line));
    expect(await listStaticRows()).toEqual([]);
    expect((await getOutputLines(["a.sil"], { cwd })).join("\n")).toContain(
      "120 static calls not listed (--full)",
    );
    expect(await listStaticRows("--full")).toHaveLength(120);
    expect(await listStaticRows("--kind", "static")).toEqual([expect.stringContaining("×120")]);
    expect((await getCliJson(["a.sil"], { cwd })).calls).toHaveLength(165);
  });

  test("merges duplicate rows, and ends each with a complete location", async () => {
    const { cwd, file } = createLargeInput();
    const rows = (await getOutputLines(["a.sil"], { cwd })).filter((line) => /^ +vtable /.test(line));
    expect(rows.map((row) => row.split(" ").at(-1))).toEqual(
      [121, 161, 162, 163, 164, 165].map((line) => `${file}:${line}:3`),
    );
    expect(rows[0]).toContain("Box.again() ×40");
  });

  test("fits 120 columns, and one long name does not widen the other rows", async () => {
    const { cwd } = createLargeInput();
    const lines = await getOutputLines(["a.sil"], { cwd });
    expect(getMaxWidth(lines)).toBeLessThanOrEqual(120);
    expect(lines.find((line) => line.includes("vtable  Box.a()"))).toMatch(/Box\.a\(\) {2,18}\S/);
    expect(lines.join("\n")).toMatch(/Box\.configure\w+…\w+Thing\(\)/);
  });

  test("ends with its result, and says that the optimizer has not run", async () => {
    const lines = await getOutputLines(["a.sil"], createLargeInput());
    expect(lines.at(-1)).toMatch(/^165 calls: 120 static, 45 vtable/);
    expect(lines.slice(-5).join("\n")).toContain("The optimizer has not run yet");
    expect(lines).toContain("Callees with the most dynamic sites, before the optimizer");
  });
});

test("a small report lists every call", async () => {
  const lines = await getOutputLines([getRecordedPath("Kennel")]);
  expect(lines.filter((line) => line.includes("Kennel.swift:"))).toHaveLength(6);
});

const COMMANDS = [
  [getRecordedPath("Reasons")],
  ["compare", getRecordedPath("Traps"), getRecordedPath("Traps.O")],
  ["advise", getRecordedPath("Surprises")],
  ["check", getRecordedPath("Casts"), "--max", "cast=0"],
  ["tables", getRecordedPath("Hierarchy")],
];

test.skipIf(!isInstalled("script")).each(COMMANDS)("%s fits a terminal of 80 columns", async (...args) => {
  const command = `stty cols 80; ${[process.execPath, LAUNCHER, ...args].map(quote).join(" ")} 2>/dev/null`;
  const { stdout } = await execa("script", ["-qc", command, "/dev/null"], {
    env: { NO_COLOR: "1" },
    reject: false,
  });
  const lines = stdout.split("\r\n");
  expect(lines.length).toBeGreaterThan(10);
  expect(lines.filter((line) => line.length > 80)).toEqual([]);
});

test("--kind cast ends with the casts", async () => {
  expect((await getOutputLines([getRecordedPath("Casts"), "--kind", "cast"])).at(-1)).toMatch(/^\d+ casts/);
  expect((await getOutputLines([getRecordedPath("Kennel"), "--kind", "cast"])).at(-1)).toMatch(
    /^Nothing matches/,
  );
});

describe.skipIf(!hasSwift)("with a compiler", () => {
  test("each report names the next command, which is quoted and holds no value of a define", async () => {
    const cwd = createDirectory({ "My Kennel.swift": readText(getProgramPath("Kennel")) });
    const getNextCommand = async (...args) =>
      (await getOutputLines(args, { cwd })).find((line) => line.startsWith("  sil-dispatch "))?.trim();
    expect(await getNextCommand("My Kennel.swift", "--", "-D", "FAST")).toBe(
      "sil-dispatch 'My Kennel.swift' -O -wmo -- -D FAST",
    );
    expect(await getOutputLines(["My Kennel.swift", "--", "-Xcc", "-DTOKEN=hunter2"], { cwd })).toContain(
      "  Repeat this command with -O -wmo. It is not printed, because the value of a define can be a secret.",
    );
    expect(await getNextCommand("My Kennel.swift", "--kind", "static")).toBeUndefined();
    const openClassDirectory = createDirectory({
      "A.swift": "open class A { open func f() {} }\npublic func g(_ a: A) { a.f() }\n",
    });
    expect(await getOutputLines(["A.swift", "-Osize"], { cwd: openClassDirectory })).toContain(
      "  sil-dispatch advise A.swift -Osize",
    );
  });

  test("compare puts inlined library code after the user's own, and its result last", async () => {
    const source =
      "open class A { open func f() {} }\npublic func g(_ n: Int) -> String { String(describing: n) + String(n) }\npublic func h(_ a: A) { a.f() }\n";
    const lines = await getOutputLines(["compare", "A.swift"], {
      cwd: createDirectory({ "A.swift": source }),
    });
    expect(
      lines.filter((line) => /^\w.* \(\d+\)$/.test(line)).map((line) => line.replace(/ \(.*/, "")),
    ).toEqual(["Still dynamic", "In library code that was inlined"]);
    expect(lines.at(-1)).toMatch(/^1 dynamic site → /);
  });
});
