// The lineage below a variable's row: a graph, and the trees of its sources and dependents.
// The query parameter `lineage` lists the open rows. `expand` lists the trees that are expanded in
// full, such as `AGE/sources`, and the paths of the nodes that were toggled individually.
{
  const MAX_UNGROUPED_NODES = 10;

  const createToggleButton = (attributes) =>
    createElement("button", {
      type: "button",
      class: "trace",
      "aria-expanded": false,
      ...attributes,
    });

  const getNodePath = (parentPath, node) => `${parentPath}/${node.text}`;

  /** Return the shortest path to each node that `variable` reaches, by the node's text. */
  function findShortestPaths(variable, rootPath, getChildren) {
    const pathsByText = new Map();
    const queue = [[variable, rootPath]];
    for (const [parent, parentPath] of queue) {
      for (const node of getChildren(parent)) {
        if (pathsByText.has(node.text)) continue;
        pathsByText.set(node.text, getNodePath(parentPath, node));
        if (node.variable) queue.push([node.variable, pathsByText.get(node.text)]);
      }
    }
    return pathsByText;
  }

  /** Render `node` of the `tree` that renderSide creates. */
  function renderNode(node, parentPath, tree) {
    const isExpandable = node.variable && tree.getChildren(node.variable).length > 0;
    const toggle = isExpandable
      ? createToggleButton({ "aria-label": `Follow ${node.text}` })
      : createElement("i");
    const link = createElement("a", { href: node.href }, node.text);
    const label = createElement("span", {}, node.label);
    const item = createElement(
      "li",
      {},
      createElement("div", { class: "step" }, toggle, link, label),
    );
    if (!isExpandable) return item;
    const path = getNodePath(parentPath, node);
    const updateSubtree = () => {
      const isExpanded = tree.isExpanded(path);
      toggle.setAttribute("aria-expanded", isExpanded);
      findElement(":scope > .branch", item)?.remove();
      if (!isExpanded) return;
      item.append(
        createElement("div", { class: "branch" }, renderChildren(node.variable, path, tree)),
      );
    };
    toggle.addEventListener("click", () => {
      tree.togglePath(path);
      updateSubtree();
    });
    updateSubtree();
    return item;
  }

  function renderDatasetGroup(datasetName, nodes, parentPath, tree) {
    const path = `${parentPath}/${datasetName}:${nodes[0].isValueDependency}`;
    const count = createElement("small", {}, String(nodes.length));
    const summary = createElement("summary", {}, datasetName, " ", count);
    const group = createElement("details", {}, summary);
    const updateGroup = () => {
      group.open = tree.isFullyExpanded !== tree.isToggled(path);
      if (!group.open || group.children.length > 1) return;
      const items = nodes.map((node) => renderNode(node, parentPath, tree));
      group.append(createElement("ul", { class: "branch" }, items));
    };
    summary.addEventListener("click", (event) => {
      event.preventDefault();
      tree.togglePath(path);
      updateGroup();
    });
    updateGroup();
    return createElement("li", {}, group);
  }

  /** Render `nodes`. A long list, such as the dependents of USUBJID, is grouped by dataset. */
  function renderNodeList(nodes, parentPath, tree) {
    const renderItems = () => nodes.map((node) => renderNode(node, parentPath, tree));
    if (nodes.length <= MAX_UNGROUPED_NODES) return createElement("ul", {}, renderItems());
    if (nodes[0].isRowDependency) return createElement("ul", { class: "by-dataset" }, renderItems());
    const nodesByDataset = Map.groupBy(nodes, (node) => node.datasetName);
    if (nodesByDataset.size === 1) return createElement("ul", {}, renderItems());
    const groups = [...nodesByDataset].map((entry) =>
      renderDatasetGroup(...entry, parentPath, tree),
    );
    return createElement("ul", { class: "by-dataset" }, groups);
  }

  function renderChildren(variable, path, tree) {
    const nodes = tree.getChildren(variable);
    const isControlDependency = (node) => !node.isValueDependency && !node.isRowDependency;
    const sections = [
      ["", nodes.filter((node) => node.isValueDependency)],
      ["In a condition, key or order", nodes.filter(isControlDependency)],
      ["Decides the rows of", nodes.filter((node) => node.isRowDependency)],
    ].filter(([, sectionNodes]) => sectionNodes.length);
    if (!sections.length) return [createElement("p", {}, "No other variable.")];
    return sections.flatMap(([caption, sectionNodes]) => [
      caption && createElement("p", {}, caption),
      renderNodeList(sectionNodes, path, tree),
    ]);
  }

  /** Remove `rootPath` and the paths below it from `expand`. */
  function clearExpansions(rootPath) {
    const isOutside = (path) => !`${path}/`.startsWith(`${rootPath}/`);
    setViewParameters("expand", getViewParameters("expand").filter(isOutside));
  }

  /** Render one direction. Expand all expands each variable once, where it is nearest the root. */
  function renderSide(heading, variable, rootPath, getChildren) {
    const shortestPaths = new Set(findShortestPaths(variable, rootPath, getChildren).values());
    const toggledPaths = new Set(getViewParameters("expand"));
    const isFullyExpanded = toggledPaths.has(rootPath);
    const tree = {
      getChildren,
      isFullyExpanded,
      isToggled: (path) => toggledPaths.has(path),
      isExpanded: (path) => (isFullyExpanded && shortestPaths.has(path)) !== toggledPaths.has(path),
      togglePath(path) {
        if (!toggledPaths.delete(path)) toggledPaths.add(path);
        toggleViewParameter("expand", path);
      },
    };
    const side = createElement(
      "div",
      { class: "side" },
      createElement("h3", {}, heading),
      renderChildren(variable, rootPath, tree),
    );
    if (!findElement(".trace, summary", side)) return side;
    const text = isFullyExpanded ? "Collapse all" : `Expand all (${shortestPaths.size})`;
    const button = createElement("button", { type: "button", class: "expand-all" }, text);
    button.addEventListener("click", () => {
      clearExpansions(rootPath);
      if (!isFullyExpanded) toggleViewParameter("expand", rootPath);
      const newSide = renderSide(heading, variable, rootPath, getChildren);
      side.replaceWith(newSide);
      findElement(".expand-all", newSide).focus();
    });
    side.firstChild.after(button);
    return side;
  }

  async function renderLineage(anchor) {
    const study = await loadCurrentStudy();
    const variable = findVariable(getCurrentDataset(study), anchor);
    return createElement(
      "div",
      { class: "sides" },
      renderLineageGraph(study, variable),
      renderSide("Comes from", variable, `${anchor}/sources`, getSources.bind(null, study)),
      renderSide("Used by", variable, `${anchor}/dependents`, getDependents.bind(null, study)),
    );
  }

  async function openLineage(row) {
    findElement(".trace", row).setAttribute("aria-expanded", true);
    const colspan = [...row.cells].filter((cell) => cell.checkVisibility()).length;
    const cell = createElement("td", { colspan: colspan || row.cells.length }, "Loading…");
    const lineageRow = createElement("tr", { class: "lineage" }, cell);
    lineageRow.classList.toggle("filtered-out", row.matches(".filtered-out"));
    row.after(lineageRow);
    cell.replaceChildren(await renderLineage(row.id).catch((error) => error.message));
  }

  function closeLineage(row) {
    findElement(".trace", row).setAttribute("aria-expanded", false);
    row.nextElementSibling.remove();
  }

  function toggleLineage(row) {
    toggleViewParameter("lineage", row.id);
    if (row.nextElementSibling?.matches(".lineage")) {
      clearExpansions(row.id);
      return closeLineage(row);
    }
    history.replaceState(history.state, "", `#${row.id}`);
    openLineage(row);
  }

  function addToggleButtons(panel) {
    for (const nameCell of findElements("tbody > tr[id] > th", panel)) {
      const button = createToggleButton({ title: "Lineage" });
      button.append(...[...nameCell.childNodes].filter((child) => !child.matches?.(".source, .state")));
      button.addEventListener("click", () => toggleLineage(nameCell.parentElement));
      nameCell.prepend(button);
    }
  }

  document.addEventListener("opened", ({ target: panel }) => {
    if (!panel.matches("[data-kind=mapping], [data-kind=working]")) return;
    if (!findElement(".trace", panel)) addToggleButtons(panel);
    for (const open of findElements(".lineage", panel)) closeLineage(open.previousElementSibling);
    for (const anchor of new Set(getViewParameters("lineage"))) {
      const row = document.getElementById(anchor);
      if (panel.contains(row) && row.matches("tr")) pendingLayoutTasks.push(openLineage(row));
    }
  });
}
