import { existsSync } from "node:fs";
import { SilDispatchError } from "../../base/errors.ts";
import { getPortableTitle } from "../../base/redaction.ts";
import { compareText } from "../../model/location.ts";
import { getOutermostName, type Name } from "../../model/name.ts";
import { parseDisplayName } from "../../model/saved-report.ts";
import { baselineSchema, type Baseline, type BaselineEntry } from "../../model/schemas/check.ts";
import type { Site } from "../../model/site.ts";
import { readDocument } from "../../project/read-document.ts";
import { includesScope, formatScope, type Scope, type Key, type KeyedSite } from "./scope.ts";
/**
 * Returns `callee` without its argument labels, which are known only if the build includes the declaring module or a
 * conformance.
 */
export const getCalleeKey = ({ callee }: Key): string => callee.replace(/\([^()]*\)$/, "");
export const formatKey = (key: Key): string =>
  [key.module ?? "", key.function, key.kind, getCalleeKey(key)].join("\0");

export const sortByKey = <Entry extends Key>(entries: Entry[]): Entry[] =>
  entries.sort((a, b) => compareText(formatKey(a), formatKey(b)));

export async function readBaseline(path: string, isUpdate: boolean): Promise<Baseline | undefined> {
  if (!existsSync(path)) {
    if (isUpdate) return undefined;
    throw new SilDispatchError(
      `There is no baseline at ${path}. Create it by running the same command with --update.`,
    );
  }
  return readDocument(path, baselineSchema, "baseline").catch((error: unknown) => {
    // `path` may be a baseline of a newer version or an unrelated file, so `--update` must not overwrite it.
    if (!(error instanceof SilDispatchError) || !isUpdate) throw error;
    throw new SilDispatchError(
      `${error.message}\nThe file was not modified. To replace it, delete it first.`,
    );
  });
}

/** Returns `retainedEntries` unchanged, plus one entry for each other key of `sites`, sorted by key. */
export function createBaselineEntries(
  retainedEntries: BaselineEntry[],
  sites: KeyedSite[],
  describeSites: (sites: Site[]) => Partial<BaselineEntry> = () => ({}),
): BaselineEntry[] {
  const groups = Map.groupBy(sites, formatKey);
  for (const entry of retainedEntries) groups.delete(formatKey(entry));
  const newEntries = [...groups.values()].flatMap((group) =>
    group.slice(0, 1).map(({ site: _, ...key }) => ({
      ...key,
      count: group.length,
      ...describeSites(group.map(({ site }) => site)),
    })),
  );
  return sortByKey([...retainedEntries, ...newEntries]);
}

/**
 * Returns the names of the `functions` that have no entry but belong to a type that has one. The baseline records them
 * so that an existing function is not mistaken for a renamed one.
 */
export function listSiblingFunctions(entries: BaselineEntry[], functions: Name[]): string[] {
  const names = entries.map((entry) => getOutermostName(parseDisplayName(entry.function)));
  const [owners, listedNames] = [
    new Set(names.map(({ owner }) => owner)),
    new Set(names.map(({ stable }) => stable)),
  ];
  // Accessors, thunks and specializations are omitted, because the optimizer decides whether they are emitted.
  const declaredFunctions = functions.filter(
    ({ owner, accessor, kind, enclosing, isThunk, base }) =>
      owners.has(owner) && !accessor && !kind && !enclosing && !isThunk && !/^\$|deinit$|^__/.test(base),
  );
  return [...new Set(declaredFunctions.map(({ stable }) => stable))]
    .filter((name) => !listedNames.has(name))
    .sort(compareText);
}

/** Whether `names` includes a function or callee of `entries`. `main` is ignored, because every program has one. */
export function isRelated(entries: BaselineEntry[], names: string[]): boolean {
  // Removes generic parameters and accessor suffixes, which a declaration's name lacks, and labels, which a callee may
  // lack.
  const normalizeName = (name: string): string =>
    name.replace(/<[\w, ]*>|\([^()]*\)$|\.(?:[gs]etter|modify)$/g, "");
  const knownNames = new Set(names.map(normalizeName));
  knownNames.delete("main");
  return entries.some(
    (entry) => knownNames.has(normalizeName(entry.function)) || knownNames.has(normalizeName(entry.callee)),
  );
}

/** Returns one note for each setting (compiler, flags, filter) that differs between `recorded` and `current`. */
export function describeSettingMismatches(recorded: Baseline, current: Omit<Baseline, "sites">): string[] {
  const formatFilter = (scope: Scope): string => formatScope(scope) || "no filter";
  const settingPairs: [string, string][] = [
    [recorded.compiler ?? "saved SIL", current.compiler ?? "saved SIL"],
    [getPortableTitle(recorded.build), current.build],
    [
      formatFilter(recorded.scope),
      formatFilter(includesScope(recorded.scope, current.scope) ? recorded.scope : current.scope),
    ],
  ];
  return settingPairs
    .filter(([recordedValue, currentValue]) => recordedValue !== currentValue)
    .map(
      ([recordedValue, currentValue]) =>
        `The baseline was made with ${recordedValue}, and this run with ${currentValue}. A difference may come from that and not from the code; --update records the new setting.`,
    );
}
