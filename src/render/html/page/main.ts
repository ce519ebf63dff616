/// <reference lib="dom" />
/// <reference lib="dom.iterable" />
// The entry point of the script in the page, which the build bundles for the browser.
import type { PageData, PageEntry } from "../page-data.ts";
import { createComponents } from "./components.ts";
import { createSelection, type ViewState } from "./selection.ts";
import { createSourceRenderer } from "./source.ts";

/**
 * Renders the page from the URL fragment and installs the event handlers. Controls change state only through
 * the URL.
 */
function initializePage(): void {
  const RANKED_BATCH_SIZE = 30;
  const findElement = <Match extends HTMLElement>(selector: string): Match =>
    document.querySelector(selector) as Match;
  const data = JSON.parse(findElement("#data").textContent) as PageData;
  const { files, entries, charts } = data;
  const selection = createSelection(data);
  const { buildHash } = selection;
  const components = createComponents(data, selection);
  const { createElement, createLink } = components;
  const renderSource = createSourceRenderer(data, selection, components);
  const [search, wholeFileCheckbox] = [
    findElement<HTMLInputElement>("#search"),
    findElement<HTMLInputElement>("#whole"),
  ];
  const checkboxes = [...document.querySelectorAll<HTMLInputElement>("input[data-key]")];
  const getFilterKey = (checkbox: HTMLElement): string => checkbox.dataset["key"] ?? "";
  const ranked = data.ranked.flatMap((index) => entries[index] ?? []);
  const formatNumber = (value: number): string => value.toLocaleString("en");
  let limit = RANKED_BATCH_SIZE;
  let previous: ViewState | undefined;

  function resolveTarget(at: string): { opened: PageEntry | undefined; file: number; line: number } {
    const opened = entries.find(({ id }) => id === at);
    const [, path, line = "0"] = /^(.*?)(?::(\d+)(?::[\d~]+)?)?$/.exec(at) ?? [];
    return {
      opened,
      file: opened?.file ?? files.findIndex((file) => file.path === path),
      line: opened?.line ?? Number(line),
    };
  }

  function renderControls(
    view: ViewState,
    shown: Set<PageEntry>,
    counts: Map<string, number>,
    currentFile: number,
  ): void {
    if (search.value !== view.query) search.value = view.query;
    wholeFileCheckbox.checked = view.showsWholeFile;
    for (const checkbox of checkboxes) {
      checkbox.checked = !view.hidden.includes(getFilterKey(checkbox));
      checkbox.parentElement
        ?.querySelector(".count")
        ?.replaceChildren(formatNumber(counts.get(getFilterKey(checkbox)) ?? 0));
    }
    const [chart = -1, row = -1] = view.row.split(".").map(Number);
    const label = charts[chart]?.[row]?.label;
    findElement("#row").replaceChildren(
      ...(label === undefined ? [] : [createLink(buildHash({ row: "" }), "tag", `${label} ✕`)]),
    );
    findElement("#count").textContent = `${formatNumber(shown.size)} of ${formatNumber(entries.length)}`;
    const countByFile = files.map(() => 0);
    for (const { file } of shown) countByFile[file] = (countByFile[file] ?? 0) + 1;
    const rows = files.flatMap(({ path }, file) => {
      if (countByFile[file] === 0 && file !== currentFile) return [];
      const nameOffset = path.lastIndexOf("/") + 1;
      const name = createElement(
        "span",
        "",
        createElement("span", "faint", path.slice(0, nameOffset)),
        createElement("wbr", ""),
        path.slice(nameOffset),
      );
      const fileLink = createLink(
        buildHash({ at: path }),
        "",
        name,
        createElement("span", "count", formatNumber(countByFile[file] ?? 0)),
      );
      return Object.assign(fileLink, { ariaCurrent: file === currentFile ? "page" : null });
    });
    findElement("#files").replaceChildren(...rows);
    for (const back of document.querySelectorAll<HTMLAnchorElement>(".to-overview"))
      back.href = buildHash({ at: "" });
  }

  function renderOverview(
    { query, row }: ViewState,
    shown: Set<PageEntry>,
    entryToFocus: PageEntry | undefined,
  ): void {
    // A search or a chart filter also matches the sites that are otherwise listed only under a suggestion or
    // a chart row.
    const listed = [...new Set([...ranked, ...(query.trim() || row ? entries : [])])].filter((entry) =>
      shown.has(entry),
    );
    const index = entryToFocus ? listed.indexOf(entryToFocus) : -1;
    const rows = listed
      .slice(0, limit)
      .map((entry) =>
        createElement(
          "li",
          "",
          components.renderSummary(entry, buildHash({ at: entry.id }), true),
          ...components.renderPreview(entry),
        ),
      );
    findElement("#ranked").replaceChildren(
      ...(rows.length > 0 ? rows : [createElement("p", "faint", "Nothing matches.")]),
    );
    Object.assign(findElement("#more"), {
      hidden: limit >= listed.length,
      textContent: `Show more (${formatNumber(listed.length - limit)} left)`,
    });
    if (entryToFocus) rows[index]?.querySelector("a")?.focus({ preventScroll: true });
    if (entryToFocus) (rows[index] ?? findElement("header")).scrollIntoView({ block: "center" });
  }

  function renderFile(
    view: ViewState,
    shown: Set<PageEntry>,
    { opened, file, line }: ReturnType<typeof resolveTarget>,
    hasMoved: boolean,
  ): void {
    const code = findElement("#code");
    const top = findElement("#bar").offsetHeight;
    const visibleRows = [...code.querySelectorAll<HTMLElement>(":scope > .entry")].filter((row) => {
      const { y } = row.getBoundingClientRect();
      return y >= top && y < innerHeight;
    });
    const anchorRow = visibleRows.find((row) => row.dataset["id"] === opened?.id) ?? visibleRows[0];
    const [anchor, anchorTop] = [anchorRow?.dataset["id"], anchorRow?.getBoundingClientRect().top ?? 0];
    const isSameFile = previous !== undefined && resolveTarget(previous.at).file === file;
    const listed = entries.filter((entry) => shown.has(entry) || entry === opened);
    findElement("#path").textContent = files[file]?.path ?? "";
    code.replaceChildren(
      ...renderSource({
        file,
        entries: listed.filter((entry) => entry.file === file),
        opened,
        line,
        showsWholeFile: view.showsWholeFile,
      }),
    );

    const next = opened
      ? listed.indexOf(opened) + 1
      : listed.findLastIndex((entry) => entry.file < file || (entry.file === file && entry.line < line)) + 1;
    for (const [id, entry] of Object.entries({
      previous: listed[next - (opened ? 2 : 1)],
      next: listed[next],
    }))
      if (entry) findElement(`#${id}`).setAttribute("href", buildHash({ at: entry.id }));
      else findElement(`#${id}`).removeAttribute("href");

    const findRow = (id: string | undefined): HTMLElement | undefined =>
      [...code.querySelectorAll<HTMLElement>(":scope > .entry")].find((row) => row.dataset["id"] === id);
    const newAnchorRow = isSameFile ? findRow(anchor) : undefined;
    if (newAnchorRow) scrollBy(0, newAnchorRow.getBoundingClientRect().top - anchorTop);
    if (!hasMoved) return;
    const target = findRow(opened?.id) ?? code.querySelector<HTMLElement>(`[data-line="${line}"]`);
    const { top: y = 0, bottom = 0 } = target?.getBoundingClientRect() ?? {};
    if (!target) scrollTo(0, 0);
    else if (!newAnchorRow || y < top + 40 || bottom > innerHeight / 1.5)
      scrollBy(0, y - Math.max(top + 80, innerHeight / 3));
    (
      findRow(opened?.id) ??
      code.querySelector<HTMLElement>(`[data-line="${line}"] + .entry`) ??
      findElement("#path")
    ).focus({ preventScroll: true });
  }

  function renderPage(): void {
    const view = selection.parseHash(location.hash);
    const { shown, counts } = selection.selectEntries(view);
    const destination = resolveTarget(view.at);
    const hasMoved = view.at !== (previous?.at ?? "");
    if (!hasMoved)
      limit = previous?.query === view.query && previous.row === view.row ? limit : RANKED_BATCH_SIZE;
    components.setHighlightedWords(selection.getSearchWords(view.query));
    [findElement("#overview").hidden, findElement("#source").hidden] = [
      destination.file !== -1,
      destination.file === -1,
    ];
    renderControls(view, shown, counts, destination.file);
    if (destination.file === -1)
      renderOverview(view, shown, hasMoved ? resolveTarget(previous?.at ?? "").opened : undefined);
    else renderFile(view, shown, destination, hasMoved);
    previous = view;
  }

  function navigate(hash: string, replacesHistoryEntry = false): void {
    history[replacesHistoryEntry ? "replaceState" : "pushState"](null, "", hash);
    renderPage();
  }

  history.scrollRestoration = "manual";
  addEventListener("hashchange", renderPage);
  findElement("form").addEventListener("submit", (event) => event.preventDefault());
  // A search covers all files. Further keystrokes replace its history entry instead of adding entries.
  search.addEventListener("input", () => {
    navigate(buildHash({ query: search.value, at: "" }), previous?.query !== "" && previous?.at === "");
    search.focus();
  });
  wholeFileCheckbox.addEventListener("change", () =>
    navigate(buildHash({ showsWholeFile: wholeFileCheckbox.checked })),
  );
  for (const checkbox of checkboxes)
    checkbox.addEventListener("change", () =>
      navigate(buildHash({ hidden: checkboxes.filter(({ checked }) => !checked).map(getFilterKey) })),
    );
  document.addEventListener("click", ({ target }) => {
    const button = (target as HTMLElement).closest("button");
    const { only, row } = button?.dataset ?? {};
    if (row !== undefined) navigate(buildHash({ row, at: "" }));
    if (row !== undefined) findElement("#ranked").scrollIntoView({ block: "nearest" });
    if (only !== undefined) {
      const isSibling = (checkbox: HTMLElement): boolean =>
        getFilterKey(checkbox).split(":")[0] === only.split(":")[0];
      navigate(
        buildHash({
          hidden: checkboxes
            .filter((checkbox) => (isSibling(checkbox) ? getFilterKey(checkbox) !== only : !checkbox.checked))
            .map(getFilterKey),
        }),
      );
    }
    if (button?.id === "reset")
      navigate(`#${previous?.at ? new URLSearchParams({ at: previous.at }).toString() : ""}`);
    if (button?.id !== "more") return;
    limit += 10 * RANKED_BATCH_SIZE;
    renderPage();
  });
  document.addEventListener("keydown", (event) => {
    if (event.target === search || event.ctrlKey || event.metaKey || event.altKey) return;
    const selectorByKey: Record<string, string> = { n: "#next", p: "#previous", Escape: "#bar .to-overview" };
    if (event.key === "/") search.select();
    else if (selectorByKey[event.key] && !findElement("#source").hidden)
      findElement(selectorByKey[event.key] ?? "").click();
    else return;
    event.preventDefault();
  });
  findElement<HTMLDetailsElement>("nav details").open = innerWidth > 800;
  renderPage();
}

initializePage();
