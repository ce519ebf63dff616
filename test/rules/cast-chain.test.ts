import { describe, expect, test } from "vitest";
import { hasSwift } from "../support/tools.ts";
import { listSubjects, runExample } from "./example.ts";

describe.skipIf(!hasSwift)("cast-chain", () => {
  test("reports the example on its page", async () => {
    const { actual, expected } = await runExample("cast-chain");
    expect(actual).toEqual(expected);
  });

  test("does not report casts to two types, or casts of an error", async () => {
    const source = `
public func isNumber(_ value: Any) -> Bool { value is Int || value is Double }
public struct A: Error {}
public struct B: Error {}
public struct C: Error {}
public func rank(_ error: any Error) -> Int {
  switch error {
  case is A: 1
  case is B: 2
  case is C: 3
  default: 0
  }
}`;
    expect(await listSubjects("cast-chain", source)).toEqual([]);
  });

  test("follows a variable or a property into the operands of || and &&", async () => {
    const source = `
public func isScalar(_ value: Any) -> Bool { value is Bool || value is Float || value is String }
public func isOther(_ value: Any?) -> Bool { !(value is Bool) && !(value is Float) && !(value is String) }
public func isMixed(_ a: Any, _ b: Any) -> Bool { a is Bool || b is Float || a is String }
open class Cell {
  public var value: Any = 1, other: Any = 2
  public func isScalar() -> Bool { value is Bool || value is Float || value is String }
  public func isMixed() -> Bool { value is Bool || other is Float || value is String }
}`;
    expect(await listSubjects("cast-chain", source)).toEqual([
      "isScalar(_:)",
      "isOther(_:)",
      "Cell.isScalar()",
    ]);
  });
});
