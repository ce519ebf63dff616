import { describe, expect, test } from "vitest";
import { hasSwift } from "../support/tools.ts";
import { listMessages, runExample } from "./example.ts";

describe.skipIf(!hasSwift)("unspecialized-generic", () => {
  test("reports the example on its page", async () => {
    const { actual, expected } = await runExample("unspecialized-generic");
    expect(actual).toEqual(expected);
  });

  test("names the instances of a generic type, through a subclass and through a generic caller", async () => {
    const source = `
public protocol Sink { func write<Value>(_ value: Value) }
open class Log<Key>: Sink { public func write<Value>(_ value: Value) { print(Key.self, value) } }
final class TextLog: Log<String> {}
func makeLog<Element>(for: Element) -> any Sink { Log<[Element]>() }
public func makeSinks() -> [any Sink] { [TextLog(), makeLog(for: true)] }
public func run(_ sinks: [any Sink]) { for sink in sinks { sink.write(1) } }`;
    const [message, other] = await listMessages("unspecialized-generic", source);
    expect(other).toBeUndefined();
    expect(message).toMatch(/^Log\.write\(_:\) runs unspecialized for .*called through a table/);
    expect(message.match(/<Key.*?Int>/g).toSorted()).toEqual([
      "<Key = String, Value = Int>",
      "<Key = [Bool], Value = Int>",
    ]);
  });

  test("ends on a function that calls itself with ever larger types", async () => {
    const source = `
public protocol Nester { func nest<Value>(_ value: Value, _ depth: Int) -> Int }
public struct Deep: Nester {
  public func nest<Value>(_ value: Value, _ depth: Int) -> Int { depth == 0 ? 0 : nest([value], depth - 1) + 1 }
}
public func run(_ all: [any Nester]) { for one in all { print(one.nest(1, 3)) } }`;
    expect(await listMessages("unspecialized-generic", source)).toEqual([
      expect.stringContaining("for <Value = Int>, <Value = [Int]>, "),
    ]);
  });
});
