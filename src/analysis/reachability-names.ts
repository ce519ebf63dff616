// Resolves the value of `--from` to an entry.
import { diffChars } from "diff";
import { quote } from "shlex";
import { SilDispatchError } from "../base/errors.ts";
import { getDisplayPath } from "../base/paths.ts";
import type { Analysis } from "../model/analysis.ts";
import type { Entry } from "../model/call-paths.ts";
import type { DeclaredFunction } from "../model/code-graph.ts";
import { compareLocations } from "../model/location.ts";
import { listSwiftSpellings } from "../model/spellings.ts";
import { SwiftSource } from "../source/swift-source.ts";
import {
  createEntry,
  groupByDeclaration,
  listDeclarationsAt,
  type LineRange,
} from "./reachability-entries.ts";
import { getCodeGraph } from "./reachability.ts";

const MAX_LISTED_CANDIDATES = 20;
const MAX_SUGGESTIONS = 5;
const FUNCTION_KEYWORDS = new Set(["func", "init", "deinit", "subscript"]);

const NO_CODE_REASON =
  "has no code in the optimized build. Either nothing uses it, or it was inlined and left no instruction of its own.";

const removeWhitespace = (text: string): string => text.replace(/[\s`]/g, "");

/** Returns the declarations in `functions` that `query` names. A complete name takes precedence over a partial one. */
function matchDeclarations(functions: DeclaredFunction[], query: string): DeclaredFunction[][] {
  const text = removeWhitespace(query);
  const isQuery = (spelling: string): boolean => removeWhitespace(spelling) === text;
  const matches = functions.filter(
    (declared) => declared.function.symbol === query || declared.listSpellings().some(isQuery),
  );
  const groups = groupByDeclaration(matches);
  const exact = groups.filter((group) =>
    group.some(
      ({ declarationName, function: { name } }) => isQuery(declarationName) || isQuery(name.display),
    ),
  );
  return exact.length > 0 ? exact : groups;
}

/** Returns the most readable value of `--from` that selects only `group` from `functions`. */
function getUniqueSpelling(group: DeclaredFunction[], functions: DeclaredFunction[]): string {
  const { name, location } = createEntry(group);
  const [first] = group;
  const sharesLine = functions.some(
    (other) =>
      !group.includes(other) &&
      other.function.declaredAt?.file === location?.file &&
      other.function.declaredAt?.line === location?.line,
  );
  return (
    [name, `${first?.module}.${name}`].find(
      (spelling) => matchDeclarations(functions, spelling).length === 1,
    ) ?? (location && !sharesLine ? `${location.file}:${location.line}` : (first?.function.symbol ?? name))
  );
}

function createAmbiguityError(query: string, groups: DeclaredFunction[][]): SilDispatchError {
  const functions = groups.flat();
  const lines = groups
    .map((group) => ({ group, ...createEntry(group) }))
    .sort((a, b) => compareLocations(a.location ?? null, b.location ?? null))
    .slice(0, MAX_LISTED_CANDIDATES)
    .map(({ group, name, location }) => {
      const spelling = getUniqueSpelling(group, functions);
      const comment = spelling.endsWith(name) ? location && `${location.file}:${location.line}` : name;
      return `  --from ${quote(spelling)}${comment ? `  # ${comment}` : ""}`;
    });
  if (groups.length > lines.length) lines.push(`  and ${groups.length - lines.length} more`);
  return new SilDispatchError(
    [`--from ${query} matches ${groups.length} functions. Pass one of these:`, ...lines].join("\n"),
  );
}

/** Returns the last identifier before the parameters in `query`, or an empty string for an operator or a symbol. */
function getBaseName(query: string): string {
  return /^(?!_Z)(?:\w+(?:\.|::))*(\w+)(?:\(.*)?$/.exec(query)?.[1] ?? "";
}

function listSimilarNames(functions: DeclaredFunction[], query: string): string[] {
  const base = (getBaseName(query) || query).toLowerCase();
  const maxEditLength = Math.max(2, Math.floor(base.length / 3));
  const getDistance = (other: string): number => {
    if (other !== base && base.length > 3 && other.includes(base)) return maxEditLength;
    if (Math.abs(other.length - base.length) > maxEditLength) return Infinity;
    const changes = diffChars(base, other, { maxEditLength });
    return (
      changes?.reduce((sum, { added, removed, count }) => sum + (added || removed ? count : 0), 0) ?? Infinity
    );
  };
  const names = [...Map.groupBy(functions, (declared) => declared.function.name.base.toLowerCase())]
    .map(([other, group]) => ({ group, distance: getDistance(other) }))
    .filter(({ distance }) => distance <= maxEditLength)
    .sort((a, b) => a.distance - b.distance)
    .flatMap(({ group }) => group.map(({ declarationName }) => declarationName));
  return [...new Set(names)].slice(0, MAX_SUGGESTIONS);
}

function createUnknownNameError(analysis: Analysis, query: string): SilDispatchError {
  const modules = new Set(analysis.builds.flatMap(({ module }) => module ?? []));
  const isDeclared = [...modules].some((module) =>
    analysis.listFunctions(module).some((name) => listSwiftSpellings(name, module).includes(query)),
  );
  if (isDeclared) return new SilDispatchError(`${query} ${NO_CODE_REASON}`);
  const names = listSimilarNames(getCodeGraph(analysis).listFunctions(), query);
  return new SilDispatchError(
    [
      `--from ${query} matches no function that has code in the optimized build.${names.length > 0 ? " These have similar names:" : ""}`,
      ...names.map((name) => `  --from ${quote(name)}`),
    ].join("\n"),
  );
}

/** Returns the lines of the innermost Swift function or property around `line`, or that line if the source is unavailable. */
function findEnclosingRange({ files }: Analysis, file: string, line: number): LineRange {
  const bytes = file.endsWith(".swift") ? files.readBytes(file) : undefined;
  const source = bytes && new SwiftSource(file, bytes.toString());
  const ranges = (source?.declarations ?? [])
    .filter(
      ({ keyword, owner }) => FUNCTION_KEYWORDS.has(keyword) || (keyword === "var" && owner !== undefined),
    )
    .map(({ start, end }) => ({
      file,
      line: source?.getLocation(start).line ?? 0,
      endLine: source?.getLocation(end - 1).line ?? 0,
    }));
  return (
    ranges.findLast((range) => range.line <= line && line <= range.endLine) ?? { file, line, endLine: line }
  );
}

function findDeclarationsAtLine(analysis: Analysis, path: string, line: number): DeclaredFunction[][] {
  const functions = getCodeGraph(analysis).listFunctions();
  const allFiles = [...new Set(functions.flatMap((declared) => declared.function.declaredAt?.file ?? []))];
  const exactFile = allFiles.find((file) => file === path || file === getDisplayPath(path));
  const files = exactFile === undefined ? allFiles.filter((file) => file.endsWith(`/${path}`)) : [exactFile];
  if (files.length === 0)
    throw new SilDispatchError(`The optimized build has no function with a location in ${path}.`);
  const groups = files.flatMap((file) => {
    const declarations = listDeclarationsAt(functions, findEnclosingRange(analysis, file, line));
    if (declarations.length > 0) return declarations;
    const site = analysis.sites.find(({ location }) => location?.file === file && location.line === line);
    const siblings = functions.filter(
      (declared) => declared.function.name.base === site?.sourceFunction.name.base,
    );
    return groupByDeclaration(siblings).filter((group) =>
      group.some((declared) => declared.function.symbol === site?.sourceFunction.symbol),
    );
  });
  if (groups.length === 0)
    throw new SilDispatchError(`${path}:${line} is in no function, or its function ${NO_CODE_REASON}`);
  return groups;
}

/**
 * Returns the entry that `query` names: a function's name, with as much of its qualification and parameters as makes it
 * unique, or `FILE:LINE`. Throws an error that lists the candidates if there is not exactly one.
 */
export function resolveEntry(analysis: Analysis, query: string): Entry {
  const [, path, line] = /^(.+?\.[\w+]+):(\d+)(?::\d+)?$/.exec(query) ?? [];
  const groups =
    path === undefined
      ? matchDeclarations(getCodeGraph(analysis).listFunctions(getBaseName(query)), query)
      : findDeclarationsAtLine(analysis, path, Number(line));
  const [group] = groups;
  if (!group) throw createUnknownNameError(analysis, query);
  if (groups.length > 1) throw createAmbiguityError(query, groups);
  return createEntry(group);
}
