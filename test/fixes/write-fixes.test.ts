import { chmodSync, chownSync, linkSync, statSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { advise } from "../../src/index.ts";
import { createDirectory } from "../support/cli.ts";
import { getProgramPath, readText } from "../support/fixtures.ts";
import { hasSwift } from "../support/tools.ts";

const SHAPES = `public protocol Shape { func area() -> Int }
public struct Square: Shape { public var side: Int; public func area() -> Int { side } }
`;
const FIXABLE = `${SHAPES}@inline(never) func risky(_ shape: any Shape) throws -> Int { shape.area() }
public func run(_ square: Square) throws -> Int { try risky(square) }
`;
const createSourceFile = (source) => join(createDirectory({ "A.swift": source }), "A.swift");

describe.skipIf(!hasSwift)("--fix", () => {
  test("writes only the fixes that preserve behavior, and reports the rest as advice", async () => {
    const source = readText(getProgramPath("FixChangesOutput"));
    const file = createSourceFile(source);
    const { advice } = await advise([file], { fix: true });
    expect(readText(file)).toBe(source.replace(/(func kept\w*\(_ \w+: )any/g, "$1some"));
    const unsafeAdvice = advice.filter(
      ({ fix, message }) => !fix && message.includes("may change what the program does"),
    );
    expect(unsafeAdvice.map(({ subject }) => subject.replace(/\(.*/, "")).toSorted()).toEqual([
      "literal",
      "subclass",
      "tuple",
      "typeArgument",
    ]);
  });

  test.each([
    ["a public function", FIXABLE.replace("func risky", "public func risky")],
    ["one that clients inline", FIXABLE.replace("func risky", "@usableFromInline func risky")],
    [
      "one in a public extension",
      FIXABLE.replace(/@inline.*/, "public extension Int {\n$&\n}").replace("try ", "try 1."),
    ],
    [
      "one whose debug code would change",
      FIXABLE.replace("{ shape.area() }", "{\n#if DEBUG\nprint([shape])\n#endif\nreturn shape.area() }"),
    ],
  ])("leaves the signature of %s", async (_, source) => {
    const file = createSourceFile(source);
    const { advice, patch } = await advise([file], { fix: true });
    expect(advice).toMatchObject([{ rule: "existential-parameter", verified: false }]);
    expect([advice[0].fix?.safety ?? "unsafe", patch]).toEqual(["unsafe", ""]);
    expect(readText(file)).toBe(source);
  });

  test("drops a fix that breaks a package's debug build, though it has no tests", async () => {
    const library = `public class Store { public init() {}; @inline(never) public func size() -> Int { 1 } }
public typealias Same<T> = T
#if DEBUG
public class FakeStore: Same<Store> {}
#endif
`;
    const directory = createDirectory({
      "Package.swift":
        '// swift-tools-version:5.9\nimport PackageDescription\nlet package = Package(name: "P", targets: [.target(name: "Lib"), .executableTarget(name: "App", dependencies: ["Lib"])])\n',
      "Sources/Lib/Lib.swift": library,
      "Sources/App/main.swift":
        "import Lib\n@inline(never) func go(_ store: Store) { print(store.size()) }\ngo(Store())\n",
    });
    expect((await advise([directory], { fix: true, cache: createDirectory() })).dropped).toMatchObject([
      { subject: "Store", reason: expect.stringContaining("debug build: FakeStore inherits from Store") },
    ]);
    expect(readText(join(directory, "Sources/Lib/Lib.swift"))).toBe(library);
  });

  test.each([
    ["read-only", (file) => chmodSync(file, 0o444)],
    ["hard links", (file) => linkSync(file, `${file}.link`)],
  ])("refuses a file: %s", async (reason, prepare) => {
    const file = createSourceFile(FIXABLE);
    prepare(file);
    expect(await advise([file], { fix: true })).toMatchObject({
      written: [],
      notes: [expect.stringContaining(reason)],
    });
    expect(readText(file)).toBe(FIXABLE);
  });

  test.skipIf(process.getuid?.() !== 0)("keeps the owner", async () => {
    const file = createSourceFile(FIXABLE);
    chownSync(file, 1234, 5678);
    await advise([file], { fix: true });
    expect(readText(file)).toContain("some Shape");
    expect(statSync(file)).toMatchObject({ uid: 1234, gid: 5678 });
  });
});
