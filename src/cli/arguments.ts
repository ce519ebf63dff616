import { existsSync } from "node:fs";
import { OPTIMIZATION_FLAGS } from "../project/flags.ts";

export interface SplitArguments {
  toolArguments: string[];
  compilerFlags: string[];
}

/**
 * Separates the compiler flags in `args` from the tool's arguments: optimization flags anywhere, and
 * everything after `--`.
 */
export function splitArguments(args: string[], takesValue: (option: string) => boolean): SplitArguments {
  const toolArguments: string[] = [];
  const compilerFlags: string[] = [];
  for (let index = 0; index < args.length; index++) {
    const arg = args[index] ?? "";
    if (arg === "--") return { toolArguments, compilerFlags: [...compilerFlags, ...args.slice(index + 1)] };
    if (takesValue(arg)) toolArguments.push(...args.slice(index, ++index + 1));
    else if (OPTIMIZATION_FLAGS.has(arg)) compilerFlags.push(arg);
    else toolArguments.push(/^-.*\./.test(arg) && existsSync(arg) ? `./${arg}` : arg);
  }
  return { toolArguments, compilerFlags };
}
