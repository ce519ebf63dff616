import { describe, expect, test } from "vitest";
import { hasSwift } from "../support/tools.ts";
import { listSubjects, runExample } from "./example.ts";

describe.skipIf(!hasSwift)("shadowed-extension-method", () => {
  test("reports the example on its page", async () => {
    const { actual, expected } = await runExample("shadowed-extension-method");
    expect(actual).toEqual(expected);
  });

  test("does not report a method that is a requirement", async () => {
    const source = `
protocol Greeter { func greet() -> String }
extension Greeter {
  func greet() -> String { "hello" }
}
struct Pirate: Greeter {
  func greet() -> String { "ahoy" }
}

func welcome(_ greeter: any Greeter) -> String {
  greeter.greet()
}`;
    expect(await listSubjects("shadowed-extension-method", source)).toEqual([]);
  });
});
