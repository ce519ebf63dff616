import { detachString, StringPool } from "../base/string-pool.ts";
import { readText } from "../base/text.ts";
import type { SummaryLevel } from "../model/analysis.ts";
import type { CallEdge } from "../model/call-graph.ts";
import type { Name } from "../model/name.ts";
import { isReported } from "../model/site.ts";
import { BodyRecorder } from "./body-recorder.ts";
import { DetailRecorder } from "./detail-recorder.ts";
import { FunctionNames } from "./names/function-names.ts";
import { parseName } from "./names/names.ts";
import { isMangled, isSpecialization } from "./names/symbols.ts";
import { isCallOpcode, type BodyLine } from "./sil/body-line.ts";
import type { SilFunction } from "./sil/function.ts";
import { CompletenessChecker } from "./sil/completeness-checker.ts";
import { hasRecentSyntax } from "./sil/queries.ts";
import { readSil } from "./sil/read-sil.ts";
import type { ModuleOutline, ModuleVisitor } from "./sil/reader.ts";
import { findGenericReferences } from "./sites/call-edges.ts";
import type { CallRecord, CastRecord, InstructionRecord, OverheadRecord } from "./sites/records.ts";
import { findCasts, isCastOpcode } from "./sites/find-casts.ts";
import { CallFinder } from "./sites/call-finder.ts";
import { ConstructFinder } from "./sites/constructs/construct-finder.ts";
import { GenericFunctionRecorder } from "./sites/generic-functions.ts";
import { isImportedSite, type InliningTracker } from "./sites/inlining.ts";
import { KeyPathResolver } from "./sites/key-paths.ts";
import type { ModuleContext } from "./sites/module-context.ts";
import { findOverheads } from "./sites/overheads.ts";
import { isLocalLinkage, OwnershipResolver } from "./sites/ownership.ts";
import { isInSource } from "./sites/locations.ts";
import { internRecord } from "./sites/intern.ts";
import { DeadAutoclosureDetector } from "./sites/dead-autoclosures.ts";
import type { FileSummary, ModuleSummary } from "./summary.ts";
import { ThunkRecorder } from "./tables/thunks.ts";

/** One SIL file to summarize. */
export interface ScanRequest {
  path: string;
  /** The name of the file in messages. */
  displayName: string;
  level: SummaryLevel;
  /** The module's name, or null if it is unknown. Undefined for a SIL file that the user supplied. */
  module: string | null | undefined;
}

interface ScanOptions extends Pick<ScanRequest, "level" | "module"> {
  stage: string | undefined;
  isExcluded: ((file: string) => boolean) | undefined;
  onProblem: (line: number, message: string) => void;
}

/** The maximum length of `ModuleSummary.ownSymbols`. */
const MAX_LOCAL_SYMBOL_COUNT = 200;
const ACCESSOR_COMMENT = /\.(?:getter|setter|modify)(?:,|$)/;

/** The opcodes, other than calls and casts, that can produce a site. */
const SITE_OPCODES = ["partial_apply", "keypath", "init_existential_addr", "alloc_existential_box"];

function mayBeSite({ opcode }: BodyLine): boolean {
  return isCallOpcode(opcode) || isCastOpcode(opcode) || SITE_OPCODES.includes(opcode);
}

/**
 * Returns true if the SIL comment above `symbol` is its demangled name. Above an unmangled symbol such as
 * `probe`, a comment is handwritten.
 */
function isNamedByComment(symbol: string): boolean {
  return isMangled(symbol) || /[ .]/.test(symbol);
}

/** Builds the summary of one module while the reader streams its functions. */
class ModuleScanner implements ModuleVisitor, ModuleContext {
  readonly ownership: OwnershipResolver;
  readonly isRaw: boolean;
  readonly functionNames = new FunctionNames();
  readonly inlining: InliningTracker | undefined;
  outline: ModuleOutline = {
    types: new Map(),
    tables: [],
    name: undefined,
    fileCount: 0,
    hasEndComments: false,
  };

  private readonly options: ScanOptions;
  private readonly pool = new StringPool();
  private readonly names = new Map<string, Name>();
  private readonly ownSymbols: string[] = [];
  private instructions: (CallRecord | CastRecord)[] = [];
  private overheads: OverheadRecord[] = [];
  private readonly genericReferences: CallEdge[] = [];
  private readonly generics = new GenericFunctionRecorder(this.pool);
  private readonly thunks = new ThunkRecorder(this.pool);
  private readonly keyPaths = new KeyPathResolver(this.pool);
  private readonly constructs = new ConstructFinder(this.pool);
  private readonly deadAutoclosures = new DeadAutoclosureDetector();
  /** Undefined unless the level is `full`. */
  private readonly details: DetailRecorder | undefined;
  private readonly bodies: BodyRecorder | undefined;
  private readonly completenessChecker: CompletenessChecker | undefined;
  private hiddenCount = 0;
  private functionCount = 0;
  private looksOptimized = false;
  private printsAny = false;

  constructor(options: ScanOptions) {
    this.options = options;
    this.ownership = new OwnershipResolver(options.module ?? undefined, options.isExcluded);
    this.isRaw = options.stage !== "canonical" && options.stage !== "lowered";
    this.details =
      options.level === "full" ? new DetailRecorder(this.ownership, this.isRaw, this.pool) : undefined;
    this.bodies = this.details && new BodyRecorder(this.pool);
    this.inlining = this.details?.inlining;
    this.completenessChecker =
      this.details && options.module === undefined ? new CompletenessChecker() : undefined;
  }

  getParsedName(demangled: string): Name {
    let name = this.names.get(demangled);
    if (!name) {
      const interned = this.pool.intern(demangled);
      this.names.set(interned, (name = parseName(interned)));
    }
    return name;
  }

  onProblem(line: number, message: string): void {
    this.options.onProblem(line, message);
  }

  onHeader(text: string): void {
    this.completenessChecker?.onHeader(text);
    if (!this.isRaw) this.generics.recordHeader(text);
  }

  onFunction(body: SilFunction, types: ModuleOutline["types"]): void {
    const { level, onProblem } = this.options;
    this.outline.types = types;
    this.functionCount++;
    this.completenessChecker?.onFunction(body);
    const isRelevant = level === "full" || body.keyLines.some(mayBeSite);
    // In raw SIL, skip an accessor that has no possible site: no report needs its name.
    const hasEnoughLocalSymbols = this.ownSymbols.length >= MAX_LOCAL_SYMBOL_COUNT;
    if (!isRelevant && this.isRaw && hasEnoughLocalSymbols && ACCESSOR_COMMENT.test(body.comment ?? ""))
      return;
    this.recordFunction(body);
    this.thunks.record(body);
    if (!this.isRaw) this.recordOptimized(body);
    if (!isRelevant) return;
    if (!this.isRaw && level !== "instructions") this.deadAutoclosures.record(body);

    const finder = new CallFinder(body, this, level !== "light");
    const { calls, skippedCount } = finder.findCalls();
    const casts = findCasts(finder, calls, onProblem);
    this.hiddenCount += skippedCount;
    finder.assignOrdinals();
    this.printsAny ||= casts.length > 0 && hasRecentSyntax(body);
    const startIndex = this.instructions.length;
    for (const call of calls) if (!this.keyPaths.deferThunkCall(call)) this.addInstruction(call);
    for (const cast of casts) this.addInstruction(cast);
    this.keyPaths.recordUses(finder);
    const overheads = this.isRaw
      ? []
      : [...findOverheads(finder, calls, this.pool), ...this.constructs.find(finder, calls)];
    for (const overhead of overheads) this.overheads.push(overhead);
    for (const edge of this.isRaw ? [] : findGenericReferences(finder, this.pool))
      this.genericReferences.push(edge);
    if (this.instructions.length > startIndex || overheads.length > 0) this.recordCaller(body);
    if (!this.isRaw) this.bodies?.record(body, [...calls, ...casts, ...overheads]);
    this.details?.record({
      finder,
      calls,
      casts,
      siteInstructions: this.instructions.slice(startIndex),
      overheads,
      types,
    });
  }

  onEnd(outline: ModuleOutline): void {
    this.outline = outline;
    const isLive = ({ emittedFunction }: InstructionRecord): boolean =>
      !this.deadAutoclosures.isDead(emittedFunction);
    this.hiddenCount += this.instructions.filter(
      (record) => record.recordKind === "call" && !isLive(record) && isReported(record),
    ).length;
    this.instructions = this.instructions.filter(isLive);
    this.overheads = this.constructs.resolve(this.overheads).filter(isLive);
    for (const uses of this.keyPaths.resolve())
      for (const use of this.options.level === "instructions" ? uses.slice(0, 1) : uses)
        this.addInstruction(use);
  }

  createSummary(): ModuleSummary {
    const { options, outline, instructions, overheads } = this;
    const unnamedSymbols = [...new Set(this.listDisplayedSymbols())].filter(
      (symbol) => !this.functionNames.has(symbol),
    );
    return {
      level: options.level,
      name: options.module ?? outline.name ?? this.ownership.module ?? null,
      stage: options.stage,
      isRaw: this.isRaw,
      looksOptimized: this.looksOptimized,
      printsAny: this.printsAny,
      functionCount: this.functionCount,
      hiddenCount: this.hiddenCount,
      ownSymbols: this.ownSymbols,
      fileCount: outline.fileCount,
      hasEndComments: outline.hasEndComments,
      types: Array.from(outline.types.values(), (type) => type.toData()),
      tables: outline.tables.map((table) => table.toData()),
      incompleteReason: this.completenessChecker?.getIncompleteReason(outline),
      functionComments: this.functionNames.toData(),
      generics: { defined: this.generics.defined, attributes: this.generics.attributes },
      unnamedSymbols,
      sections: {
        sites: { value: { instructions, overheads } },
        genericReferences: { value: this.genericReferences },
        thunks: { value: this.thunks.targets },
        ...this.details?.createSections(),
        ...(this.bodies && { bodies: { value: this.bodies.framesBySymbol } }),
      },
    };
  }

  /**
   * Yields the symbols of the functions that need a display name, except callees that the SIL comment at a
   * call already names.
   */
  private *listDisplayedSymbols(): Generator<string> {
    yield* this.thunks.listUnnamedSymbols();
    for (const record of this.overheads) {
      yield record.sourceFunction;
      if (record.recordKind === "construct" && record.details.kind === "erasure")
        for (const source of record.details.sources) if ("symbol" in source) yield source.symbol;
    }
    for (const record of this.instructions) {
      yield record.sourceFunction;
      const callee = record.recordKind === "call" ? record.callee : undefined;
      if (callee?.kind === "function" && (callee.name === undefined || callee.symbol.startsWith("_Z")))
        yield callee.symbol;
    }
    if (!this.details) return;
    yield* this.details.listDisplayedSymbols([...this.instructions, ...this.overheads]);
    for (const table of this.outline.tables)
      for (const { symbol, comment } of table.listEntries())
        if (symbol !== undefined && comment === undefined) yield symbol;
  }

  private addInstruction(record: CallRecord | CastRecord): void {
    // Intern even a record that is discarded: when most records survive, V8 allocates all of them in old
    // space, where a discarded record would retain its input chunk.
    internRecord(record, this.pool);
    const isListed = this.options.level === "instructions" || isReported(record);
    if (!isListed && record.recordKind === "call") this.hiddenCount++;
    if (isListed || isImportedSite(record)) this.instructions.push(record);
    else this.details?.recordHidden(record);
  }

  private recordFunction({ header, comment, scopes }: SilFunction): void {
    if (!header) return;
    const { symbol, linkage } = header;
    // A library function that is printed with its body can also have public linkage, but has no source
    // location.
    if (this.ownership.module === undefined && (scopes.isEmpty || isInSource(scopes.declaredAt)))
      this.ownership.inferModule(symbol, linkage);
    if (this.ownSymbols.length < MAX_LOCAL_SYMBOL_COUNT && isLocalLinkage(linkage))
      this.ownSymbols.push(detachString(symbol));
    if (comment !== undefined && isNamedByComment(symbol)) this.functionNames.record(symbol, comment);
  }

  /**
   * Records `body` if it is generic, and sets `looksOptimized` if it is a specialization or a local function
   * with printed effects. Only the optimizer produces either.
   */
  private recordOptimized(body: SilFunction): void {
    // Skip a function without basic blocks: an imported function can be printed with braces that contain only
    // its effects.
    if (!body.lines.some(({ isLabel }) => isLabel)) return;
    const { symbol = "", linkage = "" } = body.header ?? {};
    this.looksOptimized ||= isLocalLinkage(linkage)
      ? (body.lines[0]?.startsWith("[") ?? false)
      : isSpecialization(symbol);
    this.generics.recordDefinition(body);
  }

  private recordCaller({ header, name }: SilFunction): void {
    if (header && name !== undefined && isNamedByComment(header.symbol))
      this.functionNames.recordCaller(this.pool.intern(header.symbol), this.pool.intern(name));
  }
}

/**
 * Reads the SIL file at `path` and returns its summary. `isExcluded` returns true for a source file that is
 * generated or belongs to another module.
 */
export async function scanSil(
  { path, displayName, level, module }: ScanRequest,
  isExcluded: ((file: string) => boolean) | undefined,
  signal?: AbortSignal,
): Promise<FileSummary> {
  const scanners: ModuleScanner[] = [];
  const problems: FileSummary["problems"] = [];
  const onProblem = (silLine: number, message: string): void => void problems.push({ silLine, message });
  await readSil(readText(path, signal), displayName, {
    onProblem,
    onModule(stage) {
      const scanner = new ModuleScanner({ level, module, stage, isExcluded, onProblem });
      scanners.push(scanner);
      return scanner;
    },
  });
  return { modules: scanners.map((scanner) => scanner.createSummary()), problems };
}
