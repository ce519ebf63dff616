import type { SourceDeclaration } from "../../source/declarations.ts";
import type { SwiftSource } from "../../source/swift-source.ts";

/** Returns the member or global declaration that contains `offset`. Top-level code is the function `main`, as in SIL. */
export function findEnclosingCode(source: SwiftSource, offset: number): SourceDeclaration {
  const declaration = source.findEnclosingDeclaration(offset);
  if (declaration?.owner !== undefined) return declaration;
  return {
    keyword: "func",
    name: "main",
    owner: "",
    start: 0,
    keywordOffset: 0,
    end: source.text.length,
    modifiers: [],
    isGeneric: false,
    extension: undefined,
    inherited: [],
  };
}
