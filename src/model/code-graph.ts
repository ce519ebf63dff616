// The code that can run in one build. Unlike `CallGraph`, it keeps each inlined copy of a function separate.
import type { Location } from "./location.ts";
import type { FunctionInfo, Name } from "./name.ts";
import type { InstructionCopy, Site } from "./site.ts";

/**
 * How one function leads to another. `reference` creates a closure, a key path or a function pointer, or starts a lazy
 * initializer. `dynamic` is a known target of a dynamic call. `callback` is a witness that a library function can
 * call, and `deinit` the deinitializer of an object that the code allocates.
 */
export const STEP_KINDS = ["call", "inlined", "reference", "dynamic", "callback", "deinit"] as const;
export type StepKind = (typeof STEP_KINDS)[number];

/**
 * Why the code that a call runs is unknown. `runtime` is a function of the standard library or the language runtime,
 * and `external` any other function without a body in the input. `dynamic` can have targets outside the input.
 * `unlisted` is a dynamic call or a cast in library or generated code, for which there is no site. `deinit` is a
 * deinitializer that a release can run.
 */
export const OPAQUE_KINDS = ["external", "dynamic", "closure", "unlisted", "deinit", "runtime"] as const;
export type OpaqueKind = (typeof OPAQUE_KINDS)[number];

/** The reason for each kind of opaque call that has only one. */
export const OPAQUE_REASONS = {
  external: "its body is not in the input",
  closure: "the function value can come from anywhere",
  unlisted: "it is in library or generated code",
  deinit: "it runs if the code releases the last reference to such a value",
  runtime: "it is in the standard library",
} satisfies Partial<Record<OpaqueKind, string>>;

export interface CodeEdge {
  kind: StepKind;
  /** The location in the source of the frame that has this edge. */
  location: Location | null;
  target: CodeFrame;
}

interface OpaqueUse {
  kind: OpaqueKind;
  callee: Name;
  /** The callee's symbol, for a direct call. */
  symbol?: string;
  reason: string;
  location: Location | null;
  /** For a dynamic call or a cast, the line of its instruction. */
  irLine?: number;
}

export interface FrameContents {
  /** The lines, in the compiler's output, of the frame's instructions that can be sites. */
  irLines: readonly number[];
  edges: CodeEdge[];
  opaqueUses: OpaqueUse[];
}

/** The body of an emitted function, or one inlined copy of a function. Each has exactly one object. */
export interface CodeFrame {
  readonly function: FunctionInfo;
  /** A `thunk` only forwards a call, and a call chain omits it. */
  readonly role: "user" | "library" | "thunk";
  readonly buildIndex: number;
  /** The name of the module that contains the frame, if that module has the entry point of a program. */
  readonly executable: string | null;
  /** The symbol of the emitted function that contains this frame. */
  readonly emittedSymbol: string;
  /** Whether the frame releases a reference, which can run a deinitializer. */
  readonly hasRelease: boolean;
  getContents(): FrameContents;
}

/** A function of the user's code that has a body or an inlined copy. */
export interface DeclaredFunction {
  function: FunctionInfo;
  /** The module that declares the function, which can differ from the one that contains this copy. */
  module: string | null;
  /** Equal for the variants of one declaration, such as its accessors, or the entry points of an initializer. */
  declarationSymbol: string;
  /** The display name without an accessor or template arguments. Overloads can share it. */
  declarationName: string;
  listSpellings(): string[];
}

export interface CodeGraph {
  /** Returns the user's functions whose name contains `text`, or all of them. Thunks are omitted. */
  listFunctions(text?: string): DeclaredFunction[];
  /** Returns the emitted bodies and the inlined copies of `functions`. */
  findFrames(functions: readonly FunctionInfo[]): CodeFrame[];
  /** Returns the deinitializers of the input that call anything. */
  listDeinitializers(): CodeFrame[];
  /** Returns the site of the single instruction `copy`, before it was merged with the other copies of `site`. */
  getInstructionSite(site: Site, copy: InstructionCopy): Site | undefined;
}

/** Combines the graphs of the languages of one build. No edge leads from one to another. */
export function mergeCodeGraphs(graphs: CodeGraph[]): CodeGraph {
  return {
    listFunctions: (text) => graphs.flatMap((graph) => graph.listFunctions(text)),
    findFrames: (functions) => graphs.flatMap((graph) => graph.findFrames(functions)),
    listDeinitializers: () => graphs.flatMap((graph) => graph.listDeinitializers()),
    getInstructionSite: (site, copy) =>
      graphs.map((graph) => graph.getInstructionSite(site, copy)).find(Boolean),
  };
}
