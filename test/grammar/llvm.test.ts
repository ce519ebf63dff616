import { expect, test } from "vitest";
import { LlvmParser, parseLlvm } from "../../grammar/llvm/parser.ts";
import { Layout } from "../../src/cxx/llvm/layout.ts";

const parseType = (text) => parseLlvm("type", text);
const layout = new Layout((name) => ({ Pair: parseType("{ i8, ptr }"), Loop: parseType("{ %Loop }") })[name]);

test("Chevrotain finds no ambiguity in the grammar", () => {
  expect(() => new LlvmParser(true)).not.toThrow();
});

test.each([
  ["void", { kind: "void" }, undefined],
  ["label", { kind: "label" }, undefined],
  ["metadata", { kind: "metadata" }, undefined],
  ["token", { kind: "token" }, undefined],
  ["i1", { kind: "integer", bits: 1 }, 1],
  ["i24", { kind: "integer", bits: 24 }, 4],
  ["bfloat", { kind: "float", name: "bfloat" }, 2],
  ["x86_fp80", { kind: "float", name: "x86_fp80" }, 16],
  ["ptr addrspace(3)", { kind: "pointer", addressSpace: 3 }, 8],
  ["[3 x [2 x i16]]", { kind: "array", length: 3, element: { length: 2 } }, 12],
  ["<3 x float>", { kind: "vector", length: 3, isScalable: false }, 16],
  ["<vscale x 4 x i32>", { kind: "vector", length: 4, isScalable: true }, undefined],
  ["{ i8, i32, i8 }", { kind: "struct", isPacked: false }, 12],
  ["<{ i8, i32, i8 }>", { kind: "struct", isPacked: true }, 6],
  ["{}", { kind: "struct", fields: [] }, 0],
  ["%Pair", { kind: "named", name: "Pair" }, 16],
  ["%Loop", { kind: "named" }, undefined],
  [
    "i32 (ptr, ...)",
    { kind: "function", result: { bits: 32 }, parameters: [{ kind: "pointer" }], isVariadic: true },
    undefined,
  ],
  [
    'target("spirv.Image", void, 1, 0)',
    { kind: "target", name: "spirv.Image", types: [{ kind: "void" }], integers: [1, 0] },
    undefined,
  ],
])("the type %s", (text, expected, size) => {
  expect(parseType(text)).toMatchObject(expected);
  expect(layout.getTypeLayout(parseType(text))?.size).toBe(size);
});

test.each([
  ["ptr, ptr %0, i64 3", 24],
  ["i8, ptr %0, i64 -8", -8],
  ["[4 x %Pair], ptr %0, i64 0, i64 2, i32 1", 40],
  ["ptr, ptr %0, i64 %n", undefined],
])("getelementptr %s adds %s bytes", (text, offset) => {
  const [indexed, , ...indices] = parseLlvm(
    "instruction",
    `%1 = getelementptr inbounds nuw ${text}, !dbg !3`,
  ).operands;
  expect(layout.computeOffset(indexed.type, indices)).toBe(offset);
});

test.each([
  [
    '%3 = tail call fastcc noundef range(i32 0, 2) i32 (ptr, ...) @"a\\22b"(ptr sret(%Pair) align 8 %0, double 1.0e+00) #4, !dbg !7',
    'a"b',
  ],
  ["invoke { ptr, i64 } %f(<2 x i32> <i32 1, i32 2>) to label %ok unwind label %no, !dbg !7", "%f"],
  [
    "call void @llvm.dbg.value(metadata ptr %0, metadata !1, metadata !DIExpression(DW_OP_deref)), !dbg !7",
    "llvm.dbg.value",
  ],
  [
    "call void @f(ptr getelementptr inbounds inrange(-16, 8) ({ [3 x ptr] }, ptr @v, i32 0, inrange i32 0, i32 2)), !dbg !7",
    "f",
  ],
])("the call %s", (line, name) => {
  expect(parseLlvm("call", line)).toMatchObject({ callee: { name }, attachments: [{ name: "dbg", id: 7 }] });
});
