// The checks of a fix's behavior that need no run: code that was not compiled, the SIL as written, and the debug build.
import type { AnalysisSnapshot } from "../analysis/snapshot.ts";
import { listEffects, type Fix } from "../rules/support/fix.ts";
import type { NormalizedModule } from "../swift/normalize/normalized-module.ts";
import { findUndeclaredDifference } from "./compare-modules.ts";
import { findFinalSubclass } from "./final-subclass.ts";
import type { BuildResult, Configuration, OverlayBuilder } from "./overlay-builder.ts";
import { UncompiledCode } from "./uncompiled-code.ts";

/** `rejected` is a fix that does not compile or does not help. `unsafe` is one that may be harmful. */
export interface VerificationFailure {
  verdict: "rejected" | "unsafe";
  reason: string;
}

/** The unoptimized builds without fixes. */
interface Originals {
  byConfiguration: Map<Configuration, NormalizedModule[]>;
  uncompiled: UncompiledCode;
  /** The compiler's error, if the release build fails as written. */
  error: string | undefined;
}

const BUILD_NAMES: Record<Configuration, string> = {
  release: "release build",
  debug: "debug build",
  tests: "tests or the debug build",
};

export const createRejection = (reason: string): VerificationFailure => ({ verdict: "rejected", reason });

export class FixProver {
  private originals: Promise<Originals> | undefined;
  private readonly originalDebugBuilds = new Map<Configuration, Promise<BuildResult<unknown>>>();
  private readonly builder: OverlayBuilder;
  private readonly snapshot: AnalysisSnapshot;
  private readonly notes: Set<string>;

  /** `snapshot` is of the code that `builder` edits. A note is added to `notes` for each build that cannot be used. */
  constructor(builder: OverlayBuilder, snapshot: AnalysisSnapshot, notes: Set<string>) {
    this.builder = builder;
    this.snapshot = snapshot;
    this.notes = notes;
  }

  /** Checks that `fix` cannot affect code which no build compiles. */
  async checkUncompiledCode({ effects }: Fix): Promise<VerificationFailure | undefined> {
    if (effects.length === 0) return undefined;
    const { uncompiled, error } = await this.getOriginals();
    if (error !== undefined) return createRejection(`the code does not compile as written: ${error}`);
    const affected = uncompiled.findAffectedCode(effects);
    return affected === undefined
      ? undefined
      : { verdict: "unsafe", reason: `There is no automatic fix: ${affected}` };
  }

  /** Checks that the safe ones of `allFixes` change nothing in the SIL but what they declare. */
  async compareSilgen(allFixes: Fix[]): Promise<VerificationFailure | undefined> {
    const fixes = allFixes.filter(({ safety }) => safety === "safe");
    if (fixes.length === 0) return undefined;
    const effects = listEffects(fixes);
    const isFinalClass = (name: string): boolean =>
      this.snapshot.written.findUserType(name)?.type.declaration?.modifiers.includes("final") ?? false;
    for (const [configuration, original] of (await this.getOriginals()).byConfiguration) {
      const { result, error } = await this.builder.buildSilgen(fixes, configuration);
      const breakage = result ? findFinalSubclass(result, effects) : error;
      if (!result || breakage !== undefined)
        return createRejection(`it breaks the ${BUILD_NAMES[configuration]}: ${breakage}`);
      const difference = findUndeclaredDifference(original, result, effects, isFinalClass);
      if (difference !== undefined)
        return { verdict: "unsafe", reason: `That may change what the program does: ${difference}` };
    }
    return undefined;
  }

  /** Checks that `fixes` compile for debug: with a package's tests, or without them if they do not compile anyway. */
  async buildForDebug(fixes: Fix[]): Promise<VerificationFailure | undefined> {
    const { builder } = this;
    // Only the optimizer acts on a specialization attribute, so `compareSilgen` has already shown that it compiles.
    const isAttribute = ({ safety, effects }: Fix): boolean =>
      safety === "safe" && effects.every(({ kind }) => kind === "specialized");
    if (fixes.every(isAttribute)) return undefined;
    for (const configuration of builder.isPackage ? (["tests", "debug"] as const) : (["debug"] as const)) {
      const { error } = await builder.buildDebug(fixes, configuration);
      if (error === undefined) return undefined;
      const original = await this.originalDebugBuilds.getOrInsertComputed(configuration, () =>
        builder.buildDebug([], configuration),
      );
      if (original.error === undefined)
        return createRejection(`it breaks the ${BUILD_NAMES[configuration]}: ${error}`);
      this.noteFailingBuild(configuration, original.error);
    }
    return undefined;
  }

  private getOriginals(): Promise<Originals> {
    return (this.originals ??= this.buildOriginals());
  }

  private async buildOriginals(): Promise<Originals> {
    const { builder, snapshot } = this;
    const byConfiguration: Originals["byConfiguration"] = new Map();
    const build = async (configuration: Configuration): Promise<string | undefined> => {
      const { result, error } = await builder.buildSilgen([], configuration);
      if (result) byConfiguration.set(configuration, result);
      else if (configuration !== "release") this.noteFailingBuild(configuration, error);
      return error;
    };
    if (builder.isPackage) await build("tests");
    if (byConfiguration.size === 0) await build("debug");
    // Without conditional code, the debug build has the same code as the release build.
    const needsRelease = byConfiguration.size === 0 || snapshot.allCode.hasConditionalCode();
    const error = needsRelease ? await build("release") : undefined;
    const uncompiled = new UncompiledCode(snapshot.allCode, [...byConfiguration.values()].flat(), (path) =>
      builder.getOriginalPath(path),
    );
    return { byConfiguration, uncompiled, error };
  }

  private noteFailingBuild(configuration: Configuration, error: string): void {
    this.notes.add(
      configuration === "tests"
        ? `The package's tests do not build even without the fixes (${error}), so they count as code that was not compiled.`
        : `The debug build fails even without the fixes (${error}), so they were not tried in it.`,
    );
  }
}
