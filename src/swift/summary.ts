// What the commands need of one module's SIL, as plain data that can be cached and sent between threads.
import type { MemberRef, SilLocation } from "../../grammar/sil/syntax.ts";
import { encodeSection, readSection, type Section } from "../base/section.ts";
import type { SummaryLevel } from "../model/analysis.ts";
import type { CallEdge } from "../model/call-graph.ts";
import type { FrameRecord } from "./body-recorder.ts";
import type { FunctionComments } from "./names/function-names.ts";
import type { TypeDeclarationData } from "./sil/declarations.ts";
import type { TableData } from "./sil/table.ts";
import type { AutoclosureUse } from "./sites/autoclosures.ts";
import type { GenericUses } from "./sites/generic-calls.ts";
import type { CallRecord, CastRecord, OverheadRecord } from "./sites/records.ts";
import type { ResolvedCallRecord } from "./sites/resolved-calls.ts";
import type { ThunkTarget } from "./tables/thunks.ts";

/** The functions, members and types that the instructions of one function name. */
export interface FunctionDependencies {
  symbols: string[];
  members: MemberRef[];
  types: Set<string>;
  /** Whether the function is generic or has a closure or existential parameter, so that callers gain from its body. */
  isSpecializable: boolean;
}

/** The contents of a summary's sections. A light summary has only the first three. */
export interface SummarySections {
  /** One record for each instruction of a site. A full summary also has those in other modules' inlined code. */
  sites: { instructions: (CallRecord | CastRecord)[]; overheads: OverheadRecord[] };
  /** In optimized SIL, the references to generic functions. */
  genericReferences: CallEdge[];
  /** The function that each witness thunk or vtable thunk calls, by the thunk's symbol. */
  thunks: Map<string, ThunkTarget>;
  /** Where each function with a body or an inlined copy is declared, by symbol. */
  declarations: Map<string, SilLocation | undefined>;
  edges: CallEdge[];
  /** The calls, casts, inlined bodies and field accesses that `compare` matches with the sites of another build. */
  traces: (CallRecord | CastRecord | ResolvedCallRecord)[];
  /** By file, the lines that have any instruction. */
  emittedLines: Map<string, Set<number>>;
  /** The dynamic calls and the casts that are not sites, such as those in specialized library code. */
  hiddenInstructions: (CallRecord | CastRecord)[];
  /** By the symbol of each autoclosure. */
  autoclosureUses: Map<string, AutoclosureUse>;
  /** For each closure, the functions whose optimized bodies refer to it. */
  closureUsers: Map<string, Set<string>>;
  /** The concrete types that are stored in each existential property, by `Owner.name`. */
  storedTypes: Map<string, Set<string>>;
  /** The dependencies of each specializable function, closure, local function and non-public member of a class, by symbol. */
  dependencies: Map<string, FunctionDependencies>;
  /** In unoptimized SIL, the functions that are generic or pass type arguments, by symbol. */
  genericUses: Map<string, GenericUses>;
  /** In optimized SIL, the outermost frame of each function that the module emits, by symbol. */
  bodies: Map<string, FrameRecord>;
  /** By SIL line, the text of a site's instruction after that of the one which gives it its callee. */
  excerpts: Map<number, string[]>;
}

export type SectionMap = { [Name in keyof SummarySections]?: Section<SummarySections[Name]> };

/** Its paths are those that the compiler printed, so it does not depend on the working directory. */
export interface ModuleSummary {
  level: SummaryLevel;
  name: string | null;
  /** From the `sil_stage` line, if there is one. */
  stage: string | undefined;
  /** Whether the SIL is from before the mandatory passes. */
  isRaw: boolean;
  /** Whether the SIL shows that the optimizer has run, which its stage does not. */
  looksOptimized: boolean;
  /** Whether the SIL writes a protocol's type as `any P`. This is detected only in functions that have a cast. */
  printsAny: boolean;
  functionCount: number;
  /** The number of call instructions that are not sites. */
  hiddenCount: number;
  /** The first symbols that no other module can define, to detect a module that a log contains twice. */
  ownSymbols: string[];
  /** How many source files the `#fileID` comment lists. */
  fileCount: number;
  /** Whether the compiler's `// end sil function` comments were kept. */
  hasEndComments: boolean;
  /** Why saved SIL seems to be only a part of its module. Only a full summary checks this. */
  incompleteReason: string | undefined;
  types: TypeDeclarationData[];
  tables: TableData[];
  functionComments: FunctionComments;
  /** The generic functions that have a body in optimized SIL, and the specialization attributes of any function. */
  generics: { defined: Map<string, { isThunk: boolean }>; attributes: Map<string, string[]> };
  /** The symbols that a command may display and that no comment names. */
  unnamedSymbols: string[];
  sections: SectionMap;
}

/** The summary of one SIL file. A log can contain several modules. */
export interface FileSummary {
  modules: ModuleSummary[];
  problems: { silLine: number; message: string }[];
}

/** Throws if `summary` is light and does not have the section `name`. */
export function getSection<Name extends keyof SummarySections>(
  { sections, level }: ModuleSummary,
  name: Name,
): SummarySections[Name] {
  const section = sections[name] as Section<SummarySections[Name]> | undefined;
  if (!section) throw new Error(`A summary at level "${level}" has no section "${name}".`);
  return readSection(section);
}

/** Returns `summary` with every section encoded. */
export function encodeSummary({ modules, problems }: FileSummary): FileSummary {
  const encodeSections = (sections: Record<string, Section<unknown>>): SectionMap =>
    Object.fromEntries(Object.entries(sections).map(([name, section]) => [name, encodeSection(section)]));
  return {
    modules: modules.map((module) => ({ ...module, sections: encodeSections(module.sections) })),
    problems,
  };
}
