// Finds the files that compiler flags name. The compiler's dependency file omits many, such as response files.
import { readFileSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { unwrapForwardedFlags } from "../flags.ts";
import { splitResponseFile } from "../response-file.ts";
import { getFileState } from "./content.ts";

/** A response file marker, or a flag that can be joined to its path. */
const PATH_PREFIX = /^(?:@|-(?:I|include|imacros|i?vfsoverlay)|-[\w-]+=)/;
const OVERLAY_TARGET = /external-contents["']?\s*:\s*(?:"([^"]+)"|'([^']+)'|([^\s,}]+))/g;

export interface FlagInputs {
  /** The flags without forwarders, each followed by the arguments of the response file or clang configuration file that it names. */
  expandedFlags: string[];
  /** The content hash of each file, by absolute path. */
  fileHashes: Record<string, string>;
}

/** Returns the substrings of `flag` that can be a path, as in `@path`, `-flag=name=path` and `-flag=path,path`. */
function listPathCandidates(flag: string): string[] {
  if (flag.startsWith("-D")) return [];
  const value = flag.replace(PATH_PREFIX, "");
  return [...new Set([value, ...value.split(/[=,]/)])].filter((path) => /^[^-]/.test(path));
}

/**
 * Returns the files that `flags` name, directly or through a response file, a configuration file or a VFS overlay.
 * Any argument that is the path of a file counts, because a false match costs only a compile.
 */
export function readFlagInputs(flags: readonly string[], cwd = "."): FlagInputs {
  const expandedFlags: string[] = [];
  const fileHashes: Record<string, string> = {};

  /** Returns the files at `paths` that were not yet recorded. */
  function recordFiles(paths: string[], baseDirectories: string[]): string[] {
    const files: string[] = [];
    for (const file of paths.flatMap((path) => baseDirectories.map((base) => resolve(base, path)))) {
      const { hash } = getFileState(file);
      if (hash === "absent" || file in fileHashes) continue;
      fileHashes[file] = hash;
      files.push(file);
    }
    return files;
  }

  function visitFlags(args: readonly string[], baseDirectories: string[]): void {
    for (const flag of unwrapForwardedFlags(args)) {
      const previous = expandedFlags.at(-1) ?? "";
      expandedFlags.push(flag);
      const hasArguments = /^(?:@|--config=)/.test(flag) || previous === "--config";
      const isOverlay = /^-i?vfsoverlay/.test(flag) || /^-i?vfsoverlay$/.test(previous);
      for (const file of recordFiles(listPathCandidates(flag), baseDirectories)) {
        if (!hasArguments && !isOverlay) continue;
        const text = readFileSync(file, "utf8");
        // Compilers differ on whether a nested path is relative to the file or to the working directory.
        const nestedBases = [...baseDirectories, dirname(file)];
        if (hasArguments) visitFlags(splitResponseFile(text), nestedBases);
        else
          recordFiles(
            Array.from(text.matchAll(OVERLAY_TARGET), (match) => match.slice(1).join("")),
            nestedBases,
          );
      }
    }
  }

  const workingDirectories = flags.filter((_, index) => flags[index - 1] === "-working-directory");
  const environmentFlags = splitResponseFile(process.env["ADDITIONAL_SWIFT_DRIVER_FLAGS"] ?? "");
  visitFlags(
    [...flags, ...environmentFlags],
    [...new Set([".", ...workingDirectories])].map((directory) => resolve(cwd, directory)),
  );
  return { expandedFlags, fileHashes };
}
