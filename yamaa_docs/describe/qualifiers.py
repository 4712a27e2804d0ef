"""Recognition of lookups that read supplemental qualifiers (SUPP--) by QNAM and QVAL."""

from ..analysis.boolean_logic import split_conjuncts
from ..model.dataset import Lookup
from ..model.formulas import Comparison, Constant, Field


def is_qualifier_pivot(lookup: Lookup) -> bool:
    pivot = lookup.pivot
    return pivot is not None and (pivot.name.name, pivot.value.name) == ("QNAM", "QVAL")


def find_qualifier_name(field: Field, lookup: Lookup) -> str | None:
    """Return the QNAM whose QVAL is read by `field` of `lookup`, or None for any other field."""
    if is_qualifier_pivot(lookup):
        return field.name
    if field.name != "QVAL" or lookup.pivot or lookup.steps or not lookup.match:
        return None
    for pair in lookup.match.pairs:
        if pair.field == "QNAM" and isinstance(pair.value, Constant):
            return str(pair.value.value)
    condition = lookup.selection.filter
    for conjunct in split_conjuncts(condition) if condition else ():
        match conjunct:
            case Comparison("=", Field(lookup.source, "QNAM"), Constant(str(name))):
                return name
    return None
