import { describe, expect, test } from "vitest";
import { advise, analyze } from "../../src/index.ts";
import { readText } from "../support/fixtures.ts";
import { hasSwift } from "../support/tools.ts";
import { listSubjects, runExample } from "./example.ts";
import { copyShop } from "./shop.ts";

describe.skipIf(!hasSwift)("final-class", () => {
  test("reports the example on its page", async () => {
    const { actual, expected } = await runExample("final-class");
    expect(actual).toEqual(expected);
  });

  test("does not report a class whose only subclass is in an inactive branch", async () => {
    const source = `
open class Counter { open func increment() {} }
#if os(Windows)
class WindowsCounter: Counter {}
#endif
public func tick(_ counter: Counter) { counter.increment() }`;
    expect(await listSubjects("final-class", source)).toEqual([]);
  });

  test("--fix adds the one final that helps", async () => {
    const { directory, options, catalogPath } = copyShop();
    const original = readText(catalogPath);
    expect((await advise([directory], { ...options, fix: true })).measured).toBe("vtable sites 2 → 1");
    expect(readText(catalogPath)).toBe(
      original.replace("public class PriceList", "public final class PriceList"),
    );
    const { calls } = await analyze([directory], { ...options, flags: ["-O"], kinds: ["vtable"] });
    expect(calls.map(({ callee }) => callee)).toEqual(["Discount.apply(to:)"]);
  });
});
