"""Recognition of a file that `diff -o` wrote, which is the only kind that it may replace."""

import re
from io import BytesIO
from zipfile import BadZipFile, ZipFile

from ...diff.report import TITLE

_TEXT_SIGNATURE = re.compile(
    rf"""
      Old:\ .+\nNew:\ .+\n
    | \#\ {re.escape(TITLE)}\n\n-\ \*\*Old:\*\*\ .+\n-\ \*\*New:\*\*
    | <!doctype\ html>\n(?:<.+\n){{4}}<title>{re.escape(TITLE)}</title>\n
    """.encode(),
    re.VERBOSE,
)
_WORKBOOK_TIMESTAMP = re.compile(rb"<dcterms:(?:created|modified)[^>]*>([^<]+)<")


def is_redline(content: bytes) -> bool:
    """Return whether `content` is a redline in any format.

    A workbook that was saved again does not count, because it may hold a reader's comments.
    """
    if _TEXT_SIGNATURE.match(content.replace(b"\r\n", b"\n")):
        return True
    try:
        properties = ZipFile(BytesIO(content)).read("docProps/core.xml")
    except BadZipFile, KeyError, ValueError, RuntimeError:
        return False
    is_unedited = len(set(_WORKBOOK_TIMESTAMP.findall(properties))) == 1
    return is_unedited and f"<dc:title>{TITLE}</dc:title>".encode() in properties
