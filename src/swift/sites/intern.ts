import type { StringPool } from "../../base/string-pool.ts";
import type { Attribution, CallRecord, CastRecord } from "./records.ts";

// A new record's strings are slices that keep the input text in memory. These functions replace them with
// interned copies. Strings returned by the parser are already copies.

export function internAttribution<T extends Attribution>(record: T, pool: StringPool): T {
  const { emittedFunction, sourceFunction } = record;
  record.emittedFunction = pool.intern(emittedFunction);
  record.sourceFunction =
    sourceFunction === emittedFunction ? record.emittedFunction : pool.intern(sourceFunction);
  record.containingFunction = pool.intern(record.containingFunction);
  record.inlinedCallee = pool.intern(record.inlinedCallee);
  return record;
}

export function internRecord<T extends CallRecord | CastRecord>(record: T, pool: StringPool): T {
  record.instruction = pool.intern(record.instruction);
  if (record.recordKind === "call") {
    const { callee } = record;
    record.via = pool.intern(record.via);
    if (callee.kind !== "member") callee.name = pool.intern(callee.name);
  } else {
    record.to = pool.intern(record.to);
    if (typeof record.from === "string") record.from = pool.intern(record.from);
  }
  return internAttribution(record, pool);
}
