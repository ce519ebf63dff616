// Converts sites to `ViewItem`s.
import type { ResultContext } from "../../model/analysis.ts";
import type { Kind, OverheadKind } from "../../model/kinds.ts";
import type { Profile } from "../../model/profile.ts";
import {
  isCall,
  isCast,
  isInLoop,
  isOverhead,
  getSubject,
  type Implementations,
  type Site,
} from "../../model/site.ts";
import { limitTargets } from "../../model/targets.ts";
import { addCallPath } from "./call-paths.ts";
import type { DetailField, ViewItem } from "./report-view.ts";
import { getSampledReason, TEST_ONLY_NOTE } from "./sampled-reason.ts";
import { formatCallChain, formatCpuFraction, formatPercent, listAttributionNotes } from "./profile.ts";
import { createExplanationFields, createTargetsField, createTextField } from "./explanation.ts";
import { getItemOrigin } from "./formatting.ts";

const KIND_DESCRIPTIONS: Record<Kind, string> = {
  static: "A call whose callee is fixed at compile time",
  vtable: "A call through a class's vtable",
  witness: "A call through a protocol witness table",
  message: "An Objective-C message send",
  closure: "A call of a function value",
  unknown: "A call whose callee the input does not define",
  exact: "A cast that compares one pointer",
  class: "A cast that walks up the superclass chain",
  conformance: "A cast that searches protocol conformances",
  general: "A cast through the general routine",
  collection: "A cast of every element",
  bridge: "A cast that bridges to or from Objective-C",
  "type-of": "A read of a value's dynamic type",
  tag: "A cast by a kind tag, without run-time type information",
  unspecialized: "A call with concrete types that still runs the generic body",
  box: "A value that is wrapped on the heap, or in an AnyHashable",
  "key-path": "A key path that the runtime applies",
  erasure: "A use of an AnySequence, an AnyIterator or another type-erased collection",
  reflection: "A value that is inspected at run time, by Mirror, String(describing:) or the like",
  conversion: "A collection that is converted element by element, with no cast in the source",
};

/** The words between an overhead's kind and its subject in a message. */
const OVERHEAD_PREPOSITIONS: Record<OverheadKind, string> = {
  unspecialized: "call to",
  box: "for",
  "key-path": "access through",
  erasure: "by",
  reflection: "by",
  conversion: "of",
};

function formatDetail(site: Site, reason: string): string {
  const { origin, indirection, copies } = site;
  const notes = [
    origin !== "source" && (isCast(site) || indirection !== "library") && origin,
    isCall(site) && site.via === "partial_apply" && "captured, not called",
    isCast(site) && site.traps && "can trap",
    copies.length > 1 && `${copies.length} copies`,
  ].filter(Boolean);
  return notes.length === 0 ? reason : `${reason} (${notes.join(", ")})`;
}

function formatImplementations({ names, incompleteReason }: Implementations): string[] {
  return [
    ...names.map((name) => `→ ${name}`),
    incompleteReason === undefined ? "and no others" : `not complete: ${incompleteReason}`,
  ];
}

function addSampleFraction(item: ViewItem, site: Site, profile: Profile): ViewItem {
  const attribution = profile.sites.get(site);
  if (!attribution) return item;
  const [text, notes] = [
    formatPercent(attribution.share, profile),
    listAttributionNotes(attribution, profile).join(", "),
  ];
  return {
    ...item,
    sampleFraction: { value: attribution.share, text, inclusiveValue: attribution.shareWithin },
    callChain: attribution.callChain && formatCallChain(attribution.callChain),
    detail: notes ? `${notes}; ${item.detail}` : item.detail,
    message: `${formatCpuFraction(attribution.share, profile)}${notes && ` (${notes})`}: ${item.message}`,
  };
}

/**
 * Returns the detail fields of `site`: its explanation if one was computed, otherwise its kind and targets.
 */
export function createSiteFields(site: Site, { explanations, profile }: ResultContext): DetailField[] {
  const explanation = explanations?.get(site);
  if (explanation) return createExplanationFields({ ...explanation, ...profile?.sites.get(site) }, profile);
  const { names, incompleteReason } =
    (isCall(site) && site.implementations && limitTargets(site.implementations)) || {};
  return [
    createTextField("Kind", `${KIND_DESCRIPTIONS[site.kind]}.`),
    ...(names ? [createTargetsField(names, incompleteReason)] : []),
  ];
}

export function createSiteItems(sites: Site[], context: ResultContext, shouldFlagStatic = false): ViewItem[] {
  const { builds, profile } = context;
  const createItem = (site: Site): ViewItem => {
    const { kind } = site;
    const reason = getSampledReason(site, profile) + (site.isTestOnly ? `; ${TEST_ONLY_NOTE}` : "");
    const [origin, subject, detail, description] = [
      getItemOrigin(site, builds),
      getSubject(site),
      formatDetail(site, reason),
      KIND_DESCRIPTIONS[kind],
    ];
    const commonFields = {
      ...origin,
      kind,
      subject,
      inLoop: isInLoop(site),
      hasAdvice: Boolean(context.explanations?.get(site)?.advice.length),
      isLowPriority:
        site.indirection === "library" ||
        (!profile?.sites.has(site) &&
          (site.exemption === "unused-copy" ||
            (isCall(site) && site.reachability?.callers.length === 0 && !site.reachability.isInTable))),
      getFields: () => createSiteFields(site, context),
      level: kind !== "static" || shouldFlagStatic ? ("note" as const) : undefined,
    };
    if (isCast(site)) {
      const message = `${kind} cast ${subject} in ${origin.caller}: ${detail}`;
      return {
        ...commonFields,
        rule: { name: `cast-${kind}`, description },
        owner: "(casts)",
        detail: `cast: ${detail}`,
        message,
      };
    }
    if (isOverhead(site)) {
      const message = `${kind} ${OVERHEAD_PREPOSITIONS[site.kind]} ${subject} in ${origin.caller}: ${reason}`;
      return {
        ...commonFields,
        rule: { name: kind, description },
        owner: site.subject.owner || "(overheads)",
        detail,
        message,
      };
    }
    const message = `${kind} call to ${subject} in ${origin.caller}: ${reason}`;
    const targetLines = site.implementations && formatImplementations(limitTargets(site.implementations));
    return {
      ...commonFields,
      rule: { name: kind, description },
      owner: site.callee.owner,
      detail,
      message,
      targetLines,
    };
  };
  return sites.map((site) =>
    addCallPath(
      profile ? addSampleFraction(createItem(site), site, profile) : createItem(site),
      context.callPaths?.chains.get(site),
    ),
  );
}
