// The switch that opens the details of all rules. The markup has them open, for use without script.
{
  const STORAGE_KEY = "show-details";
  let showDetails = readStorage(STORAGE_KEY) === true;

  function applySetting() {
    for (const details of findElements(".rule-details")) details.open = showDetails;
    for (const input of findElements(".details-switch input")) input.checked = showDetails;
  }

  function createSwitch() {
    const input = createElement("input", { type: "checkbox", role: "switch" });
    input.checked = showDetails;
    input.addEventListener("change", () => {
      showDetails = input.checked;
      writeStorage(STORAGE_KEY, showDetails);
      applySetting();
    });
    return createElement("label", { class: "details-switch" }, input, "Show details");
  }

  // This runs before navigation.js scrolls to a row, whose position depends on the row heights.
  document.addEventListener("readystatechange", applySetting, { once: true });
  // filters.js has added the toolbar by now.
  document.addEventListener("opened", ({ target: panel }) => {
    if (!findElement(".rule-details", panel) || findElement(".details-switch", panel)) return;
    findElement(".tools [role=status]", panel)?.after(createSwitch());
  });
}
