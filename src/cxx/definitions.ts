import { detachString } from "../base/string-pool.ts";
import { findDebugId } from "./llvm/metadata.ts";
import type { IrFunction } from "./llvm/reader.ts";

/** What a function's body refers to, besides its calls and casts. */
export interface IrDefinition {
  symbol: string;
  /** The ID of the function's `DISubprogram` node. */
  debugId: number | undefined;
  /** The globals whose address an instruction takes. Only some of them are functions. */
  references: { symbol: string; debugId: number | undefined }[];
  /** The IDs of the distinct debug locations of the instructions. */
  debugIds: number[];
}

/** Captures a global that is not followed by an argument list. */
const GLOBAL_OPERAND = /@(?:([-\w$.]+)(?![-\w$.(])|"([^"]*)"(?!\())/g;

export function scanDefinition({ name, debugId, lines }: IrFunction): IrDefinition {
  const references: IrDefinition["references"] = [];
  const debugIds = new Set<number>();
  for (const { text } of lines) {
    const lineId = findDebugId(text);
    if (lineId !== undefined) debugIds.add(lineId);
    // A comparison with a function's address, as in speculative devirtualization, does not pass the function on.
    if (!text.includes("@") || text.includes(" = icmp ")) continue;
    for (const [, plain, quoted = plain] of text.matchAll(GLOBAL_OPERAND))
      if (quoted !== undefined) references.push({ symbol: detachString(quoted), debugId: lineId });
  }
  return { symbol: name, debugId, references, debugIds: [...debugIds] };
}
