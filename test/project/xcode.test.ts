import { appendFileSync, readdirSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { describe, expect, test } from "vitest";
import { invokeCli, getCliError, getCliJson, createDirectory } from "../support/cli.ts";
import { readText } from "../support/fixtures.ts";
import { createFakeXcodebuild } from "../support/fake-tools.ts";
import { hasSwift } from "../support/tools.ts";

const TARGETS = { Pod: "Pods/Pod", Kit: "Kit", "My App": "My App" };
const createPbxproj = (schemes, targets = TARGETS) => JSON.stringify({ schemes, targets });

function createProject(schemes = ["My App"]) {
  const cwd = createDirectory({
    "App.xcodeproj/project.pbxproj": createPbxproj(schemes),
    "Pods/Pod/Pod.swift": "open class Pod { open func open() { open() } }\n",
    "Kit/Kit.swift": "public class Meter {\n  @inline(never) public func read() -> Int { 1 }\n}\n",
    "My App/It's an app.swift":
      "import Kit\nimport Pod\npublic func show(_ meter: Meter) -> Int { meter.read() }\n",
  });
  const { env, log } = createFakeXcodebuild(createDirectory());
  return { cwd, log, options: { cwd, env } };
}

const listCalls = ({ calls }) => calls.map(({ kind, callee }) => `${kind} ${callee}`);
const listModules = ({ builds }) => builds.map(({ module }) => module);
const listModificationTimes = (directory) =>
  readdirSync(directory, { recursive: true }).map((name) => [
    name,
    statSync(join(directory, String(name))).mtimeMs,
  ]);

test("several schemes, several projects and a missing xcodebuild each say what to pass", async () => {
  const { cwd, options } = createProject(["One", "Two"]);
  expect(await getCliError(["."], options)).toContain("Choose one with --scheme: One, Two");
  expect(await getCliError(["."], { cwd, env: { ...options.env, PATH: cwd } })).toContain("needs xcodebuild");
  expect(await getCliError(["Kit", "--scheme", "One"], options)).toContain("are for an Xcode project");
  const ambiguousDirectory = createDirectory({
    "A.xcodeproj/project.pbxproj": "",
    "B.xcodeproj/project.pbxproj": "",
  });
  expect(await getCliError([ambiguousDirectory])).toContain("several Xcode projects");
});

test("a workspace is built before the project beside it", async () => {
  const cwd = createDirectory({
    "A.xcodeproj/project.pbxproj": "",
    "A.xcworkspace/project.pbxproj": createPbxproj([]),
  });
  expect(await getCliError(["."], { cwd, env: createFakeXcodebuild(createDirectory()).env })).toContain(
    "A.xcworkspace has no scheme",
  );
});

describe.skipIf(!hasSwift)("an Xcode project", () => {
  test("lists its own modules, without pods and generated code, from a private unsigned release build", async () => {
    const { cwd, log, options } = createProject();
    const before = listModificationTimes(cwd);
    const report = await getCliJson(["App.xcodeproj", "--destination", "generic/platform=iOS"], options);
    expect(listModules(report)).toEqual(["Kit", "My_App"]);
    expect(listCalls(report)).toEqual(["vtable Meter.read()"]);
    expect(readText(log)).toMatch(
      /-scheme My App -configuration Release -destination generic\/platform=iOS -derivedDataPath \S+\/cache\/.* CODE_SIGNING_ALLOWED=NO/,
    );
    expect(listModificationTimes(cwd)).toEqual(before);
    expect(listCalls(await getCliJson([".", "--target", "Pod"], options))).toEqual(["vtable Pod.open()"]);
  });

  test("keeps the modules that a later build does not compile, and drops a removed module", async () => {
    const { cwd, log, options } = createProject();
    await getCliJson(["."], options);
    const kit = join(cwd, "Kit/Kit.swift");
    appendFileSync(kit, "nonsense(\n");
    expect(await getCliError(["."], options)).toMatch(/xcodebuild failed[^]*Kit.swift:\d+:\d+: error/);
    writeFileSync(kit, readText(kit).replace("nonsense(", "").replace("public class", "public final class"));
    const report = await getCliJson(["."], options);
    expect([listModules(report), listCalls(report)]).toEqual([["Kit", "My_App"], ["static Meter.read()"]]);
    writeFileSync(join(cwd, "App.xcodeproj/project.pbxproj"), createPbxproj(["My App"], { Kit: "Kit" }));
    expect(listModules(await getCliJson(["."], options))).toEqual(["Kit"]);
    expect(readText(log).match(/clean build/g)).toHaveLength(1);
  });

  test("works in every command, each with one build", async () => {
    const { cwd, log, options } = createProject();
    expect((await getCliJson(["compare", "."], options)).sites).toMatchObject([{ outcome: "dynamic" }]);
    expect((await getCliJson(["tables", ".", "--type", "Meter"], options)).vtables).toHaveLength(1);
    expect((await invokeCli(["check", ".", "--max", "vtable=0"], options)).exitCode).toBe(1);
    expect((await getCliJson(["advise", ".", "--fix"], options)).written).toEqual(["Kit/Kit.swift"]);
    expect(readText(join(cwd, "Kit/Kit.swift"))).toMatch(/final.* class Meter/);
    expect(readText(log).match(/ build$/gm)).toHaveLength(4);
    expect((await invokeCli(["check", ".", "--max", "vtable=0"], options)).exitCode).toBe(0);
  });

  test("its saved log is run without touching the derived data, and one that is incremental or of Debug is refused", async () => {
    const { cwd, options } = createProject();
    const derivedDataDirectory = createDirectory();
    const record = async (configuration) => {
      const args = [
        "-project",
        join(cwd, "App.xcodeproj"),
        "-configuration",
        configuration,
        "-derivedDataPath",
        derivedDataDirectory,
      ];
      writeFileSync(join(cwd, "build.log"), (await execa("xcodebuild", args, options)).stdout);
    };
    await record("Release");
    const before = [listModificationTimes(derivedDataDirectory), listModificationTimes(cwd)];
    for (const level of [[], ["-O"]])
      expect(listCalls(await getCliJson(["--commands=build.log", ...level], options))).toEqual([
        "vtable Meter.read()",
      ]);
    expect([listModificationTimes(derivedDataDirectory), listModificationTimes(cwd)]).toEqual(before);
    appendFileSync(join(cwd, "Kit/Kit.swift"), "// edited\n");
    await record("Release");
    expect(await getCliError(["--commands", "build.log"], options)).toMatch(
      /incremental build, and has no command for My App\./,
    );
    await record("Debug");
    expect(await getCliError(["--commands", "build.log", "-O"], options)).toContain("-configuration Release");
    expect(listModules(await getCliJson(["--commands=build.log"], options))).toEqual(["Kit", "My_App"]);
  });
});
