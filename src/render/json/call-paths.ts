import type { CallChain, CallPaths } from "../../model/call-paths.ts";
import type { Call, Report } from "../../model/schemas/report.ts";
import { serializeLocation } from "./common.ts";

const listNames = (chain: CallChain): string[] => chain.map((step) => step.function.name.display);

export function serializeChain(chain: CallChain): Pick<Call, "path" | "pathCalls"> {
  return {
    path: listNames(chain),
    pathCalls: chain.flatMap(({ kind, location }) =>
      kind ? { kind, location: serializeLocation(location) } : [],
    ),
  };
}

/** Returns the fields that `--from` adds to a document, or no field without `callPaths`. */
export function serializeCallPaths(callPaths: CallPaths | undefined): Pick<Report, "entry" | "opaqueCalls"> {
  if (!callPaths) return {};
  const { entry, opaqueCalls } = callPaths;
  return {
    entry: { name: entry.name, location: serializeLocation(entry.location ?? null) },
    opaqueCalls: opaqueCalls.map(({ kind, callee, location, reason, chain }) => ({
      kind,
      callee: callee.display,
      caller: chain.at(-1)?.function.name.display ?? entry.name,
      location: serializeLocation(location),
      reason,
      path: listNames(chain),
    })),
  };
}
