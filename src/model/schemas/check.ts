import { z } from "zod";
import { SCHEMA_VERSION } from "../kinds.ts";
import { buildSchema, count, documentFields, locationSchema, reportSchema } from "./report.ts";
import { versionTimingSchema } from "./timing.ts";

const keyFields = {
  module: z.string().nullable().describe("Set for a package or a project."),
  function: z.string().describe("The function name. Calls in a closure are counted in the enclosing function."),
  kind: z.string(),
  callee: z.string(),
};

const scopeSchema = z.object({
  kinds: z.array(z.string()),
  functions: z.array(z.string()),
  targets: z.array(z.string()),
});

const declarationFingerprintSchema = z.object({
  signature: z.string().describe("Differs between the declarations of one name in one type."),
  privateFile: z.string().optional().describe("The name of the file, for a private or fileprivate function."),
  parameters: z.array(z.string()).describe("The type of each parameter."),
  statements: z.array(z.string()).describe("The code on each source line that has one of the sites."),
  overloads: z.array(z.string()).optional().describe("The `signature` of each other declaration of that name."),
});

const functionSchema = z.object({
  symbol: z.string().describe("A hash of the function's symbol, without its module."),
  count,
  body: z.string().optional().describe("The element of `bodies` for this function."),
  shape: z.string().optional().describe("A hash of the body without its names and argument lists."),
  declaration: declarationFingerprintSchema
    .optional()
    .describe("Hashes of parts of the Swift source, to recognize the function after its symbol changes."),
});

const entrySchema = z.object({
  ...keyFields,
  count,
  inlinedInto: z
    .record(z.string(), count)
    .optional()
    .describe("The number of these sites in the optimized body of each other function, for `--function`."),
  bodies: z
    .array(z.string())
    .optional()
    .describe("Hashes of the function's body with identifiers normalized, used to detect a renamed function."),
  functions: z
    .array(functionSchema)
    .optional()
    .describe("Divides `count` by symbol, because overloads and private functions can share a name."),
  callers: z.array(z.string()).optional().describe("The functions that call this one, used to detect an inlined or replaced function."),
});

const depthCountsSchema = z
  .array(count)
  .describe("The number of call chains that lead to a site through one loop, through two nested loops, and so on.");

const loopEntrySchema = z.object({
  module: keyFields.module,
  function: z.string().describe("The function that has the loops."),
  reaches: z.array(
    z.object({
      kind: z.string(),
      via: z.string().describe("The site in the loop, or the function that the loop calls."),
      counts: depthCountsSchema,
    }),
  ),
  callers: z.array(z.string()),
});

export const baselineSchema = z
  .object({
    schemaVersion: z.literal(SCHEMA_VERSION),
    compiler: z.string().nullable(),
    build: z.string().describe("The flags, as the report's title gives them."),
    scope: scopeSchema,
    coversInlining: z
      .boolean()
      .optional()
      .describe("Whether `sites` includes sites inlined from other modules, and sites inlined into the functions of `scope`."),
    coversConstructs: z
      .boolean()
      .optional()
      .describe("Whether `sites` can include key paths, erasure, reflection, conversions and error boxes."),
    sites: z.array(entrySchema),
    importedSites: z
      .array(entrySchema)
      .optional()
      .describe("Sites that are checked in the module they were inlined from, recorded for runs whose filter omits that module."),
    loops: z
      .array(loopEntrySchema)
      .optional()
      .describe("What the loops of each Swift function reach. Without it, loops, branches and error paths are not considered."),
    neighbours: z
      .array(z.string())
      .optional()
      .describe("The other functions of the types that have sites, used to distinguish a renamed function from an existing one."),
  })
  .meta({ title: "sil-dispatch baseline" });

const checkedSiteSchema = z.object({
  ...keyFields,
  caller: z.string(),
  location: locationSchema,
  build: count,
  silLine: count,
  reason: z.string(),
  path: z.array(z.string()).optional().describe("With --from or in a requirement, a shortest call chain to the site."),
});

const changeSchema = z.object({
  ...keyFields,
  before: count,
  after: count,
  sites: z
    .array(checkedSiteSchema)
    .describe("All current sites with this key. A baseline has no line numbers to identify the new ones."),
});

export const checkSchema = z
  .object({
    ...documentFields,
    builds: z.array(buildSchema),
    passed: z.boolean(),
    timing: versionTimingSchema,
    baseline: z.object({ file: z.string(), isUpdated: z.boolean() }).nullable(),
    against: z.object({ ref: z.string(), commit: z.string() }).nullable(),
    scope: scopeSchema.optional().describe("The filters in force, from the command line or the baseline."),
    judged: count.describe("The number of sites that were checked."),
    regressions: z.array(changeSchema),
    loops: z
      .array(
        z.object({
          module: keyFields.module,
          function: z.string(),
          kind: z.string(),
          before: depthCountsSchema,
          after: depthCountsSchema,
          sites: z.array(
            checkedSiteSchema.extend({
              loop: locationSchema.describe("The innermost loop in the first function of `path`. Null for recursion."),
              call: locationSchema.describe("The call or the site in that loop."),
              path: z.array(z.string()).describe("A shortest call chain from the loop's function to the site's."),
            }),
          ),
        }),
      )
      .optional()
      .describe("The functions whose loops reach more sites of a kind, or reach them through more loops."),
    requirements: z
      .array(
        z.object({
          function: z.string(),
          location: locationSchema.describe("The location of the comment. Null for the function of --from."),
          passed: z.boolean(),
          sites: z.array(checkedSiteSchema.omit({ build: true, silLine: true })).describe("The reachable sites that no comment allows."),
          unlistedCalls: reportSchema.shape.opaqueCalls.describe("The reachable dynamic calls and casts in library or generated code. They fail the requirement too."),
          opaqueCalls: reportSchema.shape.opaqueCalls.describe("The reachable calls that could not be followed."),
        }),
      )
      .optional()
      .describe("Each function with a `require static` comment."),
    entry: reportSchema.shape.entry,
    opaqueCalls: reportSchema.shape.opaqueCalls,
    improvements: z.array(changeSchema),
    moved: z
      .array(z.object({ ...keyFields, from: z.object(keyFields), count, sites: z.array(checkedSiteSchema) }))
      .describe("Sites whose function or callee was renamed, or that moved into a helper function."),
    allowed: z
      .array(z.object({ location: locationSchema, reason: z.string(), sites: z.array(checkedSiteSchema) }))
      .describe("Each allow comment, with the sites that it allows. A comment with no sites has no effect."),
    limits: z.array(
      z.object({
        kind: z.string(),
        max: count,
        count,
        sites: z.array(checkedSiteSchema).describe("Empty unless the limit is exceeded."),
      }),
    ),
  })
  .meta({ title: "sil-dispatch check" });

export type Baseline = z.infer<typeof baselineSchema>;
export type BaselineEntry = Baseline["sites"][number];
export type DeclarationFingerprint = z.infer<typeof declarationFingerprintSchema>;
export type FunctionFingerprint = Pick<z.infer<typeof functionSchema>, "body" | "shape" | "declaration">;
export type LoopEntry = z.infer<typeof loopEntrySchema>;
export type BaselineKey = Pick<BaselineEntry, keyof typeof keyFields>;
export type CheckResult = z.infer<typeof checkSchema>;
