// Creates the fix that keeps value types from the casts that would bridge them and then fail.
import { getCastGroups } from "../../analysis/cast-groups.ts";
import { CastTargets } from "../../analysis/cast-targets.ts";
import type { AnalysisSnapshot } from "../../analysis/snapshot.ts";
import type { CastSite } from "../../model/site.ts";
import {
  CastGuardEditor,
  findGuardableCast,
  MIN_GUARDED_FRACTION,
  type GuardableCast,
} from "./cast-guard-editor.ts";
import { createBridgedClassFilter, OBJECT_FILTER, type GuardHelper } from "./cast-guard-helpers.ts";
import { createUnsafeFix, type Fix } from "./fix.ts";

const CONSEQUENCE = "It assumes that no other library bridges a value type to the classes of these casts.";

function selectHelper(
  { site: { to }, filterName }: GuardableCast,
  targets: CastTargets,
): GuardHelper | undefined {
  const helper =
    targets.isUnbridgedClass(to) || targets.isUnbridgedProtocol(to)
      ? OBJECT_FILTER
      : targets.isBridgedClass(to)
        ? createBridgedClassFilter(to)
        : undefined;
  return helper && !filterName?.startsWith(helper.baseName) ? helper : undefined;
}

/** Returns one fix for all of `casts`, which are from before optimization and in `module`, by each cast that it guards. */
function createModuleFix(
  casts: CastSite[],
  module: string | null,
  snapshot: AnalysisSnapshot,
): [CastSite, Fix][] {
  const targets = new CastTargets(snapshot, module);
  const guardable = casts.flatMap((site) => findGuardableCast(site, snapshot) ?? []);
  const results = [...Map.groupBy(guardable, ({ source }) => source)].map(([source, group]) => {
    const editor = new CastGuardEditor(source);
    for (const cast of group) {
      const helper = selectHelper(cast, targets);
      if (helper) editor.filterOperand(cast, helper);
    }
    return editor.finish();
  });
  const sites = results.flatMap(({ filteredCasts }) => filteredCasts.map(({ site }) => site));
  const classNames = new Intl.ListFormat("en").format(new Set(sites.map(({ to }) => to)));
  const title = `Test type(of:) before the ${sites.length > 1 ? "casts" : "cast"} to ${classNames}`;
  const fix = createUnsafeFix(
    title,
    CONSEQUENCE,
    results.flatMap(({ edits }) => edits),
  );
  return sites.map((site) => [site, fix]);
}

function createFixes(snapshot: AnalysisSnapshot): Map<CastSite, Fix> {
  const { optimized, profile } = snapshot;
  const groups = getCastGroups(snapshot);
  const bridgingCasts = (optimized?.casts ?? [])
    .filter(
      (cast) =>
        profile?.getCastWork(cast) === "bridging" &&
        profile.getSampleFraction([cast]) >= MIN_GUARDED_FRACTION,
    )
    .flatMap((cast) => groups.findOriginal(cast) ?? []);
  const byModule = Map.groupBy(new Set(bridgingCasts), ({ sourceFunction }) => sourceFunction.module);
  return new Map([...byModule].flatMap(([module, casts]) => createModuleFix(casts, module, snapshot)));
}

const fixesBySnapshot = new WeakMap<AnalysisSnapshot, Map<CastSite, Fix>>();

/** Returns the fix that guards any of the optimized `casts`. The bridging casts of a module share one fix. */
export function listBridgingGuardFixes(casts: CastSite[], snapshot: AnalysisSnapshot): Fix[] {
  const fixes = fixesBySnapshot.getOrInsertComputed(snapshot, createFixes);
  const originals = casts.flatMap((cast) => getCastGroups(snapshot).findOriginal(cast) ?? []);
  return [...new Set(originals.flatMap((original) => fixes.get(original) ?? []))];
}
