// The tabs of a dataset, and the height of all that stays at the top of the viewport.
const getTab = (panel) => findElement(`.tabs [href="#${panel.id}"]`);

/** Return the scroll position at which the tabs reach the bar, or 0 on a page without tabs. */
function getTabsTop() {
  if (!findElement(".tabs")) return 0;
  const headBottom = findElement(".page-head").getBoundingClientRect().bottom + scrollY;
  return headBottom - (findElement(".bar")?.offsetHeight ?? 0);
}

function openPanel(panel) {
  for (const other of findElements(".panel")) {
    const isOpen = other === panel;
    other.classList.toggle("open", isOpen);
    getTab(other).setAttribute("aria-selected", isOpen);
    getTab(other).tabIndex = isOpen ? 0 : -1;
  }
  const tab = getTab(panel);
  tab.parentElement.scrollLeft = tab.offsetLeft - (innerWidth - tab.offsetWidth) / 2;
  panel.dispatchEvent(new Event("opened", { bubbles: true }));
}

{
  function handleTabKey(event) {
    const tabs = findElements(".tabs a");
    const currentIndex = tabs.indexOf(event.target);
    const nextIndex = {
      ArrowLeft: currentIndex - 1,
      ArrowRight: currentIndex + 1,
      Home: 0,
      End: -1,
    }[event.key];
    if (nextIndex === undefined || event.altKey || event.metaKey) return;
    event.preventDefault();
    const tab = tabs.at(nextIndex % tabs.length);
    navigateToHash(tab.hash, "replaceState");
    tab.focus();
  }

  function updateStickyHeights() {
    const barHeight = findElement(".bar")?.offsetHeight ?? 0;
    const tabsHeight = findElement(".tabs")?.offsetHeight ?? 0;
    html.style.setProperty("--bar-height", `${barHeight}px`);
    html.style.setProperty("--sticky-height", `${barHeight + tabsHeight}px`);
  }

  runWhenReady(() => {
    const observer = new ResizeObserver(updateStickyHeights);
    for (const element of findElements(".bar, .tabs")) observer.observe(element);
    updateStickyHeights();
    const tabs = findElement(".tabs");
    if (!tabs) return;
    tabs.setAttribute("role", "tablist");
    tabs.setAttribute("aria-label", "Sheets and files");
    for (const panel of findElements(".panel")) {
      Object.assign(getTab(panel), { id: `${panel.id}-tab` }).setAttribute("role", "tab");
      getTab(panel).setAttribute("aria-controls", panel.id);
      panel.setAttribute("role", "tabpanel");
      panel.setAttribute("aria-labelledby", `${panel.id}-tab`);
    }
    tabs.addEventListener("keydown", handleTabKey);
  });
}
