import * as fc from "fast-check";
import { expect, test } from "vitest";
import { composeChanges, createLocationMapper } from "../../src/source/compose-changes.ts";
import { SourceChange } from "../../src/source/source-change.ts";
import { SwiftSource } from "../../src/source/swift-source.ts";

const steps = fc.array(
  fc.tuple(fc.integer({ min: 1, max: 4 }), fc.nat(3), fc.stringMatching(/^[xy\n]{0,4}$/)),
);

/** Each step skips some characters, and then replaces some. */
function createChange(source, editSteps) {
  let end = -1;
  const edits = editSteps.map(([gap, length, newText]) => {
    const start = end + gap;
    return { source, range: { start, end: (end = start + length) }, newText };
  });
  return new SourceChange(edits.filter(({ range }) => range.end <= source.text.length));
}

test("a composed change gives the text of both changes in turn", async () => {
  await fc.assert(
    fc.property(steps, steps, (firstSteps, secondSteps) => {
      const source = new SwiftSource("a.swift", "abcdefghijklmnop");
      const first = createChange(source, firstSteps);
      const edited = first.sources.length > 0 ? new SwiftSource("a.swift", first.getNewText(source)) : source;
      const second = createChange(edited, secondSteps);
      expect(composeChanges(first, second).combined.getNewText(source)).toBe(second.getNewText(edited));
    }),
    { numRuns: 2000 },
  );
});

test("a location after inserted lines maps to its original line", () => {
  const source = new SwiftSource("a.swift", "one\ntwo\n");
  const mapLocation = createLocationMapper(
    new SourceChange([{ source, range: { start: 4, end: 4 }, newText: "new\n" }]),
  );
  expect([1, 2, 3].map((line) => mapLocation({ file: "a.swift", line, column: 2 }))).toMatchObject([
    { line: 1, column: 2 },
    { line: 2, column: 1 },
    { line: 2, column: 2 },
  ]);
});
