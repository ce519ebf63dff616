// Renders the sites that `--from` reaches as a call tree, and the calls that were not followed.
import type { CallChain, CallPaths, CallStep, OpaqueCall } from "../../model/call-paths.ts";
import { OPAQUE_KINDS, type StepKind } from "../../model/code-graph.ts";
import { compareLocations, getLineKey } from "../../model/location.ts";
import type { Profile } from "../../model/profile.ts";
import type { SiteListing } from "../../model/results.ts";
import type { RenderOptions } from "../options.ts";
import { escapeUnprintable, formatCount, formatNumber } from "../plain-text.ts";
import { OPAQUE_TITLES, WHOLE_RUN_NOTE } from "../views/call-paths.ts";
import { formatLocation } from "../views/formatting.ts";
import { formatPercent } from "../views/profile.ts";
import { compareBySampleFraction, type ViewItem } from "../views/report-view.ts";
import { createSiteItems } from "../views/sites.ts";
import { truncateMiddle, wrapWithIndent } from "./columns.ts";
import { createRowRenderer } from "./rows.ts";

const MAX_TREE_SITES = 60;
const MAX_OPAQUE_CALLS_PER_KIND = 8;
/** A deep row exceeds the terminal's width rather than get fewer columns than this. */
const MIN_ROW_WIDTH = 70;

const MAX_NAME_WIDTH = 80;

const STEP_LABELS: Record<StepKind, string> = {
  call: "called",
  inlined: "inlined",
  reference: "referenced",
  dynamic: "a target of the dynamic call",
  callback: "can be called back",
  deinit: "for an object allocated",
};

interface TreeNode {
  step: CallStep;
  items: ViewItem[];
  children: Map<string, TreeNode>;
  /** The sum for the sites of this node and its descendants. */
  sampleFraction: number;
}

function createTree(sites: { item: ViewItem; chain: CallChain }[]): TreeNode[] {
  const roots = new Map<string, TreeNode>();
  for (const { item, chain } of sites) {
    let node: TreeNode | undefined;
    for (const step of chain) {
      const { name, declaredAt } = step.function;
      node = (node?.children ?? roots).getOrInsertComputed(
        `${name.display} ${getLineKey(declaredAt)}`,
        () => ({
          step,
          items: [],
          children: new Map(),
          sampleFraction: 0,
        }),
      );
      node.sampleFraction += item.sampleFraction?.value ?? 0;
    }
    node?.items.push(item);
  }
  return [...roots.values()];
}

function formatStep(
  { step, sampleFraction }: TreeNode,
  profile: Profile | undefined,
  { style, full }: RenderOptions,
): string {
  const {
    kind,
    location,
    function: { name, declaredAt },
  } = step;
  const origin = kind
    ? STEP_LABELS[kind] + (location ? ` at ${formatLocation(location)}` : "")
    : declaredAt && `${declaredAt.file}:${declaredAt.line}`;
  const text = escapeUnprintable(name.display);
  return [
    profile && sampleFraction > 0 && style.bold(formatPercent(sampleFraction, profile)),
    style.bold(full ? text : truncateMiddle(text, MAX_NAME_WIDTH)),
    origin && style.dim(escapeUnprintable(origin)),
  ]
    .filter(Boolean)
    .join("  ");
}

function* renderNode(
  node: TreeNode,
  prefix: string,
  indent: string,
  profile: Profile | undefined,
  options: RenderOptions,
): Generator<string> {
  yield prefix + formatStep(node, profile, options);
  const children = [...node.children.values()].sort(
    (a, b) => b.sampleFraction - a.sampleFraction || compareLocations(a.step.location, b.step.location),
  );
  const rowIndent = indent + (children.length > 0 ? "│ " : "  ");
  const rowOptions = { ...options, width: Math.max(options.width - rowIndent.length, MIN_ROW_WIDTH) };
  for (const line of createRowRenderer(node.items, rowOptions, { indent: "" })(node.items))
    yield rowIndent + line;
  for (const [index, child] of children.entries()) {
    const isLast = index === children.length - 1;
    yield* renderNode(
      child,
      indent + (isLast ? "└─ " : "├─ "),
      indent + (isLast ? "   " : "│  "),
      profile,
      options,
    );
  }
}

/** Renders the sites of `report`. Direct calls are omitted unless `--kind` selects them. */
export function* renderCallTree(
  report: SiteListing,
  { chains }: CallPaths,
  options: RenderOptions,
): Generator<string> {
  const { style, full } = options;
  const sites = report.sites.filter(({ kind }) => kind !== "static" || report.isFilteredByKind);
  const all = createSiteItems(sites, { ...report, callPaths: undefined }).map((item, index) => ({
    item,
    chain: (sites[index] && chains.get(sites[index])) ?? [],
  }));
  const listed = new Set(
    all
      .toSorted((a, b) => compareBySampleFraction(a.item, b.item) || a.chain.length - b.chain.length)
      .slice(0, full ? undefined : MAX_TREE_SITES),
  );
  for (const root of createTree(all.filter((site) => listed.has(site))))
    yield* ["", ...renderNode(root, "", "", report.profile, options)];
  if (listed.size < all.length)
    yield* [
      "",
      style.dim(
        `${formatCount(all.length - listed.size, "more site")} not listed (--full). The tree has the ${report.profile ? "hottest and the " : ""}nearest.`,
      ),
    ];
  if (all.some(({ item }) => item.sampleFraction)) yield* ["", style.dim(WHOLE_RUN_NOTE)];
}

function formatOpaqueCall(
  { kind, callee, location, chain, reason }: OpaqueCall,
  { style }: RenderOptions,
): string {
  const origin = location ? formatLocation(location) : `in ${chain.at(-1)?.function.name.display}`;
  return `${escapeUnprintable(callee.display)}  ${style.dim(escapeUnprintable(kind === "dynamic" ? `${origin}  ${reason}` : origin))}`;
}

export function* renderOpaqueCalls({ opaqueCalls }: CallPaths, options: RenderOptions): Generator<string> {
  const { style, width, full } = options;
  if (opaqueCalls.length > 0) yield* ["", style.bold(`Not followed (${formatNumber(opaqueCalls.length)})`)];
  for (const kind of OPAQUE_KINDS) {
    const calls = opaqueCalls.filter((call) => call.kind === kind);
    if (calls.length === 0) continue;
    const listed = calls.slice(0, full ? undefined : MAX_OPAQUE_CALLS_PER_KIND);
    const more =
      listed.length < calls.length
        ? [style.dim(`and ${formatNumber(calls.length - listed.length)} more (--full)`)]
        : [];
    yield `  ${OPAQUE_TITLES[kind]} (${formatNumber(calls.length)})`;
    const lines =
      kind === "deinit" || (kind === "runtime" && !full)
        ? [[...new Set(listed.map(({ callee }) => escapeUnprintable(callee.display))), ...more].join(", ")]
        : [...listed.map((call) => formatOpaqueCall(call, options)), ...more];
    for (const line of lines) yield* wrapWithIndent("    ", line, width);
  }
}
