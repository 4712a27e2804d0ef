// In the dependency diagram, hovering or focusing a box highlights its edges and neighbours.
runWhenReady(() => {
  const diagram = findElement(".flow svg");
  if (!diagram) return;

  function highlightNeighbours({ target, type }) {
    const isEntering = type === "mouseover" || type === "focusin";
    const key = isEntering ? target.closest(".box")?.dataset.key : undefined;
    const highlightedKeys = new Set([key]);
    for (const edge of findElements("[data-ends]", diagram)) {
      const endpoints = edge.dataset.ends.split(" ");
      const isIncident = endpoints.includes(key);
      edge.classList.toggle("near", isIncident);
      if (isIncident) endpoints.forEach((endpoint) => highlightedKeys.add(endpoint));
    }
    for (const box of findElements(".box", diagram)) {
      box.classList.toggle("near", highlightedKeys.has(box.dataset.key));
    }
    diagram.classList.toggle("tracing", key !== undefined);
  }

  // Listen on the parent, because Chromium makes an SVG element with a focus listener a tab stop.
  for (const type of ["mouseover", "mouseout", "focusin", "focusout"]) {
    diagram.parentElement.addEventListener(type, highlightNeighbours);
  }
});
