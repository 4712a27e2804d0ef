"""The interface that each dialect implements."""

from collections.abc import Callable
from typing import NamedTuple

from ...model.study import MODELS
from ..yaml_nodes import YamlNode

type LinkLoader = Callable[[YamlNode], YamlNode]
"""Returns the file that a path node names, or the node itself if it is an inline mapping."""

SECTION_KEYS = tuple(model.lower() for model in MODELS)
"""The root keys of a project file that list specs."""


class Dialect(NamedTuple):
    """A syntax version. The layers of a spec are expanded, then merged, then lowered."""

    version_field: str
    """The root key that identifies the dialect and contains the language version."""
    get_file_type: Callable[[YamlNode], str | None]
    requires_file_type: bool
    """Whether it is an error if `get_file_type` returns None for a layer."""
    expand_layer: Callable[[YamlNode], None]
    """Expands the shorthand of one spec layer in place."""
    merged_fields: tuple[str, ...]
    """The root fields of a spec that merge recursively across layers."""
    requires_complete_metadata: bool
    """Whether a `submission` needs `model`, `origins` and more for the spec to run."""
    lower_spec: Callable[[YamlNode], YamlNode]
    """Translates a merged spec to the current dialect."""
    lower_project: Callable[[YamlNode, LinkLoader], tuple[YamlNode, list[YamlNode]]]
    """Translates a merged project, and returns it with the functions that it defines elsewhere."""
