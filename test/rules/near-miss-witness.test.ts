import { describe, expect, test } from "vitest";
import { hasSwift } from "../support/tools.ts";
import { listSubjects, runExample } from "./example.ts";

describe.skipIf(!hasSwift)("near-miss-witness", () => {
  test("reports the example on its page", async () => {
    const { actual, expected } = await runExample("near-miss-witness");
    expect(actual).toEqual(expected);
  });

  test("does not report a member with the requirement's type", async () => {
    const source = `
protocol Screen { var title: String? { get } }
extension Screen {
  var title: String? { nil }
}
struct Inbox: Screen {
  let title: String? = "Inbox"
}`;
    expect(await listSubjects("near-miss-witness", source)).toEqual([]);
  });
});
