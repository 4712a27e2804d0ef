// Responsive table layout, for wide and narrow viewports and for print.
{
  const MIN_RULE_WIDTH_PX = 430;
  const MAX_PRINTED_COLUMNS = 6;
  const narrowViewport = matchMedia("screen and (max-width: 46rem)");
  const getBodyRows = (table) => findElements("tbody > tr:not(.lineage)", table);

  function setCardLayout(table, useCards) {
    if (useCards && !findElement("td[data-title]", table)) {
      const headings = [...table.tHead.rows[0].cells];
      for (const cell of getBodyRows(table).flatMap((row) => findElements("td", row))) {
        cell.dataset.title = headings[cell.cellIndex].textContent;
        cell.dataset.key = headings[cell.cellIndex].dataset.key;
      }
    }
    table.classList.toggle("cards", useCards);
    if (useCards) table.classList.remove("folded");
  }

  function updateCardLayouts(needsCards) {
    for (const table of findElements(".of-sheet .sheet"))
      setCardLayout(table, Boolean(needsCards(table)));
  }

  const isTooWideToPrint = (table) =>
    table.closest("[data-kind=rows]") &&
    findElements("thead th:not(.decision)", table).length > MAX_PRINTED_COLUMNS;

  /** Move the long columns after the rule below it, if the rule column would be too narrow. */
  function collapseColumns(table, isPrinted = false) {
    const ruleHeading = findElement("thead .main", table);
    const longHeadings = findElements("thead .main ~ :is(.text, .rule)", table);
    if (!longHeadings.length || !table.closest("[data-kind=mapping], [data-kind=working]")) return;
    table.classList.remove("folded");
    // The columns would be hidden with the rule's cell.
    if (!isPrinted && ruleHeading.matches(".filtered-out")) return;
    if (!isPrinted) updateColumnWidths(table);
    const isWideEnough =
      !isPrinted &&
      ruleHeading.offsetWidth >= MIN_RULE_WIDTH_PX &&
      !hasOverflow(table.parentElement);
    if (isWideEnough || table.matches(".cards")) return;
    table.classList.add("folded");
    if (findElement(".below", table)) return;
    for (const row of getBodyRows(table)) {
      for (const heading of longHeadings) {
        const cell = row.cells[heading.cellIndex];
        if (!cell.textContent) continue;
        const copy = createElement("div", { class: "below", "data-column": heading.cellIndex });
        copy.append(
          createElement("small", {}, heading.textContent),
          " ",
          ...cell.cloneNode(true).childNodes,
        );
        findElement(".review-note", copy)?.remove();
        copy.classList.toggle("filtered-out", cell.matches(".filtered-out"));
        const ruleCell = row.cells[ruleHeading.cellIndex];
        ruleCell.insertBefore(copy, findElement(".open-issues, .review-note", ruleCell));
      }
    }
  }

  const hasOverflow = (container) =>
    container.firstElementChild.getBoundingClientRect().width > container.clientWidth + 1;

  function fitColumns(table) {
    collapseColumns(table);
    updateColumnWidths(table);
  }

  function fitContainer(container) {
    if (!container.clientWidth) return;
    if (container.dataset.width !== `${innerWidth}`) fitColumns(container.firstElementChild);
    container.dataset.width = innerWidth;
    container.classList.toggle("fits", !container.matches(".flow") && !hasOverflow(container));
    // A scrollable container must be focusable, so that the keyboard can scroll it.
    if (hasOverflow(container) || container.scrollHeight > container.clientHeight + 1)
      container.tabIndex = 0;
    else container.removeAttribute("tabindex");
  }

  const applyScreenLayout = () =>
    updateCardLayouts((table) => narrowViewport.matches && findElement("thead .rule", table));

  document.addEventListener("opened", (event) =>
    findElements(".scroll", event.target).forEach(fitContainer),
  );
  document.addEventListener("columns-changed", (event) => fitColumns(event.target));
  // This runs before navigation.js scrolls to a row, whose position depends on the layout.
  document.addEventListener("readystatechange", applyScreenLayout, { once: true });
  narrowViewport.addEventListener("change", applyScreenLayout);

  runWhenReady(() => {
    const observer = new ResizeObserver((entries) => {
      requestAnimationFrame(() =>
        entries.forEach(({ target }) => fitContainer(target.closest(".scroll"))),
      );
    });
    for (const node of findElements(".scroll, .scroll > *")) observer.observe(node);
    const version = html.dataset.version && ` · Specs version ${html.dataset.version}`;
    html.style.setProperty("--running-title", JSON.stringify(document.title + version));
  });

  let closedDetails = [];
  addEventListener("beforeprint", () => {
    updateCardLayouts(isTooWideToPrint);
    for (const table of findElements(".of-sheet .sheet")) collapseColumns(table, true);
    closedDetails = findElements(":is(.conventions, .rule-details):not([open])");
    for (const details of closedDetails) details.open = true;
  });
  addEventListener("afterprint", () => {
    applyScreenLayout();
    for (const container of findElements(".scroll")) delete container.dataset.width;
    findElements(".scroll").forEach(fitContainer);
    for (const details of closedDetails) details.open = false;
  });
}
