// The graph of one variable: the path of its value, from the input fields to its last use.
const GRAPH = {
  maxSideNodes: 8,
  maxNodeDependents: 4,
  characterWidth: 7,
  boxHeight: 22,
  rowHeight: 28,
  columnGap: 36,
};

function createSvgElement(tag, attributes, ...children) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

/** Return the value sources of `variable`; for a flag, which has none, those of its conditions. */
function getGraphSources(study, variable) {
  const sources = getSources(study, variable);
  const valueSources = sources.filter((node) => node.isValueDependency);
  return valueSources.length ? valueSources : sources;
}

/**
 * Add the nodes that `root` reaches to `graph`, with `direction` -1 for sources or 1 for dependents.
 * The search is depth first, so that a graph that omits nodes still has complete paths.
 */
function collectGraphSide(graph, root, direction, getNeighbours) {
  const nodesByText = new Map();
  const postOrder = [];
  const visitNode = (node) => {
    node.children = [];
    for (const neighbour of node.variable ? getNeighbours(node.variable) : []) {
      const isNew = !nodesByText.has(neighbour.text);
      if (isNew && node.children.length && nodesByText.size >= GRAPH.maxSideNodes) {
        graph.isPartial = true;
        continue;
      }
      if (isNew) nodesByText.set(neighbour.text, neighbour);
      const child = nodesByText.get(neighbour.text);
      node.children.push(child);
      graph.edges.push({ inner: node, outer: child, isValue: neighbour.isValueDependency });
      if (isNew) visitNode(child);
    }
    postOrder.push(node);
  };
  visitNode(root);
  // A node's column is its longest distance from the root, so that every edge points right.
  for (const node of postOrder.reverse()) {
    for (const child of node.children) {
      const distance = Math.max(Math.abs(child.column ?? 0), Math.abs(node.column) + 1);
      child.column = direction * distance;
    }
  }
  graph.nodes.push(...nodesByText.values());
}

/** Set the coordinates of the nodes, and the `points` of each edge. Return the graph's size. */
function layOutGraph({ nodes, edges }) {
  // An edge has an empty slot in each column that it crosses, so that it passes behind no box.
  const slots = [...nodes];
  for (const edge of edges) {
    const [source, target] = [edge.inner, edge.outer].sort((a, b) => a.column - b.column);
    edge.points = [source];
    for (let column = source.column + 1; column < target.column; column++) {
      let slot = slots.find((other) => other.source === source && other.column === column);
      if (!slot) slots.push((slot = { source, column, text: "" }));
      edge.points.push(slot);
    }
    edge.points.push(target);
  }
  slots.sort((a, b) => a.column - b.column);
  const columns = [...Map.groupBy(slots, (slot) => slot.column).values()];
  const height = Math.max(...columns.map((column) => column.length)) * GRAPH.rowHeight;
  let x = 1;
  for (const column of columns) {
    const width = (Math.max(...column.map(({ text }) => text.length)) + 2) * GRAPH.characterWidth;
    column.forEach((slot, index) => {
      const y = height / 2 + (index - (column.length - 1) / 2) * GRAPH.rowHeight;
      Object.assign(slot, { x, y, width });
    });
    x += width + GRAPH.columnGap;
  }
  return { width: x - GRAPH.columnGap + 1, height };
}

function renderGraphEdge({ points, isValue }) {
  const [source, ...laterPoints] = points;
  const target = points.at(-1);
  const segments = laterPoints.map((point, index) => {
    const middleX = point.x - GRAPH.columnGap / 2;
    const curve = `C${middleX} ${points[index].y} ${middleX} ${point.y} ${point.x} ${point.y}`;
    return point === target ? curve : `${curve}h${point.width}`;
  });
  const line = `M${source.x + source.width} ${source.y}${segments.join("")}`;
  return [
    createSvgElement("path", { d: line, class: isValue ? "" : "condition" }),
    createSvgElement("polygon", {
      points: `${target.x - 5},${target.y - 3} ${target.x},${target.y} ${target.x - 5},${target.y + 3}`,
    }),
  ];
}

function renderGraphNode({ x, y, width, text, label, href, variable, column }) {
  const className = `${variable?.dataset.model ?? "given"}${column ? "" : " current"}`;
  const height = GRAPH.boxHeight;
  return createSvgElement(
    "a",
    { href, class: className, "aria-label": text },
    createSvgElement("title", {}, label),
    createSvgElement("rect", { x, y: y - height / 2, width, height, rx: 5 }),
    createSvgElement("text", { x: x + width / 2, y }, text),
  );
}

/** Return the graph of `variable`, or null if it would have no edge. */
function renderLineageGraph(study, variable) {
  const root = { ...createVariableNode(variable), column: 0 };
  const graph = { nodes: [root], edges: [], isPartial: false };
  collectGraphSide(graph, root, -1, (parent) => getGraphSources(study, parent));
  collectGraphSide(graph, root, 1, (parent) => {
    const dependents = getDependents(study, parent).filter((node) => node.isValueDependency);
    graph.isPartial ||= dependents.length > GRAPH.maxNodeDependents;
    return dependents.slice(0, GRAPH.maxNodeDependents);
  });
  if (!graph.edges.length) return null;
  const svg = createSvgElement(
    "svg",
    { ...layOutGraph(graph), role: "group", "aria-label": `Graph of ${root.text}` },
    ...graph.edges.flatMap(renderGraphEdge),
    ...graph.nodes.map(renderGraphNode),
  );
  const caption = [
    "Arrows follow the value.",
    graph.edges.some((edge) => !edge.isValue) && "Dashed: in a condition, key or order.",
    graph.isPartial && "Some branches are left out; the lists below have them all.",
  ];
  return createElement(
    "figure",
    { class: "lineage-graph" },
    createElement("div", {}, svg),
    createElement("figcaption", {}, caption.filter(Boolean).join(" ")),
  );
}
