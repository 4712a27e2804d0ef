"""Validation of an .xlsx archive before openpyxl parses it, and reading of its values."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from io import BytesIO
from itertools import islice
from zipfile import ZipFile

from lxml import etree
lazy from openpyxl import Workbook, load_workbook

from . import limits


def find_archive_error(content: bytes) -> str | None:
    """Return why `content` must not be parsed, or None. Raise an error if it is not a ZIP file."""
    archive = ZipFile(BytesIO(content))
    if sum(member.file_size for member in archive.infolist()) > limits.WORKBOOK_UNPACKED_BYTES:
        megabytes = limits.WORKBOOK_UNPACKED_BYTES // 1024**2
        return f"the workbook unpacks to over the limit of {megabytes} MB"
    for name in archive.namelist():
        if name.endswith((".xml", ".rels")) and _has_doctype(archive, name):
            return f"the part {name} has a DOCTYPE, which .xlsx forbids"
    return None


def _has_doctype(archive: ZipFile, name: str) -> bool:
    """Return whether the part `name` could declare entities, which openpyxl would expand."""
    with archive.open(name) as stream:
        events = etree.iterparse(stream, ("start",), resolve_entities=False, recover=True)
        try:
            return any(root.getroottree().docinfo.doctype for _, root in islice(events, 1))
        except etree.XMLSyntaxError:  # openpyxl reports the part if it needs it
            return False


@contextmanager
def open_cell_values(content: bytes) -> Iterator[Workbook]:
    """Yield the workbook `content`, read-only and with values instead of formulas."""
    # openpyxl warns about features that it could not save again.
    with warnings.catch_warnings(action="ignore"):
        yield load_workbook(BytesIO(content), read_only=True, data_only=True, keep_links=False)
