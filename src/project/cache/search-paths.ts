// A dependency file lists only the files that a compile found. This module lists the paths where a new file would
// change the result.
import { readFileSync } from "node:fs";
import { delimiter, dirname, join, resolve } from "node:path";
import { findPaths } from "../../base/glob.ts";
import { isInside } from "../../base/paths.ts";
import { unwrapForwardedFlags } from "../flags.ts";
import { hashValues } from "./content.ts";

const SEARCH_FLAG =
  /^(?:-[IF]system|-isystem|-iquote|-idirafter|-iframework|--include-directory|-[IF])=?(.*)$/;
const SEARCH_VARIABLES = ["CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH", "OBJC_INCLUDE_PATH"];
const COMPILER_VARIABLES = [...SEARCH_VARIABLES, "SDKROOT", "DEVELOPER_DIR", "ADDITIONAL_SWIFT_DRIVER_FLAGS"];

const HEADER = /\.(?:h|hh|hpp|hxx|inc|inl|ipp|tcc|def|modulemap|apinotes)$/;
const SWIFT_MODULE = /\.swift(?:module|interface|overlay)$/;
const NOT_PREPROCESSED = /\.(?:swift\w*|modulemap|apinotes|pcm|pch|o|a|so|dylib|json)$/;
/** The header directory of the system, an SDK or a toolchain. */
const SYSTEM_DIRECTORY = /^.*\/usr\/(?:local\/)?(?:include|lib\w*)(?=\/)|^.*\.sdk(?=\/)/;

/** Returns the values of the environment variables that change the compiler's search paths or flags. */
export function getCompilerEnvironment(): (string | undefined)[] {
  return COMPILER_VARIABLES.map((name) => process.env[name]);
}

/** Returns the header and module search directories of swiftc or clang `flags` and of the environment. */
export function getSearchDirectories(flags: readonly string[], cwd = "."): string[] {
  const words = unwrapForwardedFlags(flags);
  const fromFlags = words.flatMap((word, index) => {
    if (word.startsWith("-fmodule-map-file=")) return dirname(word.slice(word.indexOf("=") + 1));
    const value = SEARCH_FLAG.exec(word)?.[1];
    return (value === "" ? words[index + 1] : value) ?? [];
  });
  const fromEnvironment = SEARCH_VARIABLES.flatMap((name) => process.env[name]?.split(delimiter) ?? []);
  return [...new Set([...fromFlags, ...fromEnvironment].map((path) => resolve(cwd, path)))];
}

/** Hashes of the file names under some search directories. */
export interface SearchListing {
  headers: string;
  swiftModules: string;
}

export function hashSearchDirectories(directories: readonly string[]): SearchListing {
  const paths = directories.flatMap((cwd) => findPaths("file", "**/*.*", cwd));
  return {
    headers: hashValues(paths.filter((path) => HEADER.test(path))),
    swiftModules: hashValues(paths.filter((path) => SWIFT_MODULE.test(path))),
  };
}

function readDirectives(file: string): string[] {
  try {
    return (
      readFileSync(file, "utf8")
        .replace(/\\\r?\n/g, "")
        .match(/^\uFEFF?[ \t]*#.*/gm) ?? []
    );
  } catch {
    return [];
  }
}

function listHeaderNames(text: string): string[] {
  return Array.from(text.matchAll(/"([^"\0]{1,200})"|<([^<>\s\0]{1,200})>/g), ([, quoted, angled]) => {
    return quoted ?? angled ?? "";
  });
}

/**
 * Returns every path, existing or not, that `#include` or `__has_include` in `files` can resolve to.
 * The operand can be a macro, so a header name in any directive or in a `-D` flag is a candidate.
 */
export function listHeaderCandidates(
  files: readonly string[],
  searchDirectories: readonly string[],
  flags: readonly string[],
): string[] {
  const headers = files.filter((file) => !NOT_PREPROCESSED.test(file));
  const systemDirectories = headers.flatMap((file) => SYSTEM_DIRECTORY.exec(file)?.[0] ?? []);
  const userHeaders = headers.filter(
    (file) => !SYSTEM_DIRECTORY.test(file) || searchDirectories.some((path) => isInside(path, file)),
  );
  const sysroot = flags[flags.findLastIndex((flag) => flag === "-sdk" || flag === "-isysroot") + 1];
  const defaultDirectories = ["/", ...(sysroot?.startsWith("/") ? [sysroot] : [])].flatMap((root) => [
    join(root, "usr/local/include"),
    join(root, "usr/include"),
  ]);
  const directories = new Set([...searchDirectories, ...defaultDirectories, ...systemDirectories]);
  const directivesByHeader = new Map(userHeaders.map((file) => [file, readDirectives(file)]));
  const defines = [...flags, ...directivesByHeader.values()]
    .flat()
    .filter((text) => /^-D|^\s*#\s*define\b/.test(text));
  const macroNames = defines.flatMap(listHeaderNames);

  const allNames = new Set<string>();
  const candidates = new Set<string>();
  for (const [file, directives] of directivesByHeader) {
    const lookups = directives.filter((text) => /include|import|embed/.test(text));
    const hasMacroOperand = directives.some((text) =>
      /__has_include\w*\s*\(\s*\w|#\s*include\s+\w/.test(text),
    );
    for (const name of [...lookups.flatMap(listHeaderNames), ...(hasMacroOperand ? macroNames : [])]) {
      allNames.add(name);
      candidates.add(resolve(dirname(file), name));
    }
  }
  for (const name of allNames) for (const directory of directories) candidates.add(resolve(directory, name));
  return [...candidates];
}
