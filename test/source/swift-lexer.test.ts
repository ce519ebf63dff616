import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { tokenizeCxx } from "../../grammar/source/cxx-lexer.ts";
import { tokenizeSwift } from "../../grammar/source/swift-lexer.ts";

const listTokens = (text, kind) =>
  tokenizeSwift(text)
    .filter((token) => token.kind === kind)
    .map((token) => token.text);

describe("only code gives words", () => {
  test.each([
    [String.raw`"\(a("https://x"))" b`, ["a", "b"]],
    [String.raw`"\(a + "/*")" b`, ["a", "b"]],
    [String.raw`"x \" \\" a`, ["a"]],
    [String.raw`"\\(x)" a`, ["a"]],
    [String.raw`#"x" \(x) \#(a) \"# b`, ["a", "b"]],
    [String.raw`##"x"# \#(x) \##(a)"## b`, ["a", "b"]],
    [`#"""# a`, ["a"]],
    [`"" a`, ["a"]],
    [`"""\nx " "" \\""" \\(a)\\\n// x\n""" b`, ["a", "b"]],
    [`#"""\r\n""" x\r\n"""# a`, ["a"]],
    ["/* x /* x */ x */ a", ["a"]],
    ["a+/* x */b+// x\nc", ["a", "b", "c"]],
    [String.raw`#/\(x"/x/# a`, ["a"]],
    ['#/\n x # " {\n/# a', ["a"]],
    [String.raw`a = /x"\/[)]{/ + b`, ["a", "b"]],
    [`a(!/x"/.b)`, ["a", "b"]],
    ["a / b / c", ["a", "b", "c"]],
    ["a/b/c", ["a", "b", "c"]],
    ["a(1, /) + b(/)", ["a", "b"]],
    ["a(/b, /c)", ["a", "b", "c"]],
    ["a(/b)// x", ["a", "b"]],
    ["func /(a) { b/c }", ["func", "a", "b", "c"]],
    ['`a } " // b` c', ['`a } " // b`', "c"]],
    ["größe 🐶 a×b", ["größe", "🐶", "a", "b"]],
    [`"not closed\na`, ["a"]],
  ])("%j", (text, expected) => {
    expect(listTokens(text, "word")).toEqual(expected);
  });
});

test("a directive is not a prefix of a macro's name", () => {
  expect(listTokens('#if A\n#iffy("#else")\n#elseif B\n#else\n#endif', "directive")).toEqual([
    "#if",
    "#elseif",
    "#else",
    "#endif",
  ]);
});

const joinParts = (part) => fc.array(part, { maxLength: 6 }).map((parts) => parts.join(""));
const pickFrom = (...parts) => joinParts(fc.constantFrom(...parts));

// Each generator gives valid Swift in which `code` is the only word that is code, and `text` is never code.
const { code: validCode } = fc.letrec((tie) => {
  const createString = (hashes, quotes) =>
    joinParts(
      fc.oneof(
        { maxDepth: 3, depthIdentifier: "swift" },
        fc.constantFrom("text ", "//", "/*", "*/", "{", ")", "#if ", `\\${hashes}"x`, `\\${hashes}\\ `),
        fc.constant(hashes ? String.raw`" \(text) ` : " "),
        tie("code").map((code) => `\\${hashes}(${String(code)})`),
      ),
    ).map((body) => `${hashes}${quotes}${body}${[...quotes].reverse().join("")}${hashes}`);
  return {
    comment: joinParts(
      fc.oneof({ maxDepth: 3 }, fc.constantFrom("text ", '"', "{", "\\(", "// "), tie("comment")),
    ).map((body) => `/* ${body} */`),
    code: fc
      .array(
        fc.oneof(
          { maxDepth: 3, depthIdentifier: "swift" },
          fc.constantFrom("code", "code / code", "code/code"),
          tie("comment"),
          tie("code").map((code) => `(${String(code)})`),
          tie("code").map((code) => `{${String(code)}}`),
          pickFrom("text", '"', "\\(", "{", "/ ").map((body) => `#/a${body}/#`),
          pickFrom("text", '"', "\\)", "{", "\\/").map((body) => `/a${body}/`),
          ...["", "#", "##"].flatMap((hashes) => [createString(hashes, '"'), createString(hashes, '"""\n')]),
        ),
        { maxLength: 4 },
      )
      .map((parts) => parts.join(", ")),
  };
});

test("nested literals and comments hide exactly their own text", async () => {
  await fc.assert(
    fc.property(validCode, (text) => {
      const expected = text.match(/code/g) ?? [];
      expect(listTokens(`${text}\nlast`, "word")).toEqual([...expected, "last"]);
    }),
    { numRuns: 500 },
  );
});

test.each([
  ["Swift", tokenizeSwift],
  ["C++", tokenizeCxx],
])("the %s tokens of any text are in order, and omit only whitespace", async (_, tokenize) => {
  const fragments = ['"', '"""\n', "#", "\\", "(", ")", "/", "*", "`", "\n", " ", "a", "'", 'R"(', "\ud83d"];
  await fc.assert(
    fc.property(
      fc.oneof(
        fc.string({ unit: "binary" }),
        fc.array(fc.constantFrom(...fragments), { size: "large" }).map((parts) => parts.join("")),
      ),
      (text) => {
        let offset = 0;
        for (const token of [...tokenize(text), { start: text.length, end: text.length, text: "" }]) {
          expect(token.start).toBeGreaterThanOrEqual(offset);
          expect(text.slice(offset, token.start).replaceAll("\0", "").trim()).toBe("");
          expect(text.slice(token.start, token.end)).toBe(token.text);
          offset = token.end;
        }
      },
    ),
    { numRuns: 500 },
  );
});
