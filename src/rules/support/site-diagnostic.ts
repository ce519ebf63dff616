import type { Site } from "../../model/site.ts";
import type { Diagnostic } from "../rule.ts";

/** Creates a diagnostic that is located at `site`, affects only that site, and has no fix. */
export function createSiteDiagnostic(site: Site, subject: string, message: string): Diagnostic {
  return {
    subject,
    message,
    location: site.location,
    module: site.sourceFunction.module,
    sites: [site],
    candidates: [],
  };
}
