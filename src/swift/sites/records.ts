import type { MemberRef, SilLocation } from "../../../grammar/sil/syntax.ts";
import type { Indirection } from "../../model/causes.ts";
import type { ReflectionApi } from "../../model/construct.ts";
import type { CallKind, Origin } from "../../model/kinds.ts";
import type { CallSite } from "../../model/site.ts";
import type { CastOperand } from "./cast-operand.ts";
import type { ClosureSource } from "./closure-source.ts";

export interface FunctionCallee {
  kind: "function";
  symbol: string;
  /** The demangled name. Undefined if the SIL has no comments. */
  name: string | undefined;
  isC: boolean;
  /**
   * Whether the receiver is upcast to a superclass for the call. Computed only for calls that can be
   * reported.
   */
  hasUpcastReceiver: boolean;
}

export interface MemberCallee {
  kind: "member";
  member: MemberRef;
  formalType: string | undefined;
  /** For a `witness_method` lookup, the type whose witness table is used. */
  receiver: { kind: "existential" | "generic" | "opaque" | "concrete"; type: string } | undefined;
}

/** A function value, or a callee that the input does not define. */
interface ValueCallee {
  kind: "value";
  name: string | undefined;
  cause: ClosureSource | "c-pointer" | "block" | "missing";
}

export type Callee = FunctionCallee | MemberCallee | ValueCallee;

/** The origin and source location of an instruction. Functions are identified by symbol. */
export interface Attribution {
  origin: Origin;
  indirection: Indirection | undefined;
  location: SilLocation | undefined;
  /**
   * The function whose source code contains the instruction. Inlining can make it differ from
   * `emittedFunction`.
   */
  sourceFunction: string;
  /** The function whose SIL body contains the instruction. */
  emittedFunction: string;
  /**
   * The thunk, accessor or autoclosure that contains the instruction, if the instruction has no source
   * location in that function.
   */
  containingFunction: string | undefined;
  /** If `location` is that of an inlined call, the ID of that call's debug scope. */
  inlinedAt: number | undefined;
  /** The callee of the inlined call that `inlinedAt` identifies. */
  inlinedCallee: string | undefined;
  /** Set only if the summary level is `full`. */
  chain?: InliningChain | undefined;
}

/**
 * The data extracted from one instruction. Intern a record's strings before storing it, so that it does not
 * retain the input text.
 */
export interface InstructionRecord extends Attribution {
  irLine: number;
  /** Distinguishes instructions of the same kind that share a source location. */
  ordinal: number;
  /** Used instead of `ordinal` when sites in imported code are selected. */
  importedOrdinal?: number;
  inLoop?: boolean;
}

export interface CallRecord extends InstructionRecord {
  recordKind: "call";
  kind: CallKind;
  via: CallSite["via"];
  instruction: string;
  callee: Callee;
  use?: CallUse;
}

/**
 * An instruction that casts a value or reads its dynamic type. The cast kind is determined later, from the
 * module's declarations.
 */
export interface CastRecord extends InstructionRecord {
  /**
   * The operand of a `scalar` cast is a reference or a metatype; that of an `address` cast can be any value.
   */
  recordKind: "scalar" | "address" | "collection" | "bridge" | "type-of";
  /** The source type, or the stored property being cast if only its declaration gives the type. */
  from: string | MemberRef | undefined;
  to: string;
  traps: boolean;
  /** Whether the function opens an existential of type `to`, which shows that `to` is a protocol. */
  opensTarget: boolean;
  instruction: string;
  /** Set only if the summary level is `full`. */
  operand?: CastOperand;
}

/** Where a function gets a value. Functions are identified by symbol. */
export type ValueSource =
  | { kind: "result"; symbol: string; name: string | undefined }
  | { kind: "initializer"; symbol: string; location: SilLocation | undefined }
  | { kind: "parameter"; symbol: string; index: number; name: string | undefined }
  | { kind: "member"; member: MemberRef; formalType: string | undefined }
  | { kind: "property"; member: MemberRef };

/** The properties of a construct that are specific to its kind. */
export type ConstructDetails =
  | {
      kind: "key-path";
      /** The class of the key path with its type arguments, or the library type that applies the key path. */
      type: string;
      access: "read" | "write" | "modify" | "function" | "comparator";
      literal: SilLocation | undefined;
    }
  | { kind: "erasure"; type: string; sources: ValueSource[] }
  | { kind: "reflection"; api: ReflectionApi; type: string | undefined }
  | {
      kind: "conversion";
      from: string;
      to: string;
      /** The symbol of the library function that converts the collection. */
      symbol: string;
    }
  | { kind: "error-box"; type: string; enumCase: string | undefined; isConstant: boolean };

/** One use of a key path, an erased collection, reflection, a collection conversion or an error box. */
export interface ConstructRecord extends InstructionRecord {
  recordKind: "construct";
  details: ConstructDetails;
  instruction: string;
  /** The SIL line numbers of all instructions of the construct. `irLine` is one of them. */
  irLines: number[];
}

export type OverheadRecord = ConstructRecord | GenericOverheadRecord;

/** A concrete type that is passed to generic code, or is wrapped in an existential or an `AnyHashable`. */
export interface GenericOverheadRecord extends InstructionRecord {
  /**
   * An `existential` allocates a box only if the declarations show that its type is too large to store
   * inline.
   */
  recordKind: "generic-call" | "existential" | "any-hashable";
  /**
   * The concrete type arguments of a generic call, or the type wrapped in an existential or `AnyHashable`.
   */
  types: string[];
  call: CallRecord | undefined;
}

/** The functions that an instruction was inlined through. Each list contains symbols, innermost first. */
export interface InliningChain {
  /** The functions from the one that the instruction is attributed to, out to `emittedFunction`. */
  callers: string[];
  /** The functions of other modules that were inlined into `callers[0]`, excluding toolchain modules. */
  imported: string[];
  /** Whether the innermost non-thunk function is in `imported`. */
  isImportedCode: boolean;
  /** Whether no function of this module is in the chain, as in a specialization of an imported function. */
  isStandalone: boolean;
  /** If `isStandalone`, the declaration location of the outermost function. */
  importedDeclaration: SilLocation | undefined;
}

/** The properties of a call's receiver and arguments that advice rules read. */
export interface CallUse {
  /** If the first generic argument is an existential or a type parameter, the protocols that constrain it. */
  abstractSelf: string[] | undefined;
  /** Whether a concrete value is wrapped in an existential to be passed as an argument. */
  boxesArgument: boolean;
  /** Whether an argument is a local variable of existential type, in which the caller has stored a concrete value. */
  passesBoxedVariable: boolean;
  /** If the receiver is a parameter of the calling function, the parameter's name. */
  receiver: string | undefined;
  /** If the receiver is a stored property, that property. */
  receiverField: MemberRef | undefined;
  /**
   * Set for a witness call on `Self`: whether the call is on every path through the calling function, and
   * whether every argument is a parameter of that function.
   */
  onSelf: { isUnavoidable: boolean; forwardsParameters: boolean } | undefined;
}
