// Selects the environment variables that a package's plan depends on.
import { listEnvironmentReads } from "../../../source/manifest.ts";
import { hashValues } from "../../cache/content.ts";

/** The names of the environment variables that manifests read, or "all" if they cannot be determined. */
export type ReadVariables = string[] | "all";

/** Variables that a shell or terminal sets per command or window, and that SwiftPM's planning does not use. */
const SESSION_VARIABLE =
  /^(?:_|(?:OLD)?PWD|SHLVL|COLUMNS|LINES|WINDOWID|STY|GPG_TTY|SECURITYSESSIONID|SSH_(?:TTY|CLIENT|CONNECTION|AUTH_SOCK)|(?:TMUX|KITTY_|ALACRITTY_|KONSOLE_|WT_|VSCODE_|XDG_SESSION_)\w*|\w*(?:TERM|COLOR)\w*)$/;

export function listReadVariables(manifestSources: readonly string[]): ReadVariables {
  const names = manifestSources.flatMap(listEnvironmentReads);
  return names.every((name) => name !== undefined) ? names : "all";
}

/** Hashes the environment, without the session variables that are not in `readVariables`. */
export function hashEnvironment(readVariables: ReadVariables): string {
  const variables = Object.entries(process.env).filter(
    ([name]) => readVariables === "all" || readVariables.includes(name) || !SESSION_VARIABLE.test(name),
  );
  return hashValues(variables.map((variable) => variable.join("=")).sort());
}
