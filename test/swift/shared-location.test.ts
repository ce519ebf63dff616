import { describe, expect, test } from "vitest";
import { analyze, compare } from "../../src/index.ts";
import { invokeCli, getCliJson, createDirectory } from "../support/cli.ts";
import { compareWithComments, getProgramPath, getRecordedPath, VERSIONS } from "../support/fixtures.ts";
import { hasSwift, isInstalled } from "../support/tools.ts";

const SOURCE = getProgramPath("SharedPlace");

function compareSourceCalls({ calls, casts }) {
  const dynamic = [...calls.filter(({ kind }) => kind !== "static"), ...casts];
  return compareWithComments(SOURCE, "written", dynamic, "kind");
}

describe.each(VERSIONS)("SIL recorded from %s", (version) => {
  test.each(["SharedPlace", "SharedPlace.O"])("%s has the calls that were written", async (name) => {
    const { actual, expected } = compareSourceCalls(await analyze([getRecordedPath(name, version)]));
    expect(actual).toEqual(expected);
  });

  test("compare gives each call its own copy", async () => {
    const { sites } = await compare(
      [getRecordedPath("SharedPlace", version), getRecordedPath("SharedPlace.O", version)],
      {
        functions: ["both", "pick"],
      },
    );
    expect(sites.map(({ outcome, copies }) => `${outcome} ${copies.length}`)).toEqual(
      Array(6).fill("dynamic 1"),
    );
  });
});

describe.skipIf(!hasSwift)("with the installed compiler", () => {
  test.each(["-Onone", "-O", "-Osize"])("%s has the calls that were written", async (level) => {
    const { actual, expected } = compareSourceCalls(await analyze([SOURCE], { flags: [level, "-wmo"] }));
    expect(actual).toEqual(expected);
  });

  test("a setter that runs on two paths is one call", async () => {
    const cwd = createDirectory({
      "A.swift":
        "struct S { var p: (Int, Int)? { get { nil } set {} } }\nfunc f(_ s: inout S) { s.p?.0 = 1 }\n",
    });
    expect((await getCliJson(["A.swift"], { cwd })).calls.map(({ callee }) => callee)).toEqual([
      "S.p.getter",
      "S.p.setter",
    ]);
  });

  test("a call that is added beside an identical call fails check, and is introduced in compare", async () => {
    const createSource = (calls) =>
      `open class C { open func at(_ i: Int) -> Int { i } }\npublic func f(_ a: Bool, _ c: C) -> Bool { a && ${calls} > 0 }\n`;
    const cwd = createDirectory({
      "old/A.swift": createSource("c.at(1)"),
      "new/A.swift": createSource("c.at(1) + c.at(2)"),
    });
    await invokeCli(["check", "old/A.swift", "--baseline", "b.json", "--update"], { cwd });
    expect((await invokeCli(["check", "new/A.swift", "--baseline", "b.json"], { cwd })).exitCode).toBe(1);
    for (const side of ["old", "new"])
      await invokeCli(["A.swift", "-O", "--save-sil", "."], { cwd: `${cwd}/${side}` });
    const { summary } = await getCliJson(["compare", "old/A.sil", "new/A.sil"], { cwd });
    expect(summary).toMatchObject({ dynamic: 1, introduced: 1 });
  });
});

test.skipIf(!isInstalled("clang++")).each(["-O0", "-O2"])(
  "a C++ macro's calls are counted separately at %s",
  async (level) => {
    const cwd = createDirectory({
      "a.cpp": `struct A { virtual int f(int); };
#define THREE(a) (a->f(1) + a->f(2) + a->f(3))
int three(A *a) { return THREE(a); }
int unrolled(A *a) { int s = 0; for (int i = 0; i < 4; i++) s += a->f(i); return s; }
int both(A *a) { int s = 0; for (int i = 0; i < 2; i++) s += THREE(a); return s + three(a); }`,
    });
    const { calls } = await getCliJson(["a.cpp", level, "--dynamic"], { cwd });
    expect(calls.map(({ location }) => location.line)).toEqual([3, 3, 3, 4, 5, 5, 5]);
  },
);
