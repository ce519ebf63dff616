import { describe, expect, test } from "vitest";
import { hasSwift } from "../support/tools.ts";
import { listSubjects, runExample } from "./example.ts";

describe.skipIf(!hasSwift)("unreachable-witness", () => {
  test("reports the example on its page", async () => {
    const { actual, expected } = await runExample("unreachable-witness");
    expect(actual).toEqual(expected);
  });

  test("does not report an override of the superclass's witness", async () => {
    const source = `
protocol Greeter { func greet() -> String }
extension Greeter {
  func greet() -> String { "hello" }
}
class Person: Greeter { func greet() -> String { "hi" } }
class Pirate: Person {
  override func greet() -> String { "ahoy" }
}`;
    expect(await listSubjects("unreachable-witness", source)).toEqual([]);
  });
});
