import { basename } from "node:path";
import { isInlinable } from "../analysis/access.ts";
import { listInliningRequirements } from "../analysis/inlining-requirements.ts";
import { findUserFunction } from "../analysis/user-function.ts";
import type { Site } from "../model/site.ts";
import type { Rule } from "./rule.ts";
import { listCrossModuleFixes } from "./support/cross-module-fix.ts";
import {
  createInlinableFix,
  getUnfixableReason,
  getUnsafeReason,
  listNames,
} from "./support/inlinable-fix.ts";
import { listSpecializeFixes } from "./support/specialize-fix.ts";
import { formatNames } from "./support/format-names.ts";
import { defineMeasure } from "./support/measure.ts";

const getLineKey = ({ sourceFunction, location }: Site): string =>
  `${sourceFunction.module} ${basename(location?.file ?? "")} ${location?.line}`;

/** Counts by line and not by callee: an inlined function can leave unspecialized calls of its helpers on that line. */
const measureUnspecializedCalls = defineMeasure("unspecialized calls", ({ overheads }) =>
  overheads.filter(({ kind }) => kind === "unspecialized").map(getLineKey),
);

/** A module can specialize a generic function of another module only if the function's body is serialized. */
export const inlinableGeneric: Rule = {
  name: "inlinable-generic",
  description: "A public generic that another module calls unspecialized",
  category: "performance",
  check(snapshot) {
    const { written, optimized } = snapshot;
    const calls = optimized?.overheads.filter(({ cause }) => cause === "not-inlinable") ?? [];
    const callees = new Map(
      calls.map((call) => [call, findUserFunction(optimized?.getCalleeSymbol(call), written)]),
    );
    return [...Map.groupBy(calls, (call) => callees.get(call)?.member).values()].flatMap((sites) => {
      const callee = sites[0] && callees.get(sites[0]);
      if (!callee || isInlinable(callee.member)) return [];
      const requirements = listInliningRequirements(callee, snapshot);
      const [subject, helpers, exposed] = [
        callee.name.display,
        listNames(requirements, "inlinable").slice(1),
        listNames(requirements, "usable-from-inline"),
      ];
      const unfixableReason = getUnfixableReason(requirements);
      const obstacle = unfixableReason ?? getUnsafeReason(requirements);
      const candidates = [
        ...listSpecializeFixes(callee, sites, snapshot),
        ...(unfixableReason ? [] : [createInlinableFix(subject, requirements)]),
        ...listCrossModuleFixes(callee, snapshot),
      ];
      const sentences = [
        `Another module calls ${subject} unspecialized. Make it @inlinable${helpers.length > 0 ? `, with ${formatNames(helpers)}` : ""}.`,
        `This changes public API: ${helpers.length > 0 ? "their bodies become" : "its body becomes"} part of its clients` +
          (exposed.length > 0
            ? `, and ${formatNames(exposed)} must be visible to them, as @usableFromInline.`
            : "."),
        obstacle && `@inlinable has no safe automatic fix: ${obstacle}.`,
      ];
      return {
        subject,
        message: sentences.filter(Boolean).join(" "),
        location: callee.location,
        module: callee.fn.module,
        sites,
        // The alternatives to a safe `@inlinable` are chosen by their timing.
        candidates: candidates.filter(({ needsTiming }) => snapshot.isMeasured || !needsTiming),
        measures: [measureUnspecializedCalls(sites.map(getLineKey))],
      };
    });
  },
};
