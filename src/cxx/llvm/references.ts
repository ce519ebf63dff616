import { detachString } from "../../base/string-pool.ts";

/**
 * Captures a global, an attribute group or a metadata node. Strings and comments are matched only to skip
 * them.
 */
const NAME = /(@(?:[-\w$.]+|"[^"]*")|[#!]\d+)|"[^"]*"|;.*/g;
const DECLARATION = /^(?:define |declare |attributes |@|!\d)/;

/**
 * Tracks undeclared names to detect truncated IR: a complete module declares every name that it uses, mostly
 * at its end.
 */
export class ReferenceTracker {
  private readonly isDeclared = new Map<string, boolean>();

  readLine(line: string): void {
    const names = [...line.matchAll(NAME)].flatMap(([, name]) => name ?? []);
    // In a `declare` line, the `!dbg` attachment precedes the declared name.
    const declaredName = line.startsWith("declare ") ? names.find((name) => name.startsWith("@")) : names[0];
    for (const name of names) if (!this.isDeclared.has(name)) this.isDeclared.set(detachString(name), false);
    if (declaredName !== undefined && DECLARATION.test(line)) this.isDeclared.set(declaredName, true);
  }

  findFirstUndeclared(): string | undefined {
    return [...this.isDeclared].find(([, isDeclared]) => !isDeclared)?.[0];
  }
}
