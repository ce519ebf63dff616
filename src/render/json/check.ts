import { SCHEMA_VERSION } from "../../model/kinds.ts";
import type { CountChange, GateResult } from "../../model/results.ts";
import type { Baseline, BaselineEntry, BaselineKey, CheckResult } from "../../model/schemas/check.ts";
import { getSubject, type Site } from "../../model/site.ts";
import { serializeCallPaths, serializeChain } from "./call-paths.ts";
import { omitUndefined, serializeContext, serializeLocation } from "./common.ts";
import { serializeVersionTiming } from "./version-timing.ts";

type CheckedSite = CheckResult["limits"][number]["sites"][number];

/**
 * Returns the baseline key of `site`. Outside a project `isByModule` is false, because the module name comes
 * from a directory that may move.
 */
export function getBaselineKey(site: Site, isByModule: boolean): BaselineKey {
  const { module, name } = site.sourceFunction;
  return {
    module: isByModule ? module : null,
    function: name.stable,
    kind: site.kind,
    callee: getSubject(site),
  };
}

function serializeKey(key: BaselineKey): BaselineKey {
  return { module: key.module, function: key.function, kind: key.kind, callee: key.callee };
}

function serializeScope({ kinds, functions, targets }: Baseline["scope"]): Baseline["scope"] {
  return { kinds, functions, targets };
}

function serializeFunctions(functions: BaselineEntry["functions"]): BaselineEntry["functions"] {
  return functions?.map(({ symbol, count, body, shape, declaration }) => ({
    symbol,
    count,
    ...omitUndefined({
      body,
      shape,
      declaration: declaration && {
        signature: declaration.signature,
        parameters: declaration.parameters,
        statements: declaration.statements,
        ...omitUndefined({ privateFile: declaration.privateFile, overloads: declaration.overloads }),
      },
    }),
  }));
}

function serializeEntry(entry: BaselineEntry): BaselineEntry {
  return {
    ...serializeKey(entry),
    count: entry.count,
    ...omitUndefined({
      inlinedInto: entry.inlinedInto,
      bodies: entry.bodies,
      functions: serializeFunctions(entry.functions),
      callers: entry.callers,
    }),
  };
}

export function serializeBaseline(baseline: Omit<Baseline, "schemaVersion">): Baseline {
  return {
    schemaVersion: SCHEMA_VERSION,
    compiler: baseline.compiler,
    build: baseline.build,
    scope: serializeScope(baseline.scope),
    coversInlining: baseline.coversInlining,
    coversConstructs: baseline.coversConstructs,
    sites: baseline.sites.map(serializeEntry),
    importedSites: baseline.importedSites?.map(serializeEntry),
    loops: baseline.loops?.map((entry) => ({
      module: entry.module,
      function: entry.function,
      reaches: entry.reaches.map(({ kind, via, counts }) => ({ kind, via, counts })),
      callers: entry.callers,
    })),
    neighbours: baseline.neighbours,
  };
}

export function serializeCheck(result: GateResult): CheckResult {
  const { baseline, against, scope } = result;
  const serializeSite = (site: Site, chain = result.callPaths?.chains.get(site)): CheckedSite => ({
    ...getBaselineKey(site, result.isByModule),
    caller: site.sourceFunction.name.display,
    location: serializeLocation(site.location),
    build: site.copies[0].buildIndex,
    silLine: site.copies[0].irLine,
    reason: site.reason,
    ...omitUndefined({ path: chain && serializeChain(chain).path }),
  });
  const serializeSites = (sites: Site[]): CheckedSite[] => sites.map((site) => serializeSite(site));
  const serializeChange = (change: CountChange): CheckResult["regressions"][number] => ({
    ...serializeKey(change),
    before: change.before,
    after: change.after,
    sites: serializeSites(change.sites),
  });
  return {
    ...serializeContext(result),
    passed: result.passed,
    ...serializeVersionTiming(result.timing),
    baseline: baseline && { file: baseline.file, isUpdated: baseline.isUpdated },
    against: against && { ref: against.ref, commit: against.commit },
    scope: scope && serializeScope(scope),
    judged: result.judged,
    regressions: result.regressions.map(serializeChange),
    loops: result.loops.map((regression) => ({
      module: regression.module,
      function: regression.function,
      kind: regression.kind,
      before: regression.before,
      after: regression.after,
      sites: regression.sites.map(({ site, loop, call, path }) => ({
        ...serializeSite(site),
        loop: serializeLocation(loop),
        call: serializeLocation(call),
        path,
      })),
    })),
    requirements: result.requirements.map(
      ({ paths, location, passed, violations, unlistedCalls, opaqueCalls }) => {
        return {
          function: paths.entry.name,
          location: serializeLocation(location),
          passed,
          sites: violations.map(({ site, chain }) => {
            const { build: _build, silLine: _silLine, ...fields } = serializeSite(site, chain);
            return fields;
          }),
          unlistedCalls: serializeCallPaths({ ...paths, opaqueCalls: unlistedCalls }).opaqueCalls,
          opaqueCalls: serializeCallPaths({ ...paths, opaqueCalls }).opaqueCalls,
        };
      },
    ),
    ...serializeCallPaths(result.callPaths),
    improvements: result.improvements.map(serializeChange),
    moved: result.moved.map((move) => ({
      ...serializeKey(move),
      from: serializeKey(move.from),
      count: move.count,
      sites: serializeSites(move.sites),
    })),
    allowed: result.allowed.map(({ location, reason, sites }) => ({
      location: serializeLocation(location),
      reason,
      sites: serializeSites(sites),
    })),
    limits: result.limits.map(({ kind, max, count, sites }) => ({
      kind,
      max,
      count,
      sites: serializeSites(sites),
    })),
  };
}
