import { describe, expect, test } from "vitest";
import { hasSwift, isInstalled } from "../../support/tools.ts";
import { recordBaselineAndCommit } from "../../support/verdicts.ts";

const FIRST = "{ print(shapes[0].area()) }";
const ALL = "{ for shape in shapes { print(shape.area()) } }";
const declare = (name, body) => `public func ${name}(_ shapes: [any Shape]) ${body}`;
const createSource = ({ global = "", first = "", second = "" }) => ({
  "a.swift": `public protocol Shape { func area() -> Int }
    ${global}
    public struct First { ${first} }
    public struct Second { ${second} }`,
});
const listVerdicts = (results) => results.map(({ passed }) => passed);

describe.skipIf(!hasSwift)("a deleted function and a new one", () => {
  test.each([
    ["free functions", { global: declare("show", FIRST) }, (body) => ({ global: declare("dump", body) })],
    ["methods of one type", { first: declare("show", FIRST) }, (body) => ({ first: declare("dump", body) })],
    ["methods of one name", { first: declare("show", FIRST) }, (body) => ({ second: declare("show", body) })],
  ])("are a rename only if they have the same body: %s", async (_, before, createAfter) => {
    const checkEdit = await recordBaselineAndCommit(createSource(before));
    expect(listVerdicts(await checkEdit(createSource(createAfter(ALL))))).toEqual([false, false]);
    const reformatted = "{\n  // The first only.\n  print( shapes[0].area() )\n}";
    expect(listVerdicts(await checkEdit(createSource(createAfter(reformatted))))).toEqual([true, true]);
  });
});

test.skipIf(!isInstalled("clang++"))(
  "C++ functions are a rename only if they have the same body",
  async () => {
    const createFile = (text) => ({ "a.cpp": `struct Shape { virtual int area(); };\n${text}\n` });
    const checkEdit = await recordBaselineAndCommit(
      createFile("int first(Shape **s) { return s[0]->area() + 1; }"),
      {},
      "a.cpp",
    );
    const unrelated = "int sum(Shape **s) { int t = 0; while (*s) t += (*s++)->area(); return t; }";
    expect(listVerdicts(await checkEdit(createFile(unrelated)))).toEqual([false, false]);
    const renamed = "int head(Shape **all) { return all[0]->area() + 1; }";
    expect(listVerdicts(await checkEdit(createFile(renamed)))).toEqual([true, true]);
  },
);
