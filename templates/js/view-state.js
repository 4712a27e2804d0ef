// The state of a view. The URL's fragment holds the tab or row, and its query holds the filters and
// the open lineage. The history entry holds the scroll position and the open details.
history.scrollRestoration = "manual"; // Native restoration runs before the view is rebuilt.

const getViewParameters = (name) => new URLSearchParams(location.search).getAll(name);

/** Replace the values of the query parameter `name` in the current history entry. */
function setViewParameters(name, values) {
  const url = new URL(location);
  url.searchParams.delete(name);
  for (const value of values) url.searchParams.append(name, value);
  history.replaceState(history.state, "", url);
}

/** Add `value` to the query parameter `name`, or remove it if it is present. */
function toggleViewParameter(name, value) {
  const values = new Set(getViewParameters(name));
  if (!values.delete(value)) values.add(value);
  setViewParameters(name, values);
}

/** Promises of changes to row heights, after which navigation.js corrects the scroll position. */
const pendingLayoutTasks = [];

const findViewRoot = () => findElement(".panel.open") ?? findElement("main");
const listRowDetails = () => findElements("td > :is(.rule-details, .rule-examples)", findViewRoot());
const listViewRows = () => findElements(".sheet > tbody > tr:not(.lineage)", findViewRoot());

/** Return the current position. It names a row, because the heights above that row may change. */
function capturePosition() {
  const rows = listViewRows();
  const rowIndex = rows.findIndex((row) => {
    const { top, height } = row.getBoundingClientRect();
    return height && top >= Math.max(0, row.closest(".scroll").getBoundingClientRect().top);
  });
  return {
    panelId: findViewRoot().id,
    top: scrollY,
    containerOffsets: findElements(".scroll", findViewRoot()).map((container) => [
      container.scrollLeft,
      container.scrollTop,
    ]),
    rowIndex,
    rowTop: rows[rowIndex]?.getBoundingClientRect().top,
    openDetailIndexes: listRowDetails().flatMap((details, index) => (details.open ? [index] : [])),
  };
}

function restorePosition({ top, containerOffsets, rowIndex, rowTop, openDetailIndexes }) {
  const details = listRowDetails();
  for (const index of openDetailIndexes) details[index]?.setAttribute("open", "");
  findElements(".scroll", findViewRoot()).forEach((container, index) =>
    container.scrollTo(...(containerOffsets[index] ?? [0, 0])),
  );
  scrollTo(0, top);
  const row = listViewRows()[rowIndex];
  if (!top || !row?.offsetHeight) return;
  for (const scroller of [row.closest(".scroll"), window]) {
    scroller.scrollBy(0, row.getBoundingClientRect().top - rowTop);
  }
}
