import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { serializeJson } from "../../base/json.ts";
import { CALL_KINDS, OUTCOMES } from "../../model/kinds.ts";
import {
  countByKind,
  sumCounts,
  type ReportView,
  type ViewItem,
  type Histogram,
  type TimeTable,
} from "../views/report-view.ts";
import { listWarnings } from "../views/formatting.ts";
import type { RenderOptions } from "../options.ts";
import { formatNumber, escapeUnprintable } from "../plain-text.ts";
import { listAllItems, createPageData } from "./page-data.ts";
import { STYLES } from "./styles.ts";

const escapeHtml = (text: string): string =>
  escapeUnprintable(text).replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);

/**
 * Renders a histogram as stacked bars. If `isInteractive`, each row is a button that filters the page to its
 * sites.
 */
function renderChart(
  { title, rows, isCollapsed }: Histogram,
  chartIndex: number,
  isInteractive: boolean,
): string {
  const maxTotal = Math.max(1, ...rows.map(({ counts }) => sumCounts(counts)));
  const bars = rows.map(({ label, counts }, index) => {
    const parts = Object.entries(counts).filter(([, count]) => count > 0);
    const description = escapeHtml(
      parts.map(([kind, count]) => `${formatNumber(count)} ${kind}`).join(", ") || "none",
    );
    const segments = parts.map(
      ([kind, count]) =>
        `<span data-kind="${escapeHtml(kind)}" style="width:${((count / maxTotal) * 100).toFixed(2)}%"></span>`,
    );
    const cells = `<span>${escapeHtml(label).replace(/[.(]/g, "<wbr>$&")}</span><span class="bar" role="img" aria-label="${description}" title="${description}">${segments.join("")}</span><span class="count">${formatNumber(sumCounts(counts))}</span>`;
    return isInteractive
      ? `<button data-row="${chartIndex}.${index}">${cells}</button>`
      : `<div>${cells}</div>`;
  });
  if (rows.length === 0) return "";
  return `<details class="chart"${isCollapsed && isInteractive ? "" : " open"}><summary>${escapeHtml(title)}</summary><div class="bars">${bars.join("")}</div></details>`;
}

function renderTimeTable({ title, groups }: TimeTable): string {
  const entries = groups.map(({ label, percentText, rows }) => {
    const details = rows.map(
      (row) => `<div class="faint">${escapeHtml(`${row.percentText} ${row.text}`.trim())}</div>`,
    );
    return `<dt>${escapeHtml(percentText)}</dt><dd>${escapeHtml(label)}${details.join("")}</dd>`;
  });
  return `<details class="chart" open><summary>${escapeHtml(title)}</summary><dl>${entries.join("")}</dl></details>`;
}

function renderFilters(
  facet: "kind" | "outcome" | "module",
  items: ViewItem[],
  order: readonly string[],
): string {
  const values = Object.keys(
    countByKind(
      items.flatMap((item) => (item[facet] === undefined ? [] : { kind: item[facet] })),
      order,
    ),
  );
  const rows = values.map((value) => {
    const [key, name] = [escapeHtml(`${facet}:${value}`), escapeHtml(value)];
    const checkbox = `<label${facet === "kind" ? ` data-kind="${name}"` : ""}><input type="checkbox" data-key="${key}" checked> ${name} <span class="count"></span></label>`;
    return `<span class="filter">${checkbox}<button type="button" data-only="${key}" aria-label="Only ${name}">only</button></span>`;
  });
  return values.length < 2 ? "" : `<fieldset><legend>${facet}</legend>${rows.join("")}</fieldset>`;
}

function renderLegend({ outcomeDescriptions = {} }: ReportView, items: ViewItem[]): string {
  const present = new Set(items.map(({ outcome }) => outcome));
  const rows = Object.entries(outcomeDescriptions).flatMap(([name, description]) =>
    present.has(name) ? `<dt>${escapeHtml(name)}</dt><dd>${escapeHtml(description)}</dd>` : [],
  );
  return rows.length === 0
    ? ""
    : `<details class="chart" open><summary>What each outcome means</summary><dl>${rows.join("")}</dl></details>`;
}

/**
 * Renders `view` as a self-contained HTML page. Its Content Security Policy blocks all requests and all other
 * scripts.
 */
export function* renderHtml(view: ReportView, options: RenderOptions): Generator<string> {
  const items = options.summary ? [] : listAllItems(view);
  const script = readFileSync(new URL(import.meta.resolve("#page-script")), "utf8");
  const hash = createHash("sha256").update(script).digest("base64");
  const notes = [...(view.nextSteps ?? []), ...listWarnings(view)];
  const charts = [
    ...(view.timeTables ?? []).map(renderTimeTable),
    ...view.histograms.map((histogram, chartIndex) => renderChart(histogram, chartIndex, items.length > 0)),
  ].join("");
  yield `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; script-src 'sha256-${hash}'">
<title>${escapeHtml(view.title)}</title>
<style>${STYLES}</style>
<header>
<h1>${escapeHtml(view.title)}</h1>
<p class="result">${escapeHtml(view.result)}</p>
${view.context.map((line) => `<p class="faint">${escapeHtml(line)}</p>`).join("")}
${notes.map((line) => `<p class="note">${escapeHtml(line)}</p>`).join("")}
</header>`;
  if (items.length === 0) return yield `<div class="charts">${charts}</div>`;
  yield `<form class="filters" aria-label="Filters" autocomplete="off">
<span class="search"><input id="search" type="search" placeholder="Name, kind, source text or File.swift:12" aria-label="Search" aria-keyshortcuts="/">
<span id="count" class="count" role="status"></span><span id="row"></span><button type="button" id="reset">Reset</button></span>
${renderFilters("kind", items, CALL_KINDS)}${renderFilters("outcome", items, OUTCOMES)}${renderFilters("module", items, [])}
</form>
<noscript><p class="note">This page needs JavaScript.</p></noscript>
<div class="panes">
<main>
<section id="overview">
<div><h2>What to look at first</h2><p class="faint">${escapeHtml(view.rankingDescription)}</p><ol id="ranked"></ol><button id="more" hidden></button></div>
<aside class="charts">${charts}${renderLegend(view, items)}</aside>
</section>
<section id="source" hidden>
<div id="bar"><a class="to-overview" href="#" aria-keyshortcuts="Escape">‹ Overview</a><h2 id="path" tabindex="-1"></h2>
<label><input id="whole" type="checkbox"> whole file</label>
<a id="previous" aria-keyshortcuts="p">Previous <kbd>p</kbd></a><a id="next" aria-keyshortcuts="n">Next <kbd>n</kbd></a></div>
<div id="code"></div>
</section>
</main>
<nav aria-label="Files"><details open><summary>Files</summary><div id="files"></div></details></nav>
</div>`;
  yield `<script id="data" type="application/json">${serializeJson(createPageData(view, options)).replaceAll("<", "\\u003c")}</script>`;
  yield `<script>${script}</script>`;
}
