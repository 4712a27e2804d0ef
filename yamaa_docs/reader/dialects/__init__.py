"""The registry of the syntax versions of yamaa files. Each is lowered to the current one."""

from ..yaml_nodes import YamlNode
from . import current, v0_5
from .base import Dialect

DIALECTS = (current.DIALECT, v0_5.DIALECT)
"""In order of precedence, for a file that has several version fields."""


def detect_dialect(tree: YamlNode) -> Dialect | None:
    """Return the dialect whose version field `tree` has, or None if it is not a yamaa file."""
    return next((dialect for dialect in DIALECTS if tree.get_child(dialect.version_field)), None)


def detect_file_type(tree: YamlNode) -> str | None:
    """Return a type such as "spec" or "project", or None if `tree` has no valid yamaa header."""
    if (dialect := detect_dialect(tree)) is None:
        return None
    return dialect.get_file_type(tree)
