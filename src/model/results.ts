// The result type of each command. `render/` converts these to JSON and the other formats.
import type { ResultContext, OptimizedInstruction } from "./analysis.ts";
import type { CallChain, CallPaths, OpaqueCall } from "./call-paths.ts";
import type { Exemption } from "./causes.ts";
import type { AdviceRule, CastOutcome, Kind, Outcome, TrialOutcome } from "./kinds.ts";
import type { Location } from "./location.ts";
import type { Timing } from "./profile.ts";
import type { AdviceReport, Edit } from "./schemas/advice.ts";
import type { BaselineKey, CheckResult } from "./schemas/check.ts";
import type { Comparison } from "./schemas/comparison.ts";
import type { Explanation } from "./schemas/explanation.ts";
import type { Report } from "./schemas/report.ts";
import type { Tables } from "./schemas/tables.ts";
import type { Site } from "./site.ts";

export interface SiteListing extends ResultContext, Pick<Report, "listing" | "summary"> {
  sites: Site[];
  isFilteredByKind: boolean;
  /** For an unoptimized build, the flags that would enable optimization. Empty for saved compiler output. */
  optimizationFlags: string[] | undefined;
}

/** A site that takes more CPU time in the second of two versions. */
export interface SiteGrowth {
  site: Site;
  secondsBefore: number;
  secondsAfter: number;
}

/** The second version of a program against the first. */
export interface VersionTiming extends Omit<Timing, "sameOutput"> {
  /** Null if the output differs from run to run. */
  sameOutput: boolean | null;
  grownSites: SiteGrowth[];
  notes: string[];
}

export interface ComparedSite {
  /** The site in the first build, or in the second if `outcome` is `introduced`. */
  site: Site;
  outcome: Outcome | CastOutcome;
  before: Kind | null;
  after: Kind | null;
  evidence: string;
  traces: OptimizedInstruction[];
}

/** The result of `compare`. `builds` describes the second build, and `before` the first. */
export interface ComparisonResult extends ResultContext, Pick<Comparison, "before" | "matching" | "summary"> {
  sites: ComparedSite[];
  timing?: VersionTiming | undefined;
}

export interface CountChange extends BaselineKey {
  before: number;
  after: number;
  sites: Site[];
}

export interface SiteMove extends BaselineKey {
  from: BaselineKey;
  count: number;
  sites: Site[];
}

/** A `// sil-dispatch: allow` comment. `sites` is empty if `reason` is empty. */
export interface AllowComment {
  location: Location;
  /** The last line that the comment covers. */
  lastLine: number;
  reason: string;
  sites: Site[];
}

/** A function whose loops reach more sites of one kind than they did. */
export interface LoopRegression extends Omit<NonNullable<CheckResult["loops"]>[number], "sites"> {
  sites: { site: Site; loop: Location | null; call: Location | null; path: string[] }[];
}

/** What a function that must be static can reach. */
export interface Requirement extends Pick<ResultContext, "builds"> {
  paths: CallPaths;
  /** The location of the comment. Null for the function of `--from`. */
  location: Location | null;
  passed: boolean;
  /** The reachable sites that no comment allows. They refer to `builds`. */
  violations: { site: Site; chain: CallChain }[];
  /** The reachable dynamic calls and casts in library or generated code, which have no site. They fail too. */
  unlistedCalls: OpaqueCall[];
  /** The reachable calls of code that is not in the input. */
  opaqueCalls: OpaqueCall[];
}

export interface GateResult
  extends ResultContext, Pick<CheckResult, "passed" | "baseline" | "against" | "scope" | "judged"> {
  /** Whether baseline keys include the module name. */
  isByModule: boolean;
  /** If it is set, it decides the verdict in place of `regressions`. */
  timing?: VersionTiming | undefined;
  regressions: CountChange[];
  loops: LoopRegression[];
  requirements: Requirement[];
  improvements: CountChange[];
  moved: SiteMove[];
  allowed: AllowComment[];
  /** The number of sites that were not checked, by exemption. */
  exemptionCounts: Partial<Record<Exemption, number>>;
  limits: { kind: string; max: number; count: number; sites: Site[] }[];
}

export interface AdvisedSite {
  site: Site;
  inLoop: boolean;
  share?: number | undefined;
}

/** Consecutive lines of `file` that a fix replaces. `line` is the number of the first in the original. */
export interface ChangedLines {
  file: string;
  line: number;
  removed: string[];
  added: string[];
}

export interface SuggestedFix {
  description: string;
  safety: "safe" | "unsafe";
  /** A sentence on what the fix exposes to clients or may change. */
  exposes: string | undefined;
  /** Whether only a timed run can verify the fix. */
  needsTiming: boolean;
  edits: Edit[];
  /** Returns a unified diff of only this fix. */
  getPatch: () => string;
  listChangedLines: () => ChangedLines[];
}

export interface FixTrial extends SuggestedFix {
  outcome: TrialOutcome;
  timing?: Timing | undefined;
  /** Whether `timing` is that of several fixes, which gain only together. */
  isJoint?: boolean | undefined;
  /** Whether the trial was made for another finding that has the same fix. */
  isRepeated?: boolean | undefined;
  /** Why the outcome is `failed`. */
  failure?: string | undefined;
}

export interface Suggestion {
  rule: { name: AdviceRule; description: string; isCorrectnessRule: boolean };
  subject: string;
  message: string;
  location: Location | null;
  module: string | null;
  /** The name of the dependency whose code the advice changes. Undefined for the user's code. */
  dependency?: string | undefined;
  sites: AdvisedSite[];
  fix: SuggestedFix | null;
  /** The candidates that a search measured. `fix` is one of them, or null if none gained. */
  trials?: FixTrial[] | undefined;
  /** The program with `fix`, against the program with only the fixes that were kept before it. */
  timing?: Timing | undefined;
  /** A description of the fix's effect, as measured by compiling it. */
  measured: string | null;
  /** `share` and `sampled` are set only if there is a profile. */
  share?: number | undefined;
  sampled?: boolean | undefined;
}

export interface AdviceResult
  extends
    ResultContext,
    Pick<AdviceReport, "dropped" | "measured" | "timing" | "patch" | "dependencyPatches" | "written"> {
  advice: Suggestion[];
  /** Whether there is a program to time fixes on. */
  canTime: boolean;
  /** Whether the fixes were compiled or searched. */
  isVerified: boolean;
  /** The sites that no suggestion covers, grouped by reason. */
  unadvised: { reason: string; share?: number; sites: AdvisedSite[] }[];
}

export type TableListing = ResultContext & Pick<Tables, "vtables" | "witnessTables">;

export type ExplanationResult = ResultContext & Omit<Explanation, "schemaVersion" | "profile">;
