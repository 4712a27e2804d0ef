// The sources and dependents of a variable, as nodes for the lineage tree and graph.

/**
 * Create the tree node of `variable`. Every node has `datasetName`, `text` and `href`;
 * only a node that has `variable` can be expanded.
 */
function createVariableNode(variable, isValueDependency) {
  const { dataset, name, label, anchor, isWorking } = variable;
  return {
    variable,
    isValueDependency,
    href: `${dataset.url}#${anchor}`,
    datasetName: dataset.name,
    text: `${dataset.name}.${name}`,
    label: [label, isWorking && "(working variable)"].filter(Boolean).join(" "),
  };
}

function getSources(study, variable) {
  return variable.sources.map(([datasetName, name, isValueDependency, inputAnchor]) => {
    const producer = !inputAnchor && study.datasets.get(datasetName);
    if (producer && name !== "*") {
      return createVariableNode(producer.variables.get(name), isValueDependency);
    }
    const text = name === "*" ? `${datasetName} records` : `${datasetName}.${name}`;
    const node = { datasetName, text, isValueDependency };
    if (producer) return { ...node, href: producer.url, label: producer.label };
    return { ...node, href: `${variable.dataset.url}#${inputAnchor}`, label: "(input)" };
  });
}

/** Add the reverse edges, `dependents` and `rowDependents`, to the variables of `study`. */
function indexDependents(study) {
  const resolveSource = ([datasetName, name, , inputAnchor]) =>
    !inputAnchor && study.datasets.get(datasetName).variables.get(name);
  for (const dataset of study.datasets.values()) {
    for (const variable of dataset.variables.values()) {
      for (const edge of variable.sources) {
        const source = resolveSource(edge);
        const [, , isValueDependency] = edge;
        if (source) (source.dependents ??= []).push([variable, isValueDependency]);
      }
    }
    for (const source of dataset.rowSources.map(resolveSource).filter(Boolean)) {
      (source.rowDependents ??= []).push(dataset);
    }
  }
  study.hasDependentIndex = true;
}

function getDependents(study, variable) {
  if (!study.hasDependentIndex) indexDependents(study);
  const variableNodes = (variable.dependents ?? []).map((edge) => createVariableNode(...edge));
  const datasetNodes = (variable.rowDependents ?? []).map(({ name, url }) => ({
    datasetName: name,
    text: name,
    href: `${url}#sheet-rows`,
    isRowDependency: true,
  }));
  return [...variableNodes, ...datasetNodes];
}
