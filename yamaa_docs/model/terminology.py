"""Controlled terminology: codelists, their terms and external dictionaries."""

from functools import cached_property

from ..common.problems import Location
from .base import model_node, non_compared_field


@model_node
class Terminology:
    """The published release that a codelist is based on."""

    name: str
    publishing_set: str
    version: str


@model_node
class Term:
    value: str
    decode: str | None
    code: str | None
    extended: bool
    rank: int | None
    order: int | None
    at: Location = non_compared_field()
    is_yaml_string: bool = non_compared_field(default=True)


@model_node
class Dictionary:
    name: str
    version: str
    href: str | None


@model_node
class Codelist:
    id: str
    name: str
    data_type: str
    code: str | None
    extensible: bool
    format_name: str | None
    terms: tuple[Term, ...]
    dictionary: Dictionary | None
    terminology: Terminology | None
    at: Location = non_compared_field()

    @cached_property
    def decodes(self) -> dict[str, str | None]:
        return {term.value: term.decode for term in self.terms}
