import { getCastGroups } from "../analysis/cast-groups.ts";
import { FILTER_NAME } from "./support/cast-guard-helpers.ts";
import { listHoistedCastFixes } from "./support/hoisted-cast-fix.ts";
import type { Rule } from "./rule.ts";
import { createSiteDiagnostic } from "./support/site-diagnostic.ts";

/** Reports the two most expensive kinds of cast when they run in a loop, and any cast that the loop repeats on one value. */
export const castInLoop: Rule = {
  name: "cast-in-loop",
  description: "A conformance or collection cast in a loop",
  category: "performance",
  check(snapshot) {
    const { optimized, loops } = snapshot;
    const groups = getCastGroups(snapshot);
    return (optimized?.casts ?? []).flatMap((cast) => {
      const { kind, from, to } = cast;
      const isInvariant = groups.isLoopInvariant(cast);
      const isExpensive =
        kind === "conformance" || kind === "collection" || (isInvariant && kind === "general");
      // The test in a guard that a fix wrote is cheaper than the cast that it avoids.
      const isGuard = FILTER_NAME.test(cast.sourceFunction.name.base);
      const loop =
        isExpensive && !isGuard && !groups.isInChain(cast) ? loops.describeEnclosingLoop(cast) : undefined;
      if (loop === undefined) return [];
      const work = { conformance: "searches protocol conformances", collection: "casts every element" }[
        kind as string
      ];
      const edit = isInvariant
        ? "Its value does not change there, so cast once outside the loop."
        : `Store or pass the value as ${to}, so that it is cast once where it is created, or not at all.`;
      const message = `The cast from ${from} to ${to} ${work ?? "runs"} on each pass of ${loop}. ${edit}`;
      const candidates = isInvariant ? listHoistedCastFixes(groups.findOriginal(cast) ?? cast, snapshot) : [];
      return { ...createSiteDiagnostic(cast, cast.sourceFunction.name.display, message), candidates };
    });
  },
};
