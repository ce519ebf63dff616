import { resolve } from "node:path";
import { listItems, rankItems, type ReportView, type ViewItem } from "./views/report-view.ts";
import { formatLocation, listWarnings } from "./views/formatting.ts";
import { formatNumber, escapeUnprintable } from "./plain-text.ts";

const GITHUB_LEVELS = { note: "notice", warning: "warning", error: "error" };

interface Annotation {
  level: NonNullable<ViewItem["level"]>;
  properties: string;
  locationPrefix: string;
  message: string;
}

/**
 * Escapes a workflow command's text. `escapeUnprintable` covers line breaks; the runner also interprets
 * `##[…]` mid-line.
 */
const escapeGithubText = (text: string): string =>
  escapeUnprintable(text).replaceAll("%", "%25").replaceAll("##[", "## [");
const escapeGithubProperty = (text: string): string =>
  escapeGithubText(text).replaceAll(":", "%3A").replaceAll(",", "%2C");

/** GitHub shows at most this many annotations per level and step, and silently drops the rest. */
const MAX_ANNOTATIONS_PER_LEVEL = 10;

/**
 * Renders GitHub Actions workflow commands. Items beyond `MAX_ANNOTATIONS_PER_LEVEL` become ordinary log
 * lines.
 */
export function* renderGithub(view: ReportView): Generator<string> {
  const createItemAnnotation = (item: ViewItem): Annotation => {
    const { level = "note", location, rule, message } = item;
    const locationProperties = location
      ? `file=${escapeGithubProperty(location.file)},line=${location.line},col=${location.column},`
      : "";
    const properties = `${locationProperties}title=${escapeGithubProperty(`sil-dispatch ${rule.name}`)}`;
    return { level, properties, message, locationPrefix: location ? `${formatLocation(location)}: ` : "" };
  };
  const createGlobalAnnotation = (message: string, level: Annotation["level"] = "warning"): Annotation => ({
    level,
    properties: "title=sil-dispatch",
    message,
    locationPrefix: "",
  });
  const formatCommand = ({ level, properties, message }: Annotation): string =>
    `::${GITHUB_LEVELS[level]} ${properties}::${escapeGithubText(message)}`;
  const warnings = [...(view.caveats ?? []), ...listWarnings(view)];
  const annotations = [
    ...warnings.map((text) => createGlobalAnnotation(text)),
    ...rankItems(view).map(createItemAnnotation),
  ];
  const groups = Map.groupBy(annotations, ({ level }) => level);
  for (const level of ["error", "warning", "note"] as const) {
    const group = groups.get(level) ?? [];
    const overflow =
      group.length > MAX_ANNOTATIONS_PER_LEVEL ? group.splice(MAX_ANNOTATIONS_PER_LEVEL - 1) : [];
    yield* group.map(formatCommand);
    if (overflow.length === 0) continue;
    yield formatCommand(
      createGlobalAnnotation(
        `${formatNumber(overflow.length)} more are left out of the annotations, and are in this step's log.`,
        level,
      ),
    );
    for (const { locationPrefix, message } of overflow)
      yield `sil-dispatch: ${escapeGithubText(locationPrefix + message)}`;
  }
  for (const step of view.nextSteps ?? []) yield `sil-dispatch: ${step}`;
}

/**
 * Renders warnings for an Xcode Run Script build phase. Paths are absolute, because Xcode links no others.
 */
export function* renderXcode(view: ReportView): Generator<string> {
  for (const { level, location, silLocation, message } of listItems(view)) {
    const reportedLocation = location ?? silLocation;
    if (level)
      yield escapeUnprintable(
        `${reportedLocation ? `${resolve(reportedLocation.file)}:${reportedLocation.line}:${reportedLocation.column}: ` : ""}warning: ${message}`,
      );
  }
  for (const warning of [...(view.caveats ?? []), ...listWarnings(view)])
    yield escapeUnprintable(`warning: ${warning}`);
}
