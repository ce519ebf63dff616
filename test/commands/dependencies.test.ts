import { readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { execa } from "execa";
import { describe, expect, test } from "vitest";
import { findPaths } from "../../src/base/glob.ts";
import { createDirectory, getCliJson, invokeCli, listSchemaErrors } from "../support/cli.ts";
import { readText } from "../support/fixtures.ts";
import { commitAll, runGit } from "../support/git.ts";
import { listPrintedCommands } from "../support/printed-commands.ts";
import { canSample, hasSwift } from "../support/tools.ts";

const LIBRARY_FILE = "Sources/Stats/Stats.swift";
// The operators on line 4 are witness calls, unless a client specializes the function.
const LIBRARY = `public func checksum<Value: FixedWidthInteger>(_ values: [Value]) -> Value {
  var total: Value = 0
  for value in values {
    total = (total &+ value) % 1009
  }
  return total
}
`;

const createManifest = (body: string): string =>
  `// swift-tools-version:5.9\nimport PackageDescription\nlet package = Package(${body})\n`;

/** Creates the repository `Stats`, and beside it the package `Client`, which depends on it. */
async function createPackages(isFetched: boolean) {
  const root = createDirectory({
    "Stats/Package.swift": createManifest(`name: "Stats",
      products: [.library(name: "Stats", targets: ["Stats"]), .library(name: "Unused", targets: ["Unused"])],
      targets: [.target(name: "Stats"), .target(name: "Unused")]`),
    [`Stats/${LIBRARY_FILE}`]: LIBRARY,
    "Stats/Sources/Unused/Unused.swift": "public func doNothing() {}\n",
    "Client/Sources/App/main.swift": `import Stats
var values = Array(0..<1000), total = 0
for round in 0..<5000 { values[0] = round; total &+= checksum(values) }
print(total)
`,
  });
  const [library, cwd] = [join(root, "Stats"), join(root, "Client")];
  await commitAll(library);
  await runGit(library, "tag", "1.0.0");
  const source = isFetched ? `url: "${pathToFileURL(library).href}", from: "1.0.0"` : 'path: "../Stats"';
  writeFileSync(
    join(cwd, "Package.swift"),
    createManifest(`name: "Client", dependencies: [.package(${source})],
      targets: [.executableTarget(name: "App", dependencies: ["Stats"])]`),
  );
  const cache = createDirectory();
  return { library, cache, options: { cwd, env: { SIL_DISPATCH_CACHE: cache } } };
}

const listModules = ({ builds }): string[] => builds.map(({ module }) => module);

test.skipIf(!hasSwift)("advise --target takes a dependency of a build's commands", async () => {
  const file = `.build/checkouts/Stats/${LIBRARY_FILE}`;
  const cwd = createDirectory({ [file]: LIBRARY, "main.swift": "import Stats\nprint(checksum([1, 2]))\n" });
  const commands = Object.entries({ Stats: file, App: "main.swift" }).map(([module, source]) => ({
    directory: cwd,
    file: source,
    command: `swiftc -c ${source} -module-name ${module} -O -wmo ${module === "App" ? "" : "-parse-as-library"}`,
  }));
  writeFileSync(join(cwd, "build.json"), JSON.stringify(commands));
  const options = { cwd, env: { SIL_DISPATCH_CACHE: createDirectory() } };
  const result = await getCliJson(
    ["advise", "--commands", "build.json", "--target", "Stats", "--fix"],
    options,
  );
  expect(result).toMatchObject({ written: [], dependencyPatches: [{ name: "Stats", fetched: true }] });
  expect(result.dependencyPatches[0].patch).toContain(`--- a/${LIBRARY_FILE}`);
  expect(readText(join(cwd, file))).toBe(LIBRARY);
});

describe.skipIf(!hasSwift || !canSample)("a profile covers", () => {
  test("a fetched dependency, whose verified fix is a patch for its repository", async () => {
    const { library, cache, options } = await createPackages(true);
    const file = `.build/checkouts/Stats/${LIBRARY_FILE}`;
    const report = await getCliJson([".", "--run", "App"], options);
    expect(listModules(report)).toEqual(["App", "Stats"]);
    const sampled = report.calls.filter(({ location, share }) => location.file === file && share > 0);
    expect(sampled).toContainEqual(
      expect.objectContaining({ kind: "witness", location: expect.objectContaining({ line: 4 }) }),
    );
    expect(listModules(await getCliJson(["."], options))).toEqual(["App"]);

    const explanation = await getCliJson(["explain", `${file}:4`], options);
    expect([explanation.file, explanation.source]).toEqual([file, LIBRARY.split("\n")[3]]);

    const advice = await getCliJson(["advise", ".", "--run", "App", "--fix"], options);
    expect(listSchemaErrors("advice", advice)).toEqual([]);
    expect(advice).toMatchObject({
      advice: [{ rule: "inlinable-generic", dependency: "Stats", verified: true }],
      dependencyPatches: [{ name: "Stats", fetched: true, timing: { verdict: "faster", sameOutput: true } }],
      patch: "",
      written: [],
    });
    expect(advice.dependencyPatches[0].patch).toMatch(/^\+@_specialize\(where \w+ == /m);
    const checkouts = findPaths("file", `*/build/checkouts/Stats/${LIBRARY_FILE}`, cache);
    expect(new Set(checkouts.map((path) => readText(path)))).toEqual(new Set([LIBRARY]));
    expect(readdirSync(options.cwd).toSorted()).toEqual(["Package.swift", "Sources"]);

    // The user's diff has no hunk of the dependency, and gives the command for its patch.
    const { stdout: diff } = await invokeCli(["advise", ".", "--run", "App", "--format", "diff"], options);
    expect(diff).not.toContain("@@");
    const { stdout: patch } = await invokeCli(listPrintedCommands(diff)[0], options);
    await execa("git", ["apply"], { cwd: library, input: `${patch}\n` });
    expect(readText(join(library, LIBRARY_FILE))).toMatch(/^@inlinable\s+public func checksum/);
  });

  test("a path package in another repository, which --fix does not write to", async () => {
    const { library, options } = await createPackages(false);
    const file = `../Stats/${LIBRARY_FILE}`;
    const explanation = await getCliJson(["explain", `${file}:4`, "--run", "App"], options);
    expect(listModules(explanation)).toEqual(["App", "Stats"]);
    expect(explanation.notes).toEqual([]);

    expect(await getCliJson(["advise", ".", "--target", "Stats", "--fix"], options)).toMatchObject({
      advice: [{ location: { file, line: 1 }, dependency: "Stats", verified: true }],
      dependencyPatches: [{ directory: "../Stats", fetched: false, modules: ["Stats"] }],
      written: [],
    });
    expect(await runGit(library, "status", "--porcelain")).toBe("");
  });
});
