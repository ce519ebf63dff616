import type { ExplanationResult } from "../../model/results.ts";
import type { Explanation, ExplanationNote, SiteExplanation } from "../../model/schemas/explanation.ts";
import { appendCastWork } from "../views/sampled-reason.ts";
import {
  serializeBuild,
  serializeContext,
  serializeLocation,
  serializeProfile,
  serializeSampleFractions,
} from "./common.ts";

type SilExcerpts = NonNullable<SiteExplanation["written"]>["sil"];

function serializeExcerpts(excerpts: SilExcerpts): SilExcerpts {
  return excerpts.map(({ build, silLine, text }) => ({ build, silLine, text }));
}

function serializeLocatedText({ text, location }: ExplanationNote): ExplanationNote {
  return { text, location: serializeLocation(location) };
}

function serializeSite(site: SiteExplanation): Explanation["sites"][number] {
  const { written, optimized, declaration } = site;
  return {
    category: site.category,
    subject: site.subject,
    caller: site.caller,
    location: serializeLocation(site.location),
    written: written && {
      kind: written.kind,
      reason: appendCastWork(written.reason, site.work),
      sil: serializeExcerpts(written.sil),
    },
    declaration: declaration && serializeLocatedText(declaration),
    optimized: optimized && {
      outcome: optimized.outcome,
      kind: optimized.kind,
      evidence: written ? optimized.evidence : appendCastWork(optimized.evidence, site.work),
      sil: serializeExcerpts(optimized.sil),
    },
    blockers: site.blockers.map(serializeLocatedText),
    targets: site.targets,
    targetsNote: site.targetsNote,
    advice: site.advice.map(({ rule, message, patch }) => ({ rule, message, patch })),
    whyNoEdit: site.whyNoEdit,
    ...(site.testOnly && { testOnly: true }),
    ...(site.share !== undefined && serializeSampleFractions(site)),
  };
}

export function serializeExplanation(result: ExplanationResult): Explanation {
  const { nearest } = result;
  return {
    ...serializeContext(result),
    writtenBuilds: result.writtenBuilds.map(serializeBuild),
    ...serializeProfile(result.profile),
    file: result.file,
    line: result.line,
    source: result.source,
    sites: result.sites.map(serializeSite),
    nearest: nearest && {
      location: serializeLocation(nearest.location),
      kind: nearest.kind,
      subject: nearest.subject,
    },
  };
}
