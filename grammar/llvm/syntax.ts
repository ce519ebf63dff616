export type FloatName = "half" | "bfloat" | "float" | "double" | "fp128" | "x86_fp80" | "ppc_fp128";

export type LlvmType =
  | { kind: "void" | "label" | "metadata" | "token" | "opaque" }
  | { kind: "integer"; bits: number }
  | { kind: "float"; name: FloatName }
  | { kind: "pointer"; addressSpace: number }
  | { kind: "array"; length: number; element: LlvmType }
  | { kind: "vector"; length: number; element: LlvmType; isScalable: boolean }
  | { kind: "struct"; fields: LlvmType[]; isPacked: boolean }
  | { kind: "named"; name: string }
  | { kind: "function"; result: LlvmType; parameters: LlvmType[]; isVariadic: boolean }
  | { kind: "target"; name: string; types: LlvmType[]; integers: number[] };

export type Value =
  /**
   * The `name` of a `global` omits the `@`. That of a `local` includes the `%`, and that of `metadata` the
   * `!`.
   */
  | { kind: "local" | "global" | "metadata"; name: string }
  | { kind: "integer"; value: number }
  | { kind: "aggregate"; elements: Value[] }
  /** A constant expression, such as `inttoptr (i64 -16 to ptr)` or `getelementptr (…)`. */
  | { kind: "expression"; opcode: string; operands: Value[] }
  /** Any other constant: `null`, `undef`, a float, a string or inline assembly. */
  | { kind: "other"; text: string };

export interface Operand {
  type: LlvmType;
  value: Value | undefined;
}

/** Metadata attachments, such as `, !dbg !12`. A global can have several attachments with the same name. */
export type Attachments = { name: string; id: number }[];

/** An instruction that takes a list of operands: `call`, `invoke`, `load`, `getelementptr` or `icmp`. */
export interface LlvmInstruction {
  opcode: string;
  /** The called value. Undefined unless the instruction is a call. */
  callee: Value | undefined;
  /**
   * The arguments of a call. For `load` and `getelementptr`, the first operand is the loaded or indexed type.
   */
  operands: Operand[];
  attachments: Attachments;
}

/** A global variable, `@name = … constant <type> <value>`, or the header line of a function definition. */
export interface GlobalDefinition {
  name: string;
  value: Value | undefined;
  attachments: Attachments;
}

/** A node such as `!DILocation(line: 3, scope: !7)`, or a tuple, whose `fields` are keyed by index from 0. */
export interface MetadataNode {
  kind: string;
  fields: Record<string, string>;
}
