import { readdirSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { analyze, check, compare } from "../../src/index.ts";
import { createDirectory, listSchemaErrors } from "../support/cli.ts";
import { getProgramPath, readText, getRecordedPath } from "../support/fixtures.ts";
import { hasSwift, isInstalled } from "../support/tools.ts";

const ROOT = "fixtures/released";

async function expectUnchangedIn(release, name, input, options = {}) {
  const baseline = `${ROOT}/${release}/${name}.baseline.json`;
  const result = await check([input], { baseline, ...options });
  const total = JSON.parse(readText(baseline)).sites.reduce((sum, { count }) => sum + count, 0);
  expect(result).toMatchObject({ passed: true, judged: total, regressions: [], improvements: [] });
  return result;
}

describe.each(["a3eccfe", "9450de2"])("release %s", (release) => {
  const DIRECTORY = join(ROOT, release);
  const getStoredPath = (name) => `${DIRECTORY}/${name}.json`;
  const expectUnchanged = (...args) => expectUnchangedIn(release, ...args);

  test.each(readdirSync(DIRECTORY))("%s matches the current schema", (name) => {
    expect(listSchemaErrors(name.split(".")[1], JSON.parse(readText(join(DIRECTORY, name))))).toEqual([]);
  });

  describe("a released baseline checks the same sites as before", () => {
    test.for([
      ["casts", getRecordedPath("Casts")],
      ["optimized", getRecordedPath("Optimized.O")],
      ["filtered", getRecordedPath("Kennel")],
    ])("%s", async ([name, input]) => {
      expect((await expectUnchanged(name, input)).problems).toEqual([]);
    });

    test.skipIf(!isInstalled("c++filt"))("of C++", async () => {
      expect((await expectUnchanged("cxx", "fixtures/recorded/clang/Inheritance.ll")).notes).toEqual([]);
    });

    test.skipIf(!hasSwift)("of a package", async () => {
      expect((await expectUnchanged("package", "fixtures/Shop", { cache: createDirectory() })).judged).toBe(
        2,
      );
    });

    test.skipIf(!hasSwift)("with a define and a path, which are not printed", async () => {
      const flags = ["-emit-silgen", "-Xcc", "-DTOKEN=other", "-I", "/elsewhere"];
      const { notes } = await expectUnchanged("flags", getProgramPath("Kennel"), { flags });
      expect(notes.join()).not.toMatch(/TOKEN|example/);
    });
  });

  describe("a released report can be compared", () => {
    test("with another", async () => {
      const { summary } = await compare([getStoredPath("written.report"), getStoredPath("optimized.report")]);
      expect(summary).toMatchObject({ before: { vtable: 5, witness: 2 }, after: { vtable: 2, witness: 2 } });
    });

    test.each(readdirSync(DIRECTORY).filter((name) => name.includes(".report")))(
      "%s, with itself",
      async (name) => {
        const file = join(DIRECTORY, name);
        const { vtable, witness, casts } = JSON.parse(readText(file)).summary;
        const comparison = await compare([file, file]);
        expect(comparison.summary).toMatchObject({
          dynamic: vtable + witness,
          casts: { before: casts, after: casts },
        });
        expect(JSON.stringify(comparison)).not.toContain("example-value");
      },
    );
  });
});

describe("a baseline of release 9450de2 checks the same sites as before", () => {
  test("with overheads and sibling functions", async () => {
    expect((await expectUnchangedIn("9450de2", "overheads", getRecordedPath("Overheads.O"))).judged).toBe(7);
  });

  describe("with constructs", () => {
    const input = getRecordedPath("Constructs.O");
    const baseline = `${ROOT}/9450de2/constructs.baseline.json`;
    const createBaselineCopy = (edit = (text) => text) =>
      join(createDirectory({ "baseline.json": edit(readText(baseline)) }), "baseline.json");

    test.for([{}, { kinds: ["unspecialized", "box", "erasure", "collection", "witness"] }])(
      "and the options %j",
      async (options) => {
        const { notes } = await expectUnchangedIn("9450de2", "constructs", input, options);
        expect(notes).toContainEqual(expect.stringContaining("--update adds them"));
      },
    );

    test("and fails on a new String(describing:), as an unspecialized call", async () => {
      const edited = createBaselineCopy((text) => {
        const { sites, ...settings } = JSON.parse(text);
        return JSON.stringify({
          ...settings,
          sites: sites.filter((entry) => entry.function !== "describeValue(_:)"),
        });
      });
      const { regressions } = await check([input], { baseline: edited });
      expect(regressions).toMatchObject([{ function: "describeValue(_:)", kind: "unspecialized" }]);
    });

    test("and a report of that release has the same overheads as a current one", async () => {
      const current = join(
        createDirectory({ "report.json": JSON.stringify(await analyze([input])) }),
        "report.json",
      );
      for (const after of [input, current]) {
        const { summary, overheads } = await compare([`${ROOT}/9450de2/constructs.report.json`, after]);
        expect(overheads.map(({ kind, outcome }) => `${kind} ${outcome}`)).toEqual(
          Array(4).fill("unspecialized kept"),
        );
        expect(summary.after).toEqual(summary.before);
      }
      const { overheads } = await compare([current, input]);
      expect(new Set(overheads.map(({ outcome }) => outcome))).toEqual(new Set(["kept"]));
    });

    test("and counts constructs against a limit", async () => {
      const { passed, limits } = await check([input], { baseline, max: { "key-path": 0 } });
      expect({ passed, count: limits[0].count }).toEqual({ passed: false, count: 7 });
    });

    test("and gives no verdict on a kind that it cannot have", async () => {
      await expect(check([input], { baseline, kinds: ["erasure"] })).rejects.toThrow("--update");
    });

    test("until an update of every entry adds them", async () => {
      const copy = createBaselineCopy();
      const listKinds = () => new Set(JSON.parse(readText(copy)).sites.map(({ kind }) => kind));
      await check([input], { baseline: copy, update: true, functions: ["describeValue"] });
      expect(listKinds()).not.toContain("reflection");
      expect((await check([input], { baseline: copy })).passed).toBe(true);
      await check([input], { baseline: copy, update: true });
      expect([...listKinds()]).toEqual(
        expect.arrayContaining(["key-path", "erasure", "reflection", "conversion", "box"]),
      );
      expect(listKinds()).not.toContain("unspecialized");
      expect(await check([input], { baseline: copy })).toMatchObject({
        passed: true,
        improvements: [],
        notes: [],
      });
    });
  });

  test.skipIf(!hasSwift).for([
    ["function", {}],
    ["function", { functions: ["render"] }],
    ["inlined", {}],
    ["inlined", { functions: ["render"] }],
  ])("%s, with a helper that is inlined and the options %j", async ([name, options]) => {
    const result = await expectUnchangedIn("9450de2", name, "fixtures/gate/InlinedHelper.swift", options);
    expect(result.moved).toEqual([]);
  });

  test.skipIf(!hasSwift)("with sites that are inlined from another module", async () => {
    const options = { cache: createDirectory() };
    const { notes } = await expectUnchangedIn("9450de2", "imported", "fixtures/gate/Imported", options);
    expect(notes).toContainEqual(expect.stringContaining("--update adds them"));
  });
});
