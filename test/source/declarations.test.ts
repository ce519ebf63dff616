import { expect, test } from "vitest";
import {
  addAttribute,
  addFinalModifier,
  makeInternal,
  makeParameterOpaque,
} from "../../src/source/declaration-edits.ts";
import { SourceChange } from "../../src/source/source-change.ts";
import { SwiftSource } from "../../src/source/swift-source.ts";

const parse = (text) => new SwiftSource("A.swift", text);

test("declarations have their owners, in every branch", () => {
  const { declarations } = parse(`
    @testable import struct Kit.Item
    extension Outer.Inner where T: P {
      #if os(macOS) &&
        DEBUG
      @objc(name) public private(set) class var \`default\`: Int { let local = "\\("}")"; return 1 }
      #else
      enum Kind { case first }
      #endif
      static func ==<T>(a: T, b: T) -> Bool { a.init(class: 1); switch a { case let b: break } }
    }
    func free(actor: Int) {}`);
  expect(declarations.map(({ keyword, owner, name }) => `${keyword} ${owner}/${name}`)).toEqual([
    "import /Kit",
    "extension /Outer.Inner",
    "var Outer.Inner/default",
    "let undefined/local",
    "enum Outer.Inner/Kind",
    "case Outer.Inner.Kind/first",
    "func Outer.Inner/==",
    "let undefined/b",
    "func /free",
  ]);
});

test.each([
  ["class A<T: B<C>>: Kit.D<E, F> & G,\n  @unchecked H where T: I {}", [["D", "G"], ["H"]]],
  ["typealias A<T> = Kit.`B`<T>", [["B"]]],
  ["final class A {}", []],
])("the inherited types of %j", (text, expected) => {
  expect(parse(text).declarations[0].inherited).toEqual(expected);
});

function editMember(text, createEdits) {
  const source = parse(text);
  const declaration = source.declarations.find(({ name }) => name === "f");
  return new SourceChange([createEdits({ source, declaration })].flat()).getNewText(source);
}

test.each([
  ["struct S { private static func f() {} }", "struct S { @inlinable static func f() {} }"],
  [
    "struct S { @available(*, private) /* private */ fileprivate func f() {} }",
    "struct S { @available(*, private) /* private */ @inlinable func f() {} }",
  ],
  ["public extension S { private func f() {} }", "public extension S { @inlinable internal func f() {} }"],
  [
    "package extension S { private\n func f() {} }",
    "package extension S { @inlinable internal\n func f() {} }",
  ],
  ["struct S { @usableFromInline func f() {} }", "struct S { @inlinable func f() {} }"],
])("%j becomes inlinable and internal", (text, expected) => {
  const createEdits = (member) => [
    addAttribute(member, "@inlinable", "@usableFromInline"),
    ...makeInternal(member),
  ];
  expect(editMember(text, createEdits)).toBe(expected);
});

test("final goes before the class of a class method", () => {
  expect(editMember("class C { public class func f() {} }", addFinalModifier)).toBe(
    "class C { public final class func f() {} }",
  );
});

test("only the named parameter becomes opaque", () => {
  const text = "func f(g: (_ p: any P) -> Void = { _ in }, _ p: any P) {}";
  expect(editMember(text, (member) => makeParameterOpaque(member, "p", "P"))).toBe(
    "func f(g: (_ p: any P) -> Void = { _ in }, _ p: some P) {}",
  );
});
