// Selects and rewrites the entries of a baseline for a run whose scope can differ from the baseline's.
import type { Analysis } from "../../model/analysis.ts";
import { matchesFunction } from "../../model/filter.ts";
import { compareText } from "../../model/location.ts";
import type { Baseline, BaselineEntry } from "../../model/schemas/check.ts";
import type { Site } from "../../model/site.ts";
import { createBaselineEntries, formatKey } from "./baseline.ts";
import { classifySites } from "./classify-sites.ts";
import { Fingerprinter, hashSiteSymbol } from "./fingerprint.ts";
import { updateLoopEntries, type LoopModel } from "./loop-entries.ts";
import {
  includesScope,
  isInModules,
  isInScope,
  isWrittenInScope,
  selectCopies,
  type Scope,
  type KeyedSite,
} from "./scope.ts";

function listContainerNames({ sourceFunction, copies }: Site): string[] {
  const containers = copies.flatMap((copy) => (copy.isStatic ? [] : (copy.containers ?? [])));
  const names = new Set(containers.map(({ name }) => name.stable));
  names.delete(sourceFunction.name.stable);
  return [...names];
}

/** Returns a function that computes the optional fields of the baseline entry for a list of sites with one key. */
function createEntryDescriber(
  analysis: Analysis,
  loops: LoopModel | undefined,
): (sites: Site[]) => Partial<BaselineEntry> {
  const fingerprinter = new Fingerprinter(analysis);
  return (sites) => {
    const containers = Map.groupBy(sites.flatMap(listContainerNames).sort(compareText), (name) => name);
    const inlinedInto = Object.fromEntries([...containers].map(([name, { length }]) => [name, length]));
    const functions = [...Map.groupBy(sites, hashSiteSymbol)]
      .sort(([a], [b]) => compareText(a, b))
      .map(([symbol, group]) => ({ symbol, count: group.length, ...fingerprinter.getFingerprint(group) }));
    const bodies = [...new Set(functions.flatMap(({ body }) => body ?? []))].sort();
    return {
      ...(containers.size > 0 && { inlinedInto }),
      ...(bodies.length > 0 && { bodies }),
      functions,
      ...loops?.describeCallers(sites),
    };
  };
}

/** Returns the `sites` that a baseline without `coversInlining` would lack even if the code were unchanged. */
export function findUnrecordedSites(
  sites: KeyedSite[],
  { coversInlining, scope, sites: entries }: Baseline,
): KeyedSite[] {
  if (coversInlining) return [];
  const sitesByKey = Map.groupBy(sites, formatKey);
  const recordedCounts = new Map(entries.map((entry) => [formatKey(entry), entry.count]));
  const removedCalls = entries.filter(
    (entry) => entry.kind === "unspecialized" && !sitesByKey.has(formatKey(entry)),
  );
  return sites.filter((keyedSite) => {
    const [{ site }, key] = [keyedSite, formatKey(keyedSite)];
    if (site.isRelocated) return (sitesByKey.get(key)?.length ?? 0) > (recordedCounts.get(key) ?? 0);
    if (!isWrittenInScope(site, scope)) return selectCopies(site, scope).length > 0;
    if (!site.imported || site.imported.isInLegacyBaseline) return false;
    // A site that replaces a recorded `unspecialized` call of the imported function is new, and so is checked.
    const { stable } = site.sourceFunction.name;
    const containerNames = listContainerNames(site);
    return !removedCalls.some(
      ({ function: caller, callee }) =>
        callee === stable || (caller === stable && containerNames.includes(callee)),
    );
  });
}

/** Returns the number of sites of `entry` that are in `scope`. `recorded` is the baseline's scope. */
function countInScope(entry: BaselineEntry, scope: Scope, recorded: Scope): number {
  if (!scope.kinds.includes(entry.kind) || !isInModules(entry, scope)) return 0;
  const hasSameFunctions = scope.functions.join("\0") === recorded.functions.join("\0");
  if (hasSameFunctions || matchesFunction(entry.function, scope)) return entry.count;
  const counts = Object.entries(entry.inlinedInto ?? {}).filter(([name]) => matchesFunction(name, scope));
  return Math.min(
    entry.count,
    counts.reduce((sum, [, count]) => sum + count, 0),
  );
}

/** Returns the entries of `baseline` with the counts that `scope` selects. `sites` are the current sites in `scope`. */
export function selectEntries(baseline: Baseline, scope: Scope, sites: KeyedSite[]): BaselineEntry[] {
  const sitesByKey = Map.groupBy(sites, formatKey);
  const countCurrent = (entry: BaselineEntry): number => sitesByKey.get(formatKey(entry))?.length ?? 0;
  const selected = baseline.sites.map((entry) => {
    const count = countInScope(entry, scope, baseline.scope);
    // Without `coversInlining`, only the current build shows where the entry's sites are inlined.
    const inferredCount = baseline.coversInlining ? 0 : Math.min(entry.count, countCurrent(entry));
    return { ...entry, count: Math.max(count, inferredCount) };
  });
  const entriesByKey = new Map(selected.map((entry) => [formatKey(entry), entry]));
  const isNarrower = !includesScope({ ...scope, kinds: baseline.scope.kinds }, baseline.scope);
  for (const entry of isNarrower ? (baseline.importedSites ?? []) : []) {
    const localEntry = entriesByKey.get(formatKey(entry));
    const excessCount = Math.max(0, countCurrent(entry) - (localEntry?.count ?? 0));
    const count = Math.min(excessCount, countInScope(entry, scope, baseline.scope));
    if (localEntry) localEntry.count += count;
    else selected.push({ ...entry, count });
  }
  return selected.filter(({ count }) => count > 0);
}

interface UpdateInput {
  analysis: Analysis;
  recorded: Baseline | undefined;
  /** The filters of this run. */
  scope: Scope;
  /** The filters that the updated baseline records. */
  stored: Scope;
  /** Undefined if the baseline is not to cover loops. */
  loops: LoopModel | undefined;
  isByModule: boolean;
}

/** Replaces the entries that `scope` selects, adds those that `stored` newly covers, and keeps all others. */
export function updateEntries({
  analysis,
  recorded,
  scope,
  stored,
  loops,
  isByModule,
}: UpdateInput): Pick<Baseline, "coversInlining" | "sites" | "importedSites" | "loops"> {
  const { checked, accepted, getExemption } = classifySites(analysis, stored, isByModule, loops?.index);
  const imported = accepted.filter(({ site }) => getExemption(site) === "counted-elsewhere");
  const recordedScope = recorded?.scope ?? scope;
  const describeSites = createEntryDescriber(analysis, loops);
  function replaceEntries(entries: BaselineEntry[], sites: KeyedSite[]): BaselineEntry[] {
    const coveredSites = sites.filter((site) => isInScope(site, stored));
    const replacedKeys = new Set(
      [
        ...entries.filter((entry) => countInScope(entry, scope, recordedScope) > 0),
        ...coveredSites.filter((site) => isInScope(site, scope) || !isInScope(site, recordedScope)),
      ].map(formatKey),
    );
    return createBaselineEntries(
      entries.filter((entry) => !replacedKeys.has(formatKey(entry))),
      coveredSites.filter((site) => replacedKeys.has(formatKey(site))),
      describeSites,
    );
  }
  const importedSites = replaceEntries(recorded?.importedSites ?? [], imported);
  return {
    coversInlining: recorded?.coversInlining === true || includesScope(scope, stored),
    sites: replaceEntries(recorded?.sites ?? [], checked),
    ...(importedSites.length > 0 && { importedSites }),
    loops:
      loops &&
      updateLoopEntries({ loops: recorded?.loops ?? [], scope: recordedScope }, loops.entries, scope, stored),
  };
}
