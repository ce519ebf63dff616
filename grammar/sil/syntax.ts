/** `loc "Dog.swift":3:5`. The column counts UTF-8 bytes. */
export interface SilLocation {
  file: string;
  line: number;
  column: number;
  /** True for `loc *`: the code is compiler-generated, although the location may be a real source line. */
  generated: boolean;
}

/** `#Dog.age!getter.1.foreign` */
export interface MemberRef {
  /** The declaring type, such as `North.Item`. Older compilers print only the unqualified `Item`. */
  owner: string;
  name: string;
  /** The accessor or entry point kind, such as `getter` or `allocator`. Undefined for an ordinary method. */
  role: string | undefined;
  foreign: boolean;
  /** True if `owner` is declared inside a function, which prints as `#<abstract function>Node.value`. */
  isLocal?: boolean;
}

export interface Successor {
  label: string;
  arguments: string[];
  /** For `switch_enum`, the enum case that branches to this block. */
  enumCase?: string;
}

/** The debug info at the end of an instruction line: `, loc "Dog.swift":3:5, scope 7`. */
export interface DebugInfo {
  location: SilLocation | undefined;
  scope: number | undefined;
}

interface InstructionBase {
  opcode: string;
  /**
   * The blocks that the instruction can branch to. For an `OtherInstruction`, every word that could be a
   * block label.
   */
  successors: Successor[];
}

/** `%2 = apply %1<T>(%0) : $…`, and `try_apply`, `begin_apply` and `partial_apply` */
export interface ApplyInstruction extends InstructionBase {
  kind: "apply";
  callee: string;
  /** The generic arguments, including the angle brackets, or "" if there are none. */
  substitutions: string;
  arguments: string[];
}

/** `%1 = function_ref @symbol : $…`, and `dynamic_function_ref` and `prev_dynamic_function_ref` */
export interface FunctionRefInstruction extends InstructionBase {
  kind: "function-ref";
  symbol: string;
}

/**
 * A method lookup: `class_method`, `super_method`, `witness_method`, `objc_method`, `objc_super_method`,
 * `dynamic_method` or `dynamic_method_br`.
 */
export interface LookupInstruction extends InstructionBase {
  kind: "lookup";
  member: MemberRef;
  /** The member's Swift type, such as `(Dog) -> () -> ()`. Handwritten SIL may omit it. */
  formalType: string | undefined;
  /** The receiver, or undefined for `witness_method`, which names a type. */
  operand: string | undefined;
  /** The type in which `member` is looked up. Swift 6.1 and later print it for `witness_method` only. */
  lookupType: string | undefined;
}

/** `br`, `cond_br` and `switch_enum` */
export interface BranchInstruction extends InstructionBase {
  kind: "branch";
  operand: string | undefined;
}

/** `checked_cast_br`, `unconditional_checked_cast` and their `_addr` and `_value` variants */
export interface CastInstruction extends InstructionBase {
  kind: "cast";
  isExact: boolean;
  operand: string;
  /** The source type. Swift 6.1 and later omit it from `unconditional_checked_cast`. */
  source: string | undefined;
  target: string;
}

/**
 * An instruction with no dedicated rule, reduced to the values, members, symbols and types that it
 * references.
 */
export interface OtherInstruction extends InstructionBase {
  kind: "other";
  operands: string[];
  members: MemberRef[];
  symbols: string[];
  types: string[];
  /** The debug variable's name, from `name "dog"`. */
  variable: string | undefined;
}

export type Instruction =
  | ApplyInstruction
  | FunctionRefInstruction
  | LookupInstruction
  | BranchInstruction
  | CastInstruction
  | OtherInstruction;

/** `bb1(%3 : $Int):` */
export interface BlockLabel {
  name: string;
  arguments: string[];
  types: string[];
}

/** `sil hidden [thunk] @symbol : $… {` */
export interface FunctionHeader {
  linkage: string;
  attributes: string[];
  symbol: string;
  /** The unparsed text after the symbol's colon, which starts with the function type. */
  type: string;
}

/** `sil_scope 8 { loc "a.swift":5:15 parent @symbol : $… inlined_at 7 }` */
export interface ScopeDeclaration {
  id: number;
  location: SilLocation | undefined;
  /** The parent scope's ID, or the function's symbol if this is the function's outermost scope. */
  parent: number | string | undefined;
  inlinedAt: number | undefined;
}

/** `#Dog.bark: (Dog) -> () -> () : @symbol [override]  // Dog.bark()` */
export interface TableEntry {
  member: MemberRef;
  formalType: string | undefined;
  /** The implementation's symbol. Undefined if the optimizer replaced it with `nil`. */
  symbol: string | undefined;
  attributes: string[];
  comment: string | undefined;
}

/** The first line of a `sil_vtable` or a `sil_witness_table`. */
export interface TableHeader {
  keyword: string;
  linkage: string | undefined;
  type: string;
  protocol: string | undefined;
  module: string | undefined;
  /** The entries on the header line itself. A handwritten table may be a single line. */
  entries: TableEntry[];
  /** True if the table's body continues on the next line. */
  isOpen: boolean;
}
