import type { SuggestedFix } from "../../model/results.ts";
import type { RenderOptions } from "../options.ts";
import { escapeUnprintable, formatCount } from "../plain-text.ts";

/** A safe fix is cut to this many lines. An unsafe one is shown whole, because the user must judge it. */
const MAX_SAFE_LINE_COUNT = 12;

/** Renders the lines that `fix` removes and adds, under the location of each group of them. */
export function* renderChangedLines(fix: SuggestedFix, { style }: RenderOptions): Generator<string> {
  const lines = fix
    .listChangedLines()
    .flatMap(({ file, line, removed, added }) => [
      style.dim(escapeUnprintable(`${file}:${line}`)),
      ...removed.map((text) => style.red(formatLine(`- ${text}`))),
      ...added.map((text) => style.green(formatLine(`+ ${text}`))),
    ]);
  const limit =
    fix.safety === "safe" && lines.length > MAX_SAFE_LINE_COUNT + 1 ? MAX_SAFE_LINE_COUNT : lines.length;
  for (const line of lines.slice(0, limit)) yield `    ${line}`;
  if (lines.length > limit) yield style.dim(`    and ${formatCount(lines.length - limit, "more line")}`);
}

const formatLine = (text: string): string => escapeUnprintable(text.trimEnd().replaceAll("\t", "    "));
