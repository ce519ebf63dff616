import { getCastGroups } from "../analysis/cast-groups.ts";
import type { Rule } from "./rule.ts";
import { listBridgingGuardFixes } from "./support/bridging-guard-fix.ts";
import { FILTER_NAME } from "./support/cast-guard-helpers.ts";
import { createChainGuardFixes } from "./support/chain-guard-fix.ts";
import { createSiteDiagnostic } from "./support/site-diagnostic.ts";

export const castChain: Rule = {
  name: "cast-chain",
  description: "One value cast to several types in turn",
  category: "performance",
  check(snapshot) {
    // A guard's own tests are the fix for other casts.
    const chains = getCastGroups(snapshot).chains.filter(
      ({ functionName }) => !FILTER_NAME.test(functionName.base),
    );
    const guardFixes = createChainGuardFixes(chains, snapshot);
    return chains.map((chain) => {
      const {
        functionName,
        written: [first],
        optimized,
        typeCount,
      } = chain;
      const subject = functionName.display;
      const guardFix = guardFixes.get(chain);
      const message =
        `${subject} tries one ${first.from} against ${typeCount} types in turn. An enum, or a method that each type ` +
        `implements, chooses in one step.${guardFix ? " A smaller edit tests type(of:) first, so that common values skip casts." : ""}`;
      const candidates = [...(guardFix ? [guardFix] : []), ...listBridgingGuardFixes(optimized, snapshot)];
      return { ...createSiteDiagnostic(first, subject, message), sites: optimized, candidates };
    });
  },
};
