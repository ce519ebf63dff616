import type { SwiftSourceCache } from "../source/swift-source.ts";
import type { SwiftModule } from "../swift/link/unit.ts";
import { isManifest } from "../project/drivers/swiftpm/manifest.ts";
import type { AnalysisSnapshot } from "./snapshot.ts";

const LIBRARY_EVOLUTION = ["-enable-library-evolution", "-enable-resilience"];

/** Flags that decide whether preconditions, assertions and overflow checks trap. Inlined code uses its client's flags. */
const CHECK_FLAG =
  /^-(?:Ounchecked|remove-runtime-asserts|assert-config|enforce-exclusivity=(?:unchecked|none))$/;

function listCheckFlags(flags: string[]): string[] {
  const matches = flags.flatMap((flag, index) =>
    CHECK_FLAG.test(flag) ? (flag === "-assert-config" ? `${flag} ${flags[index + 1]}` : flag) : [],
  );
  return [...new Set([...matches, ...flags.filter((flag) => flag === "-Onone")])].sort();
}

/** The compiler flags of each module, as far as they affect code that is inlined across modules. */
export class BuildSettings {
  private readonly modules: SwiftModule[];
  private readonly sources: SwiftSourceCache;
  /** The strings in the manifests that no module is compiled with, such as flags for another platform. */
  private readonly inactiveFlags: string[];
  private readonly checkDifferences = new Map<SwiftModule, string | null>();

  constructor({ written, optimized = written, allCode }: AnalysisSnapshot) {
    this.modules = optimized.program.modules;
    this.sources = written.program.sources;
    const activeFlags = new Set(this.modules.flatMap(getFlags));
    this.inactiveFlags = allCode.sources
      .filter(({ file }) => isManifest(file))
      .flatMap(({ tokens }) => tokens.tokens.flatMap(({ kind, text }) => (kind === "string" ? text : [])))
      .filter((flag) => !activeFlags.has(flag));
  }

  /** Whether the module `moduleName` is built with library evolution, or may be in another configuration. */
  usesLibraryEvolution(moduleName: string | null): boolean {
    const module = this.modules.find(({ name }) => name === moduleName);
    const flags = module ? [...getFlags(module), ...this.inactiveFlags] : [];
    return flags.some((flag) => LIBRARY_EVOLUTION.includes(flag));
  }

  /** Describes how the module `moduleName` and a client differ in run-time checks, or returns null if they agree. */
  describeCheckDifference(moduleName: string | null): string | null {
    const module = this.modules.find(({ name }) => name === moduleName);
    return module
      ? this.checkDifferences.getOrInsertComputed(module, () => this.findCheckDifference(module))
      : null;
  }

  private findCheckDifference(module: SwiftModule): string | null {
    const inactiveFlag = this.inactiveFlags.find((flag) => CHECK_FLAG.test(flag));
    if (inactiveFlag !== undefined) return `the manifest passes ${inactiveFlag} in another configuration`;
    const describeChecks = (target: SwiftModule): string =>
      listCheckFlags(getFlags(target)).join(" ") || "every check";
    const hasOtherChecks = (other: SwiftModule): boolean => describeChecks(other) !== describeChecks(module);
    // Listing the clients tokenizes every source file, so the usual case of equal flags is tested first.
    const client = this.modules.some(hasOtherChecks) && this.listClients(module).find(hasOtherChecks);
    return client
      ? `${module.name} is built with ${describeChecks(module)} and ${client.name} with ${describeChecks(client)}`
      : null;
  }

  private listImports({ units }: SwiftModule): string[] {
    return units.flatMap(({ build }) =>
      build.sources.flatMap((file) => this.sources.get(file)?.importedModules ?? []),
    );
  }

  /** Returns `module` and the modules that import it, directly or transitively. */
  private listClients(module: SwiftModule): SwiftModule[] {
    const clients = new Set([module]);
    for (const { name } of clients)
      for (const other of this.modules)
        if (name !== null && this.listImports(other).includes(name)) clients.add(other);
    return [...clients];
  }
}

function getFlags({ units }: SwiftModule): string[] {
  return units[0]?.build.flags ?? [];
}
