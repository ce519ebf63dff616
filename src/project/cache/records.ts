// A cache record is a SHA-256 checksum followed by a serialized value, so that a damaged record is a cache miss.
import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { deserialize, serialize } from "node:v8";
import { writeAtomically } from "../../base/write-atomically.ts";
import { removeOtherType } from "./entries.ts";

const CHECKSUM_LENGTH = 32;

/** Part of the checksum. Change it when a field of any record is renamed or changes meaning. */
const FORMAT_VERSION = "5";

const computeChecksum = (payload: Buffer): Buffer =>
  createHash("sha256").update(FORMAT_VERSION).update(payload).digest();

/** Returns undefined if the record at `path` is missing, unreadable, damaged or in another format. */
export function readRecord<Value>(path: string): Value | undefined {
  try {
    const bytes = readFileSync(path);
    const payload = bytes.subarray(CHECKSUM_LENGTH);
    const isIntact = computeChecksum(payload).equals(bytes.subarray(0, CHECKSUM_LENGTH));
    return isIntact ? (deserialize(payload) as Value) : undefined;
  } catch {
    return undefined;
  }
}

export async function writeRecord(path: string, value: unknown): Promise<void> {
  const payload = serialize(value);
  removeOtherType(path, "file");
  await writeAtomically(path, Buffer.concat([computeChecksum(payload), payload]));
}
