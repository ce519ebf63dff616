import type { Profile } from "../../model/profile.ts";
import type { SiteExplanation } from "../../model/schemas/explanation.ts";
import type { DetailField } from "./report-view.ts";
import { formatCallChain, formatCpuFraction, listAttributionNotes } from "./profile.ts";
import { appendCastWork, TEST_ONLY_NOTE } from "./sampled-reason.ts";

export const createTextField = (label: string, ...texts: string[]): DetailField => ({
  label,
  kind: "prose",
  lines: texts.map((text) => ({ text, location: null })),
});

export function createTargetsField(
  names: string[] | null | undefined,
  incompleteReason: string | null | undefined,
): DetailField {
  return {
    ...createTextField("Targets", ...(names ?? [])),
    kind: "list",
    note: incompleteReason ? `not complete: ${incompleteReason}` : undefined,
  };
}

export function createPatchField(patch: string | null | undefined, isVerified: boolean): DetailField[] {
  const note = isVerified ? undefined : "Not compiled yet: advise --verify proves it.";
  return patch ? [{ ...createTextField("Fix", ...patch.trimEnd().split(/\r?\n/)), kind: "patch", note }] : [];
}

/** Returns the non-empty fields that `explain` prints for one site. */
export function createExplanationFields(
  explanation: SiteExplanation,
  profile: Profile | undefined,
): DetailField[] {
  const {
    written,
    declaration,
    optimized,
    blockers,
    advice,
    whyNoEdit,
    callChain,
    work,
    share = 0,
  } = explanation;
  const isStatic = (written?.kind ?? optimized?.kind) === "static";
  const createSilField = (label: string, stage: SiteExplanation["written" | "optimized"]): DetailField => ({
    ...createTextField(label, ...((!isStatic && stage?.sil.find(({ text }) => text.length > 0)?.text) || [])),
    kind: "code",
  });
  const time = profile && [
    formatCpuFraction(share, profile),
    ...listAttributionNotes({ ...explanation, share }, profile),
  ];
  const verdict = written && optimized?.outcome ? `${optimized.outcome}: ` : "";
  const fields: DetailField[] = [
    createTextField("Time", ...(time && !isStatic ? [time.join(", ")] : [])),
    createTextField("Called from", ...(callChain ? [formatCallChain(callChain)] : [])),
    createTextField("Build", ...(explanation.testOnly ? [`It is ${TEST_ONLY_NOTE}.`] : [])),
    createTextField("As written", ...(written ? [appendCastWork(written.reason, work)] : [])),
    { label: "Declared", kind: "code", lines: declaration ? [declaration] : [] },
    {
      ...createTextField(
        "Optimized",
        ...(optimized && !isStatic
          ? [verdict + appendCastWork(optimized.evidence, written ? undefined : work)]
          : []),
      ),
      completesExplanation: true,
    },
    { label: "Blocked by", kind: "list", lines: blockers },
    createTargetsField(explanation.targets, explanation.targetsNote),
    createSilField("SIL", written),
    createSilField("SIL left", optimized),
    ...advice.flatMap(({ rule, message, patch }) => [
      createTextField("Advice", `${rule}: ${message}`),
      ...createPatchField(patch, false),
    ]),
    createTextField("No edit", ...(whyNoEdit === null ? [] : [`It is ${whyNoEdit}.`])),
  ];
  return fields.filter(({ lines, note }) => lines.length > 0 || note);
}
