import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { getCliJson, invokeCli, listSchemaErrors } from "../support/cli.ts";
import { readText } from "../support/fixtures.ts";
import { createInstrumentsXml, createRecordedRun, PROFILED_VERSIONS } from "../support/profiles.ts";

const FIXTURE_DIRECTORY = "fixtures/profiled/constructs";

describe.each(PROFILED_VERSIONS)("constructs that perf sampled with %s", (version) => {
  const stacks = readText(`${FIXTURE_DIRECTORY}/${version}/perf.txt`)
    .split("\n\n")
    .filter((text) => text.includes("\t"));
  const getStackFraction = (...patterns: RegExp[]): number =>
    stacks.filter((stack) => patterns.every((pattern) => pattern.test(stack))).length / stacks.length;
  let cachedReport;
  const getReport = () => {
    const { cwd, args } = createRecordedRun(version, FIXTURE_DIRECTORY);
    return (cachedReport ??= getCliJson(args, { cwd }));
  };
  const listSites = async (line: number) => {
    const { calls, casts, overheads } = await getReport();
    return [...calls, ...casts, ...overheads].filter(({ location }) => location.line === line);
  };

  // Each site must get every stack that has both its function and its construct's runtime function.
  test.each([
    ["general", 16, /8classify/, /swift_dynamicCast/],
    ["witness", 21, /6addAll/, /project_boxed_opaque_existential/],
    ["key-path", 25, /8sumField/, /swift_getAtKeyPath/],
    ["erasure", 30, /9sumErased/, /IteratorBox\w*4next/],
    ["reflection", 35, /13countChildren/, /6MirrorV|IteratorBox|CollectionBox/],
    ["conversion", 39, /7convert/, /arrayForceCast/],
    ["box", 41, /4fail/, /swift_allocError/],
  ])("the %s site on line %i gets its runtime work", async (kind, line, caller, runtimeFunction) => {
    const sites = (await listSites(line)).filter((site) => site.kind === kind);
    const share = sites.reduce((sum, site) => sum + site.share, 0);
    const expected = getStackFraction(caller, runtimeFunction);
    expect(expected).toBeGreaterThan(0.01);
    expect(share).toBeGreaterThanOrEqual(expected - 1e-9);
    expect(share).toBeLessThan(getStackFraction(caller) + 0.03);
  });

  test("an error box also gets the time of its release", async () => {
    const box = (await listSites(41)).find(({ kind }) => kind === "box");
    expect(box.share).toBeGreaterThanOrEqual(
      getStackFraction(/4fail/, /swift_allocError|swift_deallocObject|free/) - 1e-9,
    );
  });

  test("a cast that never runs gets none of the time of another cast in its function", async () => {
    expect((await listSites(17)).map(({ share }) => share)).toEqual([0]);
  });

  test("a cast of a dictionary to a class is said to bridge, and has its call chain", async () => {
    const [cast] = await listSites(16);
    expect(cast.work.kind).toBe("bridging");
    expect(cast.reason).toContain("most of its time is spent bridging");
    expect(cast.callChain.callers.map(({ name, location }) => `${name}:${location.line}`)).toEqual([
      "runWorkload():54",
      "main:65",
    ]);
  });

  test("generic code behind a table is named, with the call that entered it", async () => {
    const [generic] = (await getReport()).profile.genericFunctions;
    expect(generic).toMatchObject({
      name: "Machine.receive(_:)",
      location: { line: 12 },
      entrySites: [{ kind: "witness", caller: "receiveAll(_:)", location: { line: 44 } }],
    });
    expect(generic.share).toBeGreaterThan(getStackFraction(/7MachineC7receive/) / 2);
  });

  test("the categories add up to 1, and under a tenth of dispatch is at no site", async () => {
    const report = await getReport();
    const { categories, share, elsewhere } = report.profile;
    expect(listSchemaErrors("report", report)).toEqual([]);
    expect(Object.values<number>(categories).reduce((a, b) => a + b)).toBeCloseTo(1, 9);
    expect(categories.dispatch).toBeCloseTo(share + elsewhere.share, 9);
    expect(elsewhere.share).toBeLessThan(categories.dispatch / 10);
  });
});

test.each(["text", "markdown", "html", "sarif", "github", "xcode"])(
  "%s says what a cast does",
  async (format) => {
    const { cwd, args } = createRecordedRun("swift-6.0", FIXTURE_DIRECTORY);
    const { stdout } = await invokeCli([...args, "--format", format], { cwd });
    expect(stdout).toMatch(/is\s+spent\s+bridging/);
  },
);

test("the text report shows call chains and generic functions, and explain shows a cast's work", async () => {
  const { cwd, args } = createRecordedRun("swift-6.0", FIXTURE_DIRECTORY);
  const { stdout } = await invokeCli(args, { cwd });
  expect(stdout).toContain("called from runWorkload() (Workload.swift:54) ← main (Workload.swift:65)");
  expect(stdout).toMatch(/Workload\.swift:12 {2}Machine\.receive\(_:\)\n +entered from receiveAll\(_:\)/);
  const explanation = await invokeCli(["explain", "Workload.swift:16", ...args], { cwd });
  expect(explanation.stdout).toMatch(/is\s+spent\s+bridging/);
});

test("a site with samples is not said to be unreached", async () => {
  const { cwd, sil } = createRecordedRun("swift-6.0", FIXTURE_DIRECTORY);
  // The export is hand-written: it has a call that the input does not.
  const stack = ["dispatch thunk of static Equatable.== infix(_:_:)", "hasDuplicate<A>(_:_:):47", "main:65"];
  writeFileSync(join(cwd, "profile.xml"), createInstrumentsXml([[200, stack]]));
  const getReason = async (args: string[]): Promise<string> =>
    (await getCliJson(args, { cwd })).calls.find(({ location }) => location.line === 47).reason;
  expect(await getReason(sil)).toContain("nothing in the input reaches it");
  expect(await getReason([...sil, "--profile", "profile.xml"])).toMatch(/; reached unspecialized from main$/);
});
