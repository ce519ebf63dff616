// The stacks in this file are hand-written, for the lines of fixtures/profiled/Workload.swift.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { getCliJson, invokeCli } from "../support/cli.ts";
import { createInstrumentsXml, createRecordedRun } from "../support/profiles.ts";

const ARITHMETIC = ["Mill.grind(_:):5", "main:48"];
const CAST = ["swift_dynamicCast", "total(_:):11", "main:45"];

function runExport(rows, command, extraArgs: string[] = []) {
  const { cwd, sil } = createRecordedRun();
  writeFileSync(join(cwd, "profile.xml"), createInstrumentsXml(rows));
  return command([...sil, "--profile", "profile.xml", ...extraArgs], { cwd });
}

test("each sample has the category of its innermost identified function, unless it is inside dispatch", async () => {
  const { profile } = await runExport(
    [
      [100, ["swift_retain", ...CAST]],
      [150, ["swift_release", "String.append(_:)", ...ARITHMETIC]],
      [50, ["0x1", "swift_allocObject", ...ARITHMETIC]],
      [40, ["swift_beginAccess", ...ARITHMETIC]],
      [30, ["Hasher._finalize()", "String.hashValue.getter", ...ARITHMETIC]],
      [110, ARITHMETIC],
      [20, ["swift_getTypeName", ...ARITHMETIC]],
      [500, ["read"], { process: "sh (9)" }],
    ],
    getCliJson,
  );
  const expected = {
    dispatch: 0.1,
    referenceCounting: 0.15,
    allocation: 0.05,
    exclusivity: 0.04,
    strings: 0.03,
    ownCode: 0.11,
    libraries: 0.02,
    otherProcesses: 0.5,
  };
  expect(profile.categories).toEqual(
    Object.fromEntries(Object.entries(expected).map(([key, share]) => [key, expect.closeTo(share, 9)])),
  );
  expect(profile.categoryLines.exclusivity).toEqual([
    {
      caller: "Mill.grind(_:)",
      callee: "swift_beginAccess",
      location: { file: "Workload.swift", line: 5, column: 0 },
      share: expect.closeTo(0.04, 9),
    },
  ]);
});

test("stripped code is reference counting only at a call that other samples show to be a release", async () => {
  const { profile } = await runExport(
    [
      [100, ["swift_release", ...ARITHMETIC]],
      [600, ["0x1", ...ARITHMETIC]],
      [300, ["0x2", "main:50"]],
    ],
    getCliJson,
  );
  expect(profile.categories).toMatchObject({
    referenceCounting: expect.closeTo(0.7),
    libraries: expect.closeTo(0.3),
  });
});

test.each(["text", "markdown", "html"])(
  "%s names the category that leads, and its top line",
  async (format) => {
    const rows = [
      [800, ["swift_beginAccess", ...ARITHMETIC]],
      [200, ARITHMETIC],
    ];
    const { stdout } = await runExport(rows, invokeCli, ["--format", format]);
    expect(stdout).toMatch(/Exclusivity\schecks\stook\smore:\s80%/);
    expect(stdout).toContain("Workload.swift:5  swift_beginAccess in Mill.grind(_:)");
    expect(stdout).not.toContain("unclassified time");
  },
);

test.each([
  ["swift_conformsToProtocol", "conformance"],
  ["initializeWithCopy for Apple", "copy"],
  ["String._bridgeToObjectiveC()", "bridging"],
  ["0x1", undefined],
])("a cast that calls %s has the work %s", async (callee, expected) => {
  const { casts } = await runExport([[200, [callee, ...CAST]]], getCliJson);
  expect(casts[0].work?.kind).toBe(expected);
});

test.each([
  [100, 300, 0],
  [500, 200, 0.3],
])(
  "%i stacks that end in a cast at most double the %i of its site",
  async (count, completeCount, elsewhere) => {
    const { casts, profile } = await runExport(
      [
        [completeCount, CAST],
        [count, ["swift_dynamicCast"]],
        [1000 - completeCount - count, ARITHMETIC],
      ],
      getCliJson,
    );
    expect(casts[0].share).toBeCloseTo(0.4);
    expect(profile.elsewhere.share).toBeCloseTo(elsewhere);
  },
);

test("a call chain follows the most frequent caller, and has one entry for a recursion", async () => {
  const recursion = Array.from({ length: 20 }, () => "once(_:):36");
  const { casts } = await runExport(
    [
      [300, ["swift_dynamicCast", "total(_:):11", ...recursion, "main:43"]],
      [100, CAST],
    ],
    getCliJson,
  );
  expect(casts[0].callChain).toMatchObject({
    callers: [
      { name: "once(_:)", location: { line: 36 } },
      { name: "main", location: { line: 43 } },
    ],
    fraction: expect.closeTo(0.75),
  });
});
