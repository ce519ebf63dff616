import { describe, expect, test } from "vitest";
import { hasSwift } from "../support/tools.ts";
import { listMessages, listSubjects, runExample } from "./example.ts";

describe.skipIf(!hasSwift)("large-existential", () => {
  test("reports the example on its page", async () => {
    const { actual, expected } = await runExample("large-existential");
    expect(actual).toEqual(expected);
  });

  test("does not report a value of three words, which is stored inline", async () => {
    const source = `
public protocol Shape {}
public struct Frame: Shape { var x, y, width: Int }

public func fill(_ shapes: inout [any Shape], with frame: Frame, count: Int) {
  for _ in 0..<count {
    shapes.append(frame)
  }
}`;
    expect(await listSubjects("large-existential", source)).toEqual([]);
  });

  test("advises a final class only for a struct of the user's", async () => {
    const source = `
public func wrap(_ values: [Any?], _ points: [(Int, Int, Int, Int)]) -> [Any] {
  var wrapped: [Any] = []
  for value in values { wrapped.append(value as Any) }
  for point in points { wrapped.append(point) }
  return wrapped
}`;
    const messages = await listMessages("large-existential", source);
    expect(messages).toEqual([expect.stringContaining("Unwrap it"), expect.stringContaining("use an enum")]);
    expect(messages.join()).not.toContain("final class");
  });
});
