import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { describe, expect, test } from "vitest";
import { AllCode } from "../../src/analysis/all-code.ts";
import { findUndeclaredDifference } from "../../src/fixes/compare-modules.ts";
import { UncompiledCode } from "../../src/fixes/uncompiled-code.ts";
import { SwiftSource } from "../../src/source/swift-source.ts";
import { normalizeModule } from "../../src/swift/normalize/normalized-module.ts";
import { createDirectory } from "../support/cli.ts";
import { hasSwift, SWIFTC } from "../support/tools.ts";

/** Compiles `text` as the file `Lib.swift` of `directory`. */
async function compile(directory, text) {
  const [file, path] = [join(directory, "Lib.swift"), join(directory, "Lib.sil")];
  writeFileSync(file, text);
  const flags = [
    "-emit-silgen",
    "-parse-as-library",
    "-module-name",
    "Lib",
    "-Xllvm",
    "-sil-print-debuginfo",
  ];
  await execa(SWIFTC, [...flags, file, "-o", path]);
  return normalizeModule({ path, compiled: { build: { module: "Lib", sil: path }, sourceFiles: [file] } });
}

/** Returns an effect of `kind` on the first declaration of `source` with the qualified `name`. */
function createEffect(source, kind, name) {
  const declaration = source.declarations.find(
    (candidate) => [candidate.owner, candidate.name].filter(Boolean).join(".") === name,
  );
  return { kind, source, declaration, owner: declaration.owner, module: "Lib" };
}

/** In `template`, `«old|new»` marks an edit. `effects` maps a declaration to the effects that are declared for it. */
async function compareEdit(template, effects) {
  const directory = createDirectory();
  const [before, after] = ["$1", "$2"].map((part) => template.replace(/«(.*?)\|(.*?)»/g, part));
  const source = new SwiftSource("Lib.swift", before);
  const declared = Object.entries(effects).flatMap(([name, kinds]) =>
    kinds.split(" ").map((kind) => createEffect(source, kind, name)),
  );
  return findUndeclaredDifference(
    [await compile(directory, before)],
    [await compile(directory, after)],
    declared,
    () => false,
  );
}

const EXPOSE = "«private|@usableFromInline»";
const EXPOSED = "usable-from-inline internal";

describe.skipIf(!hasSwift)("the comparison of SIL", () => {
  test.each([
    [
      "a member that becomes public",
      `public struct S {}\npublic extension S { «private |»func f() {} }`,
      { "S.f": "internal" },
      "S.f would become public",
    ],
    [
      "a declaration that no effect names",
      `public struct S { ${EXPOSE} var a = 1; «private |»var b = 2 }`,
      { "S.a": EXPOSED },
      "S.b would become internal",
    ],
    [
      "an overload that becomes visible",
      `public struct S { ${EXPOSE} func f(_ n: Int) {}; func f<T>(_ n: T) {} }\nfunc g() { S().f(1) }`,
      { "S.f": EXPOSED },
      "g() has a call of S.f(_:) with Int, and would have a call of S.f(_:)",
    ],
    [
      "a key path to a property that becomes visible",
      `protocol P {}\nextension P { var n: Int { 1 } }\nstruct S: P { «private |»var n: Int { 2 } }\nfunc g() -> Any { \\S.n }`,
      { "S.n": "internal" },
      "g() ",
    ],
    [
      "a literal that depends on its column",
      `public «|final »class C { func f() -> Int { #column } }`,
      { C: "final" },
      "C.f() has the instruction integer_literal",
    ],
    [
      "an existential that a call does not open",
      `func f(_ e: «any|some» Error) {}\nfunc g(_ e: any Error) { f(e) }\nfunc h(_ e: any Error) { f(e as any Error) }`,
      { f: "opaque-parameter" },
      "would have a call of f(_:) with any Error",
    ],
  ])("rejects %s", async (_, template, effects, expected) => {
    expect(await compareEdit(template, effects)).toMatch(expected);
  });

  test("accepts final with every kind of access to a member", async () => {
    const template = `public struct P: Equatable { var x = 0 }
      protocol HasCount: AnyObject { var count: Int { get set } }
      public «|final »class C: HasCount {
        var count = 0 { didSet { print(oldValue) } }
        var optional: P?
        weak var parent: C?
        lazy var list = [1]
        var computed: Int { get { 1 } set {} }
        subscript(index: Int) -> Int { get { index } set {} }
        func method(_ n: Int = 1) -> Self { self }
      }
      func change(_ n: inout Int) throws {}
      func use(_ c: C) throws {
        c.count += 1; c.optional?.x += 1; c.parent?.list.append(c.optional!.x); c[1] += c[2]
        try change(&c.computed); print(c[keyPath: \\.count], c.method().method, c.optional == nil)
      }`;
    expect(await compareEdit(template, { C: "final" })).toBeUndefined();
  });

  test("accepts a class that becomes visible to inlined code without its initializer", async () => {
    const template = "«|@usableFromInline »final class Node { init(_ n: Int) {} }";
    expect(await compareEdit(template, { Node: "usable-from-inline" })).toBeUndefined();
  });

  test("accepts @inlinable with the private declarations that it needs", async () => {
    const template = `${EXPOSE} let table = [1]
      public struct S<T> {
        ${EXPOSE} enum Mode { case fast }
        ${EXPOSE} var mode = Mode.fast
        ${EXPOSE} var opaque: some Hashable { 1 }
        «|@inlinable »public func f() -> Int { table.map { $0 + opaque.hashValue }.count + mode.hashValue }
      }`;
    const effects = {
      table: EXPOSED,
      "S.Mode": EXPOSED,
      "S.mode": EXPOSED,
      "S.opaque": EXPOSED,
      "S.f": "inlinable",
    };
    expect(await compareEdit(template, effects)).toBeUndefined();
  });
});

describe("code that was not compiled", () => {
  const COMPILED = `public struct Stats<T>: Tagged {
  private var limit = 3
  public func sum(_ shape: any Shape) -> Int { scale(limit) }
}
class Base { func draw() {} }
`;
  const appendInactiveBranch = (code) => `${COMPILED}#if os(macOS)\n${code}\n#endif\n`;

  function findAffectedCode(text, kind, name, otherFile = "") {
    const [source, other] = [new SwiftSource("Lib.swift", text), new SwiftSource("Other.swift", otherFile)];
    const build = { name: "Lib", sourceFiles: [source.file], emittedLines: new Map(), definitions: [] };
    const uncompiled = new UncompiledCode(new AllCode([source, other], new Set()), [build], (path) => path);
    return uncompiled.findAffectedCode([createEffect(source, kind, name)]);
  }

  test.each([
    ["func scale(_ n: Int) -> Int { n }", "inlinable", "Stats.sum", "declares its own scale"],
    ["internal import Metal", "inlinable", "Stats.sum", "import of Metal"],
    ["func call(_ s: Stats<Int>) { _ = s.sum }", "opaque-parameter", "Stats.sum", "may refer to Stats.sum"],
    ['func show() { print("\\(stats.limit)") }', "internal", "Stats.limit", "may refer to Stats.limit"],
    ["typealias Alias = Stats\nextension Alias: Limited {}", "internal", "Stats.limit", "adds a conformance"],
    ["class Sub: Array<Base>.Element {}", "final", "Base", "may inherit from Base"],
    ["typealias Tagged = Limited", "internal", "Stats.limit", "adds a conformance"],
    ["public func scale<T>(_ n: T) -> Int { 1 }", "opaque-parameter", "Stats.sum", "declares its own scale"],
    ["#mock(Base.self)", "final", "Base", "has a macro"],
  ])("%j could be affected by %s", (code, kind, name, expected) => {
    expect(findAffectedCode(appendInactiveBranch(code), kind, name)).toContain(expected);
  });

  test.each([
    ['import Darwin\nfunc other() { print("limit") }', "internal", "Stats.limit"],
    ["func call(_ s: Stats<Int>) { _ = s.sum }", "inlinable", "Stats.sum"],
    ["@available(macOS 14, *) func call(_ base: Base) { base.draw() }", "final", "Base"],
  ])("%j is not affected by %s", (code, kind, name) => {
    expect(findAffectedCode(appendInactiveBranch(code), kind, name)).toBeUndefined();
  });

  test.skipIf(!hasSwift)("is affected by an operator that the body calls and does not spell", async () => {
    const text = `public struct Weight {}
#if os(Linux) || os(macOS)
public func ~= (a: Weight, b: Int) -> Bool { true }
#else
func ~= (a: Weight, b: Int) -> Bool { true }
#endif
public func test<T>(_ weight: Weight, _: T) { if case weight = 1 { print(1) } }`;
    const build = await compile(createDirectory(), text);
    const source = new SwiftSource(build.sourceFiles[0], text);
    const uncompiled = new UncompiledCode(new AllCode([source], new Set()), [build], (path) => path);
    expect(uncompiled.findAffectedCode([createEffect(source, "inlinable", "test")])).toContain("its own ~=");
  });

  test.each([
    ["", true],
    ["@testable import Lib", true],
    ["import Lib", false],
  ])("a file that starts with %j can see an internal member: %s", (header, isAffected) => {
    const reason = findAffectedCode(COMPILED, "internal", "Stats.limit", `${header}\nlet n = stats.limit`);
    expect(reason !== undefined).toBe(isAffected);
  });
});
