// Distinguishes a build that failed on its own damaged files from one that failed on the user's code.
import { join } from "node:path";

/** Errors of SwiftPM, llbuild, git and the linker about their own files. */
const DAMAGED_STATE =
  /database|malformed|corrupt|truncated|not a git repository|unable to (?:load|restore)|file format not recognized/i;

/** An error in a source file quotes that source, which can contain any word. */
const SOURCE_ERROR = /\.(?:swift|c|cpp|h|m):\d+:\d+: error: (?!.*(?:AST|module) file)/;

/** Returns true if the failure in `message` can come from a damaged file under `buildDirectory`. */
export function isPossibleCacheDamage(message: string, buildDirectory: string): boolean {
  if (message.includes(join(buildDirectory, "checkouts"))) return true;
  return !SOURCE_ERROR.test(message) && (message.includes(buildDirectory) || DAMAGED_STATE.test(message));
}
