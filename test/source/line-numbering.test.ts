import { describe, expect, test } from "vitest";
import { findCommentDirectives } from "../../src/source/comment-directives.ts";
import { createAmbiguousLineTest } from "../../src/source/line-numbering.ts";
import { getCliJson, createDirectory } from "../support/cli.ts";
import { hasSwift, isInstalled } from "../support/tools.ts";

const COMMENT = "// sil-dispatch: allow startup";
const LINES = [1, 2, 3, 4, 5, 6];

function listAmbiguousLines(file: string, texts: Record<string, string>): number[] {
  const isAmbiguous = createAmbiguousLineTest(new Map(Object.entries(texts)));
  return LINES.filter((line) => isAmbiguous({ file, line, column: 1 }));
}

test.each([
  ["a()\nb()\rc()\nd()", [2]],
  ["a()\r\nb()\r\r\n\rc()\r", []],
  ['#sourceLocation(file: "a.swift", line: 4)\na()\nb()\n#sourceLocation()\nc()', [4, 5]],
  ['#sourceLocation(file: "x/a.swift", line: 0x3)\na()\n', [3]],
  ['#sourceLocation(file: "a.swift", line: 2)\n#if X\n#sourceLocation()\n#endif\na()', [2, 3, 4, 5]],
  ['#sourceLocation(file: "\\u{61}.swift", line: 2)\na()', LINES],
  ['#sourceLocation(file: "a.swift.gyb", line: 1)\na()', []],
  ['// #sourceLocation(file: "a.swift", line: 1)\na()', []],
])("Swift source %j has the ambiguous lines %j", (text, expected) => {
  expect(listAmbiguousLines("a.swift", { "a.swift": text })).toEqual(expected);
});

test.each([
  ["a();\rb();", []],
  ["#line 2\ra();\rb();", [2, 3]],
  ['# 3 "a.cpp" 1\na();\n#line 1 "parser.y"\nb();', [3]],
  ["#line BASE\na();", LINES],
  ["#define TEXT(line) #line\na();", []],
])("C++ source %j has the ambiguous lines %j", (text, expected) => {
  expect(listAmbiguousLines("a.cpp", { "a.cpp": text })).toEqual(expected);
});

test("a directive makes the lines of another file ambiguous", () => {
  const texts = { "a.swift": "", "b.swift": '#sourceLocation(file: "a.swift", line: 2)\na()' };
  expect(listAmbiguousLines("a.swift", texts)).toEqual([2]);
  expect(listAmbiguousLines("b.swift", texts)).toEqual([]);
});

test("a lone carriage return ends the statement that a comment applies to", () => {
  const text = `${COMMENT}\nfunc load() {}\rfunc hot() {\n  b.f()\n}`;
  expect(findCommentDirectives("a.swift", text)).toMatchObject([{ line: 1, lastLine: 2 }]);
});

/** Runs `check` on `file`, and returns the name of the function of each allowed site. */
async function listAllowedFunctions(file: string, text: string): Promise<string[]> {
  const cwd = createDirectory({ [file]: text });
  const { allowed } = await getCliJson(["check", file, "--max", "vtable=9"], { cwd });
  return allowed.flatMap(({ sites }) => sites.map(({ caller }) => caller.split("(")[0]));
}

describe.skipIf(!hasSwift)("check on Swift source", () => {
  const prefix = `open class B { open func f() -> Int { 1 }; open func g() -> Int { 2 } }
public func load(_ b: B) -> Int { b.g() } ${COMMENT}`;
  const hot = "public func hot(_ b: B) -> Int { b.f() }\n";

  test.each([
    ["\r", []],
    ['\n#sourceLocation(file: "a.swift", line: 2)\n', []],
    ['\n#sourceLocation(file: "a.swift", line: 20)\n', ["load"]],
  ])("a comment does not allow the function after %j", async (separator, expected) => {
    expect(await listAllowedFunctions("a.swift", prefix + separator + hot)).toEqual(expected);
  });
});

describe.skipIf(!isInstalled("clang++"))("check on C++ source", () => {
  const prefix = `struct B { virtual int f(); virtual int g(); };\n`;
  const load = `int load(B &b) { return b.g(); } ${COMMENT}\n`;
  const hot = "int hot(B &b) { return b.f(); }";

  test.each([
    [`${hot}\r${load}`, ["load"]],
    [`${load}#line 2\n${hot}`, []],
  ])("a comment does not allow another function in %j", async (text, expected) => {
    expect(await listAllowedFunctions("a.cpp", prefix + text)).toEqual(expected);
  });
});
