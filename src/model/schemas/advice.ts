import { z } from "zod";
import { ADVICE_RULES, TRIAL_OUTCOMES } from "../kinds.ts";
import { buildSchema, count, documentFields, locationSchema, profileSchema, shareSchema } from "./report.ts";
import { timingSchema } from "./timing.ts";

const editSchema = z.object({
  file: z.string(),
  line: count,
  column: count,
  remove: z.string(),
  insert: z.string(),
});

const siteSchema = z.object({
  location: locationSchema,
  caller: z.string(),
  subject: z.string(),
  inLoop: z.boolean(),
  share: shareSchema.optional(),
});

const fixFields = {
  description: z.string(),
  safety: z.enum(["safe", "unsafe"]).optional().describe("Only --unsafe-fixes writes an unsafe fix, or includes it in patch."),
  exposes: z.string().optional().describe("What the fix exposes to clients, or may change."),
  edits: z.array(editSchema),
};

const candidateSchema = z.object({
  ...fixFields,
  outcome: z.enum(TRIAL_OUTCOMES).describe("withheld is an unsafe fix that gains, and outranked a gain for which another candidate was preferred. A skipped one was not built, because one that exposes less had removed the cost."),
  failure: z.string().optional().describe("Why the outcome is failed."),
  timing: timingSchema.optional(),
  joint: z.literal(true).optional().describe("Present if timing is that of several fixes, which gain only together."),
  patch: z.string().describe("A unified diff of only this candidate."),
});

const adviceSchema = z.object({
  rule: z.enum(ADVICE_RULES),
  subject: z.string().describe("The declaration that the advice applies to."),
  message: z.string(),
  location: locationSchema,
  module: z.string().nullable(),
  dependency: z.string().optional().describe("The name of the dependency whose code the advice changes."),
  sites: z.array(siteSchema),
  fix: z
    .object(fixFields)
    .nullable()
    .describe("Null where there is no mechanical fix."),
  candidates: z.array(candidateSchema).optional().describe("The fixes that a search considered for this advice."),
  timing: timingSchema.optional().describe("The program with this fix, against the program with only the fixes that were kept before it."),
  verified: z.boolean().describe("Whether the fix compiled, and removed the expected sites or made the run faster."),
  measured: z.string().nullable().describe("The effect of the fix, as measured by compiling it."),
  share: shareSchema.optional().describe("With a profile, the fraction of samples in these sites and in the generic code that they run."),
  sampled: z.boolean().optional().describe("False for performance advice about code that has no samples. Its fix is neither verified nor included in the patch."),
});

const dependencyPatchSchema = z.object({
  name: z.string(),
  directory: z.string().describe("The root of the dependency, as the report's locations have it."),
  fetched: z.boolean().describe("False for a path package outside the repository."),
  modules: z.array(z.string()).describe("The modules that the patch edits."),
  patch: z.string().describe("A unified diff whose paths are relative to the root of the dependency."),
  measured: z.string().nullable().describe("The effect of this patch alone. Null unless it was verified."),
  timing: timingSchema.optional().describe("The program with this patch alone, against the program without."),
});

export const adviceReportSchema = z
  .object({
    ...documentFields,
    builds: z.array(buildSchema),
    advice: z.array(adviceSchema).describe("Correctness advice first, then performance advice ordered by loops and site count. With a profile, the largest share first."),
    profile: profileSchema.optional(),
    unfixable: z.array(
      z.object({
        reason: z.string(),
        sites: count,
        share: shareSchema.optional(),
        callees: z.array(z.string()).describe("The most frequent callees."),
        locations: z.array(siteSchema),
      }),
    ),
    dropped: z
      .array(z.object({ rule: z.enum(ADVICE_RULES), subject: z.string(), reason: z.string() }))
      .describe("Fixes that failed verification."),
    measured: z.string().nullable().describe("The effect of all verified fixes of your own code together."),
    timing: timingSchema
      .optional()
      .describe("With --verify, and --run or --test: the program with all verified fixes of your own code, against the program without."),
    patch: z.string().describe("The fixes of your own code that --fix would write, as a unified diff."),
    dependencyPatches: z.array(dependencyPatchSchema).optional().describe("The listed fixes of each dependency, which --fix never writes."),
    written: z.array(z.string()).describe("The files that --fix changed."),
  })
  .meta({ title: "sil-dispatch advice" });

export type Edit = z.infer<typeof editSchema>;
export type Advice = z.infer<typeof adviceSchema>;
export type AdviceReport = z.infer<typeof adviceReportSchema>;
export type DependencyPatch = z.infer<typeof dependencyPatchSchema>;
