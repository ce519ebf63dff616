import * as fc from "fast-check";
import { expect, test } from "vitest";
import { SilDispatchError } from "../../src/index.ts";
import {
  analyzeText,
  wrapInFunction,
  listCallKinds,
  readText,
  getRecordedPath,
} from "../support/fixtures.ts";

const SAMPLES = [
  getRecordedPath("Messages"),
  getRecordedPath("Kennel", "swift-6.2"),
  getRecordedPath("Indirect"),
].map(readText);
const sample = fc.constantFrom(...SAMPLES);
const assertProperty = (...parts) => fc.assert(fc.property(...parts), { seed: 20, numRuns: 25 });

async function listKinds(sil) {
  const { calls } = await analyzeText(sil, { all: true });
  return calls.map(({ kind, callee, caller }) => `${caller} ${callee} ${kind}`).toSorted();
}

test("renaming values changes no kind", () =>
  assertProperty(sample, fc.stringMatching(/^[a-z_]{0,5}$/), fc.nat(500), async (sil, prefix, offset) => {
    const renamed = sil.replace(/%(\d+)/g, (_, number) => `%${prefix}${Number(number) + offset}`);
    expect(await listKinds(renamed)).toEqual(await listKinds(sil));
  }));

test("reordering the blocks after the entry changes no kind", () =>
  assertProperty(sample, fc.iterator(fc.nat(), { minLength: Infinity }), async (sil, keys) => {
    const shuffled = sil.replace(/^bb1[:(][^]*?(?=^\} \/\/ end)/gm, (blocks) =>
      blocks
        .split(/^(?=bb\d+[:(])/m)
        .map((block) => ({ block, key: keys.next().value }))
        .toSorted((a, b) => a.key - b.key)
        .map(({ block }) => block)
        .join(""),
    );
    expect(await listKinds(shuffled)).toEqual(await listKinds(sil));
  }));

test("comments and unknown instructions change no kind", () => {
  const extra = fc.constantFrom(
    "",
    "",
    "  // %1 = apply %0() }\n",
    "  %novel = novel_op [x] %0 : $Int\n",
    "  novel_effect %0\n",
    "\n",
  );
  return assertProperty(sample, fc.iterator(extra, { minLength: Infinity }), async (sil, extras) => {
    expect(await listKinds(sil.replace(/^ {2}%\d+ = /gm, (start) => extras.next().value + start))).toEqual(
      await listKinds(sil),
    );
  });
});

test("damaged SIL gives a report or a clear error", () => {
  const edit = fc.tuple(
    fc.nat(),
    fc.nat(40),
    fc.string({ unit: fc.constantFrom(...'{}()<>[]"`%@#$:,=\\\n a'.split("")) }),
  );
  return fc.assert(
    fc.property(
      sample,
      fc.array(edit, { maxLength: 200, size: "max" }),
      fc.nat(),
      fc.boolean(),
      async (sil, edits, end, all) => {
        const damaged = edits.reduce((text, [index, length, insert]) => {
          const start = index % text.length;
          return text.slice(0, start) + insert + text.slice(start + length);
        }, sil);
        const outcome = await analyzeText(damaged.slice(0, end % (2 * damaged.length)), { all }).catch(
          (error) => error,
        );
        expect(
          outcome instanceof SilDispatchError || Array.isArray(outcome.calls),
          String(outcome.stack),
        ).toBe(true);
      },
    ),
    { seed: 20, numRuns: 150 },
  );
});

test("a cycle of block arguments, values or scopes terminates", () =>
  assertProperty(fc.integer({ min: 1, max: 3000 }), async (length) => {
    const createCycle = (line) =>
      Array.from({ length }, (_, index) => line(index, (index + 1) % length)).join("\n");
    const call = '%r = apply %v0() : $() -> (), loc "a.swift":1:1, scope 1';
    const scopes = createCycle(
      (position, next) =>
        `sil_scope ${position + 1} { loc "a.swift":1:1 parent ${next + 1} inlined_at ${next + 1} }`,
    );
    const blocks = createCycle(
      (position, next) => `b${position}(%v${position} : $() -> ()):\nbr b${next}(%v${position})`,
    );
    const copies = createCycle((position, next) => `%v${position} = copy_value %v${next}`);
    const addScopes = (body) => wrapInFunction(body).replace("sil @", `${scopes}\nsil @`);
    expect(listCallKinds(await analyzeText(addScopes(`${blocks}\n${call}`), { all: true }))).toEqual([
      "closure",
    ]);
    expect(listCallKinds(await analyzeText(addScopes(`bb0:\n${copies}\n${call}`), { all: true }))).toEqual([
      "unknown",
    ]);
  }));
