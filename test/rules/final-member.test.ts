import { describe, expect, test } from "vitest";
import { advise } from "../../src/index.ts";
import { readText } from "../support/fixtures.ts";
import { hasSwift } from "../support/tools.ts";
import { listSubjects, runExample } from "./example.ts";
import { copyShop } from "./shop.ts";

describe.skipIf(!hasSwift)("final-member", () => {
  test("reports the example on its page", async () => {
    const { actual, expected } = await runExample("final-member");
    expect(actual).toEqual(expected);
  });

  test("does not report a member that a subclass overrides", async () => {
    const source = `
open class Widget { open func paint() {} }
public class Button: Widget { override public func paint() { print("button") } }
public func show(_ widget: Widget) { widget.paint() }`;
    expect(await listSubjects("final-member", source)).toEqual([]);
  });

  test("a mock subclass in the tests leaves only the member to make final", async () => {
    const { directory, options, catalogPath } = copyShop("class Mock: PriceList {}");
    expect((await advise([directory], { ...options, fix: true })).advice).toMatchObject([
      { rule: "final-member", verified: true },
    ]);
    expect(readText(catalogPath)).toContain("public final func price");
  });
});
