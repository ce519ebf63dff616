import type { VersionTiming } from "../../model/results.ts";
import type { CheckResult } from "../../model/schemas/check.ts";
import { getSubject } from "../../model/site.ts";
import { serializeLocation } from "./common.ts";

/** Returns the `timing` field of `check` and `compare`, or no field if nothing was timed. */
export function serializeVersionTiming(timing: VersionTiming | undefined): Pick<CheckResult, "timing"> {
  if (!timing) return {};
  const { verdict, secondsBefore, secondsAfter, runs, sameOutput } = timing;
  const sites = timing.grownSites.map(({ site, ...times }) => ({
    kind: site.kind,
    subject: getSubject(site),
    caller: site.sourceFunction.name.display,
    location: serializeLocation(site.location),
    secondsBefore: times.secondsBefore,
    secondsAfter: times.secondsAfter,
  }));
  return { timing: { verdict, secondsBefore, secondsAfter, runs, sameOutput, sites } };
}
