import { describe, expect, test } from "vitest";
import { hasSwift } from "../support/tools.ts";
import { listAdvice } from "./advice-messages.ts";
import { applyFixes } from "./edited-program.ts";
import { runExample } from "./example.ts";

describe.skipIf(!hasSwift)("erased-sequence", () => {
  test("reports the example on its page", async () => {
    const { actual, expected } = await runExample("erased-sequence");
    expect(actual).toEqual(expected);
  });

  test("names the declaration to change, and omits a single use", async () => {
    const source = `
public struct Feed { public var items: AnyCollection<Int> }
@inline(never) public func makeCursor() -> AnyIterator<Int> { AnyIterator((0..<9).makeIterator()) }
@inline(never) public func printAll(_ numbers: AnySequence<Int>) { for number in numbers { print(number) } }
public func printRange() { printAll(AnySequence(0..<9)) }
public func printFeed(_ feed: Feed) { for item in feed.items { print(item) } }
public func drain() { let cursor = makeCursor(); while let number = cursor.next() { print(number) } }
public func drainAgain() { for number in makeCursor() { print(number) } }
public func getFirst(_ cursor: AnyIterator<Int>) -> Int? { cursor.next() }`;
    expect(await listAdvice("erased-sequence", source)).toEqual({
      "makeCursor()": {
        message: expect.stringContaining("Make makeCursor() return the concrete iterator"),
        siteCount: 2,
      },
      "printAll(_:)": {
        message: expect.stringMatching(/made in printRange\(\).*the parameter numbers as `some Sequence/),
        siteCount: 2,
      },
      "Feed.items": { message: expect.stringContaining("in place of AnyCollection"), siteCount: 2 },
    });
  });

  test("replaces erased types with the file's line breaks, and keeps a result that has several forms", async () => {
    const { text, output, originalOutput } = await applyFixes("erased-sequence", "Erasure", "\r\n");
    expect(output).toBe(originalOutput);
    for (const expected of [
      "public func makeIterator() -> Cursor { Cursor(value: 3) }",
      "  public struct Cursor: IteratorProtocol {",
      "    public mutating func next() -> Int? { value -= 1",
      "typealias Iterator = Cursor\r\n",
      "  struct Iterator: IteratorProtocol {\r\n    let base: Ring\r\n    var index: Int\r\n",
      "      return base.items[index]\r\n    }\r\n  }\r\n",
      "  public struct Iterator: IteratorProtocol {",
      "$0.value * scale + base.offset",
      "Iterator(base: self, scale: scale, link: head)",
      "  }\r\n\r\n  /// Visits each link.",
      "SquaresIterator(limit: limit, root: 0)",
      "var evenRows: some Collection<Int> {\r\n    rows.lazy",
      "sequence(state: (current: 1, next: 2 as Int)) { state in\r\n    defer",
      "guard count > 0 else { return 0..<0 }",
      "var cursor = makeCursor()",
      "printAll(_ numbers: some Sequence<Int>)",
      "printAll(table.rows.reversed())",
      "listMixed(_ isEmpty: Bool) -> AnySequence<Int>",
    ])
      expect(text).toContain(expected);
  });
});
