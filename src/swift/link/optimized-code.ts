import { countAtMost } from "../../base/grouping.ts";
import type { OptimizedInstruction, OptimizedCode } from "../../model/analysis.ts";
import { getLineKey, getLocationKey } from "../../model/location.ts";
import type { FunctionInfo } from "../../model/name.ts";
import type { Site } from "../../model/site.ts";
import { isCopyOf, findByLongestPrefix } from "../names/symbols.ts";
import type { SummarySections } from "../summary.ts";
import type { SwiftProgram, SwiftUnit } from "./program.ts";
import { createResolvedCall, createSite } from "./sites.ts";

/** Returns the `records` of each function that has a record in a selected file or is declared in a selected file. */
function selectFunctionsInFile(
  records: SummarySections["traces"],
  unit: SwiftUnit,
  isSelectedFile: (path: string) => boolean,
): SummarySections["traces"] {
  const paths = new Set(unit.getSection("emittedLines").keys().filter(isSelectedFile));
  const declarations = unit.getSection("declarations");
  const symbols = new Set<string>();
  for (const { location, emittedFunction, containingFunction = emittedFunction } of records)
    if (paths.has(location?.file ?? "") || paths.has(declarations.get(containingFunction)?.file ?? ""))
      symbols.add(emittedFunction);
  return records.filter(({ emittedFunction }) => symbols.has(emittedFunction));
}

/**
 * Returns the instructions and functions that remain in `program`, for comparison with another build. `isComplete`
 * is false if part of the SIL is missing. With `file`, the instructions are limited to the functions that have
 * code from that source file.
 */
export function createOptimizedCode(
  program: SwiftProgram,
  isComplete: boolean,
  file: string | undefined,
): OptimizedCode {
  const { files } = program;
  const isSelectedFile = (path: string): boolean =>
    files.resolveLocation({ file: path, line: 1, column: 1 }).file === file;
  const units = program.units.filter(
    (unit) => file === undefined || unit.getSection("emittedLines").keys().some(isSelectedFile),
  );
  const listUnitInstructions = (unit: SwiftUnit): OptimizedInstruction[] => {
    const records = unit.isDuplicate ? [] : unit.getSection("traces");
    const selected = file === undefined ? records : selectFunctionsInFile(records, unit, isSelectedFile);
    return selected
      .filter(program.isCompared)
      .flatMap((record) =>
        "subject" in record ? createResolvedCall(record, unit) : (createSite(record, unit) ?? []),
      );
  };
  let cachedInstructions: OptimizedInstruction[] | undefined;
  const getInstructions = (): OptimizedInstruction[] =>
    (cachedInstructions ??= units.flatMap(listUnitInstructions));
  const functions = units.flatMap((unit) =>
    Array.from(unit.getSection("declarations"), ([symbol, location]) => ({
      symbol,
      declaredAt: unit.resolveLocation(location),
    })),
  );
  const bySymbol = new Map(functions.map((fn) => [fn.symbol, fn]));
  let sortedSymbols: string[] | undefined;
  const declarations = new Map<string, string>();
  const declarationLocationKeys = new Set<string>();
  for (const { symbol, declaredAt } of functions) {
    if (!declaredAt) continue;
    declarations.set(symbol, `${declaredAt.line}:${declaredAt.column}`);
    declarationLocationKeys.add(getLocationKey(declaredAt));
  }
  let lines: Set<string> | undefined;
  const getLines = (): Set<string> =>
    (lines ??= new Set(
      units
        .flatMap((unit) => [...unit.getSection("emittedLines")])
        .flatMap(([path, lineNumbers]) =>
          Array.from(lineNumbers, (line) =>
            getLineKey(files.resolveLocation({ file: path, line, column: 1 })),
          ),
        ),
    ));
  const hasLocations =
    declarations.size > 0 || program.units.some((unit) => unit.getSection("emittedLines").size > 0);
  // A missing function is known to be removed only if the SIL is complete, and is either raw or has the debug
  // scopes that reveal inlined copies.
  const provesAbsence = isComplete && (hasLocations || program.units.every(({ summary }) => summary.isRaw));

  function isFunctionEmitted(
    { sourceFunction, containingFunction, indirection, location }: Site,
    areLocationsStable: boolean,
  ): boolean | undefined {
    const { symbol, name, declaredAt } =
      indirection === "key-path" ? sourceFunction : (containingFunction ?? sourceFunction);
    const symbols = (sortedSymbols ??= [...bySymbol.keys()].sort());
    const isEmitted =
      bySymbol.has(symbol) ||
      symbols[countAtMost(symbols, symbol)]?.startsWith(symbol) ||
      // An autoclosure is always inlined into its enclosing function, whose symbol is a prefix of the
      // autoclosure's. If that function is an initializer, its symbol ends in `fc` or `fC`.
      (name.kind === "autoclosure" &&
        [symbol, symbol.replace(/fc(?=\w*fu\d*_$)/, "fC")].some((candidate) =>
          findByLongestPrefix(candidate, bySymbol),
        )) ||
      (areLocationsStable &&
        ((declaredAt && declarationLocationKeys.has(getLocationKey(declaredAt))) ||
          getLines().has(getLineKey(location))));
    return isEmitted || (provesAbsence ? false : undefined);
  }
  // Only SIL that includes comments shows which functions have a body, so the result is false for other SIL.
  const hasNoGenericBody = ({ symbol }: FunctionInfo): boolean =>
    units.every(({ summary, functionNames }) => summary.hasEndComments && !functionNames.has(symbol));
  return {
    get instructions() {
      return getInstructions();
    },
    hasLocations,
    declarations,
    isFunctionEmitted,
    hasNoGenericBody,
    isCopyOf,
  };
}
