// The SIL and the declarations here are hand-written, after the sources of compilers newer than Swift 6.2.
import { expect, test } from "vitest";
import { parseDeclaration } from "../../grammar/sil/parser.ts";
import { isInlinable } from "../../src/analysis/access.ts";
import { analyzeText } from "../support/fixtures.ts";

test.each([
  ["@inline(always) public func f()", true],
  ["@inline(always) func f()", false],
  ["@inline(__always) public func f()", false],
  ["@inline(never) public func f()", false],
  ["@export(implementation) public func f()", true],
  ["@export(interface) public func f()", false],
])("the body of `%s` is available to clients: %s", (text, expected) => {
  expect(isInlinable(parseDeclaration(text))).toBe(expected);
});

test("a type test without a destination is a cast that does not trap", async () => {
  const { casts } = await analyzeText(`sil_stage raw
sil @test : $@convention(thin) (@in_guaranteed Any) -> () {
bb0(%0 : $*Any):
  checked_cast_addr_br test_only Any in %0 : $*Any to Int, bb1, bb1
bb1:
  %2 = tuple ()
  return %2
}
`);
  expect(casts).toMatchObject([{ from: "Any", to: "Int", traps: false }]);
});

test.each(["take", "inplace", "borrow"])(
  "a closure is traced through unchecked_%s_enum_data_addr",
  async (mode) => {
    const { calls } = await analyzeText(`sil_stage raw
sil @test : $@convention(thin) (@in Optional<@callee_guaranteed () -> ()>) -> () {
bb0(%0 : $*Optional<@callee_guaranteed () -> ()>):
  debug_value %0 : $*Optional<@callee_guaranteed () -> ()>, let, name "handler", argno 1
  %2 = unchecked_${mode}_enum_data_addr %0 : $*Optional<@callee_guaranteed () -> ()>, #Optional.some!enumelt
  %3 = load [copy] %2 : $*@callee_guaranteed () -> ()
  %4 = apply %3() : $@callee_guaranteed () -> ()
  return %4
}
`);
    expect(calls).toMatchObject([{ kind: "closure", callee: "handler" }]);
  },
);
