import { describe, expect, test } from "vitest";
import { hasSwift } from "../support/tools.ts";
import { listAdvice } from "./advice-messages.ts";
import { applyFixes } from "./edited-program.ts";
import { runExample } from "./example.ts";

describe.skipIf(!hasSwift)("reflection", () => {
  test("reports the example on its page", async () => {
    const { actual, expected } = await runExample("reflection");
    expect(actual).toEqual(expected);
  });

  test("reports a Mirror with its children, and omits a single call and a direct description", async () => {
    const source = `
public func printLabels(_ value: Any) { for child in Mirror(reflecting: value).children { print(child.label ?? "") } }
public func describeOnce(_ value: Any) -> String { String(describing: value) }
public func printNumbers(_ numbers: [Int]) { for number in numbers { print(String(describing: number)) } }`;
    expect(await listAdvice("reflection", source)).toEqual({
      // The initializer, and the loop's makeIterator() and next().
      "printLabels(_:)": { message: expect.stringContaining("protocol requirement"), siteCount: 3 },
    });
  });

  test("interpolates a type, and leaves a value", async () => {
    const { text, output, originalOutput } = await applyFixes("reflection", "TypeNames");
    expect(output).toBe(originalOutput);
    for (const expected of [
      '{ "\\(Value.self)" }',
      'print("größe", "\\(type(of: node))".count',
      'print("<\\(type)>")',
      'print("\\(Swift.type(of: value))")',
      'types.map { "\\($0)" }',
      "print(String(describing: value))",
    ])
      expect(text).toContain(expected);
  });
});
