// Row filters by text and by origin, and the menu that hides columns.
{
  const MIN_FILTERED_ROWS = 8;
  const MIN_MENU_COLUMNS = 7;

  /** Return the text of `item`, with a space after each block so that tokens do not merge. */
  function getSearchText(item) {
    const clone = item.cloneNode(true);
    for (const block of findElements("th, td, p, li, h2", clone)) block.after(" ");
    for (const cue of findElements(".rule-details > summary", clone)) cue.remove();
    for (const examples of findElements(".rule-examples", clone)) examples.remove();
    return clone.textContent.toLowerCase();
  }

  const getOrigin = (item) => findElement(".origin", item)?.textContent;

  function addToolbar(container, items, noun, ...extraControls) {
    const input = createElement("input", {
      type: "search",
      placeholder: `Filter ${noun}`,
      "aria-label": `Filter ${noun}`,
    });
    const originButtons = createOriginButtons(items);
    const status = createElement("span", { role: "status" });
    const { kind = "mapping" } = container.dataset;
    const [textParameter, originParameter] = ["filter", "origin"].map((name) =>
      kind === "mapping" ? name : `${kind}-${name}`,
    );
    const getSelectedOrigins = () =>
      originButtons.filter((button) => button.ariaPressed === "true").map(({ value }) => value);
    let searchTexts = null;

    function applyFilters() {
      const tokens = tokenizeQuery(input.value);
      const selectedOrigins = getSelectedOrigins();
      if (tokens.length) searchTexts ??= items.map(getSearchText);
      let visibleCount = 0;
      items.forEach((item, index) => {
        const isVisible =
          tokens.every((token) => searchTexts[index].includes(token)) &&
          (!selectedOrigins.length || selectedOrigins.includes(getOrigin(item)));
        item.classList.toggle("filtered-out", !isVisible);
        if (item.nextElementSibling?.matches(".lineage")) {
          item.nextElementSibling.classList.toggle("filtered-out", !isVisible);
        }
        if (isVisible) visibleCount++;
      });
      status.textContent =
        tokens.length || selectedOrigins.length ? `${visibleCount} of ${items.length} ${noun}` : "";
    }

    function loadFilters() {
      const origins = getViewParameters(originParameter);
      input.value = getViewParameters(textParameter).join(" ");
      for (const button of originButtons) button.ariaPressed = origins.includes(button.value);
      applyFilters();
    }

    function saveFilters(text, origins) {
      setViewParameters(textParameter, text ? [text] : []);
      setViewParameters(originParameter, origins);
    }

    function handleFilterChange() {
      applyFilters();
      saveFilters(input.value, getSelectedOrigins());
      savePosition();
    }

    input.addEventListener("input", handleFilterChange);
    for (const button of originButtons) {
      button.addEventListener("click", () => {
        button.ariaPressed = button.ariaPressed !== "true";
        handleFilterChange();
      });
    }
    container.addEventListener("opened", loadFilters);
    container.addEventListener("targeted", ({ target }) => {
      if (!target.closest(".filtered-out")) return;
      saveFilters("", []);
      loadFilters();
    });
    const group =
      originButtons.length &&
      createElement("div", { role: "group", "aria-label": "Origin" }, originButtons);
    container.prepend(
      createElement("div", { class: "tools" }, input, group, status, extraControls),
    );
    loadFilters();
  }

  function createOriginButtons(items) {
    const origins = new Map();
    for (const origin of items.map((item) => findElement(".origin", item)).filter(Boolean)) {
      const { count = 0 } = origins.get(origin.textContent) ?? {};
      origins.set(origin.textContent, { count: count + 1, className: origin.className });
    }
    return [...origins.keys()]
      .sort()
      .map((value) =>
        createElement(
          "button",
          { type: "button", value, "aria-pressed": false },
          createElement("span", { class: origins.get(value).className }, value),
          " ",
          createElement("small", {}, String(origins.get(value).count)),
        ),
      );
  }

  function createColumnMenu(panel) {
    const headings = findElements("thead th", findElement("table", panel));
    if (headings.length < MIN_MENU_COLUMNS) return null;
    // Studies share the storage if they are opened from disk, or served in turn on one port.
    const studyKey = `${new URL(".", location).pathname}:${html.dataset.studyName}`;
    const storageKey = `hidden-columns:${studyKey}:${panel.dataset.kind}`;
    const hiddenKeys = new Set(readStorage(storageKey) ?? []);
    const summary = createElement("summary", { class: "button" });
    const optionalHeadings = headings.filter((heading) => !heading.matches(".name"));

    function updateColumns(changedHeadings) {
      for (const heading of changedHeadings) {
        const table = heading.closest("table");
        const index = heading.cellIndex;
        const selector = `tr:not(.lineage) > :nth-child(${index + 1}), [data-column="${index}"]`;
        for (const cell of findElements(selector, table)) {
          cell.classList.toggle("filtered-out", hiddenKeys.has(heading.dataset.key));
        }
        table.dispatchEvent(new Event("columns-changed", { bubbles: true }));
      }
      const count = optionalHeadings.filter((heading) =>
        hiddenKeys.has(heading.dataset.key),
      ).length;
      summary.textContent = count ? `Columns (${count} hidden)` : "Columns";
    }

    const labels = optionalHeadings.map((heading) => {
      const checkbox = createElement("input", { type: "checkbox" });
      checkbox.checked = !hiddenKeys.has(heading.dataset.key);
      checkbox.addEventListener("change", () => {
        if (checkbox.checked) hiddenKeys.delete(heading.dataset.key);
        else hiddenKeys.add(heading.dataset.key);
        writeStorage(storageKey, [...hiddenKeys]);
        updateColumns([heading]);
      });
      return createElement("label", {}, checkbox, heading.textContent);
    });
    updateColumns(optionalHeadings.filter((heading) => hiddenKeys.has(heading.dataset.key)));
    return createElement("details", { class: "menu" }, summary, createElement("div", {}, labels));
  }

  document.addEventListener("opened", ({ target: panel }) => {
    const isFilterable = panel.matches(".of-sheet") && panel.dataset.kind !== "dataset";
    if (!isFilterable || findElement(".tools", panel)) return;
    const rows = findElements("tbody > tr", panel);
    const needsToolbar = panel.dataset.kind === "mapping" || findElement(".rule-details", panel);
    if (rows.length < MIN_FILTERED_ROWS && !needsToolbar) return;
    const helpLink = createElement("a", { href: "#how-to-read" }, "How to read this");
    addToolbar(panel, rows, "rows", helpLink, createColumnMenu(panel));
  });

  document.addEventListener("opened", ({ target: list }) => {
    if (!list.dataset.filter || findElement(".tools", list)) return;
    addToolbar(list, findElements(list.dataset.filter, list), list.dataset.noun);
  });
}
