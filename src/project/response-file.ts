// Reads and writes response files: the arguments that swiftc and clang substitute for `@file`.
import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import { isRegularFile } from "../base/paths.ts";

/** One argument. Unlike in a shell, a backslash also escapes inside single quotes. */
const WORD = /(?:\\.|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|\S)+/g;
const QUOTING = /\\(.)|(["'])((?:\\.|(?!\2).)*)\2/g;

const unquote = (word: string): string =>
  word.replace(
    QUOTING,
    (_, escaped?: string, __?: string, quoted = "") => escaped ?? String(quoted).replace(/\\(.)/g, "$1"),
  );

/** Returns the unquoted arguments in the response file `text`. */
export function splitResponseFile(text: string): string[] {
  return (text.replace(/^\/\/.*/gm, "").match(WORD) ?? []).map(unquote);
}

export function formatResponseFile(words: string[]): string {
  return words.map((word) => `${word.replace(/[\s\\"']/g, "\\$&")}\n`).join("");
}

/**
 * Replaces each `@file` in `args` with its arguments, recursively. An `@file` that is missing or in `ancestors` is
 * left unexpanded.
 */
export function expandResponseFiles(args: string[], cwd: string, ancestors: string[] = []): string[] {
  return args.flatMap((arg) => {
    const path = resolve(cwd, arg.slice(1));
    if (!arg.startsWith("@") || !isRegularFile(path) || ancestors.includes(path)) return arg;
    return expandResponseFiles(splitResponseFile(readFileSync(path, "utf8")), cwd, [...ancestors, path]);
  });
}
