import { z } from "zod";
import { ADVICE_RULES } from "../kinds.ts";
import { buildSchema, castWorkSchema, testOnlySchema, count, documentFields, locationSchema, profileSchema, shareFields } from "./report.ts";

const noteSchema = z.object({ text: z.string(), location: locationSchema });

const silSchema = z
  .array(z.object({ build: count, silLine: count, text: z.array(z.string()) }))
  .describe("For each copy, the instruction that defines its callee, then its own. build is an index into writtenBuilds or builds.");

const siteExplanationSchema = z.object({
  category: z.enum(["call", "cast", "overhead"]),
  subject: z.string(),
  caller: z.string(),
  location: locationSchema,
  written: z
    .object({ kind: z.string(), reason: z.string(), sil: silSchema })
    .nullable()
    .describe("Null if the site exists only in the optimized build."),
  declaration: noteSchema.nullable().describe("The declaration that causes the site, with its source line."),
  optimized: z
    .object({
      outcome: z.string().nullable().describe("The outcome that compare reports. Null for a call that was already static."),
      kind: z.string().nullable().describe("Null if the site was optimized away."),
      evidence: z.string(),
      sil: silSchema,
    })
    .nullable()
    .describe("Null where there is no optimized build."),
  blockers: z.array(noteSchema).describe("The reasons that the optimizer cannot remove the site."),
  targets: z.array(z.string()).nullable(),
  targetsNote: z.string().nullable().describe("The reason that targets may be incomplete."),
  advice: z.array(
    z.object({
      rule: z.enum(ADVICE_RULES),
      message: z.string(),
      patch: z.string().nullable().describe("A unified diff, which has not been compiled."),
    }),
  ),
  whyNoEdit: z.string().nullable().describe("The reason that a site which remains after optimization has no advice."),
  work: castWorkSchema,
  testOnly: testOnlySchema,
  ...shareFields,
});

export const explanationSchema = z
  .object({
    ...documentFields,
    writtenBuilds: z.array(buildSchema),
    builds: z.array(buildSchema).describe("The optimized builds."),
    profile: profileSchema.optional(),
    file: z.string(),
    line: count,
    source: z.string().nullable(),
    sites: z.array(siteExplanationSchema),
    nearest: z
      .object({ location: locationSchema, kind: z.string(), subject: z.string() })
      .nullable()
      .describe("The nearest site, if the line has none."),
  })
  .meta({ title: "sil-dispatch explanation" });

export type Explanation = z.infer<typeof explanationSchema>;
export type SiteExplanation = Explanation["sites"][number];
export type ExplanationNote = z.infer<typeof noteSchema>;
