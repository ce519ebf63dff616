import type { z } from "zod";
import { SilDispatchError } from "../base/errors.ts";
import { isRegularFile } from "../base/paths.ts";
import { readUpTo } from "../base/text.ts";
import { SCHEMA_VERSION } from "../model/kinds.ts";
import type { Report } from "../model/schemas/report.ts";

/**
 * Reads the JSON file at `path` and validates it against `schema`. `documentKind` is "report" or "baseline", for
 * error messages.
 */
export async function readDocument<Document>(
  path: string,
  schema: z.ZodType<Document>,
  documentKind: string,
): Promise<Document> {
  const text = await readUpTo(path);
  let json: unknown;
  try {
    json = JSON.parse(text);
  } catch (error) {
    const cause = /^<{7} /m.test(text)
      ? "it contains merge conflict markers"
      : error instanceof Error
        ? error.message
        : "";
    throw new SilDispatchError(`${path} is not a whole ${documentKind}: ${cause}.`);
  }
  const version =
    json && typeof json === "object" && "schemaVersion" in json ? json.schemaVersion : undefined;
  if (typeof version === "number" && version > SCHEMA_VERSION) {
    throw new SilDispatchError(
      `${path} has format version ${version}, from a newer sil-dispatch. This one reads version ${SCHEMA_VERSION}: upgrade it.`,
    );
  }
  const result = schema.safeParse(json);
  if (result.success) return result.data;
  const [issue] = result.error.issues;
  throw new SilDispatchError(
    `${path} is not a sil-dispatch ${documentKind}: at ${issue?.path.join(".") || "the top"}, ${issue?.message.toLowerCase()}.`,
  );
}

/** Returns the report saved at `path`, or undefined if the file is not JSON. */
export async function readSavedReport(path: string): Promise<Report | undefined> {
  if (!isRegularFile(path) || !/^\s*\{\s*"/.test(await readUpTo(path, 1))) return undefined;
  return readDocument(path, (await import("../model/schemas/report.ts")).reportSchema, "report");
}
