"""The state that the definitions of one document share: OIDs, documents and findings."""

import re
from collections.abc import Iterable
from copy import replace
from datetime import datetime

from ..common.problems import Location
from ..model.dataset import Dataset, Variable
from ..model.metadata import SAS_DATE_FORMATS, Comment, DocumentReference, Method, WhereCondition
from ..model.project import ProjectSection
from . import vocabulary
from .finding_collector import FindingCollector, suggest_fix
from .model import Citation, CommentDef, Leaf, MethodDef, RangeCheck, WhereClauseDef
from .pages import parse_pages

_INVALID_XML_ID_CHARACTER = re.compile(r"[^A-Za-z0-9_.-]")
_SAS_EPOCH = datetime(1960, 1, 1)


class DefinitionRegistry:
    """Allocates OIDs and builds the definitions that other definitions refer to.

    An `owner` parameter names the referring definition, in findings and in default OIDs.
    """

    def __init__(self, section: ProjectSection, is_2_0: bool, collector: FindingCollector) -> None:
        self.section = section
        self.is_2_0 = is_2_0
        self.collector = collector
        self._content_by_oid: dict[str, object] = {}
        self.documents: dict[str, Leaf] = {}
        for document in section.documents:
            if document.id in self.documents:
                message = f"the document {document.id} is declared twice"
                collector.report_missing("DD0012", message, "give each its own `id`", document.at)
                continue
            self.documents[document.id] = self.build_leaf(
                document.id, document.link, document.title, document.kind, document.at
            )
        crf_leaves = (leaf for leaf in self.documents.values() if leaf.is_annotated_crf)
        self.annotated_crf = next(crf_leaves, None)

    def allocate_oid(
        self, oid: str, rule: str | None, location: Location, content: object = None
    ) -> str:
        """Return `oid` or, if it is in use, report `rule` and return it with a numeric suffix.

        Definitions with equal `content` share one OID.
        """
        unique_oid, suffix = oid, 1
        while not self._is_oid_available(unique_oid, content):
            suffix += 1
            unique_oid = f"{oid}.{suffix}"
        if suffix > 1:
            message = f"two definitions would have the identifier {oid}"
            fix = "give each its own `id` or `oid`"
            self.collector.report_violation(rule, message, fix, location)
        self._content_by_oid[unique_oid] = content
        return unique_oid

    def _is_oid_available(self, oid: str, content: object) -> bool:
        if oid not in self._content_by_oid:
            return True
        return content is not None and self._content_by_oid[oid] == content

    def build_leaf(self, name: str, link: str, title: str, kind: str, location: Location) -> Leaf:
        xml_id = f"LF.{_INVALID_XML_ID_CHARACTER.sub('_', name)}"
        return Leaf(self.allocate_oid(xml_id, "DD0012", location), link, title, kind, location)

    def resolve_citations(
        self, references: Iterable[DocumentReference], owner: str
    ) -> tuple[Citation, ...]:
        """Return a citation for each of `references` whose document is declared."""
        citations = (self._resolve_citation(reference, owner) for reference in references)
        return tuple(filter(None, citations))

    def _resolve_citation(self, reference: DocumentReference, owner: str) -> Citation | None:
        leaf = self.documents.get(reference.document)
        if leaf is None:
            message = f"{owner} cites the document {reference.document}, which is not declared"
            default_fix = "add it to the section's `documents` in the project file"
            fix = suggest_fix(reference.document, list(self.documents), default_fix)
            self.collector.report_missing("DD0015", message, fix, reference.at)
            return None
        pages = reference.pages
        subject = f"the type of the pages that {owner} cites"
        if pages is None or not self.collector.validate_choice(
            pages.type, vocabulary.PAGE_TYPES, None, subject, reference.at
        ):
            return Citation(leaf, None)
        page_references = parse_pages(pages)
        if not page_references:
            message = f'the pages that {owner} cites cannot be "{pages.refs}"'
            fix = 'use page numbers and ranges such as "5-7, 9", or the type NamedDestination'
            self.collector.report_missing(None, message, fix, reference.at)
            return Citation(leaf, None)
        pages = replace(pages, refs=" ".join(map(str, page_references)))
        if self.is_2_0:
            pages = replace(pages, title=None)
        return Citation(leaf, pages)

    def build_comment(
        self, comment: Comment | None, owner: str, location: Location, oid_prefix: str = "COM"
    ) -> CommentDef | None:
        if comment is None:
            return None
        oid = self.allocate_oid(comment.oid or f"{oid_prefix}.{owner}", "DD0083", location, comment)
        return CommentDef(oid, comment.text, self.resolve_citations(comment.documents, owner))

    def build_method(self, method: Method, owner: str) -> MethodDef:
        subject = f"the type of the method of {owner}"
        method_type = self.collector.validate_choice(
            method.type, vocabulary.METHOD_TYPES, "DD0104", subject, method.at
        )
        return MethodDef(
            oid=self.allocate_oid(method.oid or f"MT.{owner}", "DD0013", method.at, method),
            name=method.name or owner,
            type=method_type or "Other",
            description=method.description,
            expression=method.expression,
            citations=self.resolve_citations(method.documents, owner),
        )

    def validate_conditions(
        self,
        conditions: tuple[WhereCondition, ...],
        dataset: Dataset,
        owner: str,
        location: Location,
    ) -> bool:
        """Return whether all `conditions` can be written, and report the first that cannot.

        A where clause is never written partially, because it would select different rows.
        """
        if not conditions or not all(condition.values for condition in conditions):
            message = f"{owner} is left out, because its `where` is incomplete"
            self.collector.report_missing(None, message, "give it a variable and a value", location)
            return False
        return all(
            self.validate_variable_name(condition.variable, dataset, owner, condition.at)
            for condition in conditions
        )

    def validate_variable_name(
        self, name: str, dataset: Dataset, owner: str, location: Location
    ) -> bool:
        """Return whether the document defines the variable `name`, and report it if not."""
        if name in dataset.output.columns and not dataset.variables[name].metadata.omitted:
            return True
        message = f"{owner} is left out, because the document has no {dataset.name}.{name}"
        other_names = [column for column in dataset.output.columns if column != name]
        fix = suggest_fix(name, other_names, "name a delivered variable")
        self.collector.report_missing("OD0046", message, fix, location)
        return False

    def build_where_clause(
        self, conditions: tuple[WhereCondition, ...], dataset: Dataset, oid: str, location: Location
    ) -> WhereClauseDef | None:
        """Return the where clause for `conditions`, or None if there are none."""
        if not conditions:
            return None
        checks = tuple(_build_range_check(condition, dataset) for condition in conditions)
        content = (dataset.name, conditions)
        return WhereClauseDef(self.allocate_oid(oid, None, location, content), checks)


def _build_range_check(condition: WhereCondition, dataset: Dataset) -> RangeCheck:
    name = condition.variable
    variable = dataset.variables[name]
    values = tuple(_convert_check_value(value, variable, dataset) for value in condition.values)
    return RangeCheck(name, f"IT.{dataset.name}.{name}", condition.comparator, values, condition.at)


def _convert_check_value(value: str, variable: Variable, dataset: Dataset) -> str:
    """Return `value` as it is submitted: ADaM submits dates and times as SAS numbers."""
    if dataset.model != "ADaM" or variable.type not in SAS_DATE_FORMATS:
        return value
    iso_text = f"1960-01-01T{value}" if variable.type == "time" else value
    try:
        timestamp = datetime.fromisoformat(iso_text)
    except ValueError:
        return value
    elapsed = timestamp.replace(tzinfo=None) - _SAS_EPOCH
    if variable.type == "date":
        return str(elapsed.days)
    return str(int(elapsed.total_seconds()))
