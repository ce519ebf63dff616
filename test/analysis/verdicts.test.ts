import { readdirSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { check, compare } from "../../src/index.ts";
import { invokeCli, getCliError, createDirectory } from "../support/cli.ts";
import { readText, getRecordedPath, VERSIONS } from "../support/fixtures.ts";
import { hasSwift } from "../support/tools.ts";

const BASELINE_ARGS = ["--baseline", "base.json"];
const NO_LIMIT = { max: { message: 1000 } };
const checkText = (text, name = "a.sil") => check([join(createDirectory({ [name]: text }), name)], NO_LIMIT);
const listTruncations = (text, end) =>
  [...text.matchAll(end)].map(({ index, 0: match }) => text.slice(0, index + match.length));

describe("input that was truncated between two functions", () => {
  test.each(VERSIONS.flatMap((version) => ["Kennel", "DogStruct", "Traps.O"].map((name) => [name, version])))(
    "%s from %s gets no verdict, at any truncation point",
    async (name, version) => {
      for (const truncated of listTruncations(
        readText(getRecordedPath(name, version)),
        /^\} \/\/ end sil function.*\n/gm,
      ))
        await expect(checkText(truncated)).rejects.toThrow("is incomplete");
    },
  );

  test("LLVM IR gets no verdict", async () => {
    const ir = readText("fixtures/recorded/clang/Rtti.ll");
    for (const truncated of listTruncations(ir.replace(/,? !dbg !\d+/g, ""), /^\}\n/gm))
      await expect(checkText(truncated, "a.ll")).rejects.toThrow("never declares it");
  });

  test.each([
    [
      "a function that is called",
      /^sil .*4BowlV4fillyyF [^]*?^\}.*\n/m,
      /uses \S+fill\S+, and never declares it/,
    ],
    ["a vtable", /^sil_vtable Dog [^]*?^\}\n/m, /the class Dog has no vtable/],
  ])("the loss of %s is named", async (_, part, message) => {
    await expect(checkText(readText(getRecordedPath("Kennel")).replace(part, ""))).rejects.toThrow(message);
  });

  test("complete output always gets a verdict", async () => {
    for (const file of readdirSync("fixtures/recorded", { recursive: true }).filter((name) =>
      /\.(?:sil|ll)$/.test(name),
    ))
      expect((await check([join("fixtures/recorded", file)], NO_LIMIT)).passed, file).toBe(true);
  });

  test("compare does not report the missing functions as removed", async () => {
    const [truncated] = listTruncations(
      readText(getRecordedPath("Optimized.O")),
      /^\} \/\/ end sil function.*\n/gm,
    );
    const { summary, notes } = await compare([
      getRecordedPath("Optimized"),
      join(createDirectory({ "a.sil": truncated }), "a.sil"),
    ]);
    expect(summary.removed).toBe(0);
    expect(notes).toEqual([expect.stringContaining("is incomplete")]);
  });
});

describe("input that shares nothing with the baseline", () => {
  async function recordKennelBaseline(files) {
    const cwd = createDirectory({ "a.sil": readText(getRecordedPath("Kennel")), ...files });
    await invokeCli(["check", "a.sil", ...BASELINE_ARGS, "--update"], { cwd });
    return cwd;
  }

  test("an unrelated module gets no verdict", async () => {
    const cwd = await recordKennelBaseline({ "b.sil": readText(getRecordedPath("DogStruct")) });
    expect(await getCliError(["check", "b.sil", ...BASELINE_ARGS], { cwd })).toContain(
      "none of the functions or callees",
    );
  });

  test.skipIf(!hasSwift)(
    "an empty file gets no verdict, while code that lost every dynamic call passes",
    async () => {
      const cwd = await recordKennelBaseline({
        "Empty.swift": "",
        "Fast.swift": "final class Dog { func bark() {} }\n",
      });
      expect(await getCliError(["check", "Empty.swift", ...BASELINE_ARGS], { cwd })).toContain(
        "none of the functions or callees",
      );
      expect((await invokeCli(["check", "Fast.swift", ...BASELINE_ARGS], { cwd })).exitCode).toBe(0);
    },
  );
});

describe("--update with a filter", () => {
  async function applyUpdates(...updates) {
    const cwd = createDirectory({
      "raw.sil": readText(getRecordedPath("Optimized")),
      "O.sil": readText(getRecordedPath("Optimized.O")),
    });
    for (const args of updates) await invokeCli(["check", ...args, ...BASELINE_ARGS, "--update"], { cwd });
    return { cwd, ...JSON.parse(readText(join(cwd, "base.json"))) };
  }

  test("replaces the entries that it selects, and keeps the rest and the scope", async () => {
    const unfiltered = await applyUpdates(["raw.sil"]);
    const { sites, scope } = await applyUpdates(["raw.sil"], ["O.sil", "--function", "useLeaf"]);
    expect(sites.length).toBeLessThan(unfiltered.sites.length);
    expect(sites).toEqual(unfiltered.sites.filter((entry) => !entry.function.includes("useLeaf")));
    expect(scope).toEqual(unfiltered.scope);
    expect((await applyUpdates(["raw.sil"], ["raw.sil", "--kind", "witness"])).sites).toEqual(
      unfiltered.sites,
    );
  });

  test("records the union of the filter and the baseline's scope", async () => {
    const { cwd, scope } = await applyUpdates(
      ["raw.sil", "--kind", "witness", "--function", "measure"],
      ["raw.sil", "--kind", "vtable", "--function", "useLeaf"],
    );
    expect(scope).toEqual({ kinds: ["vtable", "witness"], functions: ["measure", "useLeaf"], targets: [] });
    expect((await invokeCli(["check", "raw.sil", ...BASELINE_ARGS], { cwd })).stdout).toMatch(
      /Passed: no new dynamic sites among 4$/,
    );
  });

  test.each(["text", "json", "github", "xcode", "sarif", "markdown", "html"])(
    "a stored filter is printed in %s",
    async (format) => {
      const { cwd } = await applyUpdates(["raw.sil", "--function", "measure"]);
      const { stdout } = await invokeCli(
        ["check", "raw.sil", ...BASELINE_ARGS, "--max", "vtable=0", "--format", format],
        {
          cwd,
        },
      );
      expect(stdout).toContain("Only --function measure was judged, as the baseline records.");
    },
  );
});
