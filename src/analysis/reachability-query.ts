import { SilDispatchError } from "../base/errors.ts";
import type { Analysis } from "../model/analysis.ts";
import type { CallPaths } from "../model/call-paths.ts";
import { resolveEntry } from "./reachability-names.ts";
import { findCallPaths } from "./reachability.ts";

/** Returns what the function that `--from` names in `from` can reach. Throws if `analysis` is of raw SIL. */
export function queryCallPaths(analysis: Analysis, from: string): CallPaths {
  if (analysis.builds.some(({ stage }) => stage === "raw"))
    throw new SilDispatchError(
      "--from follows the optimized program, and this SIL is from before the optimizer. Save it with: swiftc -emit-sil -O -wmo -Xllvm -sil-print-debuginfo",
    );
  return findCallPaths(analysis, resolveEntry(analysis, from));
}
