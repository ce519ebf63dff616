import { describe, expect, test } from "vitest";
import { check } from "../../src/index.ts";
import { createDirectory } from "../support/cli.ts";
import { readText } from "../support/fixtures.ts";
import { hasSwift } from "../support/tools.ts";
import { listRegressions, recordBaselineAndCommit } from "../support/verdicts.ts";

const PACKAGE = "fixtures/gate/Imported";
const [LIB, APP] = ["Sources/Lib/Lib.swift", "Sources/App/main.swift"];
const readFiles = () =>
  Object.fromEntries(["Package.swift", LIB, APP].map((name) => [name, readText(`${PACKAGE}/${name}`)]));
const ACCUMULATOR_CALLS = ["vtable Accumulator.add(_:)", "vtable Accumulator.finish()"];

describe.skipIf(!hasSwift)("a site in the code of another module", () => {
  test("fails where that module's build calls directly, with or without --target", async () => {
    const files = readFiles();
    const original = files[LIB].replace("@inlinable public func checksum", "public func checksum");
    const checkEdit = await recordBaselineAndCommit({ ...files, [LIB]: original });
    for (const options of [{}, { targets: ["App"] }])
      for (const result of await checkEdit(files, options))
        expect(listRegressions(result)).toEqual(ACCUMULATOR_CALLS);
  });

  test("counts for a limit once, in the defining module if that is selected", async () => {
    const options = { cache: createDirectory(), max: { vtable: 0, witness: 0, cast: 0 } };
    const listModules = async (filter) =>
      (await check([PACKAGE], { ...options, ...filter })).limits.map(({ sites }) =>
        sites.map(({ module }) => module).join(),
      );
    expect(await listModules({})).toEqual(["App,App", "Lib,Lib,Lib", "Lib"]);
    expect(await listModules({ targets: ["App"] })).toEqual(["App,App", "App,App,App", "App"]);
    expect(await listModules({ functions: ["readFirst"] })).toEqual(["", "App", ""]);
  });

  test("fails in a specialization that is not inlined", async () => {
    const files = readFiles();
    const specialized = files[LIB].replace(
      "@inlinable public func checksum",
      "@inlinable @inline(never) public func checksum",
    );
    const checkEdit = await recordBaselineAndCommit({
      ...files,
      [LIB]: specialized.replace("class Acc", "final class Acc"),
    });
    for (const result of await checkEdit({ [LIB]: specialized }))
      expect(listRegressions(result)).toEqual(ACCUMULATOR_CALLS);
  });

  test("fails where it comes from a dependency that is not in the input", async () => {
    const files = readFiles();
    const createManifest = (body) =>
      `// swift-tools-version:5.9\nimport PackageDescription\nlet package = Package(${body})\n`;
    const dependency = createDirectory({
      "Dep/Package.swift": createManifest(
        'name: "Dep", products: [.library(name: "Lib", targets: ["Lib"])], targets: [.target(name: "Lib")]',
      ),
      [`Dep/${LIB}`]: files[LIB],
    });
    const checkEdit = await recordBaselineAndCommit(
      {
        "Package.swift": createManifest(
          `name: "App", dependencies: [.package(path: "${dependency}/Dep")], targets: [.executableTarget(name: "App", dependencies: [.product(name: "Lib", package: "Dep")])]`,
        ),
        [APP]: files[APP].replace("message.checksum(matching: index < 0 ? 0 : 1)", "UInt32(index)"),
      },
      { targets: ["App"] },
    );
    for (const result of await checkEdit({ [APP]: files[APP] }))
      expect(listRegressions(result)).toEqual(ACCUMULATOR_CALLS);
  });
});
