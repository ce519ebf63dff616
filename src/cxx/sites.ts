import type { ComparableSite } from "../model/analysis.ts";
import { formatReason, type Cause } from "../model/causes.ts";
import { getLocationKey } from "../model/location.ts";
import { createName } from "../model/name.ts";
import {
  getStableKey,
  type CallSite,
  type CastSite,
  type SiteLocation,
  type ResolvedCall,
  type Site,
} from "../model/site.ts";
import type { CxxAttribution, CxxAttributor } from "./attributor.ts";
import type { IrRecord, SlotLoad } from "./find-records.ts";
import type { Metadata } from "./llvm/metadata.ts";
import { parseCxxName, type CxxNames } from "./names.ts";
import { isCastTemplate, TagCasts } from "./tag-casts.ts";
import type { CxxVtables } from "./vtables.ts";
import type { CxxScan } from "./scan.ts";

/**
 * Callees that the compiler inserts: intrinsics, exception handling, `__dynamic_cast`, stack checks and
 * destructors.
 */
const IMPLICIT_CALLEE = /^(?:llvm\.|__cxa_|_Unwind_|__clang_|__dynamic_cast$|__stack_chk)|D[012]Ev$/;

const UNKNOWN_TYPE = "(unknown type)";
const CAUSE_BY_HINT: Record<number, Cause> = { [-2]: "cross-cast", [-3]: "repeated-base" };

/**
 * A site without the fields that attribution adds. `detail` is the number in the cause's message: a slot or
 * an offset.
 */
type UnattributedSite<CompleteSite extends Site> = Omit<
  CompleteSite,
  keyof SiteLocation | "reason" | "category" | "via"
> & {
  detail?: number;
};

/** Converts the IR records of all translation units to sites. */
export class SiteFinder {
  private readonly tagCasts: TagCasts;
  private readonly sites: ComparableSite[] = [];
  /**
   * Maps each source location in each copy of a function to the ordinals of its calls, keyed by
   * discriminator.
   */
  private readonly ordinalsByLocation = new Map<string, Map<number, number>>();
  private readonly scans: CxxScan[];
  private readonly names: CxxNames;
  private readonly vtables: CxxVtables;
  private readonly attributor: CxxAttributor;

  constructor(scans: CxxScan[], names: CxxNames, vtables: CxxVtables, attributor: CxxAttributor) {
    this.scans = scans;
    this.names = names;
    this.vtables = vtables;
    this.attributor = attributor;
    this.tagCasts = new TagCasts(scans, names);
  }

  /** Returns a site for each call and cast instruction, without merging copies. */
  findSites(): ComparableSite[] {
    for (const [unit, { records, module }] of this.scans.entries()) {
      for (const record of records) this.addRecord(record, module.metadata, unit);
      const seenIds = new Set<number | undefined>();
      for (const { id, line } of this.tagCasts.hasInlinedClassof
        ? module.metadata.listInlinedLocations()
        : []) {
        const { cast, frames = [] } =
          this.tagCasts.findInlinedCast(module.metadata.getInliningStack(id)) ?? {};
        if (!cast || seenIds.has(frames[0]?.id)) continue;
        seenIds.add(frames[0]?.id);
        const attribution = this.attributor.attribute(frames, frames.at(-1)?.function ?? "", unit, line);
        this.addCast({ ...cast, kind: "tag", cause: "kind-tag", instruction: "inlined" }, attribution);
      }
    }
    return this.sites;
  }

  /** Returns the calls in user code that were inlined, and the symbols of all inlined functions. */
  findInlinedCalls(): { remnants: ResolvedCall[]; inlined: string[] } {
    const [remnants, inlined]: [ResolvedCall[], string[]] = [[], []];
    for (const [unit, { module }] of this.scans.entries()) {
      const seenIds = new Set<number | undefined>();
      for (const { id, line } of module.metadata.listInlinedLocations()) {
        const inner = module.metadata.getFrame(id);
        if (!inner || seenIds.has(inner.inlinedAt)) continue;
        seenIds.add(inner.inlinedAt);
        inlined.push(inner.function);
        const outer = module.metadata.getInliningStack(inner.inlinedAt);
        const attribution = this.attributor.attribute(outer, outer.at(-1)?.function ?? "", unit, line);
        const callee = parseCxxName(this.names.getImplementationName(inner.function));
        if (attribution.frame && attribution.origin === "source")
          remnants.push({ ...attribution, category: "inlined", callee });
      }
    }
    return { remnants, inlined };
  }

  private addRecord(record: IrRecord, metadata: Metadata, unit: number): void {
    const attribution = this.attributor.attribute(
      metadata.getInliningStack(record.debugId),
      record.emittedFunction,
      unit,
      record.line,
    );
    const isVtable = ({ typeId, tbaaTag, matchesVtablePattern }: SlotLoad): boolean =>
      typeId !== undefined || (metadata.isVtablePointer(tbaaTag) ?? matchesVtablePattern);
    const cast = this.describeCast(record, isVtable);
    if (cast) this.addCast({ ...cast, instruction: record.opcode }, attribution);
    const call = this.describeCall(record, isVtable, unit);
    if (!call) return;
    const isImplicit =
      attribution.origin === "source" &&
      record.kind === "direct" &&
      (IMPLICIT_CALLEE.test(record.symbol) || cast);
    const reason = formatReason(call.cause, call.detail, attribution.indirection);
    const via = record.opcode === "invoke" ? "invoke" : "call";
    this.addSite(
      {
        ...call,
        ...attribution,
        category: "call",
        reason,
        via,
        origin: isImplicit ? "implicit" : attribution.origin,
      },
      attribution,
    );
  }

  private addCast(cast: UnattributedSite<CastSite>, attribution: CxxAttribution): void {
    // Skip the `isa` inside `dyn_cast`: it is part of the single cast in the user's source.
    if (cast.kind === "tag" && isCastTemplate(attribution.sourceFunction.name)) return;
    this.addSite(
      {
        ...cast,
        ...attribution,
        category: "cast",
        reason: formatReason(cast.cause, cast.detail, attribution.indirection),
      },
      attribution,
    );
  }

  /**
   * Adds `site` and assigns its ordinal, which distinguishes calls at one location, such as those in a macro
   * expansion.
   */
  private addSite(
    site: ComparableSite,
    { frame, location, copies: [{ buildIndex, emittedFunction, irLine }] }: CxxAttribution,
  ): void {
    this.sites.push(site);
    if (site.origin !== "source") return;
    const key = `${buildIndex} ${emittedFunction.symbol} ${frame?.inlinedAt} ${getStableKey(site)} ${location && getLocationKey(location)}`;
    const ordinals = this.ordinalsByLocation.getOrInsertComputed(key, () => new Map<number, number>());
    site.ordinal = ordinals.getOrInsertComputed(frame?.discriminator ?? -irLine, () => ordinals.size);
  }

  private describeCast(
    record: IrRecord,
    isVtable: (read: SlotLoad) => boolean,
  ): Omit<UnattributedSite<CastSite>, "instruction"> | undefined {
    const getTypeName = (symbol: string | undefined): string =>
      symbol === undefined ? UNKNOWN_TYPE : this.names.getTypeName(symbol);
    switch (record.kind) {
      case "direct": {
        const cast = this.tagCasts.findCastForCall(record.symbol);
        return cast && { ...cast, kind: "tag", cause: "kind-tag" };
      }
      case "dynamic-cast": {
        const { hint = -1, throws: traps } = record;
        const cause = hint >= 0 ? "downcast" : (CAUSE_BY_HINT[hint] ?? "no-hint");
        return {
          kind: hint >= 0 ? "class" : "general",
          from: getTypeName(record.from),
          to: getTypeName(record.to),
          traps,
          cause,
          detail: hint,
        };
      }
      case "vtable-comparison":
        return {
          kind: "exact",
          from: UNKNOWN_TYPE,
          to: getTypeName(record.vtable),
          traps: false,
          cause: "exact-class",
        };
      case "typeid":
        return isVtable(record.read)
          ? {
              kind: "type-of",
              from: "a polymorphic object",
              to: "std::type_info",
              traps: false,
              cause: "typeid",
            }
          : undefined;
      default:
        return undefined;
    }
  }

  private describeCall(
    record: IrRecord,
    isVtable: (read: SlotLoad) => boolean,
    unit: number,
  ): UnattributedSite<CallSite> | undefined {
    if (record.kind === "unreadable")
      return {
        kind: "unknown",
        callee: createName("(unreadable)"),
        instruction: "unknown",
        cause: "unreadable",
      };
    if (record.kind === "direct")
      return {
        kind: "static",
        callee: this.names.getFunction(record.symbol).name,
        instruction: "global",
        cause: "direct",
      };
    if (record.kind !== "indirect") return undefined;
    const { read, producer } = record;
    if (!read || !isVtable(read)) {
      const cause = producer === "phi" || producer === "select" ? "member-pointer" : "function-pointer";
      return { kind: "closure", callee: createName("(function pointer)"), instruction: producer, cause };
    }
    const { slot, typeId } = read;
    const {
      type = "(unknown class)",
      method,
      names = [],
    } = typeId === undefined ? {} : this.vtables.resolveSlot(typeId, slot, unit);
    const callee = method
      ? parseCxxName(`${type}::${method}`)
      : createName(`${type}::(slot ${slot})`, { owner: type, base: "" });
    const incompleteReason =
      typeId === undefined
        ? "the IR does not name the class"
        : "another translation unit may derive from the class";
    return {
      kind: "vtable",
      callee,
      instruction: "load",
      cause: "virtual",
      detail: slot,
      slot,
      implementations: { names, incompleteReason },
    };
  }
}
