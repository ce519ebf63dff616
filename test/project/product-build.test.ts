import { statSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { AnalysisHost } from "../../src/analysis/host.ts";
import { findPaths } from "../../src/base/glob.ts";
import { measureCpuTime } from "../../src/profile/cpu-time.ts";
import { acquireLock } from "../../src/project/cache/lock.ts";
import { buildProduct } from "../../src/project/drivers/swiftpm/build-product.ts";
import type { BuildContext } from "../../src/project/jobs.ts";
import { Toolchain } from "../../src/project/toolchain.ts";
import { createDirectory } from "../support/cli.ts";
import { canSample, hasSwift } from "../support/tools.ts";

const createManifest = (settings: string): string => `// swift-tools-version:5.9
import PackageDescription
let package = Package(name: "Chain", targets: [
  .target(name: "Base"),
  .target(name: "Middle", dependencies: ["Base"]),
  .executableTarget(name: "App", dependencies: ["Middle"], swiftSettings: [${settings}]),
])
`;
const createMiddle = (addend: number): string =>
  `import Base\n@inlinable public func getMiddle() -> Int { getBase() + ${addend} }\n`;

test.skipIf(!hasSwift || !canSample)(
  "an overlay rebuilds only the edited modules and their importers, and never leaves a stale program",
  async () => {
    const root = createDirectory({
      "Package.swift": createManifest(""),
      "Sources/Base/Base.swift": "public func getBase() -> Int { 10 }\n",
      "Sources/Middle/Middle.swift": createMiddle(1),
      "Sources/App/main.swift":
        "import Middle\n#if NEGATE\nprint(-getMiddle())\n#else\nprint(getMiddle())\n#endif\n",
    });
    const [cache, temporary, tools] = [createDirectory(), createDirectory(), new Toolchain({})];
    const buildAndRun = async (files: Record<string, string>): Promise<string> => {
      const directory = createDirectory(files);
      const copies = new Map(Object.keys(files).map((name) => [join(root, name), join(directory, name)]));
      const context: BuildContext = {
        cache,
        tools,
        overlay: { directory, copies },
        getTemporaryDirectory: async () => temporary,
        runOnce: (_, task) => task(),
        mirrors: [],
        packages: [],
        testModules: [],
        notes: [],
        incompleteReasons: [],
      };
      const program = await buildProduct(root, { name: "App", isTest: false }, createDirectory(), context);
      return (await measureCpuTime({ args: [program] }, temporary, tools)).stdout;
    };
    const getBaseTimes = (): number[] =>
      findPaths("file", "*/build/*-*/release/Base.build/*.o", cache).map((file) => statSync(file).mtimeMs);

    // The first build has no earlier plan that lists the sources.
    expect(await buildAndRun({ "Sources/Middle/Middle.swift": createMiddle(2) })).toBe("12");
    const baseTimes = getBaseTimes();
    expect(baseTimes).toHaveLength(1);
    expect(await buildAndRun({ "Sources/Middle/Middle.swift": createMiddle(3) })).toBe("13");
    expect(await buildAndRun({ "Package.swift": createManifest('.define("NEGATE")') })).toBe("-11");
    expect(await buildAndRun({})).toBe("11");
    expect(getBaseTimes()).toEqual(baseTimes);
  },
);

test.skipIf(!hasSwift)(
  "an analysis follows the overlay's manifest, and the next one the original",
  async () => {
    const root = createDirectory({
      "Package.swift": createManifest(""),
      "Sources/Base/Base.swift": "",
      "Sources/Middle/Middle.swift": "",
      "Sources/App/main.swift": "",
    });
    const directory = createDirectory({ "Package.swift": createManifest('.define("NEGATE")') });
    const overlay = {
      directory,
      copies: new Map([[join(root, "Package.swift"), join(directory, "Package.swift")]]),
      texts: new Map([[join(root, "Package.swift"), createManifest('.define("NEGATE")')]]),
    };
    await using host = await AnalysisHost.open([root], { cache: createDirectory(), targets: ["App"] });
    expect((await host.analyze({ overlay }, undefined)).builds[0]?.flags).toContain("-DNEGATE");
    expect((await host.analyze({}, undefined)).builds[0]?.flags).not.toContain("-DNEGATE");
  },
);

test("a lock is exclusive until it is disposed, and a damaged lock file is replaced", async () => {
  const path = join(
    createDirectory({ lock: "not a database, and longer than its header".repeat(9) }),
    "lock",
  );
  {
    using _first = await acquireLock(path, undefined);
    await expect(acquireLock(path, AbortSignal.timeout(150))).rejects.toThrow("timeout");
  }
  using second = await acquireLock(path, AbortSignal.timeout(150));
  expect(second).toBeDefined();
});
