"""Queries about the specs on both sides of a `schema` link, without reading whole datasets."""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from .copies import get_output_columns, has_copies
from .layers import SpecComposer
from .yaml_loader import YamlLoader


class LinkedSchema(NamedTuple):
    """Everything that a `schema` link takes from a spec, unless columns are copied from it."""

    files: list[Path]
    """The layers of the spec, and of the specs that it copies columns from."""
    column_types: dict[str, str | None]
    """The declared type of each output column."""


def read_linked_schema(loader: YamlLoader, spec_path: Path) -> LinkedSchema:
    """Return what a `schema` link takes from `spec_path`. Raise InputError if it is invalid."""
    composer = SpecComposer(loader)
    columns = get_output_columns(composer.compose_spec(spec_path).spec)
    column_types = {name: column.get_child_text("type") for name, column in columns.items()}
    return LinkedSchema(composer.list_composed_files(), column_types)


def has_copied_columns(loader: YamlLoader, layer_paths: Iterable[Path]) -> bool:
    """Return whether a layer has a `copy` entry. Raise InputError if one cannot be loaded."""
    return any(has_copies(loader.load_tree(path)) for path in layer_paths)
