import { describe, expect, test } from "vitest";
import { CAUSES } from "../../src/model/causes.ts";
import { OVERHEAD_KINDS } from "../../src/model/kinds.ts";
import { analyze } from "../../src/index.ts";
import {
  compareWithComments,
  analyzeText,
  getHandwrittenPath,
  getProgramPath,
  listProgramsWithMarker,
  readText,
  getRecordedPath,
  VERSIONS,
} from "../support/fixtures.ts";
import { hasSwift } from "../support/tools.ts";
import { listSites } from "../../src/commands/report.ts";
import { globSync } from "node:fs";

const CASES = [
  ...listProgramsWithMarker("calls").map((name) => [name, "calls", "kind"]),
  ...listProgramsWithMarker("causes").map((name) => [name, "causes", "cause"]),
];

describe.each(VERSIONS)("SIL recorded from %s", (version) => {
  test.each(CASES)("%s has the %s in its comments", async (name, marker, field) => {
    const { calls } = await analyze([getRecordedPath(name, version)]);
    const { actual, expected } = compareWithComments(getProgramPath(name), marker, calls, field);
    expect(actual).toEqual(expected);
  });

  test.each(listProgramsWithMarker("calls"))("--all lists every call instruction of %s", async (name) => {
    // Requiring a scope excludes the `apply` text that Lookalikes has inside a string literal.
    const instructions = readText(getRecordedPath(name, version)).match(
      /^ {2}(?:[%\d(), ]+ = )?(?:try_|begin_)?apply .*, scope \d+/gm,
    );
    const { calls, summary } = await analyze([getRecordedPath(name, version)], { all: true });
    expect(calls.filter(({ via }) => via !== "partial_apply")).toHaveLength(instructions.length);
    expect(summary).toMatchObject({ unknown: 0, hidden: 0 });
  });

  test("DogStruct shows the three calls that the user wrote, of eight", async () => {
    const { calls, summary } = await analyze([getRecordedPath("DogStruct", version)]);
    expect(calls.map(({ caller, callee }) => `${caller} > ${callee}`)).toEqual([
      "DogStruct.makeNoise() > print(_:separator:terminator:)",
      "main > DogStruct.init()",
      "main > DogStruct.makeNoise()",
    ]);
    expect(summary.hidden).toBe(5);
  });

  test("silLine points at the call", async () => {
    const lines = readText(getRecordedPath("NativeMatrix", version)).split("\n");
    const { calls } = await analyze([getRecordedPath("NativeMatrix", version)], { all: true });
    expect(calls.filter(({ silLine, via }) => !lines[silLine - 1].includes(` ${via} `))).toEqual([]);
  });

  test("names are qualified, and columns count characters", async () => {
    const { calls } = await analyze([getRecordedPath("Lookalikes", version)]);
    expect(calls.map(({ callee, location }) => [callee, location.column])).toEqual([
      ["Mix.<|>(_:_:)", 9],
      ["Mix.`default`()", 5],
      ["Größe.走る()", 8],
      ["North.Item.put()", 9],
      ["South.Item.put()", 9],
      ["(closure)", 9],
    ]);
  });

  test("labels come from the requirement or the table, never from an extension's overload", async () => {
    const { calls } = await analyze([getRecordedPath("Reasons", version)]);
    const callees = calls.map(({ callee }) => callee);
    expect(callees).toContain("LosslessStringConvertible.init(…)");
    expect(callees).toContain("Base.tag(b:)");
  });

  test("key paths and wrappers explain why their calls are located at the user's line", async () => {
    const { calls } = await analyze([getRecordedPath("Indirect", version)], { kinds: ["vtable"] });
    expect(calls.map(({ callee, reason }) => [callee, reason])).toEqual([
      ["Boxed.wrappedValue.getter", "overridable, behind a property wrapper"],
      ["Boxed.wrappedValue.setter", "overridable, behind a property wrapper"],
      ["Boxed.wrappedValue.modify", "overridable, behind a property wrapper"],
      ["Dog.age.getter", "overridable, behind a key path"],
    ]);
  });

  test("a macro's calls are located at the declaration that it is attached to", async () => {
    const { calls } = await analyze([getRecordedPath("Macros", version)], { all: true });
    expect(JSON.stringify(calls.map(({ location }) => location))).not.toContain("swiftmacro");
    const access = calls.find(({ callee }) => callee === "Model.access(keyPath:)");
    expect(access).toMatchObject({
      kind: "vtable",
      origin: "source",
      location: { file: getProgramPath("Macros"), line: 5 },
    });
  });

  test("without locations, the user's calls are still distinguished from the compiler's", async () => {
    const withoutLocations = readText(getRecordedPath("NativeMatrix", version))
      .replace(/^sil_scope.*\n/gm, "")
      .replace(/, loc (?:\* )?"[^"]*":\d+:\d+|, scope \d+/g, "");
    const located = await analyze([getRecordedPath("NativeMatrix", version)]);
    const { calls } = await analyzeText(withoutLocations, { kinds: ["vtable", "witness", "closure"] });
    const notStatic = located.calls.filter(({ kind }) => kind !== "static");
    expect(calls.map(({ callee }) => callee).toSorted()).toEqual(
      notStatic.map(({ callee }) => callee).toSorted(),
    );
    expect(new Set(calls.map(({ location }) => location))).toEqual(new Set([null]));
  });
});

test("hand-written SIL has the causes in its comments", async () => {
  const file = getHandwrittenPath("Causes.sil");
  const { calls } = await analyze([file], { swiftc: "/nonexistent/swiftc" });
  const located = calls.map((call) => ({ ...call, location: { file, line: call.silLine } }));
  const { actual, expected } = compareWithComments(file, "causes", located, "cause");
  expect(actual).toEqual(expected);
});

test.each([
  ["RareCasts.sil", ["imported-class", "unbound-source"]],
  ["RareCauses.ll", ["no-hint", "repeated-base", "unreadable"]],
])("the causes in %s", async (name, causes) => {
  expect((await listSites([getHandwrittenPath(name)], {})).sites.map(({ cause }) => cause)).toEqual(causes);
});

test.each(VERSIONS)(
  "the overheads in SIL recorded from %s have the causes in the comments",
  async (version) => {
    const { sites } = await listSites([getRecordedPath("Overheads.O", version)], {
      kinds: OVERHEAD_KINDS,
    });
    const { actual, expected } = compareWithComments(
      getProgramPath("Overheads"),
      "overheads",
      sites,
      "cause",
    );
    expect(actual).toEqual(expected);
  },
);

test("every cause has a fixture", async () => {
  const seen = new Set();
  for (const file of globSync("fixtures/{recorded,handwritten}/**/*.{sil,ll}"))
    for (const { cause } of (await listSites([file], { all: true })).sites) seen.add(cause);
  // `other-file` needs two files and `key-path-comparator` needs Foundation, so both are tested with a compiler.
  // `saved` is for a site that is read from a JSON report.
  expect(CAUSES.filter((cause) => !seen.has(cause))).toEqual(["other-file", "key-path-comparator", "saved"]);
});

describe.skipIf(!hasSwift)("with the installed compiler", () => {
  test.each(CASES)("%s has the %s in its comments", async (name, marker, field) => {
    const { actual, expected } = compareWithComments(
      getProgramPath(name),
      marker,
      (await analyze([getProgramPath(name)])).calls,
      field,
    );
    expect(actual).toEqual(expected);
  });
});
