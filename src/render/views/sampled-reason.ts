// Adds what a profile and a test build show about a site to its reason.
import { formatReachability, formatReason } from "../../model/causes.ts";
import type { CastWork, Profile, SiteSampleFractions } from "../../model/profile.ts";
import { isCall, type Site } from "../../model/site.ts";

export const TEST_ONLY_NOTE = "only in the test build";

const CAST_WORK_DESCRIPTIONS: Record<CastWork, string> = {
  bridging: "bridging the value to or from a Foundation object",
  conformance: "in a conformance search",
  copy: "copying and releasing the value",
  lookup: "looking up type metadata",
};

/** Returns `reason`, followed by the `work` that a cast's samples show, if any. */
export function appendCastWork(reason: string, work: SiteSampleFractions["work"]): string {
  if (!work) return reason;
  return `${reason}; ${work.fraction > 0.5 ? "most" : "part"} of its time is spent ${CAST_WORK_DESCRIPTIONS[work.kind]}`;
}

/** Returns the reason of `site`, corrected and extended by its samples in `profile`. */
export function getSampledReason(site: Site, profile: Profile | undefined): string {
  const reachability = isCall(site) && profile?.getSampledReachability(site);
  return reachability
    ? `${formatReason(site.cause, "a type parameter", site.indirection)}; ${formatReachability(reachability)}`
    : appendCastWork(site.reason, profile?.sites.get(site)?.work);
}
