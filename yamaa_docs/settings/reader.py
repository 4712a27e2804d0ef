"""The reader of the settings file."""

from collections.abc import Collection
from pathlib import Path
from typing import get_args

from ..common.problems import format_choice_hint, make_input_error
from ..model.metadata import MethodSource
from ..reader.mapping_reader import MappingReader
from ..reader.yaml_loader import YamlLoader, resolve_linked_path
from . import HistoryMode, Settings, StandardFile
from .layout_reader import read_layout_settings
from .site_reader import read_site_settings
from .workbook_reader import read_workbook_settings

_FILE_NAMES = ("yamaa-docs.yaml", "yamaa-docs.yml")


def read_settings(
    path: Path, loader: YamlLoader, valid_formats: Collection[str], default_formats: tuple[str, ...]
) -> Settings:
    """Read the settings file in the directory `path`, or next to the file `path`.

    Return the defaults if there is none. Raise InputError if it is invalid.
    """
    directory = path if loader.is_directory(path) else path.parent
    _, file_names = loader.list_directory(directory)
    candidates = [directory / name for name in file_names if name.lower() in _FILE_NAMES]
    if not candidates:
        return Settings(directory, default_formats)
    fields = MappingReader(loader.load_tree(min(candidates)), "the settings")
    output_node = fields.get_node("out")
    site = read_site_settings(fields.get_nested_reader("site"))
    settings = Settings(
        directory=directory,
        output_directory=resolve_linked_path(output_node) if output_node else None,
        formats=_read_formats(fields, valid_formats) or default_formats,
        strict=fields.get_boolean("strict", False),
        with_data=fields.get_boolean("with_data", False),
        examples=fields.get_boolean("examples", False),
        title=fields.get_text("title"),
        version_tags=fields.get_text("version_tags"),
        history=_read_history_mode(fields),
        approvers=_read_approvers(fields.get_nested_reader("review")),
        define_methods=_read_method_source(fields.get_nested_reader("define")),
        standards=tuple(
            StandardFile(resolve_linked_path(node), node.location)
            for node in fields.get_list("standards")
        ),
        layout=read_layout_settings(fields.get_nested_reader("layout")),
        site=site,
        workbook=read_workbook_settings(fields.get_nested_reader("workbook"), site.logo),
    )
    return fields.reject_unknown_keys(settings)


def _read_history_mode(fields: MappingReader) -> HistoryMode:
    if (node := fields.get_node("history")) is None:
        return Settings.history
    # A YAML 1.1 tool rewrites `off` as `false`, and treats `no` as the same value.
    text = fields.require_text("history")
    if text.lower() in ("false", "no"):
        return "off"
    modes: tuple[HistoryMode, ...] = get_args(HistoryMode)
    for mode in modes:
        if text.lower() == mode:
            return mode
    hint = format_choice_hint(text, modes)
    raise make_input_error(f"`{text}` is not a value of `history`{hint}", node.location)


def _read_approvers(fields: MappingReader) -> tuple[str, ...]:
    names = tuple(" ".join(name.split()) for name in fields.get_text_list("approvers"))
    if "" in names:
        location = fields.require_node("approvers").location
        raise make_input_error("a name in `approvers` is empty", location)
    return fields.reject_unknown_keys(names)


def _read_method_source(fields: MappingReader) -> MethodSource:
    source = fields.get_text("methods") or Settings.define_methods
    sources: tuple[MethodSource, ...] = get_args(MethodSource)
    if source not in sources:
        hint = format_choice_hint(source, sources)
        location = fields.require_node("methods").location
        raise make_input_error(f"`{source}` is not a value of `define.methods`{hint}", location)
    return fields.reject_unknown_keys(source)


def _read_formats(fields: MappingReader, valid_formats: Collection[str]) -> tuple[str, ...]:
    for node in fields.get_list("formats"):
        if node.text not in valid_formats:
            hint = format_choice_hint(node.text, valid_formats)
            raise make_input_error(f"`{node.text}` is not a format{hint}", node.location)
    return fields.get_text_list("formats")
