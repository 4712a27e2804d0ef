"""The read of one item from ODM data."""

from ...model.dataset import Dataset
from ...model.formulas import Field
from ...model.operations import OdmItem
from ...prose.tree import LinkSpan
from ..conditions import build_where_clause, render_conjuncts, render_membership
from ..context import RenderContext
from ..phrases import Phrase
from ..values import quote_text


def describe_odm_item(operation: OdmItem, context: RenderContext) -> Phrase:
    source = operation.source
    record_context = context.enter_records(source)
    conjuncts = []
    for field_name, oids in operation.get_selectors().items():
        name = record_context.reference(Field(source, field_name, "str"))
        conjuncts.append(render_membership(name, [quote_text(oid) for oid in oids]))
    conjuncts += render_conjuncts(operation.filter, record_context)
    # The convention covers the only ODM input of a dataset.
    source_clause = None
    if len(context.dataset.get_cached(_find_odm_sources)) > 1:
        source_clause = t" of {context.links.get_source_link(source)}"
    item = LinkSpan(operation.item, None)
    return Phrase(t"item {item}{source_clause}{build_where_clause(conjuncts)}")


def _find_odm_sources(dataset: Dataset) -> set[str]:
    """Return the inputs that ODM items are read from, and the inputs that drive rows."""
    nodes = [*nodes for nodes in dataset.nodes_by_owner.values()]
    sources = {node.source for node in nodes if isinstance(node, OdmItem)}
    return sources | {template.driver for template in dataset.templates}
