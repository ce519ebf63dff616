import { z } from "zod";
import { documentFields } from "./report.ts";

const exclusionReasonSchema = z.enum(["dependency", "test", "generated", "tool", "unnamed"]);

const jobSchema = z.object({
  module: z.string().nullable().describe("Null for a C++ file."),
  folder: z.string().describe("The compiler's working directory."),
  compiler: z.string(),
  flags: z.array(z.string()).describe("The compiler flags, excluding source files and the flags that request SIL or LLVM IR."),
  sources: z.array(z.string()).nullable().describe("Null where the file list is missing."),
  triple: z.string().nullable(),
  leftOut: exclusionReasonSchema
    .nullable()
    .describe("The reason that a report would omit the job. tool is a macro or a plugin's executable; unnamed means that no --target selects it."),
});

export const jobsSchema = z
  .object({ schemaVersion: documentFields.schemaVersion, notes: documentFields.notes, jobs: z.array(jobSchema) })
  .meta({ title: "sil-dispatch --dry-run" });

export type ExclusionReason = z.infer<typeof exclusionReasonSchema>;
export type JobList = z.infer<typeof jobsSchema>;
