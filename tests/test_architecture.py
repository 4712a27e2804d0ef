"""The import layers, class names and package list of `yamaa_docs`, checked from its source."""

import ast
import tomllib
from collections import defaultdict
from functools import cache
from graphlib import TopologicalSorter
from importlib.util import resolve_name
from pathlib import Path

ROOT = Path(__file__).parent.parent
PACKAGE = "yamaa_docs"
LAYERS = (
    "common",
    "model",
    "analysis",
    "examples",
    "reader",
    "settings",
    "standards",
    "prose",
    "describe",
    "sheets",
    "diff",
    "history",
    "review",
    "submission",
    "received",
    "attachments",
    "publication",
    "writers",
    "services",
    "preview",
    "cli",
    "__main__",
    "__init__",
)
"""A layer may import only from itself and from the layers before it."""


@cache
def parse_modules():
    """Return the syntax tree of each module by dotted name, such as `yamaa_docs.cli.__init__`."""
    return {
        ".".join(path.relative_to(ROOT).with_suffix("").parts): ast.parse(path.read_bytes())
        for path in sorted((ROOT / PACKAGE).rglob("*.py"))
    }


def find_module(dotted_name):
    for candidate in (dotted_name, f"{dotted_name}.__init__"):
        if candidate in parse_modules():
            return candidate
    return None


def find_imports(module, tree):
    """Return the project modules that `tree` imports, lazily, in a function or for typing too."""
    imports = set()
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            imports |= {find_module(alias.name) for alias in node.names}
        elif isinstance(node, ast.ImportFrom):
            relative_name = "." * node.level + (node.module or "")
            base = resolve_name(relative_name, module.rpartition(".")[0])
            imports |= {
                find_module(f"{base}.{alias.name}") or find_module(base) for alias in node.names
            }
    return imports - {None}


@cache
def build_import_graph():
    return {module: find_imports(module, tree) for module, tree in parse_modules().items()}


def get_layer(module):
    return module.split(".")[1]


def test_import_scanner_finds_deferred_imports():
    source = """
lazy from ..model.study import Study
if TYPE_CHECKING:
    from . import paths
def load():
    import json, yamaa_docs.cli
"""
    assert find_imports("yamaa_docs.writers.example", ast.parse(source)) == {
        "yamaa_docs.model.study",
        "yamaa_docs.writers.paths",
        "yamaa_docs.cli.__init__",
    }


def test_every_package_has_a_layer():
    assert set(map(get_layer, parse_modules())) == set(LAYERS)


def test_imports_follow_layer_order():
    violations = [
        f"{module} imports {imported}"
        for module, imports in build_import_graph().items()
        for imported in imports
        if LAYERS.index(get_layer(imported)) > LAYERS.index(get_layer(module))
    ]
    assert violations == []


def test_imports_have_no_cycle():
    TopologicalSorter(build_import_graph()).prepare()  # raises CycleError, which lists the cycle


def test_public_class_names_are_unique():
    modules_by_class = defaultdict(list)
    for module, tree in parse_modules().items():
        for node in ast.walk(tree):
            if isinstance(node, ast.ClassDef) and not node.name.startswith("_"):
                modules_by_class[node.name].append(module)
    assert {name: modules for name, modules in modules_by_class.items() if len(modules) > 1} == {}


def test_pyproject_lists_every_package():
    pyproject = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))
    packages = {module.rpartition(".")[0] for module in parse_modules()}
    assert set(pyproject["tool"]["setuptools"]["packages"]) == packages | {f"{PACKAGE}.templates"}


def test_architecture_page_lists_layers_in_order():
    page = (ROOT / "docs/architecture.md").read_text("utf-8")
    section = page.partition("## Layers")[2].partition("\n## ")[0]
    rows = [line for line in section.splitlines() if line.startswith("| `")]
    documented_layers = [row.split("`")[1].removesuffix(".py") for row in rows]
    assert documented_layers == [layer for layer in LAYERS if not layer.startswith("__")]
