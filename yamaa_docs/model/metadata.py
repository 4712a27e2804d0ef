"""Submission metadata, as declared in the spec. None means unspecified."""

from typing import Literal

from ..common.problems import Location
from .base import model_node, non_compared_field

MethodSource = Literal["authored", "generated"]
"""Whether an authored method is submitted, or the description of the derivation."""

DEFAULT_METHOD_TYPE = "Computation"

SAS_DATE_FORMATS = {"date": "DATE9.", "datetime": "DATETIME20.", "time": "TIME8."}
"""The SAS formats of the temporal types, which ADaM submits as numbers."""


@model_node
class Pages:
    type: str
    refs: str
    title: str | None


@model_node
class DocumentReference:
    document: str
    pages: Pages | None
    at: Location = non_compared_field()


@model_node
class Comment:
    text: str
    documents: tuple[DocumentReference, ...]
    oid: str | None


@model_node
class FormalExpression:
    context: str
    code: str


@model_node
class Method:
    description: str
    name: str | None
    type: str
    documents: tuple[DocumentReference, ...]
    expression: FormalExpression | None
    oid: str | None
    at: Location = non_compared_field()


@model_node
class Origin:
    type: str
    source: str | None
    description: str | None
    documents: tuple[DocumentReference, ...]
    at: Location = non_compared_field()


@model_node
class WhereCondition:
    variable: str
    comparator: str
    """EQ, NE, IN, NOTIN, LT, LE, GT or GE."""
    values: tuple[str, ...]
    at: Location = non_compared_field()


@model_node
class ItemMetadata:
    """The declared metadata of a variable or of a value-level entry."""

    codelist: str | None = None
    comment: Comment | None = None
    core: str | None = None
    data_type: str | None = None
    display_format: str | None = None
    length: int | None = None
    mandatory: bool | None = None
    method: Method | None = None
    origins: tuple[Origin, ...] = ()
    role: str | None = None
    significant_digits: int | None = None
    inventory_vocabulary: bool = False
    key_sequence: int | None = None
    has_no_data: bool = False
    omitted: bool = False
    order: int | None = None
    at: Location | None = non_compared_field(default=None)


@model_node
class ValueLevelEntry:
    id: str
    label: str | None
    where: tuple[WhereCondition, ...]
    metadata: ItemMetadata
    oid: str | None
    name: str | None
    where_oid: str | None
    at: Location = non_compared_field()


@model_node
class DatasetMetadata:
    label: str | None = None
    observation_class: str | None = None
    subclass: str | None = None
    structure: str | None = None
    repeating: bool | None = None
    reference_data: bool = False
    has_no_data: bool = False
    domain: str | None = None
    standard: str | None = None
    non_standard: bool = False
    comment: Comment | None = None
    reproduced: bool = False
    """Whether the metadata transcribes an existing Define-XML, and may contradict derivations."""
    artifact: str | None = None
    codelists: tuple[str, ...] = ()
    """The codelists that the document includes even if no variable is bound to them."""
    at: Location | None = non_compared_field(default=None)
