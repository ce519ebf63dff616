import { z } from "zod";
import { OPAQUE_KINDS, STEP_KINDS } from "../code-graph.ts";
import { CALL_KINDS, CAST_KINDS, ORIGINS, OVERHEAD_KINDS, SCHEMA_VERSION } from "../kinds.ts";

// Other modules import only types from this file, so that an ordinary run never loads zod.

export const count = z.int().nonnegative();

export const locationSchema = z
  .object({
    file: z.string().describe("The path relative to the working directory, with / as the separator."),
    line: count,
    column: count.describe("The 1-based column, in characters."),
  })
  .nullable()
  .describe("Null if the SIL has no source location.");

export const buildSchema = z.object({
  module: z.string().nullable(),
  stage: z
    .enum(["raw", "canonical"])
    .nullable()
    .describe("Null for LLVM IR, and for an excerpt with no sil_stage line."),
  compiler: z.string().nullable().describe("Null for saved SIL."),
  flags: z.array(z.string()).describe("Every flag that the compiler was given."),
  sources: z.array(z.string()).describe("The source files of this build."),
  sil: z.string().describe("The file that silLine refers to: the input, or the file that --save-sil writes."),
  title: z.string().describe("A short description of the build."),
});

export const shareSchema = z.number().min(0).max(1);

/** The fields that a site has only if there is a profile. */
export const shareFields = {
  share: shareSchema.optional().describe("The fraction of the program's CPU time that is attributed to the site."),
  shareWithin: shareSchema.optional().describe("For an unspecialized call, share plus that of the sites inside the generic code that it runs."),
  genericShare: shareSchema.optional().describe("For a call, the portion of share that is spent in a callee which runs unspecialized."),
  lineShare: shareSchema
    .optional()
    .describe("The fraction for the whole line, if samples cannot distinguish the sites on that line. Those samples are divided evenly."),
  dividedShare: shareSchema.optional().describe("The fraction that is divided evenly between this site and sites on other lines, whose code the compiler merged."),
  callChain: z
    .object({
      callers: z.array(z.object({ name: z.string(), location: locationSchema })).describe("User functions, innermost first, each with the location of its call."),
      fraction: shareSchema.describe("Of the site's samples that show a caller, the fraction that shows all of these."),
    })
    .optional()
    .describe("The most frequent call chain of the site's samples."),
};

export const castWorkSchema = z
  .object({ kind: z.enum(["bridging", "conformance", "copy", "lookup"]), fraction: shareSchema.describe("The fraction of the cast's samples.") })
  .optional()
  .describe("With a profile, the largest kind of work that the cast's samples show. lookup is a lookup of type metadata.");

export const testOnlySchema = z.literal(true).optional().describe("Present if the site is in the test build but not in the release build.");

const hotspotSchema = z.object({
  share: shareSchema,
  caller: z.string().nullable().describe("The innermost user function. Null if the stack has none."),
  location: locationSchema,
  callee: z.string().nullable(),
});

const programCategorySchema = z.enum(["dispatch", "referenceCounting", "allocation", "exclusivity", "strings", "ownCode", "libraries"]);

const genericFunctionSchema = z.object({
  name: z.string(),
  symbol: z.string().describe("The function's symbol in SIL."),
  location: locationSchema.describe("The declaration. The column is 0 if only the line is known."),
  share: shareSchema.describe("The fraction of the program's CPU time that is dispatch in the function, or in the generic code below it."),
  types: z.array(z.string()).optional().describe("Each list of concrete type arguments that can reach the function, from the code and not from the samples."),
  entrySites: z
    .array(z.object({ kind: z.string(), subject: z.string(), caller: z.string(), location: locationSchema }))
    .describe("The sites through which samples entered the function, in descending order of time."),
});

export const profileSchema = z
  .object({
    samples: count.describe("The sample count of the processes that ran user code. Each share is a fraction of their CPU time."),
    share: shareSchema.describe("The fraction of samples that is attributed to any site."),
    elsewhere: z
      .object({ share: shareSchema, places: z.array(hotspotSchema) })
      .describe("Dispatch overhead that belongs to no site, such as casts inside a library, and its largest hotspots."),
    runtime: z
      .object({ share: shareSchema, places: z.array(hotspotSchema) })
      .optional()
      .describe("Unclassified time in the Swift runtime and standard library, which may include dispatch, and its largest callers."),
    unknownShare: shareSchema.optional().describe("The fraction of samples whose stacks do not identify the running code."),
    rest: z.array(hotspotSchema).describe("The functions with the largest fractions of the remaining time."),
    otherProcessesShare: shareSchema
      .optional()
      .describe("The fraction of all sampled CPU time that was spent in processes that ran no user code. No other share includes it."),
    categories: z
      .record(z.enum([...programCategorySchema.options, "otherProcesses"]), shareSchema)
      .optional()
      .describe("Fractions of all sampled CPU time, which add up to 1. dispatch includes the allocation and reference counting inside it."),
    categoryLines: z
      .record(programCategorySchema, z.array(hotspotSchema))
      .optional()
      .describe("The source lines with the most time in each category. Each share is a fraction of all sampled CPU time."),
    genericFunctions: z.array(genericFunctionSchema).optional().describe("The outermost user functions that ran unspecialized, in descending order of share."),
    wallClock: z
      .object({
        seconds: z.number().min(0).describe("From the first event of the recording to the last."),
        waitingSeconds: z.number().min(0).optional().describe("With context switches: the time in which every thread was blocked."),
        unsampledSeconds: z
          .number()
          .min(0)
          .optional()
          .describe("Without context switches: the time that no sample covers. The threads were blocked, preempted or not sampled."),
      })
      .optional()
      .describe("Present if the profile has timestamps."),
  })
  .describe("Present with --run or --profile.");

const pathSchema = z
  .array(z.string())
  .describe("With --from, the functions of a shortest call chain, from the entry to the one that holds the call.");

/** The fields that a site has only with `--from`. */
const pathFields = {
  path: pathSchema.optional(),
  pathCalls: z
    .array(z.object({ kind: z.enum(STEP_KINDS), location: locationSchema }))
    .optional()
    .describe("How each function of path leads to the next, and where. It has one element less than path."),
};

/** The fields that a document has only with `--from`. */
const callPathFields = {
  entry: z.object({ name: z.string(), location: locationSchema }).optional().describe("The function that --from names."),
  opaqueCalls: z
    .array(
      z.object({ kind: z.enum(OPAQUE_KINDS), callee: z.string(), caller: z.string(), location: locationSchema, reason: z.string(), path: pathSchema }),
    )
    .optional()
    .describe("With --from, the reachable calls that can run code which is not in the input. A function without a body appears once."),
};

const callSchema = z.object({
  kind: z.enum(CALL_KINDS),
  callee: z.string(),
  caller: z.string(),
  location: locationSchema,
  build: count.describe("An index into builds."),
  silLine: count,
  instruction: z
    .string()
    .describe("The opcode that produced the callee, or argument for a block's argument."),
  via: z.enum(["apply", "try_apply", "begin_apply", "partial_apply", "call", "invoke"]),
  origin: z.enum(ORIGINS),
  cause: z.string().describe("A stable identifier for reason."),
  reason: z.string(),
  copies: count.describe("The number of instructions that the compiler emitted for this call."),
  slot: z.int().optional().describe("The vtable slot of a C++ virtual call."),
  targets: z
    .array(z.string())
    .optional()
    .describe("For a vtable or witness call, the functions that it can reach."),
  targetsComplete: z.boolean().optional(),
  targetsNote: z.string().optional().describe("The reason that targets is incomplete."),
  reachedFrom: z
    .array(z.string())
    .optional()
    .describe("For a witness call in an optimized generic body, the functions that call that body unspecialized."),
  testOnly: testOnlySchema,
  ...pathFields,
  ...shareFields,
});

const castSchema = z.object({
  kind: z.enum(CAST_KINDS),
  from: z.string(),
  to: z.string(),
  caller: z.string(),
  location: locationSchema,
  traps: z.boolean().describe("Whether a failure stops the program, as with as!"),
  build: count,
  silLine: count,
  instruction: z.string(),
  origin: z.enum(ORIGINS),
  reason: z.string().describe("The work that the cast does at run time."),
  work: castWorkSchema,
  copies: count,
  testOnly: testOnlySchema,
  ...pathFields,
  ...shareFields,
});

const baseOverheadSchema = z.object({
  kind: z.enum(OVERHEAD_KINDS),
  subject: z.string().describe("The generic function, or the type that is boxed."),
  caller: z.string(),
  location: locationSchema,
  build: count,
  silLine: count,
  instruction: z.string(),
  origin: z.enum(ORIGINS),
  cause: z.string().describe("A stable identifier for reason."),
  reason: z.string(),
  copies: count,
  testOnly: testOnlySchema,
  ...pathFields,
  ...shareFields,
});

const overheadSchema = baseOverheadSchema.extend({
  replaces: z
    .array(z.union([callSchema, castSchema, baseOverheadSchema]))
    .optional()
    .describe("The sites that implement this one, such as the vtable calls inside an AnyIterator. They are not listed elsewhere."),
});

const problemSchema = z
  .object({ sil: z.string(), silLine: count, message: z.string() })
  .describe("A part of the input that could not be read. Calls may be missing.");

export const documentFields = {
  schemaVersion: z.literal(SCHEMA_VERSION),
  notes: z.array(z.string()).describe("Caveats that affect how the report should be interpreted."),
  problems: z.array(problemSchema),
};

export const kindCounts = {
  static: count,
  vtable: count,
  witness: count,
  message: count,
  closure: count,
  unknown: count,
};

export const reportSchema = z
  .object({
    ...documentFields,
    builds: z.array(buildSchema),
    listing: z
      .enum(["sites", "instructions", "none"])
      .describe("The contents of calls: sites by default, instructions with --all, and none with --summary."),
    summary: z.object({
      ...kindCounts,
      casts: count.describe("The number of listed casts."),
      overheads: count.optional().describe("The number of listed overheads."),
      hidden: count.describe("The number of compiler-generated call instructions, which --all lists."),
      filtered: count.describe("The number of sites that a filter excluded."),
    }),
    coversConstructs: z
      .boolean()
      .optional()
      .describe("Whether overheads can include key paths, erasure, reflection, conversions and error boxes."),
    profile: profileSchema.optional(),
    ...callPathFields,
    calls: z.array(callSchema),
    casts: z.array(castSchema),
    overheads: z.array(overheadSchema).optional().describe("Empty unless the input is optimized Swift. Absent in reports from version 0.1.0."),
  })
  .meta({ title: "sil-dispatch report" });

export type Build = z.infer<typeof buildSchema>;
export type Call = z.infer<typeof callSchema>;
export type Cast = z.infer<typeof castSchema>;
export type Overhead = z.infer<typeof overheadSchema>;
export type ProfileSummary = z.infer<typeof profileSchema>;
export type Problem = z.infer<typeof problemSchema>;
export type Report = z.infer<typeof reportSchema>;
