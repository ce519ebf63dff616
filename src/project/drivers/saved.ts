import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { SilDispatchError } from "../../base/errors.ts";
import { redactDefineValues } from "../../base/redaction.ts";
import { getInputName, readText, STANDARD_INPUT } from "../../base/text.ts";
import type { Driver } from "../jobs.ts";
import { saveFiles } from "../saved-output.ts";

/**
 * The driver for saved SIL or LLVM IR. `--save-sil` applies only to standard input, since other inputs are already
 * files.
 */
export const planSavedOutput: Driver = async ({ kind, paths }, { flags = [], saveSil, signal }) => {
  if (flags.length > 0) {
    throw new SilDispatchError(
      `${getInputName(paths[0] ?? "")} is read as ${kind === "llvm" ? "LLVM IR" : "SIL"}, which is already compiled, so ${redactDefineValues(flags).join(" ")} cannot apply. ` +
        "Pass the sources, or leave the flags out.",
    );
  }
  if (saveSil === undefined || !paths.includes(STANDARD_INPUT)) return paths.map((path) => ({ path }));
  const name = kind === "llvm" ? "stdin.ll" : "stdin.sil";
  await saveFiles(saveSil, [{ name, read: () => buffer(readText(STANDARD_INPUT, signal)) }], signal);
  return paths.map((path) => ({ path: path === STANDARD_INPUT ? join(saveSil, name) : path }));
};
