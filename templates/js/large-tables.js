// The rows of a large table are grids (css/large-tables.css), so their columns need explicit widths.
const SAMPLE_ROW_COUNT = 20;

/** Return the first rows of `table`, and for each column the row that has its longest text. */
function selectSampleRows(table) {
  const rows = findElements(":scope > tbody > tr:not(.lineage)", table);
  const longestByColumn = [];
  for (const row of rows) {
    let index = 0;
    for (let cell = row.firstElementChild; cell; cell = cell.nextElementSibling, index++) {
      const { length } = cell.textContent;
      if (length > (longestByColumn[index]?.length ?? -1)) longestByColumn[index] = { length, row };
    }
  }
  return new Set([...rows.slice(0, SAMPLE_ROW_COUNT), ...longestByColumn.map(({ row }) => row)]);
}

/** If `table` is large, give it the column widths of an ordinary table of sample rows. */
function updateColumnWidths(table) {
  if (!table.matches(".large:not(.cards)") || !table.parentElement.clientWidth) return;
  const rows = [...selectSampleRows(table)].map((row) => row.cloneNode(true));
  for (const row of rows) row.classList.remove("filtered-out");
  const sample = createElement(
    "table",
    { class: table.className },
    table.tHead.cloneNode(true),
    createElement("tbody", {}, rows),
  );
  sample.classList.remove("large");
  table.after(sample);
  const widths = [...sample.tHead.rows[0].cells]
    .map((heading) => heading.getBoundingClientRect().width)
    .filter(Boolean);
  const tableWidth = sample.getBoundingClientRect().width;
  sample.remove();
  table.style.setProperty("--column-widths", widths.map((width) => `${width}px`).join(" "));
  table.style.setProperty("--table-width", `${tableWidth}px`);
}
