import { appendFileSync, mkdirSync, rmSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { invokeCli, getCliError, getCliJson, listSchemaErrors } from "../support/cli.ts";
import { readText } from "../support/fixtures.ts";
import { getPercentagesBySite, PROFILED_VERSIONS, createRecordedRun } from "../support/profiles.ts";

function editRecording(cwd, edit) {
  const file = join(cwd, "recording/perf.txt");
  writeFileSync(file, edit(readText(file)));
}

describe.each(PROFILED_VERSIONS)("a run that perf recorded with %s", (version) => {
  const stacks = readText(`fixtures/profiled/${version}/perf.txt`)
    .split("\n\n")
    .filter((text) => text.includes("\t"));
  const getStackFraction = (pattern) => stacks.filter((stack) => pattern.test(stack)).length / stacks.length;

  test("attributes samples to the cast and the unspecialized sum, and none to arithmetic", async () => {
    const { cwd, args } = createRecordedRun(version);
    const report = await getCliJson(args, { cwd });
    const { calls, casts, overheads, profile } = report;
    expect(listSchemaErrors("report", report)).toEqual([]);
    expect(profile.samples).toBe(stacks.length);
    const findSiteAt = (sites, line) => sites.find(({ location }) => location.line === line);

    // The cast also copies its operand and looks up its types.
    expect(findSiteAt(casts, 11).share).toBeGreaterThanOrEqual(getStackFraction(/swift_dynamicCast/) - 1e-9);
    expect(findSiteAt(casts, 11).share).toBeLessThan(getStackFraction(/5total/));
    // Some stacks in `checksum` are truncated: they lack the caller's frame, or the frame of `checksum` itself.
    expect(findSiteAt(overheads, 46).shareWithin).toBeGreaterThanOrEqual(
      getStackFraction(/8checksum/) - 0.005,
    );
    expect(findSiteAt(overheads, 46).shareWithin).toBeLessThan(getStackFraction(/8checksum/) + 0.04);
    for (const [sites, line] of [
      [casts, 36],
      [overheads, 47],
      [calls.filter(({ kind }) => kind === "vtable"), 48],
    ])
      expect(findSiteAt(sites, line).share, `line ${line}`).toBeLessThan(0.01);

    const sum = [...calls, ...casts, ...overheads].reduce((total, { share }) => total + share, 0);
    expect(sum).toBeCloseTo(profile.share, 9);
    expect(profile.rest.find(({ caller }) => caller === "labelled(_:_:)").share).toBeCloseTo(
      getStackFraction(/8labelled/),
      1,
    );
  });
});

test("the report starts with the headline, then the largest site, and each format has its share", async () => {
  const { cwd, args } = createRecordedRun();
  const getOutput = async (...extraArgs) => (await invokeCli([...args, ...extraArgs], { cwd })).stdout;
  const [headline, body] = (await getOutput()).split(/\n(?=From )/);
  const [basis, , , first] = body.split("\n");
  expect(headline).toMatch(/^Dispatch, casts and boxing took \d[05]% of the program's CPU time/);
  expect(basis).toMatch(/^From \d+ samples, give or take \d points\.$/);
  const [, share] = /^ +(\d+%) +Workload\.swift:11:26 +conformance/.exec(first);
  expect(await getOutput("--format", "markdown")).toContain(`| ${share} | \`Workload.swift:11:26\``);
  expect((await getOutput("--format", "github")).match(/^.* file=.*/m)?.[0]).toContain(
    `::${share.replace("%", "%25")} of the program's CPU time`,
  );
  expect(await getOutput("--format", "xcode")).toContain(
    `:11:26: warning: ${share} of the program's CPU time`,
  );
  expect(await getOutput("--source")).toContain(`^ conformance ${share}`);

  const getSarifResults = async (commandArgs) =>
    JSON.parse((await invokeCli([...commandArgs, "--format", "sarif"], { cwd })).stdout).runs[0].results;
  const [ranked, unranked] = [await getSarifResults(args), await getSarifResults(args.slice(0, -2))];
  expect(ranked[0].properties.share).toBeGreaterThan(0.3);
  const mapFingerprints = (results) =>
    new Map(
      results.map(({ locations, partialFingerprints }) => [
        partialFingerprints.primaryLocationLineHash,
        locations,
      ]),
    );
  expect(mapFingerprints(ranked)).toEqual(mapFingerprints(unranked));
});

test("a filter narrows the list, and not the profile's totals", async () => {
  const { cwd, args } = createRecordedRun();
  const [all, casts] = [
    await getCliJson(args, { cwd }),
    await getCliJson([...args, "--kind", "cast"], { cwd }),
  ];
  expect(casts.profile).toEqual(all.profile);
  expect(Object.keys(getPercentagesBySite(casts))).toEqual(["11:conformance"]);
});

test("other processes, and events that are not time, change no share", async () => {
  const { cwd, args } = createRecordedRun();
  const before = await getCliJson(args, { cwd });
  const [pid] = /\d+(?=\/\d+ .* cpu-clock)/.exec(readText(join(cwd, "recording/perf.txt")));
  const frame = "\t 1234 swift_dynamicCast (/usr/lib/libswiftCore.so)\n\n";
  editRecording(
    cwd,
    (text) => text + ` 1 4000000 cpu-clock: \n${frame} ${pid} 4000000 cache-misses: \n${frame}`.repeat(500),
  );
  // SwiftPM builds a manifest with no optimization.
  editRecording(
    cwd,
    (text) =>
      `${text} 1 PERF_RECORD_MMAP2 1/1: [0x1000(0x10) @ 0 0:0 0 0]: r-xp /usr/lib/libswiftSwiftOnoneSupport.so\n`,
  );
  const otherProcessesShare = expect.closeTo(500 / (500 + before.profile.samples));
  // The categories are the only fractions of all processes' time, and the added samples have no timestamps.
  const categories = expect.objectContaining({ otherProcesses: otherProcessesShare });
  expect(await getCliJson(args, { cwd })).toEqual({
    ...before,
    profile: {
      ...before.profile,
      otherProcessesShare,
      categories,
      categoryLines: expect.anything(),
      wallClock: undefined,
    },
  });
});

test("addresses that are offsets in their file give the same report", async () => {
  const { cwd, args } = createRecordedRun();
  const before = await getCliJson(args, { cwd });
  editRecording(cwd, (text) => {
    const [, start, offset] = /\[(0x\w+)\(\w+\) @ (\w+).*Workload$/m.exec(text);
    return text.replace(/\w+(?= \S+ \(\/recorded\/Workload\))/g, (hex) =>
      (parseInt(hex, 16) - start + Number(offset)).toString(16),
    );
  });
  expect(await getCliJson(args, { cwd })).toEqual(before);
});

test("advice is ranked by share, and unsampled advice is collapsed", async () => {
  const { cwd, args } = createRecordedRun();
  const report = await getCliJson(["advise", ...args], { cwd });
  expect(listSchemaErrors("advice", report)).toEqual([]);
  expect(report.advice.map(({ rule, location, sampled }) => [rule, location.line, sampled])).toEqual([
    ["cast-in-loop", 11, true],
    ["unspecialized-generic", 19, true],
    ["cast-in-loop", 36, false],
  ]);
  const { stdout } = await invokeCli(["advise", ...args], { cwd });
  expect(stdout).not.toContain("Workload.swift:36");
  expect(stdout).toContain("1 folded away");
});

test("explain gives a site's time", async () => {
  const { cwd, args } = createRecordedRun();
  const explanation = await getCliJson(["explain", "Workload.swift:11", ...args], { cwd });
  expect(listSchemaErrors("explanation", explanation)).toEqual([]);
  expect(explanation.sites.map(({ share }) => share)).toEqual([
    (await getCliJson(args, { cwd })).casts[0].share,
  ]);
  expect((await invokeCli(["explain", "Workload.swift:11", ...args], { cwd })).stdout).toMatch(
    /Time +\d+% of the program's CPU time/,
  );
});

test("a profile from frame pointers has a note that recommends DWARF call graphs", async () => {
  const { cwd, args } = createRecordedRun();
  editRecording(cwd, (text) => text.replace("STACK_USER", ""));
  expect((await getCliJson(args, { cwd })).notes.join()).toContain("--call-graph dwarf");
});

test.each([
  [
    "an edited source",
    (cwd) => appendFileSync(join(cwd, "Workload.swift"), "\n"),
    "Workload.swift has changed since Workload was built",
  ],
  [
    "a rebuilt program",
    (cwd) => utimesSync(join(cwd, "Workload"), 2e9, 2e9),
    "Workload was built after perf.data was recorded",
  ],
  ["a deleted program", (cwd) => rmSync(join(cwd, "Workload")), "no longer where it ran"],
  ["no samples", (cwd) => editRecording(cwd, () => ""), "has no samples"],
  [
    "no call stacks",
    (cwd) => editRecording(cwd, () => " 7 250000 cycles:  7f6b [unknown] (/a)\n"),
    "has no call stacks",
  ],
  [
    "a debug build",
    (cwd) => editRecording(cwd, (text) => text.replace("libswiftCore", "libswiftSwiftOnoneSupport")),
    "is of a debug build",
  ],
  [
    "another file format",
    (cwd) => writeFileSync(join(cwd, "perf.data"), "main;total 12\n"),
    "neither a perf.data file nor",
  ],
  ["no file", (cwd) => rmSync(join(cwd, "perf.data")), "Cannot read perf.data"],
])("a profile is refused for %s", async (_, invalidate, message) => {
  const { cwd, args } = createRecordedRun();
  invalidate(cwd);
  expect(await getCliError(args, { cwd })).toContain(message);
});

test("a trace bundle gets the command that exports it, and a report cannot replace its profile", async () => {
  const { cwd, sil, args } = createRecordedRun();
  mkdirSync(join(cwd, "My App.trace"));
  expect(await getCliError([...sil, "--profile", "My App.trace"], { cwd })).toContain(
    `xctrace export --input 'My App.trace' --xpath '/trace-toc/run[@number="1"]/data/table[@schema="time-profile"]'`,
  );
  await getCliError([...args, "--output", "perf.data"], { cwd });
  expect(readText(join(cwd, "perf.data"))).toBe("PERFILE2");
});
