// Groups the functions of an optimized build into the declarations that they were compiled from.
import type { Analysis } from "../model/analysis.ts";
import type { Entry } from "../model/call-paths.ts";
import type { DeclaredFunction } from "../model/code-graph.ts";
import { getLocationKey } from "../model/location.ts";
import type { Name } from "../model/name.ts";
import { getCodeGraph } from "./reachability.ts";

/** The lines of one declaration. `file` is a path as the locations of sites have it. */
export interface LineRange {
  file: string;
  line: number;
  endLine: number;
}

const getDepth = ({ enclosing }: Name): number => (enclosing ? 1 + getDepth(enclosing) : 0);

/** Returns the functions of each declaration. `functions` must have one declaration name. */
function groupOverloads(functions: DeclaredFunction[]): DeclaredFunction[][] {
  const isSameDeclaration = (a: DeclaredFunction, b: DeclaredFunction): boolean => {
    const [first, second] = [a.function.declaredAt, b.function.declaredAt];
    // The symbol of a specialization starts with that of its generic function.
    if (
      b.declarationSymbol.startsWith(a.declarationSymbol) &&
      (b.function.name.isSpecialized || a.declarationSymbol === b.declarationSymbol)
    )
      return true;
    if (first && second) return getLocationKey(first) === getLocationKey(second);
    // Without locations and the generic function, nothing distinguishes the specializations of overloads.
    return (
      a.module === b.module && !first && !second && [a, b].every((copy) => copy.function.name.isSpecialized)
    );
  };
  const groups: DeclaredFunction[][] = [];
  for (const candidate of functions.toSorted(
    (a, b) => a.declarationSymbol.length - b.declarationSymbol.length,
  )) {
    const group = groups.find((members) => members.some((member) => isSameDeclaration(member, candidate)));
    if (group) group.push(candidate);
    else groups.push([candidate]);
  }
  return groups;
}

export function groupByDeclaration(functions: DeclaredFunction[]): DeclaredFunction[][] {
  return [...Map.groupBy(functions, ({ declarationName }) => declarationName).values()].flatMap(
    groupOverloads,
  );
}

/** `functions` must not be empty. */
export function createEntry(functions: DeclaredFunction[]): Entry {
  const infos = functions.map((declared) => declared.function);
  const names = new Set(infos.map(({ name }) => name.display));
  return {
    name: [
      ...(names.size === 1 ? names : new Set(functions.map(({ declarationName }) => declarationName))),
    ].join(", "),
    location: infos.flatMap(({ declaredAt }) => declaredAt ?? []).toSorted((a, b) => a.line - b.line)[0],
    functions: infos,
  };
}

/** Returns the outermost declarations on the lines of `range`, each with its copies in `functions`. */
export function listDeclarationsAt(
  functions: DeclaredFunction[],
  { file, line, endLine }: LineRange,
): DeclaredFunction[][] {
  const inRange = functions.filter(
    ({ function: { declaredAt, name } }) =>
      declaredAt?.file === file &&
      declaredAt.line >= line &&
      declaredAt.line <= endLine &&
      name.kind !== "helper",
  );
  const depth = Math.min(...inRange.map(({ function: { name } }) => getDepth(name)));
  const outermost = new Set(inRange.filter(({ function: { name } }) => getDepth(name) === depth));
  const names = new Set([...outermost].map(({ declarationName }) => declarationName));
  // A copy in another module can lack a location.
  return groupByDeclaration(functions.filter(({ declarationName }) => names.has(declarationName)))
    .filter((group) => group.some((member) => outermost.has(member)))
    .map((group) => group.filter((member) => outermost.has(member) || !member.function.declaredAt));
}

/**
 * Returns the entry for the declaration on the lines of `range`, with all its accessors and specializations. Returns
 * undefined if the build has no code for it: it is unused, or was inlined and left no instruction.
 */
export function findEntryAt(analysis: Analysis, range: LineRange): Entry | undefined {
  const functions = listDeclarationsAt(getCodeGraph(analysis).listFunctions(), range).flat();
  return functions.length > 0 ? createEntry(functions) : undefined;
}
