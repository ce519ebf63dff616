import { describe, expect, it } from "vitest";
import { findCastAt, getSourceText, listCasts, type SourceCast } from "../../src/source/expressions.ts";
import { SwiftSource } from "../../src/source/swift-source.ts";
import type { SourceRange } from "../../src/source/token-list.ts";

/** Returns the text of `select`'s ranges for the cast at the `§` in `code`. */
function readRanges(
  code: string,
  select: (cast: SourceCast) => (SourceRange | undefined)[],
): (string | undefined)[] | undefined {
  const source = new SwiftSource("a.swift", code.replace("§", ""));
  const cast = findCastAt(source, source.lines.getPosition(code.indexOf("§")));
  return cast && select(cast).map((range) => range && getSourceText(source, range));
}

describe("findCastAt", () => {
  it.each([
    ["if value §is A { }", "value", "A"],
    ['if let x = json["k"]?.first! §as? [String: Any], x.isEmpty { }', 'json["k"]?.first!', "[String: Any]"],
    ["let x = try? self.load(a, b) §as! Box<Set<Int>>?", "self.load(a, b)", "Box<Set<Int>>?"],
    ["return a is Int || b §is any P & Q ? 1 : 0", "b", "any P & Q"],
    ["f(a ?? b §as? Foo.Bar.Type ?? c)", "b", "Foo.Bar.Type"],
    ["f(label: a + b §as? (Int) throws -> Int, 2)", "a + b", "(Int) throws -> Int"],
    ["let x = a as Any §as? T", "a as Any", "T"],
    ["xs.map { x in x §as? T }", "x", "T"],
    ["xs.filter { $0 §is T }", "$0", "T"],
    ["let x = xs\n  .first { $0.ok } §as? T", "xs\n  .first { $0.ok }", "T"],
    ["let x = Box<Int>(1).value §as? T", "Box<Int>(1).value", "T"],
    ['print("a \\(b §is T) c")', "b", "T"],
    ["if a { } else if b §is T { }", "b", "T"],
    ["for x in xs where x §is T { }", "x", "T"],
    ["let x = a <> b §as? T", undefined, "T"],
    ["func f() -> Bool { §return value is NSNull }", "value", "NSNull"],
    ["switch a.b { case let §x as Int: break }", "a.b", "Int"],
    ["switch a { case is A, §is B: break }", "a", "B"],
    ["switch a { case is A: f()\ncase let x where x §is B: break }", "x", "B"],
    ["switch a { case is A: b §is B }", "b", "B"],
    ["switch (a, b) { case (let §x as Int, _): break }", undefined, "Int"],
    ["§if case let x as Int = a[0], x > 0 { }", "a[0]", "Int"],
    ["if a is A { } else §if case let x as Int = b { }", "b", "Int"],
    ["return a is A || §b is B", "b", "B"],
    ["for case let x as A in xs §{ }", undefined, "A"],
  ])("finds the operand and the target in %j", (code, operand, target) => {
    expect(readRanges(code, (cast) => [cast.operand, cast.target])).toEqual([operand, target]);
  });

  it.each([
    ["f()\nlet x = try a §as? T\ng()", "a as? T", "let x = try a as? T"],
    ["switch a {\ncase let §x as T: f()\n}", "let x as T", "switch a {\ncase let x as T: f()\n}"],
    ["switch a {\ncase 1: return b §is T\ndefault: f()\n}", "b is T", "return b is T"],
    ["xs.map { x in\n  f(x §is T)\n}", "x is T", "f(x is T)"],
    ["if a { }\nelse if b §is T { }\nf()", "b is T", "if a { }\nelse if b is T { }"],
  ])("finds the cast and its statement in %j", (code, cast, statement) => {
    expect(readRanges(code, (result) => [result, result.statement])).toEqual([cast, statement]);
  });

  it.each(["let x = 1 §as Double", "§return a is A || b is B"])("finds no cast in %j", (code) => {
    expect(readRanges(code, (cast) => [cast])).toBeUndefined();
  });
});

describe("listCasts", () => {
  it("lists expressions and patterns in source order, without coercions", () => {
    const source = new SwiftSource("a.swift", "switch a as Any { case let x as A: f(x as? B, x is C) }");
    const casts = listCasts(source, { start: 0, end: source.text.length });
    expect(casts.map(({ form, operator }) => `${form} ${operator}`)).toEqual([
      "pattern as",
      "expression as?",
      "expression is",
    ]);
  });
});
