import { join } from "node:path";
import { execa } from "execa";
import { describe, expect, test } from "vitest";
import { analyze, compare } from "../../src/index.ts";
import { invokeCli, getCliError, getCliJson, createDirectory, listSchemaErrors } from "../support/cli.ts";
import {
  compareWithComments,
  getProgramPath,
  listProgramsWithMarker,
  readText,
  getRecordedPath,
  VERSIONS,
} from "../support/fixtures.ts";
import { groupCallsByLine } from "../support/llvm.ts";
import { hasSwift, SWIFTC } from "../support/tools.ts";

const PROGRAMS = listProgramsWithMarker("becomes");
const getSilPair = (name, version) => [getRecordedPath(name, version), getRecordedPath(`${name}.O`, version)];
const listOutcomes = ({ sites }) => sites.map(({ caller, outcome }) => `${caller} ${outcome}`);
const NO_DEMANGLER = { swiftc: "/nonexistent/swiftc" };

function compareTexts(before, after, options = {}) {
  const directory = createDirectory({ before, after });
  return compare([join(directory, "before"), join(directory, "after")], { ...NO_DEMANGLER, ...options });
}

describe.each(VERSIONS)("SIL recorded from %s", (version) => {
  test.each(PROGRAMS)("%s has the outcomes in its comments", async (name) => {
    const comparison = await compare(getSilPair(name, version), NO_DEMANGLER);
    const { actual, expected } = compareWithComments(
      getProgramPath(name),
      "becomes",
      comparison.sites,
      "outcome",
    );
    expect(actual).toEqual(expected);
    expect(comparison.matching).toBe("location");
  });

  test("the evidence names the callee, the inlined body, and the functions that contain a mixed site's copies", async () => {
    const { sites } = await compare(getSilPair("Optimized", version));
    const getEvidence = (outcome) => sites.find((site) => site.outcome === outcome).evidence;
    expect(getEvidence("devirtualized")).toBe("direct call to Leaf.big()");
    expect(getEvidence("inlined")).toBe("body of Leaf.small() inlined");
    expect(getEvidence("mixed")).toBe(
      "still a witness call in measure(_:); body of Square.area() inlined in entry(_:_:)",
    );
  });

  test("each copy's silLine points at an instruction of the copy's kind", async () => {
    const lines = readText(getRecordedPath("Traps.O", version)).split("\n");
    const shapes = {
      dynamic: /apply /,
      direct: /apply /,
      inlined: /^sil_scope .* inlined_at /,
      field: /_element_addr |struct_extract /,
    };
    const copies = (await compare(getSilPair("Traps", version))).sites.flatMap((site) => site.copies);
    expect(copies.length).toBeGreaterThan(5);
    expect(copies.filter(({ form, silLine }) => !shapes[form].test(lines[silLine - 1]))).toEqual([]);
  });
});

describe("saved inputs", () => {
  const [RAW, OPTIMIZED] = getSilPair("Optimized").map(readText);
  const stripLocations = (sil) =>
    sil.replace(/^sil_scope.*\n/gm, "").replace(/, loc (?:\* )?"[^"]*":\d+:\d+|, scope \d+/g, "");
  const createJsonReport = async (path) => JSON.stringify(await analyze([path]));

  test("an edit that moves lines changes the matching and no outcome", async () => {
    const moved = OPTIMIZED.replace(/\.swift":(\d+)/g, (_, line) => `.swift":${Number(line) + 3}`);
    const [original, edited] = await Promise.all([compareTexts(RAW, OPTIMIZED), compareTexts(RAW, moved)]);
    expect(edited.matching).toBe("order");
    expect(listOutcomes(edited)).toEqual(listOutcomes(original));
  });

  test("with no locations, nothing is reported as inlined or removed", async () => {
    const comparison = await compareTexts(stripLocations(RAW), stripLocations(OPTIMIZED));
    expect(comparison.matching).toBe("order");
    expect(comparison.summary).toMatchObject({
      dynamic: 4,
      devirtualized: 1,
      untraced: 2,
      inlined: 0,
      removed: 0,
    });
  });

  test("two JSON reports compare only calls, and follow an autoclosure's move", async () => {
    const comparison = await compareTexts(...(await Promise.all(getSilPair("Traps").map(createJsonReport))));
    expect(listOutcomes(comparison)).toEqual(
      expect.arrayContaining(["ignite(_:) devirtualized", "either(_:_:_:) dynamic"]),
    );
    expect(comparison.summary).toMatchObject({ inlined: 0, removed: 0, introduced: 1 });
  });

  test("a report that PowerShell saved reads the same", async () => {
    const json = await createJsonReport(getRecordedPath("Kennel"));
    const { summary } = await compareTexts(Buffer.from(`\ufeff${json}\r\n`, "utf16le"), json);
    expect(summary).toMatchObject({ dynamic: 2, introduced: 0, untraced: 0 });
  });

  test.each([
    ['{"schemaVersion": 1, "calls": [', /not a whole report/],
    ['{"schemaVersion": 2}', /newer sil-dispatch/],
    ['{"name": "other"}', /not a sil-dispatch report/],
  ])("%s is refused", async (json, message) => {
    await expect(compareTexts(json, RAW)).rejects.toThrow(message);
  });

  test("a single SIL file is rejected", async () => {
    expect(await getCliError(["compare", getRecordedPath("Kennel")])).toContain("exactly two");
  });
});

describe("the command", () => {
  test("ends with the result, and lists what needs attention first", async () => {
    const { stdout } = await invokeCli(["compare", ...getSilPair("Optimized")]);
    expect(stdout).toMatch(
      /\n7 dynamic sites → 4: 3 dynamic, 1 mixed, 1 devirtualized, 1 inlined, 1 removed$/,
    );
    expect(stdout).toMatch(/Still dynamic[^]*Devirtualized[^]*vtable +5 █+ +2 █+\n/);
    expect((await invokeCli(["compare", ...getSilPair("Traps")])).stdout).toMatch(
      /Introduced[^]*Still dynamic/,
    );
  });

  test("--outcome narrows the sites, and the JSON matches its schema", async () => {
    const comparison = await getCliJson([
      "compare",
      ...getSilPair("Optimized"),
      "--outcome",
      "mixed,removed",
    ]);
    expect(listOutcomes(comparison)).toEqual(["measure(_:) mixed", "neverCalled(_:) removed"]);
    expect(listSchemaErrors("comparison", comparison)).toEqual([]);
  });

  test("--kind closure adds closures", async () => {
    const { sites } = await getCliJson([
      "compare",
      ...getSilPair("Traps"),
      "--kind",
      "closure",
      "--function",
      "fire",
    ]);
    expect(sites.map(({ before, outcome }) => [before, outcome])).toEqual([
      ["vtable", "dynamic"],
      ["closure", "dynamic"],
    ]);
  });
});

/** Returns the source lines at which `ir` calls a method through a pointer. */
function findIndirectCallLines(ir) {
  const isIndirect = (text) => /call swiftcc [^@]*? %[\w.]+\(.*swiftself/.test(text);
  return new Set(
    [...groupCallsByLine(ir)].flatMap(([line, calls]) => (calls.some(isIndirect) ? [line] : [])),
  );
}

describe.skipIf(!hasSwift)("with the installed compiler", () => {
  test.each(PROGRAMS)("%s has the outcomes in its comments, and LLVM IR agrees", async (name) => {
    const { sites } = await compare([getProgramPath(name)]);
    const { actual, expected } = compareWithComments(getProgramPath(name), "becomes", sites, "outcome");
    expect(actual).toEqual(expected);

    const flags = ["-emit-ir", "-O", "-wmo", "-gline-tables-only", "-module-name", "main"];
    const indirect = findIndirectCallLines((await execa(SWIFTC, [...flags, getProgramPath(name)])).stdout);
    const listLines = (...selectedOutcomes) =>
      sites.filter(({ outcome }) => selectedOutcomes.includes(outcome)).map(({ location }) => location.line);
    const stillDynamic = listLines("dynamic", "mixed", "introduced");
    // The check must be able to see an indirect call, or it would pass for any report.
    expect(stillDynamic.some((line) => indirect.has(line))).toBe(true);
    expect(
      listLines("devirtualized", "inlined", "removed").filter(
        (line) => indirect.has(line) && !stillDynamic.includes(line),
      ),
    ).toEqual([]);
  });

  test("-O and -O -wmo differ on one file", async () => {
    const comparison = await getCliJson([
      "compare",
      getProgramPath("Optimized"),
      "--before",
      "-O",
      "--after",
      "-O -wmo",
    ]);
    expect(listOutcomes(comparison)).toContain("useLeaf(_:) devirtualized");
    expect([comparison.before[0].title, comparison.after[0].title]).toEqual(["-O", "-O -wmo"]);
  });

  test("a dynamic call that a flag adds is reported as introduced", async () => {
    const { sites } = await compare([getProgramPath("Optimized")], {
      before: { flags: ["-O", "-wmo"] },
      after: { flags: ["-O", "-wmo", "-enable-testing"] },
    });
    expect(sites.filter(({ outcome }) => outcome === "introduced").map(({ callee }) => callee)).toContain(
      "Leaf.big()",
    );
  });

  test("a speculative guard with a fallback is mixed", async () => {
    const flags = ["-O", "-wmo", "-Xfrontend", "-enable-spec-devirt"];
    const { sites } = await compare([getProgramPath("Optimized")], {
      after: { flags },
      functions: ["useOpen"],
    });
    expect(sites).toMatchObject([{ outcome: "mixed", evidence: expect.stringContaining("guarded") }]);
  });

  test("each side can have its own compiler, and one that fails is named", async () => {
    expect(
      await getCliError(["compare", getProgramPath("Kennel"), "--after-swiftc", "/nonexistent/new"]),
    ).toContain("/nonexistent/new was not found");
  });
});

// Hand-written SIL.
describe("functions that share a name", () => {
  const createFunctionSil = (symbol, line, instructions) =>
    [
      `// read(_:)\nsil_scope ${line} { loc "a.swift":${line}:1 parent @${symbol} : $@convention(thin) (Dog) -> () }`,
      `// read(_:)\nsil @${symbol} : $@convention(thin) (Dog) -> () {\nbb0(%0 : $Dog):`,
      ...instructions.map((text) => `  ${text}, loc "a.swift":${line}:20, scope ${line}`),
      `} // end sil function '${symbol}'\n`,
    ].join("\n");
  const call = [
    "%1 = class_method %0 : $Dog, #Dog.age!getter : (Dog) -> () -> Int, $@convention(method) (Dog) -> Int",
    "%2 = apply %1(%0) : $@convention(method) (Dog) -> Int",
  ];
  const access = ["%1 = ref_element_addr %0 : $Dog, #Dog.age"];

  test("an overload's access to a stored property is no evidence for another overload", async () => {
    const [first, second] = ["$s1A4readyySiF", "$s1A4readyySSF"];
    const { sites } = await compareTexts(
      `sil_stage raw\n${createFunctionSil(first, 1, call)}${createFunctionSil(second, 2, call)}`,
      `sil_stage canonical\n${createFunctionSil(first, 1, access)}${createFunctionSil(second, 2, ["%1 = tuple ()"])}`,
    );
    expect(sites.map(({ outcome }) => outcome)).toEqual(["inlined", "untraced"]);
  });

  test("across an edit, a call in one module is not matched with a call in another", async () => {
    const createModuleSil = (name, stage, line, instructions) =>
      `sil_stage ${stage}\n${createFunctionSil(`$s1${name}4readyySiF`, line, instructions)}`;
    const { sites, matching } = await compareTexts(
      createModuleSil("A", "raw", 1, call) + createModuleSil("B", "raw", 5, ["%1 = tuple ()"]),
      createModuleSil("A", "raw", 2, access) + createModuleSil("B", "raw", 6, call),
    );
    expect(matching).toBe("order");
    expect(sites.find(({ module: name }) => name === "B").outcome).toBe("introduced");
  });
});
