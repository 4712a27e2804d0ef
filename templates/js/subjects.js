// Clicking a subject identifier highlights that subject's rows in every data table.
{
  /** Say below each table that has subjects whether it lacks `subject`, which may be null. */
  function updateNotes(subject) {
    for (const file of findElements(".of-data .file:has([data-subject])")) {
      const note = findElement(".subject-note", file);
      note.dataset.text ??= note.textContent;
      const isAbsent = subject !== null && !findElement("tr.marked", file);
      const prefix = isAbsent ? `No row of subject ${subject}. ` : "";
      note.textContent = prefix + note.dataset.text;
    }
  }

  function markSubject(clickedButton, buttons) {
    const status = findElement("#marked-subject");
    status.dataset.hint ??= status.textContent;
    const isCleared = clickedButton.ariaPressed === "true";
    const { subjectId } = clickedButton.closest("tr").dataset;
    const firstRows = new Map();
    let rowCount = 0;
    for (const button of buttons) {
      const row = button.closest("tr");
      const isMarked = row.dataset.subjectId === subjectId && !isCleared;
      const container = button.closest(".scroll");
      button.setAttribute("aria-pressed", isMarked);
      row.classList.toggle("marked", isMarked);
      if (isMarked && !firstRows.has(container)) firstRows.set(container, row);
      if (isMarked) rowCount++;
    }
    updateNotes(isCleared ? null : clickedButton.value);
    for (const [container, row] of firstRows) {
      if (container.contains(clickedButton)) continue;
      container.scrollTop = row.offsetTop - 2 * row.offsetHeight;
    }
    const countText = `${formatCount(rowCount, "shown row")} in ${formatCount(firstRows.size, "table")}`;
    status.textContent = isCleared
      ? status.dataset.hint
      : `Subject ${clickedButton.value}: ${countText}`;
  }

  document.addEventListener("opened", ({ target: panel }) => {
    if (!panel.matches(".of-data") || findElement(".subject", panel)) return;
    const buttons = [];
    for (const heading of findElements("[data-subject]", panel)) {
      const seenIds = new Set();
      for (const row of heading.closest("table").tBodies[0].rows) {
        const cell = row.cells[heading.cellIndex];
        const value = cell.textContent;
        if (!value || findElement(".missing", cell)) continue;
        // Only the first button of each subject is a tab stop.
        const attributes = {
          type: "button",
          class: "subject",
          value,
          tabindex: seenIds.has(value) ? -1 : 0,
        };
        const button = createElement("button", attributes, value);
        button.setAttribute("aria-pressed", false);
        button.addEventListener("click", () => markSubject(button, buttons));
        cell.replaceChildren(button);
        buttons.push(button);
        seenIds.add(value);
      }
    }
  });
}
