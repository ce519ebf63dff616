import { readFileSync, writeFileSync } from "node:fs";
import { join, relative } from "node:path";
import { describe, expect, test } from "vitest";
import { analyze } from "../../../src/index.ts";
import { readFlagInputs } from "../../../src/project/cache/flag-inputs.ts";
import { canReadFiles } from "../../../src/project/drivers/swiftpm/manifest-inputs.ts";
import { createDirectory } from "../../support/cli.ts";
import { createFakeSwift } from "../../support/fake-tools.ts";
import { hasSwift } from "../../support/tools.ts";

const CONDITIONAL_CALL =
  "open class Hook { open func run() {} }\npublic func start(_ hook: Hook) {\n#if SLOW\nhook.run()\n#endif\n}\n";
const READ_MODE =
  'import Foundation\nlet mode = try String(contentsOfFile: Context.packageDirectory + "/mode.txt", encoding: .utf8)';

const createManifest = (prelude: string, packageArguments: string, name = "Lib"): string =>
  `// swift-tools-version:5.9\nimport PackageDescription\n${prelude}\nlet package = Package(name: "${name}", ${packageArguments})\n`;

const formatTargets = (setting: string): string =>
  `products: [.library(name: "Lib", targets: ["Lib"])], targets: [.target(name: "Lib", swiftSettings: [${setting}])]`;

test.each([
  [["@outer.txt"], ["outer.txt", "inner.txt", "notes"]],
  [
    ["-Xcc", "--config", "-Xcc", "inner.txt"],
    ["inner.txt", "notes"],
  ],
  [["-Xfrontend", "-access-notes-path", "-Xfrontend", "notes"], ["notes"]],
  [["-profile-use=notes,real.h"], ["notes", "real.h"]],
  [
    ["-vfsoverlay", "overlay.yaml"],
    ["overlay.yaml", "real.h"],
  ],
  [["-working-directory", "sub", "-blocklist-file", "list"], ["sub/list"]],
  [["-DNAME=notes", "@missing", "-I", "sub", "x".repeat(5000)], []],
])("lists the files that flags name (%#)", (flags, expected) => {
  const directory = createDirectory({
    "outer.txt": "@inner.txt @outer.txt",
    "inner.txt": "-access-notes-path notes",
    "overlay.yaml": '{ "roots": [{ "name": "virtual.h", "external-contents": "real.h" }] }',
    "real.h": "",
    notes: "",
    "sub/list": "",
  });
  const files = Object.keys(readFlagInputs(flags, directory).fileHashes);
  expect(files.map((file) => relative(directory, file))).toEqual(expected);
});

test.each([
  [READ_MODE, true],
  ["let text = try String(contentsOf: url)", true],
  ["let tag = Context.gitInformation?.currentTag", true],
  ['import Glibc\nlet exists = access("mode.txt", 0) == 0', true],
  ['import Glibc\naccess("mode.txt", 0)', true],
  ['import Foundation\nlet stream = InputStream(fileAtPath: "mode.txt")', true],
  ['let mode = Context.environment["MODE"] // FileManager\ntargets.append(contentsOf: others)', false],
  ['import Foundation\nlet mode = ProcessInfo.processInfo.environment["MODE"]', false],
  ['import class Foundation.ProcessInfo\nfunc isSet() -> Bool { getenv("A") != nil }\nisSet()', false],
  ["#if os(Linux)\nimport Glibc\n#endif", false],
])("canReadFiles(%j) is %j", (source, expected) => {
  expect(canReadFiles(source)).toBe(expected);
});

describe.skipIf(!hasSwift)("the cache", () => {
  test("is invalidated by a response file, without planning a manifest that reads only the environment", async () => {
    const directory = createDirectory({
      "Package.swift": createManifest(
        'import Foundation\nlet name = ProcessInfo.processInfo.environment["FLAGS_FILE"] ?? "flags.txt"',
        formatTargets('.unsafeFlags(["@" + Context.packageDirectory + "/" + name])'),
      ),
      "Sources/Lib/Lib.swift": CONDITIONAL_CALL,
      "flags.txt": "-DFAST\n",
    });
    const { swiftc, log } = createFakeSwift(createDirectory(), "");
    const options = { cache: createDirectory(), swiftc };
    expect((await analyze([directory], options)).summary.vtable).toBe(0);
    writeFileSync(log, "");
    writeFileSync(join(directory, "flags.txt"), "-DSLOW\n");
    expect((await analyze([directory], options)).summary.vtable).toBe(1);
    expect(readFileSync(log, "utf8")).toBe("");
  });

  test.each([
    ["the root manifest", "", {}],
    [
      "a dependency's manifest",
      "Dependency/",
      {
        "Package.swift": createManifest(
          "",
          'dependencies: [.package(path: "Dependency")], targets: [.target(name: "App", dependencies: [.product(name: "Lib", package: "Dependency")])]',
          "App",
        ),
        "Sources/App/App.swift": "import Lib\n",
      },
    ],
  ])("is invalidated by a file that %s reads", async (_, prefix, otherFiles) => {
    const directory = createDirectory({
      ...otherFiles,
      [`${prefix}Package.swift`]: createManifest(READ_MODE, formatTargets(".define(mode)")),
      [`${prefix}Sources/Lib/Lib.swift`]: CONDITIONAL_CALL,
      [`${prefix}mode.txt`]: "FAST",
    });
    const options = { cache: createDirectory() };
    expect((await analyze([directory], options)).summary.vtable).toBe(0);
    writeFileSync(join(directory, prefix, "mode.txt"), "SLOW");
    expect((await analyze([directory], options)).summary.vtable).toBe(1);
  });
});
