import { getCastGroups } from "../analysis/cast-groups.ts";
import { HOT_SAMPLE_FRACTION } from "../model/profile.ts";
import type { Rule } from "./rule.ts";
import { listBridgingGuardFixes } from "./support/bridging-guard-fix.ts";
import { createSiteDiagnostic } from "./support/site-diagnostic.ts";

/** Only a profile shows that the values which reach a cast are bridged. */
export const bridgingCast: Rule = {
  name: "bridging-cast",
  description: "A cast that bridges its value to an object",
  category: "performance",
  check(snapshot) {
    const { optimized, profile } = snapshot;
    if (!optimized || !profile) return [];
    return optimized.casts.flatMap((cast) => {
      const isReported =
        profile.getCastWork(cast) === "bridging" &&
        profile.getSampleFraction([cast]) >= HOT_SAMPLE_FRACTION &&
        !getCastGroups(snapshot).isInChain(cast);
      if (!isReported) return [];
      const message =
        `The cast from ${cast.from} to ${cast.to} spends its time bridging: it converts a String, Array or Dictionary ` +
        `to an object before it tests the class. Test type(of:) first, so that those values skip the cast, but let an Optional or an AnyHashable through.`;
      const candidates = listBridgingGuardFixes([cast], snapshot);
      return { ...createSiteDiagnostic(cast, cast.sourceFunction.name.display, message), candidates };
    });
  },
};
