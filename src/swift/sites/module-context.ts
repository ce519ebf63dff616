import { type Name } from "../../model/name.ts";
import type { FunctionNames } from "../names/function-names.ts";
import type { ModuleOutline } from "../sil/reader.ts";
import type { InliningTracker } from "./inlining.ts";
import type { OwnershipResolver } from "./ownership.ts";

/** The module-level state that the analysis of one function reads. */
export interface ModuleContext {
  readonly ownership: OwnershipResolver;
  readonly isRaw: boolean;
  readonly inlining: InliningTracker | undefined;
  readonly functionNames: FunctionNames;
  /** The module's type declarations, which precede the functions in SIL and so are already parsed. */
  readonly outline: Pick<ModuleOutline, "types">;
  getParsedName(demangled: string): Name;
  onProblem(line: number, message: string): void;
}
