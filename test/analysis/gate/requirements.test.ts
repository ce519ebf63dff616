import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { check } from "../../../src/index.ts";
import { findRequirementComments } from "../../../src/source/requirement-comments.ts";
import { createDirectory, invokeCli, listSchemaErrors } from "../../support/cli.ts";
import { readText } from "../../support/fixtures.ts";
import { hasSwift, isInstalled } from "../../support/tools.ts";
import { recordBaselineAndCommit } from "../../support/verdicts.ts";

const FIXTURE = "fixtures/gate/Requirements.swift";
const REQUIRE = "// sil-dispatch: require static";

test.each([
  ["a.swift", `${REQUIRE}\n/// Text.\n@inline(never)\nfunc f() {}`, undefined],
  ["a.swift", `@inline(never)\n${REQUIRE}: audio thread\npublic func f() {}`, undefined],
  ["a.swift", `var x: Int {\n${REQUIRE}\nmutating get { 1 }\n}`, undefined],
  ["a.swift", `${REQUIRE}\nstruct S { func f() {} }`, "no-function"],
  ["a.swift", `${REQUIRE}\nvar x = { 1 }`, "no-function"],
  ["a.swift", `protocol P {\n${REQUIRE}\nfunc f()\nvar x: Int { get }\n}`, "no-function"],
  ["a.swift", `func f() {\n${REQUIRE}\nfor x in xs { g() }\n}`, "no-function"],
  ["a.swift", `func f() {}  ${REQUIRE}\nfunc g() {}`, "no-function"],
  ["a.swift", `func f() {}\n${REQUIRE}`, "no-function"],
  ["a.swift", "// sil-dispatch: require statik\nfunc f() {}", "misspelled"],
  ["a.swift", "// sil-dispatch: requires static\nfunc f() {}", "misspelled"],
  ["a.swift", "// sil-dispatch: reuqire static\nfunc f() {}", "misspelled"],
  ["a.cpp", `${REQUIRE}\ntemplate <class T>\nint f(T x) { return 1; }`, undefined],
  ["a.cpp", `${REQUIRE}\nint f(int x);\nint g() { return 1; }`, "no-function"],
  ["a.cpp", `${REQUIRE}\nstruct S { int f() { return 1; } };`, "no-function"],
])("the comment in %s %j has the error %s", (file, text, expectedError) => {
  expect(findRequirementComments(file, text).map(({ error }) => error)).toEqual([expectedError]);
});

describe.skipIf(!hasSwift)("require static", () => {
  test.each([[[]], [["-Onone"]]])("is checked in the optimized build, with the flags %j", async (flags) => {
    const expected = readText(FIXTURE)
      .split("\n")
      .flatMap((text, index) => (text.includes(REQUIRE) ? [[index + 1, text.endsWith("(passes)")]] : []));
    const result = await check([FIXTURE], { flags });
    const { passed, requirements } = result;
    expect(requirements.map((requirement) => [requirement.location.line, requirement.passed])).toEqual(
      expected,
    );
    expect(passed).toBe(false);
    expect(requirements[0].sites).toMatchObject([
      { kind: "witness", path: ["Mixer.render()", "runEffect(_:)"] },
    ]);
    expect(
      requirements.find((requirement) => requirement.function === "callsUnseenCode()").opaqueCalls,
    ).toMatchObject([{ kind: "external", callee: "external_function" }]);
    expect(listSchemaErrors("check", result)).toEqual([]);
  });

  test.each(["text", "github", "xcode", "sarif", "markdown", "html"])(
    "%s has the call chain",
    async (format) => {
      const { stdout, exitCode } = await invokeCli(["check", FIXTURE, "--format", format]);
      expect(exitCode).toBe(1);
      expect(stdout).toMatch(/Mixer\.render\(\) → runEffect/);
    },
  );

  test("a function without code, and a comment above no function, give no verdict", async () => {
    const source = `${REQUIRE}\nfunc unused() {}\n${REQUIRE}\npublic struct S {}\n`;
    await expect(check([createDirectory({ "a.swift": source })], {})).rejects.toThrow(
      /a.swift:1: .* has no code[^]*a.swift:3: .* is not on a line of its own above a function/,
    );
  });

  test("a pass names the calls that were not followed, and the branches that were not compiled", async () => {
    const source = `@_silgen_name("other") func other()\n${REQUIRE}\npublic func run() { other() }\n#if NEVER\n${REQUIRE}\npublic func unbuilt() {}\n#endif\n`;
    const { stdout, exitCode } = await invokeCli(["check", "a.swift"], {
      cwd: createDirectory({ "a.swift": source }),
    });
    expect(exitCode).toBe(0);
    expect(stdout).toMatch(/a.swift:5: .* was not checked[^]*Passed: .* 1 call could not be followed/);
  });

  test("--from selects what a limit counts, and alone is a requirement", async () => {
    const cwd = createDirectory({ "a.swift": readText(FIXTURE).replaceAll(REQUIRE, "//") });
    const checkFrom = (from: string, options = {}) => check([join(cwd, "a.swift")], { from, ...options });
    expect(await checkFrom("Mixer.render", { max: { dynamic: 0, cast: 0 } })).toMatchObject({
      passed: false,
      requirements: [],
      limits: [{ count: 1, sites: [{ path: ["Mixer.render()", "runEffect(_:)"] }] }, { count: 0 }],
    });
    expect((await checkFrom("Mixer.notify")).passed).toBe(false);
    expect((await checkFrom("usesCollections")).passed).toBe(true);
  });

  test("--from selects the regressions", async () => {
    const createFile = (body: string) => ({
      "a.swift": `public protocol Sink { func emit() }
        @inline(never) func helper(_ s: any Sink) { ${body} }
        public func hot(_ s: any Sink) { helper(s) }
        public func cold() { print(1) }`,
    });
    const checkEdit = await recordBaselineAndCommit(createFile("print(0)"));
    for (const [from, isPassExpected] of [
      ["hot", false],
      ["cold", true],
    ] as const) {
      const results = await checkEdit(createFile("for _ in 0..<CommandLine.argc { s.emit() }"), { from });
      expect(results.map(({ passed }) => passed)).toEqual([isPassExpected, isPassExpected]);
    }
  });
});

test.skipIf(!isInstalled("clang++"))(
  "require static checks C++ functions, those of a header included",
  async () => {
    const cwd = createDirectory({
      "a.h": `${REQUIRE}\ninline int twice(int x) { return x * 2; }\n`,
      "a.cpp": `#include "a.h"
struct Shape { virtual int area(); };
static int measure(Shape *shape) { return shape->area(); }
${REQUIRE}
int render(Shape *shape) { return twice(measure(shape)); }
`,
    });
    const { requirements } = await check([join(cwd, "a.cpp")], {});
    expect(requirements.map(({ passed, sites }) => [passed, sites.map(({ path }) => path.length)])).toEqual([
      [false, [2]],
      [true, []],
    ]);
  },
);
