import type { CallGraph } from "./call-graph.ts";
import type { CallPaths } from "./call-paths.ts";
import type { CodeGraph } from "./code-graph.ts";
import type { SourceReader } from "./location.ts";
import type { FunctionInfo, Name } from "./name.ts";
import type { Frame, FrameClassification, Profile } from "./profile.ts";
import type { SiteExplanation } from "./schemas/explanation.ts";
import type { Build, Problem } from "./schemas/report.ts";
import type { Vtable, WitnessTable } from "./schemas/tables.ts";
import type { CallSite, CastSite, InstructionCopy, ResolvedCall, Site } from "./site.ts";

/**
 * How much a summary records. `light` has what a plain report needs, and `full` what any command needs.
 * `instructions` is like `light`, with every call and cast instruction.
 */
export type SummaryLevel = "light" | "instructions" | "full";

/**
 * Which sites an analysis has. `listed` is those of a report. `with-imported` adds those in code that was inlined
 * from other modules, and needs a full summary. `instructions` is every instruction, without merging copies.
 * `compared` is `listed` without the direct calls that cannot affect a comparison with another build of the same files.
 */
export type SiteSelection = "listed" | "compared" | "with-imported" | "instructions";

/** The fields that the results of all commands share. */
export interface ResultContext {
  builds: Build[];
  notes: string[];
  problems: Problem[];
  files: SourceReader;
  profile?: Profile | undefined;
  /** Set with `--from`. */
  callPaths?: CallPaths | undefined;
  /** The explanation of each site. Set only for output formats that show explanations. */
  explanations?: ReadonlyMap<Site, SiteExplanation> | undefined;
}

export interface DispatchTable {
  row: Vtable | WitnessTable;
  /** The names of the table's types and protocol, with `.` between the parts and no generic arguments. */
  typeNames: string[];
  /** The member of each entry of `row`. Empty if the optimizer cannot drop entries from this table. */
  members: Name[];
  isLibrary: boolean;
}

/** A site that can be followed from one build to another. Overheads exist only in optimized builds. */
export type ComparableSite = CallSite | CastSite;
export type OptimizedInstruction = ComparableSite | ResolvedCall;

export function getInstructionKind({
  category,
  kind,
}: OptimizedInstruction): "dynamic" | "direct" | "inlined" | "field" | "guard" {
  if (category === "call" || category === "cast") return kind === "static" ? "direct" : "dynamic";
  return category === "type-test" ? "guard" : category;
}

/** The data of one build from which a comparison derives the outcomes of another build's sites. */
export interface OptimizedCode {
  /** Every instruction, without merging copies. */
  instructions: OptimizedInstruction[];
  hasLocations: boolean;
  /** The location key of each function's declaration, by symbol. Used to detect edits that moved lines. */
  declarations: ReadonlyMap<string, string>;
  /** Whether this build contains any code of the function of `site`. Undefined if the build cannot show that. */
  isFunctionEmitted(site: Site, areLocationsStable: boolean): boolean | undefined;
  /** Whether the generic body of `fn` was removed, leaving at most specialized or inlined copies. */
  hasNoGenericBody?: (fn: FunctionInfo) => boolean;
  /** Whether `symbol` is `original` or a specialization of it. */
  isCopyOf: (symbol: string, original: string) => boolean;
}

/** The part of an analysis that is plain data, and all that a report needs. */
export interface SiteList extends ResultContext {
  /** The reported sites, in source order. */
  sites: Site[];
  /** The number of call instructions that are not in `sites`. */
  hidden: number;
  /** False for saved output with only declarations or tables. */
  hasBodies: boolean;
  /** True for the commands of a debug build, which cannot be optimized. */
  isDebugOnly?: boolean | undefined;
}

/** One build of the user's code, in any language. */
export interface Analysis extends SiteList {
  /** Why the input seems incomplete. */
  incompleteReasons: string[];
  /** Whether the build can have overheads, which is true only of optimized Swift. */
  hasOverheads: boolean;
  /** True for a JSON report without `coversConstructs`, which has the sites that constructs replace. */
  lacksConstructs?: boolean;
  /** Every function that the input, or one module of it, defines or declares. */
  listFunctions(module?: string | null): Name[];
  /** Returns the qualified names of the declared types. Absent if the input has no declarations. */
  listTypes?: () => string[];
  listTables(): DispatchTable[];
  /** Requires full summaries. Absent for a JSON report, which records no symbols. */
  getCallGraph?: () => CallGraph;
  /**
   * Requires full summaries, and is empty for raw SIL. Absent for a JSON report. `firstBuildIndex` is the index of
   * this analysis's first build in a merged analysis.
   */
  getCodeGraph?: (firstBuildIndex?: number) => CodeGraph;
  /** With `file`, the result need only cover the sites in that source file. */
  getOptimizedCode(file?: string): OptimizedCode;
  /** Returns the SIL lines of `copy`: the instruction that produces its callee, then the instruction itself. */
  getExcerpt?: (copy: InstructionCopy) => string[];
  /** Absent for a language whose profiles are not supported. */
  createFrameClassifier?: () => (frame: Frame) => FrameClassification;
}

export function createResultContext(
  { builds, notes, problems, files, hasBodies }: SiteList,
  profile?: Profile,
): ResultContext {
  const emptiness = hasBodies ? [] : ["The SIL holds no function bodies, only declarations or tables."];
  return { builds, notes: [...notes, ...emptiness, ...(profile?.notes ?? [])], problems, files, profile };
}
