// Filters a build's C++ arguments: removes outputs, warnings, and flags that change calls or their source locations.
import { parseArguments } from "../../flags.ts";
import { CXX_SOURCE } from "../../input.ts";

const DROPPED = new RegExp(
  "^-(?:[cSv-]|o.+|M[A-Z]*|M[FTQJ].+|W.*|g(?!cc).*|-?pedantic.*|-coverage|pg|-?save-(?:temps|stats).*|index-.*|" +
    "f(?:no-)?(?:lto|fat-lto|profile|coverage|test-coverage|sanitize|instrument|time-trace|stack-usage|save-optimization|" +
    "optimization-record|(?:pass-)?plugin|deps-|module-(?:mapper|output)|modules-(?:ts|cache-path|prune|validate)|build-session|" +
    "(?:debug|file)-(?:prefix-map|compilation-dir)|(?:color-)?diagnostics|crash-diagnostics|proc-stat|whole-program-vtables).*)$",
);
const DROPPED_WITH_VALUE =
  /^-(?:o|M[FTQJ]|-?serialize-diagnostics|index-(?:store|unit-output)-path|ivfsstatcache|include-pch|load|dependency-(?:file|dot))$/;

export function splitCxxArguments(args: readonly string[]): { flags: string[]; source: string | undefined } {
  const flags: string[] = [];
  let source: string | undefined;
  const iterator = parseArguments(args).values();
  for (const { text: flag, forwarder, words } of iterator) {
    if (DROPPED_WITH_VALUE.test(flag)) iterator.next();
    else if (flag === "-include") flags.push(...words, ...(iterator.next().value?.words ?? []));
    else if (!flag.startsWith("-") && CXX_SOURCE.test(flag)) source = flag;
    else if (forwarder || !DROPPED.test(flag)) flags.push(...words);
  }
  return { flags: [...flags, "-w"], source };
}
