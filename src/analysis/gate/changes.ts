// Compares the current sites with the accepted counts, for each baseline key and for each function within a key.
import type { Analysis } from "../../model/analysis.ts";
import type { FunctionInfo } from "../../model/name.ts";
import type { CountChange } from "../../model/results.ts";
import type { BaselineEntry, FunctionFingerprint } from "../../model/schemas/check.ts";
import type { Site } from "../../model/site.ts";
import { createBaselineEntries, sortByKey, formatKey } from "./baseline.ts";
import { Fingerprinter, hashSiteSymbol, isEditedFunction } from "./fingerprint.ts";
import type { Key, KeyedSite } from "./scope.ts";

/** A number of sites with one key that one function had, or has lost. */
export interface Loss {
  /** The result of `hashSymbol`. Undefined if the baseline does not record which function had the sites. */
  symbol: string | undefined;
  count: number;
  getFingerprint: () => FunctionFingerprint;
}

/** A number of sites with one key that one function has gained. */
export interface Gain {
  count: number;
  /** All of the function's sites with that key, including those that it had before. */
  sites: Site[];
}

/** A change, divided among the functions that share its key. Either `gains` or `losses` is empty. */
export interface DetailedChange extends CountChange {
  gains: Gain[];
  losses: Loss[];
}

/** Returns the functions that had the sites of `entry`, each with its accepted count. */
export type FunctionLister = (entry: BaselineEntry) => Loss[];

export const listRecordedFunctions: FunctionLister = ({ functions = [] }) =>
  functions.map(({ symbol, count, ...fingerprint }) => ({
    symbol,
    count,
    getFingerprint: () => fingerprint,
  }));

/** Creates the `FunctionLister` for `--against`. `sites` are the checked sites of `analysis`, the commit's build. */
export function createFunctionLister(analysis: Analysis, sites: KeyedSite[]): FunctionLister {
  const fingerprinter = new Fingerprinter(analysis);
  const sitesByKey = Map.groupBy(sites, formatKey);
  return (entry) => {
    const entrySites = (sitesByKey.get(formatKey(entry)) ?? []).map(({ site }) => site);
    return [...Map.groupBy(entrySites, hashSiteSymbol)].map(([symbol, functionSites]) => ({
      symbol,
      count: functionSites.length,
      getFingerprint: () => fingerprinter.getFingerprint(functionSites),
    }));
  };
}

const sumCounts = (items: { count: number }[]): number => items.reduce((sum, { count }) => sum + count, 0);

/** Subtracts at most `total` from the counts of `losses`, in order. Returns the amount that remains to subtract. */
function subtractCounts(losses: Loss[], total: number): number {
  let remainder = total;
  for (const loss of losses) {
    const count = Math.min(loss.count, remainder);
    loss.count -= count;
    remainder -= count;
  }
  return remainder;
}

/** Whether `fn` is a declared function, and not a closure, thunk or specialization with a symbol of its own. */
const isDeclaredFunction = ({ name }: FunctionInfo): boolean =>
  !name.kind && !name.enclosing && !name.isThunk && !name.isSpecialized;

/** Matches functions of the accepted version with those of the current build. */
export class FunctionMatcher {
  readonly fingerprinter: Fingerprinter;
  private readonly analysis: Analysis;
  private declaredSymbols: Set<string> | undefined;

  constructor(analysis: Analysis) {
    this.analysis = analysis;
    this.fingerprinter = new Fingerprinter(analysis);
  }

  /** Whether `loss` and `gain`, whose functions have the same name, belong to one function. */
  isSameFunction(loss: Loss, { sites }: Gain): boolean {
    const [site] = sites;
    if (!site || loss.symbol === undefined || loss.symbol === hashSiteSymbol(site)) return true;
    const isEdited = isEditedFunction(loss.getFingerprint(), this.fingerprinter.getFingerprint(sites));
    if (isEdited !== undefined) return isEdited;
    // Without Swift source, two functions are known to be distinct only if the current build has both.
    this.declaredSymbols ??= new Set(
      this.analysis.sites
        .filter(({ sourceFunction }) => isDeclaredFunction(sourceFunction))
        .map(hashSiteSymbol),
    );
    // The accessors of one property have different symbols.
    const isAccessor = site.sourceFunction.name.accessor !== undefined;
    return isAccessor || !isDeclaredFunction(site.sourceFunction) || !this.declaredSymbols.has(loss.symbol);
  }
}

/** Returns the gains and losses of the functions that share the key of `entry`. `sites` are the key's current sites. */
function compareFunctionCounts(
  entry: BaselineEntry | undefined,
  sites: Site[],
  listFunctions: FunctionLister,
  matcher: FunctionMatcher,
): Pick<DetailedChange, "gains" | "losses"> {
  const losses = entry ? listFunctions(entry) : [];
  const groups = entry && losses.length === 0 ? [sites] : [...Map.groupBy(sites, hashSiteSymbol).values()];
  const gains = groups.map((group): Gain => ({ count: group.length, sites: group }));
  const surplus = sumCounts(losses) - (entry?.count ?? 0);
  if (surplus < 0) losses.push({ symbol: undefined, count: -surplus, getFingerprint: () => ({}) });
  function cancelPairs(isMatch: (loss: Loss, gain: Gain) => boolean): void {
    for (const gain of gains)
      for (const loss of losses) {
        const count = Math.min(gain.count, loss.count);
        if (count === 0 || !isMatch(loss, gain)) continue;
        gain.count -= count;
        loss.count -= count;
      }
  }
  // Equal symbols are paired first, because that needs no source.
  cancelPairs(({ symbol }, { sites: [site] }) => site !== undefined && symbol === hashSiteSymbol(site));
  cancelPairs((loss, gain) => matcher.isSameFunction(loss, gain));
  // A filter can reduce `entry.count` below the sum of the functions' counts. The surplus is taken from the
  // losses first, and then from the paired sites, which become gains.
  let remainder = subtractCounts(losses, Math.max(0, surplus));
  for (const gain of gains) {
    const count = Math.min(remainder, gain.sites.length - gain.count);
    gain.count += count;
    remainder -= count;
  }
  return { gains, losses };
}

interface ChangeInput {
  entries: BaselineEntry[];
  listFunctions: FunctionLister;
  /** The current sites that are checked. */
  sites: KeyedSite[];
  /** The current sites that are allowed or exempt. A site that became one of these is not an improvement. */
  accepted: KeyedSite[];
  matcher: FunctionMatcher;
}

/** Returns one change for each key with a gain, and one for each key with a loss. */
export function findChanges({
  entries,
  listFunctions,
  sites,
  accepted,
  matcher,
}: ChangeInput): DetailedChange[] {
  const entriesByKey = Map.groupBy(entries, formatKey);
  const sitesByKey = Map.groupBy(sites, formatKey);
  const acceptedByKey = Map.groupBy(accepted, formatKey);
  const keys = new Map(
    [...entries, ...createBaselineEntries([], sites)].map((entry) => [formatKey(entry), entry]),
  );
  const changes = [...keys].flatMap(([keyText, { module, function: name, kind, callee }]) => {
    const key: Key = { module, function: name, kind, callee };
    const currentSites = (sitesByKey.get(keyText) ?? []).map(({ site }) => site);
    // A git merge can leave two entries with one key.
    const [entry] = (entriesByKey.get(keyText) ?? []).toSorted((a, b) => b.count - a.count);
    const difference = compareFunctionCounts(entry, currentSites, listFunctions, matcher);
    subtractCounts(difference.losses, acceptedByKey.get(keyText)?.length ?? 0);
    const gains = difference.gains.filter(({ count }) => count > 0);
    const losses = difference.losses.filter(({ count }) => count > 0);
    // If one function gained and another lost, each change lists only the sites on its side.
    const gainSites = losses.length > 0 ? gains.flatMap((gain) => gain.sites) : currentSites;
    const lossSites = currentSites.filter((site) => gains.length === 0 || !gainSites.includes(site));
    const createChange = (changeSites: Site[], netGain: number): CountChange => ({
      ...key,
      before: changeSites.length - netGain,
      after: changeSites.length,
      sites: changeSites,
    });
    return [
      { ...createChange(gainSites, sumCounts(gains)), gains, losses: [] },
      { ...createChange(lossSites, -sumCounts(losses)), gains: [], losses },
    ].filter(({ before, after }) => before !== after);
  });
  return sortByKey(changes);
}
