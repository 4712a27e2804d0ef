"""The reader that converts one composed spec to a Dataset."""

from copy import replace
from pathlib import Path
from typing import NamedTuple

from ..common.problems import Location, ProblemCollector, format_suggestion, make_input_error
from ..model.dataset import Dataset, Output, RowTemplate, Variable
from ..model.formulas import Condition
from ..model.metadata import DatasetMetadata, ItemMetadata
from ..model.operations import Derivation, UnsupportedExpression
from ..model.study import MODELS
from .checks import COLUMN_CHECK_READERS, DATASET_CHECK_READERS, read_checks
from .consistency import check_dataset
from .declarations import SpecDeclarations
from .expression_parser import NAME_PATTERN
from .expressions import try_read_derivation
from .inputs import read_data_file
from .layers import SpecComposer
from .mapping_reader import HEADER_FIELDS, MappingReader, expect_text, parse_each, parse_optional
from .metadata import MetadataReader
from .name_resolution import COLUMN_TYPES, NameScope
from .scoped_reader import ScopedMappingReader
from .yaml_nodes import YamlNode

_EMPTY_METADATA = ItemMetadata()
_NO_ANNOTATIONS: frozendict[str, str] = frozendict()


def read_dataset(
    composer: SpecComposer,
    entry_path: Path,
    problems: ProblemCollector,
    section_model: str | None = None,
    listed_at: Location | None = None,
) -> Dataset | None:
    """Return the dataset, or None if the spec has an error. Add every problem to `problems`.

    `section_model` and `listed_at` describe the spec's entry in a project, if it has one.
    """
    spec_problems = ProblemCollector()

    def read_spec(path: Path) -> Dataset | None:
        return _SpecReader(composer, path, listed_at, spec_problems).build_dataset(section_model)

    dataset = parse_optional(entry_path, read_spec, spec_problems)
    if dataset and not spec_problems.has_errors:
        check_dataset(dataset, spec_problems)
    problems.add_problems(spec_problems)
    if spec_problems.has_errors:
        return None
    return dataset


class _TemplateDraft(NamedTuple):
    template: RowTemplate
    derivations: dict[str, Derivation]
    """Filled in as the columns are read."""


class _PendingDerivation(NamedTuple):
    """A template's derivation of a column, which is read only if the column is used."""

    template_derivations: dict[str, Derivation]
    node: YamlNode
    scope: NameScope


class _SpecReader:
    def __init__(
        self,
        composer: SpecComposer,
        entry_path: Path,
        listed_at: Location | None,
        problems: ProblemCollector,
    ) -> None:
        self._entry_path = entry_path
        self._problems = problems
        self._composed = composer.compose_spec(entry_path, listed_at)
        self._root = MappingReader(self._composed.spec, "the spec")
        self._root.ignore_keys(*HEADER_FIELDS)
        self._spec = SpecDeclarations(self._root, self._composed, composer, problems)
        self._output_scope = NameScope(self._spec)
        """The scope of the finished rows, which joins no input."""
        self._metadata_reader = MetadataReader(problems)
        self._drafts: tuple[_TemplateDraft, ...] = ()
        self._pending_derivations: dict[str, list[_PendingDerivation]] = {}
        self._base: str | None = None

    def build_dataset(self, section_model: str | None) -> Dataset | None:
        root, spec, problems = self._root, self._spec, self._problems
        if not _is_unqualified_name(spec.domain):
            message = f"`domain` must be an identifier, got `{spec.domain}`"
            fix = "use only letters, digits and _, and do not start with a digit"
            problems.add_error(f"{message}; {fix}", root.require_node("domain").location)
        root.require_node("input")
        self._base = self._read_driver(root, "base", is_required=not root.get_list("rows"))
        self._drafts = parse_each(root.get_list("rows"), self._read_template, problems)
        scope = self._create_column_scope(None)
        row_filter = self._read_row_filter(scope)
        keys = tuple(
            scope.resolve_column(expect_text(node, "an entry of `keys`"), node).name
            for node in root.require_nonempty_list("keys")
        )
        output = parse_optional(root.require_node("output"), self._read_output, problems)
        checks = read_checks(root, DATASET_CHECK_READERS, scope)
        metadata = parse_optional(
            root.get_node("submission"), self._metadata_reader.read_dataset_metadata, problems
        )
        model = self._read_model(section_model)
        annotations = frozendict(root.get_text_mapping("metadata"))
        spec.unsupported += [
            scope.record_unsupported_feature(error, root.require_nullable_node(error.name))
            for error in root.find_unknown_keys()
        ]
        if isinstance(row_filter, UnsupportedExpression):
            spec.unsupported.append(row_filter)
            row_filter = None
        variables = self._read_used_variables()
        if output is None:
            return None
        return Dataset(
            name=spec.domain,
            model=model,
            keys=keys,
            inputs={name: spec.inputs[name] for name in spec.input_nodes if name in spec.inputs},
            lookups={key: spec.lookups[key] for key in spec.lookup_nodes if key in spec.lookups},
            variables=variables,
            templates=tuple(
                replace(draft.template, derivations=frozendict(draft.derivations))
                for draft in self._drafts
            ),
            base=None if self._drafts else self._base,
            filter=row_filter,
            output=output,
            checks=checks,
            metadata=metadata or DatasetMetadata(),
            annotations=annotations,
            unknown=tuple(spec.unsupported),
            file=self._entry_path,
            declares_model=root.get_node("model") is not None,
            requires_complete_metadata=self._composed.dialect.requires_complete_metadata,
            layers=self._composed.layers,
            files=tuple(dict.fromkeys(spec.files)),
            at=root.require_node("domain").key_location,
            filter_at=root.require_node("filter").location if row_filter else None,
        )

    def _read_row_filter(self, scope: NameScope) -> Condition | UnsupportedExpression | None:
        if (node := self._root.get_node("filter")) is None:
            return None
        fields = ScopedMappingReader(self._root.node, self._root.description, scope)
        return scope.try_read(node, lambda: fields.require_condition("filter"))

    def _read_model(self, section_model: str | None) -> str:
        """Return `model`, or else `section_model`, or else the model that the name implies."""
        if (model := self._root.get_text("model")) is None:
            return section_model or _infer_model(self._spec.domain)
        location = self._root.require_node("model").location
        if model not in MODELS:
            message = f"`model` must be SDTM, SEND or ADaM, got {model}"
            self._problems.add_error(message + format_suggestion(model, MODELS), location)
        elif section_model is not None and section_model != model:
            message = f"the project lists this {model} spec under `{section_model.lower()}`"
            self._problems.add_error(f"{message}; move it, or change `model`", location)
        return model

    def _create_column_scope(self, column: str | None) -> NameScope:
        """Return the scope of the rows on which no template overrides `column`."""
        if not self._drafts:
            return NameScope(self._spec, frozenset({self._base or ""}))
        drivers = {
            draft.template.driver for draft in self._drafts if column not in draft.derivations
        }
        return NameScope(self._spec, frozenset(drivers))

    def _read_driver(self, fields: MappingReader, key: str, is_required: bool) -> str | None:
        """Read the driver at `key`, which defaults to the only input, or else to `base`."""
        spec = self._spec
        name = fields.get_text(key)
        if name is None and len(spec.input_nodes) == 1:
            name = next(iter(spec.input_nodes))
        if name is None:
            name = self._base
        if name is None:
            if not is_required:
                return None
            message = f"`{key}` is required, since the spec has {len(spec.input_nodes)} inputs"
            raise make_input_error(
                f"{message}; set it to the driver of the rows", fields.node.location
            )
        source_names = [*spec.input_nodes, *spec.lookup_nodes]
        if name not in source_names:
            fix = format_suggestion(name, source_names) or "; declare it under `input`"
            message = f"`{key}` must name an input or an intermediate, got {name}{fix}"
            raise make_input_error(message, fields.require_node(key).location)
        spec.use_source(name, NameScope(spec))
        return name

    def _read_template(self, node: YamlNode) -> _TemplateDraft:
        description = "a row template"
        driver = (
            self._read_driver(MappingReader(node, description), "dataset", is_required=True) or ""
        )
        is_grouped = bool(node.list_children("group_by"))
        scope = NameScope(self._spec, frozenset({driver}), is_grouped)
        fields = ScopedMappingReader(node, description, scope)
        fields.ignore_keys("dataset")
        derivations: dict[str, Derivation] = {}
        for name, derivation_node in fields.get_mapping("derivations").items():
            pending = _PendingDerivation(derivations, derivation_node, scope)
            self._pending_derivations.setdefault(name, []).append(pending)
            if name not in self._spec.column_nodes:
                fix = (
                    format_suggestion(name, self._spec.column_nodes) or "; declare it or remove it"
                )
                message = f"{name} is not a column, so yamaa ignores it{fix}"
                self._problems.add_warning(message, derivation_node.key_location)
        for item in fields.get_list("group_by"):
            if _is_unqualified_name(item.text):
                message = f"`group_by` must name a field of the driver {driver}, got {item.text}"
                raise make_input_error(f"{message}; write {driver}.{item.text}", item.location)
        template_id = fields.require_text("id")
        group_by = fields.get_references("group_by")
        row_filter = scope.try_read(
            node, lambda: fields.raise_on_unknown_keys(fields.get_condition("filter"))
        )
        unsupported = None
        if isinstance(row_filter, UnsupportedExpression):
            unsupported, row_filter = row_filter, None
        template = RowTemplate(
            template_id, driver, group_by, row_filter, frozendict(), unsupported, node.location
        )
        return _TemplateDraft(template, derivations)

    def _read_output(self, node: YamlNode) -> Output:
        spec, scope = self._spec, self._output_scope
        fields = ScopedMappingReader(node, "`output`", scope)
        columns: dict[str, None] = {}
        for item in fields.require_nonempty_list("columns"):
            name = expect_text(item, "an entry of `output.columns`")
            scope.resolve_column(name, item, "; declare it under `columns`")
            if name in columns:
                message = f"duplicate entry {name} in `output.columns`; remove one"
                self._problems.add_error(message, item.location)
            columns[name] = None
        order = scope.try_read(node, fields.read_order)
        if isinstance(order, UnsupportedExpression):
            spec.unsupported.append(order)
            order = ()
        output = Output(
            file=read_data_file(fields, self._entry_path),
            columns=tuple(columns),
            order=order,
            decimals=fields.get_integer("decimals"),
            missing_text=fields.get_text("missing"),
            inherited_since_0_7=_find_inherited_output_options(node),
            has_report=fields.get_node("report") is not None,
        )
        spec.unsupported += [
            scope.record_unsupported_feature(error, node) for error in fields.find_unknown_keys()
        ]
        return output

    def _read_used_variables(self) -> dict[str, Variable]:
        """Read the used columns, and those that they use in turn. Return them in declared order."""
        spec = self._spec
        for name, node in spec.lookup_nodes.items():
            if node.list_children("verifications"):
                spec.use_source(name, NameScope(spec))
        for name, node in spec.column_nodes.items():
            if node.list_children("verifications"):
                spec.use_column(name)
        variables: dict[str, Variable] = {}
        while spec.pending_columns:
            nodes = [spec.column_nodes[name] for name in spec.pending_columns]
            spec.pending_columns = []
            for variable in parse_each(nodes, self._read_variable, self._problems):
                variables[variable.name] = variable
        return {name: variables[name] for name in spec.column_nodes if name in variables}

    def _read_variable(self, node: YamlNode) -> Variable:
        name = node.get_child_text("name") or ""
        fields = MappingReader(node, f"the column {name}")
        fields.ignore_keys("name", "derivation")
        for pending in self._pending_derivations.pop(name, ()):
            pending.template_derivations[name] = try_read_derivation(pending.node, pending.scope)
        column_type = fields.require_text("type")
        if column_type not in COLUMN_TYPES:
            message = f"`type` must be one of {', '.join(COLUMN_TYPES)}, got {column_type}"
            message += format_suggestion(column_type, COLUMN_TYPES)
            self._problems.add_error(message, fields.require_node("type").location)
        scope = self._create_column_scope(name)
        derivation = None
        if derivation_node := node.get_child("derivation"):
            derivation = try_read_derivation(derivation_node, scope)
        submission = parse_optional(
            fields.get_node("submission"),
            self._metadata_reader.read_column_metadata,
            self._problems,
        )
        metadata, value_level = submission or (_EMPTY_METADATA, ())
        label = fields.get_text("label")
        annotations = frozendict(fields.get_text_mapping("metadata")) or _NO_ANNOTATIONS
        checks = read_checks(fields, COLUMN_CHECK_READERS, self._output_scope)
        for error in fields.find_unknown_keys():
            unsupported = scope.record_unsupported_feature(error, node)
            derivation = Derivation(unsupported, None, node.location)
            self._mark_unsupported(name, derivation)
        return Variable(
            name,
            column_type,
            label,
            derivation,
            checks,
            metadata,
            value_level,
            annotations,
            node.location,
        )

    def _mark_unsupported(self, column: str, unsupported: Derivation) -> None:
        """Replace each template's derivation of `column`, which an unknown field may affect."""
        for draft in self._drafts:
            if column in draft.derivations:
                draft.derivations[column] = unsupported


def _is_unqualified_name(text: str) -> bool:
    return NAME_PATTERN.fullmatch(text) is not None and "." not in text


def _infer_model(domain: str) -> str:
    if domain.startswith("AD") and len(domain) > 2:
        return "ADaM"
    return "SDTM"


def _find_inherited_output_options(output: YamlNode) -> tuple[str, ...]:
    """Return the inherited fields of an `output` that is complete without them.

    Before 0.7, yamaa replaced the parent's `output` and did not inherit these fields.
    """
    inherited = tuple(key for key, node in output.value.items() if node.file != output.file)
    if "path" in inherited or "columns" in inherited:
        return ()
    return inherited
