import type { Profile } from "../model/profile.ts";
import type { Input } from "../project/input.ts";
import type { SourceOverlay } from "../project/overlay.ts";
import type { SwiftAnalysis } from "../swift/link/analysis.ts";
import { readAllCode, type AllCode } from "./all-code.ts";
import { IndexedBuild } from "./indexed-build.ts";
import { addGenericTypes } from "./instantiations.ts";
import { Loops } from "./loops.ts";
import type { PackageIndex } from "./package-index.ts";

/** The Swift code of one input at one time. */
export interface AnalysisSnapshot {
  /** The build before the optimizer, which has every declaration and table entry. */
  readonly written: IndexedBuild;
  /** Undefined if none was requested, or the input is saved SIL from before the optimizer. */
  readonly optimized: IndexedBuild | undefined;
  readonly allCode: AllCode;
  readonly packages: PackageIndex;
  readonly loops: Loops;
  readonly profile: Profile | undefined;
  /** Whether there is a profile, or at least a program that can be timed. */
  readonly isMeasured: boolean;
}

/** With no `second` build, `first` also serves as the optimized one if its SIL is canonical. */
export function createSnapshot(
  input: Input,
  first: SwiftAnalysis,
  second: SwiftAnalysis | undefined,
  { profile, isMeasured }: Pick<AnalysisSnapshot, "profile" | "isMeasured">,
  packages: PackageIndex,
  overlay: SourceOverlay | undefined,
): AnalysisSnapshot {
  const written = new IndexedBuild(first);
  const isCanonical = first.builds.some(({ stage }) => stage === "canonical");
  const optimized = second ? new IndexedBuild(second) : isCanonical ? written : undefined;
  if (profile && second) addGenericTypes(profile.genericFunctions, written);
  return {
    written,
    optimized,
    profile,
    isMeasured,
    packages,
    loops: new Loops(written, optimized, profile),
    allCode: readAllCode(input, first.builds, packages.mirrors, overlay),
  };
}
