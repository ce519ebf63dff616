// Extracts the tools version and the environment variable reads from the source of a package manifest.
import { tokenizeSwift } from "../../grammar/source/swift-lexer.ts";
import type { SourceToken } from "../../grammar/source/tokens.ts";

/** Modules that give a manifest no access to the environment except `Context.environment`. */
const MANIFEST_MODULES = new Set(["PackageDescription", "CompilerPluginSupport"]);

/**
 * Identifiers that can read the environment without an import, if a manifest module re-exports the C library or
 * Foundation.
 */
const INDIRECT_ACCESS = new Set([
  "getenv",
  "secure_getenv",
  "environ",
  "Process",
  "@_silgen_name",
  "@_extern",
]);

/** Returns the name in `["NAME"]` at the start of `tokens`, or undefined for any other expression. */
function parseLiteralSubscript(tokens: SourceToken[]): string | undefined {
  const name = tokens[2]?.text ?? "";
  const isLiteral = tokens.map(({ text }) => text).join("") === `["${name}"]` && !name.includes("\\");
  return isLiteral ? name : undefined;
}

/** Returns the names of the environment variables that `source` can read, or undefined if it can read any. */
export function listEnvironmentReads(source: string): string[] | undefined {
  const tokens = tokenizeSwift(source).filter(({ kind }) => kind !== "comment");
  const names: string[] = [];
  for (const [index, { kind, text }] of tokens.entries()) {
    if (kind !== "word") continue;
    const word = text.replaceAll("`", "");
    if (INDIRECT_ACCESS.has(word)) return undefined;
    if (text === "import" && !MANIFEST_MODULES.has(tokens[index + 1]?.text ?? "")) return undefined;
    if (word !== "environment") continue;
    const name = parseLiteralSubscript(tokens.slice(index + 1, index + 6));
    if (name === undefined) return undefined;
    names.push(name);
  }
  return names;
}

/** Returns the major version in the `swift-tools-version` comment of `source`, or NaN if there is none. */
export const getMajorToolsVersion = (source: string): number => Number.parseInt(getToolsVersion(source), 10);

/** Returns the text after the label of the `swift-tools-version` comment of `source`, or "" if there is none. */
export function getToolsVersion(source: string): string {
  const label = "swift-tools-version:";
  const comment = tokenizeSwift(source).find(({ kind, text }) => kind === "comment" && text.includes(label));
  return comment?.text.split(label)[1] ?? "";
}
