import type { SilLocation } from "../../../grammar/sil/syntax.ts";
import type { Location } from "../../model/location.ts";
import type { FunctionInfo, Name } from "../../model/name.ts";
import type { Build } from "../../model/schemas/report.ts";
import { getOptimizationLevel } from "../../project/flags.ts";
import type { FileStore } from "../../source/file-store.ts";
import type { DeclarationIndex } from "../names/declaration-index.ts";
import { FunctionNames } from "../names/function-names.ts";
import { parseName } from "../names/names.ts";
import type { Overloads } from "../names/overloads.ts";
import { isMangled } from "../names/symbols.ts";
import { TypeDeclaration } from "../sil/declarations.ts";
import type { ModuleOutline } from "../sil/reader.ts";
import { Table } from "../sil/table.ts";
import { isInSource, isMacroBuffer } from "../sites/locations.ts";
import { getSection, type ModuleSummary, type SummarySections } from "../summary.ts";
import { parseThunkTarget, type ParsedThunkTarget } from "../tables/thunks.ts";
import type { LayoutCalculator } from "./layout.ts";
import { MacroUseResolver } from "./macros.ts";

/** The build-wide state that a `ModuleUnit` depends on. */
export interface UnitContext {
  readonly demangled: ReadonlyMap<string, string>;
  readonly files: FileStore;
  findNameInAnyUnit(symbol: string): Name | undefined;
}

/** One module of a build. Without whole-module optimization, it has one unit for each source file. */
export interface SwiftModule {
  name: string | null;
  units: ModuleUnit[];
  index: DeclarationIndex;
  functions: Map<string, FunctionInfo>;
  overloads: Overloads;
  layouts: LayoutCalculator;
}

/** A module summary and the indexes that linking builds from it. The summary is never modified. */
export interface UnitContents {
  summary: ModuleSummary;
  build: Build;
  /** Returns whether the source file `file` is generated or belongs to another module. */
  isExcluded: ((file: string) => boolean) | undefined;
  /**
   * Whether this unit defines the same functions as a preceding unit, as when a build log contains two
   * architectures.
   */
  isDuplicate: boolean;
  outline: Pick<ModuleOutline, "types" | "tables">;
  functionNames: FunctionNames;
}

export function createIndexes({
  types,
  tables,
  functionComments,
}: ModuleSummary): Pick<UnitContents, "outline" | "functionNames"> {
  return {
    outline: {
      types: new Map(types.map((type) => [type.name, TypeDeclaration.fromData(type)])),
      tables: tables.map(({ header, line, lines }) => new Table(header, line, lines)),
    },
    functionNames: new FunctionNames(functionComments),
  };
}

/** The output of one compilation of one module. Converts SIL symbols and locations to source names and locations. */
export class ModuleUnit {
  protected readonly program: UnitContext;
  readonly module: SwiftModule;
  /** The index of this unit in `SwiftProgram.units`. */
  readonly unitIndex: number;
  readonly summary: ModuleSummary;
  readonly build: Build;
  readonly isDuplicate: boolean;
  readonly outline: UnitContents["outline"];
  readonly functionNames: FunctionNames;
  /** False at -Onone, where no generic call is specialized, regardless of the source code. */
  readonly isOptimized: boolean;
  private readonly isExcluded: UnitContents["isExcluded"];
  private readonly names = new Map<string, Name>();
  private macros: MacroUseResolver | undefined;

  constructor(program: UnitContext, module: SwiftModule, unitIndex: number, contents: UnitContents) {
    const { summary, build } = contents;
    this.program = program;
    this.module = module;
    this.unitIndex = unitIndex;
    this.summary = summary;
    this.build = build;
    this.isDuplicate = contents.isDuplicate;
    this.outline = contents.outline;
    this.functionNames = contents.functionNames;
    this.isExcluded = contents.isExcluded;
    this.isOptimized =
      summary.isRaw || build.compiler === null
        ? summary.looksOptimized
        : (getOptimizationLevel(build.flags) ?? "-Onone") !== "-Onone";
  }

  /** Throws if the summary is light and does not have the section `name`. */
  getSection<Name extends keyof SummarySections>(name: Name): SummarySections[Name] {
    return getSection(this.summary, name);
  }

  /** Returns the function or the member that the witness thunk or vtable thunk `symbol` calls. */
  getThunkTarget(symbol: string): ParsedThunkTarget | undefined {
    return parseThunkTarget(this.getSection("thunks").get(symbol));
  }

  /** Whether `location` is in a source file of this module that is not generated. */
  isUserLocation(location: SilLocation | undefined): location is SilLocation {
    return isInSource(location) && !this.isExcluded?.(location.file);
  }

  /** Parses the name `demangled`. Memoized, so equal strings return the same object. */
  parseName(demangled: string): Name {
    return this.names.getOrInsertComputed(demangled, parseName);
  }

  /** Returns the name of `symbol` from its SIL comment or from the demangler, or undefined if neither has it. */
  findName(symbol: string): Name | undefined {
    const text = this.functionNames.get(symbol) ?? this.program.demangled.get(symbol);
    return text === undefined ? undefined : this.parseName(text);
  }

  getFunction(symbol: string): FunctionInfo {
    const { functions, name: module } = this.module;
    let functionInfo = functions.get(symbol);
    if (!functionInfo) {
      const name = this.findName(symbol) ?? this.program.findNameInAnyUnit(symbol) ?? this.parseName(symbol);
      const location =
        this.summary.level === "full" ? this.getSection("declarations").get(symbol) : undefined;
      functions.set(
        symbol,
        (functionInfo = { symbol, module, name, declaredAt: this.resolveLocation(location) ?? undefined }),
      );
    }
    return functionInfo;
  }

  /** Whether the function `symbol` has a name other than its mangled symbol. */
  isNamed(symbol: string): boolean {
    return this.getFunction(symbol).name.base !== symbol || !isMangled(symbol);
  }

  /**
   * Converts a SIL `location` to a source location. A location in a macro expansion becomes the location of the
   * macro use.
   */
  resolveLocation(location: SilLocation | undefined): Location | null {
    const isInMacro = location && isMacroBuffer(location.file);
    const resolved = isInMacro
      ? (this.macros ??= new MacroUseResolver(this.functionNames)).resolve(location.file)
      : location;
    return resolved ? this.program.files.resolveLocation(resolved) : null;
  }
}
