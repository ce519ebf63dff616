import { addToGroup } from "../../base/grouping.ts";
import type { Analysis } from "../../model/analysis.ts";
import { getOutermostName, type Name } from "../../model/name.ts";
import type { CountChange, SiteMove } from "../../model/results.ts";
import { parseDisplayName, parseCastTarget } from "../../model/saved-report.ts";
import type { BaselineEntry } from "../../model/schemas/check.ts";
import { isCall, isCast, type Site } from "../../model/site.ts";
import { getCalleeKey, formatKey } from "./baseline.ts";
import type { DetailedChange, FunctionMatcher, Gain, Loss } from "./changes.ts";
import { hashSiteSymbol, hashSymbol, isEditedFunction, isSubsequenceOrSupersequence } from "./fingerprint.ts";
import type { LoopReach } from "./loop-reach.ts";
import type { Key } from "./scope.ts";

/**
 * The maximum length of the call chain from the function that lost a site to the helper that gained it. Every
 * intermediate function must be new.
 */
const MAX_HELPER_DEPTH = 4;

/** Returns a key that a declaration shares with its accessors, closures and local functions. */
function getDeclarationKey(name: Name): string {
  const { owner, base, labels = "" } = getOutermostName(name);
  return `${owner}.${base}(${base === "subscript" ? "" : labels})`;
}

const getMemberKey = ({ owner, base }: Pick<Name, "owner" | "base">): string => `${owner}.${base}`;
const splitWords = (text: string): string[] => text.match(/[\p{L}\p{N}_]+/gu) ?? [];

/** Whether the labels of `first` and `second` differ only by added parameters, or only by removed parameters. */
function hasCompatibleLabels(first: Name, second: Name): boolean {
  const listLabels = ({ labels = "" }: Name): string[] => labels.split(":").slice(0, -1);
  return isSubsequenceOrSupersequence(listLabels(first), listLabels(second));
}

const countParameters = ({ labels = "" }: Name): number => labels.split(":").length - 1;

/** The known parts of the accepted version. A baseline file provides only some of its functions, and no sites or types. */
type BaselineCode = Pick<Analysis, "listFunctions" | "sites" | "listTypes" | "getCallGraph">;

/**
 * Returns the call graph of `code` with declaration keys for nodes, because the symbols of two versions can differ.
 * A call through a table leads to every declaration of the member's name.
 */
function mapCalleesByDeclaration(code: BaselineCode): Map<string, string[]> {
  const callees = new Map<string, string[]>();
  const namesByMember = Map.groupBy(code.listFunctions(), getMemberKey);
  for (const unit of code.getCallGraph?.().units ?? [])
    for (const { sourceCaller, callee } of unit.edges) {
      const caller = unit.findUserFunction(sourceCaller);
      if (!caller) continue;
      const names =
        typeof callee === "string"
          ? [unit.findUserFunction(callee)?.name]
          : namesByMember.get(getMemberKey({ owner: callee.owner, base: callee.name }));
      for (const name of names ?? [])
        if (name) addToGroup(callees, getDeclarationKey(caller.name), getDeclarationKey(name));
    }
  return callees;
}

/**
 * Whether the function `callerSymbol` calls or inlines its overload `calleeSymbol`, among `sites`.
 * Both symbols are hashes, and `declaration` is the key that the two functions share.
 */
function hasOverloadCall(
  sites: Site[],
  declaration: string,
  callerSymbol: string | undefined,
  calleeSymbol: string | undefined,
): boolean {
  return sites.some((site) => {
    if (getDeclarationKey(site.sourceFunction.name) !== declaration) return false;
    const isInCaller = [
      site.sourceFunction,
      ...site.copies.flatMap(({ containers = [] }) => containers),
    ].some((fn) => hashSymbol(fn, site.location?.file) === callerSymbol);
    const isOverloadCall =
      isCall(site) && site.kind === "static" && getDeclarationKey(site.callee) === declaration;
    return isInCaller && (isOverloadCall || hashSiteSymbol(site) === calleeSymbol);
  });
}

/** Decides whether a gained site is a site that the accepted version had under another key. */
class MoveDetector {
  private readonly declarationsByModule = new Map<string | null, Set<string>>();
  private readonly baselineDeclarations: Set<string>;
  private readonly members: Set<string>;
  private readonly typeWords: Set<string>;
  private readonly baselineTypeWords: Set<string> | undefined;
  private readonly usedTypeWords: Set<string>;
  private readonly calls: Map<string, string[]>;
  private readonly baselineCalls: Map<string, string[]>;
  private readonly helpers = new Map<string, Set<string>>();
  private readonly baselineBodies: Map<string, string[] | undefined>;
  private readonly matcher: FunctionMatcher;
  private readonly baselineSites: Site[];
  private readonly baselineNames: Set<string>;
  /** The current functions by stable name. Needed because a C++ name cannot be fully parsed from a baseline's text. */
  private readonly currentNames: Map<string, Name>;
  private readonly analysis: Analysis;
  /** The recorded callers of each entry, as declaration keys. Undefined for a baseline without `loops`. */
  private readonly baselineCallers: Map<string, string[]> | undefined;

  constructor(
    analysis: Analysis,
    baseline: BaselineCode,
    entries: BaselineEntry[],
    matcher: FunctionMatcher,
    reach: LoopReach | undefined,
  ) {
    const listCallers = ({ callers = [] }: BaselineEntry): string[] =>
      callers.map((name) => getDeclarationKey(parseDisplayName(name)));
    this.baselineCallers = reach
      ? new Map(entries.map((entry) => [formatKey(entry), listCallers(entry)]))
      : undefined;
    this.analysis = analysis;
    this.baselineBodies = new Map(entries.map((entry) => [formatKey(entry), entry.bodies]));
    this.matcher = matcher;
    this.baselineSites = baseline.sites;
    this.baselineNames = new Set(baseline.listFunctions().map(({ stable }) => stable));
    this.currentNames = new Map(analysis.listFunctions().map((name) => [name.stable, name]));
    this.baselineDeclarations = new Set(
      baseline.listFunctions().map((name) => getDeclarationKey(this.currentNames.get(name.stable) ?? name)),
    );
    this.members = new Set(analysis.listFunctions().map(getMemberKey));
    this.typeWords = new Set(analysis.listTypes?.().flatMap(splitWords));
    this.baselineTypeWords = baseline.listTypes && new Set(baseline.listTypes().flatMap(splitWords));
    this.usedTypeWords = new Set(analysis.sites.filter(isCast).flatMap(({ to }) => splitWords(to)));
    this.calls = mapCalleesByDeclaration(analysis);
    // These include the calls through thunks and library code, such as that of a function passed to `map`.
    const getKey = (name: string): string =>
      getDeclarationKey(this.currentNames.get(name) ?? parseDisplayName(name));
    for (const [callee, calls] of reach?.callers ?? [])
      for (const { caller } of calls) addToGroup(this.calls, getKey(caller.name), getKey(callee.name));
    this.baselineCalls = mapCalleesByDeclaration(baseline);
  }

  /**
   * Whether the function of `gain` is the function of `loss` (possibly renamed), a helper that it calls, or its former
   * caller.
   */
  isFunctionRelated(loss: Key & Loss, gain: Key & Gain, site: Site): boolean {
    const from = getOutermostName(this.currentNames.get(loss.function) ?? parseDisplayName(loss.function));
    const to = getOutermostName(site.sourceFunction.name);
    const [previous, current] = [getDeclarationKey(from), getDeclarationKey(to)];
    const isSameModule = loss.module === gain.module;
    if (previous !== current && this.isFormerCaller(loss, site)) return true;
    if (this.getDeclarations(loss.module).has(previous)) {
      if (!isSameModule || previous !== current) return this.findHelpers(previous).has(current);
      return this.isSameOverload(loss, gain, site) || this.isMovedBetweenOverloads(loss, site);
    }
    // `previous` was a helper, and its body was moved into its caller `current`.
    if (previous !== current && this.baselineCalls.get(current)?.includes(previous)) return true;
    const hasSameBody = this.hasSameBody(loss, gain);
    if (previous === current)
      return isSameModule ? this.isSameOverload(loss, gain, site) : (hasSameBody ?? true);
    if (this.baselineDeclarations.has(current)) return false;
    if (this.isReplacement(loss, gain, current)) return true;
    const hasSameOwner = isSameModule && to.owner === from.owner;
    const hasSameBase = to.base === from.base;
    if (hasSameOwner && hasSameBase && hasCompatibleLabels(from, to))
      return (
        isEditedFunction(loss.getFingerprint(), this.matcher.fingerprinter.getFingerprint(gain.sites)) ?? true
      );
    if (hasSameBody !== undefined) return hasSameBody && (hasSameOwner || hasSameBase);
    // With no body to compare, the rest of the declaration must be unchanged.
    if (countParameters(from) !== countParameters(to) && to.labels !== undefined) return false;
    return hasSameOwner || (hasSameBase && !this.typeWords.has(splitWords(from.owner).at(-1) ?? ""));
  }

  /** Whether the function of `site` called the function of `loss` in the accepted version. */
  isFormerCaller(loss: Key, site: Site): boolean {
    const callers = this.baselineCallers?.get(formatKey(loss));
    return callers?.includes(getDeclarationKey(site.sourceFunction.name)) ?? false;
  }

  /**
   * Whether the new function `current` has the structure of the deleted function of `loss`, or one of its callers.
   * The comparison of loops decides whether the site now runs more often.
   */
  private isReplacement(loss: Key & Loss, gain: Gain, current: string): boolean {
    const callers = this.baselineCallers?.get(formatKey(loss));
    if (!callers) return false;
    const { shape } = loss.getFingerprint();
    return (
      (shape !== undefined && shape === this.matcher.fingerprinter.getFingerprint(gain.sites).shape) ||
      callers.some((caller) => this.findHelpers(caller).has(current))
    );
  }

  /** Whether `loss` and `gain`, which have one declaration key, belong to the same overload. */
  private isSameOverload(loss: Key & Loss, gain: Key & Gain, site: Site): boolean {
    // The name of a C++ function includes its parameter types, so it identifies the overload.
    const isOtherCxxOverload =
      loss.symbol !== undefined &&
      site.sourceFunction.symbol.startsWith("_Z") &&
      loss.function !== gain.function &&
      (this.currentNames.has(loss.function) || this.baselineNames.has(gain.function));
    return !isOtherCxxOverload && this.matcher.isSameFunction(loss, gain);
  }

  /** Whether the function of `site` is a helper of the overload that has `loss`, or has replaced that helper. */
  private isMovedBetweenOverloads(loss: Loss, site: Site): boolean {
    const [declaration, gainSymbol] = [getDeclarationKey(site.sourceFunction.name), hashSiteSymbol(site)];
    if (hasOverloadCall(this.analysis.sites, declaration, loss.symbol, gainSymbol)) return true;
    const signature = loss.getFingerprint().declaration?.signature;
    const overloads = this.matcher.fingerprinter.getFingerprint([site]).declaration?.overloads;
    const isDeleted = signature !== undefined && !overloads?.includes(signature);
    return isDeleted && hasOverloadCall(this.baselineSites, declaration, gainSymbol, loss.symbol);
  }

  /** Whether the functions of `loss` and `gain` have equal body hashes. Returns undefined if either source is unknown. */
  private hasSameBody(loss: Key & Loss, gain: Gain): boolean | undefined {
    const { body } = this.matcher.fingerprinter.getFingerprint(gain.sites);
    if (body === undefined) return undefined;
    const previousBody = loss.getFingerprint().body;
    return previousBody === undefined
      ? this.baselineBodies.get(formatKey(loss))?.includes(body)
      : previousBody === body;
  }

  /** Whether `loss` and `gain` have the same callee, cast target or boxed type, allowing for a rename. */
  isSameSubject(loss: Key, gain: Key, site: Site): boolean {
    if (getCalleeKey(loss) === getCalleeKey(gain)) return true;
    if (isCast(site) || (site.category === "overhead" && site.kind !== "unspecialized")) {
      // Only the target types are compared: the cost of a cast of one kind does not depend on the value's declared
      // type.
      const [previousWords = [], currentWords = []] = [loss, gain].map(({ callee }) =>
        splitWords(parseCastTarget(callee)),
      );
      const isSameWord = (word: string, index: number): boolean =>
        word === previousWords[index] || this.isRenamedType(previousWords[index] ?? "", word);
      return (
        previousWords.length === currentWords.length &&
        currentWords.every(isSameWord) &&
        gain.callee !== "AnyHashable"
      );
    }
    // When a generic function becomes inlinable, its unspecialized calls appear in the caller. They were unspecialized
    // before too.
    if (site.kind === "unspecialized" && site.indirection === "library") return true;
    const [previous, current] = [parseDisplayName(loss.callee), isCall(site) ? site.callee : site.subject];
    if (this.baselineCallers && this.isRedeclaredMember(previous, current)) return true;
    return (
      !this.members.has(getMemberKey(previous)) &&
      this.members.has(getMemberKey(current)) &&
      (previous.owner === current.owner || previous.base === current.base) &&
      previous.accessor === current.accessor
    );
  }

  /** Whether a method became a property or the reverse, or a member was renamed together with its type. */
  private isRedeclaredMember(previous: Name, current: Name): boolean {
    const isRead = ({ accessor = "getter" }: Name): boolean => accessor === "getter";
    if (previous.accessor !== current.accessor && !(isRead(previous) && isRead(current))) return false;
    if (getMemberKey(previous) === getMemberKey(current)) return true;
    if (this.members.has(getMemberKey(previous)) || !this.members.has(getMemberKey(current))) return false;
    const [previousType = "", currentType = ""] = [previous, current].map(({ owner }) =>
      splitWords(owner).at(-1),
    );
    return previous.owner === current.owner || this.isRenamedType(previousType, currentType);
  }

  /**
   * Whether the type `previous` was renamed to `current`. A type of another module is also undeclared in this build,
   * so `previous` must have been declared in the accepted version. That is assumed for a baseline file, which lists no
   * types.
   */
  private isRenamedType(previous: string, current: string): boolean {
    if (this.typeWords.has(previous) || this.usedTypeWords.has(previous) || !this.typeWords.has(current))
      return false;
    return this.baselineTypeWords?.has(previous) ?? true;
  }

  private getDeclarations(module: string | null): Set<string> {
    return this.declarationsByModule.getOrInsertComputed(
      module,
      () => new Set(this.analysis.listFunctions(module).map(getDeclarationKey)),
    );
  }

  private findHelpers(caller: string): Set<string> {
    return this.helpers.getOrInsertComputed(caller, () => {
      const reachable = new Set<string>();
      let callers = [caller];
      for (let depth = 0; depth < MAX_HELPER_DEPTH; depth++) {
        const callees = [
          ...new Set(callers.flatMap((declaration) => this.calls.get(declaration) ?? [])),
        ].filter((declaration) => !reachable.has(declaration));
        for (const declaration of callees) reachable.add(declaration);
        callers = callees.filter((declaration) => !this.baselineDeclarations.has(declaration));
      }
      return reachable;
    });
  }
}

/**
 * Pairs gains with the losses that they can have moved from. Returns the pairs as `moved`, and the unpaired counts as
 * `changes`. `reach` describes the current version, and is undefined if the accepted one has no `loops`.
 */
export function extractMoves(
  changes: DetailedChange[],
  analysis: Analysis,
  baseline: BaselineCode,
  entries: BaselineEntry[],
  matcher: FunctionMatcher,
  reach: LoopReach | undefined,
): { moved: SiteMove[]; changes: CountChange[] } {
  const remainingChanges = changes.map((change) => ({
    ...change,
    gains: change.gains.map((gain) => ({ ...gain })),
    losses: change.losses.map((loss) => ({ ...loss, total: loss.count })),
  }));
  const losses = Map.groupBy(
    remainingChanges.filter(({ before, after }) => after < before),
    ({ kind }) => kind,
  );
  const gains = remainingChanges.filter(({ kind, before, after }) => after > before && losses.has(kind));
  if (gains.length === 0) return { moved: [], changes };
  const detector = new MoveDetector(analysis, baseline, entries, matcher, reach);
  const pickKey = ({ module, function: name, kind, callee }: Key): Key => ({
    module,
    function: name,
    kind,
    callee,
  });
  /** Pairs the functions of `gain` with those of `loss`, and returns the number of sites that moved. */
  function pairFunctions(loss: (typeof remainingChanges)[number], gain: DetailedChange): number {
    let movedCount = 0;
    for (const functionGain of gain.gains)
      for (const functionLoss of loss.losses) {
        const [site] = functionGain.sites;
        // A function that is inlined by hand leaves a copy of its sites in each caller.
        const isInlined = site && loss.after === 0 && detector.isFormerCaller(loss, site);
        const count = Math.min(functionGain.count, isInlined ? functionLoss.total : functionLoss.count);
        if (!site || count === 0 || !detector.isSameSubject(loss, gain, site)) continue;
        if (
          !detector.isFunctionRelated(
            { ...pickKey(loss), ...functionLoss },
            { ...pickKey(gain), ...functionGain },
            site,
          )
        )
          continue;
        functionGain.count -= count;
        functionLoss.count = Math.max(0, functionLoss.count - count);
        movedCount += count;
      }
    return movedCount;
  }
  const moved: SiteMove[] = [];
  // The first pass pairs only equal callees, so that a gain with a renamed callee cannot consume the loss of an exact
  // match.
  for (const requiresSameCallee of [true, false]) {
    for (const gain of gains) {
      const { sites } = gain;
      for (const loss of losses.get(gain.kind) ?? []) {
        if (requiresSameCallee !== (getCalleeKey(loss) === getCalleeKey(gain))) continue;
        const count = pairFunctions(loss, gain);
        if (count === 0) continue;
        gain.before += count;
        loss.before = Math.max(loss.after, loss.before - count);
        moved.push({ ...pickKey(gain), from: pickKey(loss), count, sites });
      }
    }
  }
  return { moved, changes: remainingChanges.filter(({ before, after }) => before !== after) };
}
