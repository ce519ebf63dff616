import { PUBLIC_CAUSE_ALIASES } from "../../model/causes.ts";
import type { CallKind } from "../../model/kinds.ts";
import type { SiteListing } from "../../model/results.ts";
import type { Call, Cast, Overhead, Report } from "../../model/schemas/report.ts";
import {
  isCall,
  isCast,
  isOverhead,
  getSubject,
  type CallSite,
  type CastSite,
  type OverheadSite,
  type Site,
} from "../../model/site.ts";
import { limitTargets } from "../../model/targets.ts";
import { getSampledReason } from "../views/sampled-reason.ts";
import { serializeCallPaths, serializeChain } from "./call-paths.ts";
import { serializeContext, serializeLocation, serializeProfile, serializeSampleFractions } from "./common.ts";

function serializeCall(site: CallSite): Call {
  const { copies } = site;
  const implementations = site.implementations && limitTargets(site.implementations);
  const call: Call = {
    kind: site.kind,
    callee: site.callee.display,
    caller: site.sourceFunction.name.display,
    location: serializeLocation(site.location),
    build: copies[0].buildIndex,
    silLine: copies[0].irLine,
    instruction: site.instruction,
    via: site.via,
    origin: site.origin,
    cause: PUBLIC_CAUSE_ALIASES[site.cause] ?? site.cause,
    reason: site.reason,
    copies: copies.length,
  };
  if (site.slot !== undefined) call.slot = site.slot;
  if (site.reachability) call.reachedFrom = site.reachability.callers;
  if (!implementations) return call;
  call.targets = implementations.names;
  call.targetsComplete = implementations.incompleteReason === undefined;
  if (implementations.incompleteReason !== undefined) call.targetsNote = implementations.incompleteReason;
  return call;
}

function serializeCast(site: CastSite): Cast {
  return {
    kind: site.kind,
    from: site.from,
    to: site.to,
    caller: site.sourceFunction.name.display,
    location: serializeLocation(site.location),
    traps: site.traps,
    build: site.copies[0].buildIndex,
    silLine: site.copies[0].irLine,
    instruction: site.instruction,
    origin: site.origin,
    reason: site.reason,
    copies: site.copies.length,
  };
}

function serializeOverhead(site: OverheadSite): Overhead {
  return {
    kind: site.kind,
    subject: getSubject(site),
    caller: site.sourceFunction.name.display,
    location: serializeLocation(site.location),
    build: site.copies[0].buildIndex,
    silLine: site.copies[0].irLine,
    instruction: site.instruction,
    origin: site.origin,
    cause: site.cause,
    reason: site.reason,
    copies: site.copies.length,
    ...(site.replacedSites && { replaces: site.replacedSites.map(serializeSite) }),
  };
}

function serializeSite(site: Site): NonNullable<Overhead["replaces"]>[number] {
  return isCall(site) ? serializeCall(site) : isCast(site) ? serializeCast(site) : serializeOverhead(site);
}

export function serializeKindCounts(counts: Record<CallKind, number>): Record<CallKind, number> {
  const { vtable, witness, message, closure, unknown } = counts;
  return { static: counts.static, vtable, witness, message, closure, unknown };
}

export function serializeReport(result: SiteListing): Report {
  const { summary, sites, profile, callPaths } = result;
  const serializeAll = <Kind extends Site, Row>(selected: Kind[], serialize: (site: Kind) => Row): Row[] =>
    selected.map((site) => {
      const chain = callPaths?.chains.get(site);
      const row = {
        ...serialize(site),
        ...(site.isTestOnly && { testOnly: true }),
        ...(chain && serializeChain(chain)),
      };
      if (!profile) return row;
      return {
        ...row,
        reason: getSampledReason(site, profile),
        ...serializeSampleFractions(profile.sites.get(site)),
      };
    });
  return {
    ...serializeContext(result),
    listing: result.listing,
    summary: {
      ...serializeKindCounts(summary),
      casts: summary.casts,
      overheads: summary.overheads,
      hidden: summary.hidden,
      filtered: summary.filtered,
    },
    coversConstructs: true,
    ...serializeProfile(profile),
    ...serializeCallPaths(callPaths),
    calls: serializeAll(sites.filter(isCall), serializeCall),
    casts: serializeAll(sites.filter(isCast), serializeCast),
    overheads: serializeAll(sites.filter(isOverhead), serializeOverhead),
  };
}
