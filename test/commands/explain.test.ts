import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { explain } from "../../src/index.ts";
import { invokeCli, getCliError, createDirectory, listSchemaErrors } from "../support/cli.ts";
import { readText } from "../support/fixtures.ts";
import { hasSwift, isInstalled } from "../support/tools.ts";

const findLine = (file, text) =>
  readText(file)
    .split("\n")
    .findIndex((line) => line.includes(text)) + 1;
const formatBlockers = (blockers) =>
  blockers.map(({ text, location }) => `${text} ${location?.file.split("/").at(-1)}:${location?.line}`);

const MODULE = {
  "Dog.swift": "public class Dog {\n  public func bark() {}\n}\npublic protocol Pet { func play() }\n",
  "Puppy.swift":
    "final class Puppy: Dog, Pet {\n  override func bark() { print(1) }\n  func play() {}\n}\npublic func make() -> Dog { Puppy() }\n",
  "Walk.swift": "public func walk(_ dog: Dog, _ pet: any Pet) {\n  dog.bark(); pet.play()\n\n}\n",
};

test("an invalid FILE:LINE is rejected", async () => {
  expect(await getCliError(["explain", "README.md"])).toContain("FILE:LINE");
  expect(await getCliError(["explain", "gone.swift:1"])).toContain("no such file");
});

describe.skipIf(!hasSwift)("explain", () => {
  test("finds the module that contains a file, and names the override and the conformance with their locations", async () => {
    const file = join(createDirectory(MODULE), "Walk.swift");
    const result = await explain(`${file}:2`);
    expect(listSchemaErrors("explanation", result)).toEqual([]);
    const [bark, play] = result.sites;
    expect(bark).toMatchObject({
      written: {
        kind: "vtable",
        sil: [{ text: [expect.stringContaining("class_method"), expect.stringContaining("apply")] }],
      },
      declaration: { text: "public func bark() {}" },
      optimized: { outcome: "dynamic" },
      targets: ["Dog.bark()", "Puppy.bark()"],
      whyNoEdit: "overridden, in this code or its tests",
    });
    expect(formatBlockers(bark.blockers)).toEqual(["Puppy overrides it Puppy.swift:2"]);
    expect(formatBlockers(play.blockers)).toEqual([
      "Pet is public, so other modules may conform Dog.swift:4",
      "Puppy conforms to Pet Puppy.swift:1",
    ]);
    expect(await explain(`${file}:2`)).toEqual(result);
    expect((await explain(`${file}:2:20`)).sites.map(({ subject }) => subject)).toEqual(["Pet.play()"]);
  });

  test("a line with no site names the nearest, and one past the end is refused", async () => {
    const cwd = createDirectory(MODULE);
    expect((await invokeCli(["explain", "Walk.swift:3"], { cwd })).stdout).toContain(
      "The nearest is vtable Dog.bark(), at Walk.swift:2:7.",
    );
    expect(await getCliError(["explain", "Walk.swift:9"], { cwd })).toContain("only 4 lines");
  });

  test("finds a package, and gives the edit as a diff, at the call and inside the generic body", async () => {
    const [app, kit] = ["App", "Kit"].map((name) => `fixtures/Overheads/Sources/${name}/${name}.swift`);
    const cache = createDirectory();
    const { sites } = await explain(`${app}:${findLine(app, "total.add")}`, [], { cache });
    expect(sites.map(({ category }) => category)).toEqual(["call", "overhead"]);
    expect(sites[1].advice[0].patch).toMatch(/^\+ +@inline\(never\) @inlinable public mutating func add/m);
    const [inside] = (await explain(`${kit}:${findLine(kit, "    item.area()")}`, [], { cache })).sites;
    expect(inside.optimized.evidence).toContain("reached unspecialized from measure(_:)");
    expect(inside.blockers[0].location).toMatchObject({ file: app, line: findLine(app, "total.add") });
  });

  test("compiles a script alone if its sibling files are separate programs", async () => {
    const script = "class A { func f() {} }\nA().f()\n";
    const { sites, notes } = await explain(
      `${join(createDirectory({ "a.swift": script, "b.swift": script }), "a.swift")}:2:5`,
    );
    expect(sites).toMatchObject([{ written: { kind: "vtable" }, blockers: [], whyNoEdit: null }]);
    expect(notes).toEqual([expect.stringContaining("compiled alone")]);
  });
});

test.skipIf(!isInstalled("clang++"))("explain supports a C++ line", async () => {
  const directory = createDirectory({
    "a.cpp": "struct A { virtual int f(); };\nint go(A &a) { return a.f(); }\nint A::f() { return 1; }\n",
  });
  expect((await explain(`${join(directory, "a.cpp")}:2`)).sites).toMatchObject([
    { written: { kind: "vtable" }, optimized: { outcome: "dynamic" } },
  ]);
});
