import { cpSync, mkdirSync, rmSync, statSync, truncateSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { execa } from "execa";
import { describe, expect, test } from "vitest";
import { findPaths } from "../../../src/base/glob.ts";
import { analyze } from "../../../src/index.ts";
import { listEnvironmentReads } from "../../../src/source/manifest.ts";
import { getCliJson, createDirectory } from "../../support/cli.ts";
import { readText } from "../../support/fixtures.ts";
import { createFakeSwift } from "../../support/fake-tools.ts";
import { hasSwift, SWIFTC } from "../../support/tools.ts";

const createManifest = (targets: string): string =>
  `// swift-tools-version:5.9\nimport PackageDescription\nlet package = Package(name: "P", targets: [${targets}])\n`;

const createConditionalCall = (condition: string): string =>
  `open class Hook { open func run() {} }\npublic func start(_ hook: Hook) {\n#if ${condition}\nhook.run()\n#endif\n}\n`;

function createFile(path: string, content: string): void {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, content);
}

const HEADER_PACKAGE = {
  "Package.swift": createManifest('.target(name: "C"), .target(name: "Lib", dependencies: ["C"])'),
  "Sources/C/empty.c": "int unused;\n",
  "Sources/C/include/C.h": '#include "../private/options.h"\n',
  "Sources/C/private/options.h":
    '#if __has_include("../../../local.cfg")\n#define USE_HOOK 1\n#else\n#define USE_HOOK 0\n#endif\n',
  "Sources/Lib/Lib.swift":
    "import C\nopen class Hook { open func run() {} }\npublic func start(_ hook: Hook) { if USE_HOOK == 1 { hook.run() } }\n",
};

test.each([
  ['import PackageDescription // environment\nlet name = "getenv"', []],
  ['let flag = "\\(Context.environment["TERM"] ?? "")"', ["TERM"]],
  ["Context.environment[name]", undefined],
  ['Context.environment["A\\(suffix)"]', undefined],
  ['Context.environment["A" + suffix]', undefined],
  ["import Foundation", undefined],
  ['getenv("TERM")', undefined],
])("the manifest %j reads the variables %j", (source, expected) => {
  expect(listEnvironmentReads(source)).toEqual(expected);
});

describe.skipIf(!hasSwift)("the cache", () => {
  test("plans again for a terminal variable only if a manifest reads it", async () => {
    const setting = '.define(Context.environment["CLICOLOR"] == "1" ? "ON" : "OFF")';
    const cwd = createDirectory({
      "Package.swift": createManifest(`.target(name: "Lib", swiftSettings: [${setting}])`),
      "Sources/Lib/Lib.swift": createConditionalCall("ON"),
    });
    const [tools, cache] = [createFakeSwift(createDirectory(), ""), createDirectory()];
    const runWith = async (variables: Record<string, string>): Promise<unknown> => {
      writeFileSync(tools.log, "");
      const env = { SIL_DISPATCH_CACHE: cache, ...variables };
      const { summary } = await getCliJson([".", "--swiftc", tools.swiftc], { cwd, env });
      return { vtable: summary.vtable, isPlanned: readText(tools.log) !== "" };
    };
    expect(await runWith({ CLICOLOR: "0" })).toEqual({ vtable: 0, isPlanned: true });
    expect(await runWith({ CLICOLOR: "1" })).toEqual({ vtable: 1, isPlanned: true });
    const newTerminal = { CLICOLOR: "1", TERM_SESSION_ID: "2", WINDOWID: "2" };
    expect(await runWith(newTerminal)).toEqual({ vtable: 1, isPlanned: false });
  });

  test("follows a file that __has_include looks for", async () => {
    const [directory, cache] = [createDirectory(HEADER_PACKAGE), createDirectory()];
    const countCalls = async (): Promise<number> =>
      (await analyze([directory], { cache, flags: ["-O"] })).summary.vtable;
    expect(await countCalls()).toBe(0);
    createFile(join(directory, "local.cfg"), "");
    expect(await countCalls()).toBe(1);
    rmSync(join(directory, "local.cfg"));
    expect(await countCalls()).toBe(0);
  });

  test("follows a new header that shadows another", async () => {
    const directory = createDirectory({
      ...HEADER_PACKAGE,
      "Sources/C/private/options.h": "#include <hook>\n",
    });
    const [first, second, cache] = [
      createDirectory(),
      createDirectory({ hook: "#define USE_HOOK 0\n" }),
      createDirectory(),
    ];
    const flags = ["-O", "-Xcc", `-I${first}`, "-Xcc", `-I${second}`];
    const countCalls = async (): Promise<number> =>
      (await analyze([directory], { cache, flags })).summary.vtable;
    expect(await countCalls()).toBe(0);
    createFile(join(first, "hook"), "#define USE_HOOK 1\n");
    expect(await countCalls()).toBe(1);
  });

  test("follows a new module that canImport finds", async () => {
    const directory = createDirectory({
      "Package.swift": createManifest('.target(name: "Lib")'),
      "Sources/Lib/Lib.swift": createConditionalCall("canImport(Extra)"),
    });
    const [modules, cache] = [createDirectory({ "Extra.swift": "" }), createDirectory()];
    const countCalls = async (): Promise<number> =>
      (await analyze([directory], { cache, flags: ["-I", modules] })).summary.vtable;
    expect(await countCalls()).toBe(0);
    await execa(SWIFTC, ["-emit-module", "-module-name", "Extra", "Extra.swift"], { cwd: modules });
    expect(await countCalls()).toBe(1);
  });

  test.each([
    ["records", ["**/{entry*,*-summary,inputs*,sil-dispatch-plan*}"]],
    ["SIL files", ["**/*.sil", "**/*-summary"]],
    ["module cache files", ["**/ModuleCache/**/*.{pcm,swiftmodule}", "**/*.sil"]],
    ["SwiftPM state files", ["*/build/**"]],
    ["files of every kind", ["**"]],
  ])("recovers from truncated %s", async (_, patterns) => {
    const [directory, cache] = [createDirectory({ ...HEADER_PACKAGE, "local.cfg": "" }), createDirectory()];
    const expected = await analyze([directory], { cache });
    for (const fraction of [0.5, 0]) {
      const files = findPaths("file", patterns, cache, { followSymlinks: false });
      expect(files).not.toEqual([]);
      for (const file of files) truncateSync(file, Math.floor(statSync(file).size * fraction));
      expect(await analyze([directory], { cache })).toEqual(expected);
    }
  });

  test("builds a truncated macro executable again", async () => {
    const [directory, cache] = [join(createDirectory(), "Macro"), createDirectory()];
    cpSync("fixtures/Macro", directory, { recursive: true });
    const expected = await analyze([directory], { cache });
    const patterns = ["*/build/*-*/release/Macros{,-tool}", "*/build/build.db"];
    const files = findPaths("file", patterns, cache, { followSymlinks: false });
    expect(files).toHaveLength(2);
    for (const file of files) truncateSync(file, 100);
    expect(await analyze([directory], { cache })).toEqual(expected);
  });
});
