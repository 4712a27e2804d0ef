// Links within a page, Back, Forward and reload: each displays the view that its URL describes.
// Events: `opened` on a panel or filtered list when it is displayed, and `targeted` on the target of
// a followed link, which must then be made visible.
const SAVE_DELAY_MS = 150;
const LAYOUT_FRAME_COUNT = 3;
/** The function that sets the scroll position, until the layout is stable or the user acts. */
let pendingScroll = null;

function savePosition() {
  if (!pendingScroll) history.replaceState(capturePosition(), "");
}

/** Call `applyScroll` now, and again after each change of layout that is still to come. */
async function scrollUntilStable(applyScroll) {
  applyScroll();
  const tasks = pendingLayoutTasks.splice(0);
  const hasEstimatedHeights = findElement(".sheet.large", findViewRoot());
  pendingScroll = tasks.length || hasEstimatedHeights ? applyScroll : null;
  if (!pendingScroll) return;
  await Promise.allSettled(tasks);
  for (let frame = 0; frame < LAYOUT_FRAME_COUNT; frame++) {
    await new Promise(requestAnimationFrame);
    if (pendingScroll !== applyScroll) return;
    applyScroll();
  }
  pendingScroll = null;
}

function scrollToTarget(target) {
  target.scrollIntoView();
  // The header of a table that scrolls on its own must stay below the tabs.
  target.closest(".of-sheet .scroll:not(.fits)")?.scrollIntoView();
}

function showAnchorNotice(id) {
  const text = `This page has no “${id}”. It may have been renamed or removed.`;
  const attributes = { id: "anchor-notice", class: "notice", role: "alert" };
  findElement(".tabs, .page-head:not(:has(~ .tabs))")?.after(createElement("p", attributes, text));
}

/** Open the panel that the URL names, and return the target in it, or null. */
function openTarget() {
  // Unlike decodeURIComponent, URLSearchParams accepts a malformed escape.
  const id = new URLSearchParams(`id=${location.hash.slice(1)}`).get("id");
  findElement("#anchor-notice")?.remove();
  findElement(".targeted")?.classList.remove("targeted");
  // The element of a source line exists only after its panel has been opened.
  const targetOrFile =
    document.getElementById(id) ?? document.getElementById(id.replace(/-\d+$/, ""));
  const previousPanel =
    document.getElementById(history.state?.panelId)?.closest(".panel") ?? findElement(".panel.open");
  const defaultPanel = targetOrFile ? previousPanel : findElement(".panel");
  const panel = targetOrFile?.closest(".panel") ?? defaultPanel;
  if (panel) openPanel(panel);
  else findElement("[data-filter]")?.dispatchEvent(new Event("opened", { bubbles: true }));
  const target = document.getElementById(id);
  if (id && !target) showAnchorNotice(id);
  return target === panel ? null : target;
}

/** Display the view of the current history entry. `revealsTarget` overrides its filters. */
function showView(revealsTarget) {
  const position = history.state;
  const target = openTarget();
  if (target) {
    if (target.matches("details")) target.open = true;
    if (revealsTarget) target.dispatchEvent(new Event("targeted", { bubbles: true }));
    target.classList.add("targeted");
    target.tabIndex = -1;
    target.focus({ preventScroll: true });
  }
  scrollUntilStable(() => {
    if (position) restorePosition(position);
    else if (target) scrollToTarget(target);
    else if (findElement("#anchor-notice")) scrollTo(0, 0);
    else scrollTo(0, Math.min(scrollY, getTabsTop()));
  });
}

/** Go to `hash` on this page, and keep the query. The current URL is never added twice. */
function navigateToHash(hash, historyMethod = "pushState") {
  savePosition();
  const url = Object.assign(new URL(location), { hash });
  history[hash === location.hash ? "replaceState" : historyMethod](null, "", url);
  showView(true);
}

function handleLinkClick(event) {
  const link = event.target.closest("a[href]");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
  const url = new URL(link.getAttribute("href"), location);
  const isSamePage = url.host === location.host && url.pathname === location.pathname;
  const hasOtherQuery = url.search && url.search !== location.search;
  if (!isSamePage || !url.hash || hasOtherQuery) return savePosition();
  event.preventDefault();
  navigateToHash(url.hash);
}

runWhenReady(() => {
  let timeoutId = 0;
  const scheduleSave = () => {
    clearTimeout(timeoutId);
    timeoutId = setTimeout(savePosition, SAVE_DELAY_MS);
  };
  for (const type of ["wheel", "pointerdown", "keydown"]) {
    addEventListener(type, () => (pendingScroll = null), { capture: true, passive: true });
  }
  document.addEventListener("scroll", scheduleSave, true);
  document.addEventListener("click", handleLinkClick);
  addEventListener("beforeunload", () => {
    // A replaceState during the navigation can evict the page from the back/forward cache.
    clearTimeout(timeoutId);
    savePosition();
  });
  addEventListener("pagehide", () => clearTimeout(timeoutId));
  // An entry has no state if its fragment was just typed into the address bar.
  addEventListener("popstate", () => showView(!history.state));
  addEventListener("pageshow", ({ persisted }) => persisted && showView(false));
  showView(false);
});
