import type { PageData, PageEntry } from "../page-data.ts";

type Facet = "kind" | "outcome" | "module";

/** The page's UI state, which is stored entirely in the URL fragment. */
export interface ViewState {
  query: string;
  /** The keys of the disabled filters, such as `kind:static`. */
  hidden: string[];
  /** The selected chart row as `CHART_INDEX.ROW_INDEX`, such as `0.2`. Empty if no row is selected. */
  row: string;
  /** The navigation target: an entry's `id`, `PATH:LINE` or `PATH`. Empty for the overview. */
  at: string;
  showsWholeFile: boolean;
}

export type Selection = ReturnType<typeof createSelection>;

/** Returns the functions that parse and build the URL fragment, and that select the matching entries. */
export function createSelection({ entries, files, charts, hidesStatic }: PageData): {
  parseHash: (hash: string) => ViewState;
  /** Returns the current URL fragment with `changes` applied. */
  buildHash: (changes: Partial<ViewState>) => string;
  /** Returns the words of `query` to highlight. */
  getSearchWords: (query: string) => string[];
  /**
   * Returns the entries that match `view`. `counts` maps each filter key to the entry count that it shows
   * when enabled.
   */
  selectEntries: (view: ViewState) => { shown: Set<PageEntry>; counts: Map<string, number> };
} {
  const FACETS: Facet[] = ["kind", "outcome", "module"];
  const facetWords = new Set(entries.flatMap(({ kind, outcome = kind }) => [kind, outcome]));
  const searchTextCache = new Map<PageEntry, string>();

  function parseHash(hash: string): ViewState {
    const parameters = new URLSearchParams(hash.slice(1));
    const [query = "", row = "", at = ""] = ["q", "row", "at"].map((name) => parameters.get(name) ?? "");
    const defaultHidden = hidesStatic && query.trim() === "" && row === "" ? ["kind:static"] : [];
    const hidden = parameters.has("hide") ? parameters.getAll("hide").filter(Boolean) : defaultHidden;
    return { query, row, at, hidden, showsWholeFile: parameters.has("whole") };
  }

  function buildHash({ query, row, at, hidden, showsWholeFile }: Partial<ViewState>): string {
    const parameters = new URLSearchParams(location.hash.slice(1));
    const whole = showsWholeFile === undefined ? undefined : showsWholeFile ? "1" : "";
    for (const [name, value] of Object.entries({ q: query, row, at, whole }))
      if (value) parameters.set(name, value);
      else if (value !== undefined) parameters.delete(name);
    if (hidden) parameters.delete("hide");
    for (const value of hidden?.length === 0 ? [""] : (hidden ?? [])) parameters.append("hide", value);
    return `#${parameters.toString().replaceAll("%2F", "/").replaceAll("%3A", ":")}`;
  }

  function getSearchText(entry: PageEntry): string {
    const { kind, outcome, subject, caller, detail, line } = entry;
    const { path, lines } = files[entry.file] ?? {};
    const text =
      searchTextCache.get(entry) ??
      [kind, outcome, subject, caller, detail, path, lines?.[line - 1]].join("\n").toLowerCase();
    searchTextCache.set(entry, text);
    return text;
  }

  const splitTerms = (query: string): string[] => query.toLowerCase().match(/"[^"]+"|\S+/g) ?? [];
  const unquote = (term: string): string => term.replace(/^"(.+)"$/, "$1");

  /**
   * Returns the predicate for a search `term`. An unquoted kind or outcome matches that facet; a quoted term
   * matches text.
   */
  function createPredicate(term: string): (entry: PageEntry) => boolean {
    const [, path, line, column] = /^(.*?):(\d+)(?::(\d+))?:?$/.exec(term) ?? [];
    if (facetWords.has(term)) return ({ kind, outcome }) => kind === term || outcome === term;
    const text = unquote(term);
    const hasText = (entry: PageEntry): boolean => getSearchText(entry).includes(text);
    if (path === undefined) return hasText;
    // `path` may be absolute, as when it is pasted from a compiler diagnostic.
    const isFileMatch = files
      .map((file) => file.path.toLowerCase())
      .map((filePath) => filePath.endsWith(path) || path.endsWith(`/${filePath}`));
    if (!isFileMatch.includes(true)) return hasText;
    return (entry) =>
      isFileMatch[entry.file] === true &&
      entry.line === Number(line) &&
      entry.column === Number(column ?? entry.column);
  }

  function selectEntries({ query, hidden, row }: ViewState): ReturnType<Selection["selectEntries"]> {
    const [chart = -1, index = -1] = row.split(".").map(Number);
    const rowEntries =
      charts[chart]?.[index]?.entries.flatMap((entryIndex) => entries[entryIndex] ?? []) ?? entries;
    const predicates = splitTerms(query).map(createPredicate);
    const [hiddenKeys, shown, counts] = [new Set(hidden), new Set<PageEntry>(), new Map<string, number>()];
    for (const entry of rowEntries.filter((candidate) =>
      predicates.every((predicate) => predicate(candidate)),
    )) {
      const keys = FACETS.map((facet) => `${facet}:${entry[facet]}`);
      const blockingKeys = keys.filter((key) => hiddenKeys.has(key));
      if (blockingKeys.length === 0) shown.add(entry);
      for (const key of blockingKeys.length === 0 ? keys : blockingKeys.length === 1 ? blockingKeys : [])
        counts.set(key, (counts.get(key) ?? 0) + 1);
    }
    return { shown, counts };
  }

  return { parseHash, buildHash, selectEntries, getSearchWords: (query) => splitTerms(query).map(unquote) };
}
