import { describe, expect, test } from "vitest";
import { hasSwift } from "../support/tools.ts";
import { listAdvice } from "./advice-messages.ts";
import { applyFixes } from "./edited-program.ts";
import { runExample } from "./example.ts";

describe.skipIf(!hasSwift)("key-path-application", () => {
  test("reports the example on its page", async () => {
    const { actual, expected } = await runExample("key-path-application");
    expect(actual).toEqual(expected);
  });

  test("gives the closures for the literals of one call, and omits a single application", async () => {
    const source = String.raw`
public struct Layout { public var start = 0, size = 0 }
@dynamicMemberLookup public protocol Backed { var layout: Layout { get } }
extension Backed { subscript<Value>(dynamicMember path: KeyPath<Layout, Value>) -> Value { layout[keyPath: path] } }
public struct Segment: Backed { public var layout: Layout }
public func visit(_ body: ((Segment) -> Int, (Segment) -> Int) -> Void) { body(\.start, \.size) }
public func readOnce(_ layout: Layout, _ path: KeyPath<Layout, Int>) -> Int { layout[keyPath: path] }`;
    expect(await listAdvice("key-path-application", source)).toEqual({
      "visit(_:)": { message: expect.stringContaining("{ $0.start } and { $0.size }"), siteCount: 2 },
    });
  });

  test("reports a comparator", async () => {
    const source = String.raw`
import Foundation
public struct Row { public var rank: Int }
public func sortRows(_ rows: [Row]) -> [Row] { rows.sorted(using: KeyPathComparator(\Row.rank)) }`;
    expect(await listAdvice("key-path-application", source)).toEqual({
      "sortRows(_:)": {
        message: expect.stringMatching(/KeyPathComparator<Row>.*sorted\(by:\)/),
        siteCount: 1,
      },
    });
  });

  test("replaces key paths with closures, and keeps a parameter that gets a stored key path", async () => {
    const { text, output, originalOutput } = await applyFixes("key-path-application", "KeyPaths");
    expect(output).toBe(originalOutput);
    for (const expected of [
      'print("größe", segments.map { $0.start })',
      "first: { $0.sizes[0] },\n        second: { $0.name?.count }\n",
      "for start in segments.map({ $0.start }) {",
      "of path: (Element) -> Int)",
      "total += path(row[0])",
      "of: { $0.sizes.count })",
      "layouts.sorted { $0.start > $1.start }",
      "layouts.sorted { ($0.sizes.count, $1.start) < ($1.sizes.count, $0.start) }",
      "func sorted(by key: (Element) -> Int)",
      "_ path: KeyPath<Layout, Int>",
    ])
      expect(text).toContain(expected);
  });
});
