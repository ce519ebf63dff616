import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { execa } from "execa";
import { afterAll, describe, expect, test } from "vitest";
import { analyze, check, compare } from "../../src/index.ts";
import { invokeCli, createDirectory, listSchemaErrors } from "../support/cli.ts";
import { compareWithComments, readText } from "../support/fixtures.ts";
import { hasSwift, SWIFTC } from "../support/tools.ts";

const PACKAGE = "fixtures/Overheads";
const [APP, KIT] = ["App", "Kit"].map((name) => `${PACKAGE}/Sources/${name}/${name}.swift`);
const cache = mkdtempSync(join(tmpdir(), "sil-dispatch-cache-"));
afterAll(() => rmSync(cache, { recursive: true, force: true }));
const analyzeOptimized = (options = {}) => analyze([PACKAGE], { cache, flags: ["-O"], ...options });

describe.skipIf(!hasSwift)("overheads", () => {
  test("are those in the comments, each with its reason", async () => {
    const report = await analyzeOptimized();
    const { actual, expected } = compareWithComments(APP, "overheads", report.overheads, "kind");
    expect(actual).toEqual(expected);
    expect(listSchemaErrors("report", report)).toEqual([]);
    const reasons = Object.fromEntries(report.overheads.map(({ subject, reason }) => [subject, reason]));
    expect(reasons).toMatchObject({
      "Total.add(_:)": "runs unspecialized for Three: its body is in another module, and is not inlinable",
      "Store.keep(_:)": "runs unspecialized for Int: the method is called through a table",
      // A Bool padded to a word, an Int, and an Int with one more byte.
      Padded: "goes on the heap: Padded takes four words, and an existential holds three",
      Either: expect.stringContaining("at least four words"),
    });
  });

  test("agree with LLVM IR: the generic symbol is called, or the allocation is made", async () => {
    const directory = createDirectory();
    const runSwiftc = (...args) =>
      execa(SWIFTC, ["-O", "-wmo", "-parse-as-library", ...args], { cwd: directory });
    await runSwiftc("-emit-module", "-module-name", "Kit", resolve(KIT));
    const ir = await runSwiftc(
      "-emit-ir",
      "-I",
      ".",
      "-Xfrontend",
      "-disable-llvm-optzns",
      "-module-name",
      "App",
      resolve(APP),
    );
    const saved = createDirectory();
    const { overheads } = await analyzeOptimized({ saveSil: saved });
    const sil = readText(join(saved, "App.sil")).split("\n");
    const findSymbolAt = (line) =>
      /@(\S+) :/.exec(sil.slice(0, line).findLast((text) => text.startsWith("sil ")))[1];
    const bodies = new Map(
      [...ir.stdout.matchAll(/^define .*?@"(\$s3App[^"]+)"\([^]*?^\}/gm)].map(([body, symbol]) => [
        symbol,
        body,
      ]),
    );
    const boxing = overheads
      .filter(({ cause }) => cause === "too-large")
      .map(({ silLine }) => findSymbolAt(silLine));
    const erasers = [...bodies.keys()].filter(
      (symbol) => /5erasey/.test(symbol) && !symbol.includes("Error"),
    );
    expect(erasers).toHaveLength(7);
    for (const symbol of erasers)
      expect(/swift_alloc(?:Object|Box)/.test(bodies.get(symbol)), symbol).toBe(boxing.includes(symbol));
    const getBody = (subject) =>
      bodies.get(findSymbolAt(overheads.find((overhead) => overhead.subject === subject).silLine));
    expect(getBody("Total.add(_:)")).toMatch(/call .*@"\$s3Kit5TotalV3addyySayxGF"\(/);
    expect(getBody("Store.keep(_:)")).toMatch(/call swiftcc void %\d+\(.*@"\$sSiN"/);
    expect(getBody("AnyHashable")).toMatch(/call .*@"\$ss11AnyHashableVyABxcSHRzlufC"/);
  });

  test("are none as written and at -Onone, from the sources or from saved SIL", async () => {
    const counts = [];
    for (const flags of [[], ["-Onone"], ["-O"]]) {
      const saveSil = createDirectory();
      const compiled = await analyze([PACKAGE], { cache, flags, saveSil });
      const saved = await analyze(["App.sil", "Kit.sil"].map((name) => join(saveSil, name)));
      counts.push([compiled.summary.overheads, saved.summary.overheads]);
    }
    const commented = readText(APP).match(/overheads: \w/g).length;
    expect(counts).toEqual([
      [0, 0],
      [0, 0],
      [commented, commented],
    ]);
  });

  test("a witness call in a generic body lists the callers that reach it, through other generic functions", async () => {
    const { calls } = await analyzeOptimized({ kinds: ["witness"] });
    const inKit = calls.filter(({ location }) => location.file === KIT);
    expect(
      inKit.map(({ caller, reachedFrom, reason }) => [caller, reachedFrom, reason.split("; ")[1]]),
    ).toEqual([
      ["Total.weigh(_:)", ["measure(_:)"], "reached unspecialized from measure(_:)"],
      ["doubled(_:)", [], "nothing in the input reaches it unspecialized"],
    ]);
  });

  test("a call into another file says so without -wmo, and one that @_specialize serves is none", async () => {
    const directory = createDirectory({
      "a.swift":
        "func same<T: Equatable>(_ a: T) -> Bool { a == a }\n@_specialize(where T == Int) func fast<T: Equatable>(_ a: T) -> Bool { a == a }\n",
      "b.swift": "public func go() -> Bool { same(1) && fast(1) }\n",
    });
    const listCauses = async (flags) =>
      (await analyze([directory], { flags })).overheads.map(({ subject, cause }) => [subject, cause]);
    expect(await listCauses(["-O"])).toEqual([["same(_:)", "other-file"]]);
    expect(await listCauses(["-O", "-wmo"])).toEqual([]);
  });

  test("count in --kind and --max, and show in every format and in compare", async () => {
    const env = { SIL_DISPATCH_CACHE: cache };
    for (const format of ["text", "sarif", "github", "xcode", "markdown", "html"]) {
      const { stdout } = await invokeCli([PACKAGE, "-O", "--kind", "unspecialized", "--format", format], {
        env,
      });
      expect(stdout, format).toContain("is not inlinable");
      expect(stdout, format).not.toContain("goes on the heap");
    }
    const { limits } = await check([PACKAGE], { cache, max: { unspecialized: 2, overhead: 0 } });
    expect(limits.map(({ count }) => count)).toEqual([2, 9]);
    const comparison = await compare([PACKAGE], { cache });
    expect(comparison.summary.overheads).toEqual({ before: null, after: 9 });
    expect(listSchemaErrors("comparison", comparison)).toEqual([]);

    const directory = createDirectory();
    const report = await analyzeOptimized();
    writeFileSync(
      join(directory, "a.json"),
      JSON.stringify({ ...report, overheads: report.overheads.slice(1) }),
    );
    writeFileSync(
      join(directory, "b.json"),
      JSON.stringify({ ...report, overheads: report.overheads.slice(0, -1) }),
    );
    const { overheads } = await compare(["a.json", "b.json"].map((name) => join(directory, name)));
    expect(overheads.filter(({ outcome }) => outcome !== "kept")).toMatchObject([
      { outcome: "introduced", subject: "Total.add(_:)" },
      { outcome: "removed", subject: "AnyHashable" },
    ]);
  });
});
