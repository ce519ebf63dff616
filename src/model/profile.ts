import type { Reachability } from "./causes.ts";
import type { Location } from "./location.ts";
import type { FunctionInfo, Name } from "./name.ts";
import type { AdviceReport } from "./schemas/advice.ts";
import type { Cast, ProfileSummary } from "./schemas/report.ts";
import type { CallSite, Site } from "./site.ts";

/** The minimum sample count. With fewer samples, a fraction can be wrong by ten percentage points. */
export const MIN_SAMPLE_COUNT = 100;
/** A site with at least this fraction of the samples is treated as hot, even outside a loop. */
export const HOT_SAMPLE_FRACTION = 0.01;

/** One stack frame of a sample, as the profiler reports it. */
export interface Frame {
  /** The demangled name, in the simplified form that SIL comments use. Undefined in stripped code. */
  name: string | undefined;
  /** `symbol` and `signature` are undefined in an Instruments export. */
  symbol?: string | undefined;
  signature?: string | undefined;
  /** The file name of the executable or library that contains the code. */
  library: string;
  file?: string | undefined;
  /** `line` and `column` are 0 if unknown. `column` counts bytes. */
  line: number;
  column: number;
  /** The start of the function's declaration, if the line tables have it. */
  functionStart?: { file: string; line: number } | undefined;
  /** For a call whose `line` is 0, the source position of the nearest preceding instruction that has one. */
  precedingLocation?: Location | undefined;
  /** For an inlined function, the frame of the caller that it was inlined into. */
  inlinedInto?: Frame | undefined;
}

/** The category of work that a frame performs. */
export type FrameCategory =
  /** `cast` and `lookup` are the runtime's casts and metadata lookups. Their callees count in the same category. */
  | "cast"
  | "lookup"
  /** Thunks and message sends, which forward a call, and operations on existentials. */
  | "thunk"
  /** A value witness. Concrete code also calls these, so it counts as dispatch only at a site or in generic code. */
  | "copy"
  | "generic"
  /** A stripped function of the standard library. It counts as a thunk if it is called through a witness table. */
  | "unnamed"
  /** `allocation` and `memory` are attributed to their caller. */
  | "allocation"
  | "memory"
  | "own";

/** What a cast does at run time, besides comparing types. `lookup` is a lookup of type metadata. */
export type CastWork = NonNullable<Cast["work"]>["kind"];

export type TimeCategory = keyof NonNullable<ProfileSummary["categories"]>;

/** The specific operation that a function of the runtime or the standard library performs. */
export type RuntimeOperation = CastWork | "referenceCounting" | "allocation" | "exclusivity" | "strings";

/** The language construct that a function of the runtime or the standard library implements. */
export type FrameConstruct =
  | "cast"
  /** A cast of each element of a collection, which is either written or implicit. */
  | "conversion"
  /** The destruction of a collection's storage, which may be the result of a conversion. */
  | "collection-release"
  | "existential-opening"
  | "key-path"
  | "erasure"
  | "reflection"
  /** Hashing or comparing an `AnyHashable`, or a collection operation that does so. */
  | "any-hashable"
  | "error-box"
  /** A lookup of metadata or a copy of an `Any`, which prepares the operands of a cast or an overhead. */
  | "operand";

/** Which part of the process a frame's code belongs to. */
export type FrameLayer =
  /** The language runtime, and the precompiled standard library. */
  | "runtime"
  /** Code that runs on behalf of its caller, such as the allocator or a value witness. */
  | "support"
  /** An address with neither a symbol nor a library. */
  | "unknown"
  /** The user's code, and any other library. */
  | "program";

/** A language front end's classification of a frame. */
export interface FrameClassification {
  category: FrameCategory;
  layer: FrameLayer;
  operation: RuntimeOperation | undefined;
  construct: FrameConstruct | undefined;
  /** Set if the frame is unspecialized generic code of the user, other than a thunk or a merged function. */
  genericFunction: FunctionInfo | undefined;
  name: Name | undefined;
  /** The symbol as it appears in the compiler's output, before code generation split or merged the function. */
  symbol: string | undefined;
  /** Whether code generation made this one function of several that have the same instructions. */
  isMerged: boolean;
  /** Whether the symbol belongs to one of the user's modules. */
  isUserCode: boolean;
}

export type SiteSampleFractions = Pick<
  Cast,
  "shareWithin" | "genericShare" | "lineShare" | "dividedShare" | "callChain" | "work"
> & {
  share: number;
};
export type Hotspot = ProfileSummary["rest"][number];
export type CallChain = NonNullable<Cast["callChain"]>;
export type Timing = NonNullable<AdviceReport["timing"]>;

/** An outermost user function that runs unspecialized: its caller is not generic, or passes concrete types. */
export interface SampledGenericFunction {
  /** The function's symbol in SIL. */
  symbol: string;
  name: Name;
  /** The function's declaration. The column is 0 if only the line is known. */
  location: Location | null;
  /** The fraction of samples that are dispatch in this function, or in the generic code below it. */
  share: number;
  /** Each list of concrete type arguments that can reach the function, as `<Key = String>`. Unset for saved SIL. */
  types?: string[];
  /** The calls through which samples entered the function, in descending order of time. */
  entrySites: Site[];
}

/** The samples of a program run, attributed to the sites of a build. */
export interface Profile extends Omit<ProfileSummary, "genericFunctions"> {
  categories: NonNullable<ProfileSummary["categories"]>;
  categoryLines: NonNullable<ProfileSummary["categoryLines"]>;
  /** The part of `runtime.share` whose category is `libraries`, and which may therefore be dispatch. */
  unclassifiedShare: number;
  runtime: NonNullable<ProfileSummary["runtime"]>;
  unknownShare: number;
  otherProcessesShare: number;
  /** The sample fractions of each site that has attributed samples. */
  sites: ReadonlyMap<Site, SiteSampleFractions>;
  /**
   * Returns the fraction of samples that removing `sites` would eliminate. `sites` may be from another build of
   * the same sources.
   */
  getSampleFraction(sites: Site[]): number;
  /** In descending order of `share`. */
  genericFunctions: SampledGenericFunction[];
  /**
   * Returns the work that most samples of the cast `site` show, or undefined if there are too few samples or no
   * majority. `site` may be from another build of the same sources.
   */
  getCastWork(site: Site): CastWork | undefined;
  /** Returns the callers that the samples of `site` show, if it has samples although the input shows no caller. */
  getSampledReachability(site: CallSite): Reachability | undefined;
  /** Whether any sample had the site's function on its stack. */
  wasSampled(site: Site): boolean;
  notes: string[];
}

/** Orders by descending `share`. A missing `share` counts as 0. */
export function compareBySampleFraction(a: { share?: number | undefined }, b: typeof a): number {
  return (b.share ?? 0) - (a.share ?? 0);
}
