import { EXEMPTIONS, type Exemption } from "../../model/causes.ts";
import type { Kind } from "../../model/kinds.ts";
import type { AllowComment, CountChange, GateResult, LoopRegression, SiteMove } from "../../model/results.ts";
import { getSubject, type Site } from "../../model/site.ts";
import { formatCount, formatNumber } from "../plain-text.ts";
import type { ReportView, ViewItem } from "./report-view.ts";
import { formatVersionTiming, listGrowthSections } from "./version-timing.ts";
import { addCallPath, createOpaqueSection, describeOpaqueCalls } from "./call-paths.ts";
import { formatRequirements, listRequirementSections } from "./requirements.ts";
import { createSiteFields } from "./sites.ts";
import { formatBuilds, formatInputs, getItemOrigin } from "./formatting.ts";

type LoopSite = LoopRegression["sites"][number];

const RULES = {
  regression: { name: "regression", description: "A dynamic site that the baseline does not have" },
  loop: {
    name: "loop-regression",
    description: "A site that a loop reaches more often than in the baseline",
  },
  improvement: { name: "improvement", description: "A site of the baseline that is no longer dynamic" },
  moved: { name: "moved", description: "A site that was renamed, or went into a helper" },
  allowed: { name: "allowed", description: "A site that a comment accepts" },
  needless: { name: "needless-allow", description: "An allow comment that accepts nothing" },
  limit: { name: "limit", description: "One of more sites than a limit allows" },
};

const LOOP_REMEDY =
  "A site in a loop: compute its result once, before the loop. An allow comment on the call in the loop accepts the repetition.";
const CAST_REMEDY = "A cast: keep the value's own type, or put the work behind a requirement or an enum.";
const ERROR_BOX_REMEDY =
  "An error box: keep the concrete error type, or store a constant error in a `static let` of type `any Error`.";
const REMEDIES: Partial<Record<Kind, string>> = {
  vtable: "A vtable call: make the class or the member final, if nothing overrides it.",
  witness:
    "A witness call: use the concrete type or `some P` in place of `any P`, and let generic code be specialized.",
  message:
    "A message: drop `dynamic`, or move the @objc member out of its extension, unless Objective-C needs it.",
  closure: "A closure call: call the function itself, or pass a closure that does not escape.",
  unspecialized:
    "An unspecialized call: make your generic function @inlinable, and final if it is a method of a class.",
  box: "A box: keep the concrete type, or make it a final class or at most three words.",
  "key-path": "A key path: access the property directly, or pass a closure in place of the key path.",
  erasure: "An erasure: use the concrete sequence or iterator, or `some Sequence`, in place of the Any type.",
  reflection:
    "A reflection: put the work behind a requirement that each type implements, or interpolate a type's name.",
  conversion: "A conversion: give the collection and its destination the same element type.",
};

const countChangedSites = (changes: CountChange[]): number =>
  changes.reduce((sum, { before, after }) => sum + Math.abs(after - before), 0);

/** Returns the sites of `loops` that are not also new, each with its regression. */
function listRepeatedSites({ loops, regressions }: GateResult): [LoopSite, LoopRegression][] {
  const newSites = new Set(regressions.flatMap(({ sites }) => sites));
  return loops.flatMap((regression) =>
    regression.sites
      .filter(({ site }) => !newSites.has(site))
      .map((site): [LoopSite, LoopRegression] => [site, regression]),
  );
}

function describeLoop({ loop, path }: LoopSite): string {
  const chain = path.join(" → ");
  return loop ? `the loop at ${loop.file}:${loop.line}, in ${chain}` : `the recursion in ${chain}`;
}

function describeGrowth({ kind, before, after }: LoopRegression): string {
  const [countBefore = 0, countAfter = 0] = [before, after].map((counts) =>
    counts.reduce((sum, count) => sum + count, 0),
  );
  return countAfter > countBefore
    ? `its loops reach ${formatCount(countAfter, `${kind} site`)}, and reached ${countBefore}`
    : `${kind} sites are in more nested loops than before`;
}

function formatResult(result: GateResult): string {
  const { passed, baseline, against, judged, regressions, improvements, moved, allowed, limits } = result;
  const sinceClause = against ? ` since ${against.ref}` : "";
  const baselineName =
    against?.ref ?? `the baseline${baseline?.isUpdated ? "" : " (--update keeps the gain)"}`;
  const allowedSiteCount = new Set(allowed.flatMap(({ sites }) => sites)).size;
  const grownLoopCount = new Set(
    listRepeatedSites(result).map(([, loop]) => `${loop.module} ${loop.function}`),
  ).size;
  const parts = [
    result.timing && formatVersionTiming(result.timing),
    formatRequirements(result.requirements),
    baseline?.isUpdated && `recorded ${formatCount(judged, "dynamic site")} in ${baseline.file}`,
    grownLoopCount > 0 && `the loops of ${formatCount(grownLoopCount, "function")} reach more sites`,
    regressions.length > 0
      ? formatCount(countChangedSites(regressions), "new dynamic site") + sinceClause
      : (against ?? baseline?.isUpdated === false) && `no new dynamic sites among ${judged}${sinceClause}`,
    improvements.length > 0 && `${countChangedSites(improvements)} fewer than ${baselineName}`,
    moved.length > 0 && `${moved.reduce((sum, { count }) => sum + count, 0)} moved`,
    allowedSiteCount > 0 && `${allowedSiteCount} allowed`,
    ...limits.map(
      ({ kind, count, max }) =>
        `${formatCount(count, `${kind} site`)}, ${count > max ? "over" : "within"} the limit of ${max}`,
    ),
  ];
  return `${passed ? "Passed" : "Failed"}: ${parts.filter(Boolean).join("; ")}`;
}

function listNextSteps(result: GateResult): string[] {
  const { passed, baseline, regressions, loops, limits, timing } = result;
  // No comment accepts a measured slowdown.
  if (passed || timing?.verdict === "slower") return [];
  const repeatedSites = baseline?.isUpdated ? [] : listRepeatedSites(result).map(([{ site }]) => site);
  const failingSites = [
    ...(baseline?.isUpdated ? [] : regressions),
    ...limits,
    { sites: repeatedSites },
    ...result.requirements.map(({ violations }) => ({ sites: violations.map(({ site }) => site) })),
  ].flatMap(({ sites }) => sites);
  const updateHint =
    baseline && regressions.length + loops.length > 0 ? ", or record them all with --update" : "";
  // The texts in `REMEDIES` apply only to Swift sources.
  const isSwift = ({ location }: Site): boolean => location?.file.endsWith(".swift") ?? false;
  return [
    ...(repeatedSites.length > 0 ? [LOOP_REMEDY] : []),
    ...new Set(
      failingSites
        .filter(isSwift)
        .map(({ kind, cause }) =>
          cause === "error-box" ? ERROR_BOX_REMEDY : (REMEDIES[kind] ?? CAST_REMEDY),
        ),
    ),
    `If a site is meant, write \`// sil-dispatch: allow REASON\` on its line or above its function${updateHint}.`,
  ];
}

function createUnusedAllowanceItem({ location, reason }: AllowComment): ViewItem {
  const detail =
    reason === "" ? "it gives no reason, and so allows nothing" : "it allows nothing, and can go";
  const origin = { location, silLocation: undefined, module: "", caller: "", stableCaller: location.file };
  const message = `An allow comment: ${detail}`;
  return {
    ...origin,
    rule: RULES.needless,
    level: "warning",
    kind: "allow",
    subject: reason,
    detail,
    message,
  };
}

function createImprovementItem({
  module,
  function: caller,
  kind,
  callee,
  before,
  after,
}: CountChange): ViewItem {
  const detail = `${before} → ${after}`;
  const origin = {
    location: null,
    silLocation: undefined,
    module: module ?? "",
    caller,
    stableCaller: caller,
  };
  const message = `${callee} in ${caller}: ${detail}`;
  return { ...origin, rule: RULES.improvement, level: undefined, kind, subject: callee, detail, message };
}

export function createCheckView(result: GateResult): ReportView {
  const { builds, baseline, allowed, exemptionCounts, notes, problems, callPaths, requirements } = result;
  // The function of `--from` is a requirement if there is nothing else to judge.
  const filterPaths = requirements.some(({ paths }) => paths === callPaths) ? undefined : callPaths;
  const createItem = (
    site: Site,
    rule: ViewItem["rule"],
    level: ViewItem["level"],
    note: string,
  ): ViewItem => {
    const [{ kind, reason }, subject] = [site, getSubject(site)];
    const message = `${kind} site ${subject}, ${note}: ${reason}`;
    const item: ViewItem = {
      ...getItemOrigin(site, builds),
      rule,
      level,
      kind,
      subject,
      detail: level ? `${note}; ${reason}` : note,
      getFields: () => createSiteFields(site, result),
      message,
    };
    return rule === RULES.loop ? item : addCallPath(item, callPaths?.chains.get(site));
  };
  const regressionLevel = baseline?.isUpdated ? undefined : result.timing ? "note" : "error";
  const loopSites = new Map(result.loops.flatMap(({ sites }) => sites.map((entry) => [entry.site, entry])));
  const createRegressionItems = ({ function: name, before, after, sites }: CountChange): ViewItem[] =>
    sites.map((site) => {
      const note =
        before === 0
          ? `new in ${site.sourceFunction.name.display}`
          : `one of ${after} in ${name}, which had ${before}`;
      const loopSite = loopSites.get(site);
      const fullNote = loopSite ? `${note}, repeated by ${describeLoop(loopSite)}` : note;
      return { ...createItem(site, RULES.regression, "error", fullNote), level: regressionLevel };
    });
  const createLoopItem = ([loopSite, regression]: [LoopSite, LoopRegression]): ViewItem => {
    const { site, call, path } = loopSite;
    const origin = path.length > 1 && site.location ? ` (${site.location.file}:${site.location.line})` : "";
    const note = `repeated by ${describeLoop(loopSite)}${origin}; ${describeGrowth(regression)}`;
    const item = createItem(site, RULES.loop, "error", note);
    const caller = regression.function;
    return { ...item, location: call ?? item.location, caller, stableCaller: caller, level: regressionLevel };
  };
  const createMoveItems = ({ from, function: name, callee, count, sites }: SiteMove): ViewItem[] => {
    const previousNames = [
      from.callee !== callee && from.callee,
      from.function !== name && `in ${from.function}`,
    ];
    const note = `was ${previousNames.filter(Boolean).join(" ") || `in ${from.module}`}; now in ${name}`;
    return sites.slice(-count).map((site) => createItem(site, RULES.moved, undefined, note));
  };
  const exemptionTexts = Object.entries(exemptionCounts).map(
    ([exemption, count]) => `${formatNumber(count)} ${EXEMPTIONS[exemption as Exemption]}`,
  );
  return {
    title: `Dispatch check of ${formatInputs(builds)}`,
    result: formatResult(result),
    context: [
      formatBuilds(builds),
      ...(exemptionTexts.length > 0 ? [`Not judged: ${exemptionTexts.join("; ")}`] : []),
    ],
    nextSteps: listNextSteps(result),
    rankingDescription: "What fails the check comes first.",
    notes: [
      ...notes,
      ...(filterPaths
        ? [`Only what ${filterPaths.entry.name} can reach was judged.`, ...describeOpaqueCalls(filterPaths)]
        : []),
    ],
    problems,
    histograms: [],
    sections: [
      ...listGrowthSections(result.timing, builds, "error"),
      {
        title: baseline?.isUpdated ? "Accepted" : "New",
        items: result.regressions.flatMap(createRegressionItems),
      },
      {
        title: baseline?.isUpdated ? "Accepted in loops" : "Repeated more often",
        items: listRepeatedSites(result).map(createLoopItem),
      },
      ...listRequirementSections(requirements),
      ...result.limits.map(({ kind, max, count, sites }) => ({
        title: `Over --max ${kind}=${max}`,
        items: sites.map((site) =>
          createItem(
            site,
            RULES.limit,
            "error",
            `one of ${count} where ${max} are allowed, in ${site.sourceFunction.name.display}`,
          ),
        ),
      })),
      {
        title: "Comments that allow nothing",
        items: allowed.filter(({ sites }) => sites.length === 0).map(createUnusedAllowanceItem),
      },
      { title: "Moved", items: result.moved.flatMap(createMoveItems) },
      {
        title: "Allowed",
        items: allowed.flatMap(({ reason, sites }) =>
          sites.map((site) => createItem(site, RULES.allowed, undefined, reason)),
        ),
      },
      { title: "No longer dynamic", items: result.improvements.map(createImprovementItem) },
      ...(filterPaths ? [createOpaqueSection(filterPaths)] : []),
    ],
  };
}
