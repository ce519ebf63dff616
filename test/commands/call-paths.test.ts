import { join } from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import { AnalysisHost } from "../../src/analysis/host.ts";
import { queryCallPaths } from "../../src/analysis/reachability-query.ts";
import { analyze } from "../../src/index.ts";
import type { Analysis } from "../../src/model/analysis.ts";
import { formatCallPath } from "../../src/render/views/call-paths.ts";
import { createDirectory, getCliError, getCliJson, invokeCli, listSchemaErrors } from "../support/cli.ts";
import { getRecordedPath, readText } from "../support/fixtures.ts";
import { listPrintedCommands } from "../support/printed-commands.ts";
import { createRecordedRun } from "../support/profiles.ts";
import { hasSwift, isInstalled } from "../support/tools.ts";

const DIRECTORY = "fixtures/call-paths";
const FORMS = `${DIRECTORY}/Forms.swift`;

async function analyzeRelease(inputs: string[], options = {}): Promise<Analysis> {
  await using host = await AnalysisHost.open(inputs, options);
  return await host.analyze({ flags: host.releaseBuild, selection: "with-imported" }, undefined);
}

/** Returns `KIND: CHAIN` for each site that `from` reaches, other than direct calls. */
const listChains = (analysis: Analysis, from: string): string[] =>
  queryCallPaths(analysis, from)
    .sites.filter(({ site }) => site.kind !== "static")
    .map(({ reachedAs, chain }) => `${reachedAs.kind}: ${formatCallPath(chain)}`);

const listOpaqueCalls = (analysis: Analysis, from: string): string[] =>
  queryCallPaths(analysis, from).opaqueCalls.map(({ kind, callee }) => `${kind}: ${callee.display}`);

/** Returns the values of `--from` that the error for `from` offers. */
function listOfferedNames(analysis: Analysis, from: string): string[] {
  try {
    queryCallPaths(analysis, from);
  } catch (error) {
    return listPrintedCommands(error.message.replace(/^ {2}--from/gm, "  sil-dispatch")).flat();
  }
  throw new Error(`--from ${from} was accepted.`);
}

const findLine = (file: string, text: string): number =>
  readText(file)
    .split("\n")
    .findIndex((line) => line.includes(text)) + 1;

describe.skipIf(!hasSwift)("--from in Swift", () => {
  let analysis: Analysis;
  beforeAll(async () => {
    analysis = await analyzeRelease([FORMS]);
  });

  test.each([
    ["viaInlining", "viaInlining() → outer() → inner()"],
    ["viaInlinedEntry", "viaInlinedEntry() → measure()"],
    ["viaSpecialization", "viaSpecialization(_:) → measure()"],
    ["viaClosure", "viaClosure() → closure #1 in viaClosure() → measure()"],
    ["viaAutoclosure(_:)", "viaAutoclosure(_:) → measure()"],
    ["viaRecursion", "viaRecursion(_:) → recurse(_:) → measure()"],
    ["viaLazyGlobal", "viaLazyGlobal() → one-time initialization function for total → measure()"],
    ["viaKeyPath", "viaKeyPath() → Meter.level.getter → measure()"],
    ["viaOverride", "viaOverride(_:) → Leaf.visit() → measure()"],
    ["viaDictionary", "viaDictionary(_:) → Dictionary.subscript.getter → Key.hash(into:) → measure()"],
    ["viaDeinit", "viaDeinit() → Resource.init() → Resource.deinit → measure()"],
    ["getSize", "getSize(_:)"],
  ])("%s reaches a witness call by %s", (from, chain) => {
    expect(listChains(analysis, from)).toContain(`witness: ${chain}`);
  });

  test("follows a closure and a witness that the standard library calls", () => {
    expect(listChains(analysis, "viaSort")).toEqual([
      expect.stringMatching(/^witness: viaSort\(_:\) → .*closure #1 in viaSort\(_:\) → measure\(\)$/),
    ]);
    expect(listChains(analysis, "viaCallback")).toContainEqual(
      expect.stringMatching(/Key\.hash\(into:\) → measure\(\)$/),
    );
    expect(listChains(analysis, "withoutHashing")).toEqual([]);
  });

  test.each(["withoutInlinedEntry", "withoutGenericCopy", "withoutTrap"])(
    "%s reaches no site and no opaque call",
    (from) => {
      expect([...listChains(analysis, from), ...listOpaqueCalls(analysis, from)]).toEqual([]);
    },
  );

  test("lists what it cannot follow", () => {
    expect(listOpaqueCalls(analysis, "withoutKnownClosure")).toEqual(["closure: body"]);
    expect(listOpaqueCalls(analysis, "getSize")).toEqual(["dynamic: Sized.size.getter"]);
    expect(listOpaqueCalls(analysis, "withoutAllocation")).toEqual(["deinit: Resource.deinit"]);
    expect(listChains(analysis, "withoutAllocation")).toEqual([]);
    expect(listOpaqueCalls(analysis, "Meter.level.set")).toContain("runtime: print(_:separator:terminator:)");
  });

  test.each([
    ["Leaf.visit", "Leaf.visit()"],
    ["main.Leaf.visit()", "Leaf.visit()"],
    ["level", "Meter.level"],
    ["Meter.level.get", "Meter.level.getter"],
    ["Meter.level.setter", "Meter.level.setter"],
    ["init(offset:)", "Meter.init(offset:)"],
    ["Resource.deinit", "Resource.deinit"],
    [`Forms.swift:${findLine(FORMS, "set { print")}`, "Meter.level"],
    [`${FORMS}:${findLine(FORMS, "func viaClosure")}`, "viaClosure()"],
  ])("%s names %s", (from, name) => {
    expect(queryCallPaths(analysis, from).entry.name).toBe(name);
  });

  test("offers candidates that each select one function", () => {
    expect(listOfferedNames(analysis, "visit")).toEqual(["Node.visit()", "Leaf.visit()"]);
    expect(listOfferedNames(analysis, "scale").map((from) => listChains(analysis, from))).toEqual([
      ["witness: scale(_:) → measure()"],
      [],
    ]);
    expect(listOfferedNames(analysis, "viaInlinig")).toContain("viaInlining()");
  });

  test("gives no result for a function that has no code", () => {
    expect(() => queryCallPaths(analysis, "neverCalled")).toThrow(
      "neverCalled has no code in the optimized build",
    );
    expect(() => queryCallPaths(analysis, `${FORMS}:${findLine(FORMS, "func neverCalled")}`)).toThrow(
      "has no code",
    );
  });

  test("prints a tree and a next command that keeps --from", async () => {
    const args = ["Reachability.swift", "--from", "renderSample(_:)"];
    const { stdout } = await invokeCli(args, { cwd: DIRECTORY });
    expect(stdout).toMatch(
      /^renderSample\(_:\) .*\n└─ applyEffects\(_:to:\) {2}called at Reachability.swift:12:\d+\n +Reachability.swift:8:\d+ {2}witness {2}Effect.applyGain\(to:\)/m,
    );
    expect(listPrintedCommands(stdout)).toEqual([["advise", ...args]]);
  });

  test("limits advice to the reachable sites", async () => {
    const cwd = createDirectory({
      "Library.swift": `public protocol Named {}
extension Named { public func getName() -> Int { 1 } }
public struct Car: Named { public func getName() -> Int { 2 } }
public func describe(_ value: any Named) -> Int { value.getName() }
public func countCasts(_ items: [Any]) -> Int { var count = 0; for item in items where item is any Named { count += 1 }; return count }
public func drive(_ items: [Any]) -> Int { countCasts(items) }
public func label(_ value: any Named) -> Int { describe(value) }
`,
    });
    const listRules = async (from: string): Promise<string[]> =>
      (await getCliJson(["advise", "Library.swift", "--from", from], { cwd })).advice.map(({ rule }) => rule);
    expect(await listRules("drive")).toEqual(["cast-in-loop"]);
    expect(await listRules("label")).toEqual(["shadowed-extension-method"]);
  });

  test("follows calls into a path dependency, and back through its protocol", async () => {
    const formatManifest = (body: string): string =>
      `// swift-tools-version:5.9\nimport PackageDescription\nlet package = Package(${body})\n`;
    const formatProgram = (name: string): string => `import Dep
struct ${name}Effect: Effect { var body: () -> Int; func apply() -> Int { body() } }
print(render(${name}Effect { 1 }))
`;
    const directory = createDirectory({
      "Dep/Package.swift": formatManifest(
        'name: "Dep", products: [.library(name: "Dep", targets: ["Dep"])], targets: [.target(name: "Dep")]',
      ),
      "Dep/Sources/Dep/Dep.swift": `public protocol Effect { func apply() -> Int }
@inline(never) public func render(_ effect: any Effect) -> Int { effect.apply() }
@inlinable @inline(__always) public func peek(_ effect: any Effect) -> Int { effect.apply() &+ 1 }
`,
      "App/Package.swift": formatManifest(
        'name: "App", dependencies: [.package(path: "../Dep")], targets: [.target(name: "App", dependencies: ["Dep"]), .executableTarget(name: "One", dependencies: ["Dep"]), .executableTarget(name: "Two", dependencies: ["Dep"])]',
      ),
      "App/Sources/One/main.swift": formatProgram("One"),
      "App/Sources/Two/main.swift": formatProgram("Two"),
      "App/Sources/App/App.swift": `import Dep
public struct Echo: Effect { var value: Any; public func apply() -> Int { value as? Int ?? 0 } }
public func render(_ effect: any Effect) -> Int { Dep.render(effect) &+ 1 }
public func inspect(_ effect: any Effect) -> Int { peek(effect) &* 2 }
`,
    });
    const project = await analyzeRelease([join(directory, "App")], { cache: join(directory, "cache") });
    const closureCalls = listChains(project, "One.main").filter((chain) => chain.startsWith("closure"));
    expect(closureCalls).toEqual(["closure: main → render(_:) → OneEffect.apply()"]);
    const listLibraryChains = (from: string): string[] =>
      listChains(project, from)
        .filter((chain) => !chain.startsWith("closure"))
        .sort();
    expect(listOfferedNames(project, "render").sort()).toEqual(["App.render(_:)", "Dep.render(_:)"]);
    expect(listLibraryChains("App.render")).toEqual([
      "general: render(_:) → render(_:) → Echo.apply()",
      "witness: render(_:) → render(_:)",
    ]);
    expect(listLibraryChains("inspect")).toEqual([
      "general: inspect(_:) → peek(_:) → Echo.apply()",
      "witness: inspect(_:) → peek(_:)",
    ]);
    expect(listLibraryChains("peek")).toEqual(["general: peek(_:) → Echo.apply()", "witness: peek(_:)"]);
  });
});

describe("--from on saved SIL", () => {
  test.each(["swift-6.0", "swift-6.2"])(
    "gives the shares of the reachable sites with %s",
    async (version) => {
      const { cwd, args } = createRecordedRun(version);
      const report = await getCliJson([...args, "--from", "total"], { cwd });
      expect(listSchemaErrors("report", report)).toEqual([]);
      expect(report.casts).toMatchObject([{ kind: "conformance", path: ["total(_:)"] }]);
      expect(report.casts[0].share).toBeGreaterThan(0.1);
      const { stdout } = await invokeCli([...args, "--from", "main", "--kind", "cast"], { cwd });
      expect(stdout).toMatch(/^├─ \d+% {2}total\(_:\) .*\n│ +\d+% {2}Workload.swift:11:\d+ {2}conformance/m);
      expect(stdout).not.toMatch(/ {2}witness {2}/);
    },
  );

  test.each(["markdown", "sarif", "github", "xcode", "html"])(
    "has the chain and the opaque calls in %s",
    async (format) => {
      const { cwd, sil } = createRecordedRun();
      const { stdout } = await invokeCli([...sil, "--from", "main", "--format", format], { cwd });
      expect(stdout).toContain("reached by main → total(");
      expect(stdout).toMatch(/\d+ calls (?:not|could not be) followed/);
    },
  );

  test("refuses SIL from before the optimizer, and --all", async () => {
    expect(await getCliError([getRecordedPath("Kennel"), "--from", "main"])).toContain(
      "before the optimizer",
    );
    await expect(analyze([getRecordedPath("Optimized.O")], { from: "main", all: true })).rejects.toThrow(
      "--all",
    );
  });
});

describe.skipIf(!isInstalled("clang++") || !isInstalled("c++filt"))("--from in C++", () => {
  const [MIXER, EFFECTS] = [`${DIRECTORY}/mixer.cpp`, `${DIRECTORY}/effects.cpp`];
  let analysis: Analysis;
  beforeAll(async () => {
    analysis = await analyzeRelease([MIXER, EFFECTS]);
  });

  test("follows inlined calls and the targets of a virtual call", () => {
    const chain = "audio::Mixer::render(audio::Effect&) → audio::applyOne(audio::Effect&, int)";
    expect(listChains(analysis, "Mixer::render(audio::Effect &)")).toEqual([
      `class: ${chain} → audio::Echo::apply(int)`,
      `vtable: ${chain}`,
    ]);
    expect(listOpaqueCalls(analysis, "applyOne")).toEqual(["dynamic: audio::Effect::apply(int)"]);
  });

  test("follows a lambda, and a constructor in another file", () => {
    expect(listChains(analysis, "createCallback")).toContainEqual(
      expect.stringMatching(/^vtable: .*operator\(\)\(\) const$/),
    );
    expect(listChains(analysis, "audio::createChain")).toContain(
      "vtable: audio::createChain(audio::Effect&) → audio::Chain::Chain(audio::Effect&)",
    );
    expect(listOpaqueCalls(analysis, "readInput")).toEqual(["external: readDevice"]);
  });

  test("distinguishes overloads, and joins the instantiations of a template", () => {
    expect(listOfferedNames(analysis, "render").map((from) => listChains(analysis, from).length)).toEqual([
      2, 0,
    ]);
    expect(queryCallPaths(analysis, `mixer.cpp:${findLine(MIXER, "Mixer::render(int")}`).entry.name).toBe(
      "audio::Mixer::render(int) const",
    );
    expect(queryCallPaths(analysis, "scale").entry.functions).toHaveLength(2);
    expect(queryCallPaths(analysis, "scale<int>").entry.functions).toHaveLength(1);
  });

  test("keeps the optimization level that the user gives", async () => {
    const report = await getCliJson([EFFECTS, "-O1", "--from", "Chain"]);
    expect(report.builds[0].flags).toContain("-O1");
    expect(report.calls).toMatchObject([{ kind: "vtable", path: ["audio::Chain::Chain(audio::Effect&)"] }]);
  });
});

test.skipIf(!hasSwift)(
  "lists the deinitializer of a noncopyable value that a function destroys",
  async () => {
    const source = `public protocol Device { func close() }
public struct Handle: ~Copyable { let device: any Device; deinit { device.close() } }
public func reset(_ handle: inout Handle?) { handle = nil }`;
    const analysis = await analyzeRelease([
      join(createDirectory({ "Handle.swift": source }), "Handle.swift"),
    ]);
    expect(listOpaqueCalls(analysis, "reset")).toContain("deinit: Handle.deinit");
  },
);
