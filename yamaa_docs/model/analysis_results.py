"""Analysis Results Metadata: the datasets and code that produce each display."""

from ..common.problems import Location
from .base import model_node, non_compared_field
from .metadata import Comment, DocumentReference, WhereCondition


@model_node
class AnalysisDataset:
    name: str
    where: tuple[WhereCondition, ...]
    variables: tuple[str, ...]
    where_oid: str | None
    at: Location = non_compared_field()


@model_node
class ProgrammingCode:
    context: str | None
    code: str | None
    documents: tuple[DocumentReference, ...]


@model_node
class AnalysisResult:
    id: str
    oid: str | None
    description: str
    reason: str
    purpose: str
    datasets: tuple[AnalysisDataset, ...]
    join: Comment | None
    documentation: Comment | None
    code: ProgrammingCode | None
    at: Location = non_compared_field()


@model_node
class Display:
    id: str
    oid: str | None
    name: str
    description: str
    documents: tuple[DocumentReference, ...]
    results: tuple[AnalysisResult, ...]
    at: Location = non_compared_field()
