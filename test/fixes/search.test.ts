import { describe, expect, test } from "vitest";
import { searchFixes } from "../../src/fixes/search.ts";

/**
 * Searches a model. Each string of `findings` has one letter for each candidate, in order of exposure, and a capital
 * is unsafe. `getSeconds` gives the time of the program with a set of candidates.
 */
async function search(
  findings,
  getSeconds,
  { allowsUnsafe = false, unproven = "", isVisible = () => true, sampleFraction = 0.9 } = {},
) {
  const [applied, outcomes, measured] = [[], {}, []];
  const getKeys = (candidates) => candidates.map(({ key }) => key);
  const { isTruncated } = await searchFixes({
    listFindings: () =>
      findings
        .filter((keys) => !applied.some((key) => keys.includes(key)) && isVisible(keys, applied))
        .map((keys) => ({
          sampleFraction,
          candidates: keys.split("").map((key, exposureRank) => ({
            key,
            exposureRank,
            isAllowed: allowsUnsafe || key === key.toLowerCase(),
          })),
        })),
    hasBudget: () => measured.length < 16,
    async measure(candidates) {
      measured.push(getKeys(candidates).join(""));
      const [secondsBefore, secondsAfter] = [applied, [...applied, ...getKeys(candidates)]].map((keys) =>
        getSeconds((key) => keys.includes(key)),
      );
      const ratio = secondsAfter / secondsBefore;
      const verdict = ratio < 0.97 ? "faster" : ratio > 1.03 ? "slower" : "noise";
      return { timing: { secondsBefore, secondsAfter, verdict } };
    },
    verify: async (candidates) =>
      getKeys(candidates).some((key) => unproven.includes(key)) ? "no proof" : undefined,
    record: ({ key }, { outcome }) => void (outcomes[key] = outcome),
    apply: async (candidates) => void applied.push(...getKeys(candidates)),
  });
  return { applied: applied.join(""), outcomes, measured, isTruncated };
}

describe("the search keeps", () => {
  test.each([
    ["no fix that gains nothing", ["a", "b"], (has) => 10 - 5 * has("a"), "a"],
    ["no fix whose loss a gain hides", ["a", "b"], (has) => 10 - 5 * has("a") + has("b"), "a"],
    ["two fixes that gain only together", ["a", "b", "c"], (has) => (has("a") && has("b") ? 5 : 10), "ab"],
    ["a losing fix that a gain needs", ["a", "b"], (has) => (has("a") ? (has("b") ? 2 : 20) : 10), "ab"],
    [
      "the first of two that lose together",
      ["b", "a"],
      (has) => (has("a") && has("b") ? 9 : 10 - 3 * has("a") - 5 * has("b")),
      "b",
    ],
    ["the faster candidate", ["ab"], (has) => (has("a") ? 5 : has("b") ? 4 : 10), "b"],
    [
      "the candidate that exposes less, within 10%",
      ["ab"],
      (has) => (has("a") ? 5 : has("b") ? 4.6 : 10),
      "a",
    ],
    [
      "a small gain, once a larger one has made it measurable",
      ["a", "b"],
      (has) => 10 - 0.2 * has("a") - 9 * has("b"),
      "ba",
    ],
  ])("%s", async (_, findings, getSeconds, expected) => {
    expect((await search(findings, getSeconds)).applied).toBe(expected);
  });
});

test("a finding that appears only in a later profile is tried", async () => {
  const isVisible = (keys, applied) => keys === "a" || applied.length > 0;
  expect((await search(["b", "a"], (has) => 10 - 5 * has("a") - 2 * has("b"), { isVisible })).applied).toBe(
    "ab",
  );
});

test("a candidate that fails its proof gives way to the next best", async () => {
  const result = await search(["ab"], (has) => (has("a") ? 2 : has("b") ? 5 : 10), { unproven: "a" });
  expect(result).toMatchObject({ applied: "b", outcomes: { a: "failed", b: "kept" } });
});

test("an unsafe candidate is measured once, and applied only if that is allowed", async () => {
  const getSeconds = (has) => (has("B") ? 2 : has("a") ? 5 : 10);
  expect(await search(["aB"], getSeconds)).toMatchObject({
    applied: "a",
    outcomes: { B: "withheld" },
    measured: ["a", "B"],
  });
  expect(await search(["aB"], getSeconds, { allowsUnsafe: true })).toMatchObject({
    applied: "B",
    outcomes: { a: "outranked" },
  });
});

test("a candidate that exposes more is not built once another has removed the whole cost", async () => {
  const getSeconds = (has) => (has("a") || has("b") ? 5 : 10);
  expect(await search(["ab"], getSeconds, { sampleFraction: 0.5 })).toMatchObject({
    applied: "a",
    outcomes: { b: "skipped" },
    measured: ["a"],
  });
  expect(await search(["ab"], getSeconds, { sampleFraction: 0.5, unproven: "a" })).toMatchObject({
    applied: "b",
  });
});

test("the search ends with its budget", async () => {
  const { measured, isTruncated } = await search("abcdefghijklmnopqrstuvwxyz".split(""), () => 1);
  expect({ count: measured.length, isTruncated }).toEqual({ count: 16, isTruncated: true });
});
