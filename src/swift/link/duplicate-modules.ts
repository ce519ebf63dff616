import type { ModuleSummary } from "../summary.ts";

function isDuplicateOf(summary: ModuleSummary, previous: ModuleSummary): boolean {
  if (summary.name !== previous.name || summary.stage !== previous.stage) return false;
  // Every executable defines `main`, so a shared `main` indicates a duplicate only if `summary` has no other
  // symbol.
  const previousSymbols = new Set(previous.ownSymbols);
  return summary.ownSymbols.some(
    (symbol) => previousSymbols.has(symbol) && (symbol !== "main" || summary.ownSymbols.length === 1),
  );
}

/**
 * Returns each of `summaries` that defines a function that a preceding summary of the same module and stage also
 * defines.
 */
export function findDuplicateModules(summaries: ModuleSummary[]): Set<ModuleSummary> {
  return new Set(
    summaries.filter((summary, index) =>
      summaries.slice(0, index).some((previous) => isDuplicateOf(summary, previous)),
    ),
  );
}
