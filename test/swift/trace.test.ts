// All SIL here is hand-written.
import { expect, test } from "vitest";
import { analyze } from "../../src/index.ts";
import { analyzeText, getHandwrittenPath, wrapInFunction, listCallKinds } from "../support/fixtures.ts";

const METHOD = "class_method %0 : $C, #C.f : (C) -> () -> (), $@convention(method) (C) -> ()";
const formatFunctionRef = (name) => `function_ref @${name} : $@convention(thin) () -> ()`;
const analyzeKinds = async (body) =>
  listCallKinds(await analyzeText(wrapInFunction(`bb0(%0 : $C):\n${body}`), { all: true }));

test.each([
  [formatFunctionRef("f"), "static"],
  ["dynamic_function_ref @f : $@convention(thin) () -> ()", "static"],
  ["prev_dynamic_function_ref @f : $@convention(thin) () -> ()", "static"],
  [METHOD, "vtable"],
  ["class_method %0, #C.f : (C) -> () -> (), $@convention(method) (C) -> ()", "vtable"],
  ["super_method %0 : $C, #B.f : (B) -> () -> (), $@convention(method) (B) -> ()", "vtable"],
  [
    "witness_method $T, #P.f : <Self where Self : P> (Self) -> () -> () : $@convention(witness_method: P) () -> ()",
    "witness",
  ],
  ["objc_method %0 : $C, #C.f!foreign : (C) -> () -> (), $@convention(objc_method) (C) -> ()", "message"],
  [
    "objc_super_method %0 : $C, #B.f!foreign : (B) -> () -> (), $@convention(objc_method) (B) -> ()",
    "message",
  ],
  [
    "dynamic_method [volatile] %0 : $C, #C.f!1.foreign : (C) -> () -> (), $@convention(objc_method) (C) -> ()",
    "message",
  ],
  ["class_method %0 : $C, #C.f!1.foreign : (C) -> () -> (), $@convention(objc_method) (C) -> ()", "message"],
  [
    "class_method [volatile] %0 : $C, #C.foreign!1 : (C) -> () -> (), $@convention(method) (C) -> ()",
    "vtable",
  ],
  [formatFunctionRef("$sSo5ShapeV27__synthesizedVirtualCall_areaSiyFTo"), "vtable"],
  [formatFunctionRef("$sSo6UIViewC5layeryyFToTembn_"), "message"],
  [formatFunctionRef("$sSo6UIViewC4nameSSvgToTepb_"), "message"],
  ["load %0 : $*@callee_guaranteed () -> ()", "closure"],
  ["opcode_of_the_future %0 : $C", "closure"],
])("a call of %s is %s", async (producer, kind) => {
  expect(await analyzeKinds(`%1 = ${producer}\n%2 = apply %1(%0) : $() -> ()`)).toEqual([kind]);
});

test.each([
  "copy_value %1",
  "explicit_copy_value %1",
  "move_value [lexical] %1",
  "begin_borrow %1",
  "borrowed %1 from (%0)",
  "mark_dependence %1 on %0",
  "convert_function %1 to $() -> ()",
  "convert_escape_to_noescape [not_guaranteed] %1 to $() -> ()",
  "thin_to_thick_function %1 to $() -> ()",
  "copy_block %1",
  "unchecked_ownership_conversion %1, @owned to @unowned",
  "copyable_to_moveonlywrapper [owned] %1",
  "moveonlywrapper_to_copyable [owned] %1",
])("a callee passes through %s", async (step) => {
  expect(await analyzeKinds(`%1 = ${METHOD}\n%2 = ${step}\n%3 = apply %2(%0) : $() -> ()`)).toEqual([
    "vtable",
  ]);
});

test("one lookup can be used by several calls, and can follow them in the text", async () => {
  expect(listCallKinds(await analyze([getHandwrittenPath("BlockOrder.sil")]))).toEqual(["vtable", "vtable"]);
});

test("all three call instructions count, and a lookup that nothing uses does not", async () => {
  const { calls } = await analyzeText(
    wrapInFunction(`bb0(%0 : $C):
      %1 = ${METHOD}
      %9 = ${METHOD}
      %2 = apply [nothrow] %1(%0) : $() -> ()
      (%3, %4) = begin_apply %1(%0) : $@yield_once () -> @yields Int
      %5 = end_apply %4 as $()
      try_apply %1(%0) : $() -> @error any Error, normal bb1, error bb2`),
  );
  expect(calls.map(({ via }) => via)).toEqual(["apply", "begin_apply", "try_apply"]);
});

const createMergeSil = (left, right) => `%1 = ${left}\n%2 = ${right}
  cond_br undef, bb1, bb2\nbb1:\n br bb3(%1 : $() -> ())\nbb2:\n br bb3(%2 : $() -> ())
  bb3(%3 : $() -> ()):\n %4 = apply %3() : $() -> ()`;

test.each([
  [formatFunctionRef("f"), formatFunctionRef("f"), "static"],
  [METHOD, METHOD, "vtable"],
  [formatFunctionRef("f"), formatFunctionRef("g"), "closure"],
  [formatFunctionRef("f"), METHOD, "closure"],
])("a block argument that merges %s and %s is %s", async (left, right, kind) => {
  expect(await analyzeKinds(createMergeSil(left, right))).toEqual([kind]);
});

test("a callee that is passed around a loop keeps its kind", async () => {
  const body = `%1 = ${METHOD}\nbr bb1(%1)\nbb1(%2 : $() -> ()):\n%3 = apply %2(%0) : $() -> ()\nbr bb1(%2)`;
  expect(await analyzeKinds(body)).toEqual(["vtable"]);
});

test("a closure over a function is a closure, and over a lookup is the lookup", async () => {
  const createClosureSil = (producer) =>
    `%1 = ${producer}\n%2 = partial_apply [callee_guaranteed] %1(%0) : $() -> ()\n%3 = apply %2() : $() -> ()`;
  expect(await analyzeKinds(createClosureSil(formatFunctionRef("f")))).toEqual(["closure"]);
  expect(await analyzeKinds(createClosureSil(METHOD))).toEqual(["vtable"]);
});

test("a lookup that is captured and not called is an entry", async () => {
  const { calls } = await analyzeText(
    wrapInFunction(`bb0(%0 : $C):\n%1 = ${METHOD}\n%2 = partial_apply %1(%0) : $() -> ()`),
  );
  expect(calls).toMatchObject([{ kind: "vtable", via: "partial_apply" }]);
});

test("a callee that the input does not define is unknown", async () => {
  expect(await analyzeKinds("%2 = apply %7() : $() -> ()\n%3 = apply undef() : $() -> ()")).toEqual([
    "unknown",
    "unknown",
  ]);
});
