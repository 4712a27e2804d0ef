// The card that displays the definition of a linked name, on hover or focus.
{
  const DELAY_MS = 180;
  const MARGIN_PX = 8;
  const MAX_TERMS = 12;
  const LINK_SELECTOR = ".of-sheet tbody a[href*='#']:not(.source), .uses a";
  let card = null;
  let activeLink = null;
  let timeoutId = 0;

  /** Create a block from `markup`. The card is not interactive, so links become text. */
  function createProseBlock(markup, caption) {
    const block = createElement("div", { class: "prose" });
    block.innerHTML = markup;
    findElement(".rule-examples", block)?.remove();
    for (const link of findElements("a", block)) link.replaceWith(...link.childNodes);
    if (caption) block.prepend(createElement("small", {}, caption));
    return block;
  }

  const createTitle = (name, label) =>
    createElement("div", {}, createElement("b", {}, name), " ", label);

  function createVariableCard(variable) {
    const name = `${variable.dataset.name}.${variable.name}`;
    return [
      createTitle(name, variable.label),
      createProseBlock(variable.ruleHtml, variable.isWorking && "Working variable"),
    ];
  }

  function cloneWithoutReview(row) {
    const clone = row.cloneNode(true);
    for (const node of findElements(".review-note, .open-issues, th > .state, .uses", clone))
      node.remove();
    return clone;
  }

  /** Create the card of a lookup, row template, input, codelist or recode from its `row`. */
  function createRowCard(row) {
    const headings = [...row.closest("table").tHead.rows[0].cells];
    const name = findElement("th", cloneWithoutReview(row)).textContent;
    const getNonEmptyCells = (tableRow) =>
      findElements("td:not(.decision)", cloneWithoutReview(tableRow)).filter(
        (cell) => cell.textContent,
      );
    if (/^(codelist|recode)-/.test(row.id)) {
      const rows = [row];
      // The following rows without an id belong to the same codelist or recode.
      for (let next = row.nextElementSibling; next && !next.id; next = next.nextElementSibling) {
        rows.push(next);
      }
      const isTerm = (cell) => !headings[cell.cellIndex].matches(".code");
      const separator = row.id.startsWith("recode") ? " → " : ": ";
      const lines = rows.slice(0, MAX_TERMS).map((tableRow) => {
        const texts = getNonEmptyCells(tableRow)
          .filter(isTerm)
          .map((cell) => cell.textContent);
        return createElement("div", {}, texts.join(separator));
      });
      const overflowNote =
        rows.length > MAX_TERMS &&
        createElement("small", {}, `and ${rows.length - MAX_TERMS} more`);
      const usageText = findElement(".uses", row)?.textContent;
      return [
        createTitle(name),
        createElement("div", {}, lines, overflowNote),
        usageText && createElement("small", {}, usageText),
      ];
    }
    const cells = getNonEmptyCells(row).filter(
      (cell) => !headings[cell.cellIndex].dataset.key.startsWith("variable:"),
    );
    const getCaption = (cell) => cells.length > 1 && headings[cell.cellIndex].textContent;
    return [
      createTitle(name),
      ...cells.map((cell) => createProseBlock(cell.innerHTML, getCaption(cell))),
    ];
  }

  async function loadCardContent(link) {
    const [pageUrl, anchor] = link.getAttribute("href").split("#");
    if (anchor.includes("-")) {
      const row = link.pathname === location.pathname && document.getElementById(anchor);
      return row?.cells && createRowCard(row);
    }
    const study = await loadCurrentStudy();
    const dataset = pageUrl
      ? [...study.datasets.values()].find(({ url }) => url === pageUrl)
      : getCurrentDataset(study);
    const variable = findVariable(dataset, anchor);
    return variable && createVariableCard(variable);
  }

  async function showCard(link) {
    const content = await loadCardContent(link).catch(() => null);
    if (!content || activeLink !== link) return;
    card = createElement("div", { id: "name-card", role: "tooltip" }, content);
    findElement("main").append(card);
    link.setAttribute("aria-describedby", card.id);
    positionCard();
  }

  function positionCard() {
    if (!card) return;
    const { left, top, bottom } = activeLink.getBoundingClientRect();
    const fitsBelow = bottom + card.offsetHeight + MARGIN_PX < innerHeight;
    card.style.left = `${Math.max(MARGIN_PX, Math.min(left, html.clientWidth - card.offsetWidth - MARGIN_PX))}px`;
    card.style.top = `${fitsBelow ? bottom + 4 : top - card.offsetHeight - 4}px`;
  }

  function hideCard() {
    clearTimeout(timeoutId);
    card?.remove();
    activeLink?.removeAttribute("aria-describedby");
    card = activeLink = null;
  }

  function handleEnter({ target, type }) {
    const link = target.closest?.(LINK_SELECTOR);
    if (card?.contains(target) || (card && link === activeLink)) return clearTimeout(timeoutId);
    if (link) {
      hideCard();
      activeLink = link;
      timeoutId = setTimeout(() => showCard(link), type === "focusin" ? 0 : DELAY_MS);
    } else if (activeLink) {
      // The delay lets the pointer move from the link to the card.
      clearTimeout(timeoutId);
      timeoutId = setTimeout(hideCard, DELAY_MS);
    }
  }

  document.addEventListener("mouseover", handleEnter);
  document.addEventListener("focusin", handleEnter);
  document.addEventListener("scroll", positionCard, true);
  document.addEventListener("keydown", (event) => event.key === "Escape" && hideCard());
  document.addEventListener("opened", hideCard);
}
