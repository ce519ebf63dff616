import type { FileStore } from "../source/file-store.ts";
import type { CodeFrame } from "../model/code-graph.ts";
import { getLocationKey, type Location } from "../model/location.ts";
import type { SiteLocation } from "../model/site.ts";
import type { DebugFrame } from "./llvm/metadata.ts";
import type { CxxNames } from "./names.ts";
import type { CxxScan } from "./scan.ts";

const SYSTEM_FILE = /^\/usr\/(?:local\/)?(?:include|lib\w*)\/|\/include\/c\+\+\/|\/lib\/clang\/|\.sdk\//;
const SYSTEM_SYMBOL = /^_ZZ?N?[KRO]*(?:S[tabsiod]|9__gnu_cxx|10__cxxabi)/;
/** Thunks, deleting destructors, and the functions that run initializers and end the program. */
const GENERATED_SYMBOL = /^_ZT[hvcHW]|D0Ev$|^_GLOBAL__sub_I|^__clang_/;

export interface CxxAttribution extends SiteLocation {
  /** The innermost debug frame in user code. */
  frame: DebugFrame | undefined;
}

/** Classifies an instruction as user, library or generated code, and attributes it to a line of user source. */
export class CxxAttributor {
  private readonly names: CxxNames;
  private readonly files: FileStore;
  private readonly units: Pick<CxxScan, "isExcluded">[];
  private readonly tracksInlining: boolean;

  constructor(
    names: CxxNames,
    files: FileStore,
    units: Pick<CxxScan, "isExcluded">[],
    tracksInlining: boolean,
  ) {
    this.names = names;
    this.files = files;
    this.units = units;
    this.tracksInlining = tracksInlining;
  }

  /**
   * Attributes the instruction whose inlining stack is `frames`. `emittedFunction` is the symbol of the IR function
   * that contains it.
   */
  attribute(frames: DebugFrame[], emittedFunction: string, unit: number, irLine: number): CxxAttribution {
    const depth = frames.findIndex(({ file }) => this.isUserFile(file, unit));
    const frame = frames[depth];
    const symbol = frame && frame !== frames.at(-1) ? frame.function : emittedFunction;
    // A global variable's initializer is also marked artificial, but the calls in it are user code.
    const isGenerated =
      GENERATED_SYMBOL.test(symbol) || (frame?.isArtificial && !symbol.startsWith("__cxx_global_var_init"));
    const isLibrary = frames.length > 0 ? depth !== 0 : SYSTEM_SYMBOL.test(symbol);
    const [location, line] = [this.getLocation(frame), frame?.line ?? 0];
    const containers = this.tracksInlining
      ? [...frames.slice(Math.max(0, depth), -1).map((outer) => outer.function), emittedFunction].map(
          (container) => this.names.getFunction(container),
        )
      : undefined;
    return {
      sourceFunction: this.names.getFunction(symbol),
      location,
      locationKey: location && line > 0 ? getLocationKey(location) : undefined,
      ordinal: 0,
      origin: isLibrary ? "library" : isGenerated ? "generated" : "source",
      indirection: depth > 0 ? "library" : frame && line === 0 ? "merge" : undefined,
      copies: [
        { buildIndex: unit, irLine, emittedFunction: this.names.getFunction(emittedFunction), containers },
      ],
      frame,
    };
  }

  getLocation(frame: DebugFrame | undefined): Location | null {
    // An instruction that the optimizer merged from several lines has line 0. Use its function's first line
    // instead.
    const { file = "", line = 0, column = 1, functionLine = 0 } = frame ?? {};
    return line + functionLine > 0
      ? this.files.resolveLocation({ file, line: line || functionLine, column: line ? column : 1 })
      : null;
  }

  /** `declaration` is undefined without debug info. */
  classifyFunction(
    symbol: string,
    declaration: Pick<DebugFrame, "file" | "functionLine"> | undefined,
    unit: number,
  ): { role: CodeFrame["role"]; declaredAt: Location | undefined } {
    if (GENERATED_SYMBOL.test(symbol)) return { role: "thunk", declaredAt: undefined };
    if (declaration ? !this.isUserFile(declaration.file, unit) : SYSTEM_SYMBOL.test(symbol))
      return { role: "library", declaredAt: undefined };
    return {
      role: "user",
      declaredAt:
        declaration &&
        this.files.resolveLocation({ file: declaration.file, line: declaration.functionLine, column: 1 }),
    };
  }

  private isUserFile(file: string, unit: number): boolean {
    return !SYSTEM_FILE.test(file) && !this.units[unit]?.isExcluded?.(file);
  }
}
