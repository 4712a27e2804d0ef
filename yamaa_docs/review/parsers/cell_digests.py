"""Salted digests of cell text, which detect an edit without storing the text."""

import re
from collections.abc import Iterable, Iterator, Sequence
from hashlib import blake2s
from typing import NamedTuple

from ..entries import COMMENT_KEY, SIGN_OFF_KEY, SIGNER_KEY

DIGEST_BYTES = 8
_ESCAPE = re.compile(r"_x(00[01][0-9A-F])_")
_FRAGMENT_SEPARATORS = {
    COMMENT_KEY: re.compile(r"\n(?=[^\n]+, \d{4}-\d\d-\d\d[,:])"),
    SIGNER_KEY: re.compile(r"\n"),
    SIGN_OFF_KEY: re.compile(r"\n"),
}


def normalize_cell_text(text: str) -> str:
    """Decode Excel's escapes, convert line endings to LF and strip `text`, as saving may do."""
    if "x0" in text:
        text = _ESCAPE.sub(lambda match: chr(int(match[1], 16)), text.replace("x005F_", ""))
    return text.replace("\r\n", "\n").replace("\r", "\n").strip()


def compute_digest(salt: str, text: str) -> bytes:
    data = f"{salt}\0{text}".encode("utf-8", "replace")
    return blake2s(data, digest_size=DIGEST_BYTES).digest()


def digest_column(salt: str, texts: Sequence[str]) -> bytes:
    """Concatenate one digest per cell.

    The nth occurrence of a text is salted with n, so equal cells have different digests. The row
    index is not used, since matching sorted rows would then take quadratic time.
    """
    normalized_texts = {text: normalize_cell_text(text) for text in set(texts)}
    counts: dict[str, int] = {}
    digests = []
    for text in map(normalized_texts.__getitem__, texts):
        counts[text] = occurrence = counts.get(text, 0) + 1
        digests.append(compute_digest(f"{salt}/{occurrence}", text))
    return b"".join(digests)


def recover_column(salt: str, digests: bytes, candidates: Iterable[str]) -> list[str]:
    """Invert `digest_column`. A cell that is none of `candidates` gets a unique placeholder."""
    starts = range(0, len(digests), DIGEST_BYTES)
    indexes = {digests[start : start + DIGEST_BYTES]: index for index, start in enumerate(starts)}
    texts = [f"\0{salt}/{start}" for start in starts]
    for text in candidates:
        occurrence = 1
        while (digest := compute_digest(f"{salt}/{occurrence}", text)) in indexes:
            texts[indexes.pop(digest)] = text
            occurrence += 1
        if not indexes:
            break
    return texts


def is_placeholder(text: str) -> bool:
    """Detect a placeholder by its NUL prefix; a built cell has its control characters escaped."""
    return text.startswith("\0")


class Fragment(NamedTuple):
    """One message or sign-off line of a built cell, to be detected inside edited text."""

    length: int
    salt: str
    digest: bytes

    def matches_text(self, text: str) -> bool:
        return len(text) == self.length and compute_digest(self.salt, text) == self.digest

    def remove_from(self, text: str) -> str:
        """Remove the first occurrence in `text` that neither starts nor ends inside a word."""
        for boundary in re.finditer(r"(?<!\w)(?=\S)", text):
            start, end = boundary.start(), boundary.start() + self.length
            if self.matches_text(text[start:end]) and not re.fullmatch(
                r"\w\w", text[end - 1 : end + 1]
            ):
                return text[:start] + text[end:]
        return text


def digest_fragments(salt: str, keys: Sequence[str], rows: Sequence[Sequence[str]]) -> Fragments:
    return {
        (row_index, column): list(_digest_cell(f"{salt}/{row_index}/{column}", key, row[column]))
        for column, key in enumerate(keys)
        if key in _FRAGMENT_SEPARATORS
        for row_index, row in enumerate(rows)
        if row[column]
    }


type Fragments = dict[tuple[int, int], list[Fragment]]
"""By row index and column index."""


def _digest_cell(salt: str, key: str, text: str) -> Iterator[Fragment]:
    texts = _FRAGMENT_SEPARATORS[key].split(text)
    if key == COMMENT_KEY:
        texts = [*filter(None, map(normalize_cell_text, texts))]
    for index, fragment_text in enumerate(texts):
        yield Fragment(
            len(fragment_text), f"{salt}/{index}", compute_digest(f"{salt}/{index}", fragment_text)
        )
