"""The entry point for all prose about one dataset."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

from ..analysis.simplification.datasets import simplify_dataset
from ..analysis.simplification.working_variables import SimplifiedDataset
from ..model.checks import Check
from ..model.dataset import Dataset, Input, Lookup, RowTemplate, Variable
from ..model.study import Study
from ..prose.tree import LinkKind, LinkSpan, LinkTarget, Prose, append_full_stop, prefix_label
from . import checks, files, joins, rows
from .context import Idiom, RenderContext, RenderEnvironment
from .dataset_analysis import DatasetAnalysis, RecodeTable, list_long_recodes
from .elisions import describe_elision
from .idioms import IDIOMS
from .join_notes import render_prose
from .links import LinkFactory
from .lookups import LookupProse, render_lookup
from .operations import DESCRIBERS
from .rejections import describe_check_rejections, describe_rejections
from .unsupported import describe_unsupported_fields
from .variables import describe_variable_rule

MAX_INLINE_PAIRS = 6
"""A recode with more pairs gets a table on the Recodes sheet."""


class DatasetDescriber:
    """Describes the variables, lookups, rows, checks and files of one dataset."""

    def __init__(
        self,
        study: Study,
        dataset: Dataset,
        inline_recodes: bool = False,
        idioms: Sequence[Idiom[Any, Any, Any]] = IDIOMS,
        simplify: bool = True,
    ) -> None:
        """With `inline_recodes`, no rule refers to the Recodes sheet, for use without sheets.

        Without `simplify`, every rule names the working variables that the spec names.
        """
        self.study = study
        self.dataset = dataset
        """The original model. The prose describes `analysis.dataset`, which is simplified."""
        self._simplify = simplify and not dataset.rejections  # the passes assume a valid spec
        self._inline_recodes = inline_recodes
        self._idioms = idioms
        self._rule_cache: dict[tuple[str, bool], Prose] = {}
        self._template_rows_cache: dict[str, Prose] = {}

    @cached_property
    def analysis(self) -> DatasetAnalysis:
        return DatasetAnalysis(self.study, self.dataset, self._simplified, MAX_INLINE_PAIRS)

    @cached_property
    def _simplified(self) -> SimplifiedDataset:
        """Computed on first use, since Define-XML needs no prose for an authored method."""
        if self._simplify:
            return self.dataset.get_cached(simplify_dataset)
        return SimplifiedDataset(self.dataset)

    @cached_property
    def _links(self) -> LinkFactory:
        return LinkFactory(self.analysis, self._inline_recodes)

    @cached_property
    def _environment(self) -> RenderEnvironment:
        return RenderEnvironment(self.analysis, self._links, DESCRIBERS, self._idioms)

    def clear_caches(self) -> None:
        """Free the cached prose and the simplified dataset.

        It keeps the two results that writers and fingerprints read, and recomputes any other.
        """
        _ = self.recode_tables, self.joined_inputs
        self._rule_cache.clear()
        self._template_rows_cache.clear()
        for name in ("analysis", "_simplified", "_links", "_environment"):
            vars(self).pop(name, None)
        self.dataset.discard_cached(simplify_dataset)

    def describe_variable(self, variable: Variable, terse: bool = False) -> Prose:
        """Describe `variable` on all rows. With `terse`, a constant or a copy has no verb."""
        key = (variable.name, terse)
        if key not in self._rule_cache:
            templates = self.dataset.templates
            self._rule_cache[key] = self.describe_in_templates(variable, templates, terse)
        return self._rule_cache[key]

    def describe_working_variable(self, variable: Variable) -> Prose:
        """Describe `variable`, or refer to its users if all their rules contain its own."""
        elision = self._simplified.elisions.get(variable.name)
        if elision and not elision.keeps_definition:
            return describe_elision(elision, self._links)
        return self.describe_variable(variable)

    def describe_in_template(self, variable: Variable, template: RowTemplate | None) -> Prose:
        """Describe `variable` on the rows of `template`, which is None if the dataset has none."""
        return self.describe_in_templates(variable, (template,) if template else ())

    def describe_in_templates(
        self, variable: Variable, templates: tuple[RowTemplate, ...], terse: bool = False
    ) -> Prose:
        context = self._create_context("variable", variable.name)
        simplified = self.analysis.dataset
        variable = simplified.variables[variable.name]
        templates = tuple([simplified.templates_by_id[template.id] for template in templates])
        rule = render_prose(context, describe_variable_rule, variable, templates, terse)
        if not self.dataset.rejections:
            return rule
        for lookup_id, reader in self.analysis.inlined_lookup_readers.items():
            if reader == variable.name:
                rule = describe_rejections(self.dataset, "lookup", lookup_id) + rule
        return describe_rejections(self.dataset, "variable", variable.name, templates) + rule

    def describe_lookup(self, lookup: Lookup) -> LookupProse:
        cells = render_lookup(
            self.analysis.dataset.lookups[lookup.id], self._create_context("lookup", lookup.id)
        )
        refusal = describe_rejections(self.dataset, "lookup", lookup.id)
        return cells._replace(records=refusal + cells.records)

    def describe_join(self, source: Input) -> Prose:
        """Describe how a row matches its record of `source`. Return () if `source` has no key."""
        if source.match is None:
            return ()
        context = self._create_context("input", source.name)
        refusal = describe_rejections(self.dataset, "input", source.name)
        return refusal + render_prose(context, joins.describe_join, source)

    def describe_used_join(self, source: Input) -> Prose:
        """Describe the join of `source`. Return () if nothing reads `source` through its key."""
        return self.describe_join(source) if source.name in self.analysis.join_readers else ()

    def describe_ordinal(self, source: Input) -> Prose:
        return files.describe_ordinal(source, self._create_context("input", source.name))

    def describe_rows_from_keys(self) -> Prose:
        """Describe the rows of a dataset that has no row templates."""
        prose = render_prose(self._create_context("template", ""), rows.describe_rows_from_keys)
        return describe_rejections(self.dataset, "template", "") + prose

    def describe_row_source(self, template: RowTemplate, abbreviate: bool = False) -> Prose:
        """Describe what each row of `template` is constructed from.

        With `abbreviate`, refer to an earlier template that has the same long grouping.
        """
        refusal = describe_rejections(self.dataset, "template", template.id)
        return refusal + self._render_row_source(template, abbreviate)

    def _render_row_source(self, template: RowTemplate, abbreviate: bool = False) -> Prose:
        template = self.analysis.dataset.templates_by_id[template.id]
        context = self._environment.create_context(
            self.get_target("template", template.id), template
        )
        return render_prose(context, rows.describe_row_source, template, abbreviate)

    def describe_template_filter(self, template: RowTemplate) -> Prose:
        template = self.analysis.dataset.templates_by_id[template.id]
        context = self._environment.create_filter_context(template)
        return render_prose(context, rows.describe_template_filter, template)

    def describe_template_rows(self, template: RowTemplate) -> Prose:
        """Describe the source and the filter of `template` in sentences."""
        if template.id not in self._template_rows_cache:
            self._template_rows_cache[template.id] = self._render_template_rows(template)
        return self._template_rows_cache[template.id]

    def _render_template_rows(self, template: RowTemplate) -> Prose:
        prose = describe_rejections(self.dataset, "template", template.id)
        prose += append_full_stop(prefix_label("Made from", self._render_row_source(template)))
        if template.filter or template.unknown:
            condition = self.describe_template_filter(template)
            prose += append_full_stop(prefix_label("Include when", condition))
        return prose

    def describe_check(self, check: Check, owner: Variable | Lookup | None) -> Prose:
        if isinstance(owner, Lookup):
            context = self._create_context("lookup", owner.id)
        else:
            context = self._create_context("check", check.id or "")
        refusal = describe_check_rejections(self.dataset, check)
        return refusal + render_prose(context, checks.describe_check, check, owner)

    def describe_input_file(self, source: Input) -> Prose:
        return render_prose(
            self._create_context("input", source.name), files.describe_input_file, source
        )

    def describe_output_file(self) -> Prose:
        return render_prose(self._create_context("input", ""), files.describe_output_file)

    def describe_exact_types(self) -> Prose:
        return render_prose(self._create_context("input", ""), files.describe_exact_types)

    def describe_sort_order(self) -> Prose:
        return render_prose(self._create_context("input", ""), files.describe_sort_order)

    def describe_unsupported_fields(self, variable: Variable | None = None) -> Prose:
        """Describe the unsupported fields that can affect `variable`, or else the dataset."""
        if variable is None or not self._unsupported_fields:
            return self._unsupported_fields
        return describe_unsupported_fields(self.dataset, variable)

    @cached_property
    def _unsupported_fields(self) -> Prose:
        return describe_unsupported_fields(self.dataset, None)

    @property
    def has_long_recodes(self) -> bool:
        """If False, `recode_tables` is empty and `inline_recodes` has no effect."""
        node_lists = self.dataset.nodes_by_owner.values()
        return any(list_long_recodes(nodes, MAX_INLINE_PAIRS) for nodes in node_lists)

    @cached_property
    def recode_tables(self) -> dict[str, RecodeTable]:
        return self.analysis.recode_tables

    @cached_property
    def joined_inputs(self) -> dict[str, LinkTarget]:
        """The target of each input that a rule reads through its key, by name."""
        return {name: self.get_target("input", name) for name in self.analysis.join_readers}

    def get_target(self, kind: LinkKind, name: str) -> LinkTarget:
        return self._links.get_target(kind, name)

    def get_variable_link(self, name: str) -> LinkSpan:
        return self._links.get_variable_link(name)

    def get_field_link(self, source: str, field_name: str) -> LinkSpan:
        return self._links.get_field_link(source, field_name)

    def get_source_link(self, source: str) -> LinkSpan:
        return self._links.get_source_link(source)

    def _create_context(self, kind: LinkKind, name: str) -> RenderContext:
        return self._environment.create_context(self._links.get_target(kind, name))


def get_describer(study: Study, dataset: Dataset) -> DatasetDescriber:
    """Return the describer with default options, which all formats share with its cached prose."""
    describers = study.get_cached(_create_describer_cache)
    if dataset.name not in describers:
        describers[dataset.name] = DatasetDescriber(study, dataset)
    return describers[dataset.name]


def _create_describer_cache(_study: Study) -> dict[str, DatasetDescriber]:
    return {}
