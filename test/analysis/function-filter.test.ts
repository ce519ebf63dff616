import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { check } from "../../src/index.ts";
import { createDirectory } from "../support/cli.ts";
import { hasSwift, isInstalled } from "../support/tools.ts";
import { listRegressions, recordBaselineAndCommit } from "../support/verdicts.ts";

const PROTOCOL = "public protocol P { func f() -> Int }\n";
const FILTER = { functions: ["render"] };

async function countDynamicSites(name, source) {
  const file = join(createDirectory({ [name]: source }), name);
  return (await check([file], { ...FILTER, max: { dynamic: 0 } })).limits[0].count;
}

describe.skipIf(!hasSwift)("--function selects the sites in the optimized body", () => {
  test.each([
    [
      "through several levels",
      1,
      `func inner(_ p: any P) -> Int { p.f() }
       func outer(_ p: any P) -> Int { inner(p) &+ 1 }
       public func render(_ p: any P) -> Int { outer(p) &* 2 }`,
    ],
    [
      "of a function that is only inlined",
      1,
      `func inner<T>(_ p: any P, _ value: T) -> Int { p.f() }
       @inline(__always) private func render(_ p: any P) -> Int { inner(p, 1) &* 2 }
       public func run(_ p: any P) -> Int { render(p) &+ 1 }`,
    ],
    [
      "with the closure of an inlined helper",
      1,
      `public var pending: () -> Int = { 0 }
       @inline(__always) func schedule(_ p: any P) { pending = { p.f() } }
       public func render(_ p: any P) { schedule(p) }`,
    ],
    [
      "and not those of a function that it calls",
      0,
      `@inline(never) func inner(_ p: any P) -> Int { p.f() }
       public func render(_ p: any P) -> Int { inner(p) &* 2 }`,
    ],
  ])("%s", async (_, expected, source) => {
    expect(await countDynamicSites("a.swift", PROTOCOL + source)).toBe(expected);
  });

  test.each([
    ["a filtered", FILTER],
    ["an unfiltered", {}],
  ])("for %s baseline and for a commit", async (_, recordedOptions) => {
    const source = `${PROTOCOL}@inline(__always) public func sample(_ p: any P) -> Int { p.f() }
      @inline(__always) public func other(_ p: any P) -> Int { p.f() &+ 2 }
      public func render(_ p: any P, _ q: any P) -> Int { other(p) &+ 1 }`;
    const checkEdit = await recordBaselineAndCommit({ "a.swift": source }, recordedOptions);
    for (const result of await checkEdit({}, FILTER))
      expect(result).toMatchObject({ passed: true, judged: 1, improvements: [] });
    for (const result of await checkEdit({ "a.swift": source.replace("&+ 1", "&+ sample(q)") }, FILTER))
      expect(listRegressions(result)).toEqual(["witness P.f()"]);
  });
});

test.skipIf(!isInstalled("clang++"))("--function selects the inlined calls of C++", async () => {
  const source = `struct P { virtual int f(); };
    static int inner(P *p) { return p->f() + 1; }
    static int render(P *p) { return inner(p); }
    int run(P *p) { return render(p) * 2; }`;
  expect(await countDynamicSites("a.cpp", source)).toBe(1);
});
