import { HOT_SAMPLE_FRACTION, type Profile } from "../../model/profile.ts";
import { compareBySampleFraction, type ViewItem } from "../views/report-view.ts";
import {
  formatProfileSummary,
  formatSamplingError,
  MINOR_SAMPLE_FRACTION,
  formatPercent,
} from "../views/profile.ts";
import { createTimeTables } from "../views/time-tables.ts";
import { formatItemLocation } from "../views/formatting.ts";
import type { RenderOptions } from "../options.ts";
import { formatCount, escapeUnprintable } from "../plain-text.ts";
import { getKindStyle } from "../style.ts";
import { wrapWithIndent } from "./columns.ts";
import { PROSE_WIDTH } from "./common.ts";

const MAX_LISTED_SITES = 15;
export const PERCENT_WIDTH = 4;

export function* renderProfileSummary(
  profile: Profile | undefined,
  { style, width }: RenderOptions,
): Generator<string> {
  if (profile)
    yield* [
      ...wrapWithIndent("", style.bold(formatProfileSummary(profile)), width),
      style.dim(formatSamplingError(profile)),
    ];
}

export function* renderRankedSites(
  items: ViewItem[],
  profile: Profile,
  { style, width }: RenderOptions,
): Generator<string> {
  const ranked = items.filter(({ sampleFraction }) => sampleFraction).sort(compareBySampleFraction);
  const isListed = (item: ViewItem, index: number): boolean =>
    (item.sampleFraction?.inclusiveValue ?? 0) >= MINOR_SAMPLE_FRACTION ||
    (index < MAX_LISTED_SITES && (item.sampleFraction?.value ?? 0) >= HOT_SAMPLE_FRACTION / 2);
  const indent = " ".repeat(PERCENT_WIDTH + 2);
  for (const item of ranked.filter(isListed)) {
    const { sampleFraction, kind, subject, caller, detail, callChain } = item;
    yield "";
    const prefix = `${style.bold((sampleFraction?.text ?? "").padStart(PERCENT_WIDTH))}  `;
    yield* wrapWithIndent(
      prefix,
      `${escapeUnprintable(formatItemLocation(item))}  ${getKindStyle(style, kind)(kind)}  ${escapeUnprintable(subject)}`,
      width,
    );
    yield* wrapWithIndent(
      indent,
      style.dim(escapeUnprintable(`in ${caller}: ${detail}`)),
      Math.min(width, PROSE_WIDTH),
    );
    if (
      callChain &&
      Math.max(sampleFraction?.value ?? 0, sampleFraction?.inclusiveValue ?? 0) >= MINOR_SAMPLE_FRACTION
    )
      yield* wrapWithIndent(
        indent,
        style.dim(escapeUnprintable(`called from ${callChain}`)),
        Math.min(width, PROSE_WIDTH),
      );
  }
  const unlisted = ranked.filter((item, index) => !isListed(item, index));
  const unlistedFraction = unlisted.reduce((sum, item) => sum + (item.sampleFraction?.value ?? 0), 0);
  if (unlisted.length > 0)
    yield* [
      "",
      style.dim(
        `${formatPercent(unlistedFraction, profile).padStart(PERCENT_WIDTH)}  in ${formatCount(unlisted.length, unlisted.length < ranked.length ? "more site" : "site")}`,
      ),
    ];
}

export function* renderHotspots(
  profile: Profile | undefined,
  { style, width }: RenderOptions,
): Generator<string> {
  for (const { title, groups } of createTimeTables(profile)) {
    yield* ["", style.bold(title)];
    for (const { label, percentText, rows } of groups) {
      yield* wrapWithIndent(
        `${style.bold(percentText.padStart(PERCENT_WIDTH))}  `,
        escapeUnprintable(label),
        width,
      );
      for (const row of rows) {
        const prefix = row.percentText === "" ? "" : `${row.percentText.padStart(PERCENT_WIDTH)}  `;
        yield* wrapWithIndent(
          " ".repeat(PERCENT_WIDTH + 2) + style.dim(prefix),
          style.dim(escapeUnprintable(row.text)),
          width,
        );
      }
    }
  }
}
