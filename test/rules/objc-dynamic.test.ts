import { describe, expect, test } from "vitest";
import { hasSwift } from "../support/tools.ts";
import { listSubjects, runExample } from "./example.ts";

describe.skipIf(!hasSwift)("objc-dynamic", () => {
  test("reports the example on its page", async () => {
    const { actual, expected } = await runExample("objc-dynamic");
    expect(actual).toEqual(expected);
  });

  test("does not report an @objc method that is not dynamic", async () => {
    const source = `
import Foundation

public class Model: NSObject {
  @objc public func refresh() {}
}
public func update(_ model: Model) { model.refresh() }`;
    expect(await listSubjects("objc-dynamic", source)).toEqual([]);
  });
});
