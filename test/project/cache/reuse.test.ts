import { readdirSync, statSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { analyze } from "../../../src/index.ts";
import { evictDirectories } from "../../../src/project/cache/directories.ts";
import { createDirectory } from "../../support/cli.ts";
import { readText } from "../../support/fixtures.ts";
import { hasSwift } from "../../support/tools.ts";

const PACKAGE = {
  "Package.swift": `// swift-tools-version:5.9
import PackageDescription
let package = Package(name: "P", targets: [
  .target(name: "CConfig"), .target(name: "Lib", dependencies: ["CConfig"]), .target(name: "App", dependencies: ["Lib"])])
`,
  "Sources/CConfig/empty.c": "int config_unused;\n",
  "Sources/CConfig/config.h": "#define USE_HOOK 0\n",
  "Sources/CConfig/include/options.h": '#include "../config.h"\n',
  "Sources/Lib/Lib.swift": `import CConfig
open class Hook { open func run() {} }
@inlinable public var isOn: Bool { USE_HOOK == 1 }
`,
  "Sources/App/App.swift": "import Lib\npublic func start(_ hook: Hook) { if isOn { hook.run() } }\n",
};

test.skipIf(!hasSwift)(
  "a package's report depends on the content of its inputs, not on their size or modification time",
  async () => {
    const [directory, cache] = [createDirectory(PACKAGE), createDirectory()];
    for (const name of Object.keys(PACKAGE)) utimesSync(join(directory, name), 1e9, 1e9);
    const countVtableCalls = async () =>
      (await analyze([directory], { cache, flags: ["-O"] })).summary.vtable;
    const editKeepingMetadata = (name, from, to) => {
      const file = join(directory, name);
      const { size } = statSync(file);
      writeFileSync(file, readText(file).replace(from, to));
      utimesSync(file, 1e9, 1e9);
      expect(statSync(file).size).toBe(size);
    };
    expect(await countVtableCalls()).toBe(0);
    editKeepingMetadata("Sources/CConfig/config.h", "0", "1");
    expect(await countVtableCalls()).toBe(1);
    editKeepingMetadata("Sources/Lib/Lib.swift", "== 1", "== 2");
    expect(await countVtableCalls()).toBe(0);
  },
);

test("eviction removes expired and then least recently used directories, but no active or foreign directory", async () => {
  const HOURS_UNUSED = { running: 0, recent: 2, earlier: 3, old: 100 };
  const getDirectoryName = (name) => `${name}-0123456789abcdef`;
  const files = [...Object.keys(HOURS_UNUSED), "foreign"].map((name) => [
    `${getDirectoryName(name)}/data`,
    "x".repeat(100_000),
  ]);
  const root = createDirectory(Object.fromEntries(files));
  for (const [name, hours] of Object.entries(HOURS_UNUSED)) {
    const [markerFile, time] = [
      join(root, getDirectoryName(name), "sil-dispatch-used"),
      Date.now() / 1000 - hours * 3600,
    ];
    writeFileSync(markerFile, "");
    utimesSync(markerFile, time, time);
  }
  const evictAndList = async (bytes) => {
    await evictDirectories(root, { bytes, ageMs: 50 * 3_600_000 });
    return readdirSync(root)
      .map((name) => name.split("-")[0])
      .toSorted();
  };
  expect(await evictAndList(1e9)).toEqual(["earlier", "foreign", "recent", "running"]);
  expect(await evictAndList(250_000)).toEqual(["foreign", "recent", "running"]);
  expect(await evictAndList(0)).toEqual(["foreign", "running"]);
});

test.skipIf(!hasSwift)("a report on unchanged code reads no SIL, and is the same", async () => {
  const [directory, cache] = [createDirectory(PACKAGE), createDirectory()];
  const first = await analyze([directory], { cache });
  const steps: string[] = [];
  expect(await analyze([directory], { cache, onProgress: (step) => steps.push(step) })).toEqual(first);
  expect(steps).toEqual(["Planning the package"]);
  expect(first.calls.map(({ callee, kind }) => `${kind} ${callee}`)).toContain("vtable Hook.run()");
  expect((await analyze([directory], { cache, kinds: ["vtable"] })).calls).toHaveLength(1);
});
