// The wording of `require static`, for every format of `check`.
import type { CallPaths, OpaqueCall } from "../../model/call-paths.ts";
import type { Requirement } from "../../model/results.ts";
import { getSubject } from "../../model/site.ts";
import { formatCount } from "../plain-text.ts";
import { addCallPath, createOpaqueSection } from "./call-paths.ts";
import { getItemOrigin } from "./formatting.ts";
import type { Section, ViewItem } from "./report-view.ts";

const RULE = {
  name: "require-static",
  description: "A site that a function with `require static` can reach",
};

const countOpaqueCalls = (requirements: Requirement[]): number =>
  requirements.reduce((sum, { opaqueCalls }) => sum + opaqueCalls.length, 0);

/** Returns the clause of the verdict about `requirements`, or undefined if there are none. */
export function formatRequirements(requirements: Requirement[]): string | undefined {
  const [first] = requirements;
  if (!first) return undefined;
  const failed = requirements.filter(({ passed }) => !passed);
  const subject =
    requirements.length === 1 ? first.paths.entry.name : formatCount(requirements.length, "function");
  if (failed.length > 0)
    return `${failed.length === 1 ? failed[0]?.paths.entry.name : formatCount(failed.length, "function")} must be static, and can reach a dynamic site`;
  const opaqueCount = countOpaqueCalls(requirements);
  return opaqueCount === 0
    ? `${subject} can reach no dynamic site`
    : `no dynamic site was found from ${subject}, but ${formatCount(opaqueCount, "call")} could not be followed`;
}

const createOpaqueItems = (paths: CallPaths, opaqueCalls: OpaqueCall[]): ViewItem[] =>
  createOpaqueSection({ ...paths, opaqueCalls }).items;

/** Returns the violations of each of `requirements`, and then the calls that were not followed. */
export function listRequirementSections(requirements: Requirement[]): Section[] {
  const violations = requirements.map(
    ({
      paths,
      paths: {
        entry: { name },
      },
      builds,
      violations: sites,
      unlistedCalls,
    }) => ({
      title: `Reachable from ${name}, which must be static`,
      items: [
        ...sites.map(({ site, chain }) => {
          const [{ kind, reason }, subject] = [site, getSubject(site)];
          const message = `${name} must be static, and can reach the ${kind} site ${subject}: ${reason}`;
          const origin = getItemOrigin(site, builds);
          return addCallPath(
            { ...origin, rule: RULE, level: "error", kind, subject, detail: reason, message },
            chain,
          );
        }),
        ...createOpaqueItems(paths, unlistedCalls).map((item): ViewItem => ({
          ...item,
          rule: RULE,
          level: "error",
          message: `${name} must be static, and can reach ${item.subject}: ${item.detail}`,
        })),
      ],
    }),
  );
  const opaqueSections = requirements.map(({ paths, opaqueCalls }) => ({
    title: `Calls from ${paths.entry.name} that are not followed`,
    items: createOpaqueItems(paths, opaqueCalls).map((item): ViewItem => ({ ...item, level: "note" })),
  }));
  return [...violations, ...opaqueSections];
}
