/** The text that explains a site's kind, by cause. `{}` is a placeholder for a kind of member, a type or a number. */
const REASONS = {
  // static
  struct: "struct {}",
  enum: "enum {}",
  final: "final",
  "final-class": "final class",
  "static-member": "static members cannot be overridden",
  "class-extension": "declared in an extension",
  "not-a-requirement": "protocol extension, not a requirement",
  "protocol-extension": "protocol extension {}",
  super: "super",
  initializer: "initializer of a known class",
  "global-function": "global function",
  "local-function": "local function",
  "known-closure": "the closure is known here",
  "c-function": "C or C++ function",
  replaceable: "dynamic: can be replaced at run time",
  "key-path-runtime": "key path: the runtime follows its components",
  devirtualized: "the compiler found the one implementation",
  direct: "direct call",
  // vtable
  overridable: "overridable",
  open: "overridable: open",
  "actor-member": "actor member that is not final",
  "resilient-super": "super, in a class whose layout can change",
  "cxx-virtual": "C++ virtual method",
  // witness
  existential: "existential: called on any {}",
  generic: "generic: called on {}",
  opaque: "opaque type: called on some {}",
  requirement: "protocol requirement",
  // message
  "objc-dynamic": "@objc dynamic",
  "objc-extension": "@objc, declared in an extension",
  "objc-protocol": "@objc protocol requirement",
  "objc-optional": "optional @objc protocol requirement",
  "objc-lookup": "Objective-C method, looked up on the object at run time",
  "objc-super": "super, of an Objective-C method",
  "objc-method": "Objective-C method",
  "outlined-message": "Objective-C message, in a helper that -Osize outlined",
  // closure
  parameter: "closure parameter",
  variable: "closure in a variable",
  property: "closure in a property",
  result: "closure returned by a call",
  literal: "closure with captured values",
  merge: "one of several functions",
  value: "function value",
  "c-pointer": "C function pointer",
  block: "Objective-C block",
  // unknown
  missing: "the input does not define the callee",
  // C++ calls
  virtual: "virtual, slot {}",
  "function-pointer": "function pointer",
  "member-pointer": "one of several functions, as with a pointer to a member",
  unreadable: "the line does not parse",
  // casts
  "exact-class": "one pointer comparison",
  superclass: "walks up the superclass chain",
  "imported-class": "walks up the superclass chain; exact if {} is final",
  "imported-type":
    "walks up the superclass chain; exact if {} is final, or searches conformances if it is a protocol",
  "unbound-source": "walks up the superclass chain, or is exact if the source is bound to a class",
  conformance: "searches protocol conformances",
  "any-type": "the general cast routine",
  "any-collection": "the general cast routine, then every element",
  elements: "casts every element",
  bridging: "Objective-C bridging",
  "dynamic-type": "reads the dynamic type",
  // overheads
  "not-inlinable": "runs unspecialized for {}: its body is in another module, and is not inlinable",
  "other-file": "runs unspecialized for {}: its body is in another file, and the build is not whole-module",
  "through-table": "runs unspecialized for {}: the method is called through a table",
  "not-specialized": "runs unspecialized for {}: the optimizer made no copy of its body",
  "too-large": "goes on the heap: {}, and an existential holds three",
  "any-hashable": "wraps {}, whose hash and == are then found at run time",
  "error-box": "goes on the heap: {} is converted to any Error, which allocates at any size",
  "key-path-applied": "the runtime follows the key path's components to {} the value",
  "key-path-function":
    "a key path literal is used as a function, and the runtime follows its components on each call",
  "key-path-comparator": "the library applies the key path at run time, in each comparison",
  erased: "each operation is a dynamic call on the value that it wraps{}",
  mirror: "reads the value's type metadata at run time",
  "mirror-children": "each child is found through type metadata, and is copied into an Any",
  describing: "searches the conformances of {} at run time, and uses a Mirror if it finds none",
  "type-name": "searches the conformances of the metatype {} at run time, before it looks up the name",
  "element-conversion": "allocates a new {}, and converts every element",
  // C++ casts
  downcast: "downcast: the source is a unique public base at offset {}",
  "cross-cast": "cross cast: the source is not a public base of the target",
  "repeated-base": "the source is a repeated public base of the target",
  "no-hint": "no hint, as from a virtual base: searches the whole hierarchy",
  "kind-tag": "tests a kind tag, with no RTTI",
  typeid: "reads slot -1 of the vtable",
  // A reason copied from a saved JSON report
  saved: "{}",
} as const;

export type Cause = keyof typeof REASONS;
export const CAUSES = Object.keys(REASONS) as Cause[];

/** Maps each internal cause that JSON does not expose to the cause that is written instead. */
export const PUBLIC_CAUSE_ALIASES: Partial<Record<Cause, Cause>> = {
  "function-pointer": "c-pointer",
  "member-pointer": "c-pointer",
  unreadable: "missing",
};

/** The indirections by which a site appears on a line that does not contain it explicitly, with their report text. */
const INDIRECTIONS = {
  "key-path": "behind a key path",
  wrapper: "behind a property wrapper",
  macro: "in a macro expansion",
  library: "in inlined library code",
  merge: "merged from several lines",
};

export type Indirection = keyof typeof INDIRECTIONS;

export function formatReason(cause: Cause, detail: string | number = "", indirection?: Indirection): string {
  const reason = REASONS[cause].replace("{}", () => String(detail));
  return indirection ? `${reason}, ${INDIRECTIONS[indirection]}` : reason;
}

/** The callers that run a generic function's body unspecialized. */
export interface Reachability {
  callers: string[];
  /** Whether the function is in a dispatch table, so that any dynamic call of that member may reach it. */
  isInTable: boolean;
}

const MAX_LISTED_CALLERS = 3;

export function formatReachability({ callers, isInTable }: Reachability): string {
  const overflowSuffix =
    callers.length > MAX_LISTED_CALLERS ? ` and ${callers.length - MAX_LISTED_CALLERS} more` : "";
  if (callers.length > 0)
    return `reached unspecialized from ${callers.slice(0, MAX_LISTED_CALLERS).join(", ")}${overflowSuffix}`;
  return isInTable
    ? "may be reached unspecialized through a table"
    : "nothing in the input reaches it unspecialized";
}

/** The reasons for which `check` exempts a listed site, with their report text. */
export const EXEMPTIONS = {
  interpolation: "in a string interpolation",
  "unused-copy": "in the unused generic copy of an inlinable function",
  "counted-elsewhere": "inlined from another module, where they are judged",
  // The call also runs when the library function is not inlined, though it is then not reported.
  library: "in inlined library code",
  "error-path": "on the way to a throw or a trap, or in a catch",
  "other-branch": "in a branch that excludes an equal site",
} as const;

export type Exemption = keyof typeof EXEMPTIONS;
