"""Construction of the definitions of the variables and value-level entries of one dataset."""

from typing import NamedTuple

from ..analysis.cdisc_conventions import get_max_length
from ..describe.dataset_describer import DatasetDescriber
from ..model.dataset import Variable
from ..model.metadata import SAS_DATE_FORMATS, Comment, ItemMetadata, MethodSource, WhereCondition
from . import vocabulary
from .codelists import CodelistBuilder
from .model import ItemDef, OriginDef
from .notes import NO_DATA_COMMENT
from .provenance import ItemScope, ProvenanceBuilder
from .registry import DefinitionRegistry
from .text_lengths import LengthQuery, TextLengths
from .value_level import ResolvedEntry, ValueLevelResolver

_DATA_TYPES = {"str": "text", "int": "integer"}
_SAS_NUMBER_LENGTH = 8


class _ItemDeclaration(NamedTuple):
    """The inputs of an `ItemDef` that differ between a variable and a value-level entry."""

    scope: ItemScope
    name: str
    label: str | None
    order_number: int
    key_sequence: int | None
    declared_metadata: ItemMetadata
    effective_metadata: ItemMetadata
    """`declared_metadata` with the values that an entry inherits from its variable."""
    oid: str | None = None
    conditions: tuple[WhereCondition, ...] = ()
    where_oid: str | None = None
    is_generated: bool = False


class ItemBuilder:
    def __init__(
        self,
        describer: DatasetDescriber,
        registry: DefinitionRegistry,
        codelist_builder: CodelistBuilder,
        method_source: MethodSource,
    ) -> None:
        self.dataset = dataset = describer.dataset
        self._registry = registry
        self._collector = registry.collector
        self._codelist_builder = codelist_builder
        self._provenance = ProvenanceBuilder(describer, registry, method_source)
        self._variables = [
            variable for variable in dataset.delivered if not variable.metadata.omitted
        ]
        resolver = ValueLevelResolver(describer.study, dataset)
        self._entries = {
            variable.name: self._filter_valid_entries(variable, resolver.resolve_entries(variable))
            for variable in self._variables
        }

    def get_length_queries(self) -> tuple[LengthQuery, ...]:
        """Return one query for each variable and value-level entry."""
        queries: list[LengthQuery] = []
        for name, entries in self._entries.items():
            queries.append((name, ()))
            queries += [(name, entry.declaration.where) for entry in entries]
        return tuple(queries)

    def build_items(self, text_lengths: TextLengths) -> dict[str, ItemDef]:
        """Return the definition of each variable, by name."""
        items = {}
        key_sequences = self._get_key_sequences()
        for variable, order_number in zip(self._variables, self._get_order_numbers(), strict=True):
            entry_items = tuple(
                self._build_item(self._declare_entry(variable, entry, number), text_lengths)
                for number, entry in enumerate(self._entries[variable.name], 1)
            )
            key_sequence = key_sequences.get(variable.name)
            declaration = self._declare_variable(variable, order_number, key_sequence)
            items[variable.name] = self._build_item(declaration, text_lengths, entry_items)
        return items

    def _filter_valid_entries(
        self, variable: Variable, entries: list[ResolvedEntry]
    ) -> list[ResolvedEntry]:
        """Return those of `entries` whose where clause can be written, and report the others."""
        dataset, valid_entries = self.dataset, []
        for entry in entries:
            declaration = entry.declaration
            owner = f"the entry {declaration.id} of {dataset.name}.{variable.name}"
            if self._registry.validate_conditions(
                declaration.where, dataset, owner, declaration.at
            ):
                valid_entries.append(entry)
        return valid_entries

    def _get_order_numbers(self) -> list[int]:
        """Return the declared order numbers if all are distinct, else the column positions."""
        declared_orders = [variable.metadata.order for variable in self._variables]
        order_numbers = [order for order in declared_orders if order is not None]
        if len(set(order_numbers)) == len(declared_orders):
            return order_numbers
        if order_numbers:
            message = f"the order of the variables of {self.dataset.name} is ambiguous"
            fix = "give every variable its own `order`, or none"
            self._collector.report_missing("OD0042", message, fix, self.dataset.at)
        return list(range(1, len(declared_orders) + 1))

    def _get_key_sequences(self) -> dict[str, int]:
        dataset = self.dataset
        if not dataset.metadata.reproduced:
            return {name: sequence for sequence, name in enumerate(dataset.keys, 1)}
        names_by_sequence: dict[int, str] = {}
        for variable in self._variables:
            sequence = variable.metadata.key_sequence
            if not sequence:
                continue
            first_name = names_by_sequence.setdefault(sequence, variable.name)
            if first_name != variable.name:
                message = f"{dataset.name}.{variable.name} and {first_name} are both key {sequence}"
                fix = "give each its own `key_sequence`"
                location = variable.metadata.at or variable.at
                self._collector.report_missing("DD0041", message, fix, location)
        return {name: sequence for sequence, name in names_by_sequence.items()}

    def _declare_variable(
        self, variable: Variable, order_number: int, key_sequence: int | None
    ) -> _ItemDeclaration:
        qualified_name = f"{self.dataset.name}.{variable.name}"
        return _ItemDeclaration(
            scope=ItemScope(variable, qualified_name, (), variable.metadata.at or variable.at),
            name=variable.name,
            label=variable.label,
            order_number=order_number,
            key_sequence=key_sequence,
            declared_metadata=variable.metadata,
            effective_metadata=variable.metadata,
        )

    def _declare_entry(
        self, variable: Variable, resolved_entry: ResolvedEntry, order_number: int
    ) -> _ItemDeclaration:
        dataset, entry = self.dataset, resolved_entry.declaration
        qualified_name = f"{dataset.name}.{variable.name}.{entry.id}"
        location = entry.at
        if resolved_entry.is_generated:
            location = variable.metadata.at or variable.at
        inherited_label = None if dataset.metadata.reproduced else variable.label
        return _ItemDeclaration(
            scope=ItemScope(variable, qualified_name, resolved_entry.templates, location),
            name=entry.name or variable.name,
            label=entry.label or inherited_label,
            order_number=order_number,
            key_sequence=entry.metadata.key_sequence,
            declared_metadata=entry.metadata,
            effective_metadata=dataset.resolve_entry_metadata(variable, entry),
            oid=entry.oid,
            conditions=entry.where,
            where_oid=entry.where_oid,
            is_generated=resolved_entry.is_generated,
        )

    def _build_item(
        self,
        declaration: _ItemDeclaration,
        text_lengths: TextLengths,
        entries: tuple[ItemDef, ...] = (),
    ) -> ItemDef:
        dataset, registry, provenance = self.dataset, self._registry, self._provenance
        scope, name, conditions = declaration.scope, declaration.name, declaration.conditions
        variable, qualified_name, location = scope.variable, scope.qualified_name, scope.location
        declared, effective = declaration.declared_metadata, declaration.effective_metadata
        is_generated = declaration.is_generated

        oid = registry.allocate_oid(declaration.oid or f"IT.{qualified_name}", "OD0031", location)
        origins = provenance.build_origins(effective, scope)
        if origins and origins[0].is_inferred and not _is_origin_shared(origins[0], entries):
            origins = ()
        assigned_value = None
        if any(origin.type == "Assigned" for origin in origins):
            assigned_value = provenance.get_constant_value(scope)
        data_type = self._get_data_type(effective, scope)
        query = (variable.name, conditions)
        measured_length = text_lengths.get_length(dataset, query) if data_type == "text" else None
        is_empty = text_lengths.is_always_missing(dataset, query)
        comment = effective.comment
        if is_generated:
            comment = Comment(NO_DATA_COMMENT, (), None) if is_empty else None
        elif is_empty and conditions and registry.is_2_0 and not comment:
            message = f"{qualified_name} has no data, which Define-XML 2.0 cannot mark"
            fix = "remove the entry, or say why in a `comment`"
            self._collector.report_violation(None, message, fix, location)
        where_oid = declaration.where_oid or f"WC.{qualified_name}"
        return ItemDef(
            oid=oid,
            qualified_name=qualified_name,
            name=name,
            sas_name=name if vocabulary.VARIABLE_NAME_PATTERN.fullmatch(name) else None,
            label=declaration.label,
            data_type=data_type,
            length=measured_length or self._get_declared_length(declaration, data_type),
            significant_digits=self._get_significant_digits(declaration, data_type),
            display_format=effective.display_format or self._get_sas_date_format(variable),
            order_number=declaration.order_number,
            key_sequence=declaration.key_sequence,
            is_mandatory=dataset.is_mandatory(variable, effective),
            role=effective.role,
            has_no_data=not registry.is_2_0 and (declared.has_no_data or is_empty),
            codelist=self._codelist_builder.bind_codelist(
                effective.codelist, qualified_name, location
            ),
            origins=origins,
            assigned_value=assigned_value,
            method=provenance.build_method(effective, origins, scope, is_generated),
            comment=registry.build_comment(comment, qualified_name, location),
            where_clause=registry.build_where_clause(conditions, dataset, where_oid, location),
            entries=entries,
            is_generated=is_generated,
            variable=variable,
            declared=declared,
            location=location,
        )

    def _get_sas_date_format(self, variable: Variable) -> str | None:
        """Return the format of `variable` if it is a date or time submitted as a SAS number."""
        if self.dataset.model != "ADaM" or self.dataset.metadata.reproduced:
            return None
        return SAS_DATE_FORMATS.get(variable.type)

    def _get_data_type(self, metadata: ItemMetadata, scope: ItemScope) -> str:
        subject = f"the data type of {scope.qualified_name}"
        if metadata.data_type and self._collector.validate_choice(
            metadata.data_type, vocabulary.DATA_TYPES, "OD0075", subject, scope.location
        ):
            return metadata.data_type
        value_type = scope.variable.type
        if self.dataset.model == "ADaM" and value_type in SAS_DATE_FORMATS:
            return "integer"
        return _DATA_TYPES.get(value_type, value_type)

    def _get_declared_length(self, declaration: _ItemDeclaration, data_type: str) -> int | None:
        """Return the length that the spec declares or implies; only a sized type inherits one."""
        scope = declaration.scope
        length = declaration.declared_metadata.length
        if data_type in vocabulary.SIZED_TYPES:
            length = declaration.effective_metadata.length
        if length is None and not self.dataset.metadata.reproduced:
            if data_type == "text":
                length = get_max_length(scope.variable)
            elif data_type == "integer" and self._get_sas_date_format(scope.variable):
                length = _SAS_NUMBER_LENGTH
        subject = f"the length of {scope.qualified_name}"
        return self._collector.validate_minimum(length, 1, subject, scope.location)

    def _get_significant_digits(self, declaration: _ItemDeclaration, data_type: str) -> int | None:
        """Return the declared significant digits; only a float inherits them."""
        scope = declaration.scope
        digits = declaration.declared_metadata.significant_digits
        if data_type == "float":
            digits = declaration.effective_metadata.significant_digits
        subject = f"the digits of {scope.qualified_name}"
        return self._collector.validate_minimum(digits, 0, subject, scope.location)


def _is_origin_shared(origin: OriginDef, entries: tuple[ItemDef, ...]) -> bool:
    """Return whether `origin` applies to all `entries`; if not, their variable must have none."""
    if entries and origin.has_multiple_predecessors:
        return False
    return all(
        [entry_origin.type for entry_origin in entry.origins] == [origin.type] for entry in entries
    )
