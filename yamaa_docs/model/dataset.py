"""One dataset: its inputs, lookups, row templates and variables, after layers and pruning."""

from copy import replace
from functools import cached_property
from pathlib import Path
from typing import Literal, NamedTuple

from ..common.problems import Location, Problem
from .base import AnalysisCache, model_node, non_compared_field, walk_nodes
from .checks import Check, NotMissing
from .formulas import Condition, Constant, Reference, ValueType
from .metadata import DatasetMetadata, ItemMetadata, ValueLevelEntry
from .operations import (
    Decode,
    Derivation,
    Expression,
    Match,
    Order,
    RecordStep,
    Selection,
    UnsupportedExpression,
)

SELF = "SELF"
"""The source of a lookup that reads the rows already built."""

_UNCONDITIONAL_NOT_MISSING = NotMissing(None, None)
_INHERITED_METADATA_FIELDS = (
    "codelist",
    "comment",
    "core",
    "data_type",
    "display_format",
    "length",
    "mandatory",
    "method",
    "origins",
    "role",
    "significant_digits",
)
_INHERITED_REPRODUCED_METADATA_FIELDS = ("data_type", "mandatory")


@model_node
class DataFile:
    display_path: str
    """The path relative to the spec, or only the file name if the spec has an absolute path."""
    path: Path = non_compared_field()
    absolute_path: str | None = non_compared_field(default=None)
    """The path as written, if it is absolute. It reveals a machine's layout: never show it."""

    @property
    def is_text(self) -> bool:
        """Whether its fields are all text unless the spec declares their types."""
        return self.path.suffix.lower() in (".csv", ".xml")


@model_node
class FixedField:
    name: str
    columns: str


@model_node
class Input:
    name: str
    file: DataFile
    types: frozendict[str, str]
    """The types that the spec declares. Those from a `schema` link are on each reference."""
    match: Match | None
    """The join keys, for rows that have a different driver."""
    require_match: bool
    ordinal: str | None
    keeps_empty_text: bool
    encoding: str | None
    fixed_width: tuple[FixedField, ...]
    skip: int
    unknown: UnsupportedExpression | None
    schema: Path | None = non_compared_field()
    at: Location = non_compared_field()
    field_types: frozendict[str, ValueType] = non_compared_field(default=frozendict())
    """The types from `types`, `ordinal` and the `schema` link."""

    def get_field_type(self, name: str) -> ValueType:
        return self.field_types.get(name, "str" if self.file.is_text else None)


@model_node
class Pivot:
    name: Reference
    value: Reference
    fields: tuple[str, ...]


@model_node
class Repeat:
    count: Expression
    index: str


@model_node
class Lookup:
    """A named intermediate: one record for each row or, without `match`, a set of records."""

    id: str
    source: str
    match: Match | None = None
    selection: Selection = Selection()
    steps: tuple[RecordStep, ...] = ()
    paired_with: str | None = None
    """With `inner_join`, the other source; `match` then joins the two sources."""
    pivot: Pivot | None = None
    repeat: Repeat | None = None
    checks: tuple[Check, ...] = ()
    unknown: UnsupportedExpression | None = None
    at: Location = non_compared_field(kw_only=True)
    columns: tuple[str, ...] = non_compared_field(default=(), kw_only=True)
    """If not empty, the only fields that may be read. It changes no value."""

    @property
    def is_record_set(self) -> bool:
        return self.match is None or self.paired_with is not None

    def derives_field(self, name: str) -> bool:
        """Return whether the field `name` comes from a pivot or a step, not from `source`."""
        return bool(self.pivot) or any(step.name == name for step in self.steps)


@model_node
class RowTemplate:
    id: str
    driver: str
    group_by: tuple[Reference, ...]
    filter: Condition | None
    derivations: frozendict[str, Derivation]
    unknown: UnsupportedExpression | None
    at: Location = non_compared_field()

    def get_derivation(self, variable: Variable) -> Derivation | None:
        """Return this template's derivation of `variable`, or else the variable's default."""
        return self.derivations.get(variable.name, variable.derivation)

    @cached_property
    def parameter(self) -> tuple[str, str] | None:
        """The variable and value, such as PARAMCD and ALT, that identify this template's rows."""
        for name, derivation in self.derivations.items():
            if name in ("PARAMCD", "QNAM") or name[2:] in ("TESTCD", "PARMCD"):
                code = derivation.expression
                if isinstance(code, Constant) and isinstance(code.value, str):
                    return name, code.value
        return None


@model_node
class Variable:
    name: str
    type: str
    label: str | None
    derivation: Derivation | None
    """None if every row template derives the variable."""
    checks: tuple[Check, ...]
    metadata: ItemMetadata
    value_level: tuple[ValueLevelEntry, ...]
    annotations: frozendict[str, str]
    at: Location = non_compared_field()


@model_node
class Output:
    file: DataFile
    columns: tuple[str, ...]
    order: Order
    decimals: int | None
    missing_text: str | None
    inherited_since_0_7: tuple[str, ...] = non_compared_field(default=())
    """The fields that a layer with a complete `output` inherits only since yamaa 0.7."""
    has_report: bool = non_compared_field(default=False)


type RuleKind = Literal["variable", "lookup", "template", "input", "check", "metadata"]


class Rejection(NamedTuple):
    """A rule, or incomplete submission metadata, for which the yamaa engine refuses to run."""

    kind: RuleKind
    name: str
    """Empty for the root `filter`. For a check, its variable's name, or else empty."""
    template_id: str | None
    """The row template that contains the rule."""
    cause: str
    fix: str
    at: Location

    def to_problem(self) -> Problem:
        subject = "to build this dataset" if self.kind == "metadata" else "this rule"
        return Problem("warning", f"yamaa refuses {subject}: {self.cause}; {self.fix}", self.at)


@model_node
class Dataset(AnalysisCache):
    name: str
    model: str
    """SDTM, SEND or ADaM."""
    keys: tuple[str, ...]
    inputs: dict[str, Input]
    lookups: dict[str, Lookup]
    variables: dict[str, Variable]
    """Output and working variables, in declaration order."""
    templates: tuple[RowTemplate, ...]
    base: str | None
    filter: Condition | None
    output: Output
    checks: tuple[Check, ...]
    metadata: DatasetMetadata
    annotations: frozendict[str, str]
    unknown: tuple[UnsupportedExpression, ...]
    """Unsupported dataset-level fields, which may affect any derivation."""
    file: Path = non_compared_field()
    layers: tuple[Path, ...] = non_compared_field()
    """The spec's parents, its fragments and `file`, in merge order."""
    files: tuple[Path, ...] = non_compared_field()
    """Every file that was read for the dataset: layers, dictionaries and linked specs."""
    at: Location = non_compared_field()
    declares_model: bool = non_compared_field(default=True)
    requires_complete_metadata: bool = non_compared_field(default=True)
    """Whether the engine of the spec's dialect refuses to run with an incomplete `submission`."""
    filter_at: Location | None = non_compared_field(default=None)
    rejections: tuple[Rejection, ...] = non_compared_field(default=())
    """Empty if the dataset was read without validation, as a git revision is."""
    metadata_rejections: tuple[Rejection, ...] = non_compared_field(default=())
    """Separate from `rejections`, because they leave every rule valid."""

    @cached_property
    def delivered(self) -> tuple[Variable, ...]:
        return tuple(self.variables[name] for name in self.output.columns)

    @cached_property
    def working_variables(self) -> dict[str, Variable]:
        """The variables that are not in the output, by name."""
        output_names = set(self.output.columns)
        return {
            name: variable for name, variable in self.variables.items() if name not in output_names
        }

    @cached_property
    def templates_by_id(self) -> dict[str, RowTemplate]:
        return {template.id: template for template in self.templates}

    @property
    def is_supplemental(self) -> bool:
        return self.model != "ADaM" and self.name.upper().startswith(("SUPP", "SQAP"))

    @cached_property
    def codelist_uses(self) -> dict[str, list[str]]:
        """By codelist id, the variables and lookups that are bound to it or decode with it."""
        owners_by_codelist: dict[str, dict[str, None]] = {}
        for variable in self.delivered:
            for metadata in (
                variable.metadata,
                *(entry.metadata for entry in variable.value_level),
            ):
                if metadata.codelist:
                    owners_by_codelist.setdefault(metadata.codelist, {})[variable.name] = None
        for owner, nodes in self.nodes_by_owner.items():
            for node in nodes:
                if isinstance(node, Decode):
                    owners_by_codelist.setdefault(node.codelist, {})[owner] = None
        return {codelist: list(owners) for codelist, owners in owners_by_codelist.items()}

    @cached_property
    def nodes_by_owner(self) -> dict[str, list[object]]:
        """All model nodes of each lookup and of each variable's derivations, by its name."""
        nodes = {name: list(walk_nodes(lookup)) for name, lookup in self.lookups.items()}
        for name, variable in self.variables.items():
            nodes.setdefault(name, []).extend(walk_nodes(self.get_distinct_derivations(variable)))
        return nodes

    def get_all_checks(self) -> list[tuple[Variable | Lookup | None, Check]]:
        """Return each check with its variable or lookup, or with None for a dataset check."""
        owners: list[Variable | Lookup | None] = [*self.variables.values(), *self.lookups.values()]
        return [(owner, check) for owner in (*owners, None) for check in (owner or self).checks]

    def is_mandatory(self, variable: Variable, metadata: ItemMetadata) -> bool:
        """Return whether `variable`, or its value-level entry with `metadata`, needs a value."""
        if variable.name in self.keys and not self.metadata.reproduced:
            return True
        if metadata.mandatory is not None:
            return metadata.mandatory
        if self.model != "ADaM" and metadata.core:
            return metadata.core == "Req"
        return any(
            check.stops and check.test == _UNCONDITIONAL_NOT_MISSING for check in variable.checks
        )

    def resolve_entry_metadata(self, variable: Variable, entry: ValueLevelEntry) -> ItemMetadata:
        """Return the metadata of `entry`, with unset fields inherited from `variable`."""
        field_names: tuple[str, ...] = _INHERITED_METADATA_FIELDS
        if self.metadata.reproduced:
            field_names = _INHERITED_REPRODUCED_METADATA_FIELDS
        inherited_values = {
            name: getattr(variable.metadata, name)
            for name in field_names
            if getattr(entry.metadata, name) in (None, ())
        }
        return replace(entry.metadata, **inherited_values)

    def get_derivations(self, variable: Variable) -> list[tuple[RowTemplate | None, Derivation]]:
        """Return each row template with its derivation of `variable`.

        In a dataset without row templates, the only derivation is paired with None.
        """
        if not self.templates:
            return [(None, variable.derivation)] if variable.derivation else []
        return [
            (template, derivation)
            for template in self.templates
            if (derivation := template.get_derivation(variable))
        ]

    def get_distinct_derivations(self, variable: Variable) -> tuple[Derivation, ...]:
        """Return the derivations of `variable`, listing one that templates share only once."""
        by_identity = {
            id(derivation): derivation for _, derivation in self.get_derivations(variable)
        }
        return tuple(by_identity.values())
