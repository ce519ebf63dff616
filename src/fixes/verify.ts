// Verifies fixes by compiling them, when there is no program to time.
import type { IndexedBuild } from "../analysis/indexed-build.ts";
import type { AnalysisSnapshot } from "../analysis/snapshot.ts";
import type { Diagnostic } from "../rules/rule.ts";
import type { Verdicts } from "../rules/suggestions.ts";
import { listUntimedFixes } from "../rules/support/fix.ts";
import { AddedSiteFinder } from "./added-sites.ts";
import { createRejection, FixProver, type VerificationFailure } from "./fix-prover.ts";
import { OverlayBuilder, type BuildEnvironment, type BuildResult } from "./overlay-builder.ts";
import { describeImprovement, describeTotals } from "./site-counts.ts";

export interface Verification extends Verdicts {
  /** The site counts without and with all verified fixes. Null if no fix is verified. */
  total: string | null;
  notes: Set<string>;
}

/** Checks a set of fixes together. Resolves to undefined if they pass. */
type Check = (fixes: Diagnostic[]) => Promise<VerificationFailure | undefined>;

/** In this class, a diagnostic stands for its untimed fix. */
class Verifier {
  readonly result: Verification = {
    verified: new Map(),
    rejected: new Map(),
    unsafe: new Map(),
    total: null,
    notes: new Set(),
  };
  /** An analysis is large, and only the most recent one is reused. */
  private lastBuild: { fixes: Set<Diagnostic>; result: Promise<BuildResult<IndexedBuild>> } | undefined;
  private readonly builder: OverlayBuilder;
  private readonly prover: FixProver;
  private readonly before: IndexedBuild;

  constructor(builder: OverlayBuilder, snapshot: AnalysisSnapshot, before: IndexedBuild) {
    this.builder = builder;
    this.prover = new FixProver(builder, snapshot, this.result.notes);
    this.before = before;
  }

  async run(diagnostics: Diagnostic[]): Promise<void> {
    const { result, prover } = this;
    let fixes: Diagnostic[] = [];
    for (const diagnostic of diagnostics)
      for (const fix of listUntimedFixes([diagnostic])) {
        const failure = await prover.checkUncompiledCode(fix);
        if (failure) result[failure.verdict].set(diagnostic, failure.reason);
        else fixes.push(diagnostic);
      }
    const checks: Check[] = [
      this.createAddedSiteCheck(),
      (subset) => prover.compareSilgen(listUntimedFixes(subset)),
      (subset) => prover.buildForDebug(listUntimedFixes(subset)),
    ];
    // A subset of the fixes gives a different program, so the checks repeat whenever one of them drops a fix.
    for (let count = -1; fixes.length > 0 && fixes.length !== count;) {
      fixes = await this.selectImproving(fixes);
      count = fixes.length;
      for (const check of checks) fixes = await this.selectPassing(fixes, check);
    }
    if (fixes.length > 0) return;
    result.verified.clear();
    result.total = null;
  }

  private buildOptimized(diagnostics: Diagnostic[]): Promise<BuildResult<IndexedBuild>> {
    const fixes = new Set(diagnostics);
    if (this.lastBuild?.fixes.symmetricDifference(fixes).size !== 0)
      this.lastBuild = { fixes, result: this.builder.buildOptimized(listUntimedFixes(diagnostics)) };
    return this.lastBuild.result;
  }

  /** Returns `accepted` and the `fixes` that pass `check` with them. Bisects `fixes` on failure, and records each failing fix. */
  private async selectPassing(
    fixes: Diagnostic[],
    check: Check,
    accepted: Diagnostic[] = [],
  ): Promise<Diagnostic[]> {
    const [first, second] = fixes;
    const failure = first && (await check([...accepted, ...fixes]));
    if (!first || !failure) return [...accepted, ...fixes];
    if (!second) {
      this.result[failure.verdict].set(first, failure.reason);
      return accepted;
    }
    const half = fixes.length >> 1;
    return this.selectPassing(
      fixes.slice(half),
      check,
      await this.selectPassing(fixes.slice(0, half), check, accepted),
    );
  }

  /** Returns the `fixes` that compile for release and reduce one of their measures there. */
  private async selectImproving(fixes: Diagnostic[]): Promise<Diagnostic[]> {
    const { result, before } = this;
    let after = before;
    const compiling = await this.selectPassing(fixes, async (subset) => {
      const built = await this.buildOptimized(subset);
      after = built.result ?? after;
      return built.error === undefined ? undefined : createRejection(`it does not compile: ${built.error}`);
    });
    result.verified.clear();
    result.total = describeTotals(before, after);
    for (const fix of compiling) {
      const improvement = describeImprovement(fix, before, after);
      if (improvement === undefined) result.rejected.set(fix, "it removes nothing");
      else result.verified.set(fix, improvement);
    }
    return result.verified.size === compiling.length
      ? compiling
      : this.selectImproving([...result.verified.keys()]);
  }

  private createAddedSiteCheck(): Check {
    const finder = new AddedSiteFinder(this.before);
    return async (fixes) => {
      const { result, error } = await this.buildOptimized(fixes);
      if (!result) return createRejection(`it does not compile: ${error}`);
      const added = finder.findAddedSite(result);
      return added === undefined
        ? undefined
        : {
            verdict: "unsafe",
            reason: `That may make the program slower: ${added}. Only a gain with --run verifies it`,
          };
    };
  }
}

/** Verifies the untimed fixes of `diagnostics` in copies of their files. `before` is the optimized build without fixes. */
export async function verify(
  diagnostics: Diagnostic[],
  snapshot: AnalysisSnapshot,
  before: IndexedBuild,
  environment: BuildEnvironment,
): Promise<Verification> {
  const onProgress = (step: string): void => environment.release.onProgress?.(`Verifying the fixes: ${step}`);
  const builder = new OverlayBuilder(
    { ...environment, release: { ...environment.release, onProgress } },
    listUntimedFixes(diagnostics),
  );
  const verifier = new Verifier(builder, snapshot, before);
  await verifier.run(diagnostics);
  return verifier.result;
}
