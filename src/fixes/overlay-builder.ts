import { CompileError } from "../base/errors.ts";
import { getRealPath } from "../base/paths.ts";
import { getSilgenFlags } from "../project/flags.ts";
import { writeOverlay, type SourceOverlay } from "../project/overlay.ts";
import { normalizeModule, type NormalizedModule } from "../swift/normalize/normalized-module.ts";
import { preserveLineCount } from "../source/preserve-lines.ts";
import { SourceChange } from "../source/source-change.ts";
import type { SwiftSource } from "../source/swift-source.ts";
import type { AnalysisHost, BuildRequest } from "../analysis/host.ts";
import { IndexedBuild } from "../analysis/indexed-build.ts";
import type { TimedRunner } from "../profile/timed-runner.ts";
import { mergeFixes, type Fix } from "../rules/support/fix.ts";

/** The result of a build, or the compiler's first error. */
export type BuildResult<Result> =
  { result: Result; error?: undefined } | { result?: undefined; error: string };

/** `tests` is the debug build of a package with its tests. */
export type Configuration = "release" | "debug" | "tests";

/** What all the builds of one verification or search share. */
export interface BuildEnvironment {
  host: AnalysisHost;
  /** The request of the release build without fixes. */
  release: BuildRequest;
  /** A temporary directory for the copies and their build products. */
  directory: string;
  signal: AbortSignal | undefined;
}

/** Returns the change of `fixes` with all other code on its original lines, so that two builds can be compared. */
const getComparableChange = (fixes: Fix[]): SourceChange =>
  new SourceChange(mergeFixes(fixes).edits.map(preserveLineCount));

/** Builds the user's code with any subset of some fixes, applied to copies of the edited files. */
export class OverlayBuilder {
  private readonly environment: BuildEnvironment;
  private readonly baseTexts: ReadonlyMap<string, string>;
  /** Every build compiles a copy of each of these, so that the value of `#file` does not depend on the fixes. */
  private readonly sources: SwiftSource[];
  private overlay: SourceOverlay | undefined;

  /** `baseTexts` holds the files that are already edited, by real path. `fixes` edit those texts. */
  constructor(
    environment: BuildEnvironment,
    fixes: Fix[],
    baseTexts: ReadonlyMap<string, string> = new Map(),
  ) {
    this.environment = environment;
    this.baseTexts = baseTexts;
    this.sources = [...new Set(fixes.flatMap(({ change }) => change.sources))];
  }

  get isPackage(): boolean {
    return this.environment.host.input.kind === "package";
  }

  buildOptimized(fixes: Fix[]): Promise<BuildResult<IndexedBuild>> {
    const { host, signal } = this.environment;
    return this.runBuild(
      getComparableChange(fixes),
      async (request) => new IndexedBuild(await host.analyzeSwift(request, signal)),
    );
  }

  buildSilgen(fixes: Fix[], configuration: Configuration): Promise<BuildResult<NormalizedModule[]>> {
    const { host, signal } = this.environment;
    return this.runBuild(getComparableChange(fixes), (request) =>
      host.compileSwift({ ...request, ...this.getSettings(configuration) }, signal, normalizeModule),
    );
  }

  /** Runs a full `-Onone` compile, because some errors are diagnosed only after SILGen. */
  buildDebug(fixes: Fix[], configuration: Configuration): Promise<BuildResult<unknown>> {
    const { host, signal } = this.environment;
    const settings = this.getSettings(configuration);
    return this.runBuild(mergeFixes(fixes), (request) =>
      host.compileSwift(
        { ...request, ...settings, flags: ["-Onone", "-wmo", ...settings.flags] },
        signal,
        async () => {},
      ),
    );
  }

  /** Builds the program of `runner` with `fixes`, and returns its path. */
  buildProgram(runner: TimedRunner, fixes: Fix[]): Promise<BuildResult<string>> {
    return this.runBuild(mergeFixes(fixes), ({ overlay }) => runner.buildProgram(overlay));
  }

  /** Returns the user's file that `path` is a copy of, or `path` itself. */
  getOriginalPath(path: string): string {
    const original = this.overlay?.copies.entries().find(([, copy]) => copy === path)?.[0];
    return original ?? this.environment.host.getOriginalPath(path);
  }

  private getSettings(
    configuration: Configuration,
  ): Pick<BuildRequest, "configuration" | "includesTests"> & { flags: string[] } {
    const flags = getSilgenFlags(this.environment.release.flags ?? []);
    if (configuration === "release") return { flags };
    return {
      flags: this.isPackage ? flags : [...flags, "-D", "DEBUG"],
      configuration: "debug",
      includesTests: configuration === "tests",
    };
  }

  private async runBuild<Result>(
    change: SourceChange,
    build: (request: BuildRequest) => Promise<Result>,
  ): Promise<BuildResult<Result>> {
    const { directory, release } = this.environment;
    const texts = new Map(this.baseTexts);
    // Symbolic links can make one file the source of several modules.
    for (const [path, [source, ...aliases]] of Map.groupBy(this.sources, ({ file }) => getRealPath(file)))
      if (source) {
        const edits = [source, ...aliases].flatMap((alias) => change.editsBySource.get(alias) ?? []);
        texts.set(path, new SourceChange(edits.map((edit) => ({ ...edit, source }))).getNewText(source));
      }
    this.overlay = await writeOverlay(directory, texts);
    try {
      return { result: await build({ ...release, saveSil: undefined, overlay: this.overlay }) };
    } catch (error) {
      if (!(error instanceof CompileError)) throw error;
      // Prefer an error with a source location: the driver's generic failure message comes first.
      const match = /:\d+: error: (.*)/.exec(error.message) ?? /error: (.*)/.exec(error.message);
      return { error: match?.[1] ?? "see the compiler" };
    }
  }
}
