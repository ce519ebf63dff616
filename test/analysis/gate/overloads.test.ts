import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { BodyHasher } from "../../../src/analysis/gate/body-hash.ts";
import { check } from "../../../src/index.ts";
import { createDirectory, listSchemaErrors } from "../../support/cli.ts";
import { readText } from "../../support/fixtures.ts";
import { hasSwift, isInstalled } from "../../support/tools.ts";
import { recordBaselineAndCommit } from "../../support/verdicts.ts";

type Files = Record<string, string>;

const BASE_CLASS = "open class B { open func f() -> Int { 1 } }";
const createFile = (...lines: string[]): Files => ({ "a.swift": [BASE_CLASS, ...lines].join("\n") });
const declareEncode = (type: string, body: string): string =>
  `public func encode(_ s: ${type}, _ b: B) -> Int { ${body} }`;
const declarePrivateRun = (caller: string, body: string): string =>
  `@inline(never) private func run(_ b: B) -> Int { ${body} }\npublic func ${caller}(_ b: B) -> Int { run(b) }`;
const listVerdicts = (results: { passed: boolean }[]): boolean[] => results.map(({ passed }) => passed);

const OVERLOADS = createFile(declareEncode("String", "b.f()"), declareEncode("[Double]", "s.count"));
const SINGLE_FUNCTION = createFile(declareEncode("String", "let n = s.count\nlet m = b.f()\nreturn n &+ m"));
const PRIVATE_FUNCTIONS = {
  ...createFile(),
  "b.swift": declarePrivateRun("first", "b.f()"),
  "c.swift": declarePrivateRun("second", "7"),
  "d.swift": "",
};

/** Each case is a description, the edited files, and whether `check` passes. */
const SCENARIOS: [string, Files, [string, Files, boolean][]][] = [
  [
    "overloads",
    OVERLOADS,
    [
      ["one is deleted and the other gains its call", createFile(declareEncode("[Double]", "b.f()")), false],
      [
        "one loses a call and the other gains it",
        createFile(declareEncode("String", "0"), declareEncode("[Double]", "s.count &+ b.f()")),
        false,
      ],
      [
        "one calls the other as a helper",
        createFile(declareEncode("String", "encode([1.0], b)"), declareEncode("[Double]", "b.f()")),
        true,
      ],
      [
        "the parameter type of one changes",
        createFile(declareEncode("Substring", "b.f()"), declareEncode("[Double]", "s.count")),
        true,
      ],
    ],
  ],
  [
    "a function with no overload",
    SINGLE_FUNCTION,
    [
      [
        "a parameter type and another line change",
        createFile(declareEncode("Double", "let n = Int(s)\nlet m = b.f()\nreturn n &+ m")),
        true,
      ],
      [
        "a parameter is added and used",
        createFile("public func encode(_ s: String, _ b: B, n: Int) -> Int { b.f() &+ n }"),
        true,
      ],
      [
        "an unrelated function takes its name",
        createFile(declareEncode("[Double]", "s.count > 4 ? b.f() &* 3 : 0")),
        false,
      ],
      [
        "an unrelated function with more labels takes its name",
        createFile("public func encode(_ s: Int, _ b: [B], n: Int) -> Int { b[n].f() }"),
        false,
      ],
    ],
  ],
  [
    "private functions",
    PRIVATE_FUNCTIONS,
    [
      [
        "one loses a call and the other gains it",
        { "b.swift": declarePrivateRun("first", "7"), "c.swift": declarePrivateRun("second", "b.f()") },
        false,
      ],
      [
        "one is deleted and an unrelated one is added",
        { "b.swift": "", "d.swift": declarePrivateRun("third", "b.f() / 3") },
        false,
      ],
      ["one moves to another file", { "b.swift": "", "d.swift": declarePrivateRun("first", "b.f()") }, true],
    ],
  ],
];

describe.skipIf(!hasSwift)("functions that share a name", () => {
  describe.each(SCENARIOS)("%s", (_, files, cases) => {
    test.each(cases)("%s", async (_description, editedFiles, isPassExpected) => {
      const checkEdit = await recordBaselineAndCommit(files);
      expect(listVerdicts(await checkEdit(editedFiles))).toEqual([isPassExpected, isPassExpected]);
    });
  });

  test("an overload whose body goes into its caller passes with --against", async () => {
    const checkEdit = await recordBaselineAndCommit(
      createFile(declareEncode("String", "b.f()"), declareEncode("[Double]", 'encode("", b)')),
    );
    expect(listVerdicts(await checkEdit(createFile(declareEncode("[Double]", "b.f()"))))).toEqual([
      false,
      true,
    ]);
  });

  test("no body is hashed if the code is unchanged", async () => {
    const checkEdit = await recordBaselineAndCommit(PRIVATE_FUNCTIONS);
    const getHash = vi.spyOn(BodyHasher.prototype, "getHash");
    onTestFinished(() => getHash.mockRestore());
    expect(listVerdicts(await checkEdit({}))).toEqual([true, true]);
    expect(getHash).not.toHaveBeenCalled();
  });

  test("a baseline does not depend on the module name", async () => {
    const baseline = join(createDirectory(), "baseline.json");
    const recordBaseline = async (moduleName: string): Promise<string> => {
      const directory = createDirectory({ [`${moduleName}/a.swift`]: OVERLOADS["a.swift"] });
      writeFileSync(join(directory, moduleName, "b.swift"), PRIVATE_FUNCTIONS["b.swift"]);
      await check([join(directory, moduleName)], { baseline, update: true, cache: createDirectory() });
      return readText(baseline);
    };
    const text = await recordBaseline("One");
    expect(listSchemaErrors("baseline", JSON.parse(text))).toEqual([]);
    expect(await recordBaseline("Other")).toBe(text);
  });
});

test.skipIf(!isInstalled("clang++"))("a C++ overload does not hide the gain of another", async () => {
  const createCxxFile = (firstBody: string, secondBody: string): Files => ({
    "a.cpp": `struct B { virtual int f(); };
int encode(int s, B *b) { return ${firstBody}; }
int encode(double s, B *b) { return ${secondBody}; }\n`,
  });
  const checkEdit = await recordBaselineAndCommit(createCxxFile("b->f()", "0"), {}, "a.cpp");
  expect(listVerdicts(await checkEdit(createCxxFile("0", "b->f()")))).toEqual([false, false]);
  expect(listVerdicts(await checkEdit(createCxxFile("b->f() + 1", "0")))).toEqual([true, true]);
});
