// Checks that the functions with a `// sil-dispatch: require static` comment reach no site.
import type { Analysis } from "../../model/analysis.ts";
import type { CallPaths, OpaqueCall } from "../../model/call-paths.ts";
import type { Location } from "../../model/location.ts";
import type { AllowComment, Requirement } from "../../model/results.ts";
import type { Site } from "../../model/site.ts";
import { findRequirementComments, type RequirementComment } from "../../source/requirement-comments.ts";
import { findEntryAt } from "../reachability-entries.ts";
import { findCallPaths } from "../reachability.ts";
import { listAllowComments, readUserFiles } from "./allow.ts";

export type LocatedComment = RequirementComment & Location;

/** A comment whose function cannot be checked. An `inactive` one is in an `#if` branch that the build has no code of. */
export interface UncheckedRequirement {
  location: Location;
  text: string;
  reason: NonNullable<RequirementComment["error"]> | "no-code" | "inactive";
}

/** Returns the requirement comments in the user's files of `analysis`. */
export function listRequirementComments(analysis: Analysis): LocatedComment[] {
  // The sources of a build include neither its headers nor the files of saved output.
  const hasUnlistedFiles = analysis.builds.some(({ compiler, stage }) => compiler === null || stage === null);
  const functions = hasUnlistedFiles ? (analysis.getCodeGraph?.().listFunctions() ?? []) : [];
  const files = functions.flatMap((declared) => declared.function.declaredAt?.file ?? []);
  return [...readUserFiles(analysis, files)].flatMap(([file, text]) =>
    findRequirementComments(file, text).map((comment) => ({ ...comment, file })),
  );
}

/** Returns what the entry of `paths` reaches, other than direct calls and what `allowed` covers. */
export function evaluateRequirement(
  { builds }: Analysis,
  paths: CallPaths,
  location: Location | null,
  allowed: AllowComment[] = [],
): Requirement {
  const allowedSites = new Set(allowed.flatMap(({ sites }) => sites));
  const isAllowed = (site: Site): boolean =>
    allowedSites.has(site) ||
    (site.imported?.originals.length ? site.imported.originals.every(isAllowed) : false);
  // A generic body that nothing calls is the only code to check if the function has no specialization.
  const hasSpecialization = paths.entry.functions.some(({ name }) => name.isSpecialized);
  const violations = paths.sites
    .filter(({ site }) => site.kind !== "static" && !isAllowed(site))
    .filter(({ site }) => !hasSpecialization || site.exemption !== "unused-copy")
    .map(({ reachedAs, chain }) => ({ site: reachedAs, chain }));
  const isOnAllowedLine = ({ location: call }: OpaqueCall): boolean =>
    allowed.some(
      (comment) =>
        comment.reason !== "" &&
        comment.location.file === call?.file &&
        comment.location.line <= call.line &&
        call.line <= comment.lastLine,
    );
  const violatingSites = new Set(paths.sites.filter(({ site }) => !isAllowed(site)).map(({ site }) => site));
  const groups = Map.groupBy(
    paths.opaqueCalls.filter(({ site }) => !site || !violatingSites.has(site)),
    (call) => !call.site && (call.kind === "unlisted" || call.kind === "closure") && !isOnAllowedLine(call),
  );
  const unlistedCalls = groups.get(true) ?? [];
  return {
    paths,
    location,
    builds,
    passed: violations.length + unlistedCalls.length === 0,
    violations,
    unlistedCalls,
    opaqueCalls: groups.get(false) ?? [],
  };
}

/** Checks `comments` in `analysis`, which must be an optimized build with full summaries and imported sites. */
export function checkRequirements(
  analysis: Analysis,
  comments: LocatedComment[] = listRequirementComments(analysis),
): { requirements: Requirement[]; unchecked: UncheckedRequirement[] } {
  const requirements: Requirement[] = [];
  const unchecked: UncheckedRequirement[] = [];
  const allowed = comments.length > 0 ? listAllowComments(analysis) : [];
  for (const { file, line, column, lastLine, text, error, branch } of comments) {
    const location = { file, line, column };
    const entry = error ? undefined : findEntryAt(analysis, { file, line, endLine: lastLine });
    if (entry) {
      requirements.push(evaluateRequirement(analysis, findCallPaths(analysis, entry), location, allowed));
      continue;
    }
    const isInactive = branch !== undefined && !findEntryAt(analysis, { file, ...branch });
    unchecked.push({ location, text, reason: error ?? (isInactive ? "inactive" : "no-code") });
  }
  return { requirements, unchecked };
}
