import { readdirSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { execa } from "execa";
import { describe, expect, test } from "vitest";
import { OVERHEAD_KINDS } from "../../../src/model/kinds.ts";
import { check, compare } from "../../../src/index.ts";
import {
  runCliProcess,
  getCliError,
  getCliJson,
  createDirectory,
  listSchemaErrors,
} from "../../support/cli.ts";
import { readText } from "../../support/fixtures.ts";
import { hasSwift } from "../../support/tools.ts";

const SOURCE = `public protocol Sink { func emit(_ n: Int); func flush() }
public struct Wide { var a, b, c, d: Int }
public struct Reporter {
  public var sinks: [any Sink]
  public func report(_ n: Int) { for s in sinks { s.emit(n) } }
  public func idle(_ n: Int) { print(n) }
  public func wrap(_ wide: Wide) -> Any { wide }
  func inner(_ s: any Sink) { s.flush() }
  public func outer(_ s: any Sink) { inner(s) }
}
public struct Other {
  public func run(_ s: any Sink) { print(1) }
  public func test(_ value: Any) -> Bool { value is any Sink }
}
`;

const runGit = (cwd, ...args) =>
  execa("git", ["-c", "user.name=Test", "-c", "user.email=test@example.com", ...args], { cwd });

async function createRepository(files) {
  const directory = createDirectory(files);
  for (const command of ["init", "add .", "commit -m First"]) await runGit(directory, ...command.split(" "));
  return directory;
}

const applyEdits = (text, edits) => edits.reduce((result, [from, to]) => result.replaceAll(from, to), text);
const EMITS = "for s in sinks { s.emit(n) }";

describe.skipIf(!hasSwift)("check", () => {
  test.each([
    ["a renamed function", "moved", [["func report", "func publish"]]],
    ["a renamed type", "moved", [["Reporter", "Publisher"]]],
    ["a renamed callee", "moved", [["emit", "send"]]],
    [
      "a renamed function and callee",
      "moved",
      [
        ["emit", "send"],
        ["func report", "func publish"],
      ],
    ],
    ["a renamed boxed type", "moved", [["Wide", "Broad"]]],
    ["a new parameter", "moved", [["report(_ n: Int)", "report(_ n: Int, loudly: Bool)"]]],
    [
      "a helper",
      "moved",
      [[EMITS, "for s in sinks { send(n, s) } }\nprivate func send(_ n: Int, _ s: any Sink) { s.emit(n)"]],
    ],
    [
      "a helper of a function that is inlined itself",
      "moved",
      [["{ s.flush() }", "{ deep(s) }\nfunc deep(_ s: any Sink) { s.flush() }"]],
    ],
    [
      "an interpolation and synthesized conformances",
      "same",
      [["print(1)", 'print("\\(1) \\(s)") }\npublic struct S: Codable, Hashable { var a: Int']],
    ],
    ["a cast of a value with another declared type", "moved", [["_ value: Any", "_ value: any Encodable"]]],
    [
      "a number as text, and joined strings",
      "same",
      [["print(1)", "print(CommandLine.arguments.joined(separator: String(CommandLine.argc)))"]],
    ],
    [
      "a loss in one function and a gain in an unrelated one",
      "fails",
      [
        [EMITS, ""],
        ["print(1)", "s.emit(1)"],
      ],
    ],
    [
      "a deleted function and a gain in an old one beside it",
      "fails",
      [
        [`public func report(_ n: Int) { ${EMITS} }`, ""],
        ["print(n)", EMITS],
      ],
    ],
    [
      "a rename that also adds a call",
      "fails",
      [
        ["func report", "func publish"],
        ["s.emit(n)", "s.emit(n); s.emit(0)"],
      ],
    ],
    ["a different, existing callee", "fails", [["s.emit(n)", "s.flush()"]]],
    [
      "a helper that adds a call",
      "fails",
      [[EMITS, `${EMITS}; more(sinks[0]) }\nprivate func more(_ s: any Sink) { s.emit(0)`]],
    ],
  ])("%s: %s, by a baseline and by a commit", async (_, verdict, edits) => {
    const directory = await createRepository({ "a.swift": SOURCE });
    const [file, baseline] = [join(directory, "a.swift"), join(createDirectory(), "baseline.json")];
    await check([file], { baseline, update: true });
    writeFileSync(file, applyEdits(SOURCE, edits));
    const results = await Promise.all([
      check([file], { baseline }),
      check([file], { against: "HEAD", cache: createDirectory() }),
    ]);
    for (const { passed, moved, improvements } of results) {
      expect(passed ? (moved.length > 0 ? "moved" : "same") : "fails").toBe(verdict);
      expect(passed ? improvements : []).toEqual([]);
    }
    expect(listSchemaErrors("check", results[1])).toEqual([]);
  });

  test("a helper whose body goes into its caller has moved", async () => {
    const file = join(await createRepository({ "a.swift": SOURCE }), "a.swift");
    writeFileSync(
      file,
      applyEdits(SOURCE, [
        ["func inner(_ s: any Sink) { s.flush() }", ""],
        ["inner(s)", "s.flush()"],
      ]),
    );
    expect(await check([file], { against: "HEAD", cache: createDirectory() })).toMatchObject({
      passed: true,
      moved: [{ function: "Reporter.outer(_:)", from: { function: "Reporter.inner(_:)" } }],
    });
  });

  test("another module's protocol was not renamed to the one that a cast now tests", async () => {
    const source = SOURCE.replace("value is any Sink", "value is any Encodable");
    const file = join(await createRepository({ "a.swift": source }), "a.swift");
    writeFileSync(file, SOURCE);
    const result = await check([file], { against: "HEAD", cache: createDirectory() });
    expect(result).toMatchObject({ passed: false, moved: [] });
  });

  const PACKAGE = {
    "Package.swift": `// swift-tools-version:5.9
import PackageDescription
let package = Package(name: "P", targets: [.target(name: "Kit"), .target(name: "App", dependencies: ["Kit"])])`,
    "Sources/Kit/Kit.swift": `public protocol Shape { func area() -> Int }
@inline(never) public func total<S: Shape>(_ shapes: [S]) -> Int { shapes.reduce(0) { $0 + $1.area() } }
@inline(never) public func first(_ shape: any Shape) -> Int { shape.area() }
@inline(never) public func wrap(_ n: Int) -> AnyHashable { n }
`,
    "Sources/App/App.swift": `import Kit
public struct Dot: Shape { public func area() -> Int { 1 } }
public func run(_ dots: [Dot], _ any: any Shape) -> Int { total(dots) + first(any) }
public func key(_ n: Int) -> AnyHashable { wrap(n) }
`,
  };

  test("passes code that becomes inlinable, fails the reverse edit, and does not modify the repository", async () => {
    const [directory, cache] = [await createRepository(PACKAGE), createDirectory()];
    const kit = join(directory, "Sources/Kit/Kit.swift");
    const originalSource = readText(kit);
    writeFileSync(kit, originalSource.replaceAll("@inline(never)", "@inlinable"));
    const listModificationTimes = () =>
      readdirSync(directory, { recursive: true }).map((name) => [
        name,
        statSync(join(directory, String(name))).mtimeMs,
      ]);
    const before = listModificationTimes();
    const steps = [];
    const runCheck = () =>
      check([directory], { against: "HEAD", cache, onProgress: (step) => steps.push(step) });
    expect(await runCheck()).toMatchObject({ passed: true, improvements: [{ kind: "unspecialized" }] });
    expect(listModificationTimes()).toEqual(before);
    steps.length = 0;
    await runCheck();
    expect(steps.filter((step) => step.startsWith("Compiling"))).toEqual([]);

    await runGit(directory, "commit", "-am", "Faster");
    writeFileSync(kit, `\n\n${originalSource}`);
    expect((await runCheck()).regressions.map(({ kind, callee }) => `${kind} ${callee}`)).toEqual([
      "unspecialized total(_:)",
      "witness Shape.area()",
    ]);
    const comparison = await compare([directory], { against: "HEAD", cache });
    expect(comparison.overheads.filter(({ outcome }) => outcome === "introduced")).toMatchObject([
      { subject: "total(_:)" },
    ]);
    expect(
      comparison.sites.filter(({ outcome }) => outcome === "dynamic").map(({ location }) => location.line),
    ).toEqual([4, 5]);
    expect(JSON.stringify(comparison)).not.toContain(cache.slice(1));
  });

  test("--against follows new and deleted files, a submodule and a sibling package", async () => {
    const library = await createRepository({
      "Lib.swift": "public func viaLibrary(_ s: any Sink) { s.emit(1) }\n",
    });
    const directory = await createRepository({
      "App/a.swift": SOURCE,
      "App/old.swift": "public func old(_ s: any Sink) { s.flush() }\n",
    });
    await runGit(directory, "-c", "protocol.file.allow=always", "submodule", "add", library, "App/Lib");
    await runGit(directory, "commit", "-m", "Second");
    const options = { against: "HEAD", cache: createDirectory() };
    expect(await check([join(directory, "App")], options)).toMatchObject({ passed: true, improvements: [] });
    await runGit(directory, "rm", "App/old.swift");
    await runGit(directory, "commit", "-m", "Third");
    expect(await check([join(directory, "App")], options)).toMatchObject({ passed: true, improvements: [] });

    const parent = createDirectory({
      "Near/Package.swift": PACKAGE["Package.swift"].replace(
        /Package\(.*/,
        'Package(name: "Near", products: [.library(name: "Kit", targets: ["Kit"])], targets: [.target(name: "Kit")])',
      ),
      "Near/Sources/Kit/Kit.swift": PACKAGE["Sources/Kit/Kit.swift"],
      "Own/Package.swift": PACKAGE["Package.swift"].replace(
        /Package\(.*/,
        'Package(name: "Own", dependencies: [.package(path: "../Near")], targets: [.target(name: "App", dependencies: [.product(name: "Kit", package: "Near")])])',
      ),
      "Own/Sources/App/App.swift": PACKAGE["Sources/App/App.swift"],
    });
    for (const command of ["init", "add .", "commit -m First"])
      await runGit(join(parent, "Own"), ...command.split(" "));
    expect(await check([join(parent, "Own")], options)).toMatchObject({ passed: true, judged: 1 });
  });

  test("--against reports which version does not compile", async () => {
    const cwd = await createRepository({ "a.swift": "nonsense(" });
    const options = { cwd, env: { SIL_DISPATCH_CACHE: createDirectory() } };
    writeFileSync(join(cwd, "a.swift"), SOURCE);
    expect(await getCliError(["check", "a.swift", "--against", "HEAD"], options)).toMatch(
      /^error: At HEAD: The compile failed/,
    );
    await runGit(cwd, "commit", "-am", "Fix");
    writeFileSync(join(cwd, "a.swift"), "nonsense(");
    expect(await getCliError(["check", "a.swift", "--against", "HEAD"], options)).toMatch(
      /^error: The compile failed/,
    );
  });

  test("a comment allows its line or the declaration below it, and one that allows nothing is reported", async () => {
    const source = `public protocol Sink { func emit(_ n: Int) }
public func line(_ s: any Sink, _ t: any Sink) {
  s.emit(1)  // sil-dispatch: allow plug-ins are open
  t.emit(2)
}
// sil-dispatch: allow runs once
/// Says hello.
@inline(never)
public func whole(
  _ s: any Sink, _ t: any Sink
)
{
  s.emit("}".count)
  t.emit(4)
}
public func after(_ s: any Sink, _ t: any Sink) {
  s.emit("// sil-dispatch: allow in a string".count)
  t.emit(6)  // sil-dispatch: allow
  print(7)  // sil-dispatch: allow nothing here
}
`;
    for (const text of [source, `\ufeff${source.replaceAll("\n", "\r\n")}`]) {
      const cwd = createDirectory({ "a.swift": text });
      const args = ["check", "a.swift", "--max", "witness=3"];
      const { allowed, limits } = await getCliJson(args, { cwd });
      expect(
        allowed.map(({ reason, sites }) => [reason, sites.map(({ location }) => location.line)]),
      ).toEqual([
        ["plug-ins are open", [3]],
        ["runs once", [13, 14]],
        ["", []],
        ["nothing here", []],
      ]);
      expect(limits[0].count).toBe(3);
      expect((await runCliProcess(args, { cwd })).stdout).toMatch(
        /allow nothing \(2\)[^]*gives no reason[^]*Passed: 3 allowed/,
      );
    }
  });

  test("a failure says what changed and what to do, in the Markdown too", async () => {
    const cwd = await createRepository({ "a.swift": SOURCE });
    writeFileSync(join(cwd, "a.swift"), SOURCE.replace("print(1)", "s.emit(1)"));
    for (const format of ["text", "markdown"]) {
      const args = ["check", "a.swift", "--against", "HEAD", "--format", format];
      const { stdout, exitCode } = await runCliProcess(args, {
        cwd,
        env: { SIL_DISPATCH_CACHE: createDirectory() },
      });
      expect(exitCode).toBe(1);
      for (const part of ["new in Other.run", "What to do", "`some P`", "`// sil-dispatch: allow REASON`"])
        expect(stdout).toContain(part);
    }
  });

  test("a baseline without overheads checks only its recorded kinds until it is updated", async () => {
    const directory = createDirectory({ "a.swift": SOURCE });
    const [file, baseline] = [join(directory, "a.swift"), join(directory, "baseline.json")];
    await check([file], { baseline, update: true });
    const { neighbours: _, coversConstructs: _flag, scope, sites, ...rest } = JSON.parse(readText(baseline));
    const kinds = scope.kinds.filter((kind) => !OVERHEAD_KINDS.includes(kind));
    writeFileSync(
      baseline,
      JSON.stringify({
        ...rest,
        scope: { ...scope, kinds },
        sites: sites.filter(({ kind }) => kind !== "box"),
      }),
    );
    expect(await check([file], { baseline })).toMatchObject({
      passed: true,
      notes: [expect.stringContaining("--update adds them")],
    });
    await check([file], { baseline, update: true });
    expect(JSON.parse(readText(baseline))).toMatchObject({ scope, sites });
  });
});

test("--against explains a shallow clone, a wrong name and a directory outside git", async () => {
  const origin = await createRepository({ "a.swift": "" });
  await runGit(origin, "commit", "--allow-empty", "-m", "Second");
  const clone = join(createDirectory(), "clone");
  await runGit(dirname(clone), "clone", "--depth=1", `file://${origin}`, clone);
  const getCheckError = (cwd, ref) => getCliError(["check", "a.swift", `--against=${ref}`], { cwd });
  expect(await getCheckError(clone, "HEAD^")).toMatch(/shallow clone[^]*fetch-depth/);
  expect(await getCheckError(origin, "--output=x")).toContain("has no commit --output=x");
  expect(await getCheckError(createDirectory({ "a.swift": "" }), "HEAD")).toContain("needs a git repository");
});
