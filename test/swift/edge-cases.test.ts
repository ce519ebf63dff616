// Edge cases that a simpler heuristic would misclassify without reporting a problem.
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { advise, analyze, compare } from "../../src/index.ts";
import { analyzeText, wrapInFunction, listCallKinds } from "../support/fixtures.ts";
import { createDirectory } from "../support/cli.ts";
import { hasSwift } from "../support/tools.ts";

const RELEASE = { flags: ["-O", "-wmo"] };
const createSourceInput = (text) => [join(createDirectory({ "Input.swift": text.slice(1) }), "Input.swift")];
const filterByLine = (rows, line) => rows.filter(({ location }) => location?.line === line);
const listCalleesOnLine = ({ calls }, line) => filterByLine(calls, line).map(({ callee }) => callee);

test("a block inside an instruction does not end the function, or redefine its values", async () => {
  const report = await analyzeText(
    wrapInFunction(`bb0(%0 : $Bell, %1 : $Int):
  %2 = class_method %0, #Bell.ring : (Bell) -> () -> (), $@convention(method) (Bell) -> ()
  debug_value %1, let, name "n", transform {
  bb0(%0 : $Builtin.Int64):
    %2 = struct $Int (%0)
    return %2
  }
  %3 = apply %2(%0) : $@convention(method) (Bell) -> ()`),
  );
  expect([listCallKinds(report), report.problems]).toEqual([["vtable"], []]);
});

describe.skipIf(!hasSwift)("with the installed compiler", () => {
  test("targets include a subclass that is declared through a composition or an alias, and a local class", async () => {
    const { calls } = await analyze(
      createSourceInput(`
protocol Loud {}
class Bell { func ring() {} }
typealias Base = Bell
class Gong: Bell & Loud { override func ring() {} }
class Chime: Loud & Bell { override func ring() {} }
class Tiny: Base { override func ring() {} }
func strike(_ bell: Bell) { bell.ring() }
func local() {
  class Step { func go() {} }
  class Hop: Step { override func go() {} }
  (Hop() as Step).go()
}`),
    );
    expect(filterByLine(calls, 7)[0].targets).toEqual([
      "Bell.ring()",
      "Chime.ring()",
      "Gong.ring()",
      "Tiny.ring()",
    ]);
    const call = filterByLine(calls, 11).find(({ kind }) => kind === "vtable");
    expect([call.callee, call.targets.length]).toEqual(["Step.go()", 2]);
  });

  test("the user's methods are listed, though they have the names of those that the compiler calls", async () => {
    const report = await analyze(
      createSourceInput(`
struct Plan { static func buildBlock(_ n: Int) -> Int { n }; func appendLiteral(_ s: String) {} }
struct Dice { mutating func next() -> Int { 4 } }
@resultBuilder enum Sum { static func buildBlock(_ n: Int) -> Int { n } }
func plan(_ n: Int) -> Int { Plan.buildBlock(n) }
func note(_ plan: Plan, _ n: Int) { plan.appendLiteral("\\(n)") }
func roll(_ all: [Int], _ dice: inout Dice) { for _ in all { _ = dice.next() } }
@Sum func built(_ n: Int) -> Int { n }`),
    );
    expect([4, 5, 6, 7].map((line) => listCalleesOnLine(report, line))).toEqual([
      ["Plan.buildBlock(_:)"],
      ["Plan.appendLiteral(_:)"],
      ["Dice.next()"],
      [],
    ]);
  });

  test("overloads are named with a distinguishing suffix, and other methods are not", async () => {
    const report = await analyze(
      createSourceInput(`
struct Box<Item> {
  func put(_ n: Int) {}
  func put(_ s: String) {}
  func sum() {}
  func sum() where Item: Numeric {}
  func wait() {}
  func wait() async {}
  func only(_ n: Int) {}
}
func use(_ box: Box<Int>, _ s: String, _ n: Int) async { box.put(s); box.sum(); await box.wait(); box.only(n) }`),
    );
    expect(listCalleesOnLine(report, 10)).toEqual([
      "Box.put(_:) (String)",
      "Box.sum() where Item : Numeric",
      "Box.wait() async",
      "Box.only(_:)",
    ]);
  });

  test("a write through a key path or a wrapper shows its setter, as written and optimized", async () => {
    const input = createSourceInput(`
open class Lamp { open var watts = 0 }
@propertyWrapper open class Cell { open var wrappedValue = 0; open var projectedValue: Int { 1 }; public init() {} }
public struct Room { @Cell public var heat: Int }
public func dim(_ lamp: Lamp) { lamp[keyPath: \\.watts] = 1 }
public func all(_ lamps: [Lamp]) -> [Int] { lamps.map(\\.watts) }
public func cool(_ room: Room) { room.heat = 1 }
public func peek(_ room: Room) -> Int { room.$heat }`);
    const kinds = ["vtable"];
    const [unoptimized, optimized] = [
      await analyze(input, { kinds }),
      await analyze(input, { ...RELEASE, kinds }),
    ];
    expect(listCalleesOnLine(unoptimized, 4)).toEqual(["Lamp.watts.setter"]);
    expect(listCalleesOnLine(unoptimized, 3)).toEqual(
      expect.arrayContaining(["Cell.wrappedValue.setter", "Cell.projectedValue.getter"]),
    );
    expect([5, 6, 7].map((line) => listCalleesOnLine(optimized, line))).toEqual([
      ["Lamp.watts.getter"],
      ["Cell.wrappedValue.setter"],
      ["Cell.projectedValue.getter"],
    ]);
  });

  test("a key path that a macro only passes on calls nothing", async () => {
    const { calls } = await analyze(
      createSourceInput("\nimport Observation\n@Observable class Meter { var level = 0 }"),
    );
    expect(calls.length).toBeGreaterThan(0);
    expect(calls.filter(({ reason }) => reason.includes("key path"))).toEqual([]);
  });

  test("an optimized report keeps the source's types and names", async () => {
    const { calls, casts } = await analyze(
      createSourceInput(`
@inline(never) func pick<T>(_ value: Any) -> T? { value as? T }
public func number(_ value: Any) -> Int? { pick(value) }
public func some<T>(_ value: Any) -> T? { pick(value) }
public func isNothing(_ value: Any) -> Bool { if case Optional<Any>.none = value { true } else { false } }
public protocol Sized { func size() -> Int }
public struct Tile: Sized { var side = 1; public func size() -> Int { side } }
public func size(_ sized: any Sized) -> Int { sized.size() }`),
      RELEASE,
    );
    expect(filterByLine(casts, 1).map(({ to }) => to)).toEqual(["T"]);
    expect(filterByLine(casts, 4).filter(({ traps }) => traps)).toEqual([]);
    expect(filterByLine(calls, 7)[0].targets).toEqual(["Tile.size()"]);
  });

  test("@_specialize is mixed for its own type parameter, and a removed assert does not mark its function as removed", async () => {
    const { sites } = await compare(
      createSourceInput(`
public protocol Sized { func size() -> Int }
public struct Tile: Sized { public func size() -> Int { 1 } }
@_specialize(where S == Tile) public func size<S: Sized>(_ sized: S, _ other: any Sized) -> Int {
  sized.size() &+
    other.size()
}
public struct Gauge { public init<S: Sized>(_ sized: S) {
  assert(sized.size() > 0)
} }`),
    );
    expect([4, 5].map((line) => filterByLine(sites, line)[0].outcome)).toEqual(["mixed", "dynamic"]);
    expect(filterByLine(sites, 8)[0].evidence).not.toContain("has no body");
  });

  test("Embedded Swift gets the whole-module mode that it requires", async () => {
    // The toolchain has an embedded standard library for this target on every host.
    const flags = ["-enable-experimental-feature", "Embedded", "-target", "armv7em-none-none-eabi"];
    const report = await analyze(createSourceInput("\nfunc one() {}\npublic func two() { one() }"), {
      flags,
    });
    expect(report.builds[0].flags).toContain("-wmo");
    expect(report.calls).toMatchObject([{ caller: "two()", callee: "one()", kind: "static" }]);
  });

  test("a requirement that was specialized to a constant is traced", async () => {
    const { sites } = await compare(
      createSourceInput(`
@inline(never) func half<T: FixedWidthInteger>(_ value: T, _ more: Int) -> Int { T.bitWidth / 2 &+ more }
public func use(_ value: UInt16, _ more: Int) -> Int { half(value, more) }`),
    );
    expect(sites.map(({ outcome }) => outcome)).toEqual(["inlined"]);
  });

  test("a call that is introduced to the right of || is not attributed to ||", async () => {
    const { sites } = await compare(
      createSourceInput(
        "\npublic func over<T: BinaryInteger>(_ a: Bool, _ b: T, _ c: Int) -> Bool { a || b > c }",
      ),
    );
    const introduced = sites.filter(({ outcome }) => outcome === "introduced");
    expect(introduced.length).toBeGreaterThan(0);
    expect(introduced.filter(({ evidence }) => evidence.includes("||"))).toEqual([]);
  });

  test("the generic and the specialized copy of a function have different names", async () => {
    const { sites } = await compare(
      createSourceInput(`
public protocol Sized { func size() -> Int }
struct Tile: Sized { var side: Int; @inline(never) func size() -> Int { side } }
@inline(never) public func size<S: Sized>(_ sized: S) -> Int { sized.size() &+ 1 }
public func use(_ side: Int) -> Int { size(Tile(side: side)) }`),
    );
    expect(sites[0].evidence).toMatch(/^still a witness call in size\(_:\); .* in specialized size\(_:\)$/);
  });

  test("a closure behind the compiler's thunk has no captured values", async () => {
    const { calls } = await analyze(createSourceInput("\nfunc first(_ steps: [() -> Void]) { steps[0]() }"), {
      kinds: ["closure"],
    });
    expect(calls.map(({ cause }) => cause)).toEqual(["value"]);
  });

  test("an extension that adds a default argument to a requirement gets no advice", async () => {
    const { advice } = await advise(
      createSourceInput(`
protocol Log { func write(_ level: Int) }
extension Log { func write(_ level: Int = 1) { write(level) } }
struct Console: Log { func write(_ level: Int) {} }
func note(_ log: any Log) { log.write() }`),
    );
    expect(advice).toEqual([]);
  });
});
