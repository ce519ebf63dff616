import { readdirSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { findOmittedSource } from "../../src/project/drivers/omitted-sources.ts";
import { invokeCli, getCliError, getCliJson, createDirectory } from "../support/cli.ts";
import { hasSwift } from "../support/tools.ts";

const BASE = `class Base { func value() -> Int { 1 } }
var shared = Base()
public func run() -> Int { shared.value() }
func helper(_ base: Base, scale: Int) -> Int { max(base.value(), scale) }
extension Int { func doubled() -> Int { self * 2 } }
`;
const SUBCLASS = `class Derived: Base { override func value() -> Int { 2 } }
public func install() { shared = Derived() }
`;

const hasOmittedSource = async (files, input = "a.swift") =>
  (await findOmittedSource({ kind: "swift", paths: [join(createDirectory(files), input)] })) !== undefined;

test.each([
  ["subclasses a class", true, SUBCLASS],
  ["calls a function", true, "func use() -> Int { helper(.init(), scale: 1) }"],
  ["calls a function that it overloads", true, "func helper() -> Int { helper(.init(), scale: 1) }"],
  ["calls a member of an extension", true, "func use() -> Int { 1.doubled() }"],
  ["uses a name in an interpolation", true, 'let text = "\\(shared)"'],
  ["shadows a library function", true, "func max(_ a: Int, _ b: Int) -> Int { a }"],
  [
    "declares a conflicting type only for another platform",
    true,
    `#if os(Windows)\nclass Base {}\n#endif\n${SUBCLASS}`,
  ],
  ["declares a conflicting type", false, `class Base {}\n${SUBCLASS}`],
  ["has the names in comments and strings", false, '// Base\nlet text = "shared"'],
  ["has the names as parameters", false, "func use<Base>(shared: Base) -> Base { shared }"],
  ["is a script", false, "print(shared)"],
])("a sibling that %s is a part of the module: %s", async (_, expected, sibling) => {
  expect(await hasOmittedSource({ "a.swift": BASE, "b.swift": sibling })).toBe(expected);
});

test("the search covers subdirectories, and all of a package's target", async () => {
  expect(await hasOmittedSource({ "a.swift": BASE, "More/b.swift": SUBCLASS })).toBe(true);
  const input = "Sources/Lib/Models/a.swift";
  const files = { "Package.swift": "", [input]: BASE, "Sources/App/b.swift": SUBCLASS };
  expect(await hasOmittedSource(files, input)).toBe(false);
  expect(await hasOmittedSource({ ...files, "Sources/Lib/Views/b.swift": "" }, input)).toBe(true);
});

test("single-file programs in one directory are independent", async () => {
  for (const name of readdirSync("fixtures/programs").filter((file) => file.endsWith(".swift")))
    expect(await findOmittedSource({ kind: "swift", paths: [`fixtures/programs/${name}`] })).toBeUndefined();
});

describe.skipIf(!hasSwift)("one file of a module", () => {
  const FILES = { "Kit/a.swift": BASE, "Kit/b.swift": SUBCLASS };

  test("gets no verdict where its directory fails", async () => {
    const cwd = createDirectory(FILES);
    expect((await invokeCli(["check", "Kit", "--max", "dynamic=0"], { cwd })).exitCode).toBe(1);
    expect(await getCliError(["check", "Kit/a.swift", "--max", "dynamic=0"], { cwd })).toContain(
      "Kit/b.swift",
    );
  });

  test("has no complete list of targets", async () => {
    const { calls } = await getCliJson(["Kit/a.swift", "--targets", "--kind", "vtable"], {
      cwd: createDirectory(FILES),
    });
    expect(calls.map(({ targetsComplete }) => targetsComplete)).toEqual([false, false]);
  });
});
