import { parseFunctionHeader } from "../../../grammar/sil/parser.ts";
import { detachString } from "../../base/string-pool.ts";
import type { SilFunction } from "./function.ts";
import { hasRecentSyntax } from "./queries.ts";
import type { ModuleOutline } from "./reader.ts";

/** Detects saved SIL that is only part of its module, such as a file truncated between two functions. */
export class CompletenessChecker {
  private readonly declaredSymbols = new Set<string>();
  private readonly referencedSymbols = new Set<string>();
  private isRecentCompiler = false;

  onHeader(text: string): void {
    const symbol = parseFunctionHeader(text)?.symbol;
    if (symbol !== undefined) this.declaredSymbols.add(detachString(symbol));
  }

  onFunction(body: SilFunction): void {
    this.isRecentCompiler ||= body.comment !== undefined && hasRecentSyntax(body);
    for (const line of body.keyLines) {
      const instruction = line.opcode.endsWith("function_ref") ? line.instruction : undefined;
      if (instruction?.kind === "function-ref") this.referencedSymbols.add(instruction.symbol);
    }
  }

  /** Returns the first reason to consider the module incomplete, or undefined if there is no such reason. */
  getIncompleteReason({ types, tables, fileCount, hasEndComments }: ModuleOutline): string | undefined {
    const tableSymbols = tables.flatMap((table) => table.listEntries().flatMap(({ symbol }) => symbol ?? []));
    const undeclaredSymbol = [...this.referencedSymbols, ...tableSymbols].find(
      (symbol) => !this.declaredSymbols.has(symbol),
    );
    if (undeclaredSymbol !== undefined) return `it uses ${undeclaredSymbol}, and never declares it`;
    const typesWithVtables = new Set(tables.flatMap(({ header }) => (header.protocol ? [] : header.type)));
    for (const { name, declaration } of types.values()) {
      const isClass = declaration?.keyword === "class" || declaration?.keyword === "actor";
      if (isClass && !typesWithVtables.has(name.slice(name.lastIndexOf(".") + 1)))
        return `the class ${name} has no vtable`;
    }
    // Recent compilers end every module with a comment that lists the module's source files.
    return this.isRecentCompiler && hasEndComments && fileCount === 0
      ? "it lacks the list of files that the compiler prints last"
      : undefined;
  }
}
