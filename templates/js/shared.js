"use strict";
// Utilities for the other scripts. All are concatenated into one file, which runs before rendering.

const html = document.documentElement;
html.classList.add("js");

const findElement = (selector, parent = document) => parent.querySelector(selector);
const findElements = (selector, parent = document) => [...parent.querySelectorAll(selector)];
const runWhenReady = (callback) => document.addEventListener("DOMContentLoaded", callback);
const formatCount = (count, noun) =>
  `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
const tokenizeQuery = (query) => query.toLowerCase().split(/\s+/).filter(Boolean);

/** Create an element. A string in `children` becomes a text node, never HTML. */
function createElement(tag, attributes = {}, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  for (const child of children.flat()) if (child) node.append(child);
  return node;
}

const STORAGE_PREFIX = "yamaa-docs:";

/** Return the value stored under `key`, or null if there is none or storage is disabled. */
function readStorage(key) {
  try {
    return JSON.parse(localStorage.getItem(STORAGE_PREFIX + key));
  } catch {
    return null;
  }
}

/** Store `value` under `key`; null removes the key. Return false if storage is disabled or full. */
function writeStorage(key, value) {
  try {
    if (value === null) localStorage.removeItem(STORAGE_PREFIX + key);
    else localStorage.setItem(STORAGE_PREFIX + key, JSON.stringify(value));
    return true;
  } catch {
    return false;
  }
}

/** Return the stored keys that start with `prefix`, or none if storage is disabled. */
function listStorageKeys(prefix) {
  try {
    return Object.keys(localStorage)
      .filter((key) => key.startsWith(STORAGE_PREFIX + prefix))
      .map((key) => key.slice(STORAGE_PREFIX.length));
  } catch {
    return [];
  }
}

let searchIndexPromise = null;
let receiveCatalogue = null; // The callback that assets/catalogue.js invokes.

/** Load the studies that writers/site/search_index.py packs. Reject if the script fails to load. */
function loadSearchIndex() {
  searchIndexPromise ??= new Promise((resolve, reject) => {
    receiveCatalogue = (studies) => resolve(studies.map(unpackStudy));
    const src = `${html.dataset.root}assets/catalogue.js?${html.dataset.version}`;
    const script = createElement("script", { src });
    script.onerror = () => {
      searchIndexPromise = null;
      reject(new Error("The file assets/catalogue.js could not be loaded."));
    };
    document.head.append(script);
  });
  return searchIndexPromise;
}

async function loadCurrentStudy() {
  const study = (await loadSearchIndex()).find(({ isCurrent }) => isCurrent);
  if (!study) throw new Error("This page is left from an earlier build, so it has no lineage.");
  return study;
}

const getCurrentDataset = (study) => study.datasets.get(findElement(".page-head").dataset.dataset);
const findVariable = (dataset, anchor) =>
  [...dataset.variables.values()].find((variable) => variable.anchor === anchor);

function unpackStudy([name, directory, packedDatasets, codelists]) {
  const isCurrent = directory === html.dataset.study;
  const baseUrl = isCurrent ? "" : html.dataset.root + directory;
  const datasets = new Map(
    packedDatasets.map((entry) => [entry[0], unpackDataset(entry, baseUrl)]),
  );
  return { name, directory, isCurrent, baseUrl, datasets, codelists };
}

function unpackDataset([name, path, label, packedVariables, rowSources, sheetRows, model], baseUrl) {
  const url = baseUrl + path;
  const dataset = { name, url, label, model, rowSources, sheetRows, variables: new Map() };
  for (const [name, anchor, label, ruleHtml, sources, isWorking] of packedVariables) {
    dataset.variables.set(name, { name, anchor, label, ruleHtml, sources, isWorking, dataset });
  }
  return dataset;
}

// Close a menu on an outside click or on Escape, which <details> does not do natively.
document.addEventListener("click", (event) => {
  for (const menu of findElements(".menu[open]")) menu.open = menu.contains(event.target);
});
document.addEventListener("keydown", (event) => {
  if (event.key !== "Escape") return;
  for (const menu of findElements(".menu[open]")) {
    menu.open = false;
    findElement("summary", menu).focus();
  }
});
