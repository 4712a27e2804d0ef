"""The current yamaa syntax (`yamaa` header), which the typed readers accept directly."""

from ..shorthand import expand_shorthand
from ..yaml_nodes import YamlNode
from .base import Dialect

_FILE_TYPES = ("spec", "project", "codelists", "function", "analysis_results")


def _get_file_type(tree: YamlNode) -> str | None:
    file_type = tree.get_child_text("type")
    return file_type if file_type in _FILE_TYPES else None


DIALECT = Dialect(
    version_field="yamaa",
    get_file_type=_get_file_type,
    requires_file_type=True,
    expand_layer=expand_shorthand,
    merged_fields=("input", "windows", "output", "submission"),  # the last two since yamaa 0.7
    requires_complete_metadata=True,
    lower_spec=lambda spec: spec,
    lower_project=lambda project, load_link: (project, []),
)
