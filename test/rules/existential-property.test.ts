import { describe, expect, test } from "vitest";
import { hasSwift } from "../support/tools.ts";
import { listSubjects, runExample } from "./example.ts";
import { proveCandidates } from "./prove-candidates.ts";

describe.skipIf(!hasSwift)("existential-property", () => {
  test("reports the example on its page", async () => {
    const { actual, expected } = await runExample("existential-property");
    expect(actual).toEqual(expected);
  });

  test("does not report a property that an initializer's caller supplies", async () => {
    const source = `
public protocol Store { func load(_ key: Int) -> Int }
struct Memory: Store { func load(_ key: Int) -> Int { key * 3 } }
public final class Service {
  private let store: any Store
  public init() { store = Memory() }
  public init(store: any Store) { self.store = store }
  public func run(_ key: Int) -> Int { store.load(key) }
}`;
    expect(await listSubjects("existential-property", source)).toEqual([]);
  });

  test("follows a value through initializers, and keeps what an overload or an encoder sees", async () => {
    const source = `
protocol Store { var size: Int { get }; func load(_ key: Int) -> Int }
struct Memory: Store { var size = 3; func load(_ key: Int) -> Int { key * size } }
struct Disk: Store { var size = 4; func load(_ key: Int) -> Int { key } }
extension Store { func label() -> Int { 0 } }
extension Memory { func label() -> Int { 1 } }
final class Injected {
  private let store: any Store
  init(store: any Store) { self.store = store }
  @inline(never) func run() -> Int { store.load(store.size) }
}
struct Memberwise {
  var count: Int
  var backend: any Store
  @inline(never) func run() -> Int { backend.load(count) }
}
final class Shadowed {
  let labeled: any Store = Memory()
  @inline(never) func run() -> Int { labeled.load(1) + labeled.label() }
}
func encode<Value>(_ value: Value) -> String { String(describing: Value.self) }
final class Encoded {
  let values: any Store = Memory()
  @inline(never) func run() -> Int { print(encode(values)); return values.load(1) }
}
final class Reassigned {
  var current: any Store = Memory()
  @inline(never) func run() -> Int { current.load(1) }
}
public func run(_ key: Int) -> Int {
  let (memory, reassigned) = (Memberwise(count: key, backend: Memory(size: key)), Reassigned())
  if key > 0 { reassigned.current = Disk() }
  return Injected(store: Memory()).run() + memory.run() + Shadowed().run() + Encoded().run() + reassigned.run()
}`;
    expect(await proveCandidates("existential-property", source)).toEqual({
      "Injected.store": ["private let store: Memory", "init(store: Memory) { self.store = store }"],
      "Memberwise.backend": ["var backend: Memory"],
      "Shadowed.labeled": expect.stringContaining("would have a call of Memory.label()"),
      "Encoded.values": expect.stringContaining("has a call of encode(_:) with any Store"),
    });
  });

  test("does not declare a class whose subclass would see another Self", async () => {
    const source = `
public protocol Store: AnyObject { func load() -> Int }
extension Store { func printType() { print(Self.self) } }
class Memory: Store { func load() -> Int { 3 } }
final class Cache: Memory {}
@inline(never) func createStore() -> Memory { Bool.random() ? Cache() : Memory() }
public final class Service {
  private let store: any Store = createStore()
  public func run() -> Int { store.printType(); return store.load() }
}`;
    expect(await proveCandidates("existential-property", source)).toEqual({
      "Service.store": expect.stringContaining("has the dynamic type of Memory"),
    });
  });

  test("does not change a property in a program that uses Mirror", async () => {
    const source = `
public protocol Store { func load() -> Int }
struct Memory: Store { func load() -> Int { 3 } }
public final class Service {
  private let store: any Store = Memory()
  public func run() -> Int { store.load() }
}
public func countFields(_ value: Any) -> Int { Mirror(reflecting: value).children.count }`;
    expect(await proveCandidates("existential-property", source)).toEqual({
      "Service.store": expect.stringContaining("calls Mirror."),
    });
  });
});
