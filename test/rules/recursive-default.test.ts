import { describe, expect, test } from "vitest";
import { hasSwift } from "../support/tools.ts";
import { listSubjects, runExample } from "./example.ts";

describe.skipIf(!hasSwift)("recursive-default", () => {
  test("reports the example on its page", async () => {
    const { actual, expected } = await runExample("recursive-default");
    expect(actual).toEqual(expected);
  });

  test("does not report a type that implements one requirement of the cycle", async () => {
    const source = `
protocol Sized {
  var count: Int { get }
  var isEmpty: Bool { get }
}
extension Sized {
  var count: Int { isEmpty ? 0 : 1 }
  var isEmpty: Bool { count == 0 }
}
struct Bag: Sized { var count: Int }`;
    expect(await listSubjects("recursive-default", source)).toEqual([]);
  });
});
