import { join } from "node:path";
import { execa } from "execa";
import { describe, expect, test } from "vitest";
import { analyze, compare, tables } from "../../src/index.ts";
import { invokeCli, getCliError, getCliJson, createDirectory, listSchemaErrors } from "../support/cli.ts";
import { compareWithComments, readText } from "../support/fixtures.ts";
import { isInstalled } from "../support/tools.ts";

const RTTI = "fixtures/programs/Rtti.cpp";
const INHERITANCE = "fixtures/programs/Inheritance.cpp";
const hasDemangler = isInstalled("c++filt");
const getRecordedIrPath = (name) => `fixtures/recorded/clang/${name}.ll`;

function compareCallsAndCasts(file, report) {
  const [calls, casts] = ["calls", "casts"].map((marker) =>
    compareWithComments(file, marker, report[marker], "kind"),
  );
  return { actual: [calls.actual, casts.actual], expected: [calls.expected, casts.expected] };
}

describe.skipIf(!hasDemangler)("recorded LLVM IR", () => {
  test.each([
    ["Rtti", RTTI],
    ["Inheritance", INHERITANCE],
  ])("%s has the calls and casts in its comments", async (name, file) => {
    const report = await analyze([getRecordedIrPath(name)]);
    const { actual, expected } = compareCallsAndCasts(file, report);
    expect(actual).toEqual(expected);
    expect(listSchemaErrors("report", report)).toEqual([]);
  });

  test("a virtual call has its class, method, slot and targets", async () => {
    const { calls } = await analyze([getRecordedIrPath("Inheritance")], {
      kinds: ["vtable"],
      functions: ["calls("],
    });
    expect(calls.map(({ callee, slot, targets }) => [callee, slot, targets.join(" ")])).toEqual([
      ["Animal::speak(int)", 2, "Animal::speak(int) Dog::speak(int)"],
      ["Animal::feed()", 3, "Cat::feed() Dog::feed()"],
      ["Dog::play()", 4, "Dog::play()"],
      ["Left::lean()", 1, "Left::lean()"],
      ["Tree::reach()", 2, "Tree::reach()"],
      ["Animal::~Animal()", 1, "Animal::~Animal() Cat::~Cat() Dog::~Dog()"],
    ]);
  });

  test("a cast has its types, and a description of its offset hint", async () => {
    const { casts } = await analyze([getRecordedIrPath("Rtti")]);
    expect(casts.slice(0, 3)).toMatchObject([
      { from: "Animal", to: "Dog", reason: expect.stringContaining("unique public base at offset 0") },
      { from: "Animal", to: "Pet", reason: expect.stringContaining("not a public base") },
      { from: "Animal", to: "Dog", kind: "tag" },
    ]);
  });

  test("standard input with CRLF gives the same calls", async () => {
    const { calls } = await getCliJson(["-"], {
      input: readText(getRecordedIrPath("Rtti")).replaceAll("\n", "\r\n"),
    });
    expect(calls).toEqual((await analyze([getRecordedIrPath("Rtti")])).calls);
  });

  test("tables draws the bases and the secondary table", async () => {
    const { stdout } = await invokeCli(["tables", getRecordedIrPath("Inheritance"), "--type", "Dog"]);
    expect(stdout).toMatch(
      /Dog: Animal, Pet\n[^]*-1 {2}type info +→ Dog\n[^]*fetch\(\) +→ Dog::fetch\(\) +new\n +as Pet:\n +-2 {2}offset to top +→ -16/,
    );
    expect(
      listSchemaErrors("tables", await getCliJson(["tables", getRecordedIrPath("Inheritance")])),
    ).toEqual([]);
  });

  test("check accepts LLVM IR, and advise rejects it", async () => {
    expect(
      (await invokeCli(["check", getRecordedIrPath("Rtti"), "--max", "vtable=0", "--function", "run("]))
        .exitCode,
    ).toBe(1);
    expect((await invokeCli(["check", getRecordedIrPath("Rtti"), "--max", "vtable=1"])).exitCode).toBe(0);
    expect(await getCliError(["advise", getRecordedIrPath("Rtti")])).toContain("covers Swift only");
  });

  test("a truncated file is reported as a problem", async () => {
    const text = readText(getRecordedIrPath("Rtti"));
    for (const end of [text.indexOf("@__dynamic_cast("), text.indexOf("\n!llvm.")]) {
      expect(
        (await analyze([join(createDirectory({ "a.ll": text.slice(0, end) }), "a.ll")])).problems,
      ).not.toEqual([]);
    }
  });
});

test.each([
  ["a.ll", 'target triple = "x86_64-pc-windows-msvc19.0"\n', /MSVC/],
  ["a.ll", "define void @f(i8* %0) {\n}\n", /typed pointers/],
  ["a.bc", Buffer.from([0x42, 0x43, 0xc0, 0xde, 0x35]), /bitcode/],
  ["a.ll", "hello\n", /holds no LLVM IR/],
  ["a.ll", `define void @f() {\n call void @g(${"[1 x ".repeat(5000)}\n}\n`, /nest more than/],
])("%s is refused: %#", async (name, content, message) => {
  expect(await getCliError([name], { cwd: createDirectory({ [name]: content }) })).toMatch(message);
});

test("with no C++ compiler, the error explains how to install one or pass saved IR", async () => {
  expect(await getCliError([RTTI, "--clang", "/nonexistent/clang++"])).toMatch(/was not found[^]*saved .ll/);
});

/** Maps each class in clang's vtable `dump` to its rows: an offset, an RTTI class name or a function name. */
function parseLayoutDump(dump) {
  const layouts = [...dump.matchAll(/^Vtable for '(\w+)' \(\d+ entries\)\.\n([^]*?)\n\n/gm)];
  const parseRow = (text) => {
    if (text.includes("[pure]")) return "(pure virtual)";
    return (
      /\((-?\d+)\)$/.exec(text)?.[1] ??
      /^(\w+) RTTI/.exec(text)?.[1] ??
      /\w+::~?\w+/.exec(text)[0].replace(/\w+::~\w+/, "destructor")
    );
  };
  return new Map(
    layouts.map(([, name, body]) => [
      name,
      [...body.matchAll(/^ +\d+ \| (.*)/gm)].map(([, text]) => parseRow(text)),
    ]),
  );
}

describe.skipIf(!isInstalled("clang++") || !hasDemangler)("with the installed clang", () => {
  test.each([RTTI, INHERITANCE])("%s has the calls and casts in its comments", async (file) => {
    const { actual, expected } = compareCallsAndCasts(file, await analyze([file]));
    expect(actual).toEqual(expected);
  });

  test.each([RTTI, INHERITANCE].flatMap((file) => ["-O0", "-O2"].map((level) => [file, level])))(
    "%s at %s has the same kinds in plain IR with no value names and no type tests",
    async (file, level) => {
      const ir = join(createDirectory(), "plain.ll");
      await execa("clang++", [
        "-S",
        "-emit-llvm",
        "-gline-tables-only",
        "-fdiscard-value-names",
        level,
        file,
        "-o",
        ir,
      ]);
      const listIndirectCalls = async (...args) =>
        (await analyze(...args)).calls
          .filter(({ kind }) => kind !== "static")
          .map(({ kind, slot, location }) => [kind, slot, location.line]);
      expect(await listIndirectCalls([ir])).toEqual(await listIndirectCalls([file], { flags: [level] }));
      expect((await analyze([ir], { all: true })).calls).toHaveLength(
        readText(ir).match(/^ +(?:\S+ = )?(?:tail )?(?:call|invoke) /gm).length,
      );
    },
  );

  test.each([[[]], [["-fno-rtti"]]])("every slot agrees with clang's own dump, with %j", async (flags) => {
    const dump = await execa("clang++", [
      "-S",
      "-emit-llvm",
      "-Xclang",
      "-fdump-vtable-layouts",
      ...flags,
      INHERITANCE,
      "-o",
      join(createDirectory(), "out.ll"),
    ]);
    const expected = parseLayoutDump(dump.stdout);
    const { vtables } = await tables([INHERITANCE], { flags });
    expect(vtables.map(({ type }) => type)).toEqual([
      "Animal",
      "Cat",
      "Dog",
      "Left",
      "Pet",
      "Right",
      "Root",
      "Toy",
      "Tree",
    ]);
    for (const { type, entries } of vtables) {
      const rows = entries.map(({ slot, implementation }) =>
        slot === -1 ? type : implementation.replace(/(?<=\w)\(.*/, "").replace(/\w+::~\w+/, "destructor"),
      );
      expect(rows, type).toEqual(expected.get(type));
    }
    // The dump gives each method's index from the address point too.
    for (const [, type, body] of dump.stdout.matchAll(/^VTable indices for '(\w+)'.*\n([^]*?)\n\n/gm)) {
      const primary = vtables
        .find((table) => table.type === type)
        .entries.filter(({ subobject }) => !subobject);
      for (const [, slot, name] of body.matchAll(/(\d+) \| \w+ \w+::(\w+)\((?!.*pure)/g)) {
        expect(primary.find((entry) => entry.slot === Number(slot)).member, `${type} ${slot}`).toMatch(
          new RegExp(`^(?:${name}\\(|slot)`),
        );
      }
    }
  });

  test.each([
    ["pointer authentication", ["-target", "arm64e-apple-macos13"]],
    ["relative vtables", ["-fexperimental-relative-c++-abi-vtables"]],
  ])("a virtual call with %s has its slot", async (_, flags) => {
    const directory = createDirectory({
      "a.cpp": "struct A { virtual int f(); virtual int g(); };\nint use(A *a) { return a->g(); }\n",
    });
    for (const level of ["-O0", "-O2"]) {
      const { calls } = await analyze([join(directory, "a.cpp")], { flags: [level, ...flags] });
      expect(calls.map(({ kind, slot }) => [kind, slot])).toEqual([["vtable", 1]]);
    }
  });

  test("compare joins -O0 and -O2", async () => {
    const comparison = await compare([INHERITANCE]);
    const { actual, expected } = compareWithComments(INHERITANCE, "becomes", comparison.sites, "outcome");
    expect(actual).toEqual(expected);
    expect([comparison.before[0].title, comparison.after[0].title]).toEqual(["-O0", "-O2"]);
  });

  test("an inlined tag cast is still one cast, and system code is hidden", async () => {
    const source = `#include <vector>
struct A { int kind; };
struct B : A { static bool classof(const A *a) { return a->kind == 1; } };
template <class To, class From> bool isa(const From *value) { return To::classof(value); }
bool test(A *a, std::vector<int> &v) { v.push_back(1); return isa<B>(a); }`;
    const cwd = createDirectory({ "-a b.cpp": source });
    const [plain, optimized] = await Promise.all([
      getCliJson(["./-a b.cpp"], { cwd }),
      getCliJson(["./-a b.cpp", "-O2"], { cwd }),
    ]);
    for (const { casts } of [plain, optimized])
      expect(casts).toMatchObject([{ kind: "tag", to: "B", location: { file: "-a b.cpp", line: 5 } }]);
    expect(new Set(plain.calls.map(({ location }) => location.file))).toEqual(new Set(["-a b.cpp"]));
  });
});
