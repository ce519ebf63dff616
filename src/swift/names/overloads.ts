import { compareLocations, getLocationKey, type Location } from "../../model/location.ts";
import type { Name } from "../../model/name.ts";
import type { Member } from "../sil/declarations.ts";
import { isInSource } from "../sites/locations.ts";
import type { DeclarationIndex } from "./declaration-index.ts";
import type { FunctionNames } from "./function-names.ts";
import { parseName } from "./names.ts";
import { findByLongestPrefix } from "./symbols.ts";

/**
 * Formatters for the parts of a signature that can distinguish overloads with equal labels: parameter types,
 * effects, result type and `where` clauses.
 */
const SIGNATURE_PART_FORMATTERS: ((member: Member) => string)[] = [
  ({ parameters = [] }) => `(${parameters.map(({ type }) => type).join(", ")})`,
  ({ tail }) => tail.replace(/(?:->|\bwhere )[^]*/, "").trim(),
  ({ tail }) => /->[^]*?(?= where |$)/.exec(tail)?.[0] ?? "",
  ({ tail, extension }) =>
    [extension?.tail, tail].flatMap((text) => /\bwhere [^]*/.exec(text ?? "") ?? []).join(" "),
];

const NO_OVERLOADS = new Map<string, Name>();

/**
 * Gives the overloads in one module distinct display names by appending the parts of their signatures that differ,
 * as in `Crate.load() async`.
 */
export class Overloads {
  private readonly bySymbol = new Map<string, Map<string, Name>>();
  private definitions: Map<string, { symbol: string; location: Location }[]> | undefined;
  private readonly index: DeclarationIndex;
  private readonly functionNames: FunctionNames[];

  constructor(index: DeclarationIndex, functionNames: FunctionNames[]) {
    this.index = index;
    this.functionNames = functionNames;
  }

  /**
   * Returns the distinct name of the overload `symbol`. Returns `name` if it is not overloaded, or if the SIL does
   * not identify the overload.
   */
  getDistinctName(symbol: string, name: Name): Name {
    if (name.labels === undefined || name.kind || name.enclosing || name.isThunk) return name;
    const members = this.index.findMembers(name);
    if (members.length < 2) return name;
    const overloads = this.bySymbol.getOrInsertComputed(getOverloadKey(name), () =>
      this.createOverloadNames(name, members),
    );
    return (overloads.size > 0 && findByLongestPrefix(symbol, overloads)) || name;
  }

  /**
   * Returns the distinct names of the overloads `members`, by symbol. Declarations have no symbols but are printed
   * in source order, so they are paired with the definitions sorted by location.
   */
  private createOverloadNames(name: Name, members: Member[]): Map<string, Name> {
    const sortedDefinitions = this.findDefinitions(name).toSorted((a, b) =>
      compareLocations(a.location, b.location),
    );
    const definitionsByLocation = [
      ...Map.groupBy(sortedDefinitions, ({ location }) => getLocationKey(location)).values(),
    ];
    if (
      definitionsByLocation.length !== members.length ||
      sortedDefinitions[0]?.location.file !== sortedDefinitions.at(-1)?.location.file
    )
      return NO_OVERLOADS;
    // Append a signature part only if it increases the number of distinct names.
    let suffixes = members.map((): string[] => []);
    for (const formatPart of SIGNATURE_PART_FORMATTERS) {
      const extendedSuffixes = members.map((member, index) => [
        ...(suffixes[index] ?? []),
        formatPart(member),
      ]);
      if (new Set(extendedSuffixes.map(String)).size > new Set(suffixes.map(String)).size)
        suffixes = extendedSuffixes;
    }
    const { stable, owner, base, labels, isStatic = false } = name;
    return new Map(
      definitionsByLocation.flatMap((functions, index) => {
        const display = [name.display, ...(suffixes[index] ?? [])].filter(Boolean).join(" ");
        return functions.map(({ symbol }) => [symbol, { display, stable, owner, base, labels, isStatic }]);
      }),
    );
  }

  private findDefinitions(name: Name): { symbol: string; location: Location }[] {
    this.definitions ??= Map.groupBy(
      this.functionNames.flatMap((names) =>
        [...names.listDeclarations()].filter(({ location }) => isInSource(location)),
      ),
      (definition) => getOverloadKey(parseName(definition.name)),
    );
    return this.definitions.get(getOverloadKey(name)) ?? [];
  }
}

function getOverloadKey({ owner, base, labels, isStatic, isThunk, kind }: Name): string {
  return `${owner} ${base} ${labels} ${Boolean(isStatic)} ${Boolean(isThunk)} ${kind}`;
}
