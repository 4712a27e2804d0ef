"""The workbook's hidden sheet: the subject, fingerprint and cell digests of each built row.

It makes a returned workbook readable without the specs that built it. The sheet holds a marker and
the version, a notice, and then a base64 payload. Every later release must read each version:

1. Deflated JSON that holds the text of every cell.
2. A checksum, one line of JSON, and the cell digests by tab: the titles, then each column.
   It is not deflated, since zlib implementations give different bytes.
3. As 2, with the digest of the review state, and with definitions and issues as subjects. With a
   logo or a template, the JSON also has the key `baseline`.
"""

import base64
import json
import re
import zlib
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import partial
from hashlib import sha256
from io import BytesIO
from itertools import chain
from typing import Any, NamedTuple

from ...common import limits
from ...settings.layout import ADDED_PREFIX
from ..entries import ReviewSubject
from ..identity import RULE_KEY, StudyIdentity, parse_identity, require_strings, serialize_identity
from ..subjects import COVER_TITLE_SUBJECT
from .cell_digests import (
    DIGEST_BYTES,
    Fragment,
    Fragments,
    digest_column,
    digest_fragments,
    recover_column,
)
from .template_baseline import TemplateBaseline, parse_baseline, serialize_baseline

FORMAT_MARKER = "yamaa-docs-workbook"
MANIFEST_SHEET_NAME = "yamaa-docs"
_VERSION = 3
_NOTICE = "yamaa-docs needs this sheet to read your comments. Please leave it as it is."
_CHUNK_LENGTH = 30000
_CHECKSUM_BYTES = 32
_V1_STUDYID = re.compile(r'Set constant value "([^"]+)"\.')
_V1_USUBJID_PREFIX = re.compile(r'"([^"]+)"(?:,| and| followed by) ')


class ManifestRow(NamedTuple):
    subject: ReviewSubject
    fingerprint: str
    cells: list[str]


class ManifestTab(NamedTuple):
    name: str
    keys: list[str]
    titles: list[str]
    """Empty for the cover, which has no header."""
    identifying_columns: list[int]
    """The indexes of the columns that identify a row."""
    rows: list[ManifestRow]


type TextsByColumn = Mapping[int, Collection[str]]


class StoredTab(NamedTuple):
    """A tab of any version. Both functions take candidate texts, and return a placeholder for
    each text that they cannot recover.
    """

    name: str
    recover_titles: Callable[[Collection[str]], list[str]]
    recover_tab: Callable[[Collection[str], TextsByColumn], ManifestTab]
    """The second argument has the candidates to try first in each column, for speed."""
    fragments: Fragments


class WorkbookManifest[T](NamedTuple):
    study: str
    output_prefix: str
    """The study's subdirectory in the output, which distinguishes studies of the same name."""
    specs_version: str
    identity: StudyIdentity
    tabs: list[T]
    version: int = _VERSION
    state_digest: str = ""
    """Written, so that builds before and after an import differ even if their cells are equal."""
    build_id: str = ""
    """Read: the digest of the payload."""
    baseline: TemplateBaseline = TemplateBaseline()


class UnreadableManifestError(Exception):
    """The message is a predicate that completes the sentence "the workbook ..."."""


def serialize_manifest(manifest: WorkbookManifest[ManifestTab]) -> list[list[str]]:
    # Derived from all the text: deterministic, yet different for any two workbooks that differ.
    cells = (row.cells for tab in manifest.tabs for row in tab.rows)
    titles = (tab.titles for tab in manifest.tabs)
    salt = sha256("\0".join(map("\0".join, (*titles, *cells))).encode()).hexdigest()[:32]
    encoded_tabs = [_encode_tab(f"{salt}/{index}", tab) for index, tab in enumerate(manifest.tabs)]
    header = {
        "study": manifest.study,
        "output_directory": manifest.output_prefix,
        "specs_version": manifest.specs_version,
        "state": manifest.state_digest,
        "identity": serialize_identity(manifest.identity),
        "tabs": [fields for fields, _ in encoded_tabs],
    }
    if any(manifest.baseline):
        header["baseline"] = serialize_baseline(manifest.baseline)
    line = json.dumps(header, separators=(",", ":")).encode()
    payload = b"".join([line, b"\n", *(digests for _, digests in encoded_tabs)])
    packed = base64.b64encode(sha256(payload).digest() + payload).decode()
    chunks = (
        [packed[start : start + _CHUNK_LENGTH]] for start in range(0, len(packed), _CHUNK_LENGTH)
    )
    return [[FORMAT_MARKER, str(_VERSION)], [_NOTICE], *chunks]


def parse_manifest(rows: Sequence[Sequence[str]]) -> WorkbookManifest[StoredTab]:
    version = "".join(rows[0][1:2])
    if version.isdecimal() and version not in ("1", "2", "3"):
        raise UnreadableManifestError("was built by a newer yamaa-docs; upgrade it")
    try:
        packed = base64.b64decode("".join(row[0] for row in rows[2:]))
        has_checksum = sha256(packed[_CHECKSUM_BYTES:]).digest() == packed[:_CHECKSUM_BYTES]
        manifest = (
            _decode_payload(packed[_CHECKSUM_BYTES:])
            if has_checksum
            else _convert_version_1(packed)
        )
        require_strings([manifest.study, manifest.output_prefix, manifest.specs_version])
        return manifest._replace(build_id=sha256(packed).hexdigest()[:16])
    except ValueError, TypeError, LookupError, RecursionError, zlib.error:
        raise UnreadableManifestError(
            "has a damaged hidden sheet, so its rows cannot be traced to the specs; "
            "copy the entries into a workbook as it was built"
        ) from None


def _encode_tab(salt: str, tab: ManifestTab) -> tuple[dict[str, object], bytes]:
    rows = [row.cells for row in tab.rows]
    fragments = digest_fragments(f"{salt}/fragment", tab.keys, rows)
    fields = {
        "name": tab.name,
        "salt": salt,
        # The key of an added column contains its title.
        "keys": [ADDED_PREFIX if key.startswith(ADDED_PREFIX) else key for key in tab.keys],
        "has_titles": bool(tab.titles),
        "naming": tab.identifying_columns,
        "rows": [(*_serialize_subject(row.subject), row.fingerprint) for row in tab.rows],
        "fragments": [
            (*cell, fragment.length, fragment.salt.removeprefix(salt), fragment.digest.hex())
            for cell, cell_fragments in fragments.items()
            for fragment in cell_fragments
        ],
    }
    digests = [digest_column(f"{salt}/titles", tab.titles)]
    for index, texts in enumerate(zip(*rows, strict=True)):
        digests.append(digest_column(f"{salt}/{index}", texts))
    return fields, b"".join(digests)


def _serialize_subject(subject: ReviewSubject) -> tuple[str, str, str]:
    return subject.dataset, subject.kind, subject.name


def _parse_subject(fields: Any) -> ReviewSubject:
    dataset_name, kind, name = fields
    require_strings([dataset_name, kind, name])
    return ReviewSubject(dataset=dataset_name, kind=kind, name=name)


def _parse_column_indexes(indexes: Any, column_count: int) -> list[int]:
    """Return `indexes`. Raise TypeError or IndexError unless each is a valid column index."""
    return [range(column_count)[index] for index in indexes]


def _decode_payload(payload: bytes) -> WorkbookManifest[StoredTab]:
    stream = BytesIO(payload)
    header = json.loads(stream.readline())
    return WorkbookManifest(
        study=header["study"],
        output_prefix=header["output_directory"],
        specs_version=header["specs_version"],
        identity=parse_identity(header["identity"]),
        tabs=[_decode_tab(fields, stream) for fields in header["tabs"]],
        baseline=parse_baseline(header.get("baseline", {})),
    )


def _read_digests(stream: BytesIO, count: int) -> bytes:
    digests = stream.read(count * DIGEST_BYTES)
    if len(digests) != count * DIGEST_BYTES:
        raise ValueError(f"expected {count} digests, got {len(digests)} bytes")
    return digests


def _decode_tab(fields: Any, stream: BytesIO) -> StoredTab:
    name, salt = fields["name"], fields["salt"]
    keys = [f"{key}{n}" if key == ADDED_PREFIX else key for n, key in enumerate(fields["keys"])]
    identifying_columns = _parse_column_indexes(fields["naming"], len(keys))
    rows = [(_parse_subject(subject), fingerprint) for *subject, fingerprint in fields["rows"]]
    require_strings([name, salt, *keys, *(fingerprint for _, fingerprint in rows)])
    title_digests = _read_digests(stream, len(keys) if fields["has_titles"] else 0)
    column_digests = [_read_digests(stream, len(rows)) for _ in keys]
    recover_titles = partial(recover_column, f"{salt}/titles", title_digests)
    fragments: Fragments = {}
    for row_index, column_index, length, salt_suffix, digest in fields["fragments"]:
        fragment = Fragment(int(length), salt + salt_suffix, bytes.fromhex(digest))
        fragments.setdefault((row_index, column_index), []).append(fragment)

    def recover_tab(candidates: Collection[str], likely_texts: TextsByColumn) -> ManifestTab:
        columns = [
            recover_column(
                f"{salt}/{index}", digests, chain(likely_texts.get(index, ()), candidates)
            )
            for index, digests in enumerate(column_digests)
        ]
        recovered_rows = [
            ManifestRow(subject, fingerprint, [texts[index] for texts in columns])
            for index, (subject, fingerprint) in enumerate(rows)
        ]
        titles = recover_titles(candidates)
        return ManifestTab(name, keys, titles, identifying_columns, recovered_rows)

    return StoredTab(name, recover_titles, recover_tab, fragments)


def _convert_version_1(payload: bytes) -> WorkbookManifest[StoredTab]:
    text = zlib.decompressobj().decompress(payload, limits.WORKBOOK_UNPACKED_BYTES)
    study, output_prefix, specs_version, tab_fields = json.loads(text)
    tabs = [_parse_version_1_tab(fields) for fields in tab_fields]
    identity = _infer_version_1_identity(study, tabs)
    stored_tabs = [_convert_version_1_tab(tab) for tab in tabs]
    return WorkbookManifest(study, output_prefix, specs_version, identity, stored_tabs, version=1)


def _parse_version_1_tab(fields: Any) -> ManifestTab:
    name, keys, titles, identifying_columns, row_fields = fields
    require_strings([name, *keys, *titles])
    if len(titles) not in (0, len(keys)):
        raise ValueError(f"expected {len(keys)} titles, got {len(titles)}")
    rows = []
    for subject, fingerprint, cells in row_fields:
        require_strings([fingerprint, *cells])
        if len(cells) != len(keys):
            raise ValueError(f"expected {len(keys)} cells, got {len(cells)}")
        rows.append(ManifestRow(_parse_subject(subject), fingerprint, cells))
    identifying_columns = _parse_column_indexes(identifying_columns, len(keys))
    return ManifestTab(name, keys, titles, identifying_columns, rows)


def _convert_version_1_tab(tab: ManifestTab) -> StoredTab:
    fragments = digest_fragments("", tab.keys, [row.cells for row in tab.rows])
    return StoredTab(tab.name, lambda _: tab.titles, lambda *_: tab, fragments)


def _infer_version_1_identity(study: str, tabs: Sequence[ManifestTab]) -> StudyIdentity:
    """Parse the identifiers from the cell text, which has the wording of the first release."""

    def find_values(variable_name: str, pattern: re.Pattern[str]) -> tuple[str, ...]:
        rules = (
            row.cells[tab.keys.index(RULE_KEY)]
            for tab in tabs
            if RULE_KEY in tab.keys
            for row in tab.rows
            if row.subject.kind == "variable" and row.subject.name == variable_name
        )
        return tuple(sorted({match[1] for rule in rules if (match := pattern.match(rule))}))

    # The banner is the title and the study's name or, without a title, the name and a subtitle.
    banner = [
        row.cells[-1] for tab in tabs for row in tab.rows if row.subject == COVER_TITLE_SUBJECT
    ]
    return StudyIdentity(
        title=banner[0] if banner[1:] == [study] else "",
        studyid_values=find_values("STUDYID", _V1_STUDYID),
        usubjid_prefixes=find_values("USUBJID", _V1_USUBJID_PREFIX),
    )
