import type { AnalysisSnapshot } from "../../analysis/snapshot.ts";
import type { Construct } from "../../model/construct.ts";
import type { FunctionInfo } from "../../model/name.ts";
import type { OverheadSite } from "../../model/site.ts";
import type { Diagnostic } from "../rule.ts";
import type { Fix } from "./fix.ts";
import { createSiteDiagnostic } from "./site-diagnostic.ts";

export type ConstructSite<Kind extends Construct["kind"]> = OverheadSite & {
  construct: Extract<Construct, { kind: Kind }>;
};

/** The sites that one edit removes. */
export interface ConstructGroup<Kind extends Construct["kind"]> {
  sites: ConstructSite<Kind>[];
  /** The first of `sites` that is in a loop or has samples. */
  site: ConstructSite<Kind>;
  /** The phrase for the loop around `site`, or undefined if it is in none. */
  loop: string | undefined;
}

/** Returns a key that is equal for a function and its specializations. */
export const getFunctionKey = ({ module, name }: FunctionInfo): string => `${module} ${name.display}`;

/**
 * Groups the optimized sites of one kind of construct by `getKey`. Returns the groups with a site that is in a loop,
 * has samples, or satisfies `isRepeated`.
 */
export function listConstructGroups<Kind extends Construct["kind"]>(
  { optimized, loops, profile }: AnalysisSnapshot,
  kind: Kind,
  getKey: (site: ConstructSite<Kind>) => unknown,
  isRepeated: (site: ConstructSite<Kind>) => boolean = () => false,
): ConstructGroup<Kind>[] {
  const constructs = (optimized?.overheads ?? []).filter(
    (site): site is ConstructSite<Kind> => site.construct?.kind === kind,
  );
  return [...Map.groupBy(constructs, getKey).values()].flatMap((sites) => {
    const isSampled = (site: OverheadSite): boolean => (profile?.getSampleFraction([site]) ?? 0) > 0;
    // An exempt site is in another module's code, and that module's own site gets the advice.
    const site = sites.find(
      (candidate) =>
        isSampled(candidate) ||
        (!candidate.exemption &&
          (isRepeated(candidate) || loops.describeEnclosingLoop(candidate) !== undefined)),
    );
    return site ? { sites, site, loop: loops.describeEnclosingLoop(site) } : [];
  });
}

/** Creates a diagnostic at `group.site`. Its message has the `cost`, the loop if there is one, and the `edit`. */
export function createGroupDiagnostic<Kind extends Construct["kind"]>(
  { sites, site, loop }: ConstructGroup<Kind>,
  subject: string,
  { cost, edit, candidates = [] }: { cost: string; edit: string; candidates?: Fix[] },
): Diagnostic {
  const message = [cost, loop && `This runs in ${loop}.`, edit].filter(Boolean).join(" ");
  return { ...createSiteDiagnostic(site, subject, message), sites, candidates };
}
