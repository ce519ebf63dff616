import { describe, expect, test } from "vitest";
import { hasSwift } from "../support/tools.ts";
import { listSubjects, runExample } from "./example.ts";

describe.skipIf(!hasSwift)("overridden-default-argument", () => {
  test("reports the example on its page", async () => {
    const { actual, expected } = await runExample("overridden-default-argument");
    expect(actual).toEqual(expected);
  });

  test("does not report equal defaults that are spelled differently", async () => {
    const source = `
class Courier { func quote(days: Int = 1000) -> Int { days } }
class Express: Courier { override func quote(days: Int = 1_000) -> Int { -days } }`;
    expect(await listSubjects("overridden-default-argument", source)).toEqual([]);
  });
});
