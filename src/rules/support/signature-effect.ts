import { isExported } from "../../analysis/access.ts";
import type { IndexedBuild } from "../../analysis/indexed-build.ts";
import type { Location } from "../../model/location.ts";
import type { TextEdit } from "../../source/source-change.ts";
import type { DeclarationInFile, SwiftSource } from "../../source/swift-source.ts";
import type { Effect } from "./fix.ts";

/** One token of a source file. */
export interface TokenInFile {
  source: SwiftSource;
  index: number;
}

/** Returns the token that starts at `location`, if its file is readable. */
export function findTokenAt(
  location: Location | null | undefined,
  { program }: IndexedBuild,
): TokenInFile | undefined {
  const source = location && program.sources.get(location.file);
  return source ? { source, index: source.tokens.findIndex(source.lines.getOffset(location)) } : undefined;
}

/** Returns the modifiers of a declaration, followed by those of its extension, as the access queries take them. */
export function getAccessModifiers({ declaration }: DeclarationInFile): { modifiers: string[] } {
  return {
    modifiers: [...declaration.modifiers, ...(declaration.extension?.modifiers ?? [])]
      .filter(({ argument }) => argument === undefined)
      .map(({ name }) => name),
  };
}

/** Creates the effect of `edits` that change the type of the declaration `syntax`. */
export function createSignatureEffect(
  syntax: DeclarationInFile,
  module: string | null,
  edits: TextEdit[],
): Effect {
  const owner = syntax.declaration.owner ?? "";
  return {
    ...syntax,
    kind: "signature",
    module,
    owner,
    isExported: isExported(getAccessModifiers(syntax)),
    edits,
  };
}
