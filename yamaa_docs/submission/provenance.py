"""Construction of the origins and the method of an item, as declared or inferred from its logic."""

from copy import replace
from functools import cached_property
from typing import NamedTuple

from ..analysis.authored_methods import find_method_conflict
from ..analysis.dependencies import get_non_key_dependencies, get_variable_dependencies
from ..analysis.origins import find_predecessor, find_submitted_name, infer_common_origin
from ..analysis.possible_results import find_constant_text
from ..common.graph import find_reachable
from ..common.problems import Location
from ..describe.dataset_describer import DatasetDescriber
from ..describe.definitions import DefinitionExpander
from ..model import operations as op
from ..model.dataset import RowTemplate, Variable
from ..model.formulas import RECORDS
from ..model.metadata import SAS_DATE_FORMATS, ItemMetadata, Method, MethodSource, Origin
from ..prose.plain_text import render_plain_text
from ..prose.tree import join_truncated
from . import vocabulary
from .model import Citation, MethodDef, OriginDef
from .notes import INFERRED_ORIGIN_DESCRIPTION
from .registry import DefinitionRegistry
from .unsupported_logic import UnsupportedLogicDetector

_MAX_LISTED_FIELDS = 3


class ItemScope(NamedTuple):
    """A variable on the rows of `templates`, or on all rows if `templates` is empty."""

    variable: Variable
    qualified_name: str
    templates: tuple[RowTemplate, ...]
    location: Location


class ProvenanceBuilder:
    def __init__(
        self, describer: DatasetDescriber, registry: DefinitionRegistry, method_source: MethodSource
    ) -> None:
        self._study = describer.study
        self._method_source = method_source
        self._describer = describer
        self._dataset = describer.dataset
        self._registry = registry
        self._collector = registry.collector
        self._detector = UnsupportedLogicDetector(describer)

    def build_origins(self, metadata: ItemMetadata, scope: ItemScope) -> tuple[OriginDef, ...]:
        """Return the valid origins in `metadata` or, if it declares none, the inferred origin."""
        if metadata.origins or self._dataset.metadata.reproduced:
            origins = [self._build_declared_origin(origin, scope) for origin in metadata.origins]
        else:
            origins = [self._infer_origin(scope)]
        return tuple(filter(None, origins))

    def build_method(
        self,
        metadata: ItemMetadata,
        origins: tuple[OriginDef, ...],
        scope: ItemScope,
        is_generated_entry: bool,
    ) -> MethodDef | None:
        """Return the method in `metadata` or, if one is needed, a description of the derivation."""
        if metadata.method:
            return self._build_declared_method(metadata.method, scope)
        if self._dataset.metadata.reproduced:
            return None
        if not self._needs_method(origins, scope, is_generated_entry):
            return None
        name = scope.qualified_name
        description, is_complete = self._describe_derivation(scope)
        if not is_complete:
            message = f"the rule of {name} is not described"
            fix = "add a `method` to its `submission`"
            self._collector.report_missing("DD0042", message, fix, scope.location)
        elif any(origin.type == "Derived" for origin in origins):
            self._check_raw_fields(scope.variable)
        oid = self._registry.allocate_oid(f"MT.{name}", "DD0013", scope.location)
        return MethodDef(oid, name, "Computation", description)

    def get_constant_value(self, scope: ItemScope) -> str | None:
        """Return the value of all rows in `scope` as text, if they derive it from one constant."""
        return find_constant_text(self._dataset, scope.variable, scope.templates)

    def _build_declared_method(self, method: Method, scope: ItemScope) -> MethodDef:
        """Return `method`, with the generated text if the settings select it and it is complete."""
        variable, name = scope.variable, scope.qualified_name
        if self._method_source == "generated":
            description, is_complete = self._describe_derivation(scope)
            if is_complete:
                # Variables can share the OID and the name of an authored text, but not of this one.
                method = replace(
                    method, description=description, expression=None, oid=None, name=None
                )
                return self._registry.build_method(method, name)
        if conflict := find_method_conflict(self._study, self._dataset, variable, method):
            if method is variable.metadata.method:
                name = f"{self._dataset.name}.{variable.name}"  # Entries inherit it: report once.
            fix = "correct the method or the derivation, or set `define.methods: generated`"
            message = f"the method of {name} {conflict}"
            self._collector.report_missing(None, message, fix, method.at)
        return self._registry.build_method(method, scope.qualified_name)

    def _describe_derivation(self, scope: ItemScope) -> tuple[str, bool]:
        """Return the generated method of `scope`, and whether it describes all of the logic."""
        prose = self._expander.describe_standalone(scope.variable, scope.templates)
        is_incomplete = self._detector.has_unsupported_logic(scope.variable, scope.templates, prose)
        return render_plain_text(prose), not is_incomplete

    def _check_raw_fields(self, variable: Variable) -> None:
        """Report a tabulation variable whose generated method cites data that is not submitted."""
        dataset = self._dataset
        if dataset.model == "ADaM" or self._method_source == "generated":
            return

        def get_working_dependencies(name: str) -> set[str]:
            columns = get_variable_dependencies(dataset, dataset.variables[name]).columns
            return columns.keys() & dataset.working_variables.keys()

        names = {variable.name, *find_reachable([variable.name], get_working_dependencies)}
        raw_fields = {
            f"{input_name}.{field_name}"
            for name in names
            for input_name, field_name in get_non_key_dependencies(
                dataset, dataset.variables[name]
            ).fields
            if field_name != RECORDS
            and not find_submitted_name(self._study, dataset.inputs[input_name])
        }
        if raw_fields:
            message = (
                f"the generated method of {dataset.name}.{variable.name} cites "
                f"{join_truncated(sorted(raw_fields), _MAX_LISTED_FIELDS)}, "
                "which a reviewer does not receive"
            )
            fix = "add a `method` in terms of the CRF or of submitted variables"
            location = variable.metadata.at or variable.at
            self._collector.report_violation(None, message, fix, location)

    def _needs_method(
        self, origins: tuple[OriginDef, ...], scope: ItemScope, is_generated_entry: bool
    ) -> bool:
        """Return whether `origins` alone do not specify the values in `scope`."""
        if any(origin.type == "Derived" for origin in origins):
            return True
        derivations = self._get_derivations(scope)
        if any(
            isinstance(derivation.expression, op.UnsupportedExpression)
            for derivation in derivations
        ):
            return True
        if is_generated_entry and any(each.filter or each.group_by for each in scope.templates):
            return True  # Only the method says which records feed the entry.
        if not any(origin.is_inferred for origin in origins):
            return is_generated_entry
        if not origins[0].is_predecessor or origins[0].has_multiple_predecessors:
            return True
        if any(self._modifies_value(derivation, scope.variable) for derivation in derivations):
            return True
        return bool(self._describer.describe_unsupported_fields(scope.variable))

    def _modifies_value(self, derivation: op.Derivation, variable: Variable) -> bool:
        """Return whether the value that `derivation` copies is replaced, rounded or parsed."""
        if derivation.unconvertible:
            return True
        if variable.type == "float":
            return self._dataset.output.decimals is not None
        field = op.get_source_field(derivation.expression)
        is_temporal = variable.type in SAS_DATE_FORMATS
        return is_temporal and field is not None and field.type not in (None, variable.type)

    def _infer_origin(self, scope: ItemScope) -> OriginDef | None:
        model, is_2_0 = self._dataset.model, self._registry.is_2_0
        expressions = [derivation.expression for derivation in self._get_derivations(scope)]
        origin_type = infer_common_origin(self._study, self._dataset, expressions)
        if origin_type is None:
            return None
        if origin_type == "Assigned" and model == "SEND" and is_2_0:
            origin_type = "Other"
        # The sponsor computes or assigns what a spec derives; who collected a value is unknown.
        has_source = origin_type not in ("Collected", "Predecessor") and model != "SEND"
        source = "Sponsor" if has_source else None
        predecessors: dict[str, None] = {}
        if origin_type == "Predecessor":
            names = (find_predecessor(self._study, self._dataset, each) for each in expressions)
            predecessors = dict.fromkeys(filter(None, names))
        return OriginDef(
            type=origin_type,
            versioned_type=vocabulary.get_versioned_origin_type(origin_type, source, model, is_2_0),
            source=source,
            description=", ".join(predecessors) or INFERRED_ORIGIN_DESCRIPTION,
            citations=(),
            is_inferred=True,
            location=scope.location,
            has_multiple_predecessors=len(predecessors) > 1,
        )

    def _build_declared_origin(self, origin: Origin, scope: ItemScope) -> OriginDef | None:
        collector, registry, model = self._collector, self._registry, self._dataset.model
        subject = f"the origin of {scope.qualified_name}"
        if not collector.validate_choice(
            origin.type, vocabulary.ORIGIN_TYPES, "DD0073", subject, origin.at
        ):
            return None
        source = collector.validate_choice(
            origin.source, vocabulary.ORIGIN_SOURCES, None, f"the source of {subject}", origin.at
        )
        if model == "ADaM" and origin.type in ("Derived", "Assigned", "Other"):
            source = source or "Sponsor"
        if origin.type == "Predecessor" and not self._dataset.metadata.reproduced:
            self._check_predecessor_is_submitted(origin, scope)
        citations = registry.resolve_citations(origin.documents, scope.qualified_name)
        allows_default_citation = not (origin.documents or self._dataset.metadata.reproduced)
        is_on_crf = vocabulary.is_crf_origin(origin.type, source)
        if allows_default_citation and is_on_crf and registry.annotated_crf:
            citations = (Citation(registry.annotated_crf, None),)
        return OriginDef(
            type=origin.type,
            versioned_type=vocabulary.get_versioned_origin_type(
                origin.type, source, model, registry.is_2_0
            ),
            source=source,
            description=origin.description,
            citations=citations,
            is_inferred=False,
            location=origin.at,
        )

    def _check_predecessor_is_submitted(self, origin: Origin, scope: ItemScope) -> None:
        input_name, _, _ = (origin.description or "").partition(".")
        source = self._dataset.inputs.get(input_name)
        if source and not find_submitted_name(self._study, source):
            name = scope.qualified_name
            message = f"the predecessor of {name} is in {input_name}, which is not submitted"
            fix = "declare it Derived or Assigned, or list the spec of that dataset in the project"
            self._collector.report_violation(None, message, fix, origin.at)

    def _get_derivations(self, scope: ItemScope) -> list[op.Derivation]:
        templates = scope.templates or self._dataset.templates
        derivations = [template.get_derivation(scope.variable) for template in templates]
        return list(filter(None, derivations or [scope.variable.derivation]))

    @cached_property
    def _expander(self) -> DefinitionExpander:
        return DefinitionExpander(self._describer)
