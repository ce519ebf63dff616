import { z } from "zod";
import { buildSchema, count, documentFields } from "./report.ts";

const implementation = z.string().nullable().describe("The function that runs. Null for a dropped entry.");
const source = { module: z.string().nullable(), build: count, silLine: count };

const vtableSchema = z.object({
  type: z.string(),
  superclass: z.string().nullable(),
  bases: z.array(z.string()).optional().describe("In C++, every direct base, from the type info."),
  ...source,
  entries: z.array(
    z.object({
      member: z.string(),
      implementation,
      status: z
        .enum(["new", "overridden", "inherited", "dropped", "own", "data"])
        .describe(
          "In C++, own means new or overridden if the input cannot distinguish them, and data is an entry that is not a function.",
        ),
      slot: z.int().optional().describe("In C++, the index from the table's address point."),
      subobject: z.string().optional().describe("In C++, the base that a secondary table is for."),
    }),
  ),
});

const witnessTableSchema = z.object({
  type: z.string(),
  protocol: z.string(),
  ...source,
  inheritedBy: z.array(z.string()).describe("Subclasses, which use this table and have none of their own."),
  entries: z.array(
    z.object({
      member: z.string(),
      implementation,
      status: z
        .enum(["own", "default", "vtable", "message", "dropped"])
        .describe("default is an implementation from a protocol extension; vtable and message entries dispatch dynamically again."),
      unreachable: z
        .array(z.string())
        .describe("Subclasses' methods of the same signature, which this table never calls."),
    }),
  ),
});

export const tablesSchema = z
  .object({
    ...documentFields,
    builds: z.array(buildSchema),
    vtables: z.array(vtableSchema),
    witnessTables: z.array(witnessTableSchema),
  })
  .meta({ title: "sil-dispatch tables" });

export type Vtable = z.infer<typeof vtableSchema>;
export type WitnessTable = z.infer<typeof witnessTableSchema>;
export type Tables = z.infer<typeof tablesSchema>;
