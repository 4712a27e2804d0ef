// Review mode: the decision controls at each row, and the progress bar.
{
  const STORAGE_KEY = "review-mode";
  const ACTION_LABELS = {
    approved: "Approve",
    "change requested": "Request a change",
    closed: "Close",
    reopened: "Reopen",
    comment: "Comment",
  };
  /** By subject key: the {subject, row, cell} of each row that has controls. */
  const controlsByKey = new Map();
  let draft = null;
  let dataset = null;

  const isReviewing = () => html.classList.contains("reviewing");
  const findNote = (row) => findElement(".review-note", row);

  function listActions({ kind, isClosed }) {
    if (kind !== "issue") return ["approved", "change requested", "comment"];
    return [isClosed ? "reopened" : "closed", "comment"];
  }

  function createButton(subject, action) {
    const label = ACTION_LABELS[action];
    const hasText = action === "closed" || action === "reopened";
    const attributes = { type: "button", value: action, title: label };
    attributes["aria-label"] = `${label}: ${subject.label}`;
    return createElement("button", attributes, hasText && label);
  }

  function addDecisionColumn(table) {
    const heading = { scope: "col", class: "decision", "data-key": "decision" };
    table.tHead.rows[0].append(createElement("th", heading, "Your decision"));
    for (const row of findElements("tbody > tr:not(.lineage)", table))
      row.append(createElement("td", { class: "decision" }));
  }

  function addControls(panel) {
    if (findElement(".decision", panel)) return;
    for (const subject of dataset.subjects) {
      const row = document.getElementById(subject.anchor);
      if (!panel.contains(row)) continue;
      if (!row.lastElementChild.matches(".decision")) addDecisionColumn(row.closest("table"));
      const cell = row.lastElementChild;
      cell.dataset.subject = subject.key;
      cell.append(...listActions(subject).map((action) => createButton(subject, action)));
      controlsByKey.set(subject.key, { subject, row, cell });
      renderRow(subject.key);
    }
  }

  function createNote({ subject, row, cell }) {
    const field = createElement("textarea", {
      rows: 1,
      "aria-label": `Your comment on ${subject.label}`,
    });
    field.addEventListener("input", () => draft.updateEntry(subject, { comment: field.value }));
    field.addEventListener("keydown", (event) => {
      if (event.key === "Escape") cell.lastElementChild.focus();
    });
    const note = createElement("div", { class: "review-note" }, createElement("small"), field);
    const textCells = findElements(":scope > :is(.rule, .text, .short):not(.filtered-out)", row);
    (findElement(".main:not(.filtered-out)", row) ?? textCells.at(-1) ?? cell).append(note);
    return note;
  }

  function getWarning(subject, entry) {
    if (draft.hasLapsed(entry)) return "Changed since your draft. Please decide again.";
    if (entry?.decision !== "closed") return "";
    const canClose = [subject.raisedBy, ...draft.index.approvers].some((name) =>
      draft.isReviewer(name),
    );
    return canClose ? "" : `Takes effect only if you are ${subject.raisedBy} or an approver.`;
  }

  function renderRow(key, opensComment = false) {
    const controls = controlsByKey.get(key);
    if (!controls) return;
    const { subject, row, cell } = controls;
    const entry = draft.entries.get(key);
    const decision = draft.getDecision(subject);
    for (const button of findElements("button", cell)) {
      if (button.value === "comment") button.classList.toggle("filled", Boolean(entry?.comment));
      else button.ariaPressed = String(button.value === decision);
    }
    const warning = getWarning(subject, entry);
    const needsReason = ["change requested", "reopened"].includes(draft.getDraftDecision(entry));
    const isEditing = findNote(row)?.contains(document.activeElement);
    const showsField = Boolean(opensComment || isEditing || needsReason || entry?.comment);
    if (!showsField && !warning) return findNote(row)?.remove();
    const [warningElement, field] = (findNote(row) ?? createNote(controls)).children;
    warningElement.textContent = warning;
    field.hidden = !showsField;
    field.placeholder = needsReason ? "What should change?" : "Your comment";
    setFieldValue(field, entry?.comment ?? "");
  }

  function handleDecisionClick(button) {
    const { subject, row } = controlsByKey.get(button.parentElement.dataset.subject);
    const action = button.value;
    if (action !== "comment") {
      const recorded = draft.getRecordedDecision(subject);
      const wasPressed = draft.getDecision(subject) === action;
      let decision = action === recorded ? null : action;
      if (wasPressed) decision = recorded && "withdrawn";
      draft.updateEntry(subject, { decision });
      if (wasPressed || action === "approved" || action === "closed") return;
    }
    renderRow(subject.key, true);
    findElement("textarea", row).focus();
  }

  /** Move the focus to the same button of the previous or next visible row. */
  function handleArrowKey(event) {
    const offset = { ArrowUp: -1, ArrowDown: 1 }[event.key];
    if (!offset || !event.target.matches(".decision > button")) return;
    event.preventDefault();
    const cell = event.target.parentElement;
    const cells = findElements("tr:not(.filtered-out) > [data-subject]", cell.closest(".panel"));
    const buttonIndex = [...cell.children].indexOf(event.target);
    cells[cells.indexOf(cell) + offset]?.children[buttonIndex].focus();
  }

  function focusNextUndecidedRow() {
    const { subjects } = dataset;
    const start = subjects.findIndex(({ anchor }) => location.hash === `#${anchor}`) + 1;
    const subject = [...subjects.slice(start), ...subjects.slice(0, start)].find(
      (candidate) => candidate.isCounted && !draft.getDecision(candidate),
    );
    navigateToHash(`#${subject.anchor}`);
    controlsByKey.get(subject.key)?.cell.firstElementChild.focus({ preventScroll: true });
  }

  function createProgressPanel() {
    const nextButton = createElement("button", { class: "button" }, "Next undecided");
    nextButton.addEventListener("click", focusNextUndecidedRow);
    return createElement(
      "aside",
      { id: "review-progress", "aria-label": "Review progress" },
      createElement("div", { role: "status" }),
      nextButton,
      createElement("a", { class: "button primary", href: "#tab-review" }, "Finish"),
    );
  }

  function renderProgress() {
    const progress = draft.countProgress([dataset]);
    const studyProgress = draft.countProgress(draft.index.datasets);
    const parts = [
      createElement("b", {}, `${dataset.name} ${formatProgress(progress)}`),
      createProgressBar(progress),
      createElement("span", {}, `Study ${formatProgress(studyProgress)}`),
    ];
    if (!draft.isPersisted) parts.push(createElement("strong", {}, STORAGE_WARNING));
    const [status, nextButton] = findElement("#review-progress").children;
    // A screen reader announces each replacement.
    if (status.textContent !== parts.map((part) => part.textContent).join(""))
      status.replaceChildren(...parts);
    nextButton.hidden = progress.decidedCount === progress.totalCount;
  }

  function refitTables() {
    for (const table of findElements(".panel.open .sheet"))
      table.dispatchEvent(new Event("columns-changed", { bubbles: true }));
  }

  function updatePanel(panel) {
    findElement("#review-progress").hidden = panel.matches(".of-review");
    addControls(panel);
  }

  async function setReviewMode(isOn) {
    html.classList.toggle("reviewing", isOn);
    findElement("#review-switch").checked = isOn;
    if (!isOn) return refitTables();
    try {
      draft = await loadReviewDraft();
    } catch (error) {
      findElement("#review-error")?.remove();
      const attributes = { id: "review-error", class: "notice", role: "alert" };
      return findElement(".tabs").after(createElement("p", attributes, error.message));
    }
    dataset = draft.findDataset(findElement("#review-form").dataset.dataset);
    if (!findElement("#review-progress")) findElement("main").after(createProgressPanel());
    renderProgress();
    updatePanel(findElement(".panel.open"));
    refitTables();
  }

  function addSwitch() {
    const actions = findElement(".page-head .actions");
    if (!actions || !findElement("#review-form")) return;
    const input = createElement("input", { id: "review-switch", type: "checkbox", role: "switch" });
    actions.prepend(createElement("label", { class: "button review-switch" }, input, "Review"));
    input.addEventListener("change", () => {
      writeStorage(STORAGE_KEY, input.checked);
      setReviewMode(input.checked);
    });
    if (readStorage(STORAGE_KEY) === true) pendingLayoutTasks.push(setReviewMode(true));
  }

  // This runs before the first layout, so that a large table is not laid out again.
  document.addEventListener("readystatechange", addSwitch, { once: true });
  document.addEventListener("opened", ({ target }) => draft && isReviewing() && updatePanel(target));
  document.addEventListener("draft-changed", ({ detail: key }) => {
    if (!draft) return;
    for (const changedKey of key ? [key] : controlsByKey.keys()) renderRow(changedKey);
    renderProgress();
  });
  document.addEventListener("click", ({ target }) => {
    if (target.matches(".decision > button")) handleDecisionClick(target);
  });
  document.addEventListener("keydown", handleArrowKey);
}
