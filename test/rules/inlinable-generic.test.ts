import { appendFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { advise, analyze } from "../../src/index.ts";
import { createDirectory } from "../support/cli.ts";
import { readText } from "../support/fixtures.ts";
import { hasSwift } from "../support/tools.ts";
import { createPackage, listSubjects, runExample, TWO_MODULE_MANIFEST } from "./example.ts";
import { copyShop } from "./shop.ts";

const KIT = `public struct Tally<Key: Hashable> {
  private var counts: [Key: Int] = [:]
  private(set) var log = Log<Key>()
  private let untouched = 1
  public init() {}
  @inline(never) public mutating func add(_ key: Key) {
    [key].forEach { counts[$0, default: 0] += step() }
    remember(key)
  }
  private mutating func remember(_ key: Key) { log.last = key }
}
struct Log<Item>: CustomStringConvertible {
  var last: Item?
  var description: String { "log" }
}
fileprivate func step() -> Int { 1 }
`;
const APP = "import Kit\npublic func count(_ tally: inout Tally<Int>) { for n in 0..<99 { tally.add(n) } }\n";

describe.skipIf(!hasSwift)("inlinable-generic", () => {
  test("reports the example on its page", async () => {
    const { actual, expected } = await runExample("inlinable-generic");
    expect(actual).toEqual(expected);
  });

  test("does not report a generic function that only its own module calls", async () => {
    const source = `
@inline(never) public func countDistinct<Key: Hashable>(_ keys: [Key]) -> Int { Set(keys).count }
public func run(_ keys: [Int]) -> Int { countDistinct(keys) }`;
    expect(await listSubjects("inlinable-generic", source)).toEqual([]);
  });

  test("makes the complete change, widens only the required declarations, and leaves no overhead", async () => {
    const [directory, cache] = [createPackage(KIT, APP), createDirectory()];
    const { advice } = await advise([directory], { cache, fix: true });
    expect(advice).toMatchObject([
      { rule: "inlinable-generic", verified: true, message: expect.stringContaining("Tally.counts") },
    ]);
    const fixed = readText(join(directory, "Sources/Kit/Kit.swift")).split("\n");
    expect(
      fixed
        .filter((line, index) => line !== KIT.split("\n")[index])
        .map((line) => line.trim().replace(/[:(={].*/, "")),
    ).toEqual([
      "@usableFromInline var counts",
      "@usableFromInline var log ",
      "@inline",
      "@inlinable mutating func remember",
      "@usableFromInline struct Log<Item>",
      "@usableFromInline var last",
      "@usableFromInline var description",
      "@usableFromInline func step",
    ]);
    expect((await analyze([directory], { cache, flags: ["-O"] })).overheads).toEqual([]);
  });

  test("writes synthesized initializers, and opens private extensions and protocols", async () => {
    const directory = createPackage(
      readText("fixtures/fixes/InlinableForms.swift"),
      "import Kit\npublic func run(_ values: [Int]) -> Int { values.indices.map { findBest(in: values, limit: $0) }.count }\n",
    );
    const { advice } = await advise([directory], { cache: createDirectory(), fix: true });
    expect(advice).toMatchObject([{ rule: "inlinable-generic", verified: true }]);
    expect(readText(join(directory, "Sources/Kit/Kit.swift"))).toBe(
      readText("fixtures/fixes/InlinableForms.fixed.swift"),
    );
  });

  test("does not write an initializer that would evaluate an initial value for nothing", async () => {
    const kit = `nonisolated(unsafe) var nextID = 0
func takeID() -> Int { nextID += 1; return nextID }
struct Entry<Value> { var id = takeID(); let value: Value }
@inline(never) public func getID<Value>(of value: Value) -> Int { Entry(id: 7, value: value).id + nextID }
`;
    const directory = createPackage(kit, "import Kit\npublic func run() -> Int { getID(of: 1) }\n");
    const { advice, written } = await advise([directory], { cache: createDirectory(), fix: true });
    expect({ advice, written }).toMatchObject({ advice: [{ fix: null }], written: [] });
  });

  test("has no fix under library evolution", async () => {
    const settings = '"Kit", swiftSettings: [.unsafeFlags(["-enable-library-evolution"])])';
    const directory = createPackage(KIT, APP, TWO_MODULE_MANIFEST.replace('"Kit")', settings));
    const { advice, written } = await advise([directory], { cache: createDirectory(), fix: true });
    expect(advice).toMatchObject([{ fix: null, message: expect.stringContaining("library evolution") }]);
    expect(written).toEqual([]);
  });

  test("a generic that another module calls unspecialized becomes inlinable", async () => {
    const { directory, options, catalogPath } = copyShop();
    // A release build serializes a simple generic body by itself. The attribute disables that optimization.
    const generic =
      '@_semantics("optimize.no.crossmodule")\n@inline(never) public func sum<S: Sequence>(_ values: S) -> Int where S.Element == Int { var total = 0; for value in values { total &+= value }; return total }\n';
    writeFileSync(catalogPath, readText(catalogPath) + generic);
    appendFileSync(
      join(directory, "Sources/Checkout/main.swift"),
      "print(sum([CommandLine.arguments.count]))\n",
    );
    const { advice } = await advise([directory], { ...options, verify: true });
    expect(advice.find(({ rule }) => rule === "inlinable-generic")).toMatchObject({
      verified: true,
      fix: { edits: [{ insert: "@inlinable ", column: 16 }] },
    });
  });
});
