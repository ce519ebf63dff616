import { join } from "shlex";
import { redactDefineValues } from "../base/redaction.ts";
import { STANDARD_INPUT } from "../base/text.ts";
import { splitOptimizationFlags } from "../project/flags.ts";
import type { RenderOptions } from "../render/options.ts";
import { escapeUnprintable } from "../render/plain-text.ts";
import type { ToolchainFlags } from "./options.ts";
import type { ProfileOptions } from "../project/options.ts";

/** Returns why a command with these arguments cannot be printed so that it runs, or undefined if it can. */
function getUnprintableReason(
  words: string[],
  { commands }: ToolchainFlags,
  compilerFlags: string[],
): string | undefined {
  if (redactDefineValues(compilerFlags).some((flag, index) => flag !== compilerFlags[index]))
    return "the value of a define can be a secret";
  if (commands === STANDARD_INPUT || commands?.startsWith("/dev/")) return "its log came from a pipe";
  return words.some((word) => escapeUnprintable(word) !== word) ? "it has a control character" : undefined;
}

/** Returns the arguments of a follow-up command with `options`, or the reason why they cannot be printed. */
function formatArguments(
  inputs: string[],
  flags: ToolchainFlags & ProfileOptions,
  compilerFlags: string[],
  options: string[],
): { text: string; reason?: undefined } | { text?: undefined; reason: string } {
  const { target = [], commands, scheme, destination, swiftc, clang, run, test, profile } = flags;
  const settings = Object.entries({ commands, scheme, destination, swiftc, clang, run, test, profile });
  const { optimization, others } = splitOptimizationFlags(
    compilerFlags.filter((flag) => !flag.startsWith("-emit-sil")),
  );
  const words = [
    ...inputs,
    ...(options.includes("--target") ? [] : target.flatMap((name) => ["--target", name])),
    ...settings.flatMap(([name, value]) => (value === undefined ? [] : [`--${name}`, value])),
    ...(options.some((option) => option.startsWith("-O")) ? [] : optimization),
    ...options,
    ...(others.length > 0 ? ["--", ...others] : []),
  ];
  const reason = getUnprintableReason(words, flags, others);
  return reason === undefined ? { text: join(words) } : { reason };
}

/**
 * Returns the render options for follow-up commands on `inputs` and `flags`. An optimization level or a `--target`
 * among a command's options replaces the current ones.
 */
export function createFollowUpOptions(
  inputs: string[],
  flags: ToolchainFlags & ProfileOptions & Pick<RenderOptions, "isSavedInput">,
  compilerFlags: string[],
  filterOptions: string[] = [],
): Pick<RenderOptions, "formatCommandLine" | "explainArguments"> {
  // `explain` finds the sources of saved output itself. A page is shared, so it omits the arguments of `--run`.
  const explainInputs = flags.isSavedInput || inputs.includes(STANDARD_INPUT) ? [] : inputs;
  return {
    explainArguments: formatArguments(explainInputs, { ...flags, run: undefined }, compilerFlags, []).text,
    formatCommandLine(command, ...options) {
      const { text, reason } = formatArguments(inputs, flags, compilerFlags, [...filterOptions, ...options]);
      if (reason === undefined) return ["sil-dispatch", command, text].filter(Boolean).join(" ");
      const changes = [command && `as ${command}`, options.length > 0 && `with ${join(options)}`].filter(
        Boolean,
      );
      return `Repeat this command ${changes.join(", ")}. It is not printed, because ${reason}.`;
    },
  };
}
