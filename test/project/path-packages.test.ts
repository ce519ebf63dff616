import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { describe, expect, test } from "vitest";
import { analyze, check, listJobs } from "../../src/index.ts";
import { listClientDirectories } from "../../src/project/repository.ts";
import { createDirectory } from "../support/cli.ts";
import { readText } from "../support/fixtures.ts";
import { commitAll } from "../support/git.ts";
import { hasSwift } from "../support/tools.ts";

const STATIC_BODY = "public func run(_ items: [Any]) -> Int { items.count }\n";
const DYNAMIC_BODY = "public protocol P { func f() }\npublic func run(_ item: any P) { item.f() }\n";

/** Returns the files of a library package in `directory`. `dependencies` maps a package's name to its path. */
function createPackage(directory: string, dependencies: Record<string, string> = {}): Record<string, string> {
  const name = directory.split("/").at(-1);
  const packages = Object.values(dependencies).map((path) => `.package(path: "${path}")`);
  return {
    [`${directory}/Package.swift`]: `// swift-tools-version:5.9
import PackageDescription
let package = Package(name: "${name}", products: [.library(name: "${name}", targets: ["${name}"])],
  dependencies: [${packages.join()}],
  targets: [.target(name: "${name}", dependencies: ${JSON.stringify(Object.keys(dependencies))})])
`,
    [`${directory}/Sources/${name}/${name}.swift`]: STATIC_BODY,
  };
}

const createWorkspace = (): string =>
  createDirectory({
    ...createPackage("App", { Sibling: "../Sibling", Other: "../Other" }),
    ...createPackage("Sibling", { Nested: "Nested" }),
    ...createPackage("Sibling/Nested"),
    ...createPackage("Other"),
  });

test("the clients of a path package can be anywhere in its repository", async () => {
  const repository = createWorkspace();
  const [app, sibling] = [join(repository, "App"), join(repository, "Sibling")];
  const files = [join(app, "Sources/App/App.swift"), join(sibling, "Sources/Sibling/Sibling.swift")];
  expect(listClientDirectories(app, files)).toEqual([app, sibling]);
  await commitAll(repository);
  expect(listClientDirectories(app, files)).toEqual([app, repository]);
  expect(listClientDirectories(app, files.slice(0, 1))).toEqual([app]);
});

describe.skipIf(!hasSwift)("a path package", () => {
  test("is checked if it is in the same repository, and is named in a note otherwise", async () => {
    const [repository, cache] = [createWorkspace(), createDirectory()];
    await commitAll(join(repository, "Other"));
    await commitAll(repository);
    const app = join(repository, "App");
    const { builds, notes } = await analyze([app], { cache });
    expect(builds.map(({ module }) => module)).toEqual(["App", "Nested", "Sibling"]);
    expect(notes.join()).toMatch(/outside this repository are left out: \S*\/Other\./);
    for (const file of ["Sibling/Nested/Sources/Nested/Nested.swift", "Other/Sources/Other/Other.swift"])
      writeFileSync(join(repository, file), DYNAMIC_BODY);
    const { regressions } = await check([app], { cache, against: "HEAD" });
    expect(regressions).toMatchObject([{ module: "Nested", kind: "witness" }]);
  });

  test("is left out, with a note, for a baseline that was recorded without path packages", async () => {
    const directory = createDirectory({
      ...createPackage("App", { Sibling: "../Sibling" }),
      ...createPackage("Sibling"),
      "Sibling/Sources/Sibling/Sibling.swift": DYNAMIC_BODY,
      "baseline.json": JSON.stringify({
        ...JSON.parse(readText("fixtures/released/9450de2/package.baseline.json")),
        sites: [],
      }),
    });
    const options = { cache: createDirectory(), baseline: join(directory, "baseline.json") };
    const { passed, notes } = await check([join(directory, "App")], options);
    expect(passed).toBe(true);
    expect(notes.join()).toContain("these modules are not checked: Sibling");
    await check([join(directory, "App")], { ...options, update: true });
    expect(await check([join(directory, "App")], options)).toMatchObject({ passed: true, judged: 1 });
  });

  test("outside git is user code, unless a package manager fetched it", async () => {
    const directory = createDirectory({
      ...createPackage("App", { Sibling: "../Sibling", Fetched: "node_modules/Fetched" }),
      ...createPackage("Sibling"),
      ...createPackage("App/node_modules/Fetched"),
    });
    const { builds, notes } = await analyze([join(directory, "App")], { cache: createDirectory() });
    expect(builds.map(({ module }) => module)).toEqual(["App", "Sibling"]);
    expect(notes.join()).toContain("node_modules/Fetched");
  });

  test("with an absolute path is not compared with itself by --against", async () => {
    const repository = createDirectory({ ...createPackage("App"), ...createPackage("Sibling") });
    const manifest = createPackage("App", { Sibling: join(repository, "Sibling") })["App/Package.swift"];
    writeFileSync(join(repository, "App/Package.swift"), manifest);
    await commitAll(repository);
    await expect(
      check([join(repository, "App")], { cache: createDirectory(), against: "HEAD" }),
    ).rejects.toThrow("resolves to the work tree");
  });

  test("has the same owner in a build log", async () => {
    const repository = createWorkspace();
    await commitAll(join(repository, "Other"));
    await commitAll(repository);
    const log = join(createDirectory(), "build.log");
    const options = { cwd: join(repository, "App"), all: true };
    writeFileSync(log, (await execa("swift", ["build", "-c", "release", "-v"], options)).all);
    const { jobs, notes } = await listJobs(log);
    expect(Object.fromEntries(jobs.map(({ module, leftOut }) => [module, leftOut]))).toEqual({
      App: null,
      Nested: null,
      Other: "dependency",
      Sibling: null,
    });
    expect(notes).toEqual([expect.stringContaining("/Other.")]);
  });
});
