import { mkdirSync, readdirSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { applyPatch } from "diff";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { writeAllOrNone } from "../../src/base/write-atomically.ts";
import { OverlappingEditsError, SourceChange } from "../../src/source/source-change.ts";
import { SwiftSource } from "../../src/source/swift-source.ts";
import { createUnifiedDiff } from "../../src/source/unified-diff.ts";
import { writeChange } from "../../src/source/write-change.ts";
import { createDirectory } from "../support/cli.ts";
import { readText } from "../support/fixtures.ts";

const createEdit = (source, start, end, newText) => ({ source, range: { start, end }, newText });

test("edits span lines, and identical edits count once", () => {
  const source = new SwiftSource("A.swift", "one\ntwo\nthree\n");
  const edits = [
    createEdit(source, 2, 9, "\n"),
    createEdit(source, 0, 0, "final "),
    createEdit(source, 0, 0, "@a "),
  ];
  expect(new SourceChange([...edits, ...edits]).getNewText(source)).toBe("@a final on\nhree\n");
});

test.each([
  [2, 6],
  [2, 2],
  [0, 4],
])("an edit from %i to %i overlaps one from 0 to 4", (start, end) => {
  const source = new SwiftSource("A.swift", "0123456789");
  expect(
    () => new SourceChange([createEdit(source, 0, 4, "a"), createEdit(source, start, end, "b")]),
  ).toThrow(OverlappingEditsError);
});

test("the patch of any change gives its new text", async () => {
  const file = join(createDirectory({ "A.swift": "" }), "A.swift");
  const createText = (maxLength) =>
    fc
      .array(fc.constantFrom("a", "b", "\n", "c\n"), { maxLength, size: "max" })
      .map((parts) => parts.join(""));
  const editLists = fc.array(fc.tuple(fc.nat(40), fc.nat(6), createText(4)), { minLength: 1, maxLength: 4 });
  await fc.assert(
    fc.property(createText(120), editLists, (text, steps) => {
      const source = new SwiftSource(file, `x${text}`);
      let offset = 0;
      const advance = (count) => (offset = Math.min(source.text.length, offset + count));
      const change = new SourceChange(
        steps.map(([gap, length, newText]) => createEdit(source, advance(gap), advance(length), newText)),
      );
      expect(
        applyPatch(
          source.text,
          createUnifiedDiff(change, (file) => file),
        ),
      ).toBe(change.getNewText(source));
    }),
  );
});

test.each([0, 1, 2])("no file changes if file %i cannot be replaced", async (failingIndex) => {
  const names = ["A.swift", "B.swift", "C.swift"];
  const directory = createDirectory(Object.fromEntries(names.map((name) => [name, "old"])));
  const paths = names.map((name) => join(directory, name));
  // The temporary file can be written, and the rename over a directory fails.
  rmSync(paths[failingIndex]);
  mkdirSync(paths[failingIndex]);
  const files = paths.map((path) => ({ path, oldText: "old", newText: "new" }));
  await expect(writeAllOrNone(files)).rejects.toThrow(`Cannot write ${paths[failingIndex]}`);
  expect(paths.toSpliced(failingIndex, 1).map((path) => readText(path))).toEqual(["old", "old"]);
  expect(readdirSync(directory)).toEqual(names);
});

test("edits through two links to one file are both written", async () => {
  const directory = createDirectory({ "A.swift": "ab" });
  symlinkSync("A.swift", join(directory, "B.swift"));
  const [first, second] = ["A.swift", "B.swift"].map((name) => new SwiftSource(join(directory, name), "ab"));
  await writeChange(
    new SourceChange([createEdit(first, 0, 1, "1"), createEdit(second, 1, 2, "2")]),
    Infinity,
  );
  expect(readText(first.file)).toBe("12");
});
