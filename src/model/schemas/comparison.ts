import { z } from "zod";
import { CALL_KINDS, CAST_KINDS, CAST_OUTCOMES, OUTCOMES, OVERHEAD_KINDS, OVERHEAD_OUTCOMES } from "../kinds.ts";
import { buildSchema, count, documentFields, kindCounts, locationSchema } from "./report.ts";
import { versionTimingSchema } from "./timing.ts";

const copySchema = z.object({
  form: z.enum(["dynamic", "direct", "inlined", "field", "guard"]),
  callee: z.string().describe("The function or property that is called, inlined or accessed."),
  function: z.string().describe("The function that contains the copy."),
  build: count.describe("An index into after."),
  silLine: count.describe("The line of the call, the access, or the inlined body's sil_scope."),
});

const siteSchema = z.object({
  outcome: z.enum(OUTCOMES),
  callee: z.string(),
  caller: z.string(),
  module: z.string().nullable(),
  location: locationSchema,
  before: z.enum(CALL_KINDS).nullable().describe("The call's kind in the first build, or null if it is absent there."),
  after: z.enum(CALL_KINDS).nullable().describe("The call's kind in the second build, or null if it is absent there."),
  reason: z.string().describe("Why the call is, or was, dynamic."),
  evidence: z.string(),
  copies: z.array(copySchema).describe("The instructions that support evidence."),
});

const castSchema = z.object({
  outcome: z.enum(CAST_OUTCOMES),
  from: z.string(),
  to: z.string(),
  caller: z.string(),
  module: z.string().nullable(),
  location: locationSchema,
  before: z.enum(CAST_KINDS).nullable(),
  after: z.enum(CAST_KINDS).nullable(),
  evidence: z.string(),
});

const overheadSchema = z.object({
  outcome: z.enum(OVERHEAD_OUTCOMES).describe("Always kept if the first build is not optimized."),
  kind: z.enum(OVERHEAD_KINDS),
  subject: z.string(),
  caller: z.string(),
  module: z.string().nullable(),
  location: locationSchema,
  reason: z.string(),
});

export const comparisonSchema = z
  .object({
    ...documentFields,
    before: z.array(buildSchema),
    after: z.array(buildSchema),
    timing: versionTimingSchema,
    matching: z.enum(["location", "order"]).describe("How sites were matched: by location, or by function, member and order of occurrence."),
    summary: z
      .object({
        introduced: count,
        dynamic: count,
        mixed: count,
        untraced: count,
        devirtualized: count,
        inlined: count,
        removed: count,
        before: z.object(kindCounts),
        after: z.object(kindCounts),
        casts: z.object({ before: count, after: count }),
        overheads: z.object({ before: count.nullable().describe("Null where the first build is not optimized."), after: count }),
      })
      .describe(
        "Counts of source sites by outcome, and of each build's compared sites by kind. Not affected by --outcome.",
      ),
    sites: z.array(siteSchema),
    casts: z.array(castSchema),
    overheads: z.array(overheadSchema),
  })
  .meta({ title: "sil-dispatch comparison" });

export type Comparison = z.infer<typeof comparisonSchema>;
