"""Links from the names in a dataset's prose to the sheet rows that define them."""

from ..model.dataset import SELF, RowTemplate
from ..model.operations import Recode
from ..prose.tree import LinkKind, LinkSpan, LinkTarget
from .dataset_analysis import DatasetAnalysis


class LinkFactory:
    def __init__(self, analysis: DatasetAnalysis, inline_recodes: bool) -> None:
        """With `inline_recodes`, no recode has a link to the Recodes sheet."""
        self._analysis = analysis
        self._dataset = analysis.dataset
        self._inline_recodes = inline_recodes
        # All texts share one instance of each link and target, which saves time and memory.
        self._targets: dict[tuple[LinkKind, str], LinkTarget] = {}
        self._variable_links: dict[str, LinkSpan] = {}
        self._field_links: dict[tuple[str, str], LinkSpan] = {}

    def get_target(self, kind: LinkKind, name: str) -> LinkTarget:
        target = self._targets.get((kind, name))
        if target is None:
            target = self._targets[kind, name] = LinkTarget(self._dataset.name, kind, name)
        return target

    def get_variable_link(self, name: str) -> LinkSpan:
        if name not in self._variable_links:
            self._variable_links[name] = LinkSpan(name, self.get_target("variable", name))
        return self._variable_links[name]

    def get_template_link(self, template: RowTemplate) -> LinkSpan:
        return LinkSpan(template.id, self.get_target("template", template.id))

    def get_source_link(self, source: str) -> LinkSpan:
        """Return the link for an input, a lookup or SELF."""
        if source == SELF:
            return LinkSpan(self._dataset.name, None)
        return LinkSpan(source, self._get_source_target(source))

    def _get_source_target(self, source: str) -> LinkTarget:
        return self.get_target("lookup" if source in self._dataset.lookups else "input", source)

    def get_field_link(self, source: str, field_name: str) -> LinkSpan:
        """Return the link for a field, qualified with `source`."""
        link = self._field_links.get((source, field_name))
        if link is None:
            qualifier = self._dataset.name if source == SELF else source
            link = LinkSpan(
                f"{qualifier}.{field_name}", self._find_field_target(source, field_name)
            )
            self._field_links[source, field_name] = link
        return link

    def get_key_link(self, source: str, field_name: str) -> LinkSpan:
        """Return the link for a field, without a qualifier."""
        return LinkSpan(field_name, self.get_field_link(source, field_name).target)

    def get_recode_link(self, recode: Recode) -> LinkSpan | None:
        """Return the link to the table of `recode`, or None if the rule must list its pairs."""
        if self._inline_recodes:
            return None
        table_name = self._analysis.get_recode_table_name(recode)
        if not table_name:
            return None
        return LinkSpan(table_name, self.get_target("recode", table_name))

    def _find_field_target(self, source: str, field_name: str) -> LinkTarget:
        """Return the variable of this study that produces the field, or else `source` itself."""
        if source == SELF:
            return self.get_target("variable", field_name)
        dataset_input = self._dataset.inputs.get(source)
        producer = dataset_input and self._analysis.study.find_producer(dataset_input)
        if producer and producer.name != self._dataset.name and field_name in producer.variables:
            return LinkTarget(producer.name, "variable", field_name)
        return self._get_source_target(source)
