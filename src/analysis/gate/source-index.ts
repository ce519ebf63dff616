// Maps the compiler's locations to the Swift declarations and loops that contain them.
import { basename } from "node:path";
import type { Analysis } from "../../model/analysis.ts";
import { getLocationKey, type Location } from "../../model/location.ts";
import { getOutermostName, type FunctionInfo } from "../../model/name.ts";
import { findToken } from "../../source/blocks.ts";
import type { SourceDeclaration } from "../../source/declarations.ts";
import {
  ExecutionContexts,
  type ExecutionContext,
  type RepeatedParameter,
} from "../../source/execution-contexts.ts";
import { findIteratingFunctions, LIBRARY_ITERATIONS } from "../../source/iterating-functions.ts";
import { SwiftSource } from "../../source/swift-source.ts";

/** A function, initializer, accessor or property initializer with its closures, or the top-level code of a file. */
export interface Routine {
  readonly id: number;
  readonly module: string | null;
  /** The stable name, which overloads share. */
  name: string;
  /** Undefined for top-level code. */
  readonly declaration: SourceDeclaration | undefined;
  /** Whether this is the initializer of a lazy, static or global variable, which later accesses do not run. */
  readonly runsOnce: boolean;
}

export interface SourcePosition {
  routine: Routine;
  location: Location;
  context: ExecutionContext;
  /** The locations of the loops of `routine` that repeat this position, outermost first. */
  loops: Location[];
}

interface IndexedFile {
  source: SwiftSource;
  module: string | null;
  contexts: ExecutionContexts;
  /** The innermost declaration with code of its own, by token index. */
  declarations: (SourceDeclaration | undefined)[];
}

const FUNCTION_KEYWORDS = new Set(["func", "init", "deinit", "subscript"]);
/** Matches the symbol of a method of `Optional` or `Result`, whose `map` and `flatMap` do not iterate. */
const SINGLE_VALUE_METHOD = /^\$s(?:Sq|s6ResultO)/;

function isStoredVariable({ tokens }: SwiftSource, { keyword, keywordOffset }: SourceDeclaration): boolean {
  if (keyword !== "var") return keyword === "let";
  return tokens.getText(findToken(tokens, tokens.findIndex(keywordOffset), ["=", "{"]) ?? -1) === "=";
}

function hasAccessorBlock({ tokens }: SwiftSource, { keywordOffset, end }: SourceDeclaration): boolean {
  const index = findToken(tokens, tokens.findIndex(keywordOffset), ["=", "{"]) ?? Infinity;
  return index < tokens.findIndex(end) && tokens.getText(index) === "{";
}

/** The Swift sources that one analysis was compiled from. Saved output has none. */
export class SourceIndex {
  readonly routines: Routine[] = [];
  private readonly routinesByKey = new Map<string, Routine>();
  private readonly sources = new Map<
    string,
    { source: SwiftSource; module: string | null; isScript: boolean }
  >();
  private readonly files = new Map<string, IndexedFile>();
  private readonly analysis: Analysis;
  private repeatedParameters: Map<string, RepeatedParameter> | undefined;
  private singleValueCalls: Set<string> | undefined;

  constructor(analysis: Analysis) {
    this.analysis = analysis;
    for (const { compiler, sources, module } of analysis.builds)
      for (const file of compiler === null ? [] : sources) {
        const text = file.endsWith(".swift") ? analysis.files.readBytes(file)?.toString() : undefined;
        const isScript = sources.length === 1 || basename(file) === "main.swift";
        if (text !== undefined)
          this.sources.set(file, { source: new SwiftSource(file, text), module, isScript });
      }
  }

  get isEmpty(): boolean {
    return this.sources.size === 0;
  }

  /**
   * Returns the position of `location`, which is in the source of `fn`. For a call, `calleeName` is the callee's base
   * name: the optimizer gives the calls that `map` makes the location of `map`.
   */
  getPosition(
    location: Location | null | undefined,
    fn: FunctionInfo,
    calleeName?: string,
  ): SourcePosition | undefined {
    const file = location && this.getFile(location.file);
    if (!file) return undefined;
    const { source, contexts, declarations } = file;
    const { tokens } = source;
    const index = tokens.findIndex(source.lines.getOffset(location));
    const isIndirect = calleeName !== undefined && calleeName !== tokens.getText(index);
    const context = (isIndirect && contexts.getIterationContext(index)) || contexts.getContext(index);
    const declaration = declarations[index];
    const loops = context.loops
      .map((loop) => tokens.tokens[loop]?.start ?? 0)
      .filter((offset) => !declaration || (declaration.start <= offset && offset < declaration.end))
      .map((offset) => source.getLocation(offset));
    return { routine: this.getRoutine(file, declaration, fn), location, context, loops };
  }

  private getRoutine(
    { source, module }: IndexedFile,
    declaration: SourceDeclaration | undefined,
    { name }: FunctionInfo,
  ): Routine {
    const key = `${source.file} ${declaration?.start} ${declaration && getOutermostName(name).accessor}`;
    const routine = this.routinesByKey.getOrInsertComputed(key, () => {
      const isShared =
        declaration?.owner === "" ||
        declaration?.modifiers.some((modifier) => /^(?:static|lazy)$/.test(modifier.name));
      const runsOnce =
        declaration !== undefined && isShared === true && isStoredVariable(source, declaration);
      const declaredName = declaration
        ? [declaration.owner, declaration.name].filter(Boolean).join(".")
        : "main";
      const created = { id: this.routines.length, module, name: declaredName, declaration, runsOnce };
      this.routines.push(created);
      return created;
    });
    if ((name.kind ?? "local") === "local" && !name.isThunk && name.base === declaration?.name)
      routine.name = name.stable;
    return routine;
  }

  private getFile(path: string): IndexedFile | undefined {
    const entry = this.sources.get(path);
    if (!entry) return undefined;
    return this.files.getOrInsertComputed(path, () => {
      const { source, module, isScript } = entry;
      const { tokens } = source;
      const declarations: IndexedFile["declarations"] = Array.from(tokens.tokens, () => undefined);
      for (const declaration of source.declarations) {
        const { keyword, owner, start, end } = declaration;
        const isTopLevelCode = isScript && owner === "" && isStoredVariable(source, declaration);
        const isProperty = (keyword === "var" || keyword === "let") && owner !== undefined && !isTopLevelCode;
        const isLocalComputed =
          keyword === "var" && owner === undefined && hasAccessorBlock(source, declaration);
        if (isProperty || isLocalComputed || FUNCTION_KEYWORDS.has(keyword))
          declarations.fill(declaration, tokens.findIndex(start), tokens.findIndex(end));
      }
      const contexts = new ExecutionContexts(tokens, (index) => this.findRepeatedParameter(source, index));
      return { source, module, contexts, declarations };
    });
  }

  private findRepeatedParameter(source: SwiftSource, index: number): RepeatedParameter | undefined {
    this.repeatedParameters ??= new Map(
      this.sources.values().flatMap((entry) => findIteratingFunctions(entry.source)),
    );
    const name = source.tokens.getText(index);
    const parameter = LIBRARY_ITERATIONS.has(name) ? "closure" : this.repeatedParameters.get(name);
    if (!parameter) return undefined;
    this.singleValueCalls ??= new Set(
      (this.analysis.getCallGraph ? this.analysis.getOptimizedCode().instructions : []).flatMap((call) => {
        const symbol = call.category === "call" ? call.calleeSymbol : "body" in call && call.body?.symbol;
        return symbol && call.location && call.origin === "source" && SINGLE_VALUE_METHOD.test(symbol)
          ? `${getLocationKey(call.location)} ${"callee" in call && call.callee.base}`
          : [];
      }),
    );
    const token = source.tokens.tokens[index];
    const callKey = `${getLocationKey(source.getLocation(token?.start ?? 0))} ${name}`;
    return this.singleValueCalls.has(callKey) ? undefined : parameter;
  }
}
