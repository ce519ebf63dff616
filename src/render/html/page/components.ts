import type { PageData, PageEntry, PageField } from "../page-data.ts";
import type { Selection } from "./selection.ts";

type Child = Node | string | false | undefined;

export interface Components {
  createElement: (tag: string, className: string, ...children: Child[]) => HTMLElement;
  createLink: (hash: string, className: string, ...children: Child[]) => HTMLElement;
  /** Sets the search words to highlight in subsequently rendered components. */
  setHighlightedWords: (words: string[]) => void;
  /** Renders a source line, with a link on the identifier of each entry in `marked`. */
  renderCode: (file: number, line: number, marked: PageEntry[]) => Node[];
  /** Renders a short summary of `entry` as a link to `hash`. */
  renderSummary: (entry: PageEntry, hash: string, showsLocation: boolean) => HTMLElement;
  /**
   * Renders the source line of `entry`, or for a suggestion its top sites and the lines that its fix changes.
   */
  renderPreview: (entry: PageEntry) => HTMLElement[];
  /** Renders the expanded details of `entry`. */
  renderCard: (entry: PageEntry) => HTMLElement;
}

/**
 * Returns the components that the overview and the source view share. User text is inserted only as text
 * nodes.
 */
export function createComponents(
  { files, entries, fields, explainArguments }: PageData,
  { buildHash }: Selection,
): Components {
  const MAX_PREVIEW_SITES = 3;
  const NAME_PATTERN = /^(?:[#@\\.$]?[\p{L}\p{N}_]+[?!]?|`[^`]+`|[-+*/%<>=!&|^~?.]+|[^])/u;
  let words: string[] = [];

  function createElement(tag: string, className: string, ...children: Child[]): HTMLElement {
    const node = document.createElement(tag);
    if (className) node.className = className;
    for (const child of children) if (child) node.append(child);
    return node;
  }

  const createLink: Components["createLink"] = (href, className, ...children) =>
    Object.assign(createElement("a", className, ...children), { href });

  /** Returns, for each UTF-16 code unit of `text`, whether it is part of a search word. */
  function getMatchMask(text: string): boolean[] {
    const [lower, matchMask] = [text.toLowerCase(), Array.from({ length: text.length }, () => false)];
    for (const word of words)
      for (
        let offset = lower.indexOf(word);
        offset !== -1;
        offset = lower.indexOf(word, offset + word.length)
      )
        matchMask.fill(true, offset, offset + word.length);
    return matchMask;
  }

  /** Splits the range from `from` to `to` (exclusive) into runs of indexes with the same `getKey` value. */
  function splitRuns(from: number, to: number, getKey: (index: number) => unknown): [number, number][] {
    const ranges: [number, number][] = [];
    for (let index = from, start = from; index < to; index++)
      if (index + 1 === to || getKey(index + 1) !== getKey(start)) ranges.push([start, (start = index + 1)]);
    return ranges;
  }

  function highlightMatches(text: string): DocumentFragment {
    const [matchMask, fragment] = [words.length > 0 ? getMatchMask(text) : [], new DocumentFragment()];
    for (const [from, to] of splitRuns(0, text.length, (index) => matchMask[index]))
      fragment.append(
        matchMask[from] ? createElement("mark", "", text.slice(from, to)) : text.slice(from, to),
      );
    return fragment;
  }

  function setStyleAttributes(node: HTMLElement, { kind, isResolved, outcome }: PageEntry): HTMLElement {
    node.dataset["kind"] = kind;
    if (outcome !== undefined) node.dataset["outcome"] = isResolved ? "resolved" : "left";
    return node;
  }

  function renderCode(file: number, line: number, marked: PageEntry[], indent = 0): Node[] {
    const text = files[file]?.lines?.[line - 1] ?? "";
    const tokenCodes = (files[file]?.tokens[line - 1] ?? "").replace(
      /(\d+)(\D)/g,
      (_, length: string, tokenCode: string) => tokenCode.repeat(Number(length)),
    );
    const matchMask = getMatchMask(text);
    const entryByOffset = Array.from<PageEntry | undefined>({ length: text.length });
    // If entries share an offset, an unresolved entry is applied last and so determines the link's color.
    for (const entry of marked.toSorted(
      (a, b) => a.offset - b.offset || Number(b.isResolved) - Number(a.isResolved),
    )) {
      const offset = Math.min(entry.offset, text.length - 1);
      entryByOffset.fill(
        entry,
        offset,
        offset + (NAME_PATTERN.exec(text.slice(offset, offset + 200))?.[0].length ?? 0),
      );
    }
    return splitRuns(indent, text.length, (index) => entryByOffset[index]).flatMap(([start, end]) => {
      const pieces = splitRuns(start, end, (index) => `${tokenCodes[index]}${matchMask[index]}`).map(
        ([from, to]) =>
          createElement(
            matchMask[from] ? "mark" : "span",
            `t-${tokenCodes[from] ?? "p"}`,
            text.slice(from, to),
          ),
      );
      const owner = entryByOffset[start];
      if (!owner) return pieces;
      const mark = setStyleAttributes(createLink(buildHash({ at: owner.id }), "site", ...pieces), owner);
      return Object.assign(mark, { tabIndex: -1, title: `${owner.kind} ${owner.subject}` });
    });
  }

  function renderSummary(entry: PageEntry, hash: string, showsLocation: boolean): HTMLElement {
    const { kind, outcome, isResolved, sampleFraction, subject, detail, inLoop, caller, line, column, file } =
      entry;
    const locationText = `${files[file]?.path}${line > 0 ? `:${line}:${column}` : ""}`;
    const locationParts =
      showsLocation || !files[file]?.lines
        ? [locationText, ...(caller && caller !== subject ? [`in ${caller}`] : [])]
        : [];
    const node = createLink(
      hash,
      "entry",
      sampleFraction && createElement("b", "share", sampleFraction.text),
      createElement("b", "kind", highlightMatches(kind)),
      outcome && createElement("b", "outcome", isResolved ? "✓ " : "● ", highlightMatches(outcome)),
      createElement("span", "subject", highlightMatches(subject)),
      inLoop && createElement("span", "tag", "in a loop"),
      createElement("span", "detail", highlightMatches(detail)),
      locationParts.length > 0 && createElement("span", "place", highlightMatches(locationParts.join("  "))),
    );
    node.dataset["id"] = entry.id;
    return setStyleAttributes(node, entry);
  }

  function renderSourceLine(entry: PageEntry): HTMLElement[] {
    const text = files[entry.file]?.lines?.[entry.line - 1];
    if (text === undefined) return [];
    const indent = text.length - text.trimStart().length;
    return [createElement("div", "snippet", ...renderCode(entry.file, entry.line, [entry], indent))];
  }

  function renderField({ label, kind, lines, note }: PageField): HTMLElement[] {
    const rows = lines.map(({ text, location }) => {
      const isKnown =
        location !== undefined &&
        files.some(({ path, lines: source }) => source && location.startsWith(`${path}:`));
      const locationNode = isKnown
        ? createLink(
            buildHash({ at: location.replace(/:\d+$/, ""), showsWholeFile: true }),
            "place",
            location,
          )
        : location && createElement("span", "place", location);
      const change = kind === "patch" && /^(?:\+\+\+|---|@@|[-+])/.exec(text)?.[0];
      return createElement(
        "div",
        change === "+" ? "added" : change === "-" ? "removed" : change ? "faint" : "",
        text,
        locationNode && " ",
        locationNode,
      );
    });
    return [
      createElement("dt", "", label),
      createElement("dd", kind, ...rows, note && createElement("div", "remark", note)),
    ];
  }

  const getFields = ({ fields: indexes }: PageEntry): PageField[] =>
    indexes.flatMap((index) => fields[index] ?? []);

  function renderSites({ sites = [] }: PageEntry, limit: number): HTMLElement[] {
    const siteEntries = sites.flatMap((index) => entries[index] ?? []);
    siteEntries.sort(
      (a, b) =>
        (b.sampleFraction?.value ?? 0) - (a.sampleFraction?.value ?? 0) ||
        Number(b.inLoop ?? 0) - Number(a.inLoop ?? 0),
    );
    const rows = siteEntries
      .slice(0, limit)
      .flatMap((site) => [renderSummary(site, buildHash({ at: site.id }), true), ...renderSourceLine(site)]);
    const overflowNote =
      siteEntries.length > limit && createElement("div", "remark", `and ${siteEntries.length - limit} more`);
    return siteEntries.length > 0
      ? [
          createElement("dt", "", siteEntries.length > 1 ? "Sites" : "Site"),
          createElement("dd", "", ...rows, overflowNote),
        ]
      : [];
  }

  function renderPreview(entry: PageEntry): HTMLElement[] {
    if (!entry.sites) return renderSourceLine(entry);
    const changes = getFields(entry).map((fix) => ({
      ...fix,
      lines: fix.lines.filter(({ text }) => /^(?!--- |\+\+\+ )[-+]/.test(text)),
    }));
    return [
      createElement("dl", "", ...renderSites(entry, MAX_PREVIEW_SITES), ...changes.flatMap(renderField)),
    ];
  }

  function renderCard(entry: PageEntry): HTMLElement {
    const { file, line, column, caller, sites } = entry;
    const entryFields = getFields(entry);
    const { lines, quotedPath } = files[file] ?? {};
    const renderTextField = (label: string, kind: PageField["kind"], text: string): HTMLElement[] =>
      renderField({ label, kind, lines: [{ text }] });
    const isComplete =
      sites !== undefined || entryFields.some(({ completesExplanation }) => completesExplanation);
    return createElement(
      "dl",
      "card",
      ...(caller && !sites ? renderTextField("In", "prose", caller) : []),
      ...renderSites(entry, Infinity),
      ...entryFields.flatMap(renderField),
      ...(lines && !isComplete && explainArguments !== undefined
        ? renderTextField(
            "More",
            "code",
            `sil-dispatch explain ${quotedPath}:${line}:${column} ${explainArguments}`.trim(),
          )
        : []),
    );
  }

  return {
    createElement,
    createLink,
    setHighlightedWords: (searchWords) => (words = searchWords),
    renderCode,
    renderSummary,
    renderPreview,
    renderCard,
  };
}
