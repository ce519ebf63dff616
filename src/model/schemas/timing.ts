import { z } from "zod";
import { count, locationSchema } from "./report.ts";

export const timingSchema = z.object({
  verdict: z.enum(["faster", "slower", "noise"]),
  secondsBefore: z.number().describe("CPU time, as the median of the runs."),
  secondsAfter: z.number(),
  runs: count.describe("The number of runs of each program."),
  sameOutput: z.literal(true).nullable().describe("Null where the output differs from run to run even without the fixes."),
});

export const versionTimingSchema = timingSchema
  .extend({
    sameOutput: z.boolean().nullable().describe("Whether the standard output is the same. Null if it differs from run to run."),
    sites: z
      .array(z.object({ kind: z.string(), subject: z.string(), caller: z.string(), location: locationSchema, secondsBefore: z.number(), secondsAfter: z.number() }))
      .describe("If the verdict is slower, the sites whose time grew, largest growth first."),
  })
  .optional()
  .describe("With --run or --test: the second version against the first.");
