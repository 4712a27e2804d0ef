"""The benchmark.yaml next to a spec. yamaa defines it, so unknown fields are ignored."""

from pathlib import Path
from typing import NamedTuple

from ..reader.mapping_reader import MappingReader
from ..reader.yaml_nodes import parse_yaml


class Benchmark(NamedTuple):
    lifecycle: str | None = None
    concerns: tuple[str, ...] = ()


def read_benchmark(text: str, file: Path) -> Benchmark:
    """Parse `text`, the content of `file`. Raise InputError if it is invalid."""
    fields = MappingReader(parse_yaml(text, file), file.name)
    return Benchmark(
        fields.get_text("lifecycle"), fields.get_nested_reader("review").get_text_list("concerns")
    )
