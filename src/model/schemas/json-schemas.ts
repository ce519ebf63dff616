import { z } from "zod";
import { adviceReportSchema } from "./advice.ts";
import { baselineSchema, checkSchema } from "./check.ts";
import { comparisonSchema } from "./comparison.ts";
import { explanationSchema } from "./explanation.ts";
import { jobsSchema } from "./jobs.ts";
import { reportSchema } from "./report.ts";
import { tablesSchema } from "./tables.ts";

/** Returns the JSON Schema of each document, by its file name in `schemas/`. */
export function createJsonSchemas(): Record<string, object> {
  const documents = {
    report: reportSchema,
    comparison: comparisonSchema,
    check: checkSchema,
    baseline: baselineSchema,
    tables: tablesSchema,
    advice: adviceReportSchema,
    explanation: explanationSchema,
    jobs: jobsSchema,
  };
  return Object.fromEntries(
    Object.entries(documents).map(([name, schema]) => [
      `${name}.schema.json`,
      // `io: "input"` allows additional properties, so that a field added later still validates against an older
      // schema.
      z.toJSONSchema(schema, { target: "draft-7", io: "input" }),
    ]),
  );
}
