import { DeclarationSearch } from "../analysis/declaration-search.ts";
import type { Effect } from "../rules/support/fix.ts";
import { SwiftSource } from "../source/swift-source.ts";
import type { NormalizedModule } from "../swift/normalize/normalized-module.ts";

/**
 * Describes a class in `modules` that inherits from a class which one of `effects` makes final. The compiler can
 * accept such a class if its superclass is spelled as a member of a generic type, such as `Array<Base>.Element`.
 * The declarations that SIL prints have the resolved superclass.
 */
export function findFinalSubclass(modules: NormalizedModule[], effects: Effect[]): string | undefined {
  const search = new DeclarationSearch(
    modules.map(({ declarationText }) => new SwiftSource("", declarationText)),
  );
  for (const {
    kind,
    declaration: { keyword, name },
  } of effects) {
    if (kind !== "final" || keyword !== "class") continue;
    for (const { declaration } of search.findCandidates("class", name))
      if (declaration.keyword === "class" && declaration.inherited[0]?.includes(name))
        return `${declaration.name} inherits from ${name}`;
  }
  return undefined;
}
