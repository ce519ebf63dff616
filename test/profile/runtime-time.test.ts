import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { invokeCli, getCliJson, listSchemaErrors } from "../support/cli.ts";
import { createInstrumentsXml, createRecordedRun } from "../support/profiles.ts";

const ARITHMETIC = ["Mill.grind(_:):5", "main:48"];
const UNCLASSIFIED = ["0x1", "swift_getTypeName", ...ARITHMETIC];

/** Returns an export whose frames in the form `name@library` are in that library, or in none if it is empty. */
function createExport(rows): string {
  return createInstrumentsXml(rows).replace(
    /(<frame id="\d+" name="[^"@]*)@([^"]*)"(.*?)<\/frame>/g,
    (_, start: string, library: string, content: string) => {
      // Later frames refer to the first definition of a binary, so it is kept.
      const definition = /<binary id.*<\/binary>/.exec(content)?.[0] ?? "";
      return `${start}">${definition}<binary name="${library}" path="/usr/lib/${library}"/></frame>`;
    },
  );
}

function runExport(rows, command, before: string[] = [], after: string[] = []) {
  const { cwd, sil } = createRecordedRun();
  writeFileSync(join(cwd, "profile.xml"), createExport(rows));
  return command([...before, ...sil, "--profile", "profile.xml", ...after], { cwd });
}

test.each([
  ["a runtime function of no category", UNCLASSIFIED, "runtime"],
  ["stripped runtime code", ["0x1", "0x2", ...ARITHMETIC], "runtime"],
  ["a truncated stack in the runtime", ["0x1"], "runtime"],
  [
    "an allocation for the runtime",
    ["malloc@libsystem_malloc.dylib", "swift_allocError", ...ARITHMETIC],
    "runtime",
  ],
  ["reference counting", ["swift_release", ...ARITHMETIC], "runtime"],
  ["a statically linked runtime", ["swift_weakLoadStrong@Workload", ...ARITHMETIC], "runtime"],
  ["a stub of the runtime", ["DYLD-STUB$$swift_retain@Workload", ...ARITHMETIC], "runtime"],
  ["the concurrency runtime", ["0x1@libdispatch.dylib", "0x2@libswift_Concurrency.dylib"], "runtime"],
  ["an allocation with no caller", ["malloc@libsystem_malloc.dylib"], "unknown"],
  ["an address with no library", ["0x1@", ...ARITHMETIC], "unknown"],
  ["user code that the runtime calls", ["Mill.grind(_:):5", "swift_once", "main:48"], "program"],
  ["a library that the runtime calls", ["deflate@libz.dylib", "swift_once", "main:48"], "program"],
  ["a copy for user code", ["_platform_memmove@libsystem_platform.dylib", ...ARITHMETIC], "program"],
  ["a mathematical function", ["sin@libsystem_m.dylib", ...ARITHMETIC], "program"],
])("classifies %s", async (_, stack, expected) => {
  const rows = [
    [200, ARITHMETIC],
    [800, stack],
  ];
  const report = await runExport(rows, getCliJson);
  const { runtime, unknownShare, rest } = report.profile;
  expect(listSchemaErrors("report", report)).toEqual([]);
  expect(runtime.share).toBeCloseTo(expected === "runtime" ? 0.8 : 0);
  expect(unknownShare).toBeCloseTo(expected === "unknown" ? 0.8 : 0);
  expect(rest.reduce((sum, { share }) => sum + share, 0)).toBeCloseTo(expected === "program" ? 1 : 0.2);
  const { stdout } = await runExport(rows, invokeCli);
  expect(/not\sthe\sproblem/.test(stdout)).toBe(expected === "program");
});

test("runtime time below a generic function is not that function's own work", async () => {
  const { profile } = await runExport(
    [[200, ["swift_retain", "labelled<A>(_:_:):30", "main:47"]]],
    getCliJson,
  );
  expect(profile).toMatchObject({ rest: [], runtime: { share: 1 } });
});

test("dispatch and runtime time that are each minor prevent the verdict together", async () => {
  const cast = ["swift_dynamicCast", "total(_:):11", "main:45"];
  const { stdout } = await runExport(
    [
      [40, cast],
      [30, UNCLASSIFIED],
      [930, ARITHMETIC],
    ],
    invokeCli,
  );
  expect(stdout.replaceAll("\n", " ")).toMatch(
    /^[^.]*took 4% of the program's CPU time\. 3% [^.]* Swift runtime/,
  );
});

test("the text report leads with the runtime, and lists its entry points apart from the user's code", async () => {
  const { stdout } = await runExport(
    [
      [800, UNCLASSIFIED],
      [200, ARITHMETIC],
    ],
    invokeCli,
  );
  expect(stdout).toMatch(/^80% of the program's CPU time is unclassified time in the Swift runtime/);
  expect(stdout).toContain("From 1,000 samples, give or take 3 points.");
  expect(stdout).toContain("80%  Workload.swift:5  swift_getTypeName in Mill.grind(_:)");
  expect(stdout).toContain("20%  Your own code");
});

test.each([
  ...["markdown", "html", "sarif", "github", "xcode"].map((format) => [[], ["--format", format]]),
  ...["text", "markdown", "sarif"].map((format) => [["advise"], ["--format", format]]),
  [["explain", "Workload.swift:11"], []],
])("%j %j reports the runtime and other processes", async (before, after) => {
  const rows = [
    [800, UNCLASSIFIED],
    [200, ARITHMETIC],
    [3000, ["read"], { process: "sh (9)" }],
  ];
  const text = (await runExport(rows, invokeCli, before, after)).stdout.replaceAll("\n", " ");
  expect(text).toContain("unclassified time in the Swift runtime");
  expect(text).toContain("Other processes took 75%");
  expect(text).not.toMatch(/of (?:this|the) run\b|not the problem/);
});
