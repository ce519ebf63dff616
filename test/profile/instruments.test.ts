import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { formatPercent } from "../../src/render/views/profile.ts";
import { invokeCli, getCliError, getCliJson } from "../support/cli.ts";
import { createInstrumentsXml, getPercentagesBySite, createRecordedRun } from "../support/profiles.ts";

const TOTAL = ["total(_:):11", "main:45"];
const CHECKSUM = ["checksum<A>(_:):22", "main:46"];
const CAST = ["swift_conformsToProtocol", "tryCast(swift::OpaqueValue*)", "swift_dynamicCast", ...TOTAL];
const ARITHMETIC = ["Mill.grind(_:):5", "main:48"];

function runWithExport(xml, command) {
  const { cwd, sil } = createRecordedRun();
  writeFileSync(join(cwd, "profile.xml"), xml);
  return command([...sil, "--profile", "profile.xml"], { cwd });
}

const getJsonReport = (...rows) => runWithExport(createInstrumentsXml(...rows), getCliJson);

// In each case, `stack` has half of the samples and ARITHMETIC has the other half.
test.each([
  ["a cast", CAST, { "11:conformance": 50 }],
  ["an allocation inside a cast", ["malloc", "swift_slowAlloc", ...CAST], { "11:conformance": 50 }],
  [
    "a witness thunk",
    ["protocol witness for Priced.price.getter in conformance Pear", "total(_:):12", "main:45"],
    { "12:witness": 50 },
  ],
  [
    "the callee behind a thunk",
    [
      "Pear.price.getter:4",
      "protocol witness for Priced.price.getter in conformance Pear",
      "total(_:):12",
      "main:45",
    ],
    {},
  ],
  ["a library callee's own work", ["_stringCompareInternal(_:_:expecting:)", ...CHECKSUM], {}],
  ["a line's own instructions", TOTAL, {}],
  ["reference counting beside a call", ["swift_retain", "main:48"], {}],
  [
    "generic library code in a generic body",
    ["Array.subscript.getter", "checksum<A>(_:):24", "main:46"],
    { "46:unspecialized": 50 },
  ],
  [
    "a value witness in a generic body",
    ["initializeWithCopy for Int", "checksum<A>(_:):24", "main:46"],
    { "46:unspecialized": 50 },
  ],
  ["arithmetic in a generic body", ["labelled<A>(_:_:):30", "main:47"], {}],
])("%s", async (_, stack, points) => {
  expect(
    getPercentagesBySite(
      await getJsonReport([
        [100, stack],
        [100, ARITHMETIC],
      ]),
    ),
  ).toEqual(points);
});

test("a callee's name selects its site on a line, and otherwise the report says that the share is the line's", async () => {
  const named = await getJsonReport([
    [200, ["dispatch thunk of static BinaryInteger.% infix(_:_:)", ...CHECKSUM]],
  ]);
  expect(named.calls.filter(({ share }) => share > 0)).toEqual([
    expect.objectContaining({ callee: "BinaryInteger.%(_:_:)", share: 1 }),
  ]);
  expect(named.calls.some((call) => "lineShare" in call)).toBe(false);
  expect(named.notes.join()).toContain("no columns");

  const unnamed = await getJsonReport([[200, ["swift_getAssociatedTypeWitness", ...CHECKSUM]]]);
  const attributed = unnamed.calls.filter(({ share }) => share > 0);
  // `+`, `%`, and the two initializers of the literal
  expect(attributed.map(({ share, lineShare }) => [share, lineShare])).toEqual(
    Array.from({ length: 4 }, () => [0.25, 1]),
  );
  expect(unnamed.overheads[0]).toMatchObject({ share: 0, shareWithin: 1 });
});

test("rows count by their weight, and only while the program runs", async () => {
  const rows = [
    [100, CAST, { weight: 3e6 }],
    [100, ARITHMETIC],
    [500, ARITHMETIC, { state: "Blocked" }],
    [500, ["mach_msg"], { process: "WindowServer (9)" }],
  ];
  for (const isTagged of [false, true])
    expect((await getJsonReport(rows, { isTagged })).profile).toMatchObject({ samples: 200, share: 0.75 });
});

test("the headline says when dispatch is not the problem, but not while a library casts for the user", async () => {
  const getReportText = async (rows) => (await runWithExport(createInstrumentsXml(rows), invokeCli)).stdout;
  expect(
    await getReportText([
      [10, CAST],
      [990, ARITHMETIC],
    ]),
  ).toMatch(/^Dispatch, casts and boxing took 1% of the program's CPU time, and are not the problem\./);
  const inLibrary = await getReportText([
    [600, ["swift_conformsToProtocol", "_adHocPrint", "print(_:separator:terminator:)", "main:50"]],
    [400, ARITHMETIC],
  ]);
  expect(inLibrary).toMatch(
    /^Dispatch, casts and boxing took 0% of the program's CPU time at your sites, and 60% elsewhere\./,
  );
  expect(inLibrary).toContain("60%  Workload.swift:50  print(_:separator:terminator:) in main");
  expect(await getReportText([[20, ARITHMETIC]])).toMatch(/^.*too short to judge/);
});

test("a share has no more precision than its samples give", () => {
  expect([20, 200, 2000].map((samples) => formatPercent(0.712, { samples }))).toEqual(["70%", "70%", "71%"]);
  expect([20, 2000].map((samples) => formatPercent(0.004, { samples }))).toEqual(["<5%", "<1%"]);
});

test("an export in UTF-16, or with CRLF and indentation, gives the same report", async () => {
  const xml = createInstrumentsXml([
    [100, CAST],
    [50, ARITHMETIC],
  ]);
  const clean = await runWithExport(xml, getCliJson);
  expect(await runWithExport(Buffer.from(`\ufeff${xml}`, "utf16le"), getCliJson)).toEqual(clean);
  expect(await runWithExport(xml.replaceAll("><", ">\r\n  <"), getCliJson)).toEqual(clean);
});

test.each([
  [
    "other code",
    createInstrumentsXml([[100, CAST]]).replace("Workload.swift", "main.rs"),
    "It is of other code",
  ],
  [
    "another program with a file of the same name",
    createInstrumentsXml([[100, ["parse(_:):3", "main:9"]]]),
    "It is of other code",
  ],
  [
    "lines that have moved",
    createInstrumentsXml([[100, ["swift_dynamicCast", "total(_:):12", "main:46"]]]),
    "another version of Workload.swift: it has a cast on line 12",
  ],
  [
    "a debug build",
    createInstrumentsXml([[100, CAST]], { program: "/a/Build/Products/Debug-iphoneos/A.app/A" }),
    "debug build",
  ],
  ["a file that is truncated", createInstrumentsXml([[100, CAST]]).slice(0, -200), "not whole XML"],
  ["the table of contents", '<?xml version="1.0"?><trace-toc><run number="1"/></trace-toc>', "--xpath"],
])("an export is refused for %s", async (_, xml, message) => {
  expect(await runWithExport(xml, getCliError)).toContain(message);
});
