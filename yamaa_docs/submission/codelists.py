"""Construction of the codelists that the variables of a document are bound to."""

from copy import replace

from ..common.problems import Location
from ..model.dataset import Dataset
from ..model.terminology import Codelist, Term, Terminology
from . import vocabulary
from .finding_collector import suggest_fix
from .model import CodelistDef, StandardDef
from .registry import DefinitionRegistry


class CodelistBuilder:
    def __init__(self, codelists: dict[str, Codelist], registry: DefinitionRegistry) -> None:
        self._codelists = codelists
        self._registry = registry
        self._collector = registry.collector
        self._definitions: dict[str, CodelistDef | None] = {}
        self._standards: dict[Terminology, StandardDef | None] = {}

    def bind_codelist(
        self, codelist_id: str | None, owner: str, location: Location
    ) -> CodelistDef | None:
        """Return the definition of `codelist_id`, and add it to the document on first use."""
        if not codelist_id:
            return None
        codelist = self._codelists.get(codelist_id)
        if codelist is None:
            message = f"{owner} is bound to the codelist {codelist_id}, which is not declared"
            default_fix = "add it to the `codelists` of the project file"
            fix = suggest_fix(codelist_id, list(self._codelists), default_fix)
            self._collector.report_missing("OD0048", message, fix, location)
            return None
        if codelist_id not in self._definitions:
            self._definitions[codelist_id] = self._build_definition(codelist)
        return self._definitions[codelist_id]

    def bind_listed_codelists(self, dataset: Dataset) -> None:
        """Add the `codelists` of the metadata of `dataset` to the document."""
        metadata = dataset.metadata
        location = metadata.at or dataset.at
        for codelist_id in metadata.codelists:
            self.bind_codelist(codelist_id, dataset.name, location)
        if metadata.codelists and not metadata.reproduced:
            message = f"{dataset.name} lists `codelists`, which yamaa accepts only when reproducing"
            fix = "remove them, or set `mode: reproduced`"
            self._collector.report_violation(None, message, fix, location)

    def get_bound_codelists(self) -> tuple[CodelistDef, ...]:
        """Return the codelists that have been bound, in declaration order."""
        return tuple(filter(None, map(self._definitions.get, self._codelists)))

    def _build_definition(self, codelist: Codelist) -> CodelistDef | None:
        collector, location = self._collector, codelist.at
        subject = f"the codelist {codelist.id}"
        if not (codelist.terms or codelist.dictionary):
            fix = "give it `items` or `external`"
            collector.report_missing("OD0081", f"{subject} is empty", fix, location)
            return None
        if codelist.terms and codelist.dictionary:
            message = f"the terms of {subject} are left out, because it also names a dictionary"
            collector.report_missing(None, message, "keep either `items` or `external`", location)
        format_name = codelist.format_name
        if format_name is not None and not vocabulary.FORMAT_NAME_PATTERN.fullmatch(format_name):
            message = f'the format name of {subject} cannot be "{format_name}"'
            fix = "use a SAS name of up to 8 characters"
            collector.report_missing("OD0078", message, fix, location)
            format_name = None
        data_type = collector.validate_choice(
            codelist.data_type, vocabulary.CODELIST_TYPES, None, f"the type of {subject}", location
        )
        is_sponsor_defined = not (codelist.dictionary or codelist.terminology)
        return CodelistDef(
            oid=self._registry.allocate_oid(f"CL.{codelist.id}", "OD0032", location),
            name=codelist.name or codelist.id,
            data_type=data_type or "text",
            format_name=format_name,
            standard=self._resolve_standard(codelist),
            is_non_standard=is_sponsor_defined and not self._registry.is_2_0,
            terms=self._validate_terms(codelist),
            declared=codelist,
        )

    def _validate_terms(self, codelist: Codelist) -> tuple[Term, ...]:
        """Return the distinct terms of `codelist`, without their `order` if it is ambiguous."""
        if codelist.dictionary:
            return ()
        terms: dict[str, Term] = {}
        for term in codelist.terms:
            if terms.setdefault(term.value, term) is not term:
                message = f'the codelist {codelist.id} repeats the term "{term.value}"'
                self._collector.report_missing("OD0079", message, "remove one", term.at)
        orders = {term.order for term in terms.values()}
        if orders == {None} or (None not in orders and len(orders) == len(terms)):
            return tuple(terms.values())
        message = f"the order of the terms of the codelist {codelist.id} is ambiguous"
        fix = "give every term its own `order`, or none"
        self._collector.report_missing(None, message, fix, codelist.at)
        return tuple(replace(term, order=None) for term in terms.values())

    def _resolve_standard(self, codelist: Codelist) -> StandardDef | None:
        terminology = codelist.terminology
        if terminology is None:
            return None
        if terminology not in self._standards:
            self._standards[terminology] = self._build_standard(terminology, codelist.at)
        return self._standards[terminology]

    def _build_standard(self, terminology: Terminology, location: Location) -> StandardDef | None:
        name = self._collector.validate_choice(
            terminology.name, ("CDISC/NCI",), None, "the name of a terminology", location
        )
        publishing_set = self._collector.validate_choice(
            terminology.publishing_set,
            vocabulary.PUBLISHING_SETS,
            "DD0119",
            "a `publishing_set`",
            location,
        )
        if not (name and publishing_set):
            return None
        oid = f"STD.CT_{publishing_set}"
        if any(standard and standard.oid == oid for standard in self._standards.values()):
            oid += f"_{terminology.version}"
        return StandardDef(oid, name, terminology.version, "Final", publishing_set, location)
