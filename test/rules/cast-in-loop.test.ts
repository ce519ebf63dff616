import { describe, expect, test } from "vitest";
import { hasSwift } from "../support/tools.ts";
import { listMessages, listSubjects, runExample } from "./example.ts";
import { proveCandidates } from "./prove-candidates.ts";

describe.skipIf(!hasSwift)("cast-in-loop", () => {
  test("reports the example on its page", async () => {
    const { actual, expected } = await runExample("cast-in-loop");
    expect(actual).toEqual(expected);
  });

  test("does not report a conformance cast outside a loop, or a cast to a concrete type in a loop", async () => {
    const source = `
public protocol Named {}
public func run(_ values: [Any]) {
  if values[0] is any Named { print(0) }
  for value in values where value is Int { print(1) }
}`;
    expect(await listSubjects("cast-in-loop", source)).toEqual([]);
  });

  test("advises one cast outside the loop only for a value that does not change in it", async () => {
    const source = `
public protocol Named {}
public struct Entry { let value: Any }
public final class Cell { let fixed: Any = 1; var changing: Any = 2; var computed: Any { Int.random(in: 0..<9) } }
public func run(_ entry: Entry, _ cell: Cell, _ values: [Any], _ shared: inout Any, _ optional: Any?) {
  for outer in values {
    if entry.value is any Named { print(0) }
    if cell.fixed is any Named { print(1) }
    if optional is any Named { print(2) }
    for _ in values { if outer is any Named { print(3) } }
    if outer is any Named { print(4) }
    if cell.changing is any Named { cell.changing = 5 }
    if cell.computed is any Named { print(6) }
    if shared is any Named { shared = 7 }
  }
}`;
    const messages = await listMessages("cast-in-loop", source);
    expect(messages.map((message) => message.includes("cast once outside the loop"))).toEqual([
      ...Array(4).fill(true),
      ...Array(4).fill(false),
    ]);
  });

  test("moves a cast out of its loops, and keeps a forced cast from trapping in an empty loop", async () => {
    const source = `
public protocol Named { var id: Int { get } }
public final class Cell {
  let value: Any = 1
  public func tested(_ count: Int) {
    for _ in 0..<count { if value is any Named { print(0) } }
  }
}
public func nested(_ value: Any, _ rows: [[Int]]) {
  outer: for row in rows {
    for _ in row {
      guard let named = value as? any Named else { continue outer }
      print(named.id)
    }
  }
}
public func forced(_ value: Any, _ count: Int) {
  for _ in 0..<count { print((value as! any Named).id) }
}
public func array(_ value: [Any], _ count: Int) {
  for _ in 0..<count { if let numbers = value as? [Int] { print(numbers.count) } }
}
public func optional(_ value: Any?, _ count: Int) {
  for _ in 0..<count { if let numbers = value as? [Int] { print(numbers.count) } }
}
public func rebound(_ value: Any, _ other: Any, _ count: Int) {
  for _ in 0..<count { let value = other; if value is any Named { print(1) } }
}`;
    expect(await proveCandidates("cast-in-loop", source)).toEqual({
      "Cell.tested(_:)": [
        "let valueIsNamed = value is any Named",
        "for _ in 0..<count { if valueIsNamed { print(0) } }",
      ],
      "nested(_:_:)": [
        "let valueAsNamed = value as? any Named",
        "guard let named = valueAsNamed else { continue outer }",
      ],
      "forced(_:_:)": [
        "lazy var valueAsNamed = value as! any Named",
        "for _ in 0..<count { print(valueAsNamed.id) }",
      ],
      "array(_:_:)": [
        "let valueAsArray = value as? [Int]",
        "for _ in 0..<count { if let numbers = valueAsArray { print(numbers.count) } }",
      ],
      "optional(_:_:)": [
        "let valueAsArray = value as? [Int]",
        "for _ in 0..<count { if let numbers = valueAsArray { print(numbers.count) } }",
      ],
      "rebound(_:_:_:)": "no candidate",
    });
  });
});
