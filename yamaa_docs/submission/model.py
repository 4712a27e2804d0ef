"""The data definitions of one section, with defaults applied and references resolved.

Every value in this model can be written as schema-valid Define-XML. A value that cannot is omitted
and reported as a finding. None means that the specs do not declare the value.
"""

from typing import NamedTuple

from ..common.problems import Location
from ..model.dataset import Dataset, Variable
from ..model.metadata import FormalExpression, ItemMetadata, Pages
from ..model.project import Identity, ProjectSection
from ..model.terminology import Codelist, Term
from . import vocabulary


class Finding(NamedTuple):
    rule: str | None
    """The Pinnacle 21 rule ID, if one is known."""
    message: str
    fix: str
    location: Location
    makes_draft: bool
    """True if a required fact is missing or contradicted; False for any other violation."""


class StandardDef(NamedTuple):
    oid: str
    name: str
    version: str
    status: str
    publishing_set: str | None
    """None for an implementation guide."""
    location: Location

    @property
    def type(self) -> str:
        return "CT" if self.publishing_set else "IG"


class Leaf(NamedTuple):
    id: str
    link: str
    title: str
    kind: str
    location: Location

    @property
    def is_annotated_crf(self) -> bool:
        return self.kind == "annotated_crf"


class Citation(NamedTuple):
    leaf: Leaf
    pages: Pages | None


class CommentDef(NamedTuple):
    oid: str
    text: str
    citations: tuple[Citation, ...]


class MethodDef(NamedTuple):
    oid: str
    name: str
    type: str
    description: str
    expression: FormalExpression | None = None
    citations: tuple[Citation, ...] = ()


class OriginDef(NamedTuple):
    type: str
    """The Define-XML 2.1 term, regardless of the document's version."""
    versioned_type: str
    """The term for `type` in the document's version."""
    source: str | None
    description: str | None
    citations: tuple[Citation, ...]
    is_inferred: bool
    location: Location
    has_multiple_predecessors: bool = False
    """True for an inferred predecessor that differs between row templates."""

    @property
    def is_predecessor(self) -> bool:
        return self.type == "Predecessor"

    @property
    def crf_pages(self) -> list[Pages]:
        """The cited pages of the annotated CRF."""
        return [pages for leaf, pages in self.citations if pages and leaf.is_annotated_crf]


class CodelistDef(NamedTuple):
    oid: str
    name: str
    data_type: str
    format_name: str | None
    standard: StandardDef | None
    is_non_standard: bool
    terms: tuple[Term, ...]
    declared: Codelist

    @property
    def is_decoded(self) -> bool:
        return any(term.decode is not None for term in self.terms)


class RangeCheck(NamedTuple):
    variable_name: str
    item_oid: str
    comparator: str
    values: tuple[str, ...]
    location: Location

    @property
    def accepts_multiple_values(self) -> bool:
        return self.comparator in ("IN", "NOTIN")


class WhereClauseDef(NamedTuple):
    oid: str
    checks: tuple[RangeCheck, ...]


class ItemDef(NamedTuple):
    """A variable or, if `where_clause` is set, one of its value-level entries."""

    oid: str
    qualified_name: str
    """`LB.LBORRES` for a variable, `LB.LBORRES.ALT` for an entry."""
    name: str
    sas_name: str | None
    label: str | None
    data_type: str
    length: int | None
    significant_digits: int | None
    display_format: str | None
    order_number: int
    key_sequence: int | None
    is_mandatory: bool
    role: str | None
    has_no_data: bool
    codelist: CodelistDef | None
    origins: tuple[OriginDef, ...]
    assigned_value: str | None
    method: MethodDef | None
    comment: CommentDef | None
    where_clause: WhereClauseDef | None
    entries: tuple[ItemDef, ...]
    is_generated: bool
    """True for an entry that is generated from the row templates."""
    variable: Variable
    declared: ItemMetadata
    """The metadata that the variable or entry declares itself, without inherited values."""
    location: Location

    @property
    def value_list_oid(self) -> str:
        return f"VL.{self.qualified_name}"


class ItemGroupDef(NamedTuple):
    """A dataset."""

    oid: str
    name: str
    sas_name: str | None
    domain: str | None
    domain_description: str | None
    """The label of `domain`, for a split or a supplemental dataset."""
    purpose: str
    label: str | None
    observation_class: str | None
    subclass: str | None
    structure: str
    is_repeating: bool
    is_reference_data: bool
    has_no_data: bool
    is_non_standard: bool
    standard: StandardDef | None
    comment: CommentDef | None
    leaf: Leaf | None
    items: dict[str, ItemDef]
    """By variable name, in the order of the dataset's columns."""
    dataset: Dataset
    location: Location

    @property
    def ordered_items(self) -> list[ItemDef]:
        return sorted(self.items.values(), key=lambda item: item.order_number)

    @property
    def key_names(self) -> list[str]:
        keys = [(item.key_sequence, name) for name, item in self.items.items() if item.key_sequence]
        return [name for _, name in sorted(keys)]

    @property
    def all_items(self) -> list[ItemDef]:
        """Each variable, followed by its value-level entries."""
        return [*(item, *item.entries) for item in self.items.values()]


class AnalysisDatasetDef(NamedTuple):
    group: ItemGroupDef
    where_clause: WhereClauseDef | None
    variables: tuple[ItemDef, ...]


class AnalysisResultDef(NamedTuple):
    oid: str
    description: str
    reason: str
    purpose: str
    parameter: ItemDef | None
    datasets: tuple[AnalysisDatasetDef, ...]
    join_comment: CommentDef | None
    documentation: str | None
    documentation_citations: tuple[Citation, ...]
    code_context: str | None
    code: str | None
    code_citations: tuple[Citation, ...]
    location: Location


class ResultDisplayDef(NamedTuple):
    oid: str
    name: str
    description: str
    citations: tuple[Citation, ...]
    results: tuple[AnalysisResultDef, ...]


class SourceSystem(NamedTuple):
    name: str
    version: str | None


class Define(NamedTuple):
    model: str
    version: str
    file_oid: str
    study_oid: str
    study: Identity
    metadata_version: Identity
    """Its `id` is the OID."""
    source_system: SourceSystem
    language: str
    guides: tuple[StandardDef, ...]
    documents: tuple[Leaf, ...]
    groups: tuple[ItemGroupDef, ...]
    codelists: tuple[CodelistDef, ...]
    displays: tuple[ResultDisplayDef, ...]
    unmeasured_datasets: tuple[str, ...]
    """The datasets whose text lengths depend on a data file that could not be measured."""
    section: ProjectSection
    location: Location
    findings: tuple[Finding, ...] = ()

    @property
    def is_2_0(self) -> bool:
        return self.version == vocabulary.VERSION_2_0

    @property
    def is_draft(self) -> bool:
        return any(finding.makes_draft for finding in self.findings)

    @property
    def context(self) -> str:
        return "Other" if self.is_draft else self.section.context

    @property
    def standard_name(self) -> str:
        """The hyphenated name of the first guide or, if there is none, of the model's guide."""
        guide_name = self.guides[0].name if self.guides else f"{self.model}IG"
        return vocabulary.hyphenate_guide_name(guide_name)

    @property
    def standard_version(self) -> str:
        return self.guides[0].version if self.guides else ""

    @property
    def text_language(self) -> str | None:
        """The `xml:lang` of text outside the analysis results."""
        return None if self.section.language_scope == "none" else self.language

    @property
    def results_language(self) -> str | None:
        """The `xml:lang` of text in the analysis results."""
        if self.section.language_scope == "outside_analysis_results":
            return None
        return self.text_language

    @property
    def terminologies(self) -> list[StandardDef]:
        standards = (codelist.standard for codelist in self.codelists if codelist.standard)
        return list(dict.fromkeys(standards))

    @property
    def items(self) -> list[ItemDef]:
        return [*group.all_items for group in self.groups]

    @property
    def results(self) -> list[AnalysisResultDef]:
        return [*display.results for display in self.displays]

    @property
    def where_clauses(self) -> list[WhereClauseDef]:
        clauses = [item.where_clause for item in self.items]
        clauses += [dataset.where_clause for result in self.results for dataset in result.datasets]
        return list({clause.oid: clause for clause in clauses if clause}.values())

    @property
    def methods(self) -> list[MethodDef]:
        return list({item.method.oid: item.method for item in self.items if item.method}.values())

    @property
    def comments(self) -> list[CommentDef]:
        comments = []
        for group in self.groups:
            comments += [group.comment, *(item.comment for item in group.all_items)]
        comments += [result.join_comment for result in self.results]
        return list({comment.oid: comment for comment in comments if comment}.values())
