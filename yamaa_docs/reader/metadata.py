"""The reader of submission metadata. Values pass unchanged; `check --submission` validates them."""

from ..common.problems import ProblemCollector
from ..model import metadata as meta
from .mapping_reader import MappingReader, expect_list, expect_text, parse_each
from .yaml_nodes import YamlNode

_COMPARATORS = ("EQ", "NE", "IN", "NOTIN", "LT", "LE", "GT", "GE")


class MetadataReader:
    def __init__(self, problems: ProblemCollector) -> None:
        self._problems = problems

    def read_dataset_metadata(self, node: YamlNode) -> meta.DatasetMetadata:
        fields = MappingReader(node, "the dataset's `submission`")
        mode = fields.read_choice("mode", ("validated", "reproduced", "historical"), "validated")
        metadata = meta.DatasetMetadata(
            label=fields.get_text("label"),
            observation_class=fields.get_text("class"),
            subclass=fields.get_text("subclass"),
            structure=fields.get_text("structure"),
            repeating=fields.get_boolean("repeating"),
            reference_data=fields.get_boolean("reference_data", False),
            has_no_data=fields.get_boolean("has_no_data", False),
            domain=fields.get_text("domain"),
            standard=fields.get_text("standard"),
            non_standard=fields.get_boolean("non_standard", False),
            comment=self.read_comment(fields, "comment"),
            reproduced=mode != "validated",
            artifact=fields.get_text("artifact"),
            codelists=fields.get_text_list("codelists"),
            at=node.location,
        )
        return fields.warn_on_unknown_keys(metadata, self._problems)

    def read_column_metadata(
        self, node: YamlNode
    ) -> tuple[meta.ItemMetadata, tuple[meta.ValueLevelEntry, ...]]:
        fields = MappingReader(node, "a column's `submission`")
        entry_nodes = fields.get_list("value_level")
        entries = parse_each(entry_nodes, self._read_value_level_entry, self._problems)
        metadata = self._read_item_metadata(fields)
        return fields.warn_on_unknown_keys((metadata, entries), self._problems)

    def read_comment(self, parent: MappingReader, key: str) -> meta.Comment | None:
        if (node := parent.get_node(key)) is None:
            return None
        fields = _create_shorthand_reader(node, "text", f"`{key}`")
        comment = meta.Comment(
            fields.require_text("text"),
            self.read_document_references(fields),
            fields.get_text("oid"),
        )
        return fields.warn_on_unknown_keys(comment, self._problems)

    def read_document_references(self, parent: MappingReader) -> tuple[meta.DocumentReference, ...]:
        return tuple(map(self._read_document_reference, parent.get_list("documents")))

    def read_where_conditions(self, parent: MappingReader) -> tuple[meta.WhereCondition, ...]:
        condition_nodes = parent.get_mapping("where").items()
        return tuple(_read_where_condition(name, node) for name, node in condition_nodes)

    def _read_item_metadata(self, fields: MappingReader) -> meta.ItemMetadata:
        return meta.ItemMetadata(
            codelist=fields.get_text("codelist"),
            comment=self.read_comment(fields, "comment"),
            core=fields.get_text("core"),
            data_type=fields.get_text("data_type"),
            display_format=fields.get_text("display_format"),
            length=fields.get_integer("length"),
            mandatory=fields.get_boolean("mandatory"),
            method=self._read_method(fields),
            origins=tuple(map(self._read_origin, fields.get_list("origins"))),
            role=fields.get_text("role"),
            significant_digits=fields.get_integer("significant_digits"),
            inventory_vocabulary=fields.get_boolean("inventory_vocabulary", False),
            key_sequence=fields.get_integer("key_sequence"),
            has_no_data=fields.get_boolean("has_no_data", False),
            omitted=fields.get_boolean("omitted", False),
            order=fields.get_integer("order"),
            at=fields.node.location,
        )

    def _read_value_level_entry(self, node: YamlNode) -> meta.ValueLevelEntry:
        fields = MappingReader(node, "a `value_level` entry")
        fields.require_node("where")
        entry = meta.ValueLevelEntry(
            id=fields.require_text("id"),
            label=fields.get_text("label"),
            where=self.read_where_conditions(fields),
            metadata=self._read_item_metadata(fields),
            oid=fields.get_text("oid"),
            name=fields.get_text("name"),
            where_oid=fields.get_text("where_oid"),
            at=node.location,
        )
        return fields.warn_on_unknown_keys(entry, self._problems)

    def _read_method(self, parent: MappingReader) -> meta.Method | None:
        if (node := parent.get_node("method")) is None:
            return None
        fields = _create_shorthand_reader(node, "description", "`method`")
        expression = self._read_formal_expression(fields)
        method = meta.Method(
            description=fields.require_text("description"),
            name=fields.get_text("name"),
            type=fields.get_text("type") or meta.DEFAULT_METHOD_TYPE,
            documents=self.read_document_references(fields),
            expression=expression,
            oid=fields.get_text("oid"),
            at=node.location,
        )
        return fields.warn_on_unknown_keys(method, self._problems)

    def _read_formal_expression(self, parent: MappingReader) -> meta.FormalExpression | None:
        if parent.get_node("expression") is None:
            return None
        fields = parent.get_nested_reader("expression")
        expression = meta.FormalExpression(
            fields.require_text("context"), fields.require_text("code")
        )
        return fields.warn_on_unknown_keys(expression, self._problems)

    def _read_origin(self, node: YamlNode) -> meta.Origin:
        fields = MappingReader(node, "an origin")
        origin = meta.Origin(
            type=fields.require_text("type"),
            source=fields.get_text("source"),
            description=fields.get_text("description"),
            documents=self.read_document_references(fields),
            at=node.location,
        )
        return fields.warn_on_unknown_keys(origin, self._problems)

    def _read_document_reference(self, node: YamlNode) -> meta.DocumentReference:
        fields = _create_shorthand_reader(node, "document", "a document reference")
        pages = self._read_pages(fields)
        reference = meta.DocumentReference(fields.require_text("document"), pages, node.location)
        return fields.warn_on_unknown_keys(reference, self._problems)

    def _read_pages(self, parent: MappingReader) -> meta.Pages | None:
        if parent.get_node("pages") is None:
            return None
        fields = parent.get_nested_reader("pages")
        pages = meta.Pages(
            fields.require_text("type"), fields.require_text("refs"), fields.get_text("title")
        )
        return fields.warn_on_unknown_keys(pages, self._problems)


def _create_shorthand_reader(node: YamlNode, shorthand_key: str, description: str) -> MappingReader:
    """Return a reader for `node`, treating a non-mapping as `{shorthand_key: node}`."""
    if type(node.value) is not dict:
        node = node.copy_with_value({shorthand_key: node})
    return MappingReader(node, description)


def _read_where_condition(variable: str, node: YamlNode) -> meta.WhereCondition:
    fields = _create_shorthand_reader(node, "values", f"the condition on {variable}")
    value_nodes = expect_list(fields.require_node("values"), f"the values of {variable}")
    values = tuple(expect_text(value_node, "a value of `where`") for value_node in value_nodes)
    comparator = fields.read_choice("comparator", _COMPARATORS, "EQ" if len(values) == 1 else "IN")
    condition = meta.WhereCondition(variable, comparator, values, node.location)
    return fields.raise_on_unknown_keys(condition)
