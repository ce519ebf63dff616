import {
  Chalk,
  supportsColor,
  supportsColorStderr,
  type ChalkInstance,
  type ForegroundColorName,
  type ModifierName,
} from "chalk";
import type { CallKind, OverheadKind } from "../model/kinds.ts";

export type Style = ChalkInstance;

export const UNSTYLED: Style = new Chalk({ level: 0 });

/**
 * Returns the style for `stream`. Chalk checks the terminal and FORCE_COLOR but ignores NO_COLOR, so that is
 * checked here.
 */
export function createStyle(stream: "stdout" | "stderr"): Style {
  const support = stream === "stdout" ? supportsColor : supportsColorStderr;
  return support && !process.env["NO_COLOR"] ? new Chalk({ level: support.level }) : UNSTYLED;
}

const KIND_COLORS: Record<string, ForegroundColorName | ModifierName> = {
  static: "green",
  vtable: "yellow",
  witness: "magenta",
  message: "red",
  closure: "cyan",
  unknown: "inverse",
  unspecialized: "redBright",
  box: "redBright",
  "key-path": "redBright",
  erasure: "redBright",
  reflection: "redBright",
  conversion: "redBright",
} satisfies Record<CallKind | OverheadKind, ForegroundColorName | ModifierName>;

/** Returns the color for a site's `kind`. Kinds that are not in `KIND_COLORS`, such as casts, are blue. */
export function getKindStyle(style: Style, kind: string): Style {
  return style[KIND_COLORS[kind] ?? "blue"];
}
