import { parseFunctionSignature } from "../../grammar/swift/types.ts";
import type { StringPool } from "../base/string-pool.ts";
import type { CallEdge } from "../model/call-graph.ts";
import { isDynamic } from "../model/kinds.ts";
import { isReported } from "../model/site.ts";
import { parseName } from "./names/names.ts";
import type { SilFunction } from "./sil/function.ts";
import { getExcerpt, listReferences } from "./sil/queries.ts";
import type { ModuleOutline } from "./sil/reader.ts";
import { AutoclosureUses } from "./sites/autoclosures.ts";
import { findCallEdges } from "./sites/call-edges.ts";
import type { CallRecord, CastRecord, InstructionRecord, OverheadRecord } from "./sites/records.ts";
import type { CallFinder } from "./sites/call-finder.ts";
import { findGenericUses } from "./sites/generic-calls.ts";
import { InliningTracker, listContainingFunctions, assignImportedOrdinals } from "./sites/inlining.ts";
import type { OwnershipResolver } from "./sites/ownership.ts";
import { findResolvedCalls, EmittedCodeRecorder } from "./sites/resolved-calls.ts";
import { StoredTypeRecorder } from "./sites/stored-types.ts";
import { addUsage } from "./sites/usage.ts";
import type { SectionMap, SummarySections } from "./summary.ts";

/** Matches the lowered type of a parameter that is a closure or an existential, or an optional of either. */
const SPECIALIZABLE_PARAMETER = /^(?:@\w+ )*(?:Optional<(?:@\w+ )*)?(?:@callee_|any )/;

/** The results of scanning one function, which are computed at every summary level. */
interface ScannedFunction {
  finder: CallFinder;
  /** `calls` and `casts` include compiler-generated instructions. */
  calls: CallRecord[];
  casts: CastRecord[];
  /** The calls and casts that are stored in the summary. */
  siteInstructions: (CallRecord | CastRecord)[];
  overheads: OverheadRecord[];
  types: ModuleOutline["types"];
}

/** Records the summary sections that exist only at the `full` level. */
export class DetailRecorder {
  readonly inlining: InliningTracker;
  private readonly isRaw: boolean;
  private readonly pool: StringPool;
  private readonly emittedCode: EmittedCodeRecorder;
  private readonly autoclosures: AutoclosureUses;
  private readonly storedTypes = new StoredTypeRecorder();
  private readonly edges: CallEdge[] = [];
  private readonly traces: SummarySections["traces"] = [];
  private readonly hiddenInstructions: SummarySections["hiddenInstructions"] = [];
  private readonly dependencies: SummarySections["dependencies"] = new Map();
  private readonly genericUses: SummarySections["genericUses"] = new Map();
  private readonly excerpts: SummarySections["excerpts"] = new Map();

  constructor(ownership: OwnershipResolver, isRaw: boolean, pool: StringPool) {
    this.isRaw = isRaw;
    this.pool = pool;
    this.inlining = new InliningTracker(ownership, pool);
    this.emittedCode = new EmittedCodeRecorder(pool);
    this.autoclosures = new AutoclosureUses(pool);
  }

  record({ finder, calls, casts, siteInstructions, overheads, types }: ScannedFunction): void {
    const { body } = finder;
    this.emittedCode.record(body);
    if (this.isRaw) {
      this.recordDependencies(body, types);
      const uses = findGenericUses(body, calls, this.pool);
      if (uses && body.header) this.genericUses.set(this.pool.intern(body.header.symbol), uses);
    } else {
      this.inlining.recordClosureUses(body, (debugInfo) => finder.attributor.attribute(debugInfo));
      assignImportedOrdinals(siteInstructions);
    }
    const siteRecords = [...siteInstructions, ...overheads];
    addUsage(siteRecords, body);
    for (const { irLine } of siteRecords) this.excerpts.set(irLine, getExcerpt(body, irLine));
    this.autoclosures.record(body);
    for (const edge of findCallEdges(finder, calls, this.pool)) this.edges.push(edge);
    for (const call of calls) if (call.origin !== "library" || call.kind !== "static") this.traces.push(call);
    for (const cast of casts) if (cast.origin !== "library" && isReported(cast)) this.traces.push(cast);
    for (const resolvedCall of findResolvedCalls(finder, calls, this.pool)) this.traces.push(resolvedCall);
  }

  /** Stores `record`, which is not a reported site, if it is a cast or a dynamic call in optimized SIL. */
  recordHidden(record: CallRecord | CastRecord): void {
    if (!this.isRaw && (record.recordKind !== "call" || isDynamic(record.kind)))
      this.hiddenInstructions.push(record);
  }

  /**
   * Yields the symbols of the functions that the recorded sections reference. `records` contains the module's
   * sites.
   */
  *listDisplayedSymbols(records: InstructionRecord[]): Generator<string> {
    yield* this.emittedCode.functions.keys();
    for (const record of records)
      if (record.chain) yield* listContainingFunctions(record, this.inlining.closureUsers);
  }

  createSections(): SectionMap {
    return {
      declarations: { value: this.emittedCode.functions },
      edges: { value: this.edges },
      traces: { value: this.traces },
      emittedLines: { value: this.emittedCode.lines },
      hiddenInstructions: { value: this.hiddenInstructions },
      autoclosureUses: { value: this.autoclosures.uses },
      closureUsers: { value: this.inlining.closureUsers },
      storedTypes: { value: this.storedTypes.byProperty },
      dependencies: { value: this.dependencies },
      genericUses: { value: this.genericUses },
      excerpts: { value: this.excerpts },
    };
  }

  private recordDependencies(body: SilFunction, declaredTypes: ModuleOutline["types"]): void {
    const { header, name = "", generics } = body;
    if (!header || header.linkage.endsWith("_external") || body.isThunk) return;
    this.storedTypes.record(body, (owner, property) =>
      (declaredTypes.get(owner)?.listMembers(property) ?? []).some(({ types }) =>
        /^any [^?]*$/.test(types[0] ?? ""),
      ),
    );
    const isSpecializable =
      !generics.isEmpty ||
      (parseFunctionSignature(header.type)?.parameters ?? []).some((type) =>
        SPECIALIZABLE_PARAMETER.test(type),
      );
    const { owner, enclosing } = parseName(name);
    const isClassMember =
      !isSpecializable &&
      declaredTypes.get(owner)?.declaration?.keyword === "class" &&
      header.linkage !== "public";
    if (!isSpecializable && !enclosing && !isClassMember) return;
    const { symbols, members, types } = listReferences(body);
    this.dependencies.set(this.pool.intern(header.symbol), {
      symbols,
      members,
      types: new Set(
        [...types].filter((type) => declaredTypes.has(type)).map((type) => this.pool.intern(type)),
      ),
      isSpecializable,
    });
  }
}
