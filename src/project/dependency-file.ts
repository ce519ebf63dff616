import { readFile } from "node:fs/promises";
import { resolve } from "node:path";

/**
 * Returns the absolute paths of the prerequisites in the Makefile dependency file at `path`, which swiftc or clang
 * wrote.
 */
export async function readDependencies(path: string, cwd = "."): Promise<string[]> {
  const rules = (await readFile(path, "utf8")).replace(/\\\r?\n/g, " ").split("\n");
  const words = rules.flatMap((rule) => rule.replace(/^.*?:(?=\s|$)/, "").match(/(?:\\.|\S)+/g) ?? []);
  return [...new Set(words)].map((word) => resolve(cwd, word.replace(/\\([ #:\\])|\$(\$)/g, "$1$2")));
}
