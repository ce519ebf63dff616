import { describe, expect, test } from "vitest";
import { findCommentDirectives } from "../../src/source/comment-directives.ts";

const COMMENT = "// sil-dispatch: allow reason\n";

/** Returns how many lines of `code` a comment above it covers. */
function countCoveredLines(file, code) {
  const [{ lastLine }] = findCommentDirectives(file, `${COMMENT}${code}\nother()\nother()\n`);
  return lastLine - 1;
}

describe("a comment on its own line covers exactly the next statement", () => {
  test.each([
    String.raw`func f() { print("\(String("https://example"))") }`,
    String.raw`func f() { _ = #/\(/# }`,
    String.raw`func f() { _ = /\(/ }`,
    "func f() { /* a /* b */ { */ }",
    'let text = """\n{\n\\(a)\n"""',
    "@inline(never)\n@available(*, deprecated)\npublic func f<T>(\n_ a: T\n)\nasync throws\n-> Int\nwhere T: P,\nT: Q\n{\n}",
    "if a {\n}\nelse {\n}",
    "let a = b\n  .c()\n  .d()",
    "let a =\n  b +\n  c",
    "var a: Array<Int>",
    "var a: Int?",
    "struct S<\n  A: P,\n  B\n>: Q {\n}",
    "a.b()!",
    "case .a:",
    "func f() {\n#if A\na()\n#else\nb()\n#endif\n}",
  ])("Swift: %j", (code) => {
    expect(countCoveredLines("A.swift", code)).toBe(code.split("\n").length);
  });

  test.each([
    `void f() { put('"'); put('{'); }`,
    `void f() { put(R"x(" { )" )x"); }`,
    "void f() { /* /* */ }",
    "int n = 1'000; // '{",
    "template <class T>\nvoid f(T a)\n{\n}",
    "void f() {\n#if A\nif (a) {\n#else\nif (b) {\n#endif\n}\n}",
  ])("C++: %j", (code) => {
    expect(countCoveredLines("a.cpp", code)).toBe(code.split("\n").length);
  });
});

test.each(["}", "#endif", "#else"])("a comment above %s covers no other line", (code) => {
  expect(countCoveredLines("A.swift", code)).toBe(0);
});

test("a bracket that is never closed does not extend a comment to the end of the file", () => {
  expect(countCoveredLines("A.swift", "f(")).toBe(1);
});

test("a comment after code covers its line, whatever a string before it contains", () => {
  const text = `let a = "\\(b + "/*")"\r\np.f() ${COMMENT}p.g()`;
  expect(findCommentDirectives("A.swift", text)).toEqual([
    { line: 2, column: 7, lastLine: 2, text: "allow reason" },
  ]);
});

test.each([`"""\n${COMMENT}"""`, `/* /* */\n${COMMENT}*/`, `#/\n${COMMENT}/#`])(
  "%j has no comment",
  (text) => {
    expect(findCommentDirectives("A.swift", text)).toEqual([]);
  },
);
