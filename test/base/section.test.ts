import { deserialize, serialize } from "node:v8";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { encodeSection, readSection } from "../../src/base/section.ts";

/** Encodes `value`, serializes the section as the cache does, and decodes it. */
const runRoundTrip = (value) => readSection(deserialize(serialize(encodeSection({ value }))));

test.for<[string, unknown]>([
  ["primitives", [undefined, null, true, false, "", "1", 1, 1n, "é😀\0"]],
  ["integers around the inline limit", [0, 2 ** 28 - 1, 2 ** 28, 2 ** 29, 2 ** 32, -1]],
  ["other numbers", [0.5, Number.NaN, Infinity, Number.MAX_SAFE_INTEGER]],
  ["empty collections", [{}, [], new Map(), new Set()]],
  ["an undefined field and a missing one", [{ line: undefined }, {}]],
  [
    "a map with array keys and values",
    new Map([
      [
        [1, [2]],
        [[3], new Set([{ line: 4 }])],
      ],
    ]),
  ],
  ["keys with a comma, and an empty key", [{ "a,b": 1 }, { a: 2, b: 3 }, { "": 4 }, {}]],
])("a round trip preserves %s", ([, value]) => {
  expect(runRoundTrip(value)).toStrictEqual(value);
});

test("a round trip preserves the order of fields, map keys and set elements", () => {
  const keys = ["b", "a"];
  const [first, second, map, set] = runRoundTrip([
    { a: 1, b: 2 },
    { b: 1, a: 2 },
    new Map(keys.map((key) => [key, 0])),
    new Set(keys),
  ]);
  expect(Object.keys(first)).toEqual(["a", "b"]);
  expect([Object.keys(second), [...map.keys()], [...set]]).toEqual([keys, keys, keys]);
});

test("a round trip preserves any tree of objects, arrays, maps and sets", async () => {
  const { tree } = fc.letrec((tie) => ({
    tree: fc.oneof(
      { maxDepth: 3 },
      fc.oneof(fc.string(), fc.integer(), fc.constantFrom(true, null, undefined, 0.5)),
      fc.array(tie("tree"), { maxLength: 4 }),
      fc.array(tie("tree"), { maxLength: 4 }).map((elements) => new Set(elements)),
      fc.array(fc.tuple(fc.string(), tie("tree")), { maxLength: 4 }).map((entries) => new Map(entries)),
      fc.array(fc.tuple(fc.string(), tie("tree")), { maxLength: 4 }).map(Object.fromEntries),
    ),
  }));
  await fc.assert(
    fc.property(tree, (value) => {
      expect(runRoundTrip(value)).toEqual(value);
    }),
  );
});

test("a repeated string is stored once", () => {
  const symbol = "$s3App5startyyF";
  const { bytes } = encodeSection({ value: Array.from({ length: 100 }, () => ({ symbol })) });
  expect(Buffer.from(bytes).toString("latin1").split(symbol)).toHaveLength(2);
});

test("a section that is not encoded returns its own value", () => {
  const value = { line: 1 };
  expect(readSection({ value })).toBe(value);
});

test("bytes are not decoded until the section is read", () => {
  const invalidSection = { bytes: Uint8Array.of(1, 2, 3) };
  expect(encodeSection(invalidSection)).toBe(invalidSection);
  expect(() => readSection(invalidSection)).toThrow(/deserialize/);
});

test("a section is decoded once", () => {
  const section = encodeSection({ value: { line: 1 } });
  expect(readSection(section)).toBe(readSection(section));
});
