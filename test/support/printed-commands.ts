import { execaSync } from "execa";

/** Returns the arguments of each `sil-dispatch` command that `text` has on a line of its own, as a shell splits them. */
export function listPrintedCommands(text: string): string[][] {
  return Array.from(
    text.matchAll(/^#? +sil-dispatch (.*)$/gm),
    ([, words]) => execaSync("sh", ["-c", `printf '%s\\n' ${words}`], { lines: true }).stdout,
  );
}
