import { appendFileSync, cpSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { execa } from "execa";
import { afterAll, describe, expect, test, vi } from "vitest";
import { analyze, compare } from "../../src/index.ts";
import { invokeCli, getCliError, getCliJson, createDirectory } from "../support/cli.ts";
import { compareWithComments, readText } from "../support/fixtures.ts";
import { createFakeSwift } from "../support/fake-tools.ts";
import { FRONTEND_VARIABLE, hasSwift } from "../support/tools.ts";

const cache = mkdtempSync(join(tmpdir(), "sil-dispatch-cache-"));
const env = { SIL_DISPATCH_CACHE: cache };
afterAll(() => rmSync(cache, { recursive: true, force: true }));

const listFiles = (directory) => readdirSync(directory, { recursive: true }).map(String).toSorted();
const createManifest = (body) =>
  `// swift-tools-version:5.9\nimport PackageDescription\nlet package = Package(${body})\n`;

test("--target needs a package", async () => {
  expect(await getCliError(["fixtures/programs/Kennel.swift", "--target", "A"])).toContain("not a package");
});

describe.skipIf(!hasSwift)("a package", () => {
  test("with a C target and settings has the calls in its comments, and is not modified", async () => {
    // This test covers the unwrapped toolchain, including the warm-up of the module cache.
    vi.stubEnv(FRONTEND_VARIABLE, undefined);
    const before = listFiles("fixtures/Shop");
    const report = await analyze(["fixtures/Shop"], { cache });
    for (const file of ["Catalog/Price List.swift", "Checkout/main.swift"]) {
      const { actual, expected } = compareWithComments(
        `fixtures/Shop/Sources/${file}`,
        "calls",
        report.calls,
        "kind",
      );
      expect(actual).toEqual(expected);
    }
    expect(report.builds.map(({ module }) => module)).toEqual(["Catalog", "Checkout"]);
    expect(JSON.stringify(report)).not.toContain(cache);
    expect(listFiles("fixtures/Shop")).toEqual(before);
  });

  test("in a release build keeps the vtable calls that cross modules", async () => {
    const { sites } = await compare(["fixtures/Shop"], { cache, targets: ["Checkout"] });
    expect(sites.map(({ callee, outcome }) => [callee, outcome])).toEqual([
      ["PriceList.price(…)", "dynamic"],
      ["Discount.apply(to:)", "dynamic"],
      ["Till.show(_:)", "devirtualized"],
    ]);
  });

  test("gives totals by module, and lists its targets for an unknown --target", async () => {
    expect((await invokeCli(["fixtures/Shop"], { env })).stdout).toMatch(
      /\n\nSites by module\n.*Catalog.*\n.*Checkout/,
    );
    expect(await getCliError(["fixtures/Shop", "--target", "Nope"], { env })).toContain(
      "Choose from Catalog, Checkout",
    );
  });

  test("is compiled to SIL again only when it, or what it imports, has changed", async () => {
    const directory = join(createDirectory(), "Shop");
    cpSync("fixtures/Shop", directory, { recursive: true });
    const run = async () => {
      const steps = [];
      const { calls } = await analyze([directory], { cache, onProgress: (step) => steps.push(step) });
      return {
        compiled: steps.filter((step) => step.endsWith("to SIL")).length,
        price: calls.find(({ callee }) => callee.includes("price")).kind,
      };
    };
    expect(await run()).toEqual({ compiled: 2, price: "vtable" });
    expect(await run()).toEqual({ compiled: 0, price: "vtable" });
    const source = join(directory, "Sources/Catalog/Price List.swift");
    appendFileSync(source, "func helper() {}\n");
    await run();
    writeFileSync(source, readText(source).replace("helper() {}", "helper() { helper() }"));
    expect(await run()).toEqual({ compiled: 1, price: "vtable" });
    writeFileSync(source, readText(source).replace("public class", "public final class"));
    expect(await run()).toEqual({ compiled: 2, price: "static" });
    appendFileSync(source, "nonsense\n");
    const failure = await run().catch((error) => error.message);
    expect(failure).toMatch(/The compile failed[^]*Price List.swift:\d+:\d+: error/);
  });

  test("is planned again when a file, the manifest or the environment changes, and not otherwise", async () => {
    const directory = createDirectory({
      "Package.swift": createManifest(
        'name: "P", targets: [.target(name: "P", swiftSettings: [.define(Context.environment["MODE"] ?? "OFF")])]',
      ),
      "Sources/P/A.swift": "open class A { open func run() {\n#if ON\nrun()\n#endif\n} }\n",
    });
    const tools = createFakeSwift(createDirectory(), "");
    const run = async (variables = {}) => {
      writeFileSync(tools.log, "");
      const report = await getCliJson([".", "--swiftc", tools.swiftc], {
        cwd: directory,
        env: { ...env, ...variables },
      });
      return { vtable: report.summary.vtable, isPlanned: readText(tools.log) !== "" };
    };
    expect(await run()).toEqual({ vtable: 0, isPlanned: true });
    expect(await run()).toEqual({ vtable: 0, isPlanned: false });
    expect(await run({ MODE: "ON" })).toEqual({ vtable: 1, isPlanned: true });
    writeFileSync(join(directory, "Sources/P/B.swift"), "func go(_ a: A) { a.run() }\n");
    expect(await run({ MODE: "ON" })).toEqual({ vtable: 2, isPlanned: true });
    writeFileSync(
      join(directory, "Package.swift"),
      readText(join(directory, "Package.swift")).replace("MODE", "OTHER"),
    );
    expect(await run({ MODE: "ON" })).toEqual({ vtable: 1, isPlanned: true });
    expect(readdirSync(directory).toSorted()).toEqual(["Package.swift", "Sources"]);
  });

  test("with a macro shows its expansion, and follows an edit to the macro", async () => {
    const directory = join(createDirectory(), "Macro");
    cpSync("fixtures/Macro", directory, { recursive: true });
    const listExpandedCalls = async () =>
      (await analyze([directory], { cache })).calls.map(({ callee, kind }) => `${kind} ${callee}`);
    expect(await listExpandedCalls()).toEqual(["vtable Hook.run()"]);
    const plugin = join(directory, "Sources/Macros/Plugin.swift");
    writeFileSync(plugin, readText(plugin).replace("hook.run()", "hook.stop()"));
    expect(await listExpandedCalls()).toEqual(["static Hook.stop()"]);
  });

  test("is read from the output of its build where SwiftPM writes no plan, and a later run loses no module", async () => {
    const directory = join(createDirectory(), "Shop");
    cpSync("fixtures/Shop", directory, { recursive: true });
    const { swiftc } = createFakeSwift(
      createDirectory(),
      `case "$*" in *--build-system*) echo "error: The value 'native' is invalid for '--build-system'" >&2; exit 64;; esac`,
    );
    const listKinds = async (options) =>
      (await analyze([directory], { cache, flags: ["-O"], ...options })).calls.map(({ callee, kind }) => [
        callee,
        kind,
      ]);
    const planned = await listKinds({});
    expect(await listKinds({ swiftc })).toEqual(planned);
    appendFileSync(join(directory, "Sources/Checkout/main.swift"), "// edited\n");
    expect(await listKinds({ swiftc })).toEqual(planned);
  });

  test("with @objc code in one module still compiles its importers", async () => {
    const directory = createDirectory({
      "Package.swift": createManifest(
        'name: "P", targets: [.target(name: "A"), .target(name: "B", dependencies: ["A"])]',
      ),
      "Sources/A/A.swift": "open class Dog { @objc open dynamic func bark() {} }\n",
      "Sources/B/B.swift": "import A\npublic func go(_ dog: Dog) { dog.bark() }\n",
    });
    for (const flags of [[], ["-O"], []]) {
      const { calls, notes } = await analyze([directory], { cache, flags });
      expect(calls).toMatchObject([{ caller: "go(_:)", kind: "message" }]);
      expect(notes.join()).toContain("Objective-C interoperability");
    }
  });

  test("with a git dependency, a plugin and a resource lists only its own code, and gains no Package.resolved", async () => {
    const dependency = createDirectory({
      "Package.swift": createManifest(
        'name: "Dep", products: [.library(name: "Dep", targets: ["Dep"])], targets: [.target(name: "Dep")]',
      ),
      "Sources/Dep/Dep.swift": "open class Base { open func run() { self.run() } }\n",
    });
    const runGitCommand = (...args) =>
      execa("git", ["-c", "user.name=Test", "-c", "user.email=test@example.com", ...args], {
        cwd: dependency,
      });
    for (const command of ["init", "add .", "commit -m First", "tag 1.0.0"])
      await runGitCommand(...command.split(" "));
    const directory = createDirectory({
      "Package.swift":
        createManifest(`name: "App", dependencies: [.package(url: "${dependency}", from: "1.0.0")], targets: [
        .target(name: "App", dependencies: [.product(name: "Dep", package: "${dependency.split("/").at(-1)}")], resources: [.copy("a.txt")], plugins: ["Writer"]),
        .executableTarget(name: "Tool"),
        .plugin(name: "Writer", capability: .buildTool(), dependencies: ["Tool"])]`),
      "Sources/App/a.txt": "a",
      "Sources/App/App.swift":
        "import Dep\npublic func go(_ base: Base) {\n  base.run()\n  generated(base)\n}\n",
      "Sources/Tool/main.swift":
        'import Foundation\ntry "import Dep\\nfunc generated(_ base: Base) { base.run() }".write(toFile: CommandLine.arguments[1], atomically: true, encoding: .utf8)\n',
      "Plugins/Writer/Writer.swift": `import PackagePlugin
        @main struct Writer: BuildToolPlugin {
          func createBuildCommands(context: PluginContext, target: Target) throws -> [Command] {
            let output = context.pluginWorkDirectory.appending("Generated.swift")
            return [.buildCommand(displayName: "Write", executable: try context.tool(named: "Tool").path, arguments: [output.string], outputFiles: [output])]
          }
        }`,
    });
    const before = listFiles(directory);
    const { calls, builds } = await analyze([directory], { cache });
    expect(builds.map(({ module }) => module)).toEqual(["App", "Tool"]);
    expect(
      calls
        .filter(({ build }) => build === 0)
        .map(({ caller, kind, location }) => [caller, kind, location.line]),
    ).toEqual([
      ["go(_:)", "vtable", 3],
      ["go(_:)", "static", 4],
    ]);
    expect(listFiles(directory)).toEqual(before);
    expect((await analyze([directory], { cache, targets: ["Dep"] })).calls).toMatchObject([
      { caller: "Base.run()", kind: "vtable" },
    ]);
  });
});
