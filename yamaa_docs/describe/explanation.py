"""One variable as text for the terminal: its rule, its definitions and its lineage."""

from collections.abc import Callable
from textwrap import indent

from ..analysis.impact import ImpactGraph, VariableKey
from ..analysis.lineage import Lineage, LineageEdges, LineageNode
from ..model.dataset import Dataset, Variable
from ..model.study import Study
from ..prose.details import split_details
from ..prose.plain_text import render_plain_text
from ..prose.tree import ListBlock, Prose
from .dataset_describer import DatasetDescriber
from .definitions import DefinitionExpander
from .impact import format_impact_sections, format_raw_sources
from .sources import SourceDescriber
from .values import TYPE_NAMES

_MAX_DEPTH = 12
_NOT_FOLLOWED_LABEL = "in a condition, key or order (followed in the lists below)"


def format_explanation(
    study: Study, dataset: Dataset, variable: Variable, graph: ImpactGraph
) -> str:
    node, lineage = LineageNode(dataset.name, variable.name), Lineage(study)
    sections = _format_rule_sections(study, dataset, variable)
    if method := variable.metadata.method:
        sections["Author's method"] = method.description.strip()
    sections["Comes from"] = _format_tree(node, lineage.get_sources, study) or "no other variable"
    sections["Used by"] = _format_tree(node, lineage.get_dependents, study) or "no other variable"
    key = VariableKey(dataset.name, variable.name)
    if raw_sources := format_raw_sources(graph, key):
        sections["All raw fields"] = raw_sources
    sections |= format_impact_sections(study, graph, key)
    attributes = TYPE_NAMES[variable.type]
    if variable.name in dataset.working_variables:
        attributes += ", not delivered"
    heading = f"{node}: {variable.label}" if variable.label else str(node)
    blocks = [f"{title}:\n{indent(text, '  ')}" for title, text in sections.items()]
    return "\n\n".join([f"{heading} ({attributes})\n{variable.at}", *blocks])


def _format_rule_sections(study: Study, dataset: Dataset, variable: Variable) -> dict[str, str]:
    """Return the text of the non-empty sections that describe the derivation, by title."""
    describer = DatasetDescriber(study, dataset, inline_recodes=True)
    prose, definitions, conventions = DefinitionExpander(describer).expand_rule(variable)
    rule, details = split_details(prose)
    sections: dict[str, Prose] = {
        "Rule": rule,
        "Details": details,
        "Source": SourceDescriber(describer).describe_variable(variable),
        "Definitions": (ListBlock(tuple(definitions)),),
        "Conventions": (ListBlock(tuple(conventions)),),
    }
    texts = {title: render_plain_text(section) for title, section in sections.items()}
    return {title: text for title, text in texts.items() if text}


def _format_tree(
    root: LineageNode, get_edges: Callable[[LineageNode], LineageEdges], study: Study
) -> str:
    """Format the lineage of `root` as an indented tree.

    Value dependencies are followed transitively. Keys and conditions are only listed, because
    their own lineage would dominate the tree. The sections that follow the trees are complete.
    """
    lines: list[str] = []
    expanded_nodes = {root}

    def append_subtree(node: LineageNode, depth: int) -> None:
        margin = "  " * depth
        selecting_names = []
        for neighbor, is_value_dependency in get_edges(node).items():
            if not is_value_dependency:
                selecting_names.append(str(neighbor))
                continue
            line = f"{margin}{neighbor}{_format_label(neighbor, study)}"
            if neighbor in expanded_nodes or depth >= _MAX_DEPTH:
                lines.append(f"{line} ..." if get_edges(neighbor) else line)
                continue
            lines.append(line)
            expanded_nodes.add(neighbor)
            append_subtree(neighbor, depth + 1)
        if selecting_names:
            lines.append(f"{margin}{_NOT_FOLLOWED_LABEL}: {', '.join(selecting_names)}")

    append_subtree(root, 0)
    return "\n".join(lines)


def _format_label(node: LineageNode, study: Study) -> str:
    if node.external:
        return " (input)"
    variable = study.datasets[node.dataset].variables.get(node.name)
    if variable and variable.label:
        return f" ({variable.label})"
    return ""
