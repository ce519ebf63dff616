import { describe, expect, test } from "vitest";
import {
  parseDeclaration,
  parseFunctionHeader,
  parseLabel,
  parseScope,
  parseTableHeader,
  parseTableLine,
  SilParser,
} from "../../grammar/sil/parser.ts";
import { BodyLine } from "../../src/swift/sil/body-line.ts";
import { GenericSignature } from "../../grammar/swift/types.ts";

const createBodyLine = (text) => new BodyLine(text, 0, text.length, 1, undefined, 0, 0);

function parseInstruction(text) {
  const { instruction, debugInfo } = createBodyLine(text);
  return instruction && { ...instruction, ...debugInfo };
}

// The CLI skips Chevrotain's grammar validation to reduce its startup time.
test("Chevrotain finds no ambiguity in the grammar", () => {
  expect(() => new SilParser(true)).not.toThrow();
});

describe("instructions", () => {
  test("a call with every optional part", () => {
    const line = String.raw`try_apply [noasync] %4<[(Int) -> Int]>(%1, %2) : $@convention(thin) <T where T : P> (T) -> (Int, @error any Error), normal bb1, error bb2, loc * "a \"b\".swift":3:9, scope 12 // id: %5`;
    expect(parseInstruction(line)).toMatchObject({
      opcode: "try_apply",
      callee: "%4",
      arguments: ["%1", "%2"],
      successors: [{ label: "bb1" }, { label: "bb2" }],
      location: { file: 'a "b".swift', line: 3, column: 9, generated: true },
      scope: 12,
    });
  });

  test.each([
    ["#Dog.age!getter.1.foreign", { owner: "Dog", name: "age", role: "getter", foreign: true }],
    ["#Dog.bark!1", { name: "bark", role: undefined, foreign: false }],
    ["#Dog.bark!1.foreign", { name: "bark", role: undefined, foreign: true }],
    ["#Dog.bark!foreign", { name: "bark", role: undefined, foreign: true }],
    ["#<abstract function>Node.value!getter", { owner: "Node", name: "value", isLocal: true }],
    ['#Mix."!=":', { owner: "Mix", name: "!=" }],
    ["#S.`a } b // c`", { owner: "S", name: "`a } b // c`" }],
  ])("the member %s", (member, expected) => {
    const line = `%1 = class_method %0, ${member.replace(/:$/, "")} : (S) -> () -> (), $@convention(method) () -> ()`;
    expect(parseInstruction(line).member).toMatchObject(expected);
  });

  test("a demangled symbol runs to its type", () => {
    const symbol = "default argument 1 of Swift.print(_: Any..., separator: Swift.String) -> ()";
    expect(parseInstruction(`%1 = function_ref @${symbol} : $@convention(thin) () -> ()`).symbol).toBe(
      symbol,
    );
  });

  test.each([
    ["%2 = apply %1(%0) : $", "@noescape @callee_guaranteed (Int) -> ()", ', loc "a.swift":1:2, scope 3'],
    ["%2 = apply %1() : $", "@isolated(any) @async @callee_guaranteed () -> Int", ", scope 3"],
    ["%2 = apply %1() : $", "() -> ()", " // user: %3"],
    ["try_apply %1() : $", "@async @convention(thin) () -> @error any Error", ", normal bb1, error bb2"],
    [
      "%1 = class_method %0 : $@thick C.Type, #C.f : (C.Type) -> () -> (), $",
      "@convention(method) () -> ()",
      "",
    ],
    ["%1 = witness_method $T, #P.f, %0 : $*T : $", "@convention(witness_method: P) (@in T) -> ()", ""],
  ])("the function type of %s", (before, type, after) => {
    const line = createBodyLine(before + type + after);
    expect(line.functionType).toBe(type);
    expect(line.instruction).toBeDefined();
  });

  test("calls that differ only in their type and location are parsed once", () => {
    const [first, second] = ["Int", "Bool"].map((type, index) =>
      createBodyLine(
        `%${index} = apply %7(%8) : $@convention(thin) (${type}) -> (), loc "a.swift":${index}:1`,
      ),
    );
    expect(second.instruction).toBe(first.instruction);
    expect(second.functionType).toContain("Bool");
  });

  test("a variable's own location is not the instruction's", () => {
    const line =
      'debug_value %0, let, (name "dog", loc "a.swift":1:2, scope 3), argno 1, loc "a.swift":4:5, scope 6';
    expect(parseInstruction(line)).toMatchObject({ variable: "dog", location: { line: 4 }, scope: 6 });
  });

  test("a label with ownership and a box type", () => {
    expect(
      parseLabel("bb1(%0 : @owned $<T> { var T } <Int>, %1 : $(Int, Int)): // Preds: bb0").arguments,
    ).toEqual(["%0", "%1"]);
  });

  test.each(["%1 = apply", "%1 = apply %0(%2", "%1 = class_method %0"])("%s does not parse", (line) => {
    expect(parseInstruction(line)).toBeUndefined();
  });
});

describe("items", () => {
  test("a function's header", () => {
    expect(
      parseFunctionHeader(
        'sil shared [thunk] [_semantics "a]"] @f : $@convention(thin) () -> ${ var Int } {',
      ),
    ).toMatchObject({
      linkage: "shared",
      attributes: ["thunk", '_semantics "a]"'],
      symbol: "f",
    });
  });

  test("an inlined scope", () => {
    const line = 'sil_scope 8 { loc "a.swift":5:15 parent @f : $@convention(thin) () -> Int inlined_at 7 }';
    expect(parseScope(line)).toMatchObject({ id: 8, parent: "f", inlinedAt: 7, location: { line: 5 } });
  });

  test("a scope with no location, inside another", () => {
    expect(parseScope("sil_scope 380 {  parent 379 inlined_at 378 }")).toEqual({
      id: 380,
      parent: 379,
      inlinedAt: 378,
    });
  });

  test.each([
    ["#C.f!1: _TFC1m1C1f\t// m.C.f", { symbol: "_TFC1m1C1f", formalType: undefined }],
    ["#C.f!1: (C) -> () -> () : _T01m1CC1f", { symbol: "_T01m1CC1f", formalType: "(C) -> () -> ()" }],
    [
      "#C.f: (C) -> () -> () : @$s1f [override]\t// D.f()",
      { symbol: "$s1f", attributes: ["override"], comment: "D.f()" },
    ],
    [
      "#C.x!getter: (C) -> () -> Int : @m.C.x.getter : Swift.Int\t// C.x.getter",
      { symbol: "m.C.x.getter : Swift.Int" },
    ],
    ["method #P.f: <Self where Self : P> (Self) -> () -> () : nil", { symbol: undefined }],
  ])("the table entry %s", (line, expected) => {
    expect(parseTableLine(line).entries).toMatchObject([expected]);
  });

  test.each([
    ["sil_vtable [serialized] Größe {", { type: "Größe" }],
    ["sil_vtable 犬 {", { type: "犬" }],
    [
      "sil_witness_table hidden <T where T : P> Box<T>: P module m {",
      { type: "Box<T>", protocol: "P", module: "m", linkage: "hidden" },
    ],
  ])("the table %s", (line, expected) => {
    expect(parseTableHeader(line)).toMatchObject(expected);
  });
});

test.each([
  [
    "@objc(Name) public final class Dog<T> : Base<T>, Pet where T : P {",
    { keyword: "class", name: "Dog", types: ["Base<T>", "Pet"] },
  ],
  ["class func make()", { keyword: "func", modifiers: ["class"] }],
  ["static func < (a: Self, b: Self) -> Bool", { name: "<", tail: "-> Bool" }],
  ["static func <|> <T>(a: T, b: T)", { name: "<|>", generics: "<T>" }],
  [
    'init?(_ text: String = "),", @Builder body make: () -> Int = { f(1, 2) })',
    { name: "init", parameters: [{ label: "_" }, { label: "body" }] },
  ],
  [
    "@_hasStorage private(set) var age: [Int : Int] { get set }",
    { modifiers: ["@_hasStorage", "private(set)"], types: ["[Int : Int]"] },
  ],
  ["extension North.Item : P {", { keyword: "extension", name: "North.Item" }],
])("the declaration %s", (line, expected) => {
  expect(parseDeclaration(line)).toMatchObject(expected);
});

test.each([
  ["$@convention(thin) <T> (@in_guaranteed T) -> ()", false],
  ["$@convention(thin) <T> @substituted <τ_0_0> () -> @out τ_0_0 for <T>", false],
  ["$@convention(thin) @substituted <τ_0_0> () -> @out τ_0_0 for <Int>", true],
  ["$@convention(thin) (@callee_guaranteed @substituted <τ_0_0> () -> @out τ_0_0 for <Int>) -> ()", true],
])("%s is concrete: %s", (type, isConcrete) => {
  expect(new GenericSignature(type).isEmpty).toBe(isConcrete);
});
