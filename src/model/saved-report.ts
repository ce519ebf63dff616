import { SilDispatchError } from "../base/errors.ts";
import { redactTitle, redactDefineValues } from "../base/redaction.ts";
import type { Analysis } from "./analysis.ts";
import { getLocationKey, type SourceReader } from "./location.ts";
import { createName, type FunctionInfo, type Name } from "./name.ts";
import { listReplacedSites } from "./replaced-sites.ts";
import type { Call, Cast, Overhead, Report } from "./schemas/report.ts";
import { isReported, mergeCopies, getStableKey, getSubject, type Site } from "./site.ts";

const SWIFT_NAME =
  /^((?:(?:`[^`]*`|[\p{L}\p{N}_$]+)\.)*)(.+?)(?:\.(getter|setter|modify2?|read2?)|\(([^()]*)\))?$/u;

/**
 * Parses a display name into a `Name`. Only saved reports and baselines need this, since they store no structured
 * names.
 */
export function parseDisplayName(display: string): Name {
  const stable = display.replace(/(?:closure #\d+|defer) in /g, "");
  if (display.includes("::")) {
    const base = /(?:^|::)([^:(<]*)(?:<[^(]*)?\((?!unknown|anonymous)/.exec(display)?.[1] ?? "";
    return createName(display, { base: base.replace(/^~.*/, "~") });
  }
  const [, owner = "", base = "", accessor, labels] =
    SWIFT_NAME.exec(display.replace(/^protocol witness for | in .*/g, "")) ?? [];
  const kind = display.startsWith("closure #") ? "closure" : undefined;
  return {
    display,
    stable,
    owner: owner.slice(0, -1).replaceAll("`", ""),
    base: base.replaceAll("`", ""),
    accessor,
    labels: labels === "…" ? undefined : labels,
    kind: kind,
    enclosing: display.includes(" in ")
      ? parseDisplayName(display.slice(display.indexOf(" in ") + 4))
      : undefined,
  };
}

/**
 * Creates an analysis from a saved JSON report. A report lists only sites, so the result has no evidence of
 * inlining or removal.
 */
export function createAnalysisFromReport(report: Report, path: string, files: SourceReader): Analysis {
  if (report.listing === "none")
    throw new SilDispatchError(`${path} was written with --summary, and lists no calls to compare.`);
  const ordinalsByKey = new Map<string, number>();
  const createSite = (row: Call | Cast | Overhead): Site => {
    const { location, origin, build, silLine, caller, reason, instruction } = row;
    const sourceFunction: FunctionInfo = {
      symbol: caller,
      module: report.builds[build]?.module ?? null,
      name: parseDisplayName(caller),
    };
    const site: Site = {
      ...("callee" in row
        ? {
            category: "call",
            kind: row.kind,
            callee: parseDisplayName(row.callee),
            via: row.via,
            member: row.callee,
          }
        : "subject" in row
          ? {
              category: "overhead",
              kind: row.kind,
              subject: parseDisplayName(row.subject),
              replacedSites: row.replaces?.map(createSite),
            }
          : { category: "cast", kind: row.kind, from: row.from, to: row.to, traps: row.traps }),
      sourceFunction,
      location,
      locationKey: location ? getLocationKey(location) : undefined,
      ordinal: 0,
      origin,
      indirection: origin === "library" && location ? "library" : undefined,
      copies: [{ buildIndex: build, irLine: silLine, emittedFunction: sourceFunction }],
      // An error box has no kind of its own, so only its cause identifies it.
      cause: "subject" in row && row.cause === "error-box" ? row.cause : "saved",
      reason,
      instruction,
    };
    // With --all, each copy of a site has its own row. Otherwise each row is a distinct site and needs its own
    // ordinal.
    const key = `${site.locationKey} ${site.category === "call" ? getSubject(site) : getStableKey(site)}`;
    if (report.listing === "sites" || !location)
      ordinalsByKey.set(key, (site.ordinal = ordinalsByKey.get(key) ?? 0) + 1);
    return site;
  };
  const rows = [...report.calls, ...report.casts, ...(report.overheads ?? [])]
    .map(createSite)
    .filter(isReported);
  const filterNote = `${path} was written with a filter, so the calls that it left out look new or gone.`;
  return {
    builds: report.builds.map((build) => ({
      ...build,
      flags: redactDefineValues(build.flags),
      title: redactTitle(build.title),
    })),
    notes: [...report.notes, ...(report.summary.filtered > 0 ? [filterNote] : [])],
    problems: report.problems,
    files,
    sites: report.listing === "sites" ? rows : mergeCopies(rows),
    hidden: report.summary.hidden,
    hasBodies: true,
    incompleteReasons: [],
    hasOverheads: report.overheads !== undefined && report.builds.some(({ stage }) => stage === "canonical"),
    lacksConstructs: !report.coversConstructs,
    listFunctions: () => rows.map(({ sourceFunction }) => sourceFunction.name),
    listTables: () => [],
    getOptimizedCode: () => ({
      instructions: [...rows, ...rows.flatMap(listReplacedSites)].filter(
        (row) => row.category !== "overhead",
      ),
      hasLocations: rows.length === 0 || rows.some(({ location }) => location),
      declarations: new Map(),
      isFunctionEmitted: () => undefined,
      isCopyOf: (symbol, original) => symbol === original,
    }),
  };
}

/**
 * Returns the target type of a baseline's cast `subject`, such as `Dog` for `Pet → Dog`. Any other subject is
 * returned unchanged.
 */
export const parseCastTarget = (subject: string): string => subject.split(" → ").at(-1) ?? "";
