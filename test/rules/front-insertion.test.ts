import { expect, test } from "vitest";
import { findFrontInsertion, reverseFrontInsertions } from "../../src/source/front-insertions.ts";
import { SourceChange } from "../../src/source/source-change.ts";
import { SwiftSource } from "../../src/source/swift-source.ts";
import { canSample, hasSwift } from "../support/tools.ts";
import { runExample } from "./example.ts";

test.skipIf(!hasSwift || !canSample)("front-insertion reports the example on its page", async () => {
  const { actual, expected } = await runExample("front-insertion", { run: "Example" });
  expect(actual).toEqual(expected);
});

/** Returns the lines of a function's `body` after the fix, or undefined if there is none. */
function fixBody(...body) {
  const source = new SwiftSource("a.swift", `func f() {\n${body.join("\n")}\n}`);
  const index = findFrontInsertion(source, 2 + body.findIndex((line) => line.includes(".insert(")));
  const edits = reverseFrontInsertions(source, index);
  return edits && new SourceChange(edits).getNewText(source).split("\n").slice(1, -1);
}

test("an array that starts empty is reversed once, after the outermost loop", () => {
  expect(fixBody("var a = [Int]()", "for x in xs { while p() { a.insert(g(x, 1), at: 0) } }")).toEqual([
    "var a = [Int]()",
    "for x in xs { while p() { a.append(g(x, 1)) } }",
    "a.reverse()",
  ]);
});

test("an array with elements is reversed before the loop too", () => {
  expect(fixBody("var a = [1, 2]", "for x in xs { a.insert(x, at: 0) }")).toEqual([
    "var a = [1, 2]",
    "a.reverse()",
    "for x in xs { a.append(x) }",
    "a.reverse()",
  ]);
});

test.each([
  ["is read in the loop", "for x in xs { a.insert(x + a[0], at: 0) }"],
  ["is returned from the loop", "for x in xs { a.insert(x, at: 0); if x > 1 { return a } }"],
  ["is a property", "for x in xs { self.a.insert(x, at: 0) }"],
  ["is in a loop that can throw", "for x in xs { a.insert(try g(x), at: 0) }"],
  ["is in a loop with a labeled jump", "for x in xs { a.insert(x, at: 0); if x > 1 { break outer } }"],
  ["is in no loop", "a.insert(1, at: 0)"],
])("there is no fix if the array %s", (_, statement) => {
  expect(fixBody("var a = [1]", statement)).toBeUndefined();
});
