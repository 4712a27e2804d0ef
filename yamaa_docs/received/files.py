"""Reading of a metadata file, whose content determines its format."""

from pathlib import Path

from ..common import limits
from .define_xml import parse_define
from .errors import make_format_error
from .model import ReceivedMetadata
lazy from .pinnacle21 import parse_pinnacle21

_ZIP_SIGNATURE = b"PK"
_COMPOUND_FILE_SIGNATURE = b"\xd0\xcf\x11\xe0"


def read_metadata_file(path: Path) -> ReceivedMetadata:
    """Read the define.xml or Pinnacle 21 workbook at `path`. Raise InputError if it is neither."""
    try:
        if path.stat().st_size > limits.METADATA_FILE_BYTES:
            megabytes = limits.METADATA_FILE_BYTES // 1024**2
            raise make_format_error(f"the file is over the limit of {megabytes} MB", path)
        content = path.read_bytes()
    except OSError as error:
        raise make_format_error(f"the file cannot be read: {error.strerror}", path) from None
    if content.startswith(_COMPOUND_FILE_SIGNATURE):
        raise make_format_error("the file is password-protected or in a binary Office format", path)
    if content.startswith(_ZIP_SIGNATURE):
        return parse_pinnacle21(content, path)
    return parse_define(content, path)
