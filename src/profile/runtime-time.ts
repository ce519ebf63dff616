// Determines whether a sample ran in the language runtime, independently of any site.
import type { ResolvedFrame } from "./frame-resolver.ts";

export interface RuntimeAttribution {
  /** The code that was running. `unknown` if the stack identifies neither that code nor its caller. */
  executor: "runtime" | "program" | "unknown";
  /** For `runtime`, the outermost named function of the runtime that led to the sample. */
  runtimeEntry: string | undefined;
}

/** Classifies `stack`, which has the running function first, by its frames above the innermost program frame. */
export function attributeToRuntime(stack: readonly ResolvedFrame[]): RuntimeAttribution {
  const programIndex = stack.findIndex(({ isUserCode, layer }) => isUserCode || layer === "program");
  const callees = programIndex === -1 ? stack : stack.slice(0, programIndex);
  const runtimeFrames = callees.filter(({ layer }) => layer === "runtime");
  if (runtimeFrames.length > 0)
    return { executor: "runtime", runtimeEntry: runtimeFrames.findLast(({ name }) => name)?.name?.display };
  const [leaf] = callees;
  // The runtime and the program both call the allocator and value witnesses, so only a caller can decide.
  const isCallerLost = programIndex === -1 && (leaf?.category === "memory" || leaf?.category === "copy");
  const isUnknown = isCallerLost || callees.some(({ layer }) => layer === "unknown");
  return { executor: isUnknown ? "unknown" : "program", runtimeEntry: undefined };
}
