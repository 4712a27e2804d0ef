"""The zip archive of a workbook, with the same metadata on every system."""

from io import BytesIO
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

_SYSTEM_UNIX = 3
_COMPRESSION_LEVEL = 2
"""Takes half of the time of the default level, for a file that is 8% larger."""


class ArchiveWriter:
    def __init__(self) -> None:
        self._file = BytesIO()
        self._archive = ZipFile(self._file, "w")

    def add_member(self, name: str, content: bytes) -> None:
        member = ZipInfo(name)
        member.create_system = _SYSTEM_UNIX
        self._archive.writestr(member, content, ZIP_DEFLATED, _COMPRESSION_LEVEL)

    def to_bytes(self) -> bytes:
        self._archive.close()
        return self._file.getvalue()
