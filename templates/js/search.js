// Search over every study of the site. A linear scan is fast enough, and matches substrings.
{
  const MAX_RESULTS = 50;
  const EXCERPT_CONTEXT_LENGTH = 40;
  const EXCERPT_LENGTH = 200;
  const ENTITIES = { "&lt;": "<", "&gt;": ">", "&quot;": '"', "&#x27;": "'", "&amp;": "&" };
  const KIND_ORDER = { dataset: 0, variable: 1, working: 2, codelist: 3, logic: 4, term: 5 };
  const OTHER_STUDY_OFFSET = Object.keys(KIND_ORDER).length;

  /** Return the text of `markup`, which must be generated HTML: every literal < is escaped. */
  const stripMarkup = (markup) =>
    markup
      .replace(/<\/p>/g, " ")
      .replace(/<[^>]*>/g, "")
      .replace(/&(lt|gt|quot|#x27|amp);/g, (entity) => ENTITIES[entity]);

  function buildEntries(studies) {
    const entries = [];
    const openDatasetName = findElement(".page-head")?.dataset.dataset;
    for (const study of studies) {
      const studySuffix = studies.length > 1 ? ` · ${study.directory.slice(0, -1) || study.name}` : "";
      const addEntry = (kind, caption, datasetName, name, label, text, href, extraFields) => {
        const title = [datasetName, name].filter(Boolean).join(".");
        const heading = `${title} ${label}`.toLowerCase();
        const isOpenVariable =
          study.isCurrent && datasetName === openDatasetName && kind !== "logic";
        const kindRank = KIND_ORDER[kind] + (study.isCurrent ? 0 : OTHER_STUDY_OFFSET);
        entries.push({
          title,
          label,
          text,
          href,
          heading,
          caption: caption + studySuffix,
          name: name.toLowerCase(),
          qualifiedName: title.toLowerCase(),
          fullText: `${heading} ${text}`.toLowerCase(),
          rank: isOpenVariable ? kindRank - OTHER_STUDY_OFFSET : kindRank,
          ...extraFields,
        });
      };
      for (const { name, label, url, variables, sheetRows } of study.datasets.values()) {
        addEntry("dataset", "Dataset", "", name, label, "", url);
        for (const variable of variables.values()) {
          const [kind, caption] = variable.isWorking
            ? ["working", "Working variable"]
            : ["variable", "Variable"];
          addEntry(
            kind,
            caption,
            name,
            variable.name,
            variable.label,
            stripMarkup(variable.ruleHtml),
            `${url}#${variable.anchor}`,
          );
        }
        for (const [rowName, anchor, sheetTitle, markup] of sheetRows) {
          addEntry("logic", sheetTitle, name, rowName, "", stripMarkup(markup), `${url}#${anchor}`);
        }
      }
      for (const [name, anchor, id, code, terms, usageText] of study.codelists) {
        const href = `${study.baseUrl}codelists.html#${anchor}`;
        const extraFields = { codelistId: id.toLowerCase(), usageText };
        addEntry("codelist", "Codelist", "", name, id === name ? "" : id, code, href, extraFields);
        for (const [value, decode, code] of terms) {
          addEntry("term", `Term of ${name}`, "", value, decode, code, href);
        }
      }
    }
    return entries.sort((a, b) => a.rank - b.rank);
  }

  /**
   * Return the best matches for `query`: at most MAX_RESULTS + 1, so that truncation is detectable.
   * Rules are most of the text, so they are scanned last, and only until there are enough matches.
   */
  function searchEntries(entries, query) {
    const phrase = tokenizeQuery(query).join(" ");
    if (!phrase) return [];
    const tokens = tokenizeQuery(query).sort((a, b) => b.length - a.length);
    const hasAllTokens = (text) => tokens.every((token) => text.includes(token));
    const [exactMatches, prefixMatches, nameMatches, labelMatches] = [[], [], [], []];
    for (const entry of entries) {
      if (!hasAllTokens(entry.heading)) continue;
      const exactNames = [entry.name, entry.qualifiedName, entry.codelistId];
      if (exactNames.includes(phrase)) exactMatches.push(entry);
      else if (entry.name.startsWith(phrase)) prefixMatches.push(entry);
      else if (entry.qualifiedName.includes(phrase)) nameMatches.push(entry);
      else labelMatches.push(entry);
    }
    // A codelist id precedes all else in its study, except a variable of the open dataset.
    const getExactRank = ({ codelistId, rank }) =>
      codelistId === phrase ? rank - KIND_ORDER.codelist - 0.5 : rank;
    exactMatches.sort((a, b) => getExactRank(a) - getExactRank(b));
    const headingMatches = exactMatches.concat(prefixMatches, nameMatches, labelMatches);
    const [phraseMatches, tokenMatches] = [[], []];
    for (const entry of entries) {
      if (headingMatches.length + phraseMatches.length > MAX_RESULTS) break;
      if (!hasAllTokens(entry.fullText) || hasAllTokens(entry.heading)) continue;
      if (entry.fullText.includes(phrase)) phraseMatches.push(entry);
      else tokenMatches.push(entry);
    }
    return headingMatches.concat(phraseMatches, tokenMatches).slice(0, MAX_RESULTS + 1);
  }

  /** Return a regex source for `token`. A single letter matches only at the start of a word. */
  const buildTokenPattern = (token) =>
    (/^\w$/.test(token) ? "\\b" : "") + token.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");

  function createResult(entry, index, pattern) {
    const markMatches = (text) =>
      text
        .split(pattern)
        .map((segment, position) => (position % 2 ? createElement("mark", {}, segment) : segment));
    const start = Math.max(0, entry.text.search(pattern) - EXCERPT_CONTEXT_LENGTH);
    const context = (start ? "…" : "") + entry.text.slice(start, start + EXCERPT_LENGTH);
    const excerpt = [context, entry.usageText].filter(Boolean).join(" · ");
    return createElement(
      "a",
      { href: entry.href, id: `search-result-${index}`, role: "option", tabindex: -1 },
      createElement(
        "span",
        {},
        createElement("b", {}, markMatches(entry.title)),
        " ",
        markMatches(entry.label),
      ),
      createElement("small", {}, entry.caption),
      excerpt && createElement("span", { class: "excerpt" }, markMatches(excerpt)),
    );
  }

  /** Create the dialog, and return a function that opens it. */
  function createSearchDialog() {
    const input = createElement("input", {
      role: "combobox",
      placeholder: "Variables, labels, rules and codelist terms",
      autocomplete: "off",
      spellcheck: false,
      "aria-label": "Search",
      "aria-controls": "search-results",
      "aria-expanded": false,
    });
    const list = createElement("div", {
      id: "search-results",
      role: "listbox",
      "aria-label": "Results",
    });
    const status = createElement("p", { role: "status" }, "Loading…");
    const dialog = createElement(
      "dialog",
      { id: "search-dialog", "aria-label": "Search" },
      input,
      list,
      status,
    );
    let entries = null;
    let selectedIndex = 0;
    let isEnterPending = false;

    function selectResult(index) {
      const options = [...list.children];
      selectedIndex = (index + options.length) % options.length || 0;
      options.forEach((option, position) =>
        option.setAttribute("aria-selected", position === selectedIndex),
      );
      input.setAttribute("aria-activedescendant", options[selectedIndex]?.id ?? "");
      if (selectedIndex) options[selectedIndex].scrollIntoView({ block: "nearest" });
      else list.scrollTop = 0;
    }

    function updateResults() {
      if (!entries) return;
      const matches = searchEntries(entries, input.value);
      const tokens = tokenizeQuery(input.value);
      const pattern = new RegExp(`(${tokens.map(buildTokenPattern).join("|")})`, "i");
      list.replaceChildren(
        ...matches
          .slice(0, MAX_RESULTS)
          .map((entry, position) => createResult(entry, position, pattern)),
      );
      list.hidden = !matches.length;
      input.setAttribute("aria-expanded", matches.length > 0);
      const countText =
        matches.length > MAX_RESULTS
          ? `The first ${MAX_RESULTS} results`
          : formatCount(matches.length, "result");
      status.textContent = tokens.length ? countText : "↑ ↓ to choose, Enter to open, Esc to close";
      selectResult(0);
    }

    function openSelectedResult() {
      isEnterPending = !entries;
      list.children[selectedIndex]?.click();
    }

    input.addEventListener("input", () => {
      isEnterPending = false;
      updateResults();
    });
    input.addEventListener("keydown", (event) => {
      const offset = { ArrowDown: 1, ArrowUp: -1 }[event.key];
      if (offset) selectResult(selectedIndex + offset);
      else if (event.key === "Enter" && !event.isComposing) openSelectedResult();
      else return;
      event.preventDefault();
    });
    dialog.addEventListener("click", (event) => {
      if (event.target === dialog || event.target.closest("a")) dialog.close();
    });
    document.body.append(dialog);

    return async () => {
      if (!dialog.open) dialog.showModal();
      input.select();
      isEnterPending = false;
      try {
        entries ??= buildEntries(await loadSearchIndex());
        updateResults();
        if (isEnterPending && dialog.open) openSelectedResult();
      } catch (error) {
        status.textContent = error.message;
      }
    };
  }

  let openDialog = null;
  const openSearch = () => (openDialog ??= createSearchDialog())();

  runWhenReady(() => findElement("#open-search")?.addEventListener("click", openSearch));
  document.addEventListener("keydown", (event) => {
    const hasModifier = event.ctrlKey || event.metaKey;
    const isTyping = event.target.matches("textarea, input:not([type=radio], [type=checkbox])");
    const isModifierShortcut = hasModifier && event.key === "k";
    const isSlashShortcut = !hasModifier && !isTyping && event.key === "/";
    if (isModifierShortcut || isSlashShortcut) {
      event.preventDefault();
      openSearch();
    }
  });
}
