import type { AnalysisSnapshot } from "../analysis/snapshot.ts";
import type { IndexedBuild } from "../analysis/indexed-build.ts";
import type { AdviceRule } from "../model/kinds.ts";
import type { Suggestion } from "../model/results.ts";
import type { Site } from "../model/site.ts";
import type { Fix } from "./support/fix.ts";

export interface Rule {
  name: AdviceRule;
  description: string;
  /** A `performance` rule reads the optimized build. A `correctness` rule needs only the unoptimized build. */
  category: "performance" | "correctness";
  check(snapshot: AnalysisSnapshot): Diagnostic[];
}

export interface Diagnostic extends Pick<Suggestion, "subject" | "message" | "location" | "module"> {
  /** The affected sites, from the build that the rule reads. */
  sites: Site[];
  /** The fraction of samples that the diagnostic explains, if that is not the fraction of `sites`. */
  sampleFraction?: number | undefined;
  /** Alternative fixes, in order of preference. */
  candidates: Fix[];
  /** The site counts that a fix should reduce. Verification reports the first that decreases. */
  measures?: Measure[];
}

export interface Measure {
  label: string;
  countSites(build: IndexedBuild): number;
}
