import { addToGroup } from "../base/grouping.ts";
import type { Cause, Exemption, Reachability, Indirection } from "./causes.ts";
import type { Construct } from "./construct.ts";
import {
  isConstructKind,
  isDynamic,
  type CallKind,
  type CastKind,
  type Kind,
  type Origin,
  type OverheadKind,
} from "./kinds.ts";
import { compareLocations, getLocationKey, type Location } from "./location.ts";
import { getMemberKey, type FunctionInfo, type Name } from "./name.ts";

/** One instruction emitted for a site. Inlining, unrolling and specialization can produce several. */
export interface InstructionCopy {
  /** An index into the analysis's builds. */
  buildIndex: number;
  irLine: number;
  emittedFunction: FunctionInfo;
  /** An ID shared by the instructions that remain of one inlined call: a thunk, and the call or body inside it. */
  inlinedCall?: number | undefined;
  inLoop?: boolean | undefined;
  /** Whether this copy is a direct call although another copy of the site is dynamic. */
  isStatic?: boolean;
  /** The kind of this instruction, if it is dynamic and differs from the site's kind. */
  kind?: Kind;
  /**
   * Set for the selection `with-imported`: every function whose optimized body contains this instruction, directly or in
   * a closure.
   */
  containers?: FunctionInfo[] | undefined;
}

/** The location of a site or a resolved call, in the user's source and in the compiler's output. */
export interface SiteLocation {
  sourceFunction: FunctionInfo;
  location: Location | null;
  /** Identifies a source position. The calls in a macro expansion share `location`, but have distinct keys. */
  locationKey: string | undefined;
  /** Distinguishes otherwise identical calls that have the same `locationKey`. */
  ordinal: number;
  origin: Origin;
  indirection: Indirection | undefined;
  /** The thunk or accessor that contains the instruction, if the instruction has no source location of its own. */
  containingFunction?: FunctionInfo | undefined;
  /** The location keys that the optimizer can assign to the instruction instead of `locationKey`. */
  alternateLocationKeys?: string[] | undefined;
  /** The emitted instructions. The other fields describe the first element. */
  copies: [InstructionCopy, ...InstructionCopy[]];
}

/** Describes a site whose code was inlined from another module outside the toolchain. */
interface ImportedCode {
  /**
   * The corresponding sites in the defining module's build. Empty if that build lacks or exempts them, or is not
   * in the input.
   */
  originals: Site[];
  /** Whether the instruction is from a toolchain function that was inlined into the imported code. */
  isToolchainCode: boolean;
  /** Whether a baseline without `coversInlining` counts the site. */
  isInLegacyBaseline: boolean;
}

interface SiteBase extends SiteLocation {
  cause: Cause;
  reason: string;
  /** The opcode that produced the callee, or the opcode of the cast. */
  instruction: string;
  exemption?: Exemption | undefined;
  /** Set only for the selection `with-imported`. */
  imported?: ImportedCode | undefined;
  /** Whether `location` was restored from the source text, because the optimizer gave the call that of an earlier one. */
  isRelocated?: boolean;
  /** Whether the site exists in the test build but not in the release build, as a result of `-enable-testing`. */
  isTestOnly?: boolean;
}

/** The functions that a dynamic call can reach. */
export interface Implementations {
  names: string[];
  /** The reason that `names` may be wrong or incomplete. Undefined if it is complete. */
  incompleteReason: string | undefined;
}

export interface CallSite extends SiteBase {
  category: "call";
  kind: CallKind;
  callee: Name;
  /** Set for a direct call in Swift. */
  calleeSymbol?: string | undefined;
  /** The table member, for a call through a dispatch table. Calls of different members are never merged as copies. */
  member?: string | undefined;
  via: "apply" | "try_apply" | "begin_apply" | "partial_apply" | "call" | "invoke";
  slot?: number | undefined;
  implementations?: Implementations | undefined;
  /** Set for a witness call on a type parameter in an optimized build. */
  reachability?: Reachability | undefined;
}

export interface CastSite extends SiteBase {
  category: "cast";
  kind: CastKind;
  from: string;
  to: string;
  traps: boolean;
}

/** A cost of dynamic behavior that is not a dynamic call or a cast, such as an unspecialized generic call or a box. */
export interface OverheadSite extends SiteBase {
  category: "overhead";
  kind: OverheadKind;
  /** The generic function, the type that is boxed, or the construct as the user knows it. */
  subject: Name;
  /** Set if `isConstruct` is true, unless the site is from a JSON report. */
  construct?: Construct | undefined;
  /** The sites that the construct's instructions would be otherwise, such as the vtable calls inside an `AnyIterator`. */
  replacedSites?: Site[] | undefined;
}

export type Site = CallSite | CastSite | OverheadSite;

/** The code that remains of a call that the optimizer resolved. */
export interface ResolvedCall extends SiteLocation {
  /**
   * An inlined body, a stored property access, the class test of speculative devirtualization, or the type test of
   * `@_specialize`.
   */
  category: "inlined" | "field" | "guard" | "type-test";
  kind?: undefined;
  callee: Name;
  /** The function whose body was inlined. */
  body?: FunctionInfo | undefined;
}

export const isTypeGuard = ({ category }: Site | ResolvedCall): boolean =>
  category === "guard" || category === "type-test";
export const isCall = (site: Site): site is CallSite => site.category === "call";
export const isCast = (site: Site): site is CastSite => site.category === "cast";

export const isOverhead = (site: Site): site is OverheadSite => site.category === "overhead";

/** Whether `site` is a key path, an erasure, a reflection, a conversion or an error box. */
export const isConstruct = (site: Site): boolean => isConstructKind(site.kind) || site.cause === "error-box";

export const isInLoop = ({ copies }: Site): boolean => copies.some(({ inLoop }) => inLoop);

/** Returns true if `site` is explicit in the user's source, or is a dynamic call in library code inlined there. */
export function isReported(
  site: Pick<SiteLocation, "origin" | "indirection"> & { kind?: Kind | undefined },
): boolean {
  return site.origin === "source" || (site.indirection === "library" && isDynamic(site.kind));
}

export function getSubject(site: Site): string {
  if (site.category === "call") return site.callee.display;
  if (site.category === "overhead") return site.subject.display;
  return site.kind === "type-of" ? `type of ${site.from}` : `${site.from} → ${site.to}`;
}

/** Returns a key for `site` that is stable under optimization: it omits a cast's types and the callee's owner type. */
export function getStableKey(site: Site): string {
  // The subject of a construct can contain types, which specialization changes.
  if (site.category === "overhead")
    return site.construct ? `(${site.kind})` : `(${site.kind}) ${site.subject.display}`;
  if (site.category === "cast") return site.kind === "type-of" ? "(type of)" : "(cast)";
  return site.kind === "closure" || site.kind === "unknown" ? "(closure)" : getMemberKey(site.callee);
}

/** Returns a key that identifies `site` in any build of the same sources. */
export function getCrossBuildKey(site: Site): string {
  return `${site.locationKey} ${getStableKey(site)}`;
}

export function compareBySourceOrder(a: SiteLocation, b: SiteLocation): number {
  const [[first], [second]] = [a.copies, b.copies];
  return (
    compareLocations(a.location, b.location) ||
    first.buildIndex - second.buildIndex ||
    first.irLine - second.irLine
  );
}

/**
 * Ranks the copies of a site, of which the highest represents it. In order of priority: more dynamic, not
 * specialized, and emitted in its source function.
 */
function getCopyRank({ kind, copies, sourceFunction }: Site): number {
  const dynamism = kind === "static" ? 0 : isDynamic(kind) ? 2 : 1;
  return (
    4 * dynamism +
    2 * Number(!sourceFunction.name.isSpecialized) +
    Number(copies[0].emittedFunction === sourceFunction)
  );
}

function getCopiesRelativeTo({ kind, copies }: Site, best: Site): InstructionCopy[] {
  if (kind === best.kind) return copies;
  return copies.map((copy) => (kind === "static" ? { ...copy, isStatic: true } : { ...copy, kind }));
}

function mergeCopiesAtLocation(
  instructions: Site[],
  isDuplicateBuild: (buildIndex: number) => boolean,
): Site[] {
  const getMember = (site: Site): string | undefined => (isCall(site) ? site.member : undefined);
  const groups = new Map<string, { best: Site; others: Site[] }[]>();
  for (const site of instructions) {
    const key = `${getStableKey(site)} ${site.ordinal} ${site.indirection === "library"}`;
    const member = getMember(site);
    const group = groups
      .get(key)
      ?.find(({ best }) => member === undefined || (getMember(best) ?? member) === member);
    if (!group) addToGroup(groups, key, { best: site, others: [] });
    else if (!isDuplicateBuild(site.copies[0].buildIndex)) {
      const isBetter = getCopyRank(site) > getCopyRank(group.best);
      group.others.push(isBetter ? group.best : site);
      if (isBetter) group.best = site;
    }
  }
  const merged: Site[] = [];
  for (const sameKeyGroups of groups.values())
    for (const { best, others } of sameKeyGroups)
      merged.push(
        others.length === 0
          ? best
          : {
              ...best,
              copies: [...best.copies, ...others.flatMap((other) => getCopiesRelativeTo(other, best))],
            },
      );
  return merged;
}

/**
 * Merges the inlined, unrolled and specialized copies of each site. Additional copies in a build for which
 * `isDuplicateBuild` is true are dropped.
 */
export function mergeCopies(
  instructions: Site[],
  isDuplicateBuild: (buildIndex: number) => boolean = () => false,
): Site[] {
  const sitesByLocation = Map.groupBy(
    instructions,
    ({ locationKey, location, copies }) =>
      locationKey ?? (location ? getLocationKey(location) : copies[0].emittedFunction.symbol),
  );
  return [...sitesByLocation.values()].flatMap((group) =>
    group.length === 1 ? group : mergeCopiesAtLocation(group, isDuplicateBuild),
  );
}
