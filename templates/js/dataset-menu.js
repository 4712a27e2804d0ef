// The dataset menu is a script of its own: a copy in each page would make the site's size quadratic.
function receiveDatasetMenu(markup) {
  findElement(".bar .datasets").innerHTML = markup;
}

runWhenReady(() => {
  const container = findElement(".bar .datasets[data-script]");
  const loadMenu = () =>
    document.head.append(createElement("script", { src: container.dataset.script }));
  container?.closest("details").addEventListener("toggle", loadMenu, { once: true });
});
