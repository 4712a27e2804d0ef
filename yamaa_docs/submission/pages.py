"""Parsing of page lists such as "5-7, 9" into the page references of Define-XML."""

import re
from typing import NamedTuple

from ..model.metadata import Pages

_RANGE_SEPARATOR = re.compile(r"\s*[-\u2013]\s*")
_ITEM_PATTERN = re.compile(r"([1-9][0-9]{0,8})(?:-([1-9][0-9]{0,8}))?")


class PageReference(NamedTuple):
    """Either the space-separated `refs`, or the range from `first_page` to `last_page`."""

    refs: str | None
    first_page: int | None = None
    last_page: int | None = None

    def __str__(self) -> str:
        return self.refs or f"{self.first_page}-{self.last_page}"


def parse_pages(pages: Pages) -> list[PageReference]:
    """Return the references of `pages`, or none if a physical page is no number or range."""
    if pages.type != "PhysicalRef":
        return [PageReference(pages.refs)]
    references: list[PageReference] = []
    for item in re.findall(r"[^\s,;]+", _RANGE_SEPARATOR.sub("-", pages.refs)):
        match = _ITEM_PATTERN.fullmatch(item)
        if match is None or int(match[1]) > int(match[2] or match[1]):
            return []
        if match[2]:
            references.append(PageReference(None, int(match[1]), int(match[2])))
        elif references and references[-1].refs:
            references[-1] = PageReference(f"{references[-1].refs} {item}")
        else:
            references.append(PageReference(item))
    return references
