// Divides a profile's CPU time by generic function and by category, for the formats that show tables.
import { HOT_SAMPLE_FRACTION, type Hotspot, type Profile } from "../../model/profile.ts";
import { formatLocation } from "./formatting.ts";
import { CATEGORY_LABELS, formatPercent, listMajorCategories, MINOR_SAMPLE_FRACTION } from "./profile.ts";
import type { TimeGroup, TimeTable } from "./report-view.ts";

const MAX_LISTED_ROWS = 3;
const MAX_LISTED_FUNCTIONS = 5;
const NO_USER_FRAME = "with none of your code on the stack";

function formatHotspot({ caller, callee, location }: Hotspot): string {
  if (caller === null) return callee === null ? NO_USER_FRAME : `${callee}, ${NO_USER_FRAME}`;
  const text = callee === null ? caller : `${callee} in ${caller}`;
  return location ? `${formatLocation(location)}  ${text}` : text;
}

function createRows(hotspots: Hotspot[], profile: Profile): TimeGroup["rows"] {
  return hotspots
    .filter(({ share }) => share >= HOT_SAMPLE_FRACTION / 2)
    .slice(0, MAX_LISTED_ROWS)
    .map((hotspot) => ({ percentText: formatPercent(hotspot.share, profile), text: formatHotspot(hotspot) }));
}

function formatTypes(types: string[]): string {
  const omitted = types.length > MAX_LISTED_ROWS ? ` and ${types.length - MAX_LISTED_ROWS} more` : "";
  return types.length === 0 ? "" : `, for ${types.slice(0, MAX_LISTED_ROWS).join(", ")}${omitted}`;
}

function listGenericFunctions(profile: Profile): TimeGroup[] {
  return profile.genericFunctions
    .filter(({ share }) => share >= MINOR_SAMPLE_FRACTION)
    .slice(0, MAX_LISTED_FUNCTIONS)
    .map(({ name, location, share, types = [], entrySites }) => ({
      label: `${location ? `${formatLocation(location)}  ` : ""}${name.display}${formatTypes(types)}`,
      percentText: formatPercent(share, profile),
      rows: entrySites.slice(0, MAX_LISTED_ROWS).map(({ location: entry, sourceFunction }) => ({
        percentText: "",
        text: `entered from ${sourceFunction.name.display}${entry ? ` (${formatLocation(entry)})` : ""}`,
      })),
    }));
}

function listDispatchAtNoSite(profile: Profile): TimeGroup[] {
  const { share, places } = profile.elsewhere;
  const label = "In a library, or in copying an existential";
  return share < MINOR_SAMPLE_FRACTION
    ? []
    : [{ label, percentText: formatPercent(share, profile), rows: createRows(places, profile) }];
}

function listCategories(profile: Profile): TimeGroup[] {
  return listMajorCategories(profile).map(([category, share]) => ({
    label: CATEGORY_LABELS[category],
    percentText: formatPercent(share, profile),
    rows: category === "otherProcesses" ? [] : createRows(profile.categoryLines[category], profile),
  }));
}

export function createTimeTables(profile: Profile | undefined): TimeTable[] {
  if (!profile) return [];
  return [
    { title: "Dispatch in generic functions that run unspecialized", groups: listGenericFunctions(profile) },
    { title: "Dispatch at no site", groups: listDispatchAtNoSite(profile) },
    { title: "All sampled CPU time, by category", groups: listCategories(profile) },
  ].filter(({ groups }) => groups.length > 0);
}
