import { readFile } from "node:fs/promises";
import { basename, dirname } from "node:path";
import { findCommonDirectory } from "../base/paths.ts";
import { listImportedModules } from "../source/swift-source.ts";

/** Modules that Foundation imports. A user module with one of these names would depend on itself. */
const TOOLCHAIN_MODULES =
  /^(?:Swift\w*|Builtin|Foundation\w*|Core\w+|Dispatch|Glibc|Darwin|ObjectiveC|Observation|Combine|System|Synchronization|Cxx\w*|XPC|IOKit|Security|os|_\w+)$/;

/**
 * Returns a module name for `files`: their directory's name if it is usable, or else `main`. Code can qualify names
 * with its own module, as in `Yams.Node`.
 */
export async function guessModuleName(files: string[], directory: string | undefined): Promise<string> {
  const [firstFile, secondFile] = files;
  if (directory === undefined && firstFile !== undefined && secondFile === undefined) return "main";
  const root = findCommonDirectory(files);
  const name = basename(/^(?:Sources?|src)$/.test(basename(root)) ? dirname(root) : root).replaceAll(
    "-",
    "_",
  );
  if (!/^[A-Za-z]\w*$/.test(name) || TOOLCHAIN_MODULES.test(name)) return "main";
  const sources = await Promise.all(files.map((file) => readFile(file, "utf8").catch(() => "")));
  return sources.some((source) => listImportedModules(source).includes(name)) ? "main" : name;
}

/** Returns the module name that SwiftPM derives from the name `target`. */
export function getTargetModuleName(target: string): string {
  return target.replace(/[^\p{L}\p{N}_]|^\d/gu, "_");
}
