import { describe, expect, test } from "vitest";
import { canSample, hasSwift } from "../support/tools.ts";
import { runExample } from "./example.ts";

describe.skipIf(!hasSwift || !canSample)("bridging-cast", () => {
  test("reports the example on its page", async () => {
    const { actual, expected } = await runExample("bridging-cast", { run: "Example" });
    expect(actual).toEqual(expected);
  });
});
