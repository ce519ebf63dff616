import type { Style } from "./style.ts";

export const GROUPINGS = ["file", "function", "callee", "type"] as const;
export type Grouping = (typeof GROUPINGS)[number];

export interface RenderOptions {
  groupBy?: Grouping | undefined;
  style: Style;
  /** The maximum line width, in terminal columns. */
  width: number;
  /**
   * Formats a command line that runs the subcommand `command` with `options` on the current inputs and build
   * settings. Returns a sentence instead if the command could not run as printed.
   */
  formatCommandLine: (command: string, ...options: string[]) => string;
  /** The quoted arguments that `explain` needs after its location. Undefined if they cannot be printed. */
  explainArguments?: string | undefined;
  /** The values of `--target`. */
  target?: string[] | undefined;
  /** Whether the inputs are saved reports, which name sources that no follow-up command could compile. */
  isSavedInput?: boolean | undefined;
  /** `--full`: list every row, including those that a large report would only count or merge. */
  full?: boolean | undefined;
  /** `--summary`: print only the totals. */
  summary?: boolean | undefined;
  /** `--source`: print the source with each call marked, instead of a list. */
  source?: boolean | undefined;
  /** `--targets`: print each dynamic call's possible targets below its row. */
  targets?: boolean | undefined;
  /** Returns the lines of `file`, or undefined if it cannot be read. */
  readSource: (file: string) => string[] | undefined;
}

/** Renders a command's `result` as output lines. */
export type Renderer<Result> = (
  result: Result,
  options: RenderOptions,
) => Iterable<string> | Promise<Iterable<string>>;
