// Attributes one sample to the sites that caused it, if any.
import { canResolveTo, type Name } from "../model/name.ts";
import type { CastWork, FrameCategory } from "../model/profile.ts";
import { isCall, isCast, isOverhead, type Site } from "../model/site.ts";
import { listCallers } from "./call-chains.ts";
import { selectNearbySites, type SampledCall } from "./nearby-sites.ts";
import { getWorkCategory, type WorkCategory } from "./time-categories.ts";
import { getSampleCastWork } from "./cast-work.ts";
import { findGenericEntry, type GenericEntry } from "./generic-functions.ts";
import type { ResolvedFrame } from "./frame-resolver.ts";
import { attributeToRuntime, type RuntimeAttribution } from "./runtime-time.ts";

export interface Attribution extends RuntimeAttribution {
  /** The attributed sites. There are several if the sample cannot distinguish them. */
  sites: Site[];
  /** The unspecialized call sites that entered the generic code containing the sample. */
  entrySites: Site[];
  genericEntry: GenericEntry | undefined;
  /** What the sample shows, if `sites` are casts. */
  castWork: CastWork | undefined;
  /** The user functions that led to `sites`, innermost first. */
  callers: ResolvedFrame[];
  workCategory: WorkCategory;
  /** Whether the stack has the deinitializer of a class. */
  isInDeinit: boolean;
  /**
   * For a stack with no user frame, the library code at which it ends: the frame ID of a call instruction, or the
   * name of a function.
   */
  stackEnds: (number | string)[];
  /** Whether the sample is dispatch overhead, even if `sites` is empty. */
  isDispatch: boolean;
  /** The innermost frame in user code. `callee` is the frame that it calls. */
  caller: ResolvedFrame | undefined;
  callee: ResolvedFrame | undefined;
  /** Whether the sample is in a user's generic function itself, where a specialization might do the same work. */
  isInGenericBody: boolean;
  /** Whether the sample is attributed to a call because its callee runs unspecialized. */
  isInCallee: boolean;
  /**
   * Whether the outermost frame is generic code. An unwinder often loses the callers of a function that is about
   * to return.
   */
  isTruncated: boolean;
}

/** The combined category of all the callees of a frame, or `nothing` for the leaf frame. */
type CalleeCategory = FrameCategory | "nothing";
/** `construct` is an overhead that the runtime implements, such as a key path. */
type SiteKind = "call" | "cast" | "unspecialized" | "box" | "construct";

/** The kinds of site that can cause each callee category, most likely first. */
const SITE_KINDS_BY_CATEGORY: Record<CalleeCategory, SiteKind[]> = {
  cast: ["cast", "construct"],
  lookup: ["cast", "construct", "box", "unspecialized", "call"],
  thunk: ["construct", "call", "unspecialized", "cast", "box"],
  copy: ["cast", "construct", "box", "unspecialized", "call"],
  generic: ["construct", "unspecialized", "call", "cast", "box"],
  unnamed: ["call", "unspecialized", "cast", "box", "construct"],
  nothing: ["construct", "call", "cast", "unspecialized", "box"],
  allocation: ["box", "construct"],
  memory: [],
  own: [],
};

function getSiteKind({ category, kind }: Site): SiteKind {
  if (category !== "overhead") return category;
  return kind === "unspecialized" || kind === "box" ? kind : "construct";
}

const isDispatch = (calleeCategory: CalleeCategory): boolean =>
  calleeCategory === "cast" ||
  calleeCategory === "lookup" ||
  calleeCategory === "thunk" ||
  calleeCategory === "generic";

function listCandidateSites(
  { sites, emittedSites, category, frame }: ResolvedFrame,
  calleeCategory: CalleeCategory,
): Site[] {
  if (isDispatch(calleeCategory) || calleeCategory === "copy")
    return emittedSites.length > 0 ? emittedSites : sites;
  // Without a column, a leaf sample may be any other work on its line, so it is attributed only in a generic
  // function.
  const candidates =
    frame.column > 0 ? emittedSites : calleeCategory === "nothing" && category !== "generic" ? [] : sites;
  // Reference counting also ends in stripped code, and the only calls that reach such code are witness calls.
  return candidates.filter(
    (site) => calleeCategory !== "unnamed" || !isCall(site) || site.kind === "witness",
  );
}

function selectSites(
  call: SampledCall,
  calleeCategory: CalleeCategory,
  callee: ResolvedFrame | undefined,
): Site[] {
  const candidates = listCandidateSites(call.frame, calleeCategory);
  const siteKind = SITE_KINDS_BY_CATEGORY[calleeCategory].find((kind) =>
    candidates.some((site) => getSiteKind(site) === kind),
  );
  const exactSites = candidates.filter((site) => getSiteKind(site) === siteKind);
  const sitesOfKind = selectNearbySites(call, exactSites);
  const name = callee?.name;
  if (!name || sitesOfKind.length < 2) return sitesOfKind;
  const getCalleeName = (site: Site): Name | undefined =>
    isCall(site) ? site.callee : isOverhead(site) ? site.subject : undefined;
  const nameMatches = sitesOfKind.filter((site) => canResolveTo(getCalleeName(site) ?? name, name));
  return (
    [nameMatches.filter((site) => getCalleeName(site)?.owner === name.owner), nameMatches].find(
      ({ length }) => length > 0,
    ) ?? sitesOfKind
  );
}

/** Frame categories that inherit the callee's category if that is dispatch overhead. */
const INHERITING_CATEGORIES: CalleeCategory[] = ["copy", "unnamed", "allocation", "memory"];

/** Matches the names of the public functions that reflection calls to build its result. */
const REFLECTION_CALLEE = /^(?:_|write$|append|init$|description$|debugDescription$)/;

/** Whether `callee`, a frame below reflection, can only have been called by a `description` whose frame is gone. */
const isTailCallee = (callee: ResolvedFrame | undefined): boolean =>
  callee?.name !== undefined &&
  (callee.construct === "reflection" ||
    ![callee.name.base, callee.name.owner].some((name) => REFLECTION_CALLEE.test(name)));

function combineCategories(
  calleeCategory: CalleeCategory,
  { category, frame, location, construct }: ResolvedFrame,
  callee: ResolvedFrame | undefined,
): CalleeCategory {
  if (construct === "reflection" && calleeCategory === "own" && isTailCallee(callee)) return calleeCategory;
  if (category === "cast" || category === "lookup") return category;
  if (calleeCategory === "own") return calleeCategory;
  // Library code that was inlined into a user function makes its calls from the user's line.
  if (frame.inlinedInto && !location && category === "own")
    return isDispatch(calleeCategory) ||
      calleeCategory === "unnamed" ||
      calleeCategory === "copy" ||
      calleeCategory === "allocation"
      ? calleeCategory
      : category;
  return INHERITING_CATEGORIES.includes(category) && isDispatch(calleeCategory) ? calleeCategory : category;
}

/** Returns the attribution of a sample whose `stack` lists the leaf frame first. */
export function attributeSample(stack: readonly ResolvedFrame[]): Attribution {
  const attribution: Attribution = {
    ...attributeToRuntime(stack),
    sites: [],
    entrySites: [],
    genericEntry: findGenericEntry(stack),
    castWork: undefined,
    callers: [],
    workCategory: getWorkCategory(stack),
    isInDeinit: stack.some(({ name }) => name?.base.endsWith("deinit")),
    stackEnds: [],
    isDispatch: false,
    caller: undefined,
    callee: undefined,
    isInGenericBody: false,
    isInCallee: false,
    isTruncated: false,
  };
  let calleeCategory: CalleeCategory = "nothing";
  let callee: ResolvedFrame | undefined;
  let hasCalled = false;
  let firstLibraryIndex = 0;
  for (const [index, frame] of stack.entries()) {
    // A frame whose callee was inlined makes no call, so it has no site to attribute the sample to.
    const isCalling = !(callee?.frame.inlinedInto && callee.location);
    const hasSites = frame.sites.length > 0 || frame.functionSites.length > 0;
    // Library code that was inlined into the user's function has no sites of its own.
    const isInlinedLibraryCode = frame.frame.inlinedInto && !frame.isUserCode;
    const sites =
      hasSites && isCalling && !isInlinedLibraryCode
        ? selectSites(
            {
              frame,
              callees: stack.slice(firstLibraryIndex, index),
              callers: stack.slice(index + 1),
              isCalleeWork: calleeCategory === "own",
            },
            calleeCategory,
            callee,
          )
        : [];
    if (frame.isUserCode && (frame.location || !frame.frame.inlinedInto)) firstLibraryIndex = index + 1;
    if (sites.length > 0 && attribution.sites.length === 0) {
      const isInCallee = calleeCategory === "generic" && hasCalled && sites.every(isCall);
      const castWork = sites.every(isCast) ? getSampleCastWork(stack.slice(0, index)) : undefined;
      const callers = listCallers(stack.slice(index + 1));
      Object.assign(attribution, { sites, callers, isInCallee, castWork, isDispatch: true });
    }
    if (frame.isUserCode && !attribution.caller && (frame.location || !frame.frame.inlinedInto)) {
      const isGeneric = frame.category === "generic" && calleeCategory !== "own";
      Object.assign(attribution, {
        caller: frame,
        callee,
        isInGenericBody: isGeneric && sites.length === 0 && !hasCalled,
      });
      attribution.isDispatch ||= isGeneric || isDispatch(calleeCategory);
    }
    if (sites[0]?.kind === "unspecialized") return { ...attribution, entrySites: sites };
    calleeCategory = combineCategories(calleeCategory, frame, callee);
    hasCalled ||= !frame.frame.inlinedInto && frame.category !== "memory" && frame.category !== "allocation";
    attribution.isDispatch ||=
      !attribution.caller && (calleeCategory === "cast" || calleeCategory === "lookup");
    if (calleeCategory === "own" && attribution.caller) return attribution;
    callee = frame;
  }
  return { ...attribution, isTruncated: calleeCategory === "generic" };
}
