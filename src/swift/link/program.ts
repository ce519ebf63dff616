import type { FileStore } from "../../source/file-store.ts";
import type { SiteSelection } from "../../model/analysis.ts";
import { CallGraph } from "../../model/call-graph.ts";
import type { Name } from "../../model/name.ts";
import type { Problem } from "../../model/schemas/report.ts";
import { DeclarationIndex } from "../names/declaration-index.ts";
import { FunctionNames } from "../names/function-names.ts";
import { parseName } from "../names/names.ts";
import { Overloads } from "../names/overloads.ts";
import { isMangled, findByLongestPrefix, getSymbolModule } from "../names/symbols.ts";
import type { ModuleSummary } from "../summary.ts";
import { SwiftSourceCache } from "../../source/swift-source.ts";
import { ImplementationFinder } from "../tables/implementations.ts";
import { TableIndex } from "../tables/table-index.ts";
import { createComparisonFilter } from "./compared-calls.ts";
import { LayoutCalculator } from "./layout.ts";
import { findDuplicateModules } from "./duplicate-modules.ts";
import { createIndexes, ModuleUnit, type SwiftModule, type UnitContents } from "./unit.ts";

interface ProgramInput {
  parts: (Pick<UnitContents, "summary" | "build" | "isExcluded"> & { problems: Problem[] })[];
  demangled: ReadonlyMap<string, string>;
  /** The modules of the other build in a comparison. */
  otherModules: ModuleSummary[];
  files: FileStore;
  isPartial: boolean;
  selection: SiteSelection;
}

/** A `ModuleUnit` whose `program` is the complete `SwiftProgram`. */
export class SwiftUnit extends ModuleUnit {
  declare readonly program: SwiftProgram;
}

/** All the modules of one build. */
export class SwiftProgram {
  readonly units: SwiftUnit[] = [];
  readonly modules: SwiftModule[] = [];
  readonly problems: Problem[];
  readonly tables: TableIndex;
  readonly implementations: ImplementationFinder;
  readonly sources: SwiftSourceCache;
  private namesBySymbol: Map<string, string> | undefined;
  readonly demangled: ReadonlyMap<string, string>;
  private readonly otherModules: ModuleSummary[];
  readonly files: FileStore;
  /** Whether the compile omitted source that can subclass, conform to or call what the input declares. */
  readonly isPartial: boolean;

  readonly selection: SiteSelection;
  /** False for a record that `selection` omits because it cannot affect the comparison. */
  readonly isCompared: ReturnType<typeof createComparisonFilter>;
  private fullCallGraph: CallGraph | undefined;

  constructor({ parts, demangled, otherModules, files, isPartial, selection }: ProgramInput) {
    this.demangled = demangled;
    this.otherModules = otherModules;
    this.files = files;
    this.isPartial = isPartial;
    this.selection = selection;
    this.isCompared =
      selection === "compared"
        ? createComparisonFilter([...parts.map(({ summary }) => summary), ...otherModules])
        : () => true;
    const duplicates = findDuplicateModules(
      parts.filter(({ build }) => build.sources.length === 0).map(({ summary }) => summary),
    );
    const allContents = parts.map((part): UnitContents => ({
      ...part,
      ...createIndexes(part.summary),
      isDuplicate: duplicates.has(part.summary),
    }));
    const groups = Map.groupBy(
      allContents.entries(),
      ([, { summary }]) => `${summary.name} ${summary.stage}`,
    );
    for (const group of groups.values()) {
      const distinct = group.map(([, contents]) => contents).filter(({ isDuplicate }) => !isDuplicate);
      const index = new DeclarationIndex(distinct.map(({ outline }) => outline));
      const module: SwiftModule = {
        overloads: new Overloads(
          index,
          distinct.map(({ functionNames }) => functionNames),
        ),
        layouts: new LayoutCalculator(index),
        name: distinct[0]?.summary.name ?? null,
        units: [],
        index,
        functions: new Map(),
      };
      this.modules.push(module);
      for (const [unitIndex, contents] of group)
        module.units.push((this.units[unitIndex] = new SwiftUnit(this, module, unitIndex, contents)));
    }
    for (const { index } of this.modules)
      index.otherModules = this.modules.map((module) => module.index).filter((other) => other !== index);
    this.problems = parts.flatMap(({ problems }) => problems);
    this.tables = new TableIndex(this.modules);
    this.implementations = new ImplementationFinder(this.tables, this.getOpenHierarchyReason());
    this.sources = new SwiftSourceCache(files);
  }

  /** The graph of all call edges, created on first use. Requires full summaries. */
  get callGraph(): CallGraph {
    return (this.fullCallGraph ??= this.createCallGraph("edges"));
  }

  /**
   * Returns the graph of the edges in `section`. Every summary level has `genericReferences`; only a full summary
   * has `edges`.
   */
  createCallGraph(section: "edges" | "genericReferences"): CallGraph {
    return new CallGraph(
      this.units.map((unit) => ({
        module: unit.module.name,
        edges: unit.getSection(section),
        findUserFunction: (symbol) =>
          unit.module.name === null || !isMangled(symbol) || this.defines(symbol)
            ? unit.getFunction(symbol)
            : undefined,
      })),
    );
  }

  /** Returns why code outside the input may subclass or conform to non-public types, or undefined if it cannot. */
  private getOpenHierarchyReason(): string | undefined {
    if (this.units.some(({ build }) => build.flags.includes("-enable-testing")))
      return "-enable-testing lets tests add more";
    if (this.isPartial) return "the input is only a part of its module";
    // Saved SIL for one file of a multi-file module is indistinguishable from saved SIL for a complete module.
    const isComplete = this.units.every(
      ({ summary, build }) => build.compiler !== null || summary.fileCount === 1,
    );
    return isComplete && this.problems.length === 0 ? undefined : "the SIL may be only a part of its module";
  }

  /**
   * Returns whether a module of this build defines the function `symbol`. The symbol of an extension member starts
   * with the extended type's module, so the extension's module is checked too.
   */
  defines(symbol: string | undefined): boolean {
    if (symbol === undefined) return false;
    const owner = getSymbolModule(symbol);
    const isExtensionIn = (name: string): boolean => symbol.includes(`${name.length}${name}E`);
    return this.modules.some(({ name }) => name !== null && (name === owner || isExtensionIn(name)));
  }

  /**
   * Looks up the name of `symbol` in all units of this build and of the compared build. A function that was
   * inlined at every call has no name comment in its own unit.
   */
  findNameInAnyUnit(symbol: string): Name | undefined {
    if (!isMangled(symbol)) return undefined;
    const names = (this.namesBySymbol ??= new Map(
      [
        ...this.otherModules.map(({ functionComments }) => new FunctionNames(functionComments)),
        ...this.units.map(({ functionNames }) => functionNames),
      ].flatMap((functionNames) => [...functionNames.listEntries()]),
    ));
    const text = findByLongestPrefix(symbol, names);
    return text === undefined ? undefined : parseName(text);
  }
}
